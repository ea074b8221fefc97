//! Removes the jumps that empty arms leave behind, and code that cannot be reached.

use crate::isa::{BranchOp, Condition};
use crate::mir::{Code, Inst, Kind};

pub fn simplify(code: &mut Code) {
    let count = code.blocks.len();
    let mut arrivals = vec![0u32; count];
    for block in 0..count {
        if block == 0 || arrivals[block] > 0 {
            code.successors(block).for_each(|next| arrivals[next] += 1);
        } else {
            code.blocks[block].insts.clear();
        }
    }
    // The first block with any code after the one at hand.
    let mut following = count;
    for block in (0..count).rev() {
        match last_branch(code, block) {
            Some((_, target)) if block < target && target <= following => _ = code.blocks[block].insts.pop(),
            // An empty first arm: `if` branches over a lone jump over the second.
            Some((condition @ (Condition::True | Condition::False), target))
                if target == block + 2 && arrivals[block + 1] == 1 && is_lone_exit(code, block) =>
            {
                let condition = if condition == Condition::True { Condition::False } else { Condition::True };
                if let (Some(Inst { kind: Kind::Branch { op, target, .. }, .. }), Some(branch)) =
                    (code.blocks[block + 1].insts.pop(), code.blocks[block].insts.last_mut())
                {
                    branch.kind = Kind::Branch { op, condition, target };
                }
            }
            _ => {}
        }
        if !code.blocks[block].insts.is_empty() {
            following = block;
        }
    }
}

fn last_branch(code: &Code, block: usize) -> Option<(Condition, usize)> {
    match code.blocks[block].insts.last()?.kind {
        Kind::Branch { op: BranchOp::Branch, condition, target } => Some((condition, target as usize)),
        _ => None,
    }
}

/// Whether the next block only jumps, for the same `if` as this one's branch. Mesa keeps a `break`'s own jump.
fn is_lone_exit(code: &Code, block: usize) -> bool {
    match (&code.blocks[block].insts[..], &code.blocks[block + 1].insts[..]) {
        ([.., branch], [jump]) => {
            jump.origin == branch.origin && matches!(last_branch(code, block + 1), Some((Condition::Always, _)))
        }
        _ => false,
    }
}
