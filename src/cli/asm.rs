//! `spillscope asm`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use spillscope_queries::answers::text::{excerpt, summary};
use spillscope_queries::answers::{Code, Compiled, Field, Message, Row};
use spillscope_queries::{FileId, Link};

use super::batch::{self, Unit};
use super::options::Options;
use super::output::{self, BOLD, DIM, SOURCE, WARN, paint};
use super::{Outcome, Status, snippets};

#[derive(Args)]
pub struct Asm {
    /// The shader
    file: PathBuf,
    /// List this function, compiled alone, in place of the entry points
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Add each instruction's bit fields
    #[arg(long)]
    fields: bool,
    #[command(flatten)]
    options: Options,
}

/// Bytes beyond these go on a line of their own.
pub const BYTES_SHOWN: usize = 12;
const LONGEST_SOURCE_LINE: usize = 140;

impl Asm {
    pub fn run(self) -> Outcome {
        let work = |unit: Unit<'_>| (self.listings(&unit), failures(&unit));
        batch::compile(std::slice::from_ref(&self.file), &self.options, work, |(listings, failures)| {
            let status = report(&failures);
            match (listings.is_empty() && failures.is_empty(), &self.function) {
                (true, Some(name)) => Err(format!("`{}` has no function `{name}`", self.file.display()).into()),
                (true, None) => {
                    Err(format!("`{}` has no entry point: name a `--function`", self.file.display()).into())
                }
                _ => output::print(&listings).map(|_| status),
            }
        })
    }

    fn listings(&self, unit: &Unit<'_>) -> String {
        let mut text = String::new();
        for shader in unit.analysis.shaders.iter().filter(|shader| shader.failure().is_none()) {
            let variant = shader.variant.as_deref();
            let programs = self.function.as_ref().map_or(shader.entries.clone(), |name| {
                let functions = shader.module.functions.iter().enumerate();
                let named =
                    functions.filter(|(_, it)| it.key == name || spillscope_queries::short_name(&it.key) == name);
                named.flat_map(|(index, _)| unit.workspace.alone(&unit.input.path, variant, index)).collect()
            });
            for compiled in &programs {
                match &compiled.result {
                    Ok(_) => text += &listing(compiled, &unit.input.name(), variant, self.fields),
                    Err(_) if compiled.is_entry_point => {}
                    Err(failure) => {
                        text += &snippets::render(&Message::of_failure(&shader.module, failure, compiled.name_span()))
                    }
                }
            }
        }
        text
    }
}

/// The messages that say why something has no machine code.
pub fn failures(unit: &Unit<'_>) -> Vec<Message> {
    let analysis = &unit.analysis;
    let any_failed = |shader: &spillscope_queries::answers::Shader| {
        shader.failure().is_some() || shader.entries.iter().any(|compiled| compiled.result.is_err())
    };
    if analysis.problem.is_none() && !analysis.shaders.iter().any(any_failed) {
        return Vec::new();
    }
    let mut messages = analysis.messages();
    messages.retain(|message| message.code != Code::Budget && snippets::status(message) != Status::Success);
    messages
}

/// Prints messages on standard error.
pub fn report(messages: &[Message]) -> Status {
    output::remark(&messages.iter().map(snippets::render).collect::<String>());
    messages.iter().map(snippets::status).max().unwrap_or_default()
}

fn listing(compiled: &Compiled, file: &str, variant: Option<&str>, fields: bool) -> String {
    let (gpu, listing) = (compiled.target, compiled.listing());
    let link = match &compiled.link {
        Link::Linked { partner, .. } => format!(", linked with {partner}"),
        _ if compiled.figures().is_some_and(|figures| figures.linked.is_some()) => ", unlinked".into(),
        _ => String::new(),
    };
    let kind = if compiled.is_entry_point { compiled.entry.stage.name() } else { "compiled alone" };
    let variant = variant.map(|name| format!(", variant {name}")).unwrap_or_default();
    let title = format!("; {file}: {} ({kind}{variant}{link}) on {gpu}, {}", compiled.name, gpu.description().gpu);
    let mut text = paint(BOLD, title) + "\n";
    let figures = compiled.figures().map(|figures| summary(&figures));
    for line in figures.iter().chain(&listing.header) {
        let _ = writeln!(text, "{}", paint(DIM, format!("; {line}")));
    }
    let width = 2 * listing.rows.iter().map(|row| row.bytes.len().min(BYTES_SHOWN)).max().unwrap_or(0).max(3);
    let columns =
        format!("offset  {:width$}   live  instruction (live: in {})", "bytes", gpu.description().register_unit);
    let _ = writeln!(text, "\n{}", paint(DIM, columns));

    let (mut line_above, mut in_preamble) = (None, false);
    for row in &listing.rows {
        let is_preamble = row.instructions().next().map_or(in_preamble, |first| first.in_preamble());
        if std::mem::replace(&mut in_preamble, is_preamble) != is_preamble {
            let part = if is_preamble { "; preamble: runs once for each draw or dispatch" } else { "; main part" };
            let _ = writeln!(text, "{}", paint(BOLD, part));
            line_above = None;
        }
        let mut lines: Vec<_> = row
            .emitted
            .iter()
            .filter_map(|it| compiled.place(it.origin).primary(&compiled.module))
            .map(|span| (span.file, compiled.module.line_of(span)))
            .collect();
        lines.sort_unstable();
        lines.dedup();
        for &line in lines.iter().filter(|&&line| Some(line) != line_above) {
            text += &source_line(compiled, line);
        }
        line_above = lines.last().copied().or(line_above);
        text += &code_lines(compiled, row, width, fields);
    }
    text + "\n"
}

fn source_line(compiled: &Compiled, (file, line): (FileId, usize)) -> String {
    let source = compiled.module.source(file);
    let name = if file == FileId::ROOT { String::new() } else { format!("{}:", source.file_name()) };
    paint(SOURCE, format!("; {name}{}: {}", line + 1, excerpt(source.line(line), LONGEST_SOURCE_LINE))) + "\n"
}

fn code_lines(compiled: &Compiled, row: &Row, width: usize, fields: bool) -> String {
    let limit = compiled.program().map_or(u32::MAX, |program| program.pressure.limit_bytes);
    let mut right = Vec::new();
    right.extend(field_lines(&row.word.fields).filter(|_| fields).map(|line| format!("       {line}")));
    for instruction in row.instructions() {
        let bytes = instruction.emitted.live_bytes;
        let live = format!("{:>5}", compiled.target.whole_registers(bytes));
        let live = if bytes >= limit { paint(WARN, live) } else { live };
        right.push(format!("{live}  {}", instruction.operation.text));
        right
            .extend(field_lines(&instruction.operation.fields).filter(|_| fields).map(|line| format!("       {line}")));
    }
    beside_bytes(row.word.offset, &row.bytes, width, &right)
}

/// Lays out a word's offset and bytes to the left of its lines.
pub fn beside_bytes(offset: u32, bytes: &[u8], width: usize, lines: &[String]) -> String {
    let chunks: Vec<_> =
        bytes.chunks(if bytes.len() > BYTES_SHOWN { 8 } else { BYTES_SHOWN }).map(hex::encode).collect();
    let line = |index: usize| {
        let offset = if index == 0 { format!("{offset:04x}") } else { String::new() };
        let left = format!("{offset:>6}  {:width$}", chunks.get(index).map_or("", String::as_str));
        match lines.get(index) {
            Some(right) => format!("{}  {right}\n", paint(DIM, left)),
            None => paint(DIM, left.trim_end()) + "\n",
        }
    };
    (0..chunks.len().max(lines.len())).map(line).collect()
}

pub fn field_lines(fields: &[Field]) -> impl Iterator<Item = String> {
    fields.iter().map(|field| {
        let line =
            format!("  {:>14}  {:<16} {:#6x}  {}", field.bits.to_string(), field.name, field.value, field.meaning);
        paint(DIM, line.trim_end())
    })
}
