//! Textures and storage images.

use spillscope_ir::eval::{self, Lanes};
use spillscope_ir::{ImageType, Inst, Kind, Op, Texture, TextureKind, Value};

use super::variables::resize;
use super::{Frame, Group, State, Work, split_handle};
use crate::{Detail, Lookup, Slot, Stop, Table};

fn first_three<T: Copy>([x, y, z, _]: [T; 4]) -> [T; 3] {
    [x, y, z]
}

fn padded([x, y, z]: [u32; 3]) -> [u32; 4] {
    [x, y, z, 0]
}

impl<'a> Group<'a> {
    fn bound<T>(&self, table: &Table<T>, handle: Lanes) -> Result<usize, Stop> {
        let (resource, index) = split_handle(handle);
        table.find(&Slot::from(self.resources[resource]), index)
    }

    pub(super) fn sample(&self, frame: &Frame<'a>, inst: &Inst, op: Texture, thread: usize) -> Result<Lanes, Stop> {
        let (args, textures, samplers) = (op.args(&inst.args), &self.bindings.textures, &self.bindings.samplers);
        let crate::Texture { image, sampler } = &textures[self.bound(textures, frame.read(args.texture, thread))?];
        let sampler = match args.sampler {
            Some(handle) => &samplers[self.bound(samplers, frame.read(handle, thread))?],
            None => sampler,
        };
        let integers = |value: Option<Value>| value.map_or([0; 4], |value| frame.integers(value, thread));
        let lookup = || self.lookup(frame, inst, op, thread);
        let (texel, kind) = match op.kind {
            TextureKind::Size => (padded(image.size(integers(args.lod)[0] as u32)), Kind::Int),
            TextureKind::Levels | TextureKind::Samples => ([image.level_count(); 4], Kind::Int),
            TextureKind::QueryLod => {
                let [level, detail] = image.level_of_detail(sampler, &lookup());
                ([level, detail, 0.0, 0.0].map(f32::to_bits), Kind::Float)
            }
            TextureKind::Fetch => {
                let (position, offset) = (integers(args.coordinates), integers(args.offset));
                let position = std::array::from_fn(|axis| position[axis].wrapping_add(offset[axis]));
                (image.read(position, integers(args.lod.or(args.sample))[0] as u32), op.image.kind)
            }
            TextureKind::Gather(channel) => (image.gather(sampler, &lookup(), channel), op.image.kind),
            _ => (image.sample(sampler, &lookup()), op.image.kind),
        };
        Ok(resize(texel.map(u64::from), kind, 32, inst.ty.bits))
    }

    fn lookup(&self, frame: &Frame<'a>, inst: &Inst, op: Texture, thread: usize) -> Lookup {
        let args = op.args(&inst.args);
        let floats_in = |value: Option<Value>, thread| value.map_or([0.0; 4], |value| frame.floats(value, thread));
        let floats = |value| floats_in(value, thread);
        let (coordinates, lod) = (floats(args.coordinates), floats(args.lod)[0]);
        let detail = match op.kind {
            TextureKind::SampleGrad => {
                Detail::Gradients { ddx: first_three(floats(args.ddx)), ddy: first_three(floats(args.ddy)), bias: 0.0 }
            }
            kind if kind.takes_derivatives() && matches!(self.work, Work::Quad(_)) => {
                Detail::of_quad(std::array::from_fn(|thread| first_three(floats_in(args.coordinates, thread))), lod)
            }
            _ => Detail::Level(lod),
        };
        Lookup {
            coordinates: first_three(coordinates),
            layer: if op.image.arrayed { coordinates[usize::from(op.image.axes())] } else { 0.0 },
            detail,
            offset: args.offset.map_or([0; 3], |offset| first_three(frame.integers(offset, thread))),
            reference: args.reference.map(|reference| frame.floats(reference, thread)[0]),
        }
    }

    pub(super) fn access_image(&mut self, frame: &Frame<'a>, inst: &Inst, thread: usize) -> Result<Lanes, Stop> {
        let arg = |index: usize| inst.args.get(index).map_or([0; 4], |&arg| frame.read(arg, thread));
        let (id, is_live) = (self.bound(&self.bindings.images, arg(0))?, self.state[thread] == State::Live);
        let image = &mut self.bindings.images[id];
        let Some(&position) = inst.args.get(1) else { return Ok(padded(image.size(0)).map(u64::from)) };
        let position = first_three(frame.integers(position, thread));
        let sample = |ty: ImageType| if ty.multisampled { arg(inst.args.len() - 1)[0] as u32 } else { 0 };
        Ok(match inst.op {
            Op::ImageRead(ty) => resize(image.read(position, sample(ty)).map(u64::from), ty.kind, 32, inst.ty.bits),
            Op::ImageWrite(ty) if is_live => {
                let texel = resize(arg(2), ty.kind, frame.function.bits(inst.args[2]), 32);
                image.write(position, sample(ty), texel.map(|lane| lane as u32));
                texel
            }
            Op::ImageAtomic(_, atomic) if is_live => {
                let old = u64::from(image.read(position, 0)[0]);
                image.write(position, 0, [eval::atomic(atomic, 32, old, arg(2)[0], arg(3)[0]) as u32; 4]);
                [old; 4]
            }
            _ => [0; 4],
        })
    }
}
