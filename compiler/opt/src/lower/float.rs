//! Float operations that most GPUs build from others.

use spillscope_ir::{Alu, Builder, Flags, Value};

pub(super) fn lower(b: &mut Builder, op: Alu, args: &[Value]) -> Option<Value> {
    let x = args[0];
    Some(match op {
        Alu::FFma => {
            let product = b.fmul(x, args[1]);
            b.fadd(product, args[2])
        }
        Alu::FDiv => {
            let reciprocal = b.frcp(args[1]);
            b.fmul(x, reciprocal)
        }
        Alu::FFract => {
            let whole = b.alu(Alu::FFloor, &[x]);
            b.fsub(x, whole)
        }
        Alu::FMod => {
            let quotient = b.fdiv(x, args[1]);
            let whole = b.alu(Alu::FFloor, &[quotient]);
            let taken = b.fmul(args[1], whole);
            b.fsub(x, taken)
        }
        Alu::FMix => mix(b, x, args[1], args[2]),
        Alu::FPow => {
            let logarithm = b.alu(Alu::FLog2, &[x]);
            let scaled = b.fmul(logarithm, args[1]);
            b.alu(Alu::FExp2, &[scaled])
        }
        Alu::FSign => {
            let (bits, zero) = (b.bits(x), b.float_like(x, 0.0));
            let (above, below) = (b.flt(zero, x), b.flt(x, zero));
            let (above, below) = (b.convert(Alu::B2F, bits, above), b.convert(Alu::B2F, bits, below));
            b.fsub(above, below)
        }
        Alu::FCeil => {
            let negated = b.fneg(x);
            let whole = b.alu(Alu::FFloor, &[negated]);
            b.fneg(whole)
        }
        _ => return None,
    })
}

fn mix(b: &mut Builder, from: Value, to: Value, weight: Value) -> Value {
    let ends_at_one = b.float_constant(to).is_some_and(|end| end.abs() == 1.0);
    let both_constant = b.is_constant(from) && b.is_constant(to);
    if b.flags.contains(Flags::PRECISE) || (!both_constant && (ends_at_one || b.is_constant(weight))) {
        let one = b.float_like(weight, 1.0);
        let rest = b.fsub(one, weight);
        let (first, second) = (b.fmul(from, rest), b.fmul(to, weight));
        return b.fadd(first, second);
    }
    let distance = b.fsub(to, from);
    let step = b.fmul(weight, distance);
    b.fadd(from, step)
}
