//! Simpler forms of arithmetic on integers. Constants move outwards from sums, where addresses can absorb them.

use spillscope_ir::{Alu, Builder, Value, eval};

use super::{Patterns, through_choice};

pub(super) fn simplify(b: &mut Builder, op: Alu, args: &[Value]) -> Option<Value> {
    let x = args[0];
    let &[_, y] = args else {
        return match op {
            Alu::INeg | Alu::Not => b.operand(x, op),
            Alu::IAbs => b.operand(x, Alu::INeg).or(b.operand(x, Alu::IAbs)).map(|inner| b.alu(op, &[inner])),
            _ => None,
        };
    };
    if b.is_constant(y) {
        return with_constant(b, op, x, y);
    }
    match op {
        Alu::And | Alu::Or | Alu::IMin | Alu::IMax | Alu::UMin | Alu::UMax => {
            let absorbs = |outer, inner| b.operands::<2>(outer, op).is_some_and(|parts| parts.contains(&inner));
            if x == y || absorbs(x, y) { Some(x) } else { absorbs(y, x).then_some(y) }
        }
        Alu::Xor | Alu::ISub if x == y => Some(b.int_like(x, 0)),
        Alu::IAdd => add(b, x, y).or_else(|| add(b, y, x)),
        Alu::ISub => subtract(b, x, y),
        Alu::Shl | Alu::IShr | Alu::UShr if b.is_int(x, 0) => Some(x),
        Alu::Shl | Alu::IShr | Alu::UShr => {
            let (count, mask) = b.with_constant(y, Alu::And)?;
            b.is_int(mask, i64::from(b.bits(x)) - 1).then(|| b.alu(op, &[x, count]))
        }
        _ => None,
    }
}

fn add(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    if let Some(positive) = b.operand(y, Alu::INeg) {
        return Some(b.isub(x, positive));
    }
    if let Some([minuend, _]) = b.operands(y, Alu::ISub).filter(|parts| parts[1] == x) {
        return Some(minuend);
    }
    [Alu::IMul, Alu::Shl].into_iter().find_map(|op| {
        let ([first, factor], [second, other]) = (b.operands(x, op)?, b.operands(y, op)?);
        (factor == other).then(|| {
            let sum = b.iadd(first, second);
            b.alu(op, &[sum, factor])
        })
    })
}

fn subtract(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    if let Some(positive) = b.operand(y, Alu::INeg) {
        return Some(b.iadd(x, positive));
    }
    let [first, second] = b.operands(x, Alu::IAdd)?;
    if first == y { Some(second) } else { (second == y).then_some(first) }
}

fn with_constant(b: &mut Builder, op: Alu, x: Value, y: Value) -> Option<Value> {
    use Alu::*;
    if op == ISub {
        let negated = b.ineg(y);
        return Some(b.iadd(x, negated));
    }
    if matches!(op, IAdd | IMul | And | Or | Xor | IMin | IMax | UMin | UMax)
        && let Some((inner, constant)) = b.with_constant(x, op)
    {
        let joined = b.alu(op, &[constant, y]);
        return Some(b.alu(op, &[inner, joined]));
    }
    if matches!(op, IMul | Shl)
        && let Some((inner, constant)) = b.with_constant(x, IAdd)
    {
        let (scaled, offset) = (b.alu(op, &[inner, y]), b.alu(op, &[constant, y]));
        return Some(b.iadd(scaled, offset));
    }
    let bits = b.bits(x);
    let number = b.constant(y)?;
    let is_all_ones = number == eval::mask(bits);
    match op {
        Shl | IShr | UShr => shift(b, op, x, (number % u64::from(bits)) as u32),
        IAdd | Or | Xor | UMax | IAddSat | UAddSat if number == 0 => Some(x),
        IMul | And | UMin | IMulHigh | UMulHigh if number == 0 => Some(y),
        IMul | IDiv | UDiv if number == 1 => Some(x),
        IRem | IMod | UMod | UMulHigh if number == 1 => Some(b.int_like(x, 0)),
        And | UMin if is_all_ones => Some(x),
        Or | UMax if is_all_ones => Some(y),
        Xor if is_all_ones => Some(b.not(x)),
        IMul | IDiv if is_all_ones => Some(b.ineg(x)),
        IMul | UDiv if number.is_power_of_two() => {
            let count = b.word(number.ilog2());
            Some(b.alu(if op == IMul { Shl } else { UShr }, &[x, count]))
        }
        UMod | IMod if number.is_power_of_two() && (op == UMod || eval::signed(number, bits) > 0) => {
            let mask = b.int(bits, number - 1);
            Some(b.and(x, mask))
        }
        IMul if let Some((inner, count)) = b.with_constant(x, Shl) => {
            let factor = b.shl(y, count);
            Some(b.imul(inner, factor))
        }
        And if possible_bits(b, x) & !number == 0 => Some(x),
        And if possible_bits(b, x) & number == 0 => Some(b.int_like(x, 0)),
        _ => b.operands::<3>(x, Select).and_then(|_| through_choice(b, op, b.type_of(x), &[x, y])),
    }
}

/// The bits that the operation which gives a value can set.
fn possible_bits(b: &Builder, value: Value) -> u64 {
    let all = eval::mask(b.bits(value));
    let count = |op| {
        b.with_constant(value, op).and_then(|pair| b.constant(pair.1)).map(|count| count % u64::from(b.bits(value)))
    };
    let narrower = b.operand(value, Alu::U2U).or(b.operand(value, Alu::B2I)).map(|inner| eval::mask(b.bits(inner)));
    let shifted = count(Alu::UShr).map(|count| all >> count).or(count(Alu::Shl).map(|count| all << count));
    shifted.or(narrower).unwrap_or(all) & all
}

fn shift(b: &mut Builder, op: Alu, x: Value, count: u32) -> Option<Value> {
    if count == 0 {
        return Some(x);
    }
    let bits = b.bits(x);
    let amount = b.word(count);
    if op == Alu::Shl
        && let Some((inner, factor)) = b.with_constant(x, Alu::IMul)
    {
        let factor = b.shl(factor, amount);
        return Some(b.imul(inner, factor));
    }
    let shifted_by = |op| {
        let (inner, earlier) = b.with_constant(x, op)?;
        Some((inner, (b.constant(earlier)? % u64::from(bits)) as u32))
    };
    if let Some((inner, earlier)) = shifted_by(op) {
        if earlier + count >= bits.into() && op != Alu::IShr {
            return Some(b.int(bits, 0));
        }
        let total = b.word((earlier + count).min(u32::from(bits) - 1));
        return Some(b.alu(op, &[inner, total]));
    }
    let (inner, earlier) = match op {
        Alu::Shl => shifted_by(Alu::UShr).or(shifted_by(Alu::IShr))?,
        Alu::UShr => shifted_by(Alu::Shl)?,
        _ => return None,
    };
    (earlier == count).then(|| {
        let all = b.int_like(x, -1);
        let mask = b.alu(op, &[all, amount]);
        b.and(inner, mask)
    })
}
