//! Checks the rules that [`Op`](crate::Op) states, so that a pass's fault is caught at that pass.

mod flow;
mod types;

use crate::{Function, InstId};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("instruction {} ({inst}): {problem}", .at.0)]
pub struct Fault {
    pub at: InstId,
    inst: String,
    pub problem: &'static str,
}

type Checked = Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(problem) }
}

impl Function {
    pub fn verify(&self) -> Result<(), Fault> {
        let fault = |(at, problem): (InstId, &'static str)| {
            let inst = self.insts.get(at.index()).map(|inst| format!("{:?} {:?} {:?}", inst.ty, inst.op, inst.args));
            Fault { at, inst: inst.unwrap_or_else(|| "the end".into()), problem }
        };
        self.ids().try_for_each(|id| types::check(self, &self[id]).map_err(|problem| fault((id, problem))))?;
        flow::check(self).map_err(fault)
    }

    /// In a debug build, panics with the function's text if `pass` left it malformed.
    #[track_caller]
    pub fn debug_verify(&self, pass: &str) {
        if cfg!(debug_assertions)
            && let Err(fault) = self.verify()
        {
            panic!("after {pass}: {fault}\n{self}");
        }
    }
}
