//! The SSA form that front ends and back ends share.
