//! Gives relaxed floats 16 bits.
//!
//! Each relaxed operation narrows its operands and widens its result. Between two such operations the conversions
//! cancel as they are built, so they remain only at the edges. Selects and phis carry no type, and follow the values
//! that reach them.

use spillscope_ir::{
    Alu, Domain, Flags, InstId, Interpolation, Kind, Op, Shape, Stage, Storage, TextureKind, Value, Values,
};

use crate::algebra::Algebra;
use crate::code::Code;
use crate::{Half, Rewriter};

pub(crate) fn narrow(code: Code, algebra: Algebra, stage: Stage) -> Code {
    let floats = relaxed_floats(&code);
    let half = algebra.profile.half;
    code.rewrite(algebra.rules(), |rw| {
        for variable in rw.variables_mut() {
            let is_colour =
                stage == Stage::Fragment && half.contains(Half::COLOURS) && variable.interface.builtin.is_none();
            let narrows = variable.storage == Storage::Local || (variable.storage == Storage::Output && is_colour);
            if narrows && variable.relaxed && variable.kind == Kind::Float && variable.element.bits == 32 {
                variable.element.bits = 16;
            }
        }
        rw.phis.scalar = algebra.scalar;
        rw.phis.narrowed = floats;
        rw.copy_all(&mut |rw, id| {
            let is_relaxed = rw.flags.contains(Flags::RELAXED);
            rw.flags -= Flags::RELAXED;
            access(rw, id, half, stage).or_else(|| is_relaxed.then(|| operation(rw, id, half))?)
        });
    })
}

/// For each instruction, whether it is a relaxed 32-bit select or phi of floats.
fn relaxed_floats(code: &Code) -> Vec<bool> {
    let function = &code.function;
    let mut is_float = vec![false; function.insts.len()];
    // A second round follows the back edges of loops.
    for _ in 0..1 + usize::from(code.has(|inst| inst.op == Op::Loop)) {
        for (id, inst) in code.insts() {
            is_float[id.index()] = match inst.op {
                Op::Phi | Op::Vec | Op::Alu(Alu::Select) => {
                    let is_data = |arg: &&Value| function.bits(**arg) != 1;
                    let mut data = inst.args.iter().filter(is_data);
                    data.any(|arg| is_float[arg.inst().index()])
                }
                Op::Alu(op) => op.gives() == Domain::Float,
                Op::Load(variable) | Op::Interpolate(variable, _) => {
                    function.variables[variable.index()].kind == Kind::Float
                }
                Op::Texture(texture) => is_sampled_float(texture),
                Op::Derivative { .. } => true,
                _ => false,
            };
        }
    }
    for (is_float, inst) in is_float.iter_mut().zip(&function.insts) {
        *is_float &= inst.ty.bits == 32 && inst.flags.contains(Flags::RELAXED);
    }
    is_float
}

fn is_sampled_float(texture: spillscope_ir::Texture) -> bool {
    let is_query =
        matches!(texture.kind, TextureKind::Size | TextureKind::Levels | TextureKind::Samples | TextureKind::QueryLod);
    texture.image.kind == Kind::Float && !is_query
}

/// Rounds to 16 bits, unless what uses the result only widens it again.
pub(crate) fn to_half(b: &mut spillscope_ir::Builder, value: Value) -> Value {
    let outer = std::mem::replace(&mut b.flags, Flags::RELAXED);
    let half = b.convert(Alu::F2F, 16, value);
    b.flags = outer;
    half
}

fn access(rw: &mut Rewriter<'_>, id: InstId, half: Half, stage: Stage) -> Option<Value> {
    let (op, ty) = (rw.old[id].op, rw.old[id].ty);
    let (Op::Load(variable) | Op::Store(variable, _)) = op else { return None };
    let (before, after) = (&rw.old.variables[variable.index()], &rw.variables[variable.index()]);
    let is_varying = stage == Stage::Fragment
        && (before.storage, before.kind, before.element.bits) == (Storage::Input, Kind::Float, 32)
        && before.interface.builtin.is_none()
        && before.interface.interpolation != Interpolation::Flat;
    if before.element == after.element && !(is_varying && before.relaxed && half.contains(Half::VARYINGS)) {
        return None;
    }
    let mut args = rw.args(id);
    if let Op::Store(..) = op {
        args[1] = to_half(rw, args[1]);
        return Some(rw.emit(op, ty, &args));
    }
    let loaded = rw.emit(op, ty.with_bits(16), &args);
    Some(rw.convert(Alu::F2F, 32, loaded))
}

fn operation(rw: &mut Rewriter<'_>, id: InstId, half: Half) -> Option<Value> {
    let (op, ty) = (rw.old[id].op, rw.old[id].ty);
    let (lanes, mut args): (u8, Values) = rw.live_operands(id);
    let narrowed = match op {
        Op::Alu(Alu::Select) if rw.phis.narrowed[id.index()] => 1..3,
        Op::Alu(Alu::I2F | Alu::U2F | Alu::B2F) if ty.bits == 32 => 0..0,
        Op::Alu(op) if op.reads() == Domain::Float && op.shape() != Shape::Converted && rw.bits(args[0]) == 32 => {
            0..args.len()
        }
        Op::Derivative { .. } if half.contains(Half::DERIVATIVES) && ty.bits == 32 => 0..1,
        Op::Texture(texture) if half.contains(Half::TEXTURES) && is_sampled_float(texture) => 0..0,
        _ => return None,
    };
    args[narrowed].iter_mut().for_each(|arg| *arg = to_half(rw, *arg));
    let result = rw.emit(op, ty.with_lanes(lanes).with_bits(ty.bits.min(16)), &args);
    Some(if ty.bits == 1 { result } else { rw.convert(Alu::F2F, 32, result) })
}
