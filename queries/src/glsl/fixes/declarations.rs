//! The declarations that could say `mediump`: `highp` floats that no other stage declares too, and that hold nothing
//! fragile.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use spillscope_glsl_syntax::{
    BaseType, BuiltinType, ImageKind, Item, ItemKind, Node, Precision, Qualifier, Qualifiers, Scalar, SourceMap,
    TypeId, VariableId,
};
use spillscope_ir::Stage;
use spillscope_source::Span;

use super::fragile::{Fragile, is_named_like_a_place};
use super::{Change, Search, start_of};

/// The names that share one written type, and so change together.
#[derive(Clone)]
pub(super) struct Candidate {
    pub change: Change,
    pub names: Vec<String>,
    pub bytes_at_peak: u32,
}

struct Declaration<'a> {
    qualifiers: &'a Qualifiers,
    ty: TypeId,
    name: Span,
    kind: Kind<'a>,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    /// The code says which values it holds.
    Variable,
    /// What these hold is only known once the change has been tried.
    Result,
    Member {
        of: &'a str,
    },
    Sampler,
}

pub(super) fn candidates(search: &Search<'_>, fragile: &Fragile<'_>) -> Vec<Candidate> {
    let (sturdy, shared) = (fragile.sturdy_variables(), shared_structs(search));
    let at_peak = search.compiled.live_at_peak();
    let at_peak: FxHashMap<Span, u32> =
        at_peak.iter().filter_map(|it| Some((it.variable.as_ref()?.span, it.bytes))).collect();
    let can_bear_it = |declaration: &Declaration<'_>| match declaration.kind {
        _ if is_named_like_a_place(search.text(declaration.name)) => false,
        Kind::Variable => sturdy.contains(&declaration.name),
        Kind::Result => search.compiled.reaches(declaration.name),
        Kind::Member { of } => !shared.contains(of),
        Kind::Sampler => fragile.samples(search.text(declaration.name)),
    };
    let mut by_type: BTreeMap<Span, Option<Candidate>> = BTreeMap::new();
    for (item, map) in search.parse.items.iter().zip(&search.parse.maps).filter(|(_, map)| search.is_editable(map.span))
    {
        for declaration in declarations(search, item, map) {
            let written = start_of(map.span_of(declaration.ty));
            let change = narrowed(search, item, &declaration, written).filter(|_| can_bear_it(&declaration));
            let blank = change.clone().map(|change| Candidate { change, names: Vec::new(), bytes_at_peak: 0 });
            let together = by_type.entry(written).or_insert(blank);
            match together.as_mut().filter(|_| change.is_some()) {
                Some(candidate) => {
                    candidate.names.push(declaration.title(search.text(declaration.name)));
                    candidate.bytes_at_peak += at_peak.get(&declaration.name).unwrap_or(&0);
                }
                None => *together = None,
            }
        }
    }
    by_type.into_values().flatten().collect()
}

impl Declaration<'_> {
    fn title(&self, name: &str) -> String {
        match self.kind {
            Kind::Variable | Kind::Sampler => name.into(),
            Kind::Result => format!("{name}()"),
            Kind::Member { of } => format!("{of}.{name}"),
        }
    }
}

fn declarations<'a>(search: &Search<'a>, item: &'a Item, map: &SourceMap) -> Vec<Declaration<'a>> {
    let of_variable = |id: VariableId, kind| Declaration {
        qualifiers: &item[id].qualifiers,
        ty: item[id].ty,
        name: map.span_of(id),
        kind,
    };
    match &item.kind {
        &ItemKind::Variable(id) => {
            let (flags, is_fragment) = (item[id].qualifiers.flags, search.compiled.entry.stage == Stage::Fragment);
            let is_interface = flags.intersects(Qualifier::IN | Qualifier::OUT | Qualifier::VARYING);
            let kind = match item[item[id].ty].base {
                BaseType::Builtin(BuiltinType::Image(_)) => Some(Kind::Sampler),
                _ => (flags.is_empty() || is_interface && is_fragment).then_some(Kind::Variable),
            };
            kind.map(|kind| of_variable(id, kind)).into_iter().collect()
        }
        &ItemKind::Struct(id) => {
            let of = item[id].name.text().map_or("", |name| name.as_str());
            item[id].members.iter().map(|&member| of_variable(member, Kind::Member { of })).collect()
        }
        ItemKind::Function(function) if function.body.is_some() => {
            // The precisions in a signature must match those in any prototype.
            let is_prototype = |other: &ItemKind| matches!(other, ItemKind::Function(it) if it.name == function.name && it.body.is_none());
            let has_prototype = search.parse.items.iter().any(|other| is_prototype(&other.kind));
            let locals = item.locals.iter().filter(|&&node| !has_prototype || node > function.name_at);
            let locals = locals.filter(|node| matches!(item.nodes[node.0 as usize], Node::Variable(_)));
            let result = Declaration {
                qualifiers: &function.qualifiers,
                ty: function.result,
                name: map.name,
                kind: Kind::Result,
            };
            let result = (!has_prototype).then_some(result);
            locals.map(|node| of_variable(VariableId(node.0), Kind::Variable)).chain(result).collect()
        }
        _ => Vec::new(),
    }
}

/// The structs that are, or may be part of, a uniform, a block or a varying. Another stage may declare those too.
fn shared_structs<'a>(search: &Search<'a>) -> FxHashSet<&'a str> {
    let is_shared = |item: &&Item| match item.kind {
        ItemKind::Variable(id) => !(item[id].qualifiers.flags - Qualifier::CONST).is_empty(),
        ItemKind::Struct(_) | ItemKind::Block(_) => true,
        _ => false,
    };
    let nodes = search.parse.items.iter().map(|item| &**item).filter(is_shared).flat_map(|item| &item.nodes);
    let named = |node: &'a Node| match node {
        Node::Type(ty) if let BaseType::Global(global) = &ty.base => Some(global.name.as_str()),
        _ => None,
    };
    nodes.filter_map(named).collect()
}

/// The change that makes a `highp` declaration `mediump`, if its type is written out at `written`.
fn narrowed(search: &Search<'_>, item: &Item, declaration: &Declaration<'_>, written: Span) -> Option<Change> {
    use BuiltinType::{Image, Matrix, Scalar as Single, Vector};
    let (ty, qualifiers) = (&item[declaration.ty], declaration.qualifiers);
    let precision = qualifiers.precision.or(ty.default_precision);
    let is_high = match (&ty.base, declaration.kind) {
        // A sampler that states no precision has a low one.
        (BaseType::Builtin(Image(image)), Kind::Sampler) => {
            (image.kind, image.scalar, image.shadow) == (ImageKind::Combined, Scalar::F32, false)
                && precision == Some(Precision::High)
        }
        (BaseType::Builtin(Single(Scalar::F32) | Vector(Scalar::F32, _) | Matrix { scalar: Scalar::F32, .. }), _) => {
            precision.is_none_or(|it| it == Precision::High)
        }
        _ => false,
    };
    let (before, after) = search.file_text(written).split_at_checked(written.start as usize)?;
    let is_spelt = ["float", "vec", "mat", "sampler"].iter().any(|keyword| after.starts_with(keyword));
    if !is_high || !is_spelt || qualifiers.flags.intersects(Qualifier::PRECISE | Qualifier::INVARIANT) {
        return None;
    }
    match qualifiers.precision {
        None => Some((written, "mediump ".into())),
        Some(_) => {
            let start = before.trim_end().strip_suffix("highp")?.len() as u32;
            Some((Span { start, end: start + "highp".len() as u32, ..written }, "mediump".into()))
        }
    }
}
