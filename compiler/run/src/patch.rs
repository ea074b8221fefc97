//! What geometry and tessellation shaders take and give.

use crate::Values;

/// A patch, or the primitive that a geometry shader takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Patch {
    pub vertices: Vec<Values>,
    /// `gl_PrimitiveID`, the tessellation levels, and the `patch` variables.
    pub shared: Values,
}

/// A vertex that the tessellator has made.
#[derive(Clone, Copy, Debug)]
pub struct PatchPoint {
    /// An index into the patches that come with it.
    pub patch: usize,
    pub coordinates: [f32; 3],
}

/// A vertex that a geometry shader has made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EmittedVertex {
    pub stream: u8,
    pub starts_strip: bool,
    pub outputs: Values,
}
