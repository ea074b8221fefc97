//! The incremental database and its answers.
