//! Lowering that every front end shares.
