//! A program's text, with a simpler stand-in marked beside each statement and expression, for shrinking.

const OPEN: char = '\u{1}';
const INSTEAD: char = '\u{2}';
const CLOSE: char = '\u{3}';

/// Marks `full` as something that `simpler`, which holds no marks, can replace.
pub fn replaceable(full: &str, simpler: &str) -> String {
    format!("{OPEN}{simpler}{INSTEAD}{full}{CLOSE}")
}

#[derive(Clone, Debug)]
pub struct Draft(pub String);

impl Draft {
    pub fn text(&self) -> String {
        let mut is_stand_in = false;
        let shown = |letter: &char| {
            is_stand_in = *letter == OPEN || is_stand_in && *letter != INSTEAD;
            !is_stand_in && ![INSTEAD, CLOSE].contains(letter)
        };
        self.0.chars().filter(shown).collect()
    }

    /// Makes each replacement that keeps the draft interesting, outermost first, until none does.
    pub fn shrink(&self, is_interesting: impl Fn(&Draft) -> bool) -> Draft {
        let (mut best, mut from, mut has_shrunk) = (self.clone(), 0, false);
        loop {
            let Some(start) = best.0[from..].find(OPEN).map(|found| from + found) else {
                if !std::mem::take(&mut has_shrunk) {
                    return best;
                }
                from = 0;
                continue;
            };
            let candidate = best.replacing(start);
            from = start + 1;
            if is_interesting(&candidate) {
                (best, from, has_shrunk) = (candidate, start, true);
            }
        }
    }

    fn replacing(&self, start: usize) -> Draft {
        let (before, rest) = self.0.split_at(start);
        let mut depth = 0;
        let closes = |letter| {
            depth += i32::from(letter == OPEN) - i32::from(letter == CLOSE);
            depth == 0
        };
        let (marked, after) = rest.split_once(closes).expect("marks balance");
        let simpler = marked[1..].split(INSTEAD).next().unwrap_or_default();
        Draft([before, simpler, after].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_keeps_only_what_is_interesting() {
        let sum = replaceable(&format!("{} + {}", replaceable("bad", "0"), replaceable("fine", "0")), "0");
        let draft = Draft(replaceable("first; ", "") + &replaceable(&format!("x = {sum};"), ""));
        assert_eq!(draft.text(), "first; x = bad + fine;");
        assert_eq!(draft.shrink(|draft| draft.text().contains("bad")).text(), "x = bad + 0;");
    }
}
