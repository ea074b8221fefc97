//! What limits where each node can go: its class, its alignment, and the nodes that are live with it.

use crate::isa::{LoadStoreOp, register};
use crate::mir::{Bytes, Code, Inst, Kind, LiveSet, Liveness, Node, Reg, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Work,
    LoadStore,
    TextureOperand,
    /// It has the same register numbers as the operands, but other storage.
    TextureResult,
}

impl Class {
    pub const fn first_register(self) -> u8 {
        match self {
            Class::Work => 0,
            Class::LoadStore => register::LOAD_STORE,
            Class::TextureOperand | Class::TextureResult => register::TEXTURE,
        }
    }
}

/// A bit for each offset in a register.
type Offsets = u16;

const AT_START: Offsets = 1;

/// Each list is indexed by node.
pub struct Nodes {
    pub class: Vec<Class>,
    pub offsets: Vec<Offsets>,
    pub pinned: Vec<Option<u8>>,
    /// Every byte that is written.
    pub bytes: Vec<Bytes>,
    /// No store can follow a write in a branch's bundle.
    beside_branch: Vec<bool>,
    /// The nodes that the code uses, by first appearance.
    pub order: Vec<Node>,
}

/// The offsets at which lanes are aligned, and a swizzle or a mask can reach them all.
fn offsets_for(bytes: Bytes, bits: u8, least_bytes: u8) -> Offsets {
    let end = Bytes::BITS - bytes.leading_zeros();
    let aligned = match (bits / 8).max(least_bytes) {
        1 => 0xffff,
        2 => 0x5555,
        4 => 0x1111,
        _ => 0x0101,
    };
    // Four lanes make a group, which narrow values must keep within.
    let (group, every_group) = match bits {
        8 => (4, 0x1111),
        16 => (8, 0x0101),
        _ => (16, 0x0001),
    };
    aligned & (((1u32 << (group + 1 - end)) - 1) * every_group) as Offsets
}

impl Nodes {
    pub fn of(code: &Code) -> Self {
        let count = code.nodes.len();
        let pinned = |role| if let Role::Pinned(register) = role { Some(register) } else { None };
        let mut nodes = Self {
            class: vec![Class::Work; count],
            offsets: vec![Offsets::MAX; count],
            pinned: code.nodes.iter().map(|node| pinned(node.role)).collect(),
            bytes: vec![0; count],
            beside_branch: vec![false; count],
            order: Vec::with_capacity(count),
        };
        code.insts().for_each(|inst| nodes.note(inst));
        let last_bundles = code.blocks.iter().filter_map(|block| block.bundles().next_back());
        for bundle in last_bundles.filter(|bundle| bundle.iter().any(Inst::is_branch)) {
            bundle.iter().filter_map(Inst::written).for_each(|(node, _)| nodes.beside_branch[node.index()] = true);
        }
        nodes
    }

    fn note(&mut self, inst: &Inst) {
        let (reader, least_bytes) = match inst.kind {
            Kind::LoadStore { .. } => (Some(Class::LoadStore), 4),
            Kind::Texture(_) => (Some(Class::TextureOperand), 1),
            _ => (None, 1),
        };
        let is_whole = matches!(inst.kind, Kind::LoadStore { word, .. } if word.opcode == LoadStoreOp::CubeCoords);
        if let Some((node, bytes)) = inst.written() {
            let at = node.index();
            if self.bytes[at] == 0 {
                self.order.push(node);
            }
            self.bytes[at] |= bytes;
            // A vector select's condition is not shifted with it.
            let is_fixed = is_whole || inst.alu_op().is_some_and(|op| op.is_vector_select());
            self.offsets[at] &= if is_fixed { AT_START } else { offsets_for(bytes, inst.dest.bits, least_bytes) };
            if let Kind::Texture(_) = inst.kind {
                self.class[at] = Class::TextureResult;
            }
        }
        for src in &inst.srcs {
            if let Reg::Node(node) = src.reg {
                self.offsets[node.index()] &=
                    if is_whole { AT_START } else { offsets_for(src.bytes(), src.bits, least_bytes) };
                reader.inspect(|&class| self.class[node.index()] = class);
            }
        }
    }

    pub fn can_spill(&self, node: Node) -> bool {
        let at = node.index();
        self.pinned[at].is_none() && !(self.class[at] == Class::Work && self.beside_branch[at])
    }
}

/// Bit `15 + d` is set if this node may not start `d` bytes after the other.
pub type Differences = u32;

pub const NO_DIFFERENCE: u32 = 15;

fn differences(own: Bytes, other: Bytes) -> Differences {
    let (mut rest, mut all) = (own, 0);
    while rest != 0 {
        all |= Differences::from(other) << (NO_DIFFERENCE - rest.trailing_zeros());
        rest &= rest - 1;
    }
    all
}

/// With this many nodes live at once, all are spilled without building the graph, which would grow with the square.
const CROWD: usize = 256;

/// A blend shader, which runs during a writeout, may overwrite `r0` to `r3`.
const CLOBBERED_BY_BLENDING: u16 = 0b1111;
/// A writeout takes any write to `r1` in its bundle for an argument.
const WRITEOUT_ARGUMENTS: u16 = 0b0010;

pub struct Constraints {
    /// Each node's neighbours, one list after another. One may be listed more than once.
    edges: Vec<(Node, Differences)>,
    ends: Vec<u32>,
    /// The work registers that each node must keep out of.
    pub banned: Vec<u16>,
}

impl Constraints {
    /// The error lists nodes to spill first, if far too many are live.
    pub fn of(
        code: &Code,
        nodes: &Nodes,
        liveness: &Liveness,
        can_spill: impl Fn(Node) -> bool,
    ) -> Result<Self, Vec<Node>> {
        let mut banned = vec![0; code.nodes.len()];
        let mut pairs: Vec<(Node, Node, Differences)> = Vec::with_capacity(8 * code.nodes.len());
        let mut crowd = Crowd::default();
        let mut conflict = |(node, bytes): (Node, Bytes), (other, other_bytes): (Node, Bytes)| {
            let classes = [nodes.class[node.index()], nodes.class[other.index()]];
            let is_apart = classes.contains(&Class::TextureOperand) && classes.contains(&Class::TextureResult);
            if node != other && !is_apart {
                pairs.push((node, other, differences(bytes, other_bytes)));
            }
        };
        let mut live = LiveSet::new(code);
        for (number, block) in code.blocks.iter().enumerate() {
            liveness.leave(code, number, &mut live);
            for bundle in block.bundles().rev() {
                if let Some(Inst { kind: Kind::Writeout { .. }, .. }) = bundle.last() {
                    live.members().iter().for_each(|(node, _)| banned[node.index()] |= CLOBBERED_BY_BLENDING);
                    bundle
                        .iter()
                        .filter_map(Inst::written)
                        .for_each(|(node, _)| banned[node.index()] |= WRITEOUT_ARGUMENTS);
                }
                crowd.note(&live, &can_spill);
                for (at, inst) in bundle.iter().enumerate().rev() {
                    if let Some(write) = inst.written().filter(|_| crowd.nodes.is_empty()) {
                        live.members().iter().for_each(|&other| conflict(write, other));
                        let beside = bundle[..at].iter().filter(|other| other.stage() == inst.stage());
                        beside.filter_map(Inst::written).for_each(|other| conflict(write, other));
                    }
                    live.step_back(inst);
                }
            }
        }
        if crowd.nodes.is_empty() { Ok(Self::from_pairs(&pairs, banned)) } else { Err(crowd.victims(nodes)) }
    }

    fn from_pairs(pairs: &[(Node, Node, Differences)], banned: Vec<u16>) -> Self {
        let mut ends = vec![0; banned.len()];
        for &(node, other, _) in pairs {
            ends[node.index()] += 1;
            ends[other.index()] += 1;
        }
        // Each entry starts as its list's beginning, and filling the list moves it to the end.
        let mut total = 0;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        let mut edges = vec![(Node(0), 0); total as usize];
        for &(node, other, differences) in pairs {
            for (from, edge) in [(node, (other, differences)), (other, (node, differences.reverse_bits() >> 1))] {
                edges[ends[from.index()] as usize] = edge;
                ends[from.index()] += 1;
            }
        }
        Self { edges, ends, banned }
    }

    pub fn neighbours(&self, node: Node) -> &[(Node, Differences)] {
        let start = node.index().checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.edges[start as usize..self.ends[node.index()] as usize]
    }
}

#[derive(Default)]
struct Crowd {
    nodes: Vec<Node>,
    /// Bundles to pass before looking again.
    rest: usize,
}

impl Crowd {
    fn note(&mut self, live: &LiveSet, can_spill: impl Fn(Node) -> bool) {
        self.rest = self.rest.saturating_sub(1);
        if live.members().len() > CROWD && self.rest == 0 {
            self.nodes.extend(live.members().iter().map(|&(node, _)| node).filter(|&node| can_spill(node)));
            self.rest = CROWD / 8;
        }
    }

    fn victims(mut self, nodes: &Nodes) -> Vec<Node> {
        self.nodes.sort_unstable();
        self.nodes.dedup();
        let is_special = |node: &Node| nodes.class[node.index()] != Class::Work;
        if self.nodes.iter().any(is_special) {
            self.nodes.retain(is_special);
        }
        self.nodes
    }
}
