//! The Qualcomm Adreno back end.

pub mod isa;
pub mod manifest;
pub mod simulate;

mod gpu;
mod target;

pub use gpu::{A530, A618, A630, A660, A730, A740, A750, GPUS, Gpu};
