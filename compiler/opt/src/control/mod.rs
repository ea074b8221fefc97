//! Passes that change branches and loops.

pub(crate) mod flatten;
mod flow;
pub(crate) mod returns;
pub(crate) mod straighten;
mod trips;
pub(crate) mod unroll;
