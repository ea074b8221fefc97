//! `uniform TYPE NAME VALUES…`.

use spillscope_ir::{Function, ResourceKind, Storage, eval};
use spillscope_run::Bindings;

use super::{integer, skip};
use crate::Problem;

/// Splits `lights[1].cone[2]` into the leaf `lights.cone` and its indices.
fn split_path(path: &str) -> (String, Vec<u32>) {
    let parts = || path.split(['[', ']']);
    (parts().step_by(2).collect(), parts().skip(1).step_by(2).filter_map(|index| index.parse().ok()).collect())
}

pub fn set(
    bindings: &mut Bindings,
    shaders: &[&Function],
    ty: &str,
    path: &str,
    words: &[&str],
) -> Result<(), Problem> {
    let (leaf, indices) = split_path(path);
    let is_float = ["float", "vec", "mat"].iter().any(|prefix| ty.starts_with(prefix));
    let mask = eval::mask(if ty.contains("64") { 64 } else { 32 });
    let lane = |word: &&str| match word.trim_end_matches(['f', 'F']).parse::<f32>() {
        Ok(float) if is_float => Some(float.to_bits().into()),
        _ => integer(word).map(|bits| bits & mask),
    };
    let lanes: Vec<u64> = words.iter().map_while(lane).collect();

    let mut resources = shaders.iter().flat_map(|shader| &shader.resources);
    if let (Some(resource), Some(&unit)) = (resources.clone().find(|resource| resource.name == leaf), lanes.first()) {
        if indices.iter().rev().skip(1).any(|&outer| outer != 0) {
            return skip("a sampler is set in an array of arrays");
        }
        let index = indices.last().copied().unwrap_or(0);
        match resource.kind {
            ResourceKind::Image { .. } => bindings.images.assign(&leaf, index, unit as u32),
            _ => bindings.textures.assign(&leaf, index, unit as u32),
        }
        return Ok(());
    }
    let mut variables = shaders.iter().flat_map(|shader| &shader.variables);
    let Some(variable) = variables.find(|variable| variable.storage == Storage::Uniform && variable.name == leaf)
    else {
        // A uniform that no code reads needs no value, but one in a block would need the block's layout.
        let has_block = resources.any(|resource| matches!(resource.kind, ResourceKind::UniformBlock { .. }));
        return if has_block { skip("a uniform in a block is set by name") } else { Ok(()) };
    };
    let index = |depth: usize| indices.get(depth).copied().unwrap_or(0);
    let first = variable.shape.iter().enumerate().fold(0, |outer, (depth, size)| outer * size + index(depth));
    let columns = ty.strip_prefix("mat").and_then(|size| size[..1].parse().ok()).unwrap_or(1);
    for (element, values) in (first..first + columns).zip(lanes.chunks(variable.element.lanes.into())) {
        bindings.uniforms.element_mut(&leaf, element)[..values.len()].copy_from_slice(values);
    }
    Ok(())
}

/// Sets the matrices that `ortho` does, from the left, right, bottom and top edges.
pub fn project(bindings: &mut Bindings, [left, right, bottom, top]: [f32; 4]) {
    let (width, height) = (right - left, top - bottom);
    let shift = [-(right + left) / width, -(top + bottom) / height, 0.0, 1.0];
    let columns = [[2.0 / width, 0.0, 0.0, 0.0], [0.0, 2.0 / height, 0.0, 0.0], [0.0, 0.0, -1.0, 0.0], shift];
    for (index, column) in (0..).zip(columns) {
        bindings.uniforms.set_floats("gl_ProjectionMatrix", index, column);
        bindings.uniforms.set_floats("gl_ModelViewProjectionMatrix", index, column);
    }
}

pub fn reset_matrices(bindings: &mut Bindings) {
    for name in ["gl_ModelViewMatrix", "gl_ProjectionMatrix", "gl_ModelViewProjectionMatrix"] {
        for column in 0..4 {
            bindings.uniforms.set_floats(name, column, [0, 1, 2, 3].map(|row| f32::from(row == column)));
        }
    }
}
