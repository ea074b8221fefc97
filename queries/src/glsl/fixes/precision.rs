//! Makes variables `mediump`.
//!
//! One variable alone often gains nothing, as a narrowing that is widened again cancels out. So the search starts from
//! every variable that can bear it, and takes away as many as it can while the gain stays.

use std::collections::BTreeMap;

use spillscope_glsl_syntax::{
    BaseType, BuiltinType, Item, ItemKind, Node, Precision, Qualifier, Scalar, SourceMap, Variable,
};
use spillscope_ir::Stage;
use spillscope_source::Span;

use super::fragile::Fragile;
use super::{Change, Search, name_some, start_of};
use crate::answers::RecordFigures;

/// How many of the largest variables at the peak are also tried by themselves.
const TRIED_ALONE: usize = 2;

/// A driver's compiler may need a few more registers than ours, so a set keeps this much room below a step if it can.
const ROOM: f64 = 0.92;

/// How much longer the code may be than with every variable narrowed, or than it is.
const LONGER: f64 = 1.05;

/// The variables that share one written type, and so change together.
#[derive(Clone)]
struct Candidate<'a> {
    change: Change,
    names: Vec<&'a str>,
    bytes_at_peak: u32,
}

pub(super) fn search(search: &mut Search<'_>) {
    let dialect = search.parse.dialect;
    // Desktop OpenGL ignores precision.
    let Some(fragile) = Fragile::of(search.compiled).filter(|_| dialect.is_es() || dialect.vulkan) else { return };
    let mut all = candidates(search, &fragile);
    all.sort_by_key(|candidate| candidate.bytes_at_peak);
    let mut narrowing = Narrowing { search, relaxed_before: fragile.relaxed() };
    let all = narrowing.safe_part(all);
    let Some(best) = narrowing.figures(&all).filter(|best| !all.is_empty() && narrowing.search.gains(best)) else {
        return;
    };

    for single in all.iter().rev().take(TRIED_ALONE).filter(|it| it.bytes_at_peak > 0).map(std::slice::from_ref) {
        if let Some(after) = narrowing.figures(single) {
            narrowing.offer(single, after);
        }
    }
    let (compiled, before) = (narrowing.search.compiled, narrowing.search.before.clone());
    // A small set is no bargain if it is paid for in conversions.
    let most_instructions = f64::from(best.instructions.max(before.instructions)) * LONGER;
    let is_short = |after: &RecordFigures| f64::from(after.instructions) <= most_instructions;
    let is_enough = |after: &RecordFigures| match compiled.next_step() {
        _ if !is_short(after) => false,
        _ if before.spills > 0 => after.spills <= best.spills && after.occupancy >= before.occupancy,
        Some((most, _)) => {
            let roomy = best.registers.max((f64::from(most) * ROOM).round() as u32).min(most);
            after.spills == 0 && after.occupancy > before.occupancy && after.registers <= roomy
        }
        None => false,
    };
    // Half of the trials are kept for the set that gains the most.
    let kept_back = narrowing.search.trials_left / 2;
    narrowing.search.trials_left -= kept_back;
    let (least, after) = narrowing.minimise(all.clone(), best.clone(), is_enough);
    narrowing.search.trials_left += kept_back;
    let has_more_to_gain = best.occupancy > after.occupancy;
    narrowing.offer(&least, after);
    if has_more_to_gain {
        let is_as_good =
            |after: &RecordFigures| after.occupancy >= best.occupancy && after.spills <= best.spills && is_short(after);
        let (most, after) = narrowing.minimise(all, best.clone(), is_as_good);
        narrowing.offer(&most, after);
    }
}

struct Narrowing<'a, 'db> {
    search: &'a mut Search<'db>,
    relaxed_before: usize,
}

impl Narrowing<'_, '_> {
    /// Nothing for a set that breaks the shader or narrows a fragile value.
    fn figures(&mut self, set: &[Candidate<'_>]) -> Option<RecordFigures> {
        let compiled = self.search.attempt(&changes(set))?;
        compiled.figures().filter(|_| Fragile::of(compiled).is_some_and(|it| it.relaxed() <= self.relaxed_before))
    }

    fn safe_part<'c>(&mut self, mut set: Vec<Candidate<'c>>) -> Vec<Candidate<'c>> {
        if set.is_empty() || self.figures(&set).is_some() {
            return set;
        }
        if set.len() == 1 || self.search.trials_left == 0 {
            return Vec::new();
        }
        let second = set.split_off(set.len() / 2);
        [self.safe_part(set), self.safe_part(second)].concat()
    }

    /// Takes away ever shorter runs of the set, the least promising first.
    fn minimise<'c>(
        &mut self,
        mut set: Vec<Candidate<'c>>,
        mut figures: RecordFigures,
        is_enough: impl Fn(&RecordFigures) -> bool,
    ) -> (Vec<Candidate<'c>>, RecordFigures) {
        let mut run = set.len() / 2;
        while run > 0 && self.search.trials_left > 0 {
            let mut start = 0;
            while start < set.len() && set.len() > run {
                let rest = [&set[..start], &set[(start + run).min(set.len())..]].concat();
                match self.figures(&rest).filter(|after| is_enough(after) && self.search.helps(after)) {
                    Some(after) => (set, figures) = (rest, after),
                    None => start += run,
                }
            }
            run /= 2;
        }
        (set, figures)
    }

    fn offer(&mut self, set: &[Candidate<'_>], after: RecordFigures) {
        let mut in_order: Vec<_> = set.iter().collect();
        in_order.sort_by_key(|candidate| (std::cmp::Reverse(candidate.bytes_at_peak), candidate.change.0));
        let names: Vec<_> = in_order.iter().flat_map(|candidate| candidate.names.iter().copied()).collect();
        self.search.offer(format!("Make {} mediump (precision drops)", name_some(&names)), &changes(set), after);
    }
}

fn changes(set: &[Candidate<'_>]) -> Vec<Change> {
    set.iter().map(|candidate| candidate.change.clone()).collect()
}

/// The locals, parameters and fragment inputs that are `highp` floats, and sturdy.
fn candidates<'db>(search: &Search<'db>, fragile: &Fragile<'_>) -> Vec<Candidate<'db>> {
    let sturdy = fragile.sturdy_variables();
    // A position in the world is large beside its own differences, wherever it goes.
    let is_sturdy = |name: Span| sturdy.contains(&name) && !search.text(name).to_ascii_lowercase().contains("pos");
    let at_peak = search.compiled.live_at_peak();
    let bytes_at_peak = |name: Span| {
        at_peak.iter().find(|it| it.variable.as_ref().is_some_and(|it| it.span == name)).map(|it| it.bytes)
    };
    let mut by_type: BTreeMap<Span, Option<Candidate<'db>>> = BTreeMap::new();
    for (item, map) in search.parse.items.iter().zip(&search.parse.maps).filter(|(_, map)| search.is_editable(map.span))
    {
        for (variable, name) in variables(search, item, map) {
            let written = start_of(map.span_of(variable.ty));
            let change = narrowed(search, item, variable, written).filter(|_| is_sturdy(name));
            let blank = change.clone().map(|change| Candidate { change, names: Vec::new(), bytes_at_peak: 0 });
            let shared = by_type.entry(written).or_insert(blank);
            match shared.as_mut().filter(|_| change.is_some()) {
                Some(candidate) => {
                    candidate.names.push(search.text(name));
                    candidate.bytes_at_peak += bytes_at_peak(name).unwrap_or(0);
                }
                None => *shared = None,
            }
        }
    }
    by_type.into_values().flatten().collect()
}

/// Each with the span of its name.
fn variables<'db>(search: &Search<'db>, item: &'db Item, map: &SourceMap) -> Vec<(&'db Variable, Span)> {
    match &item.kind {
        ItemKind::Variable(id) if search.compiled.entry.stage == Stage::Fragment => {
            let is_input = item[*id].qualifiers.flags.intersects(Qualifier::IN | Qualifier::VARYING);
            is_input.then(|| (&item[*id], map.name)).into_iter().collect()
        }
        ItemKind::Function(function) if function.body.is_some() => {
            // A parameter's precision must match that in any prototype.
            let is_prototype = |other: &ItemKind| matches!(other, ItemKind::Function(it) if it.name == function.name && it.body.is_none());
            let has_prototype = search.parse.items.iter().any(|other| is_prototype(&other.kind));
            let locals =
                item.locals.iter().zip(&map.locals).filter(|(node, _)| !has_prototype || **node > function.name_at);
            let variable = |(node, local): (&spillscope_glsl_syntax::NodeId, &spillscope_glsl_syntax::LocalName)| {
                match &item.nodes[node.0 as usize] {
                    Node::Variable(variable) => Some((&**variable, local.span)),
                    _ => None,
                }
            };
            locals.filter_map(variable).collect()
        }
        _ => Vec::new(),
    }
}

/// The change that makes a `highp` float variable `mediump`, if its type is written out at `written`.
fn narrowed(search: &Search<'_>, item: &Item, variable: &Variable, written: Span) -> Option<Change> {
    use BuiltinType::{Matrix, Scalar as Single, Vector};
    let ty = &item[variable.ty];
    let is_float = matches!(
        ty.base,
        BaseType::Builtin(Single(Scalar::F32) | Vector(Scalar::F32, _) | Matrix { scalar: Scalar::F32, .. })
    );
    let is_high = variable.qualifiers.precision.or(ty.default_precision).is_none_or(|it| it == Precision::High);
    let (before, after) = search.file_text(written).split_at_checked(written.start as usize)?;
    let is_spelt = ["float", "vec", "mat"].iter().any(|keyword| after.starts_with(keyword));
    if !is_float
        || !is_high
        || !is_spelt
        || variable.qualifiers.flags.intersects(Qualifier::PRECISE | Qualifier::INVARIANT)
    {
        return None;
    }
    match variable.qualifiers.precision {
        None => Some((written, "mediump ".into())),
        Some(_) => {
            let start = before.trim_end().strip_suffix("highp")?.len() as u32;
            Some((Span { start, end: start + "highp".len() as u32, ..written }, "mediump".into()))
        }
    }
}
