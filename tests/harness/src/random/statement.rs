//! Random statements, one a line.

use spillscope_glsl_syntax::Stage;

use super::draft::replaceable;
use super::program::{Generator, Local, SLOTS};
use super::types::{Scalar, Type};

const DEEPEST_NESTING: usize = 4;
const DEEPEST_LOOPS: usize = 2;

/// What a statement lies in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enclosing {
    Branch,
    Loop,
    Switch,
}

impl Generator {
    pub fn statements(&mut self, count: u32) -> String {
        (0..count).map(|_| self.statement()).collect()
    }

    pub fn line(&self, text: &str) -> String {
        replaceable(&format!("{}{text}\n", self.indent()), "")
    }

    fn indent(&self) -> String {
        "  ".repeat(1 + self.enclosing.len())
    }

    fn statement(&mut self) -> String {
        self.budget = self.budget.saturating_sub(1);
        let may_nest = self.budget > 0 && self.enclosing.len() < DEEPEST_NESTING;
        let loops = self.enclosing.iter().filter(|&&outer| outer == Enclosing::Loop).count();
        let text = match self.random.u32(..32) {
            0..=3 if may_nest => self.branch(),
            4..=6 if may_nest && loops < DEEPEST_LOOPS => self.repeat(),
            7 if may_nest && self.one_in(2) => self.switch(),
            8 | 9 if !self.enclosing.is_empty() => format!("if ({}) {{ {} }}", self.condition(), self.jump(loops > 0)),
            10 | 11 if !self.functions.is_empty() => self.call(),
            12 | 13 => self.average(),
            14 | 15 if self.stage == Stage::Compute => self.memory(),
            16..=18 => self.observe_any(),
            19..=22 => self.declaration(),
            _ => self.assignment(),
        };
        self.line(&text)
    }

    pub fn declaration(&mut self) -> String {
        let ty = self.any_type();
        let len = self.one_in(8).then(|| self.pick(&[2, 3, 4, 6, 9, 20]));
        let value = match len {
            // Repeating a few values keeps a long array's text short.
            Some(len) => {
                let values = [(); 3].map(|()| self.expression(ty, 16, 0));
                format!(
                    "{ty}[]({})",
                    (0..len).map(|index| values[index as usize % 3].as_str()).collect::<Vec<_>>().join(", ")
                )
            }
            None => self.value(ty),
        };
        let name = self.declare(ty, len, true);
        format!("{} {name}{} = {value};", ty.declared(), if len.is_some() { "[]" } else { "" })
    }

    /// A variable, or one element if it is an array.
    pub fn element(&mut self, local: &Local) -> String {
        local.len.map_or(local.name.clone(), |len| format!("{}[{}]", local.name, self.index(len)))
    }

    fn writable(&mut self, accept: impl Fn(&Local) -> bool) -> Option<Local> {
        let candidates: Vec<_> = self.scope.iter().filter(|local| local.is_writable && accept(local)).collect();
        self.random.choice(candidates).cloned()
    }

    fn assignment(&mut self) -> String {
        let Some(local) = self.writable(|_| true) else { return self.declaration() };
        let (mut place, mut ty) = (self.element(&local), local.ty);
        if ty.lanes > 1 && self.one_in(10) {
            place += &format!("[{}]", self.index(ty.lanes.into()));
            ty.lanes = 1;
        } else if ty.lanes > 1 && self.one_in(2) {
            let mut lanes: Vec<char> = "xyzw".chars().take(ty.lanes.into()).collect();
            self.random.shuffle(&mut lanes);
            ty.lanes = self.random.u8(1..=ty.lanes);
            place.extend(['.'].iter().chain(&lanes[..ty.lanes.into()]));
        }
        let can_wrap = !ty.scalar.is_bounded() && ty.scalar != Scalar::Bool;
        let operator = if can_wrap { self.pick(&["=", "+=", "^=", "-="]) } else { "=" };
        format!("{place} {operator} {};", self.value(ty))
    }

    fn block(&mut self, kind: Enclosing) -> String {
        let outer = self.scope.len();
        self.enclosing.push(kind);
        let count = self.random.u32(1..=4);
        let body = self.statements(count);
        self.enclosing.pop();
        self.scope.truncate(outer);
        format!("{{\n{body}{}}}", self.indent())
    }

    fn branch(&mut self) -> String {
        let first = format!("if ({}) {}", self.condition(), self.block(Enclosing::Branch));
        if self.one_in(2) {
            first
        } else {
            first + &replaceable(&format!(" else {}", self.block(Enclosing::Branch)), "")
        }
    }

    fn repeat(&mut self) -> String {
        let trips = match self.random.u32(..4) {
            0 => format!("{}u", self.random.u32(1..=4)),
            1 => format!("settings.{}", self.swizzle(4, 1)),
            2 => format!("(seed.{} & 3u)", self.swizzle(4, 1)),
            _ => format!("({})", self.index(5)),
        };
        let counter = self.declare(Scalar::Uint.lanes(1), None, false);
        let body = self.block(Enclosing::Loop);
        self.scope.pop();
        match self.random.u32(..5) {
            0 => format!("{{ uint {counter} = 0u; do {body} while (++{counter} < {trips}); }}"),
            1 => format!("{{ uint {counter} = {trips}; while ({counter}-- > 0u) {body} }}"),
            _ => format!("for (uint {counter} = 0u; {counter} < {trips}; {counter}++) {body}"),
        }
    }

    fn switch(&mut self) -> String {
        let mut labels = ["case 0u:", "case 1u: case 4u:", "default:", "case 2u:"];
        self.random.shuffle(&mut labels);
        let (selector, count) = (self.index(5), self.random.usize(2..=4));
        let case = |label| {
            format!(" {label} {}{}", self.block(Enclosing::Switch), if self.one_in(3) { "" } else { " break;" })
        };
        format!("switch ({selector}) {{{} }}", labels[..count].iter().map(case).collect::<String>())
    }

    fn jump(&mut self, is_in_loop: bool) -> String {
        let returns = self.returns;
        match returns {
            Some(ty) if self.one_in(2) => format!("return {};", self.value(ty)),
            _ if self.stage == Stage::Fragment && self.one_in(6) => "if (seed.w % 3u == 0u) discard;".into(),
            _ if is_in_loop => self.pick(&["break;", "continue;"]).into(),
            _ if self.enclosing.contains(&Enclosing::Switch) => "break;".into(),
            _ => self.observe_any(),
        }
    }

    fn call(&mut self) -> String {
        let index = self.random.usize(..self.functions.len());
        let signature = self.functions[index];
        let Some(changed) = self.writable(|local| local.ty == signature.changes) else { return self.declaration() };
        let (argument, changed) = (self.value(signature.takes), self.element(&changed));
        let result = self.declare(signature.returns, None, true);
        format!("{} {result} = f{index}({argument}, {changed});", signature.returns.declared())
    }

    /// Each step halves the error so far, so no number of steps outgrows the tolerance.
    fn average(&mut self) -> String {
        let is_coarse = self.scalars.contains(&Scalar::MediumFloat) && self.one_in(2);
        let (name, scalar) = if is_coarse { ("coarse", Scalar::MediumFloat) } else { ("fine", Scalar::Float) };
        let lanes = self.pick(&["x", "w", "yz", "zxy", "xyzw"]);
        format!("{name}.{lanes} = {name}.{lanes} * 0.5 + {};", self.inexact(scalar.lanes(lanes.len() as u8)))
    }

    /// A thread reads and writes only its own slots, and adds to counters whose order does not matter.
    fn memory(&mut self) -> String {
        let lanes = self.pick(&["x", "z", "yz", "xyz", "xyzw"]);
        let ty = Scalar::Uint.lanes(lanes.len() as u8);
        let slot = format!("slots[thread * {SLOTS}u + {}].{lanes}", self.index(SLOTS));
        match self.random.u32(..5) {
            0 => {
                let (counter, function) = self.pick(&[("x", "Add"), ("y", "Xor"), ("z", "Max"), ("w", "Min")]);
                format!("atomic{function}(counters.{counter}, {});", self.value(Scalar::Uint.lanes(1)))
            }
            1 | 2 => format!("{ty} {} = {slot};", self.declare(ty, None, true)),
            _ => format!("{slot} = {};", self.value(ty)),
        }
    }

    fn observe_any(&mut self) -> String {
        let local = self.scope[self.random.usize(..self.scope.len())].clone();
        self.observe(&local)
    }

    /// Mixes every bit of a variable, but for the sign of a zero, into the digest.
    pub fn observe(&mut self, local: &Local) -> String {
        let (value, Type { scalar, lanes }) = (self.element(local), local.ty);
        let (words, floats) = (Scalar::Uint.lanes(lanes), Scalar::Float.lanes(lanes));
        let bits = match scalar {
            _ if scalar.is_float() => {
                format!(
                    "(floatBitsToUint({floats}({value})) & 0x7fffffffu) + {words}({}({value}))",
                    Scalar::Int.lanes(lanes)
                )
            }
            _ if scalar.bits() == 64 => format!("{words}({value}) + 3u * {words}({value} >> 32)"),
            _ => format!("{words}({value})"),
        };
        let first = self.random.usize(..=4 - usize::from(lanes));
        let digest = format!("digest.{}", &"xyzw"[first..][..lanes.into()]);
        format!("{digest} = ({digest} << 5) - {digest} + {bits};")
    }
}
