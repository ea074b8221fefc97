//! Register allocation.

use crate::mir::{Function, Opcode};
use crate::program::Pressure;

/// How a family wants its main register file handed out. All sizes are in units.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The most that may be used. Greater demand spills. It is raised if one instruction alone needs more.
    pub limit: u16,
    /// The units at the start of the file that only fixed operands may use. They count as demand.
    pub reserved: u16,
    /// Given the peak demand, how much of the file to use before splitting live ranges: usually the top of that
    /// occupancy step. The answer is raised to the demand, and cut to `limit`.
    pub budget: &'a dyn Fn(u16) -> u16,
    pub placement: Placement,
    /// Whether a vector and its parts may be live in the same registers, and count once.
    pub share_vectors: bool,
    /// Whether demand counts an instruction's dying sources together with its results.
    pub count_dying_sources: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The lowest free registers.
    FirstFit,
    /// The next free registers after the last ones handed out, which leaves a later scheduler fewer false dependences.
    Rotate,
}

#[derive(Debug)]
pub struct Allocation<O: Opcode> {
    /// The same blocks, with every `reg` set, holding only `Machine`, `Input`, `Move`, `Swap`, `Spill` and `Reload`.
    pub function: Function<O>,
    /// The peak demand before spilling.
    pub demand: u32,
    /// One past the highest unit of the main file that is read or written.
    pub used: u16,
    /// The same for [`File::Second`](crate::mir::File::Second).
    pub used_in_second: u16,
    /// The size of the spill area.
    pub spill_units: u16,
    /// All but `scratch_arrays`, which the family knows.
    pub pressure: Pressure,
}

/// Gives every value registers, spilling if it must.
///
/// # Errors
/// If the function is beyond the register file or the spill area.
pub fn allocate<O: Opcode>(function: Function<O>, _: &Options<'_>, _: &dyn Fn()) -> Result<Allocation<O>, Error> {
    crate::mir::verify(&function).map_err(Error::Invalid)?;
    Err(Error::Invalid("register allocation is not built yet".into()))
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("one instruction needs more registers than there are")]
    InstructionTooLarge,
    #[error("the spilled values need more than 128 KiB a thread")]
    TooManySpills,
    /// A fault of the compiler, which debug builds look for.
    #[error("{0}")]
    Invalid(String),
}
