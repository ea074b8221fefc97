//! Allocation of the side classes: predicates and index registers.
//!
//! There are too few of these to spill, and each value comes from one pure instruction. So a value that has lost its
//! register is made again just before it is read, and an instance that nothing read is dropped at the end.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Error;
use crate::mir::{BlockId, Class, Constraint, File, Function, Inst, Opcode, Reg, Value};

pub fn allocate<O: Opcode>(function: &mut Function<O>) -> Result<(), Error> {
    let values = survey(function);
    if values.is_empty() {
        return Ok(());
    }
    let mut side = Side { values, held: Vec::new(), instances: Vec::new(), block: BlockId(0), out: Vec::new() };
    let mut exits: Vec<Vec<Held>> = Vec::with_capacity(function.blocks.len());
    for id in function.block_ids() {
        let preds = &function[id].preds;
        let in_all = |held: &&Held| preds.iter().all(|pred| exits.get(pred.index()).is_some_and(|e| e.contains(held)));
        let inherited = preds.first().and_then(|pred| exits.get(pred.index()));
        side.held = inherited.map_or_else(Vec::new, |exit| exit.iter().filter(in_all).copied().collect());
        side.block = id;
        side.out.reserve(function[id].insts.len());
        for inst in std::mem::take(&mut function[id].insts) {
            for value in inst.uses() {
                side.values.get_mut(&value).and_then(|info| info.uses.pop());
            }
            side.emit(inst, None, &[])?;
        }
        function[id].insts = std::mem::take(&mut side.out);
        exits.push(std::mem::take(&mut side.held));
    }
    for instance in side.instances.iter().rev().filter(|instance| !instance.is_read) {
        function[instance.block].insts.remove(instance.position);
    }
    Ok(())
}

struct SideValue<O: Opcode> {
    class: Class,
    definition: Inst<O>,
    /// The positions of the reads still to come, last first.
    uses: SmallVec<[u32; 2]>,
    /// The register that some reader needs it in.
    wanted: Option<u16>,
}

fn survey<O: Opcode>(function: &Function<O>) -> FxHashMap<Value, SideValue<O>> {
    let mut values = FxHashMap::<Value, SideValue<O>>::default();
    let is_side = |value| function.shape(value).class.is_in::<O>(File::Side);
    for (position, inst) in (0..).zip(function.insts()) {
        for src in &inst.srcs {
            if let Some(info) = src.value().filter(|&value| is_side(value)).and_then(|value| values.get_mut(&value)) {
                info.uses.push(position);
                info.wanted = info.wanted.or(src.fixed);
            }
        }
        if let Some(def) = inst.defs.first().filter(|def| is_side(def.value)) {
            let class = function.shape(def.value).class;
            values
                .insert(def.value, SideValue { class, definition: inst.clone(), uses: SmallVec::new(), wanted: None });
        }
    }
    values.values_mut().for_each(|info| info.uses.reverse());
    values
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Held {
    reg: Reg,
    value: Value,
    instance: usize,
}

/// One emitted copy of a value's instruction.
struct Instance {
    block: BlockId,
    position: usize,
    is_read: bool,
}

struct Side<O: Opcode> {
    values: FxHashMap<Value, SideValue<O>>,
    held: Vec<Held>,
    instances: Vec<Instance>,
    block: BlockId,
    out: Vec<Inst<O>>,
}

impl<O: Opcode> Side<O> {
    /// Emits an instruction after whatever restores its sources, leaving the `pinned` registers alone.
    fn emit(&mut self, mut inst: Inst<O>, fixed: Option<u16>, pinned: &[Reg]) -> Result<(), Error> {
        let mut kept: SmallVec<[Reg; 4]> = pinned.into();
        for fixed_first in [true, false] {
            for src in inst.srcs.iter_mut().filter(|src| src.fixed.is_some() == fixed_first) {
                if let Some(value) = src.value().filter(|value| self.values.contains_key(value)) {
                    src.reg = self.read(value, src.fixed, &kept)?;
                    kept.push(src.reg);
                }
            }
        }
        if let Some(def) = inst.defs.first_mut().filter(|def| self.values.contains_key(&def.value)) {
            let fixed = if let Constraint::Fixed(unit) = def.constraint { Some(unit) } else { fixed };
            def.reg = self.choose(def.value, fixed, pinned)?;
            self.held.retain(|held| held.reg != def.reg);
            self.held.push(Held { reg: def.reg, value: def.value, instance: self.instances.len() });
            self.instances.push(Instance { block: self.block, position: self.out.len(), is_read: false });
        }
        self.out.push(inst);
        Ok(())
    }

    fn read(&mut self, value: Value, fixed: Option<u16>, pinned: &[Reg]) -> Result<Reg, Error> {
        loop {
            let serves = |held: &&Held| held.value == value && fixed.is_none_or(|unit| unit == held.reg.start);
            if let Some(held) = self.held.iter().find(serves) {
                self.instances[held.instance].is_read = true;
                return Ok(held.reg);
            }
            let mut again = self.values[&value].definition.clone();
            if fixed.is_some() {
                again.defs[0].constraint = Constraint::Any;
            }
            self.emit(again, fixed, pinned)?;
        }
    }

    /// The register whose value is needed last, or best of all never.
    fn choose(&self, value: Value, fixed: Option<u16>, pinned: &[Reg]) -> Result<Reg, Error> {
        let SideValue { class, wanted, .. } = self.values[&value];
        let next_use = |reg: &Reg| {
            let held = self.held.iter().find(|held| held.reg == *reg);
            held.and_then(|held| self.values[&held.value].uses.last().copied()).unwrap_or(u32::MAX)
        };
        let regs = (0..class.info::<O>().ceiling).rev().map(|start| Reg { class, start, size: 1 });
        regs.filter(|reg| !pinned.contains(reg) && fixed.is_none_or(|unit| unit == reg.start))
            .max_by_key(|reg| (next_use(reg), wanted == Some(reg.start)))
            .ok_or(Error::InstructionTooLarge)
    }
}
