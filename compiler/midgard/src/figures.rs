//! What is reported of a program, counted from its final code.

use std::collections::BTreeMap;
use std::sync::Arc;

use spillscope_ir::{Function, Op, OriginId, Origins, ResourceKind, Stage};
use spillscope_machine::program::{
    Cycles, Emitted, Figures, Limiter, Occupancy, Paths, Pipe, Pressure, Program, Samples,
};

use crate::allocate::{Allocated, register_name};
use crate::encode::encode;
use crate::manifest::Manifest;
use crate::mir::{Code, Inst, Kind, Order};

/// The most work registers with which a core runs 256, 128 and 64 threads.
pub const OCCUPANCY_STEPS: &[(u32, f32)] = &[(4, 1.0), (8, 0.5), (16, 0.25)];

/// What is taken from the IR that instructions were selected from.
#[derive(Clone)]
pub struct Source {
    loops: u32,
    samples: Samples,
    scratch_arrays: Vec<(OriginId, u32)>,
    pub origins: Arc<Origins>,
}

impl Source {
    pub fn of(function: Function) -> Self {
        let loops = function.insts.iter().filter(|inst| inst.op == Op::Loop).count() as u32;
        let in_memory = |inst: &spillscope_ir::Inst| match inst.op {
            Op::Resource(id) if let ResourceKind::Scratch { bytes } = function.resources[id.index()].kind => {
                Some((id, (inst.origin, bytes)))
            }
            _ => None,
        };
        let arrays: BTreeMap<_, _> = function.insts.iter().rev().filter_map(in_memory).collect();
        Self {
            scratch_arrays: arrays.into_values().collect(),
            loops,
            samples: Samples::of(&function),
            origins: Arc::new(function.origins),
        }
    }
}

pub fn program(allocated: &Allocated, Source { loops, samples, scratch_arrays, origins }: Source) -> Program {
    let Allocated { code, manifest, spills, fills, pressure, live_bytes } = allocated;
    let (bytes, first_tag) = encode(code, manifest);
    let bundles = code.blocks.iter().flat_map(|block| block.bundles());
    let operations: Vec<Emitted> = bundles
        .flat_map(|bundle| bundle.iter().map(|inst| (inst, bundle.len())))
        .zip(live_bytes)
        .filter(|((inst, _), _)| inst.is_encoded())
        .map(|((inst, sharing), &live_bytes)| Emitted {
            origin: inst.origin,
            count: 1,
            in_preamble: false,
            live_bytes,
            pipe: pipe(inst),
            cycles: 1.0 / sharing as f32,
            is_16_bit: inst.alu_op().is_some() && (inst.dest.bits == 16 || inst.srcs[0].bits == 16),
        })
        .collect();
    let registers = u32::from(manifest.work_registers);
    let steps: Vec<(u32, f64)> = OCCUPANCY_STEPS.iter().map(|&(most, share)| (most, share.into())).collect();
    let occupancy = steps.iter().find(|step| registers <= step.0).map_or(0.0, |step| step.1);
    Program {
        figures: Figures {
            instructions: operations.len() as u32,
            code_bytes: bytes.len() as u32,
            loops,
            spills: spills + array_accesses(code, true),
            fills: fills + array_accesses(code, false),
            registers,
            occupancy,
            waves: None,
        },
        code: bytes,
        preamble: Vec::new(),
        operations,
        preamble_operations: Vec::new(),
        prefetched: Vec::new(),
        pressure: Pressure { scratch_arrays, ..pressure.clone() },
        occupancy: Occupancy {
            limiter: if occupancy < 1.0 { Limiter::Registers } else { Limiter::Nothing },
            steps,
            register_name,
        },
        paths: paths(code),
        varying_bytes: varying_bytes(manifest),
        samples,
        origins,
        manifest: Arc::new(Manifest { first_tag: first_tag as u8, ..manifest.clone() }),
    }
}

/// The stores to arrays in the thread's memory, or the loads from them.
fn array_accesses(code: &Code, stores: bool) -> u32 {
    let is_one = |kind| matches!(kind, Kind::LoadStore { word, order: Some(Order::Scratch) } if word.opcode.is_store() == stores);
    code.insts().filter(|inst| is_one(inst.kind)).count() as u32
}

fn pipe(inst: &Inst) -> Pipe {
    match inst.kind {
        Kind::LoadStore { .. } => Pipe::LoadStore,
        Kind::Texture(_) => Pipe::Texture,
        _ => Pipe::Arithmetic,
    }
}

/// Takes a bundle as one cycle of its pipe, and every writeout as succeeding.
fn paths(code: &Code) -> Paths {
    let mut costs = vec![Cycles::default(); code.blocks.len()];
    for (cost, block) in costs.iter_mut().zip(&code.blocks) {
        block
            .bundles()
            .filter(|bundle| bundle[0].is_encoded())
            .for_each(|bundle| cost[pipe(&bundle[0]) as usize] += 1.0);
    }
    Paths::through(&costs, |block| {
        let ways = match code.blocks[block].insts.last().map(|inst| inst.kind) {
            Some(Kind::Writeout { is_last, .. }) => usize::from(!is_last),
            _ => usize::MAX,
        };
        code.successors(block).take(ways)
    })
}

fn varying_bytes(manifest: &Manifest) -> u32 {
    let slots = match manifest.stage {
        Stage::Vertex => &manifest.outputs[..],
        Stage::Fragment => &manifest.inputs,
        _ => &[],
    };
    let varyings = slots.iter().map(|slot| &slot.variable).filter(|variable| variable.builtin.is_none());
    varyings.map(|variable| u32::from(variable.lanes) * u32::from(variable.bits.max(32) / 8)).sum()
}
