//! The GLSL checker, and its lowering to SSA.
