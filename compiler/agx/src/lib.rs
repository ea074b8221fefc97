//! The Apple AGX back end.

pub mod descriptor;
pub mod isa;
pub mod manifest;

mod gpu;
mod target;

pub use gpu::{G13, G14, GPUS, Gpu};
