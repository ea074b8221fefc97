//! The Arm Mali Midgard back end.

pub mod isa;
pub mod manifest;
