//! What back ends share.

pub mod allocate;
mod bit_set;
pub mod encoding;
pub mod layout;
pub mod liveness;
pub mod mir;
mod paths;
pub mod program;
mod sampling;
pub mod schedule;
pub mod simulate;
pub mod target;
