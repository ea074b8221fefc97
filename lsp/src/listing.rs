//! The machine code of a function, for an editor to show beside the source.

use std::sync::Arc;

use lsp_types::{TextDocumentIdentifier, Url};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spillscope_queries::Gpu;
use spillscope_queries::answers::sheet::{LineKind, SheetLine};
use spillscope_queries::answers::{Compiled, field_views, text};

use crate::hints;
use crate::view::View;

pub const SHOW_LISTING: &str = "spillscope.showListing";

/// Names a program. Without a function it is the first entry point, and without a target the first target.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    pub uri: Url,
    pub function: Option<String>,
    pub target: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListingParams {
    text_document: TextDocumentIdentifier,
    function: Option<String>,
    target: Option<String>,
    /// False leaves out the lines of the listing.
    pub lines: Option<bool>,
}

impl From<ListingParams> for Subject {
    fn from(params: ListingParams) -> Self {
        Self { uri: params.text_document.uri, function: params.function, target: params.target }
    }
}

impl Subject {
    pub fn new(uri: &Url, function: &str, target: Gpu) -> Self {
        Self { uri: uri.clone(), function: Some(function.to_owned()), target: Some(target.name().to_owned()) }
    }

    fn program(&self, view: &View<'_>) -> Option<Arc<Compiled>> {
        let is_meant =
            |it: &Arc<Compiled>| it.result.is_ok() && self.target.iter().all(|name| name == it.target.name());
        let mut entries = view.shown().entries.iter().filter(|it| self.function.iter().all(|name| *name == it.name));
        let named = |name| view.text.world.snapshot.named(&view.text.root, view.text.variant(), name);
        let alone = || named(self.function.as_ref()?).into_iter().find(is_meant);
        entries.find(|it| is_meant(it)).cloned().or_else(alone)
    }

    /// The name and the text of a file to show.
    pub fn as_file(&self, view: &View<'_>) -> Option<(String, String)> {
        let compiled = self.program(view)?;
        let file = compiled.module.root().file_name();
        let sheet = compiled.sheet(file, view.shown().variant.as_deref(), false);
        let name = format!("{file}.{}.{}.asm", spillscope_queries::short_name(&compiled.name), compiled.target);
        Some((name.replace(['/', '\\', ':'], "_"), sheet.iter().map(|line| format!("{line}\n")).collect()))
    }

    pub fn as_json(&self, view: &View<'_>, with_lines: bool) -> Option<Value> {
        let (compiled, shown) = (self.program(view)?, view.shown());
        let (program, figures, gpu) = (compiled.program()?, compiled.figures()?, compiled.target);
        let sheet =
            with_lines.then(|| compiled.sheet(compiled.module.root().file_name(), shown.variant.as_deref(), false));
        let pressure = hints::lines(view, std::iter::once(&compiled)).into_iter().filter_map(|(number, line)| {
            let cost = line.cost;
            Some(json!({"line": number, "registers": cost.pressure?, "instructions": cost.instructions, "overLimit": cost.over_limit}))
        });
        let steps = program.occupancy.steps.iter().map(|step| json!({"registers": step.0, "occupancy": step.1}));
        let mut entries: Vec<_> = shown.entries.iter().map(|it| it.name.as_str()).collect();
        entries.dedup();
        Some(json!({
            "name": compiled.name,
            "target": gpu.name(),
            "gpu": gpu.description().gpu,
            "driver": gpu.description().driver,
            "registerUnit": gpu.description().register_unit,
            "summary": text::summary(&figures),
            "figures": figures,
            "stale": view.stale.is_some() && compiled.is_entry_point,
            "variant": shown.variant,
            "variants": shown.settings.variants.iter().map(|variant| variant.name.as_str()).collect::<Value>(),
            "targets": Gpu::all().map(Gpu::name).collect::<Value>(),
            "entries": entries,
            "registerLimit": gpu.whole_registers(program.pressure.limit_bytes),
            "steps": steps.collect::<Value>(),
            "pressure": pressure.collect::<Value>(),
            "lines": sheet.iter().flatten().map(|it| line(view, &compiled, it)).collect::<Value>(),
        }))
    }
}

fn line(view: &View<'_>, compiled: &Compiled, line: &SheetLine<'_>) -> Value {
    let kind = match line.kind {
        LineKind::Title => "title",
        LineKind::Remark => "remark",
        LineKind::Source => "source",
        LineKind::Code => "code",
    };
    let others = line.instruction.iter().flat_map(|it| compiled.place(it.emitted.origin).spans());
    let spans = line.span.into_iter().chain(others.filter(|&span| Some(span) != line.span));
    // The places of stale code are those of a text that is gone.
    let spans = spans.filter(|_| Arc::ptr_eq(&compiled.module, &view.text.module));
    let locations: Vec<_> = spans.filter_map(|span| view.text.location(&compiled.module.locate(span))).collect();
    let mut value = json!({"kind": kind, "text": line.to_string(), "locations": locations});
    if let Some(instruction) = line.instruction {
        value["bytes"] = hex::encode(&instruction.row.bytes).into();
        value["unit"] = instruction.operation.unit.into();
        value["fields"] =
            json!([field_views(&instruction.operation.fields), field_views(&instruction.row.word.fields)].concat());
    }
    value
}
