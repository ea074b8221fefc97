//! Has naga parse and validate the linked text, and puts its first complaint in the user's terms.

use std::error::Error;

use naga::Module;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use spillscope_source::{Diagnostic, Severity, Span};

use crate::wesl::{Linked, demangle};

/// What naga says where the limit is its own and not WGSL's.
const LIMITS_OF_NAGA: [&str; 5] = [
    "not yet supported",
    "not implemented",
    "Not implemented",
    "internal WGSL front end error",
    "is a pointer of space",
];

pub(crate) fn check(linked: &Linked) -> Result<(Module, ModuleInfo), Diagnostic> {
    let module = naga::front::wgsl::parse_str(&linked.text).map_err(|error| {
        // Notes are hints, or the reason behind a vague message, apart from those that are about naga itself.
        let notes = error.notes().filter(|note| !note.contains("Naga"));
        let message = std::iter::once(error.message()).chain(notes).collect::<Vec<_>>().join("; ");
        diagnostic(linked, &message, error.labels().collect())
    })?;
    // naga's analysis of uniformity refuses shaders that WGSL's accepts.
    let flags = ValidationFlags::all().difference(ValidationFlags::CONTROL_FLOW_UNIFORMITY);
    let info = Validator::new(flags, Capabilities::all()).validate(&module).map_err(|error| {
        // The outer errors and spans only say which function and expression it is.
        let chain = std::iter::successors(Some(error.as_inner() as &dyn Error), |&error| error.source());
        let message = chain.last().map(ToString::to_string).unwrap_or_default();
        diagnostic(linked, &message, error.spans().last().map(|(span, _)| (*span, "")).into_iter().collect())
    })?;
    Ok((module, info))
}

fn diagnostic(linked: &Linked, message: &str, labels: Vec<(naga::Span, &str)>) -> Diagnostic {
    let mut labels = labels.into_iter().filter(|(span, _)| span.is_defined());
    let at = labels.next().map_or(Span::default(), |(span, _)| linked.span(span));
    let mut diagnostic = Diagnostic::new(Severity::Error, at, demangle(message));
    let explaining = labels.filter(|(_, label)| !label.is_empty());
    diagnostic.related = explaining.map(|(span, label)| (linked.span(span), demangle(label).into())).collect();
    if LIMITS_OF_NAGA.iter().any(|limit| message.contains(limit)) {
        diagnostic.severity = Severity::Unsupported;
    } else if linked.flags_unset && !message.starts_with("expected") {
        diagnostic.severity = Severity::Unsupported;
        diagnostic.message.push_str(", with every `@if` flag off: set flags with -D or in spillscope.toml");
    }
    diagnostic
}
