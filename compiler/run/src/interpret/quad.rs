//! What only a fragment shader can do.

use spillscope_ir::eval::{self, Lanes};
use spillscope_ir::{Axis, Inst, InterpolateAt, Op, Sampling};

use super::variables::{interpolate, resize};
use super::{Frame, Group, State, Work};
use crate::Stop;

impl<'a> Group<'a> {
    pub(super) fn in_quad(&mut self, frame: &Frame<'a>, inst: &Inst, thread: usize) -> Result<Lanes, Stop> {
        let Work::Quad(quad) = self.work else { return Err(Stop::new("only a fragment shader can do this")) };
        let from_floats = |floats: [f32; 4]| floats.map(|float| eval::from_float(float.into(), inst.ty.bits));
        Ok(match inst.op {
            Op::Derivative { axis, fine } => {
                let step = if axis == Axis::X { 1 } else { 2 };
                let first = if fine { thread & !step } else { 0 };
                let [from, to] = [first, first | step].map(|thread| frame.floats(inst.args[0], thread));
                from_floats(std::array::from_fn(|lane| to[lane] - from[lane]))
            }
            Op::Discard | Op::Demote => {
                if frame.scalar(inst.args[0], thread) == 1 && self.state[thread] != State::Discarded {
                    self.state[thread] = if inst.op == Op::Discard { State::Discarded } else { State::Helper };
                }
                [0; 4]
            }
            Op::IsHelper => [(self.state[thread] != State::Live).into(); 4],
            Op::LoadFramebuffer(_) => from_floats(quad.destination[thread]),
            Op::Interpolate(variable, at) => {
                let variable = &frame.function.variables[variable.index()];
                let ([x, y], offset) = match at {
                    InterpolateAt::Centroid => (quad.point(thread, Sampling::Centroid), [0.0; 2]),
                    InterpolateAt::Sample => {
                        (quad.centre(thread), quad.sample_offset(frame.scalar(inst.args[1], thread) as u32))
                    }
                    InterpolateAt::Offset => {
                        let [right, up, ..] = frame.floats(inst.args[1], thread);
                        (quad.centre(thread), [right, up])
                    }
                };
                let index = frame.scalar(inst.args[0], thread) as u32;
                let lanes = interpolate(quad.primitive, variable, index, [x + offset[0], y + offset[1]]);
                resize(lanes, variable.kind, variable.element.bits, inst.ty.bits)
            }
            _ => return Err(Stop::new("the interpreter does not know this operation")),
        })
    }
}
