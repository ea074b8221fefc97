//! From vertices to primitives: assembly, the link between stages, and the geometry and tessellation stages.

use spillscope_glsl_syntax::Stage;
use spillscope_ir::{Builtin, Function, Rate, Storage, Topology, Variable};
use spillscope_run::{Bindings, Patch, PatchPoint, Values};

use super::commands::Loaded;
use super::{skip, tessellator};
use crate::Problem;

/// What a draw has so far.
pub struct Stream<'a> {
    /// The shader that wrote the vertices.
    pub source: &'a Function,
    pub primitives: Vec<Patch>,
}

/// What `patch parameter` sets.
pub struct PatchState {
    pub vertices: usize,
    /// The levels for a program that has no control shader.
    pub levels: Values,
}

impl Default for PatchState {
    fn default() -> Self {
        let mut state = Self { vertices: 3, levels: Values::default() };
        state.set_levels(Builtin::TessLevelOuter, [1.0; 4]);
        state.set_levels(Builtin::TessLevelInner, [1.0; 4]);
        state
    }
}

impl PatchState {
    pub fn set_levels(&mut self, which: Builtin, levels: [f32; 4]) {
        self.levels.insert(which.name(), levels.map(|level| [level.to_bits().into(); 4]).into());
    }
}

/// The vertices of each primitive, with the one that gives flat varyings last.
pub fn indices(mode: &str, count: usize, patch_vertices: usize) -> Result<Vec<Vec<usize>>, Problem> {
    let lists = |size: usize| (0..count / size).map(|n| (size * n..size * (n + 1)).collect()).collect();
    Ok(match mode {
        "GL_POINTS" => lists(1),
        "GL_LINES" => lists(2),
        "GL_TRIANGLES" => lists(3),
        "GL_LINES_ADJACENCY" => lists(4),
        "GL_TRIANGLES_ADJACENCY" => lists(6),
        "GL_PATCHES" => lists(patch_vertices.max(1)),
        "GL_LINE_STRIP" => (1..count).map(|n| vec![n - 1, n]).collect(),
        "GL_TRIANGLE_STRIP" => {
            (2..count).map(|n| if n % 2 == 0 { vec![n - 2, n - 1, n] } else { vec![n - 1, n - 2, n] }).collect()
        }
        "GL_TRIANGLE_FAN" => (2..count).map(|n| vec![0, n - 1, n]).collect(),
        "GL_QUADS" => {
            (0..count / 4).flat_map(|n| [[0, 1, 3], [1, 2, 3]].map(|it| it.map(|at| 4 * n + at).into())).collect()
        }
        _ => return skip(format!("the primitive {mode}")),
    })
}

fn own_variables(function: &Function, storage: Storage) -> impl Iterator<Item = &Variable> {
    function
        .variables
        .iter()
        .filter(move |variable| variable.storage == storage && variable.interface.builtin.is_none())
}

/// Adds what one shader wrote under the names that the next reads, where locations match them.
pub fn link(writer: &Function, reader: &Function, outputs: &Values) -> Values {
    let mut inputs = outputs.clone();
    for input in own_variables(reader, Storage::Input) {
        let place =
            |it: &Variable| Some((it.interface.location?, it.interface.component, it.interface.rate == Rate::Patch));
        let written = own_variables(writer, Storage::Output)
            .find(|output| place(output).is_some() && place(output) == place(input));
        if let Some(elements) = written.and_then(|output| outputs.get(&output.name)) {
            inputs.insert(&input.name, elements.to_vec());
        }
    }
    inputs
}

/// Whether an input has no location, and no output of its name.
pub fn has_orphan(writer: &Function, reader: &Function) -> bool {
    let is_written = |input: &Variable| own_variables(writer, Storage::Output).any(|output| output.name == input.name);
    own_variables(reader, Storage::Input)
        .any(|it| it.interface.location.is_none() && !it.name.starts_with("gl_") && !is_written(it))
}

fn gather(vertices: &[Values], indices: &[usize], shared: Values) -> Patch {
    Patch { vertices: indices.iter().map(|&index| vertices[index].clone()).collect(), shared }
}

impl<'a> Stream<'a> {
    pub fn new(source: &'a Function, vertices: &[Values], primitives: &[Vec<usize>], state: &PatchState) -> Self {
        let primitive = |(id, indices): (u64, &Vec<usize>)| {
            let mut shared = state.levels.clone();
            shared.insert(Builtin::PrimitiveId.name(), vec![[id; 4]]);
            gather(vertices, indices, shared)
        };
        Self { source, primitives: (0..).zip(primitives).map(primitive).collect() }
    }

    /// Passes it through a geometry or tessellation shader.
    pub fn through(self, shader: &Loaded<'a>, bindings: &mut Bindings) -> Result<Self, Problem> {
        let (Loaded { stage, unit, executor }, layout) = (shader, shader.unit.entry.primitives);
        let linked = |values: &Values| link(self.source, &unit.main, values);
        let linked = |patch: &Patch| Patch {
            vertices: patch.vertices.iter().map(linked).collect(),
            shared: linked(&patch.shared),
        };
        let inputs: Vec<Patch> = self.primitives.iter().map(linked).collect();
        let mut primitives = Vec::new();
        match stage {
            Stage::TessControl => primitives = executor.control(&inputs, bindings)?,
            Stage::TessEvaluation => {
                let (mut points, mut made) = (Vec::new(), Vec::new());
                for (patch, input) in inputs.iter().enumerate() {
                    let (own, corners) = tessellator::tessellate(layout, &input.shared);
                    made.extend(
                        corners
                            .iter()
                            .map(|corners| (patch, corners.iter().map(|at| points.len() + at).collect::<Vec<_>>())),
                    );
                    points.extend(own.into_iter().map(|coordinates| PatchPoint { patch, coordinates }));
                }
                let vertices = executor.evaluate(&inputs, &points, bindings)?;
                primitives.extend(
                    made.iter().map(|(patch, indices)| gather(&vertices, indices, inputs[*patch].shared.clone())),
                );
            }
            _ => {
                if inputs.iter().any(|input| Some(input.vertices.len() as u32) != layout.input.map(Topology::vertices))
                {
                    return skip("a geometry shader is given other primitives than it takes");
                }
                let mode = match layout.output {
                    Some(Topology::Triangles) => "GL_TRIANGLE_STRIP",
                    Some(Topology::Lines) => "GL_LINE_STRIP",
                    _ => "GL_POINTS",
                };
                let mut emitted = executor.geometry(&inputs, bindings)?;
                emitted.retain(|vertex| vertex.stream == 0);
                for strip in emitted.chunk_by(|_, next| !next.starts_strip) {
                    let vertices: Vec<Values> = strip.iter().map(|vertex| vertex.outputs.clone()).collect();
                    primitives.extend(
                        indices(mode, vertices.len(), 0)?.iter().map(|it| gather(&vertices, it, Values::default())),
                    );
                }
            }
        }
        Ok(Self { source: &unit.main, primitives })
    }
}
