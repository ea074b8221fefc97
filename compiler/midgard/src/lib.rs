//! The Arm Mali Midgard back end.
