//! The Qualcomm Adreno back end.

pub mod isa;
pub mod manifest;
