//! The ways to run a shader.

use crate::{Bindings, EmittedVertex, Patch, PatchPoint, Quad, Values};

/// Why a shader did not run to its end: a hazard, a fault, a missing binding, or too many steps.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", .place.as_ref().map_or(String::new(), |place| format!("at {place}: ")))]
pub struct Stop {
    /// The instruction's offset and text.
    pub place: Option<String>,
    pub message: String,
}

impl Stop {
    pub fn new(message: impl Into<String>) -> Self {
        Self { place: None, message: message.into() }
    }

    /// Names the instruction, unless one is named already.
    pub fn at(mut self, place: impl FnOnce() -> String) -> Self {
        self.place.get_or_insert_with(place);
        self
    }
}

/// A shader that is ready to run. Asking for another stage than its own is a [`Stop`].
pub trait Executor {
    fn dispatch(&self, groups: [u32; 3], bindings: &mut Bindings) -> Result<(), Stop>;

    /// Takes each vertex's attributes and system values, and gives its outputs, with the position in clip space.
    fn vertices(&self, vertices: &[Values], bindings: &mut Bindings) -> Result<Vec<Values>, Stop>;

    /// Gives the outputs of each quad's four fragments, or none where a fragment is not covered or was discarded.
    fn fragments(&self, quads: &[Quad<'_>], bindings: &mut Bindings) -> Result<Vec<[Option<Values>; 4]>, Stop>;

    /// Gives the patch that a tessellation control shader makes of each.
    fn control(&self, _patches: &[Patch], _bindings: &mut Bindings) -> Result<Vec<Patch>, Stop> {
        Err(Stop::new("this is not a tessellation control shader"))
    }

    /// Gives a tessellation evaluation shader's outputs at each point.
    fn evaluate(
        &self,
        _patches: &[Patch],
        _points: &[PatchPoint],
        _bindings: &mut Bindings,
    ) -> Result<Vec<Values>, Stop> {
        Err(Stop::new("this is not a tessellation evaluation shader"))
    }

    /// Gives the vertices that a geometry shader emits, by primitive and then by invocation.
    fn geometry(&self, _primitives: &[Patch], _bindings: &mut Bindings) -> Result<Vec<EmittedVertex>, Stop> {
        Err(Stop::new("this is not a geometry shader"))
    }
}
