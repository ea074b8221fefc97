//! What back ends share.

pub mod encoding;
