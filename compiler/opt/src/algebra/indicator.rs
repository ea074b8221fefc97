//! Arithmetic on floats that stand for booleans, which authors build with `step` to avoid branches, is logic.

use spillscope_ir::{Alu, Builder, Value};

use super::Patterns;

pub(super) fn arithmetic(b: &mut Builder, op: Alu, args: &[Value]) -> Option<Value> {
    let condition = match (op, args) {
        (Alu::FMul | Alu::FMin, &[x, y]) if let Some([x, y]) = conditions(b, [x, y]) => b.and(x, y),
        (Alu::FMax, &[x, y]) if let Some([x, y]) = conditions(b, [x, y]) => b.or(x, y),
        (Alu::FAdd, &[x, one]) if b.is_float(one, 1.0) => {
            let condition = subtracted(b, x)?;
            b.not(condition)
        }
        (Alu::FMax, &[x, zero]) if b.is_float(zero, 0.0) => only_first(b, x)?,
        (Alu::FSat, &[x]) => either(b, x).or_else(|| only_first(b, x))?,
        _ => return None,
    };
    Some(b.convert(Alu::B2F, b.bits(args[0]), condition))
}

pub(super) fn compare(b: &mut Builder, op: Alu, x: Value, y: Value) -> Option<Value> {
    let any = match op {
        Alu::FEq | Alu::FNe if let Some([x, y]) = conditions(b, [x, y]) => b.xor(x, y),
        Alu::FEq | Alu::FNe if b.is_float(y, 0.0) => either(b, x)?,
        Alu::FLt | Alu::FGe if b.is_float(x, 0.0) => either(b, y)?,
        _ => return None,
    };
    Some(if matches!(op, Alu::FNe | Alu::FLt) { any } else { b.not(any) })
}

/// A choice of which one side is 0 or 1, and the other is too or is such a float.
pub(super) fn select(b: &mut Builder, condition: Value, x: Value, y: Value) -> Option<Value> {
    let is_fixed = |side| b.is_int(side, 0) || b.is_float(side, 1.0);
    let suits = |fixed, other| is_fixed(fixed) && (is_fixed(other) || b.operand(other, Alu::B2F).is_some());
    if !matches!(b.bits(x), 16 | 32) || !(suits(x, y) || suits(y, x)) {
        return None;
    }
    let [first, second] = [x, y].map(|side| b.operand(side, Alu::B2F).unwrap_or_else(|| b.boolean(!b.is_int(side, 0))));
    let chosen = b.select(condition, first, second);
    Some(b.convert(Alu::B2F, b.bits(x), chosen))
}

fn conditions(b: &Builder, [x, y]: [Value; 2]) -> Option<[Value; 2]> {
    Some([b.operand(x, Alu::B2F)?, b.operand(y, Alu::B2F)?])
}

fn subtracted(b: &Builder, term: Value) -> Option<Value> {
    b.operand(b.operand(term, Alu::FNeg)?, Alu::B2F)
}

/// Whether a sum of two is above zero.
fn either(b: &mut Builder, sum: Value) -> Option<Value> {
    let [x, y] = conditions(b, b.operands(sum, Alu::FAdd)?)?;
    Some(b.or(x, y))
}

/// Whether a difference of two is above zero.
fn only_first(b: &mut Builder, difference: Value) -> Option<Value> {
    let [x, y] = b.operands(difference, Alu::FAdd)?;
    let parts = |(x, y)| Some((b.operand(x, Alu::B2F)?, subtracted(b, y)?));
    let (first, second) = [(x, y), (y, x)].into_iter().find_map(parts)?;
    let not_second = b.not(second);
    Some(b.and(first, not_second))
}
