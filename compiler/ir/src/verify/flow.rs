//! Nesting, reachability, phis, and that each value is in scope where it is used.

use super::{Checked, require};
use crate::{Function, InstId, Op, Value};

pub fn check(function: &Function) -> Result<(), (InstId, &'static str)> {
    let mut walk = Walk {
        function,
        visible: vec![false; function.insts.len()],
        scope: Vec::new(),
        frames: Vec::new(),
        reachable: true,
    };
    for id in function.ids() {
        walk.step(id).map_err(|problem| (id, problem))?;
    }
    let end = InstId(function.insts.len() as u32);
    require(walk.frames.is_empty(), "a branch or loop is not closed").map_err(|problem| (end, problem))?;
    require(!walk.reachable, "a path does not end in a return").map_err(|problem| (end, problem))
}

struct Walk<'a> {
    function: &'a Function,
    visible: Vec<bool>,
    /// The visible results that a region's end may hide, innermost last.
    scope: Vec<InstId>,
    frames: Vec<Frame>,
    reachable: bool,
}

struct Frame {
    /// `If`, `Else` or `Loop`.
    marker: InstId,
    outer_scope: usize,
    /// The results of a first arm that reaches its end.
    then_scope: Option<Vec<InstId>>,
    /// The marker that the phis of `EndIf` or `EndLoop` follow.
    end: InstId,
    continues: usize,
    exits: usize,
}

impl Walk<'_> {
    fn step(&mut self, id: InstId) -> Checked {
        let inst = &self.function[id];
        let is_everywhere = matches!(inst.op, Op::Const(_) | Op::Undef);
        let may_be_unreachable = is_everywhere || matches!(inst.op, Op::Else | Op::EndIf | Op::EndLoop);
        require(self.reachable || may_be_unreachable, "it cannot be reached")?;
        if inst.op == Op::Phi {
            let before = id.0.checked_sub(1).map(|before| self.function[InstId(before)].op);
            require(matches!(before, Some(Op::Phi | Op::EndIf | Op::Loop | Op::EndLoop)), "a phi follows no join")?;
        } else {
            inst.args.iter().try_for_each(|&arg| self.read(arg))?;
        }
        match inst.op {
            Op::If => self.open(id)?,
            Op::Loop => {
                self.hand_over(id, 0)?;
                self.open(id)?;
            }
            Op::Else => self.begin_else(id)?,
            Op::EndIf => self.end_if(id)?,
            Op::Break | Op::Continue => self.jump(inst.op)?,
            Op::EndLoop => self.end_loop(id)?,
            Op::Return => self.reachable = false,
            _ => {
                self.visible[id.index()] = true;
                self.scope.extend((!is_everywhere).then_some(id));
            }
        }
        Ok(())
    }

    fn read(&self, value: Value) -> Checked {
        require(self.visible[value.inst().index()], "an operand is not in scope")
    }

    /// Checks the operands that one edge gives the phis after a marker.
    fn hand_over(&self, marker: InstId, edge: usize) -> Checked {
        self.function.phis_after(marker).try_for_each(|phi| {
            let &value = self.function[phi].args.get(edge).ok_or("a phi has no operand for this edge")?;
            let is_constant = matches!(self.function.def(value).op, Op::Const(_) | Op::Undef);
            if is_constant && value.inst() < phi { Ok(()) } else { self.read(value) }
        })
    }

    fn require_edges(&self, marker: InstId, edges: usize) -> Checked {
        let fits = self.function.phis_after(marker).all(|phi| self.function[phi].args.len() == edges);
        require(fits, "a phi has not one operand for each edge")
    }

    fn open(&mut self, marker: InstId) -> Checked {
        let mut depth = 0;
        let mut closes = |id: &InstId| {
            depth += match self.function[*id].op {
                Op::If | Op::Loop => 1,
                Op::EndIf | Op::EndLoop => -1,
                _ => 0,
            };
            depth == 0
        };
        let end =
            (marker.0..self.function.insts.len() as u32).map(InstId).find(&mut closes).ok_or("it is not closed")?;
        self.frames.push(Frame {
            marker,
            outer_scope: self.scope.len(),
            then_scope: None,
            end,
            continues: 0,
            exits: 0,
        });
        Ok(())
    }

    fn close(&mut self, opened_by: Op) -> Result<Frame, &'static str> {
        self.frames.pop().filter(|frame| self.function[frame.marker].op == opened_by).ok_or("it matches no marker")
    }

    fn hide(&mut self, outer_scope: usize) -> Vec<InstId> {
        let hidden = self.scope.split_off(outer_scope);
        hidden.iter().for_each(|id| self.visible[id.index()] = false);
        hidden
    }

    fn begin_else(&mut self, marker: InstId) -> Checked {
        let frame = self.close(Op::If)?;
        if self.reachable {
            self.hand_over(frame.end, 0)?;
        }
        let then_scope = Some(self.hide(frame.outer_scope)).filter(|_| self.reachable);
        self.frames.push(Frame { marker, then_scope, ..frame });
        self.reachable = true;
        Ok(())
    }

    fn end_if(&mut self, marker: InstId) -> Checked {
        let frame = self.close(Op::Else)?;
        match (frame.then_scope, self.reachable) {
            (Some(_), true) => {
                self.hand_over(marker, 1)?;
                self.hide(frame.outer_scope);
                return self.require_edges(marker, 2);
            }
            (Some(then_scope), false) => {
                self.hide(frame.outer_scope);
                then_scope.iter().for_each(|id| self.visible[id.index()] = true);
                self.scope.extend(then_scope);
                self.reachable = true;
            }
            (None, _) => {}
        }
        require(self.function.phis_after(marker).len() == 0, "a phi follows a branch with one way out")
    }

    fn jump(&mut self, op: Op) -> Checked {
        let is_loop = |frame: &&mut Frame| self.function[frame.marker].op == Op::Loop;
        let frame = self.frames.iter_mut().rev().find(is_loop).ok_or("a jump is outside a loop")?;
        let (target, edge) = if op == Op::Break {
            frame.exits += 1;
            (frame.end, frame.exits - 1)
        } else {
            frame.continues += 1;
            (frame.marker, frame.continues)
        };
        self.reachable = false;
        self.hand_over(target, edge)
    }

    fn end_loop(&mut self, marker: InstId) -> Checked {
        let frame = self.close(Op::Loop)?;
        require(!self.reachable, "a loop's body does not end in a jump")?;
        self.hide(frame.outer_scope);
        self.reachable = frame.exits > 0;
        self.require_edges(frame.marker, 1 + frame.continues)?;
        self.require_edges(marker, frame.exits)
    }
}
