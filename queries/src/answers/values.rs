//! Live values under their source names.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spillscope_machine::program::{LiveValue, Program};
use spillscope_source::Span;

use super::{Compiled, Place, text};
use crate::module::Named;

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
    /// It is a constant, is never used, or became part of other instructions.
    FoldedAway,
}

impl Compiled {
    const EXCERPT_CHARS: usize = 32;

    /// Where the demand for registers is highest.
    pub fn peak_span(&self) -> Span {
        self.program().and_then(|program| self.span_of_point(program.pressure.peak)).unwrap_or(self.name_span())
    }

    /// What is live at the peak, largest first.
    pub fn live_at_peak(&self) -> Vec<Live> {
        let Some(program) = self.program() else { return Vec::new() };
        let mut groups: FxHashMap<Option<Span>, (Live, Range<u32>)> = FxHashMap::default();
        for value in
            program.pressure.live_at_peak.iter().filter_map(|&index| program.pressure.values.get(index as usize))
        {
            let place = self.place(value.origin);
            let variable = self.longest_holder(place);
            let made = place.primary(&self.module);
            let (live, range) = groups.entry(variable.map(|it| it.span).or(made)).or_insert_with(|| {
                let excerpt = || made.map(|span| text::excerpt(self.module.locate(span).text(), Self::EXCERPT_CHARS));
                let name = variable.map(|it| it.name.to_string()).or_else(excerpt);
                (Live { name, variable: variable.cloned(), bytes: 0, made, last_used: None }, value.live.clone())
            });
            live.bytes += value.bytes;
            if value.live.start < range.start {
                live.made = made.or(live.made);
            }
            *range = range.start.min(value.live.start)..range.end.max(value.live.end);
        }
        let finish = |(live, range): (Live, Range<u32>)| Live {
            made: live.made.or(live.variable.as_ref().map(|variable| variable.span)),
            last_used: self.span_of_point(range.end.saturating_sub(1)),
            ..live
        };
        let mut all: Vec<_> = groups.into_values().map(finish).collect();
        all.sort_by(|a, b| (b.bytes, a.made, &a.name).cmp(&(a.bytes, b.made, &b.name)));
        all
    }

    /// A value passes through parameters and copies. The name that best says why it stays live is the outermost, which
    /// is one in the function being compiled if there is any.
    fn longest_holder<'a>(&self, place: &'a Place) -> Option<&'a Named> {
        let own = self.module.functions[self.function].span;
        let is_own = |holder: &&Named| crate::module::contains(own, holder.span);
        place.holders.iter().filter(is_own).min_by_key(|holder| holder.span).or(place.holders.first())
    }

    /// `variable` is the span of its name where it is declared.
    pub fn fate_of(&self, variable: Span) -> Option<Fate> {
        let program = self.program()?;
        let holds = |origin| self.place(origin).holders.iter().any(|holder| holder.span == variable);
        let scratch: u32 =
            program.pressure.scratch_arrays.iter().filter(|array| holds(array.0)).map(|array| array.1).sum();
        let values: Vec<_> = program.pressure.values.iter().filter(|value| holds(value.origin)).collect();
        let mut preamble = program.operations.iter().filter(|it| it.in_preamble).chain(&program.preamble_operations);
        Some(if scratch > 0 {
            Fate::Scratch { bytes: scratch }
        } else if !values.is_empty() {
            self.in_registers(program, values)
        } else if preamble.any(|emitted| holds(emitted.origin)) {
            Fate::Preamble
        } else {
            Fate::FoldedAway
        })
    }

    fn in_registers(&self, program: &Program, mut values: Vec<&LiveValue>) -> Fate {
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
            made: values.iter().find_map(|value| self.place(value.origin).primary(&self.module)),
            last_used: values
                .iter()
                .map(|value| value.live.end)
                .max()
                .and_then(|end| self.span_of_point(end.saturating_sub(1))),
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
