//! A function between two passes, with the analyses that every pass starts from.

use std::mem;
use std::rc::Rc;

use spillscope_ir::{Builder, Function, Inst, InstId, Op, Origins, Rules, Structure, Value};

use crate::{Liveness, Rewriter};

/// The most instructions that a function may have at any point on its way to a back end.
pub(crate) const MOST_LOWERED: usize = 1_000_000;

/// A pass with nothing to do hands this on as it is, and so costs one look at the code.
pub(crate) struct Code {
    pub function: Function,
    pub structure: Structure,
    pub live: Liveness,
    /// Whether a builder's rules have seen every operation, and left it.
    is_settled: bool,
}

impl Code {
    pub fn new(function: Function) -> Self {
        let structure = Structure::of(&function);
        let live = Liveness::of(&function, &structure);
        Self { function, structure, live, is_settled: false }
    }

    /// Lets `pass` write the next version of a function that someone else owns.
    pub fn copied(old: &Function, rules: Option<Rc<dyn Rules>>, pass: impl FnOnce(&mut Rewriter<'_>)) -> Self {
        let structure = Structure::of(old);
        let live = Liveness::of(old, &structure);
        let is_settled = rules.is_some();
        Self { is_settled, ..Self::new(write(old, &structure, &live, old.origins.clone(), rules, pass)) }
    }

    /// Lets `pass` write the next version. If `rules` do more than those of the pass before, `pass` must itself build
    /// the operations that they would change.
    pub fn rewrite(self, rules: Option<Rc<dyn Rules>>, pass: impl FnOnce(&mut Rewriter<'_>)) -> Self {
        Self { is_settled: rules.is_some(), ..Self::new(self.rewritten(rules, pass)) }
    }

    pub fn rewritten(mut self, rules: Option<Rc<dyn Rules>>, pass: impl FnOnce(&mut Rewriter<'_>)) -> Function {
        let origins = mem::take(&mut self.function.origins);
        write(&self.function, &self.structure, &self.live, origins, rules, |rw| {
            rw.was_settled = self.is_settled;
            pass(rw);
        })
    }

    /// The live instructions.
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = (InstId, &Inst)> {
        self.live.ids().map(|id| (id, &self.function[id]))
    }

    pub fn has(&self, is_wanted: impl Fn(&Inst) -> bool) -> bool {
        self.insts().any(|(_, inst)| is_wanted(inst))
    }

    /// How many operands of live instructions name each instruction.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.function.insts.len()];
        for (_, inst) in self.insts() {
            inst.args.iter().for_each(|arg| counts[arg.inst().index()] += 1);
        }
        counts
    }

    /// Lets `pass` change the order, which leaves the rules nothing new to do.
    pub fn shuffled(self, pass: impl FnOnce(Self) -> Function) -> Self {
        Self { is_settled: self.is_settled, ..Self::new(pass(self)) }
    }

    /// Drops what is dead.
    pub fn compact(self) -> Function {
        let order = self.live.ids().collect();
        self.reordered(order)
    }

    /// Keeps these instructions, which must be all the live ones, in this order.
    pub fn reordered(self, order: Vec<InstId>) -> Function {
        let Self { mut function, live, .. } = self;
        let mut places = vec![InstId(0); function.insts.len()];
        (0..).zip(&order).for_each(|(place, id)| places[id.index()] = InstId(place));
        let moved = |&id: &InstId| {
            let old = &mut function.insts[id.index()];
            let mut inst = Inst { args: mem::take(&mut old.args), ..*old };
            let stand_in = matches!(inst.op, Op::Vec).then(|| inst.args[live.lanes(id).trailing_zeros() as usize]);
            for arg in &mut inst.args {
                let kept = stand_in.filter(|_| !live.is_live(arg.inst())).unwrap_or(*arg);
                *arg = kept.of(Value::whole(places[kept.inst().index()], 4));
            }
            inst
        };
        function.insts = order.iter().map(moved).collect();
        check(&function);
        function
    }
}

pub(crate) fn write(
    old: &Function,
    structure: &Structure,
    live: &Liveness,
    origins: Origins,
    rules: Option<Rc<dyn Rules>>,
    pass: impl FnOnce(&mut Rewriter<'_>),
) -> Function {
    let tables = Function {
        name: old.name.clone(),
        parameters: old.parameters.clone(),
        insts: Vec::new(),
        variables: old.variables.clone(),
        resources: old.resources.clone(),
        callees: old.callees.clone(),
        origins,
    };
    let mut builder = Builder::starting_with(tables, old.insts.len() + old.insts.len() / 4);
    builder.rules = rules;
    pass(&mut Rewriter::new(old, structure, live, &mut builder));
    let function = builder.finish();
    check(&function);
    function
}

/// Verifies a pass's result in debug builds.
#[track_caller]
fn check(function: &Function) {
    function.debug_verify("an optimiser pass");
}
