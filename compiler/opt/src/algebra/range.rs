//! What a few steps back from a float can tell about it.

use spillscope_ir::{Alu, Function, Op, Value};

/// How far back to look. It bounds the work for each question.
const DEPTH: u32 = 4;

/// Bounds on every lane that is not NaN.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub low: f64,
    pub high: f64,
    pub is_whole: bool,
}

impl Range {
    const ANY: Range = Range::between(f64::NEG_INFINITY, f64::INFINITY);
    const NOT_NEGATIVE: Range = Range::between(0.0, f64::INFINITY);
    const UNIT: Range = Range::between(0.0, 1.0);

    const fn between(low: f64, high: f64) -> Self {
        Self { low, high, is_whole: false }
    }

    pub fn of(function: &Function, value: Value) -> Self {
        Self::search(function, value, DEPTH)
    }

    fn search(function: &Function, value: Value, depth: u32) -> Self {
        if let Some(number) = function.float_constant(value).filter(|number| !number.is_nan()) {
            return Self { low: number, high: number, is_whole: number.fract() == 0.0 };
        }
        let def = function.def(value);
        let (Op::Alu(op), 1..) = (def.op, depth) else { return Self::ANY };
        let operand = |index: usize| Self::search(function, function.resolve(value.of(def.args[index])), depth - 1);
        let whole = |range: Range| Range { is_whole: true, ..range };
        match op {
            Alu::FSat | Alu::FFract => Self::UNIT,
            Alu::B2F => whole(Self::UNIT),
            Alu::U2F => whole(Self::NOT_NEGATIVE),
            Alu::I2F | Alu::FCeil | Alu::FTrunc | Alu::FRoundEven => whole(Self::ANY),
            Alu::FSign => whole(Self::between(-1.0, 1.0)),
            Alu::FFloor => whole(Self::between(operand(0).low.floor(), f64::INFINITY)),
            Alu::FAbs | Alu::FSqrt | Alu::FRsq | Alu::FExp2 => Self::NOT_NEGATIVE,
            Alu::FDot if def.args[0] == def.args[1] => Self::NOT_NEGATIVE,
            Alu::FMul if def.args[0] == def.args[1] => operand(0).squared(),
            Alu::FNeg => {
                let Range { low, high, is_whole } = operand(0);
                Self { low: -high, high: -low, is_whole }
            }
            Alu::FAdd | Alu::FMul | Alu::FMin | Alu::FMax => Self::combine(op, operand(0), operand(1)),
            Alu::Select => Self::combine(op, operand(1), operand(2)),
            _ => Self::ANY,
        }
    }

    fn squared(self) -> Self {
        let high = if self.low >= -1.0 && self.high <= 1.0 { 1.0 } else { f64::INFINITY };
        Self { low: 0.0, high, ..self }
    }

    /// Sums and products are rounded, so only their signs and a bound of 1 are kept.
    fn combine(op: Alu, a: Self, b: Self) -> Self {
        let is_positive = a.low >= 0.0 && b.low >= 0.0;
        let range = match op {
            Alu::FMin => Self::between(a.low.min(b.low), a.high.min(b.high)),
            Alu::FMax => Self::between(a.low.max(b.low), a.high.max(b.high)),
            Alu::Select => Self::between(a.low.min(b.low), a.high.max(b.high)),
            Alu::FMul if is_positive && a.high <= 1.0 && b.high <= 1.0 => Self::UNIT,
            _ if is_positive => Self::NOT_NEGATIVE,
            _ => Self::ANY,
        };
        Self { is_whole: a.is_whole && b.is_whole, ..range }
    }
}
