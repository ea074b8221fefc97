//! Simpler forms of arithmetic on floats.
//!
//! Unless an operation is precise, the languages let it be regrouped, and let NaN, infinities and the sign of zero be
//! ignored. Negations move outwards from products, where they meet sums and cancel.

use spillscope_ir::{Alu, Builder, Flags, Value, Values};

use super::range::Range;
use super::{Patterns, through_choice};

pub(super) fn simplify(b: &mut Builder, op: Alu, args: &[Value]) -> Option<Value> {
    let x = args[0];
    match op {
        Alu::FNeg => return b.operand(x, Alu::FNeg),
        Alu::FAbs if let Some(inner) = b.operand(x, Alu::FNeg).or(b.operand(x, Alu::FAbs)) => {
            return Some(b.fabs(inner));
        }
        Alu::FAdd | Alu::FMul | Alu::FDiv | Alu::FMod if is_nan(b, args[1]) => return Some(args[1]),
        Alu::FMin | Alu::FMax if is_nan(b, args[1]) => return Some(x),
        _ if b.flags.contains(Flags::PRECISE) => return None,
        _ => {}
    }
    match op {
        Alu::FAdd => add(b, x, args[1]),
        Alu::FMul => multiply(b, x, args[1]),
        Alu::FFma => {
            let product = b.fmul(x, args[1]);
            Some(b.fadd(product, args[2]))
        }
        Alu::FDiv if b.is_float(x, 1.0) => Some(b.frcp(args[1])),
        Alu::FDot => dot(b, x, args[1]),
        Alu::FMix => mix(b, x, args[1], args[2]),
        Alu::FPow => power(b, x, args[1]),
        Alu::FMin | Alu::FMax => extreme(b, op, x, args[1]),
        Alu::FAbs => (Range::of(b, x).low >= 0.0).then_some(x),
        Alu::FSat => saturate(b, x),
        Alu::FFloor | Alu::FCeil | Alu::FTrunc | Alu::FRoundEven => Range::of(b, x).is_whole.then_some(x),
        Alu::FRcp => reciprocal(b, x),
        Alu::FExp2 => exponential(b, x),
        Alu::FLog2 => logarithm(b, x),
        _ => None,
    }
}

pub(super) fn is_nan(b: &Builder, value: Value) -> bool {
    b.float_constant(value).is_some_and(f64::is_nan)
}

fn add(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    if b.is_constant(y) {
        if b.is_float(y, 0.0) {
            return Some(x);
        }
        if let Some((inner, constant)) = b.with_constant(x, Alu::FAdd) {
            let sum = b.fadd(constant, y);
            return Some(b.fadd(inner, sum));
        }
        if let Some((inner, constant)) = b.operand(x, Alu::FNeg).and_then(|sum| b.with_constant(sum, Alu::FAdd)) {
            let difference = b.fsub(y, constant);
            return Some(b.fsub(difference, inner));
        }
        return through_choice(b, Alu::FAdd, b.type_of(x), &[x, y]);
    }
    if x == y {
        let two = b.float_like(x, 2.0);
        return Some(b.fmul(x, two));
    }
    for (first, second) in [(x, y), (y, x)] {
        if cancels(b, first, second) {
            return Some(b.float_like(x, 0.0));
        }
        if let Some([left, right]) = b.operands(second, Alu::FAdd) {
            if cancels(b, first, left) || cancels(b, left, first) {
                return Some(right);
            }
            if cancels(b, first, right) || cancels(b, right, first) {
                return Some(left);
            }
        }
    }
    let ([p, q], [r, s]) = (b.operands(x, Alu::FMul)?, b.operands(y, Alu::FMul)?);
    let pairings = [(p, q, r, s), (p, q, s, r), (q, p, r, s), (q, p, s, r)];
    let (common, first, _, second) = pairings.into_iter().find(|pairing| pairing.0 == pairing.2)?;
    let sum = b.fadd(first, second);
    Some(b.fmul(common, sum))
}

fn cancels(b: &Builder, negated: Value, value: Value) -> bool {
    b.operand(negated, Alu::FNeg) == Some(value)
}

fn multiply(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    match b.float_constant(y) {
        Some(0.0) => return Some(b.float_like(x, 0.0)),
        Some(1.0) => return Some(x),
        Some(-1.0) => return Some(b.fneg(x)),
        _ => {}
    }
    for (first, second) in [(x, y), (y, x)] {
        if let Some(positive) = b.operand(first, Alu::FNeg) {
            let product = b.fmul(positive, second);
            return Some(b.fneg(product));
        }
    }
    if b.is_constant(y) {
        let Some((inner, constant)) = b.with_constant(x, Alu::FMul) else {
            return b.operands::<3>(x, Alu::Select).and_then(|_| through_choice(b, Alu::FMul, b.type_of(x), &[x, y]));
        };
        let product = b.fmul(constant, y);
        return is_ordinary(b, product).then(|| b.fmul(inner, product));
    }
    b.operand(x, Alu::FSqrt).filter(|_| x == y).map(|square| b.fabs(square))
}

/// Whether a product of constants has neither overflowed nor vanished.
fn is_ordinary(b: &Builder, constant: Value) -> bool {
    let least = if b.bits(constant) == 16 { 2f64.powi(-14) } else { f32::MIN_POSITIVE.into() };
    constant
        .scalars()
        .all(|lane| b.float_constant(lane).is_some_and(|number| number.is_finite() && number.abs() >= least))
}

/// Leaves out the lanes that are multiplied by zero.
fn dot(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let counts = |&lane: &u8| !b.is_float(x.lane(lane), 0.0) && !b.is_float(y.lane(lane), 0.0);
    let (left, right): (Values, Values) =
        (0..x.lanes()).filter(counts).map(|lane| (x.lane(lane), y.lane(lane))).unzip();
    match left.len() {
        0 => Some(b.float_like(x, 0.0)),
        lanes if lanes == usize::from(x.lanes()) => None,
        _ => {
            let (left, right) = (b.vec(&left), b.vec(&right));
            Some(b.fdot(left, right))
        }
    }
}

fn mix(b: &mut Builder, from: Value, to: Value, weight: Value) -> Option<Value> {
    if from == to || b.is_float(weight, 0.0) {
        return Some(from);
    }
    if b.is_float(weight, 1.0) {
        return Some(to);
    }
    if b.is_float(from, 0.0) {
        return Some(b.fmul(to, weight));
    }
    b.operand(weight, Alu::B2F).map(|condition| b.select(condition, to, from))
}

fn power(b: &mut Builder, base: Value, exponent: Value) -> Option<Value> {
    if b.is_float(base, 2.0) {
        return Some(b.alu(Alu::FExp2, &[exponent]));
    }
    small_power(b, base, b.float_constant(exponent)?)
}

fn small_power(b: &mut Builder, base: Value, exponent: f64) -> Option<Value> {
    let mut product = |first, second| {
        let first = small_power(b, base, first)?;
        let second = small_power(b, base, second)?;
        Some(b.fmul(first, second))
    };
    match exponent {
        1.0 => Some(base),
        2.0 => product(1.0, 1.0),
        3.0 => product(2.0, 1.0),
        4.0 => product(2.0, 2.0),
        5.0 => product(4.0, 1.0),
        6.0 => product(4.0, 2.0),
        8.0 => product(4.0, 4.0),
        0.5 => Some(b.fsqrt(base)),
        _ => None,
    }
}

fn extreme(b: &mut Builder, op: Alu, x: Value, y: Value) -> Option<Value> {
    if x == y || b.operands::<2>(x, op).is_some_and(|inner| inner.contains(&y)) {
        return Some(x);
    }
    if op == Alu::FMax && (cancels(b, x, y) || cancels(b, y, x)) {
        return Some(b.fabs(x));
    }
    let bound = b.float_constant(y)?;
    let range = Range::of(b, x);
    let (is_slack, saturates, other_bound) = match op {
        Alu::FMin => (range.high <= bound, bound == 1.0 && range.low >= 0.0, b.with_constant(x, Alu::FMax)),
        _ => (range.low >= bound, bound == 0.0 && range.high <= 1.0, b.with_constant(x, Alu::FMin)),
    };
    let clamps = other_bound.is_some_and(|(_, other)| b.is_float(other, 1.0 - bound));
    // Authors also use a bound to be rid of a NaN.
    if is_slack && range.is_number {
        return Some(x);
    }
    (saturates && (clamps || op == Alu::FMax || range.is_number)).then(|| b.fsat(x))
}

fn saturate(b: &mut Builder, x: Value) -> Option<Value> {
    if let Some((inner, bound)) = b.with_constant(x, Alu::FMax)
        && b.float_constant(bound).is_some_and(|bound| bound <= 0.0)
    {
        return Some(b.fsat(inner));
    }
    let range = Range::of(b, x);
    (range.is_number && range.low >= 0.0 && range.high <= 1.0).then_some(x)
}

fn reciprocal(b: &mut Builder, x: Value) -> Option<Value> {
    if let Some(square) = b.operand(x, Alu::FSqrt) {
        return Some(b.alu(Alu::FRsq, &[square]));
    }
    b.operand(x, Alu::FRcp).or_else(|| b.operand(x, Alu::FRsq).map(|square| b.fsqrt(square)))
}

fn exponential(b: &mut Builder, x: Value) -> Option<Value> {
    b.operand(x, Alu::FLog2).or_else(|| {
        let (logarithm, exponent) = b.with_constant(x, Alu::FMul)?;
        small_power(b, b.operand(logarithm, Alu::FLog2)?, b.float_constant(exponent)?)
    })
}

fn logarithm(b: &mut Builder, x: Value) -> Option<Value> {
    b.operand(x, Alu::FExp2).or_else(|| {
        let powers = [(Alu::FSqrt, 0.5), (Alu::FRcp, -1.0), (Alu::FRsq, -0.5)];
        let (base, exponent) = powers.into_iter().find_map(|(op, exponent)| Some((b.operand(x, op)?, exponent)))?;
        let (logarithm, exponent) = (b.alu(Alu::FLog2, &[base]), b.float_like(x, exponent));
        Some(b.fmul(logarithm, exponent))
    })
}
