//! Live values under their source names.

use rustc_hash::FxHashMap;
use spillscope_machine::program::{LiveValue, Program};
use spillscope_source::Span;

use super::{Compiled, Place, text};
use crate::module::{Named, contains};

/// The values that one variable holds, or that one expression gives.
#[derive(Clone, Debug)]
pub struct Live {
    /// A variable's name, or an excerpt of an expression. Absent for what the compiler made for no line.
    pub name: Option<String>,
    pub variable: Option<Named>,
    pub bytes: u32,
    pub made: Option<Span>,
    pub last_used: Option<Span>,
}

/// What became of a variable.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    InRegisters {
        /// The most that it holds at once.
        bytes: u32,
        /// The widths of its lanes, rising.
        lane_bits: Vec<u8>,
        /// In the order they are first used.
        registers: Vec<String>,
        spilled: bool,
        made: Option<Span>,
        last_used: Option<Span>,
    },
    /// An array that is indexed at run time.
    Scratch { bytes: u32 },
    /// Worked out once for each draw or dispatch.
    Preamble,
    /// The same in every thread, and kept in these registers, which a whole wave shares.
    Shared { registers: Vec<String> },
    /// It is a constant, is never used, or became part of other instructions.
    FoldedAway,
}

impl Compiled {
    const EXCERPT_CHARS: usize = 32;

    /// Where the demand for registers is highest.
    pub fn peak_span(&self) -> Span {
        self.program().and_then(|program| self.span_of_point(program.pressure.peak)).unwrap_or(self.name_span())
    }

    /// The most bytes of registers that are demanded at once.
    pub fn peak_bytes(&self) -> u32 {
        self.program().and_then(|it| it.pressure.points.get(it.pressure.peak as usize)).map_or(0, |&(_, bytes)| bytes)
    }

    /// What is live at the peak, largest first.
    pub fn live_at_peak(&self) -> Vec<Live> {
        let Some(Program { pressure, .. }) = self.program() else { return Vec::new() };
        let mut groups: FxHashMap<Option<Span>, (Option<&Named>, Vec<&LiveValue>)> = FxHashMap::default();
        for value in pressure.live_at_peak.iter().filter_map(|&index| pressure.values.get(index as usize)) {
            let place = self.place(value.origin);
            let variable = self.longest_holder(place);
            let key = variable.map(|it| it.span).or(place.primary(&self.module));
            groups.entry(key).or_insert((variable, Vec::new())).1.push(value);
        }
        let live = |(key, (variable, values)): (Option<Span>, (Option<&Named>, Vec<&LiveValue>))| {
            let excerpt = || key.map(|span| text::excerpt(self.module.locate(span).text(), Self::EXCERPT_CHARS));
            let (made, last_used) = key.map_or((None, None), |key| self.live_range(key, &values));
            Live {
                name: variable.map(|it| it.name.to_string()).or_else(excerpt),
                variable: variable.cloned(),
                bytes: values.iter().map(|value| value.bytes).sum(),
                made: made.or(key),
                last_used,
            }
        };
        let mut all: Vec<_> = groups.into_iter().map(live).collect();
        all.sort_by(|a, b| (b.bytes, a.made, &a.name).cmp(&(a.bytes, b.made, &b.name)));
        all
    }

    /// The first place in the text that makes one of the values, and the last that ends one. They are told in terms of
    /// the function around `home`, where a use in a callee is its call.
    fn live_range(&self, home: Span, values: &[&LiveValue]) -> (Option<Span>, Option<Span>) {
        let function = self.module.functions[self.module.function_at(home).unwrap_or(self.function)].span;
        let points = self.program().map_or(&[][..], |program| &program.pressure.points);
        let at_home = |origin| self.place(origin).spans().find(|&span| contains(function, span));
        let end = |value: &LiveValue| value.live.end.saturating_sub(1);
        let made = values.iter().filter_map(|value| at_home(value.origin)).min();
        let last_used = values.iter().filter_map(|value| at_home(points.get(end(value) as usize)?.0)).max();
        let made = made.or_else(|| values.iter().find_map(|value| self.place(value.origin).primary(&self.module)));
        (made, last_used.or_else(|| self.span_of_point(values.iter().map(|value| end(value)).max()?)))
    }

    /// A value passes through parameters and copies. The name that best says why it stays live is the outermost, which
    /// is one in the function being compiled if there is any.
    fn longest_holder<'a>(&self, place: &'a Place) -> Option<&'a Named> {
        let own = self.module.functions[self.function].span;
        let is_own = |holder: &&Named| contains(own, holder.span);
        place.holders.iter().filter(is_own).min_by_key(|holder| holder.span).or(place.holders.first())
    }

    /// `variable` is the span of its name where it is declared.
    pub fn fate_of(&self, variable: Span) -> Option<Fate> {
        let program = self.program()?;
        let holds = |origin| self.place(origin).holders.iter().any(|holder| holder.span == variable);
        let scratch: u32 =
            program.pressure.scratch_arrays.iter().filter(|array| holds(array.0)).map(|array| array.1).sum();
        let mut values: Vec<_> = program.pressure.values.iter().filter(|value| holds(value.origin)).collect();
        // An expression that takes several instructions gives its origin to the values between them too.
        let is_intermediate = |value: &LiveValue| {
            let last_use = program.pressure.points.get(value.live.end.saturating_sub(1) as usize);
            last_use.is_some_and(|point| point.0 == value.origin)
        };
        if !values.iter().all(|value| is_intermediate(value)) {
            values.retain(|value| !is_intermediate(value));
        }
        let shared: Vec<_> = program.pressure.shared.iter().filter(|value| holds(value.origin)).collect();
        let is_copy = |value: &LiveValue| shared.iter().any(|original| original.origin == value.origin);
        let main = || program.operations.iter().filter(|it| !it.in_preamble);
        let preamble = || program.operations.iter().filter(|it| it.in_preamble).chain(&program.preamble_operations);
        Some(if scratch > 0 {
            Fate::Scratch { bytes: scratch }
        } else if preamble().any(|it| holds(it.origin)) && !main().any(|it| holds(it.origin)) {
            Fate::Preamble
        } else if !shared.is_empty() && values.iter().all(|value| is_copy(value)) {
            let mut seen = rustc_hash::FxHashSet::default();
            let distinct = shared.iter().filter(|value| seen.insert(value.register));
            Fate::Shared { registers: distinct.map(|value| (value.name)(value.register)).collect() }
        } else if values.is_empty() {
            Fate::FoldedAway
        } else {
            self.in_registers(program, variable, values)
        })
    }

    fn in_registers(&self, program: &Program, variable: Span, mut values: Vec<&LiveValue>) -> Fate {
        let (made, last_used) = self.live_range(variable, &values);
        values.sort_by_key(|value| value.live.start);
        // A value's last use may share an instruction, and a register, with the next one's definition.
        let ends = values
            .iter()
            .map(|value| (value.live.end.saturating_sub(1).max(value.live.start + 1), -i64::from(value.bytes)));
        let mut changes: Vec<_> =
            values.iter().map(|value| (value.live.start, i64::from(value.bytes))).chain(ends).collect();
        changes.sort_unstable();
        let held = changes.iter().scan(0, |held, &(_, change)| {
            *held += change;
            Some(*held)
        });
        let mut lane_bits: Vec<_> = values.iter().map(|value| value.lane_bits).collect();
        lane_bits.sort_unstable();
        lane_bits.dedup();
        let mut seen = rustc_hash::FxHashSet::default();
        let placed = values.iter().filter(|value| value.first_byte.is_some());
        let registers =
            placed.map(|value| (program.occupancy.register_name)(value)).filter(|name| seen.insert(name.clone()));
        Fate::InRegisters {
            bytes: held.max().unwrap_or(0) as u32,
            lane_bits,
            registers: registers.collect(),
            spilled: values.iter().any(|value| value.spilled),
            made,
            last_used,
        }
    }

    /// Whether any code of the function that declares something at `span` is part of this program.
    pub fn reaches(&self, span: Span) -> bool {
        let functions = &self.module.functions;
        let Some(index) = self.module.function_at(span) else { return true };
        let body = functions[index].span;
        let lines = self.module.line_of(body)..=self.module.line_of(Span { start: body.end, ..body });
        index == self.function || self.lines().keys().any(|(file, line)| *file == body.file && lines.contains(line))
    }
}
