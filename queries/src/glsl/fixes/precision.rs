//! Makes variables `mediump`.
//!
//! One variable alone often gains nothing, as a narrowing that is widened again cancels out. So the search starts from
//! every variable that can bear it, and takes away as many as it can while the gain stays.

use super::declarations::{Candidate, candidates};
use super::fragile::Fragile;
use super::{Change, Search, name_some};
use crate::answers::RecordFigures;

/// How many of the largest variables at the peak are also tried by themselves.
const TRIED_ALONE: usize = 2;

/// A driver's compiler may need a few more registers than ours, so a set keeps this much room below a step if it can.
const ROOM: f64 = 0.92;

/// How much longer the code may be than with every variable narrowed, or than it is.
const LONGER: f64 = 1.05;

pub(super) fn search(search: &mut Search<'_>) {
    let dialect = search.parse.dialect;
    // Desktop OpenGL ignores precision.
    let Some(fragile) = Fragile::of(search.compiled).filter(|_| dialect.is_es() || dialect.vulkan) else { return };
    let mut all = candidates(search, &fragile);
    all.sort_by_key(|candidate| candidate.bytes_at_peak);
    let mut narrowing = Narrowing { search, relaxed_before: fragile.relaxed() };
    let (wanted, mut all) = (all, Vec::new());
    narrowing.add_safely(&mut all, &wanted);
    all.sort_by_key(|candidate| candidate.bytes_at_peak);
    narrowing.search.trials_left = super::TRIALS_FOR_A_KIND;
    if std::env::var_os("DBG").is_some() { let c = narrowing.search.attempt(&changes(&all)); eprintln!("ALL {} of {} before {} after {:?}", all.len(), wanted.len(), narrowing.search.compiled.peak_bytes(), c.map(|c| (c.peak_bytes(), c.figures().map(|f| (f.registers, f.instructions, f.spills))))); } // DBG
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
    fn figures(&mut self, set: &[Candidate]) -> Option<RecordFigures> {
        let compiled = self.search.attempt(&changes(set))?;
        compiled.figures().filter(|_| Fragile::of(compiled).is_some_and(|it| it.relaxed() <= self.relaxed_before))
    }

    /// Adds to `safe` as much of `more` as keeps it so.
    fn add_safely(&mut self, safe: &mut Vec<Candidate>, more: &[Candidate]) {
        let both = [safe, more].concat();
        if self.figures(&both).is_some() {
            *safe = both;
        } else if more.len() > 1 && self.search.trials_left > 0 {
            let (first, second) = more.split_at(more.len() / 2);
            self.add_safely(safe, second);
            self.add_safely(safe, first);
        }
    }

    /// Takes away ever shorter runs of the set, the least promising first.
    fn minimise(
        &mut self,
        mut set: Vec<Candidate>,
        mut figures: RecordFigures,
        is_enough: impl Fn(&RecordFigures) -> bool,
    ) -> (Vec<Candidate>, RecordFigures) {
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

    fn offer(&mut self, set: &[Candidate], after: RecordFigures) {
        let mut in_order: Vec<_> = set.iter().collect();
        in_order.sort_by_key(|candidate| (std::cmp::Reverse(candidate.bytes_at_peak), candidate.change.0));
        let names: Vec<_> = in_order.iter().flat_map(|candidate| candidate.names.iter().map(String::as_str)).collect();
        self.search.offer(format!("Make {} mediump (precision drops)", name_some(&names)), &changes(set), after);
    }
}

fn changes(set: &[Candidate]) -> Vec<Change> {
    set.iter().map(|candidate| candidate.change.clone()).collect()
}
