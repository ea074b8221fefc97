//! Chooses a unit's front end. Each gives a [`Module`], and a way to the IR of each of its functions.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use spillscope_ir::{Function, Name};

use crate::database::Db;
use crate::files::extension;
use crate::glsl;
use crate::guard::guarded;
use crate::imported;
use crate::module::{Failure, Module};
use crate::plan::Unit;
use crate::settings::stage_of_extension;
use crate::shared::Shared;
use crate::source::Source;
use crate::timings::Step;

#[derive(Clone, salsa::SalsaValue)]
pub(crate) struct Front<'db> {
    pub module: Arc<Module>,
    /// One for each of the module's functions.
    bodies: Vec<Body<'db>>,
    by_key: FxHashMap<Name, usize>,
}

#[derive(Clone, salsa::SalsaValue)]
pub(crate) enum Body<'db> {
    /// Lowered when it is first needed.
    Glsl(glsl::Definition<'db>),
    /// Equal functions share all that follows, whichever unit or edit they come from.
    Lowered(Shared<Function>),
    Failed(Failure),
}

impl<'db> Front<'db> {
    pub fn new(module: Module, bodies: Vec<Body<'db>>) -> Self {
        let by_key = module.functions.iter().map(|function| function.key.clone()).zip(0..).collect();
        Self { module: Arc::new(module), bodies, by_key }
    }

    pub fn failed(root: Arc<Source>, failure: Failure) -> Self {
        Self::new(Module::failed(root, failure), Vec::new())
    }

    pub fn index_of(&self, key: &Name) -> Option<usize> {
        self.by_key.get(key).copied()
    }

    pub fn lowered(&self, db: &'db dyn Db, function: usize) -> Result<Shared<Function>, Failure> {
        match &self.bodies[function] {
            Body::Glsl(definition) => glsl::lowered(db, *definition, &self.module, function),
            Body::Lowered(function) => Ok(function.clone()),
            Body::Failed(failure) => Err(failure.clone()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Glsl,
    Wgsl,
    Spirv,
}

impl FileKind {
    /// What a file's name says that it holds, if it is a shader's name at all.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "wgsl" | "wesl" => Some(Self::Wgsl),
            "spv" => Some(Self::Spirv),
            "glsl" => Some(Self::Glsl),
            other => stage_of_extension(other).map(|_| Self::Glsl),
        }
    }
}

#[salsa::tracked(no_eq)]
pub(crate) fn front<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Front<'db> {
    let path = unit.root(db).path(db);
    let root = || Source::new(path.to_string_lossy(), unit.text(db, unit.root(db)).unwrap_or_default());
    let read = || match FileKind::of(path).unwrap_or(FileKind::Glsl) {
        FileKind::Glsl => glsl::front(db, unit),
        FileKind::Wgsl | FileKind::Spirv => Step::Parse.time(|| imported::parse(db, unit).clone()),
    };
    Step::Declare.time(|| guarded(read)).unwrap_or_else(|fault| Front::failed(root(), Failure::Internal(fault)))
}
