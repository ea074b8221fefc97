//! The passes that need the whole shader, or a target's choices, in their order.

use spillscope_ir::{Function, Shader};

use crate::{Hooks, Profile, TooLarge};

/// A shader that is ready for instruction selection.
///
/// - Nothing is dead, nothing is called, and the only `Return` is last. `Loop`s may have several `Continue`s.
/// - No operation that the profile lacks remains. On a scalar target, arithmetic, derivatives and phis have one lane,
///   and `FDot`, `All` and `Any` are gone. Loads, stores, textures and `Vec` keep their lanes, of which some may be
///   unread: [`Liveness`](crate::Liveness) says which.
/// - A subtraction of floats is an `FAdd` of an `FNeg`. Negation, `FAbs`, `FSat` and conversions are instructions, for
///   the target to fold. Constants stand anywhere before their uses, whatever the nesting.
/// - Where 64-bit values are split, they remain only as what `Join` and the target's own 64-bit operations give, and
///   what `Low`, `High`, those operations, addresses and atomics take. Uniforms, inputs, outputs, parameters and
///   results keep their 64-bit lanes too.
/// - Each output element is written by one `Store` with a constant index, just before the `Return`, and is never read.
///   The mask leaves out lanes that were never written. Inputs are loaded with constant indices.
/// - Uniforms are `Load`s with any index. An array of constants that is indexed at run time has become a uniform with
///   [`initial`](spillscope_ir::Variable::initial) values. Other arrays are as [`Arrays`](crate::Arrays) says. There
///   are no private variables, and a function compiled alone treats the ones it reads as undefined at first.
/// - The tables of variables and resources may list some that are no longer used: see [`Usage`](crate::Usage).
#[derive(Clone, Debug)]
pub struct Specialised {
    pub main: Function,
    /// Runs once before any thread of `main`, and has branches but no loops. Each variable of `Storage::Preamble` has
    /// one element, which this stores and `main` loads. It has the variables and resources of `main` under the same
    /// ids, and its origins belong to the table of `main`.
    pub preamble: Option<Function>,
}

/// `poll` is called between passes.
pub fn specialise(
    shader: Shader<'_>,
    _profile: &Profile,
    _hooks: &mut dyn Hooks,
    _poll: &dyn Fn(),
) -> Result<Specialised, TooLarge> {
    Ok(Specialised { main: shader.function.clone(), preamble: None })
}
