//! The two ends of the way to the window: vertex fetch, and the viewport.

use spillscope_ir::{Builtin, Function, Storage, Variable};
use spillscope_run::{Corner, Primitive, Values};

use super::primitives::link;
use super::{integer, skip};
use crate::Problem;

fn variables(function: &Function, storage: Storage) -> impl Iterator<Item = &Variable> {
    function
        .variables
        .iter()
        .filter(move |variable| variable.storage == storage && variable.interface.builtin.is_none())
}

/// The corners of a rectangle as a strip. Each of `areas` is an x, a y, a width and a height: first the position's,
/// then the texture coordinates'.
pub fn rectangle(shader: &Function, areas: &[[f32; 4]]) -> Vec<Values> {
    let is_position = |variable: &&Variable| variable.name == "piglit_vertex" || variable.interface.location == Some(0);
    let declared = variables(shader, Storage::Input)
        .find(is_position)
        .or(variables(shader, Storage::Input).find(|variable| !variable.name.starts_with("gl_")));
    let names =
        [["gl_Vertex", declared.map_or("", |variable| &variable.name)], ["gl_MultiTexCoord0", "piglit_texcoord"]];
    let corner = |index: u8| {
        let mut values = Values::default();
        for (&[x, y, width, height], names) in areas.iter().zip(names) {
            let point = [x + width * f32::from(index & 1), y + height * f32::from(index >> 1), 0.0, 1.0];
            names.iter().for_each(|name| values.set_floats(name, 0, point));
        }
        values
    };
    (0..4).map(corner).collect()
}

/// Reads the `[vertex data]` section, whose heading has `name/type/count` for each attribute.
pub fn vertex_data(lines: &[&str]) -> Result<Vec<Values>, Problem> {
    let Some((heading, rows)) = lines.split_first() else { return Ok(Vec::new()) };
    let vertex = |row: &&str| {
        let (mut values, mut words) = (Values::default(), row.split_whitespace());
        for column in heading.split_whitespace() {
            let [name, ty, shape] = column.split('/').collect::<Vec<_>>()[..] else { return None };
            let count = shape.chars().last()?.to_digit(10).unwrap_or(1);
            let lanes = values.element_mut(name, 0);
            lanes[3] = if ty == "float" { 1f32.to_bits().into() } else { 1 };
            for (lane, word) in lanes.iter_mut().zip(words.by_ref().take(count as usize)) {
                *lane = if ty == "float" && !word.starts_with("0x") {
                    word.parse::<f32>().ok()?.to_bits().into()
                } else {
                    integer(word)? & u64::from(u32::MAX)
                };
            }
        }
        Some(values)
    };
    rows.iter().map(vertex).collect::<Option<_>>().map_or_else(|| skip("this form of vertex data"), Ok)
}

/// Takes a triangle's vertex outputs to the window, under the names that the fragment shader reads.
pub fn assemble(
    [vertex, fragment]: [&Function; 2],
    outputs: [&Values; 3],
    size: [u32; 2],
) -> Result<Primitive, Problem> {
    let corner = |outputs: &Values| {
        let [x, y, z, w] = outputs.floats(Builtin::Position.name(), 0);
        let scaled = |clip: f32, size: u32| (clip / w + 1.0) * size as f32 / 2.0;
        let mut varyings = link(vertex, fragment, outputs);
        for (read, written) in [("gl_Color", "gl_FrontColor"), ("gl_SecondaryColor", "gl_FrontSecondaryColor")] {
            varyings.set_floats(read, 0, outputs.floats(written, 0).map(|channel| channel.clamp(0.0, 1.0)));
        }
        // Rasterisers snap to a grid of subpixels, which keeps rounding in the shader from moving an edge.
        let snapped = |at: f32| (at * 256.0).round() / 256.0;
        Corner { window: [snapped(scaled(x, size[0])), snapped(scaled(y, size[1])), scaled(z, 1), w.recip()], varyings }
    };
    let corners = outputs.map(corner);
    if corners.iter().any(|corner| corner.window[3] < 0.0) {
        return skip("a triangle needs clipping");
    }
    let [[ax, ay, ..], [bx, by, ..], [cx, cy, ..]] = corners.each_ref().map(|corner| corner.window);
    Ok(Primitive { corners, front_facing: (bx - ax) * (cy - ay) > (by - ay) * (cx - ax) })
}
