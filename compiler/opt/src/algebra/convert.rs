//! Conversions that cancel or merge.
//!
//! A relaxed conversion to 16 bits is only a permission to lose bits, so widening its result gives the original back.

use spillscope_ir::{Alu, Builder, Flags, Op, Type, Value};

use super::range::Range;
use super::{Patterns, through_choice};

pub(super) fn simplify(b: &mut Builder, op: Alu, ty: Type, args: &[Value]) -> Option<Value> {
    use Alu::*;
    let x = args[0];
    let Op::Alu(inner) = b.def(x).op else {
        return (b.def(x).op == Op::Undef && args.len() == 1)
            .then(|| b.undef(ty))
            .or_else(|| through_vec(b, op, ty, x));
    };
    let source = b.resolve(x.of(b.def(x).args[0]));
    let (from, middle) = (b.bits(source), b.bits(x));
    let is_lossless = middle > from || (matches!(inner, F2F | I2I) && b.def(x).flags.contains(Flags::RELAXED));
    match (op, inner) {
        (Low | High, Join) => b.operands::<2>(x, Join).map(|halves| halves[usize::from(op == High)]),
        (Low, U2U | I2I) if from == ty.bits => Some(source),
        (High, U2U) if from <= ty.bits => Some(b.int(ty.bits, 0)),
        (Join, Low) => (b.operand(args[1], High) == Some(source)).then_some(source),
        (F2F | F2I | F2U, F2F) if is_lossless => Some(b.convert(op, ty.bits, source)),
        (F2F, B2F) | (I2I | U2U, B2I) => Some(b.convert(inner, ty.bits, source)),
        (F2F, I2F | U2F) if ty.bits < middle && b.flags.contains(Flags::RELAXED) => {
            Some(b.convert(inner, ty.bits, source))
        }
        (I2I, F2I) if ty.bits < middle && b.flags.contains(Flags::RELAXED) => Some(b.convert(F2I, ty.bits, source)),
        (I2I | U2U, I2I | U2U) if ty.bits <= from.min(middle) => Some(b.convert(op, ty.bits, source)),
        (I2I | U2U, I2I | U2U) if is_lossless && (inner == U2U || op == I2I || ty.bits < middle) => {
            Some(b.convert(inner, ty.bits, source))
        }
        (I2F, I2I) | (U2F, U2U) if is_lossless && from >= 16 && middle <= 32 && from <= 32 => {
            Some(b.convert(op, ty.bits, source))
        }
        (I2F | U2F, B2I) => Some(b.convert(B2F, ty.bits, source)),
        (F2I | F2U, B2F) => Some(b.convert(B2I, ty.bits, source)),
        (F2I, FTrunc) | (F2U, FFloor | FTrunc) => Some(b.convert(op, ty.bits, source)),
        (F2I, FFloor) if Range::of(b, source).low >= 0.0 => Some(b.convert(op, ty.bits, source)),
        (I2F, F2I) if (from, middle) == (ty.bits, 32) && !b.flags.contains(Flags::PRECISE) => {
            Some(b.alu(FTrunc, &[source]))
        }
        (_, Select) if args.len() == 1 => through_choice(b, op, ty, args),
        _ => None,
    }
}

/// Narrows a vector lane by lane when the conversion is relaxed, or each lane is a constant or was widened.
fn through_vec(b: &mut Builder, op: Alu, ty: Type, x: Value) -> Option<Value> {
    let is_free = |lane| {
        let lane = b.resolve(lane);
        b.is_constant(lane) || b.operand(lane, Alu::F2F).is_some_and(|source| b.bits(source) == ty.bits)
    };
    let is_relaxed = ty.bits == 16 && b.flags.contains(Flags::RELAXED);
    (op == Alu::F2F && b.def(x).op == Op::Vec && (is_relaxed || x.scalars().all(is_free)))
        .then(|| super::scalarise(b, op, ty, &[x]))
}
