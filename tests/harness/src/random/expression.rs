//! Random expressions without side effects.

use super::draft::replaceable;
use super::program::Generator;
use super::types::{EXPRESSION_BOUND, Scalar, Type, VARIABLE_BOUND};

const EDGES: [i64; 14] = [0, 1, -1, 2, 3, 7, 255, 256, 0x7fff, 0xffff, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff, i64::MIN];

impl Generator {
    /// An expression that a variable of this type may hold.
    pub fn value(&mut self, ty: Type) -> String {
        let depth = self.random.u32(1..=3);
        if !ty.scalar.is_bounded() || self.one_in(3) {
            return self.expression(ty, VARIABLE_BOUND, depth);
        }
        let (large, half) =
            (self.expression(ty, EXPRESSION_BOUND - 64, depth), ty.scalar.literal(VARIABLE_BOUND.into()));
        match ty.scalar {
            _ if self.one_in(4) => format!("clamp({large}, -{half}, {half})"),
            Scalar::MediumInt => format!("(({large} & 31) - {half})"),
            float => format!("(mod({large}, {}) - {half})", float.literal(32)),
        }
    }

    pub fn condition(&mut self) -> String {
        if self.one_in(4) {
            format!("(settings.{} > 1u)", self.swizzle(4, 1))
        } else {
            self.expression(Scalar::Bool.lanes(1), 1, 2)
        }
    }

    /// An index below `len`.
    pub fn index(&mut self, len: u32) -> String {
        match self.random.u32(..4) {
            0 => format!("{}u", self.random.u32(..len)),
            1 => format!("settings.{} % {len}u", self.swizzle(4, 1)),
            _ => format!("{} % {len}u", self.expression(Scalar::Uint.lanes(1), 0, 0)),
        }
    }

    pub fn swizzle(&mut self, from: u8, lanes: u8) -> String {
        (0..lanes).map(|_| char::from(b"xyzw"[self.random.usize(..usize::from(from))])).collect()
    }

    /// For a bounded type, a whole number whose magnitude is at most `bound`.
    pub fn expression(&mut self, ty: Type, bound: u32, depth: u32) -> String {
        let full = match self.random.u32(..16) {
            _ if depth == 0 => self.leaf(ty, bound),
            0 => {
                let [condition, a, b] = [
                    self.condition_at(depth - 1),
                    self.expression(ty, bound, depth - 1),
                    self.expression(ty, bound, depth - 1),
                ];
                format!("({condition} ? {a} : {b})")
            }
            1 if ty.lanes > 1 => {
                let split = self.random.u8(1..ty.lanes);
                let [a, b] =
                    [split, ty.lanes - split].map(|lanes| self.expression(ty.scalar.lanes(lanes), bound, depth - 1));
                format!("{ty}({a}, {b})")
            }
            2 => {
                let [a, b] = [(); 2].map(|()| self.expression(ty, bound, depth - 1));
                format!("mix({a}, {b}, {})", self.expression(Scalar::Bool.lanes(ty.lanes), 1, depth - 1))
            }
            3..=5 => self.converted(ty, bound, depth - 1),
            _ if ty.scalar == Scalar::Bool => self.logic(ty, depth - 1),
            _ if ty.scalar.is_bounded() => self.bounded(ty, bound, depth - 1),
            _ => self.wrapping(ty, depth - 1),
        };
        replaceable(&full, &format!("{ty}({})", ty.scalar.literal(bound.min(1).into())))
    }

    fn condition_at(&mut self, depth: u32) -> String {
        self.logic(Scalar::Bool.lanes(1), depth.min(1))
    }

    fn literal(&mut self, ty: Type, bound: u32) -> String {
        let lane = |_| {
            let value = match self.random.u32(..4) {
                _ if ty.scalar.is_bounded() => self.random.i64(-i64::from(bound.min(20))..=bound.min(20).into()),
                0 => self.random.i64(..),
                1 => self.pick(&EDGES),
                _ => self.random.i64(-9..40),
            };
            ty.scalar.literal(value)
        };
        format!("{ty}({})", (0..ty.lanes).map(lane).collect::<Vec<_>>().join(", "))
    }

    fn leaf(&mut self, ty: Type, bound: u32) -> String {
        let candidates: Vec<_> = self.scope.iter().filter(|local| local.ty.scalar == ty.scalar).cloned().collect();
        let read = match self.random.u32(..8) {
            0 => return self.literal(ty, bound),
            _ if candidates.is_empty() => return self.input(ty, bound),
            1 => return self.input(ty, bound),
            _ => {
                let local = &candidates[self.random.usize(..candidates.len())];
                let element = self.element(local);
                match (local.ty.lanes, ty.lanes) {
                    (1, _) => format!("{ty}({element})"),
                    (from, 1) if self.one_in(12) => format!("{element}[{}]", self.index(from.into())),
                    (from, to) => format!("{element}.{}", self.swizzle(from, to)),
                }
            }
        };
        let limit = ty.scalar.literal(bound.into());
        if ty.scalar.is_bounded() && bound < VARIABLE_BOUND {
            format!("clamp({read}, -{limit}, {limit})")
        } else {
            read
        }
    }

    /// Reads from outside the shader, so that nothing can be folded.
    fn input(&mut self, ty: Type, bound: u32) -> String {
        let words = match self.random.u32(..8) {
            0 => format!("loose[{}]", self.random.u32(..4)),
            1 => format!("table[{}]", self.random.u32(..8)),
            2 => "table[seed.x & 7u]".into(),
            3 => "loose[seed.y & 3u]".into(),
            4 if self.uses_texture => "texelFetch(texels, ivec2(seed.zw & 3u), 0)".into(),
            _ => "seed".into(),
        };
        let words = format!("{words}.{}", self.swizzle(4, ty.lanes));
        match ty.scalar.bits() {
            64 => format!("({ty}({words}) * {})", ty.scalar.literal(0x1_2345_6789)),
            _ => self.convert(&words, Scalar::Uint.lanes(ty.lanes), ty, bound),
        }
    }

    fn converted(&mut self, ty: Type, bound: u32, depth: u32) -> String {
        let from = self.scalar().lanes(ty.lanes);
        let value = self.expression(from, if ty.scalar.is_bounded() { bound } else { EXPRESSION_BOUND }, depth);
        self.convert(&value, from, ty, bound)
    }

    fn convert(&mut self, value: &str, from: Type, to: Type, bound: u32) -> String {
        let literal = |value| from.scalar.literal(value);
        match (from.scalar, to.scalar) {
            (Scalar::Bool, _) if bound == 0 && to.scalar.is_bounded() => format!("{to}(0)"),
            (Scalar::Bool, _) => self.at_full_precision(format!("{to}({value})"), to),
            (_, Scalar::Bool) if from.scalar.is_bounded() => format!("{to}({value})"),
            (_, Scalar::Bool) => format!("{to}({value} & {})", literal(4)),
            (wrapping, _) if to.scalar.is_bounded() && !wrapping.is_bounded() => {
                format!("{to}({value} & {})", literal((1 << (bound + 1).ilog2()) - 1))
            }
            (float, unsigned) if float.is_float() && !unsigned.is_signed() => {
                self.at_full_precision(format!("{to}(abs({value}))"), to)
            }
            _ => self.at_full_precision(format!("{to}({value})"), to),
        }
    }

    /// An operation has the precision of its operands, so one that may wrap must not start from `mediump`.
    fn at_full_precision(&self, value: String, ty: Type) -> String {
        if matches!(ty.scalar, Scalar::Int | Scalar::Uint) { format!("full({value})") } else { value }
    }

    fn logic(&mut self, ty: Type, depth: u32) -> String {
        if ty.lanes == 1 && self.one_in(3) {
            let (vector, operator) = (Scalar::Bool.lanes(self.random.u8(2..=4)), self.pick(&["&&", "||", "^^"]));
            return match self.random.u32(..4) {
                0 => format!("{}({})", self.pick(&["any", "all"]), self.expression(vector, 1, depth + 1)),
                1 => format!("(!{})", self.expression(ty, 1, depth)),
                _ => format!("({} {operator} {})", self.expression(ty, 1, depth), self.expression(ty, 1, depth)),
            };
        }
        let operands =
            Some(self.scalar()).filter(|&scalar| scalar != Scalar::Bool).unwrap_or(Scalar::Int).lanes(ty.lanes);
        let [a, b] = [(); 2].map(|()| self.expression(operands, 64, depth));
        let (operator, function) = self.pick(&[
            ("<", "lessThan"),
            ("<=", "lessThanEqual"),
            (">", "greaterThan"),
            (">=", "greaterThanEqual"),
            ("==", "equal"),
            ("!=", "notEqual"),
        ]);
        if ty.lanes == 1 { format!("({a} {operator} {b})") } else { format!("{function}({a}, {b})") }
    }

    fn bounded(&mut self, ty: Type, bound: u32, depth: u32) -> String {
        let (scalar, root) = (ty.scalar, (bound / 4).isqrt());
        let choice = self.random.u32(..if scalar.is_float() && bound >= 4 { 16 } else { 8 });
        let (rounding, sign) = (self.pick(&["floor", "ceil", "trunc", "roundEven"]), self.pick(&["+", "-"]));
        let (unary, binary, wide) =
            (self.pick(&["abs", "-", "sign"]), self.pick(&["min", "max"]), self.random.u8(2..=4));
        let mut typed = |ty, bound| self.expression(ty, bound, depth);
        let (quarter, zero, one) = (scalar.fraction(0.25), scalar.literal(0), scalar.literal(1));
        match choice {
            0..=2 => format!("({} {sign} {})", typed(ty, bound / 2), typed(ty, bound / 2)),
            3 => format!("({} * {})", typed(ty, bound.isqrt()), typed(scalar.lanes(1), bound.isqrt())),
            4 | 5 => format!("({} * {} {sign} {})", typed(ty, root), typed(ty, root), typed(ty, bound / 2)),
            6 => format!("({unary}({}))", typed(ty, bound)),
            7 => format!("{binary}({}, {})", typed(ty, bound), typed(ty, bound)),
            8 => format!("{rounding}({} * {quarter})", typed(ty, bound)),
            9 => format!("(fract({} * {quarter}) * {})", typed(ty, 256), scalar.literal(4)),
            10 => format!("step({}, {})", typed(ty, 64), typed(ty, 64)),
            11 => format!("clamp({}, {zero}, {one})", typed(ty, 64)),
            12 => format!("{ty}(dot({}, {}))", typed(scalar.lanes(wide), root), typed(scalar.lanes(wide), root)),
            13 => format!("fma({}, {}, {})", typed(ty, root), typed(ty, root), typed(ty, bound / 2)),
            14 => format!(
                "mix({}, {}, step({}, {}))",
                typed(ty, bound / 2),
                typed(ty, bound / 2),
                typed(ty, 16),
                typed(ty, 16)
            ),
            _ if ty.lanes == 2 && scalar != Scalar::Float16 => {
                format!("(mat2({}) * {})", typed(scalar.lanes(4), root), typed(ty, root))
            }
            _ => format!("(-{} * abs({}))", typed(ty, root), typed(ty, root)),
        }
    }

    fn wrapping(&mut self, ty: Type, depth: u32) -> String {
        let scalar = ty.scalar;
        let [a, b] = [(); 2].map(|()| self.expression(ty, 0, depth));
        let literal = |value| scalar.literal(value);
        // `%` of a negative number is undefined, and so is the least number divided by -1.
        let positive = |value: &str| {
            format!("({value} & {})", literal(if scalar.is_signed() { i64::MAX >> (64 - scalar.bits()) } else { -1 }))
        };
        let (even_and_not_zero, constant) =
            (format!("(({b} | {}) & {})", literal(2), literal(-2)), literal(self.pick(&[3, 4, 7, 10, 255, 641])));
        match self.random.u32(..if scalar.bits() == 32 { 24 } else { 20 }) {
            0..=10 => format!("({a} {} {b})", self.pick(&["+", "+", "-", "*", "&", "|", "^"])),
            11 => format!("({a} {} ({b} & {}))", self.pick(&["<<", ">>"]), literal(i64::from(scalar.bits()) - 1)),
            12 | 13 => format!("({a} {} {})", self.pick(&["<<", ">>"]), self.random.u32(..scalar.bits())),
            14 => format!("{}({a}, {b})", self.pick(&["min", "max"])),
            15 if scalar.is_signed() => format!("({}({a}))", self.pick(&["abs", "sign", "-"])),
            15 | 16 => format!("(~{a})"),
            17 => format!("({a} * {constant} + {b})"),
            // A 64-bit division is thousands of instructions.
            18 | 19 if scalar.bits() == 64 && !self.one_in(8) => format!("({a} - {b})"),
            18 => format!("({a} / {})", if self.one_in(2) { even_and_not_zero } else { constant }),
            19 => {
                format!("({} % {})", positive(&a), if self.one_in(2) { positive(&even_and_not_zero) } else { constant })
            }
            20 => format!("full({ty}({}({a})))", self.pick(&["bitCount", "findLSB", "findMSB"])),
            21 => format!("bitfieldReverse({a})"),
            22 => format!("bitfieldExtract(full({a}), {})", self.bit_field()),
            _ => format!("bitfieldInsert(full({a}), {b}, {})", self.bit_field()),
        }
    }

    /// An offset and a count.
    fn bit_field(&mut self) -> String {
        let offset = self.random.u32(..32);
        if self.one_in(2) {
            return format!("{offset}, {}", self.random.u32(..=32 - offset));
        }
        [(); 2].map(|()| format!("{} & 15", self.expression(Scalar::Int.lanes(1), 0, 0))).join(", ")
    }

    /// An inexact float no larger than a few units, which a small error in its operands barely moves.
    pub fn inexact(&mut self, ty: Type) -> String {
        let widened = if ty.scalar == Scalar::Float { "full" } else { "" };
        let [x, y] = [(); 2].map(|()| format!("({widened}({}) * 0.1)", self.expression(ty, VARIABLE_BOUND, 1)));
        match self.random.u32(..9) {
            0 | 1 => format!("{}({x})", self.pick(&["sin", "cos", "exp2", "atan", "tanh", "exp"])),
            2 | 3 => format!("{}(abs({x}) + 1.0)", self.pick(&["sqrt", "inversesqrt", "log2", "log"])),
            4 => format!("({x} / (abs({y}) + 1.0))"),
            5 => format!("pow(abs({x}) + 0.5, {y} * 0.5)"),
            6 => format!("normalize(abs({x}) + 0.5) * length({y})"),
            7 => format!("smoothstep(-1.0, 1.0, {x})"),
            _ => format!("mix({x}, {y}, 0.3)"),
        }
    }
}
