//! What a running shader sees, and the SSA interpreter.
