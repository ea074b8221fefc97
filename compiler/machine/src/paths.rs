//! The cheapest and the dearest way through a program, for each of the GPU's pipes.

/// A part of the GPU that works alongside the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipe {
    Arithmetic,
    Special,
    LoadStore,
    Varying,
    Texture,
}

impl Pipe {
    pub const ALL: [Self; 5] = [Self::Arithmetic, Self::Special, Self::LoadStore, Self::Varying, Self::Texture];
}

/// Indexed by [`Pipe`].
pub type Cycles = [f32; Pipe::ALL.len()];

/// Each pipe's least and most cycles over the ways that one thread can take, with every loop run once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Paths {
    pub shortest: Cycles,
    pub longest: Cycles,
}

impl Paths {
    /// Takes each block's cycles and its successors. Blocks lie in structured order, from the entry to the exit.
    pub fn through<S: IntoIterator<Item = usize>>(costs: &[Cycles], successors: impl Fn(usize) -> S) -> Self {
        let mut arrivals: Vec<Option<Self>> = vec![None; costs.len()];
        // Where a way that reaches a back edge goes on: as if the loop had ended there.
        let after_loop = loop_exits(costs.len(), &successors);
        let mut last = Self::default();
        for (block, cost) in costs.iter().enumerate() {
            let Some(arrival) = arrivals[block].or((block == 0).then(Self::default)) else { continue };
            let add = |cycles: Cycles| std::array::from_fn(|pipe| cycles[pipe] + cost[pipe]);
            last = Self { shortest: add(arrival.shortest), longest: add(arrival.longest) };
            for next in successors(block) {
                let next = if next > block { next } else { after_loop[next] };
                if let Some(arrival) = arrivals.get_mut(next) {
                    *arrival = Some(arrival.map_or(last, |other| other.either(last)));
                }
            }
        }
        last
    }

    fn either(self, other: Self) -> Self {
        Self {
            shortest: std::array::from_fn(|pipe| self.shortest[pipe].min(other.shortest[pipe])),
            longest: std::array::from_fn(|pipe| self.longest[pipe].max(other.longest[pipe])),
        }
    }
}

/// For each loop header, the first block past its last back edge that the loop leads to.
fn loop_exits<S: IntoIterator<Item = usize>>(blocks: usize, successors: &impl Fn(usize) -> S) -> Vec<usize> {
    let mut ends = vec![None; blocks];
    for block in 0..blocks {
        successors(block).into_iter().filter(|&next| next <= block).for_each(|header| ends[header] = Some(block));
    }
    let exit = |header: usize, end: usize| (header..=end).flat_map(successors).filter(|&next| next > end).min();
    (0..blocks).map(|header| ends[header].and_then(|end| exit(header, end)).unwrap_or(blocks)).collect()
}

#[cfg(test)]
mod tests {
    use super::Paths;

    #[test]
    fn the_longest_way_runs_a_loop_body_once_and_the_shortest_skips_it() {
        let successors: [&[usize]; 5] = [&[1], &[2, 3], &[4], &[1], &[]];
        let costs = [1.0, 2.0, 0.0, 40.0, 4.0].map(|cycles| [cycles, 0.0, 0.0, 0.0, 0.0]);
        let paths = Paths::through(&costs, |block| successors[block].iter().copied());
        assert_eq!((paths.shortest[0], paths.longest[0]), (7.0, 47.0));
    }
}
