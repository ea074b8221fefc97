//! What back ends share.

pub mod encoding;
pub mod program;
pub mod target;
