//! Memory that is addressed by byte. As with robust buffer access, what lies outside reads as zero and keeps nothing.

use spillscope_ir::eval::{self, Lanes};
use spillscope_ir::{Inst, Op, ResourceKind, Type};

use super::{Frame, Group, State, split_handle};
use crate::{Slot, Stop};

impl<'a> Group<'a> {
    pub(super) fn access(&mut self, frame: &Frame<'a>, inst: &Inst, thread: usize) -> Result<Lanes, Stop> {
        let arg = |index: usize| inst.args.get(index).map_or([0; 4], |&arg| frame.read(arg, thread));
        let is_live = self.state[thread] == State::Live;
        let (bytes, is_private) = if frame.function.type_of(inst.args[0]) == Type::HANDLE {
            let is_private = matches!(self.resources[split_handle(arg(0)).0].kind, ResourceKind::Scratch { .. });
            (self.bytes(arg(0), thread)?.get_mut(arg(1)[0] as usize..).unwrap_or_default(), is_private)
        } else {
            let address = arg(0)[0].wrapping_add(arg(1)[0]);
            (self.bindings.memory_at(address).ok_or_else(|| Stop::new(format!("no buffer is at {address:#x}")))?, false)
        };
        let may_write = is_live || is_private;
        Ok(match inst.op {
            Op::BufferSize => [bytes.len() as u64; 4],
            Op::Write(_) if may_write => write(bytes, frame.function.type_of(inst.args[2]), arg(2)),
            Op::Write(_) => [0; 4],
            Op::Atomic(_, atomic) if may_write => {
                let old = read(bytes, inst.ty);
                write(bytes, inst.ty, [eval::atomic(atomic, inst.ty.bits, old[0], arg(2)[0], arg(3)[0]); 4]);
                old
            }
            _ => read(bytes, inst.ty),
        })
    }

    fn bytes(&mut self, handle: Lanes, thread: usize) -> Result<&mut [u8], Stop> {
        let (id, index) = split_handle(handle);
        let resource = self.resources[id];
        let table = match resource.kind {
            ResourceKind::Shared { bytes, .. } => {
                return Ok(self.memory.entry((id, 0)).or_insert_with(|| vec![0; bytes as usize]));
            }
            ResourceKind::Scratch { bytes } => {
                return Ok(self.memory.entry((id, thread)).or_insert_with(|| vec![0; bytes as usize]));
            }
            ResourceKind::PushConstants { .. } => return Ok(&mut self.bindings.push_constants),
            ResourceKind::UniformBlock { .. } => &mut self.bindings.uniform_blocks,
            _ => &mut self.bindings.storage,
        };
        let id = table.find(&Slot::from(resource), index)?;
        Ok(&mut table[id])
    }
}

fn read(bytes: &[u8], ty: Type) -> Lanes {
    let mut lanes = [0; 4];
    let chunks = bytes.chunks_exact(ty.with_lanes(1).bytes() as usize).take(ty.lanes.into());
    for (lane, chunk) in lanes.iter_mut().zip(chunks) {
        *lane = chunk.iter().rfold(0, |lane, &byte| lane << 8 | u64::from(byte));
    }
    lanes
}

fn write(bytes: &mut [u8], ty: Type, lanes: Lanes) -> Lanes {
    for (chunk, lane) in bytes.chunks_exact_mut(ty.with_lanes(1).bytes() as usize).take(ty.lanes.into()).zip(lanes) {
        chunk.copy_from_slice(&lane.to_le_bytes()[..chunk.len()]);
    }
    lanes
}
