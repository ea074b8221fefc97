//! Target-independent passes.
