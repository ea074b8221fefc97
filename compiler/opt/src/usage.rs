//! What is still used once dead code has gone, so that a target lays out nothing else.

use spillscope_ir::{Function, Op, ResourceId, Structure, VariableId};

use crate::Liveness;

#[derive(Clone, Debug, Default)]
pub struct Usage {
    variables: Vec<VariableUse>,
    resources: Vec<bool>,
}

/// How a variable is reached.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VariableUse {
    /// By an index that is not a constant, so that every element counts.
    pub is_indexed: bool,
    /// The lanes that are read or written in any element.
    pub lanes: u8,
    /// The elements that constant indices reach, in rising order, each with its lanes.
    pub elements: Vec<(u32, u8)>,
}

impl Usage {
    /// The functions must number their variables and resources alike, as a main part and its preamble do.
    pub fn of(functions: &[&Function]) -> Self {
        let mut usage = Self::default();
        for function in functions {
            usage.variables.resize(usage.variables.len().max(function.variables.len()), VariableUse::default());
            usage.resources.resize(usage.resources.len().max(function.resources.len()), false);
            let live = Liveness::of(function, &Structure::of(function));
            for id in live.ids() {
                let (variable, lanes) = match function[id].op {
                    Op::Load(variable) | Op::Interpolate(variable, _) => (variable, live.lanes(id)),
                    Op::Store(variable, mask) => (variable, mask),
                    Op::Resource(resource) => {
                        usage.resources[resource.index()] = true;
                        continue;
                    }
                    _ => continue,
                };
                let used = &mut usage.variables[variable.index()];
                used.lanes |= lanes;
                match function.constant(function[id].args[0]) {
                    Some(element) => used.elements.push((element as u32, lanes)),
                    None => used.is_indexed = true,
                }
            }
        }
        for used in &mut usage.variables {
            used.elements.sort_unstable();
            used.elements.dedup_by(|next, kept| {
                kept.1 |= if next.0 == kept.0 { next.1 } else { 0 };
                next.0 == kept.0
            });
        }
        usage
    }

    pub fn variable(&self, id: VariableId) -> &VariableUse {
        &self.variables[id.index()]
    }

    pub fn variables(&self) -> impl Iterator<Item = (VariableId, &VariableUse)> {
        (0..).map(VariableId).zip(&self.variables).filter(|(_, used)| used.lanes != 0)
    }

    pub fn resources(&self) -> impl Iterator<Item = ResourceId> {
        (0..).map(ResourceId).zip(&self.resources).filter(|&(_, &is_used)| is_used).map(|(id, _)| id)
    }
}
