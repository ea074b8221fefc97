//! Variables, resources and callees: a function's tables, and the instructions that use them.

use rustc_hash::FxHashMap;

use super::Builder;
use crate::{
    Builtin, CalleeId, ImageType, Name, Op, Resource, ResourceId, Storage, TextureArgs, TextureKind, Type, Value,
    Values, Variable, VariableId,
};

/// Finds what the tables hold by name. It is filled on demand, since most passes never look one up.
#[derive(Debug, Default)]
pub(super) struct Index {
    variables: FxHashMap<(Storage, Name), VariableId>,
    indexed: usize,
    resources: FxHashMap<Name, u32>,
    callees: FxHashMap<Name, u32>,
}

/// The place of `name` in a table whose names differ, where `new` is added if it is not there.
fn find_or_add<T>(index: &mut FxHashMap<Name, u32>, table: &mut Vec<T>, new: T, name: fn(&T) -> &Name) -> u32 {
    let unindexed = table.iter().zip(0..).skip(index.len());
    index.extend(unindexed.map(|(known, place)| (name(known).clone(), place)));
    *index.entry(name(&new).clone()).or_insert_with(|| {
        table.push(new);
        table.len() as u32 - 1
    })
}

impl Builder {
    /// Adds a local, or finds or adds any other variable.
    pub fn variable(&mut self, variable: Variable) -> VariableId {
        let variables = &mut self.function.variables;
        if variable.storage != Storage::Local {
            let Index { variables: named, indexed, .. } = &mut self.globals;
            for (index, known) in variables.iter().enumerate().skip(*indexed) {
                if known.storage != Storage::Local {
                    named.insert((known.storage, known.name.clone()), VariableId(index as u32));
                }
            }
            *indexed = variables.len();
            if let Some(&id) = named.get(&(variable.storage, variable.name.clone())) {
                // An array without a stated size is as long as its furthest use in any function.
                variables[id.index()].len = variables[id.index()].len.max(variable.len);
                return id;
            }
        }
        variables.push(variable);
        VariableId(variables.len() as u32 - 1)
    }

    pub fn variables_mut(&mut self) -> &mut [Variable] {
        &mut self.function.variables
    }

    pub fn load(&mut self, variable: VariableId, index: Value) -> Value {
        self.emit(Op::Load(variable), self.variables[variable.index()].element, &[index])
    }

    /// Loads from one vertex of a primitive, if the variable has a copy in each.
    pub fn load_of(&mut self, variable: VariableId, index: Value, vertex: Option<Value>) -> Value {
        let args = [index, vertex.unwrap_or(index)];
        self.emit(
            Op::Load(variable),
            self.variables[variable.index()].element,
            &args[..1 + usize::from(vertex.is_some())],
        )
    }

    /// Writes the lanes in a mask, likewise.
    pub fn store_of(&mut self, variable: VariableId, mask: u8, index: Value, value: Value, vertex: Option<Value>) {
        let args = [index, value, vertex.unwrap_or(index)];
        self.effect(Op::Store(variable, mask), &args[..2 + usize::from(vertex.is_some())]);
    }

    /// Writes every lane of an element.
    pub fn store(&mut self, variable: VariableId, index: Value, value: Value) {
        let element = self.variables[variable.index()].element;
        self.effect(Op::Store(variable, element.lane_mask()), &[index, value.splat(element.lanes)]);
    }

    /// Writes the one lane that a 32-bit index picks, and never the others, which other threads may own.
    pub fn store_lane(&mut self, variable: VariableId, index: Value, lane: Value, value: Value) {
        let lanes = self.variables[variable.index()].element.lanes;
        for each in 0..lanes {
            let position = self.word(each.into());
            let is_chosen = self.ieq(lane, position);
            self.when(is_chosen, |b| b.effect(Op::Store(variable, 1 << each), &[index, value.splat(lanes)]));
        }
    }

    /// Reads a system value.
    pub fn builtin(&mut self, builtin: Builtin) -> Value {
        let variable = self.variable(Variable::builtin(builtin, Storage::Input));
        let first = self.word(0);
        self.load(variable, first)
    }

    /// Finds or adds a resource.
    pub fn resource(&mut self, resource: Resource) -> ResourceId {
        ResourceId(find_or_add(&mut self.globals.resources, &mut self.function.resources, resource, |it| &it.name))
    }

    pub fn handle(&mut self, resource: ResourceId, index: Value) -> Value {
        self.emit(Op::Resource(resource), Type::HANDLE, &[index])
    }

    pub fn texture(&mut self, kind: TextureKind, image: ImageType, args: TextureArgs) -> Value {
        let lanes = match kind {
            TextureKind::Size => image.size_lanes(),
            TextureKind::Levels | TextureKind::Samples => 1,
            TextureKind::QueryLod => 2,
            TextureKind::Gather(_) => 4,
            _ if args.reference.is_some() => 1,
            _ => 4,
        };
        let (texture, args) = args.pack(kind, image);
        self.emit(Op::Texture(texture), Type::new(32, lanes), &args)
    }

    pub fn call(&mut self, callee: &Name, args: &[Value], results: &[Type]) -> Values {
        let index = find_or_add(&mut self.globals.callees, &mut self.function.callees, callee.clone(), |name| name);
        self.effect(Op::Call(CalleeId(index)), args);
        (0..).zip(results).map(|(result, &ty)| self.emit(Op::Result(result), ty, &[])).collect()
    }
}
