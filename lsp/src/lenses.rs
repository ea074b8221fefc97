//! Code lenses: each function's figures on each target, and how they changed since the file was saved.

use std::sync::Arc;

use lsp_types::{CodeLens, Command, Position, Range};
use spillscope_queries::answers::text::{self, count, percent};
use spillscope_queries::answers::{Compiled, RecordFigures, pipe_name};
use spillscope_queries::{Failure, Snapshot, Stage, Variants, binning_name, short_name};

use crate::listing::{SHOW_LISTING, Subject};
use crate::view::View;

/// Those of entry points are complete. Any other function is compiled only when its lens is resolved.
pub fn lenses(view: &View<'_>) -> Vec<CodeLens> {
    let (module, shown) = (&view.text.module, view.shown());
    let mut lenses = Vec::new();
    let saved = saved_entries(view);
    for of_entry in shown.entries.chunk_by(|a, b| a.name == b.name) {
        let Some(range) = anchor(view, &of_entry[0]) else { continue };
        let mut push = |compiled: &Compiled, title: String| {
            let title = if view.stale.is_some() { format!("{title} (stale)") } else { title };
            lenses.push(CodeLens { range, command: Some(command(view, compiled, title)), data: None });
        };
        for compiled in of_entry {
            let before = saved.iter().find(|it| (&it.name, it.target) == (&compiled.name, compiled.target));
            push(compiled, title(compiled, before.and_then(|it| it.figures())));
        }
        if let Some((first, figures)) = of_entry.iter().find_map(|it| Some((it, it.figures()?))) {
            push(first, detail(first, &figures, of_entry.len() > 1, shown.variant.as_deref()));
        }
    }
    for (index, function) in module.functions.iter().enumerate() {
        let mut targets = shown.settings.targets();
        let name = match module.entry_points.iter().find(|point| point.function == index) {
            Some(point) => {
                let entry = shown.settings.recipe.next_stage.map_or(point.entry, |next| next.after(point.entry));
                targets.retain(|gpu| entry.is_binned() && gpu.has_binning_variant());
                binning_name(&point.name)
            }
            None => function.key.to_string(),
        };
        if function.is_written && view.text.is_here(function.name_span) {
            let data = |gpu| serde_json::to_value(Subject::new(&view.text.document.uri, &name, gpu)).ok();
            let range = view.text.range(function.name_span);
            lenses.extend(targets.into_iter().map(|gpu| CodeLens { range, command: None, data: data(gpu) }));
        }
    }
    lenses.sort_by_key(|lens| lens.range.start);
    lenses
}

/// An entry point's name, or the top of the file if a preset supplies it.
fn anchor(view: &View<'_>, compiled: &Compiled) -> Option<Range> {
    let (module, span) = (&compiled.module, compiled.name_span());
    let line_start = |line: usize| Range::new(Position::new(line as u32, 0), Position::new(line as u32, 0));
    if !module.source(span.file).is_at(&view.text.document.path) {
        return module.root().is_at(&view.text.document.path).then(|| line_start(0));
    }
    Some(match view.stale {
        None => view.text.range(span),
        Some(_) => {
            let (line, today) = (module.line_of(span), view.line_map());
            line_start(today(line).unwrap_or(line.min(view.text.source().line_count() - 1)))
        }
    })
}

pub fn resolve(view: &View<'_>, subject: &Subject) -> Option<Command> {
    let is_meant = |compiled: &Arc<Compiled>| subject.target.as_deref() == Some(compiled.target.name());
    let (world, name) = (view.text.world, subject.function.as_ref()?);
    let find =
        |snapshot: &Snapshot| snapshot.named(&view.text.root, view.text.variant(), name).into_iter().find(is_meant);
    let compiled = find(world.snapshot)?;
    let before = is_edited(view).then(|| find(world.saved)?.figures()).flatten();
    let title = title(&compiled, before);
    Some(command(view, &compiled, if compiled.is_entry_point { format!("binning on {title}") } else { title }))
}

fn is_edited(view: &View<'_>) -> bool {
    let mut dirty = view.text.world.open.documents.values().filter(|document| document.is_dirty);
    dirty.any(|document| document.is_project_file() || view.text.module.ids_of(&document.path).next().is_some())
}

fn saved_entries(view: &View<'_>) -> Vec<Arc<Compiled>> {
    let analyse = || view.text.world.saved.analyse(&view.text.root, Variants::One(view.text.variant()));
    is_edited(view).then(analyse).and_then(|mut it| it.shaders.pop()).map(|shader| shader.entries).unwrap_or_default()
}

fn command(view: &View<'_>, compiled: &Compiled, title: String) -> Command {
    let subject = Subject::new(&view.text.document.uri, &compiled.name, compiled.target);
    Command::new(title, SHOW_LISTING.into(), serde_json::to_value(subject).ok().map(|argument| vec![argument]))
}

fn title(compiled: &Compiled, before: Option<RecordFigures>) -> String {
    let gpu = compiled.target;
    match (&compiled.result, compiled.figures()) {
        (_, Some(now)) if compiled.is_entry_point => {
            format!("{gpu}: {}", text::change(before.as_ref().unwrap_or(&now), &now))
        }
        (_, Some(now)) => format!("{gpu}: {}", text::change_alone(before.as_ref().unwrap_or(&now), &now)),
        (Err(failure), _) if failure.is_unsupported() => format!("{gpu}: unsupported"),
        (Err(Failure::Internal(_)), _) => format!("{gpu}: internal error"),
        _ => format!("{gpu}: no figures while `{}` has errors", short_name(&compiled.name)),
    }
}

/// What else the entry point costs, on the first target.
fn detail(compiled: &Compiled, figures: &RecordFigures, names_target: bool, variant: Option<&str>) -> String {
    let (pipe, cycles) = figures.cycles.bottleneck();
    let on = if names_target { format!(" on {}", compiled.target) } else { String::new() };
    let mut parts = vec![
        format!("{cycles} cycles of {}{on}", pipe_name(pipe)),
        format!("{} 16-bit", percent(figures.share_16_bit)),
    ];
    parts.extend(match (figures.samples, figures.dependent_reads) {
        (0, _) => None,
        (samples, 0) => Some(count(samples, "sample")),
        (samples, dependent) => Some(format!("{} ({dependent} dependent)", count(samples, "sample"))),
    });
    parts.extend((figures.varying_bytes > 0).then(|| format!("{} B of varyings", figures.varying_bytes)));
    parts.extend((figures.early_depth == Some(false)).then(|| "late depth test".into()));
    if let Some(next) = compiled.entry.next {
        parts.push(format!("feeds {}", next.name()));
    } else if compiled.entry.stage == Stage::Vertex {
        parts.push(if figures.linked == Some(true) { "linked" } else { "unlinked" }.into());
    }
    parts.extend(variant.map(|name| format!("variant {name}")));
    parts.join(", ")
}
