//! The text form, in which a pass's test is a before and an after.
//!
//! ```text
//! fn shade(float) {
//!   uniform @tint: float b32x4 +relaxed
//!   output @colour: float b32x4 location=0
//!   %0: b32 = param 0
//!   %1: b1 = flt %0, 0.5
//!   if %1 {
//!     %2: b32x4 = load @tint, 0
//!   } else {
//!   }
//!   %3: b32x4 = phi %2.zyxw, 1.0*4
//!   store @colour, 0, %3
//!   return
//! }
//! ```
//!
//! Constants stand in place: `true`, `7`, `0xff`, `1.5` or `undef`, then `:16` if they have other than 32 bits, and
//! `*3` if they are repeated. Origins are left out. `Display` prints a function, and `FromStr` reads one as it is
//! written, folding nothing.

mod parse;
mod print;
mod spelling;

pub use parse::ParseError;
