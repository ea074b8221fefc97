//! Turns short branches into selects, and moves code out from beside a jump.
//!
//! A branch is flattened when all that its arms hold is safe to run in every thread, and costs no more than a limit.
//! Inner branches are decided first, and count as their arms and their selects. One that only discards becomes a
//! conditional discard. A branch whose arm holds only cheap work and another branch is merged with that one.

use std::rc::Rc;

use spillscope_ir::{Alu, Flags, Function, Inst, InstId, Op, Rules, Space, Storage, Value, Values};

use super::flow::{Exits, Flow};
use crate::Rewriter;
use crate::code::Code;

/// The most operations that a branch may hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub operations: u32,
    pub with_uniforms: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Plan {
    #[default]
    Keep,
    Flatten,
    /// The second arm jumps, so the first can follow the branch.
    MoveFirstArm,
    MoveSecondArm,
}

/// What the arms of a branch hold.
#[derive(Clone, Copy, Default)]
struct Contents {
    cost: u32,
    has_discard: bool,
    has_uniform: bool,
    must_branch: bool,
}

pub(crate) fn flatten(code: Code, limits: Limits, rules: Option<Rc<dyn Rules>>) -> Code {
    if !code.has(|inst| inst.op == Op::If) {
        return code;
    }
    let plans = plan(&code, limits);
    if plans.iter().all(|&plan| plan == Plan::Keep) {
        return code;
    }
    code.rewrite(rules, |rw| apply(rw, &plans))
}

fn plan(code: &Code, limits: Limits) -> Vec<Plan> {
    let flow = Flow::of(code);
    let mut plans = vec![Plan::Keep; code.function.insts.len()];
    let mut outer: Vec<Contents> = Vec::new();
    let mut contents = Contents::default();
    for (id, inst) in code.insts() {
        match inst.op {
            Op::If => outer.push(std::mem::take(&mut contents)),
            Op::Else => {}
            Op::EndIf => {
                let start = code.structure.partner(id);
                let inner = std::mem::replace(&mut contents, outer.pop().unwrap_or_default());
                plans[start.index()] = choose(code, start, flow.exits(start), inner, limits);
                contents.cost += inner.cost;
                contents.has_discard |= inner.has_discard;
                contents.has_uniform |= inner.has_uniform;
                contents.must_branch |= plans[start.index()] != Plan::Flatten;
                contents.cost += u32::from(inner.has_discard);
            }
            Op::Discard | Op::Demote => contents.has_discard = true,
            Op::Load(_) | Op::Read(_) if is_uniform(&code.function, inst) => contents.has_uniform = true,
            _ => match cost(&code.function, inst) {
                Some(cost) => contents.cost += cost,
                None => contents.must_branch = true,
            },
        }
    }
    plans
}

fn choose(code: &Code, start: InstId, exits: Exits, contents: Contents, limits: Limits) -> Plan {
    let flags = code.function[start].flags;
    let limit = match () {
        () if flags.contains(Flags::FLATTEN) => u32::MAX,
        () if flags.contains(Flags::KEEP) || contents.has_discard => 0,
        () if contents.has_uniform => limits.operations.min(limits.with_uniforms),
        () => limits.operations,
    };
    let (middle, end) = code.structure.arms(start);
    let holds_code = |from: InstId, to: InstId| {
        (from.0 + 1..to.0).map(InstId).any(|id| code.live.is_live(id) && !matches!(code.function[id].op, Op::Const(_)))
    };
    match exits & Exits::BOTH_REACH_END {
        Exits::THEN_REACHES_END if holds_code(start, middle) => Plan::MoveFirstArm,
        Exits::ELSE_REACHES_END if holds_code(middle, end) => Plan::MoveSecondArm,
        _ if !contents.must_branch && contents.cost <= limit => Plan::Flatten,
        _ => Plan::Keep,
    }
}

fn is_uniform(function: &Function, inst: &Inst) -> bool {
    match inst.op {
        Op::Load(variable) => function.variables[variable.index()].storage == Storage::Uniform,
        op => matches!(op, Op::Read(access) if access.space == Space::Uniform),
    }
}

/// What an instruction adds to a flattened branch, or `None` if it may only run where it was asked to.
fn cost(function: &Function, inst: &Inst) -> Option<u32> {
    match inst.op {
        Op::Alu(Alu::FNeg | Alu::FAbs | Alu::FSat | Alu::INeg | Alu::IAbs) => Some(0),
        Op::Alu(_) | Op::Phi => Some(1),
        Op::Const(_) | Op::Undef | Op::Vec | Op::Param(_) | Op::Resource(_) | Op::Derivative { .. } | Op::IsHelper => {
            Some(0)
        }
        Op::Load(variable) => (function.variables[variable.index()].storage != Storage::Local).then_some(0),
        _ => None,
    }
}

fn apply(rw: &mut Rewriter<'_>, plans: &[Plan]) {
    // For each open branch that is being flattened: what holds in the arm at hand, and the first arm's values.
    let mut guards: Vec<(Value, bool, Values)> = Vec::new();
    let mut next = InstId(0);
    while next.index() < plans.len() {
        let id = next;
        next = id.next();
        if !rw.begins(id) {
            continue;
        }
        let (op, structure) = (rw.old[id].op, rw.structure);
        let start = match op {
            Op::Else => structure.partner(structure.partner(id)),
            Op::EndIf => structure.partner(id),
            _ => id,
        };
        match (op, plans[start.index()]) {
            (Op::If, Plan::Flatten) => guards.push((rw.get(rw.old[id].args[0]), true, Values::new())),
            (Op::Else, Plan::Flatten) => {
                let values = rw.outgoing(id);
                guards.last_mut().into_iter().for_each(|guard| *guard = (guard.0, false, values.clone()));
            }
            (Op::EndIf, Plan::Flatten) => {
                if let Some((condition, _, first)) = guards.pop() {
                    select_phis(rw, id, condition, &first);
                }
            }
            (Op::Discard | Op::Demote, _) => {
                let mut condition = rw.get(rw.old[id].args[0]);
                for &(guard, holds, _) in &guards {
                    let guard = if holds { guard } else { rw.not(guard) };
                    condition = rw.and(condition, guard);
                }
                rw.effect(op, &[condition]);
            }
            (Op::If, Plan::MoveFirstArm) => {
                rw.copy(id);
                rw.begin_else(&[]);
                next = structure.partner(id).next();
            }
            (Op::EndIf, Plan::MoveFirstArm) => {
                rw.copy(id);
                next = start.next();
            }
            (Op::Else, Plan::MoveFirstArm) => next = structure.partner(id).next(),
            (Op::Else, Plan::MoveSecondArm) => {
                rw.copy(id);
                rw.end_if(&[]);
            }
            (Op::EndIf, Plan::MoveSecondArm) => {}
            _ => rw.copy(id),
        }
    }
}

fn select_phis(rw: &mut Rewriter<'_>, end: InstId, condition: Value, first: &[Value]) {
    let second = rw.outgoing(end);
    let (old, live) = (rw.old, rw.live);
    for ((phi, &first), second) in old.phis_after(end).filter(|&phi| live.is_live(phi)).zip(first).zip(second) {
        rw.enter(phi);
        let value = rw.select(condition, first, second);
        rw.set_live(phi, value);
    }
}
