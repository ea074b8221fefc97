//! Hovers: a function's figures, what became of a variable, and an expression's instructions bit by bit.

use std::sync::Arc;

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};
use spillscope_queries::answers::text::{self, count, excerpt, line_summary, list, percent, spaced_hex};
use spillscope_queries::answers::{Compiled, Fate, Field, Held, Instruction, Pipe, RecordFigures, pipe_name};
use spillscope_queries::navigation::SymbolKind;
use spillscope_queries::{FileKind, Span};

use crate::markdown::{block, code, table};
use crate::view::View;

/// How many of an expression's instructions are listed on each target, and how many of those with their fields.
const MOST_INSTRUCTIONS: usize = 16;
const MOST_WITH_FIELDS: usize = 4;
const MOST_REGISTERS: usize = 6;
const FIELDS_WIDTH: usize = 84;

pub fn hover(view: &View<'_>, position: Position) -> Option<Hover> {
    let (module, cursor) = (&view.text.module, view.text.cursor(position));
    let navigation = module.language.navigation();
    let symbol = navigation.and_then(|it| it.symbol_at(cursor));
    let typed = || navigation?.type_at(cursor);
    let described = symbol.as_ref().map(|symbol| (symbol.at, symbol.detail.clone())).or_else(typed);
    let language = if FileKind::of(&view.text.root) == Some(FileKind::Wgsl) { "wgsl" } else { "glsl" };

    let mut span = described.as_ref().map(|(span, _)| *span);
    let mut sections: Vec<_> = described.iter().map(|(_, detail)| block(language, detail)).collect();
    if let Some(function) =
        module.function_at(cursor).filter(|&it| spillscope_queries::contains(module.functions[it].name_span, cursor))
    {
        let entries: Vec<_> = view.current.entries.iter().filter(|it| it.function == function).cloned().collect();
        sections.extend(figures(&if entries.is_empty() { view.alone(function) } else { entries }));
    } else {
        let programs = view.programs_at(cursor);
        let variable = symbol.filter(|symbol| symbol.kind == SymbolKind::Variable).and_then(|symbol| symbol.definition);
        sections.extend(variable.and_then(|variable| fates(&programs, variable)));
        sections.extend(programs.first().and_then(|compiled| late_depth(compiled, cursor)));
        for compiled in &programs {
            let Some((expression, instructions)) = compiled.instructions_at(cursor) else { continue };
            span.get_or_insert(expression);
            sections.push(machine_code(compiled, expression, &instructions));
        }
    }
    let contents =
        HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value: sections.join("\n\n---\n\n") });
    (!sections.is_empty()).then(|| Hover { contents, range: span.map(|span| view.text.range(span)) })
}

/// A column for each target, and whose driver each models.
fn figures(programs: &[Arc<Compiled>]) -> Option<String> {
    let columns: Vec<_> = programs.iter().filter_map(|compiled| Some((compiled, compiled.figures()?))).collect();
    let (first, _) = columns.first()?;
    let row = |title: &str, cell: &dyn Fn(&Compiled, &RecordFigures) -> String| {
        std::iter::once(title.to_owned())
            .chain(columns.iter().map(|(compiled, figures)| cell(compiled, figures)))
            .collect()
    };
    let mut rows: Vec<Vec<String>> = vec![
        row(if first.is_entry_point { "" } else { "compiled alone" }, &|it, _| it.target.to_string()),
        row("instructions", &|_, it| it.instructions.to_string()),
        row("registers", &|compiled, it| format!("{} ({})", it.registers, compiled.target.description().register_unit)),
        row("occupancy", &|compiled, it| match compiled.next_step() {
            Some((registers, next)) => format!("{} ({} at {registers})", percent(it.occupancy), percent(next)),
            None => percent(it.occupancy),
        }),
        row("spills, fills", &|_, it| format!("{}, {}", it.spills, it.fills)),
    ];
    rows.extend(Pipe::ALL.map(|pipe| {
        row(&format!("cycles of {}", pipe_name(pipe)), &|_, it| {
            let cycles = it.cycles.by_pipe().find(|(each, _)| *each == pipe).unwrap_or((pipe, Default::default())).1;
            if it.cycles.bottleneck().0 == pipe { format!("**{cycles}**") } else { cycles.to_string() }
        })
    }));
    rows.push(row("16-bit arithmetic", &|_, it| percent(it.share_16_bit)));
    rows.push(row("samples, dependent", &|_, it| format!("{}, {}", it.samples, it.dependent_reads)));
    rows.push(row("bytes of varyings", &|_, it| it.varying_bytes.to_string()));

    let mut paragraphs =
        vec![table(&rows), "Cycles span the shortest and the longest path; the likely bottleneck is bold.".into()];
    let late: Vec<_> =
        first.late_depth().iter().map(|late| format!("{} at {}", late.cause.phrase(), place(first, late.at))).collect();
    paragraphs.extend((!late.is_empty()).then(|| format!("Early depth testing is lost to {}.", list(&late))));
    let models: Vec<_> =
        columns.iter().map(|(it, _)| format!("{} models {}", it.target, it.target.description().driver)).collect();
    paragraphs.push(format!("{}. The code is spillscope's own, not a vendor driver's.", models.join("; ")));
    Some(paragraphs.join("\n\n"))
}

fn place(compiled: &Compiled, span: Span) -> String {
    let at = compiled.module.locate(span);
    if span.file == spillscope_queries::FileId::ROOT {
        format!("line {}", at.line() + 1)
    } else {
        code(&at.to_string())
    }
}

/// A line for each target.
fn fates(programs: &[Arc<Compiled>], variable: Span) -> Option<String> {
    let is_local = programs.first()?.module.function_at(variable).is_some();
    let line = |compiled: &Arc<Compiled>| {
        let fate = match compiled.fate_of(variable)? {
            Fate::FoldedAway if !is_local => return None,
            Fate::FoldedAway => {
                "folded away: it is constant, unused, or worked out within the instructions that use it".into()
            }
            Fate::Preamble => "moved to the preamble, which runs once for each draw or dispatch".into(),
            Fate::Shared { registers } => {
                format!("the same in every thread, so the wave keeps one copy, in shared `{}`", registers.join("`, `"))
            }
            Fate::Scratch { bytes } => format!("indexed at run time, so its {bytes} bytes live in scratch memory"),
            Fate::InRegisters(held) => in_registers(compiled, &held),
        };
        Some(format!("- **{}**: {fate}", compiled.target))
    };
    let lines: Vec<_> = programs.iter().filter_map(line).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

/// ``3 × 32-bit (6 registers) in `r4`, `r5` and `r6`, live from line 8 to line 12``.
fn in_registers(compiled: &Compiled, held: &Held) -> String {
    let widths: Vec<_> = held.lane_bits.iter().map(|bits| format!("{bits}-bit")).collect();
    let lanes = match held.lane_bits[..] {
        [bits] => format!("{} × ", held.bytes * 8 / u32::from(bits)),
        _ => String::new(),
    };
    let part = if held.is_part { "part of a value of " } else { "" };
    let mut text = format!("{part}{lanes}{} ({})", list(&widths), text::registers(compiled.target, held.bytes));
    let mut names: Vec<_> = held.registers.iter().take(MOST_REGISTERS).map(|name| code(name)).collect();
    names.extend((held.registers.len() > names.len()).then(|| format!("{} more", held.registers.len() - names.len())));
    text.extend((!names.is_empty()).then(|| format!(" in {}", list(&names))));
    let live = held.live.map(|(from, to)| [from, Span { start: to.end, ..to }].map(|span| place(compiled, span)));
    text.extend(live.map(
        |[from, to]| if from == to { format!(", live on {from}") } else { format!(", live from {from} to {to}") },
    ));
    text + if held.spilled { ", **spilled**" } else { "" }
}

fn late_depth(compiled: &Compiled, cursor: Span) -> Option<String> {
    let line = |span: Span| (span.file, compiled.module.line_of(span));
    let late = compiled.late_depth().into_iter().find(|late| line(late.at) == line(cursor))?;
    Some(format!(
        "Early depth testing is lost to {} on this line, so hidden fragments may be shaded too.",
        late.cause.phrase()
    ))
}

fn machine_code(compiled: &Compiled, expression: Span, instructions: &[Instruction<'_>]) -> String {
    let (gpu, module) = (compiled.target, &compiled.module);
    let own: u32 = instructions.iter().filter(|it| !it.in_preamble()).map(|it| u32::from(it.emitted.count)).sum();
    let in_preamble = instructions.iter().filter(|it| it.in_preamble()).count();
    let within = compiled.instructions_within(expression);
    let mut costs: Vec<_> = (own > 0 || in_preamble == 0).then(|| count(own, "instruction")).into_iter().collect();
    costs.extend((in_preamble > 0).then(|| format!("{} in the preamble", count(in_preamble, "instruction"))));
    costs.extend((within > own).then(|| format!("{within} with its operands")));
    let source = code(&excerpt(module.locate(expression).text(), 48));
    let mut paragraphs = vec![format!("**{gpu}**: {source} takes {}", costs.join(", "))];

    let mut lines = Vec::new();
    let shown = &instructions[..instructions.len().min(MOST_INSTRUCTIONS)];
    let mut with_fields = MOST_WITH_FIELDS;
    for in_word in shown.chunk_by(|a, b| std::ptr::eq(a.row, b.row)) {
        lines.extend(word(in_word, with_fields > 0));
        with_fields = with_fields.saturating_sub(in_word.len());
    }
    lines
        .extend((instructions.len() > shown.len()).then(|| format!("; and {} more", instructions.len() - shown.len())));
    paragraphs.push(block("asm", &lines.join("\n")));
    let cost = compiled.lines().get(&(expression.file, module.line_of(expression)));
    paragraphs.extend(cost.map(|cost| format!("The line: {}.", line_summary(cost))));
    paragraphs.join("\n\n")
}

/// `own` are the expression's instructions in one word. In a bundle their neighbours are shown too.
fn word(own: &[Instruction<'_>], with_fields: bool) -> Vec<String> {
    let row = own[0].row;
    let fields = |fields: &[Field]| if with_fields { field_lines(fields) } else { Vec::new() };
    let bytes = format!("{:04x}: {}", row.word.offset, spaced_hex(&row.bytes));
    if row.word.operations.len() == 1 && row.word.operations[0].unit.is_none() {
        let first = format!("{}    ; {bytes}", own[0].operation.text);
        return [vec![first], fields(&row.word.fields), fields(&own[0].operation.fields)].concat();
    }
    let mut lines = vec![format!("; bundle {bytes}")];
    lines.extend(fields(&row.word.fields));
    for operation in &row.word.operations {
        if own.iter().any(|it| std::ptr::eq(it.operation, operation)) {
            lines.push(format!(
                "{}{}",
                operation.text,
                operation.unit.map(|unit| format!("    ; unit {unit}")).unwrap_or_default()
            ));
            lines.extend(fields(&operation.fields));
        } else {
            lines.push(format!("; beside it: {}", operation.text));
        }
    }
    lines
}

/// As many fields to a line as fit, each as `name[bits]=value (meaning)`.
fn field_lines(fields: &[Field]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for field in fields {
        let meaning = if field.meaning.is_empty() { String::new() } else { format!(" ({})", field.meaning) };
        let value = if field.value < 10 { field.value.to_string() } else { format!("{:#x}", field.value) };
        let text = format!("{}[{}]={value}{meaning}", field.name, field.bits);
        match lines.last_mut().filter(|line| line.len() + text.len() < FIELDS_WIDTH) {
            Some(line) => line.extend(["  ", &text]),
            None => lines.push(format!("  ; {text}")),
        }
    }
    lines
}
