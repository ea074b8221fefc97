//! First fit under the constraints, and the choice of what to spill when that fails.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::constraints::{Class, Constraints, Differences, NO_DIFFERENCE, Nodes};
use crate::isa::{QUADWORD, register};
use crate::mir::Node;

const SPECIAL_REGISTERS: u8 = 2;
const REGISTER_BYTES: u16 = QUADWORD as u16;

pub struct Solver<'a> {
    nodes: &'a Nodes,
    constraints: &'a Constraints,
    work_registers: u8,
    /// Each placed node's byte in the register file.
    pub offsets: Vec<Option<u16>>,
}

impl<'a> Solver<'a> {
    pub fn new(nodes: &'a Nodes, constraints: &'a Constraints, work_registers: u8) -> Self {
        let offsets = nodes.pinned.iter().map(|pinned| pinned.map(|register| u16::from(register) * REGISTER_BYTES));
        Self { nodes, constraints, work_registers, offsets: offsets.collect() }
    }

    fn members(&self, class: Class) -> impl Iterator<Item = Node> + use<'a> {
        let nodes = self.nodes;
        nodes
            .order
            .iter()
            .copied()
            .filter(move |node| nodes.class[node.index()] == class && nodes.pinned[node.index()].is_none())
    }

    /// Places a class's nodes as far as they go without spilling.
    pub fn fits(&mut self, class: Class) -> bool {
        self.members(class).all(|node| self.place(node))
    }

    /// Places a class's nodes, and returns those that must be spilled. There is no answer if that would not help.
    pub fn solve(&mut self, class: Class, can_spill: impl Fn(Node) -> bool) -> Option<Vec<Node>> {
        if self.fits(class) {
            return Some(Vec::new());
        }
        let mut candidates =
            Candidates::new(self.constraints, self.offsets.len(), self.members(class).filter(|&node| can_spill(node)));
        let mut victims = Vec::new();
        for node in self.members(class) {
            // Even a spilled texture result lands in a register first.
            let must_fit =
                |candidates: &Candidates| class == Class::TextureResult || !candidates.is_taken[node.index()];
            while must_fit(&candidates) && !self.place(node) {
                let Some(victim) = candidates.take(self.constraints) else {
                    return (!victims.is_empty() || self.fits_largest_first(class)).then_some(victims);
                };
                self.offsets[victim.index()] = None;
                victims.push(victim);
            }
            if candidates.is_taken[node.index()] {
                self.offsets[node.index()] = None;
            }
        }
        Some(victims)
    }

    /// The last resort, for when small values have left no room for a large one.
    fn fits_largest_first(&mut self, class: Class) -> bool {
        let mut members: Vec<Node> = self.members(class).collect();
        members.iter().for_each(|node| self.offsets[node.index()] = None);
        members.sort_by_key(|node| self.nodes.offsets[node.index()].count_ones());
        members.into_iter().all(|node| self.place(node))
    }

    fn place(&mut self, node: Node) -> bool {
        if self.offsets[node.index()].is_some() {
            return true;
        }
        let mut forbidden = [0u16; register::CONDITION as usize];
        for &(other, differences) in self.constraints.neighbours(node) {
            if let Some(offset) = self.offsets[other.index()] {
                let here = u64::from(differences) << (offset % REGISTER_BYTES) >> NO_DIFFERENCE;
                forbidden[usize::from(offset / REGISTER_BYTES)] |= here as u16;
            }
        }
        let class = self.nodes.class[node.index()];
        let (count, banned) = match class {
            Class::Work => (self.work_registers, self.constraints.banned[node.index()]),
            _ => (SPECIAL_REGISTERS, 0),
        };
        self.offsets[node.index()] = (0..count).filter(|index| banned >> index & 1 == 0).find_map(|index| {
            let register = class.first_register() + index;
            let free = self.nodes.offsets[node.index()] & !forbidden[usize::from(register)];
            (free != 0).then(|| u16::from(register) * REGISTER_BYTES + free.trailing_zeros() as u16)
        });
        self.offsets[node.index()].is_some()
    }
}

/// The nodes that could be spilled, by how many placements they forbid.
struct Candidates {
    /// An entry may overstate its node's count, which only falls.
    heap: BinaryHeap<(u32, Reverse<usize>, Node)>,
    counts: Vec<u32>,
    is_taken: Vec<bool>,
    /// All zero between uses.
    merged: Vec<Differences>,
}

impl Candidates {
    fn new(constraints: &Constraints, nodes: usize, spillable: impl Iterator<Item = Node>) -> Self {
        let mut this = Self {
            heap: BinaryHeap::new(),
            counts: vec![0; nodes],
            is_taken: vec![false; nodes],
            merged: vec![0; nodes],
        };
        for (rank, node) in spillable.enumerate() {
            this.for_each_neighbour(constraints, node, |counts, _, forbidden| counts[node.index()] += forbidden);
            this.heap.push((this.counts[node.index()], Reverse(rank), node));
        }
        this
    }

    fn take(&mut self, constraints: &Constraints) -> Option<Node> {
        loop {
            let (count, rank, node) = self.heap.pop()?;
            if count > self.counts[node.index()] {
                self.heap.push((self.counts[node.index()], rank, node));
            } else if !constraints.neighbours(node).is_empty() {
                self.is_taken[node.index()] = true;
                self.for_each_neighbour(constraints, node, |counts, other, forbidden| {
                    counts[other.index()] = counts[other.index()].saturating_sub(forbidden);
                });
                return Some(node);
            }
        }
    }

    /// Visits each neighbour once, with the number of differences that it forbids.
    fn for_each_neighbour(
        &mut self,
        constraints: &Constraints,
        node: Node,
        mut visit: impl FnMut(&mut [u32], Node, u32),
    ) {
        let neighbours = constraints.neighbours(node);
        neighbours.iter().for_each(|&(other, differences)| self.merged[other.index()] |= differences);
        for &(other, _) in neighbours {
            visit(&mut self.counts, other, std::mem::take(&mut self.merged[other.index()]).count_ones());
        }
    }
}
