//! The GLSL checker, and its lowering to SSA.
//!
//! Work is done one top-level item at a time, and an item sees the others only through a [`Lookup`]:
//!
//! 1. [`declare`] checks what an item shows to the others: a global, a struct, a block or a function's signature.
//! 2. [`survey`] checks the declarations against each other, and finds the unit's entry point and [`Settings`].
//! 3. [`lower`] checks a function's body or a global's initialiser, and turns it into IR.
//! 4. [`check_calls`] finds recursion and functions that are called but never defined.
//!
//! [`compile`] does all four for a whole text. Messages point at nodes, until [`locate`] gives them spans and names.

mod api;
mod driver;

use std::sync::Arc;

pub use api::*;
pub use driver::{Compiled, compile, compile_text};
use spillscope_glsl_syntax::{Item, NodeId, SourceMap};
use spillscope_ir::Name;
use spillscope_source::{Diagnostic, Severity};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Declaration;

impl Declaration {
    /// What origins and callers know the item by: `shade(vec3,float)`, or a global's name.
    pub fn key(&self) -> Option<&Name> {
        None
    }
}

#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Settings;

/// For a function, pass [`Item::signature`] or the whole item: the body is not read.
pub fn declare(_item: &Item, _lookup: &dyn Lookup) -> Declared {
    Declared { declaration: Arc::new(Declaration), problems: Vec::new() }
}

/// `declarations` has one entry for each item.
pub fn survey(_language: &Language, _items: &[Arc<Item>], _declarations: &[Arc<Declaration>]) -> Survey {
    let problem = Problem::new(Severity::Unsupported, NodeId(0), "GLSL cannot be checked yet");
    Survey { problems: vec![UnitProblem { item: None, problem }], ..Survey::default() }
}

pub fn lower(_item: &Item, _declaration: &Declaration, _lookup: &dyn Lookup) -> Lowered {
    Lowered::default()
}

pub fn check_calls(_language: &Language, _bodies: &[Body<'_>]) -> Vec<UnitProblem> {
    Vec::new()
}

pub fn locate(problem: &Problem, map: &SourceMap) -> Diagnostic {
    Diagnostic::new(problem.severity, map.span_of(problem.at), problem.message.clone())
}
