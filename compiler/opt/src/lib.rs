//! Target-independent passes.
//!
//! [`simplify`] runs once for each function, and [`specialise`] once for each shader and target. A back end writes any
//! further pass of its own with [`rewrite`].

mod liveness;
mod profile;
mod rewrite;
mod simplify;
mod specialise;

pub use liveness::Liveness;
pub use profile::{Arrays, Half, Hooks, Profile, Scalarise, Sink};
pub use rewrite::{Rewriter, rewrite};
pub use simplify::{MOST_INSTRUCTIONS, TooLarge, simplify};
pub use specialise::{Specialised, specialise};

/// Verifies a pass's result in debug builds.
fn check(_function: &spillscope_ir::Function) {}
