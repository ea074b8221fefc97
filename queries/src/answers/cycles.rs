//! The cycle estimate: how long a thread keeps each pipe busy.

use serde::{Deserialize, Serialize};
use spillscope_machine::program::{Pipe, Program};

/// As people read it.
pub fn pipe_name(pipe: Pipe) -> &'static str {
    match pipe {
        Pipe::Arithmetic => "arithmetic",
        Pipe::Special => "special functions",
        Pipe::LoadStore => "load/store",
        Pipe::Varying => "varyings",
        Pipe::Texture => "texture",
    }
}

/// As JSON has it.
fn pipe_key(pipe: Pipe) -> &'static str {
    match pipe {
        Pipe::Special => "special",
        Pipe::LoadStore => "load_store",
        Pipe::Varying => "varying",
        other => pipe_name(other),
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PathCycles {
    pub shortest: f64,
    pub longest: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PipeCycles {
    pub arithmetic: PathCycles,
    pub special: PathCycles,
    pub load_store: PathCycles,
    pub varying: PathCycles,
    pub texture: PathCycles,
}

impl PipeCycles {
    pub(super) fn of(program: &Program) -> Self {
        let [arithmetic, special, load_store, varying, texture] = Pipe::ALL.map(|pipe| PathCycles {
            shortest: rounded(program.paths.shortest[pipe as usize].into()),
            longest: rounded(program.paths.longest[pipe as usize].into()),
        });
        Self { arithmetic, special, load_store, varying, texture }
    }

    pub fn by_pipe(&self) -> impl DoubleEndedIterator<Item = (Pipe, PathCycles)> + use<> {
        Pipe::ALL.into_iter().zip([self.arithmetic, self.special, self.load_store, self.varying, self.texture])
    }

    /// The busiest pipe on the longest path, and the first of them in a tie.
    pub fn bottleneck(&self) -> (Pipe, PathCycles) {
        let busiest = self.by_pipe().rev().max_by(|a, b| a.1.longest.total_cmp(&b.1.longest));
        busiest.unwrap_or((Pipe::Arithmetic, self.arithmetic))
    }

    pub(super) fn bottleneck_key(&self) -> String {
        pipe_key(self.bottleneck().0).to_owned()
    }
}

/// `12`, or `8–12` where the paths differ.
impl std::fmt::Display for PathCycles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [shortest, longest] = [self.shortest, self.longest].map(|cycles| (cycles * 10.0).round() / 10.0);
        if shortest == longest { write!(f, "{longest}") } else { write!(f, "{shortest}–{longest}") }
    }
}

/// The share of the main part's arithmetic instructions that work in 16 bits.
pub(super) fn share_of_16_bit(program: &Program) -> f64 {
    let main = program.operations.iter().filter(|it| !it.in_preamble && it.cycles > 0.0);
    let arithmetic = main.filter(|it| matches!(it.pipe, Pipe::Arithmetic | Pipe::Special));
    let (narrow, all) = arithmetic.fold((0, 0), |(narrow, all), it| (narrow + u32::from(it.is_16_bit), all + 1));
    rounded(f64::from(narrow) / f64::from(all.max(1)))
}

fn rounded(figure: f64) -> f64 {
    (figure * 1000.0).round() / 1000.0
}
