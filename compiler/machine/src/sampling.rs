//! Counts a shader's texture samples, and those that must wait for another.

use spillscope_ir::{Function, Op, TextureKind};

/// Each is counted once where it stands, in a loop or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Samples {
    pub total: u32,
    /// Those whose operands come from another sample.
    pub dependent: u32,
}

impl Samples {
    /// Takes the main part as it is when instructions are selected, so after unrolling and with no dead code.
    pub fn of(function: &Function) -> Self {
        let is_sample = |op: Op| {
            use TextureKind::{Levels, QueryLod, Samples, Size};
            matches!(op, Op::Texture(texture) if !matches!(texture.kind, Size | Levels | Samples | QueryLod))
        };
        let total = function.insts.iter().filter(|inst| is_sample(inst.op)).count() as u32;
        if total == 0 {
            return Self::default();
        }
        let mut from_sample = vec![false; function.insts.len()];
        let mut holds_sample = vec![false; function.variables.len()];
        let mut dependent = 0;
        // A second sweep sees what loops carry back.
        let sweeps = if function.insts.iter().any(|inst| matches!(inst.op, Op::Loop)) { 2 } else { 1 };
        for _ in 0..sweeps {
            dependent = 0;
            for (index, inst) in function.insts.iter().enumerate() {
                let waits = inst.args.iter().any(|arg| from_sample[arg.inst().index()]);
                dependent += u32::from(waits && is_sample(inst.op));
                match inst.op {
                    Op::Store(variable, _) => holds_sample[variable.index()] |= waits,
                    Op::Load(variable) => from_sample[index] = waits || holds_sample[variable.index()],
                    op => from_sample[index] = waits || is_sample(op),
                }
            }
        }
        Self { total, dependent }
    }
}
