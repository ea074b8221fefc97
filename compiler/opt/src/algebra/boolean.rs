//! Simpler forms of comparisons, logic and selects.

use spillscope_ir::{Alu, Builder, Domain, Flags, Op, Type, Value};

use super::float::is_nan;
use super::range::Range;
use super::{Patterns, indicator, through_choice};

pub(super) fn simplify(b: &mut Builder, op: Alu, args: &[Value]) -> Option<Value> {
    match (op, args) {
        (Alu::Not, &[x]) => negate(b, x),
        (Alu::And | Alu::Or, &[x, y]) => connect(b, op, x, y),
        (Alu::Select, &[condition, x, y]) => select(b, condition, x, y),
        (Alu::All | Alu::Any, &[x]) => (x == x.lane(0).splat(x.lanes())).then(|| x.lane(0)),
        (Alu::Xor | Alu::IEq | Alu::INe, &[x, y]) if b.bits(x) == 1 => match b.constant(y) {
            Some(constant) if (constant == 1) == (op == Alu::IEq) => Some(x),
            Some(_) => Some(b.not(x)),
            None => (x == y).then(|| b.boolean(op == Alu::IEq)),
        },
        (_, &[x, y]) => through_choice(b, op, Type::BOOL, args).or_else(|| match op.reads() {
            Domain::Float => indicator::compare(b, op, x, y).or_else(|| compare_floats(b, op, x, y)),
            _ => compare_integers(b, op, x, y),
        }),
        _ => None,
    }
}

/// Orderings of floats have no opposite, because of NaN.
fn negate(b: &mut Builder, x: Value) -> Option<Value> {
    use Alu::*;
    let Op::Alu(op) = b.def(x).op else { return None };
    if op == Not {
        return b.operand(x, Not);
    }
    if matches!(op, And | Or)
        && let Some(sides) = b.operands::<2>(x, op)
        && sides.iter().all(|&side| matches!(b.def(side).op, Op::Alu(FEq | FNe)))
    {
        let sides = sides.map(|side| b.not(side));
        return Some(b.alu(if op == And { Or } else { And }, &sides));
    }
    let opposites = [(FEq, FNe), (IEq, INe), (ILt, IGe), (ULt, UGe)];
    let (_, opposite) = opposites.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == op)?;
    let operands: [Value; 2] = b.operands(x, op)?;
    // The comparison keeps its own precision.
    let flags = b.def(x).flags;
    let outer = std::mem::replace(&mut b.flags, flags);
    let result = b.alu(opposite, &operands);
    b.flags = outer;
    Some(result)
}

fn connect(b: &mut Builder, op: Alu, x: Value, y: Value) -> Option<Value> {
    let decisive = op == Alu::Or;
    if let Some(constant) = b.constant(y) {
        return Some(if (constant == 1) == decisive { y } else { x });
    }
    for (first, second) in [(x, y), (y, x)] {
        if first == second || b.operands::<2>(first, op).is_some_and(|parts| parts.contains(&second)) {
            return Some(first);
        }
        if b.operand(first, Alu::Not) == Some(second) {
            return Some(b.boolean(decisive));
        }
    }
    let (x, y) = (b.operand(x, Alu::Not)?, b.operand(y, Alu::Not)?);
    let dual = b.alu(if decisive { Alu::And } else { Alu::Or }, &[x, y]);
    Some(b.not(dual))
}

fn select(b: &mut Builder, condition: Value, x: Value, y: Value) -> Option<Value> {
    if b.def(x).op == Op::Undef {
        return Some(y);
    }
    if b.def(y).op == Op::Undef {
        return Some(x);
    }
    if let Some(opposite) = b.operand(condition, Alu::Not) {
        return Some(b.select(opposite, y, x));
    }
    let same_choice = |value| b.operands::<3>(value, Alu::Select).filter(|inner| inner[0] == condition);
    match (same_choice(x), same_choice(y)) {
        (None, None) => {}
        (first, second) => return Some(b.select(condition, first.map_or(x, |it| it[1]), second.map_or(y, |it| it[2]))),
    }
    match b.bits(x) {
        1 => select_booleans(b, condition, x, y),
        bits @ 8.. if b.is_int(x, 1) && b.is_int(y, 0) => Some(b.convert(Alu::B2I, bits, condition)),
        _ => indicator::select(b, condition, x, y).or_else(|| select_extreme(b, condition, x, y)),
    }
}

fn select_booleans(b: &mut Builder, condition: Value, x: Value, y: Value) -> Option<Value> {
    let first = if x == condition { Some(1) } else { b.constant(x) };
    let second = if y == condition { Some(0) } else { b.constant(y) };
    match (first, second) {
        (Some(1), _) => Some(b.or(condition, y)),
        (_, Some(0)) => Some(b.and(condition, x)),
        (None, None) => None,
        _ => {
            let opposite = b.not(condition);
            Some(if first.is_some() { b.and(opposite, y) } else { b.or(opposite, x) })
        }
    }
}

fn select_extreme(b: &mut Builder, condition: Value, x: Value, y: Value) -> Option<Value> {
    use Alu::*;
    let Op::Alu(comparison) = b.def(condition).op else { return None };
    let (in_order, swapped) = match comparison {
        ILt => (IMin, IMax),
        IGe => (IMax, IMin),
        ULt => (UMin, UMax),
        UGe => (UMax, UMin),
        _ => return None,
    };
    let compared = b.operands(condition, comparison)?;
    [(in_order, [x, y]), (swapped, [y, x])]
        .into_iter()
        .find(|form| form.1 == compared)
        .map(|form| b.alu(form.0, &[x, y]))
}

fn compare_integers(b: &mut Builder, op: Alu, x: Value, y: Value) -> Option<Value> {
    if x == y {
        return Some(b.boolean(matches!(op, Alu::IEq | Alu::IGe | Alu::UGe)));
    }
    match op {
        Alu::ULt | Alu::UGe if b.is_int(y, 0) => Some(b.boolean(op == Alu::UGe)),
        Alu::IEq | Alu::INe if b.is_constant(y) => {
            if let Some((inner, offset)) = b.with_constant(x, Alu::IAdd) {
                let moved = b.isub(y, offset);
                return Some(b.alu(op, &[inner, moved]));
            }
            let operands = b.operands::<2>(x, Alu::ISub).or(b.operands(x, Alu::Xor)).filter(|_| b.is_int(y, 0))?;
            Some(b.alu(op, &operands))
        }
        _ => None,
    }
}

fn compare_floats(b: &mut Builder, op: Alu, x: Value, y: Value) -> Option<Value> {
    if is_nan(b, x) || is_nan(b, y) {
        return Some(b.boolean(op == Alu::FNe));
    }
    let negated =
        |b: &mut Builder, value| b.operand(value, Alu::FNeg).or_else(|| b.is_constant(value).then(|| b.fneg(value)));
    if (b.operand(x, Alu::FNeg).is_some() || b.operand(y, Alu::FNeg).is_some())
        && let (Some(x), Some(y)) = (negated(b, x), negated(b, y))
    {
        return Some(b.alu(op, &[y, x]));
    }
    if let (Some(x), Some(y)) = (b.operand(x, Alu::F2F), b.operand(y, Alu::F2F))
        && (b.bits(x), b.bits(y)) == (16, 16)
    {
        return Some(b.alu(op, &[x, y]));
    }
    if b.flags.contains(Flags::PRECISE) || !(b.is_constant(x) || b.is_constant(y)) {
        return None;
    }
    let (left, right) = (Range::of(b, x), Range::of(b, y));
    let is_less = if left.high < right.low { true } else { (left.low >= right.high).then_some(false)? };
    let holds = is_less == (op == Alu::FLt);
    (matches!(op, Alu::FLt | Alu::FGe) && (!holds || (left.is_number && right.is_number))).then(|| b.boolean(holds))
}
