//! What the page shows of one entry point. `page/common.js` declares the same types.
//!
//! The files are laid end to end, and a line is an index into all of them.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;
use spillscope_queries::answers::{Compiled, Field, Record, Row, Shader};
use spillscope_queries::{FileId, Source};

use crate::cli::output::short_path;

#[derive(Serialize)]
pub struct Detail {
    files: Vec<File>,
    messages: Vec<Note>,
    programs: Vec<Code>,
}

#[derive(Serialize)]
struct File {
    path: String,
    lines: Vec<String>,
}

#[derive(Serialize)]
struct Note {
    level: &'static str,
    text: String,
    notes: Vec<String>,
    target: Option<&'static str>,
    line: Option<usize>,
}

#[derive(Serialize)]
struct Code {
    target: &'static str,
    header: Vec<String>,
    /// A line, its pressure, and its instructions.
    costs: Vec<(usize, Option<u32>, u32)>,
    /// The most registers at each occupancy.
    steps: Vec<(u32, f64)>,
    /// The most registers that can be live without spilling.
    limit: f64,
    words: Vec<Word>,
    /// Each distinct bit field: its name, bits, value and meaning.
    fields: Vec<[String; 4]>,
}

#[derive(Serialize)]
struct Word {
    offset: u32,
    bytes: String,
    preamble: bool,
    operations: Vec<Operation>,
}

#[derive(Serialize)]
struct Operation {
    text: String,
    live: f64,
    /// The line of its expression first, then those of the calls around it.
    lines: Vec<usize>,
    /// Its own, then those of its bundle.
    fields: Vec<usize>,
}

/// The files that are shown, each with the index of its first line.
struct Layout(Vec<(Arc<Source>, usize)>);

impl Layout {
    fn line(&self, source: &Source, line: usize) -> Option<usize> {
        self.0.iter().find(|(shown, _)| shown.path == source.path).map(|(_, first)| first + line)
    }
}

impl Detail {
    pub fn of(shader: &Shader, records: &[Record]) -> Self {
        let entry = records[0].entry.as_ref();
        let is_shown = |compiled: &&Arc<Compiled>| Some(&compiled.name) == entry && shader.failure().is_none();
        let programs: Vec<_> = shader.entries.iter().filter(is_shown).collect();
        let mut messages = shader.messages();
        messages.retain(|message| message.entry.is_none() || message.entry.as_ref() == entry);

        let (mut layout, mut lines) = (Layout(Vec::new()), 0);
        for (id, source) in (0..).map(FileId).zip(&shader.module.files) {
            let has_code = programs.iter().any(|compiled| compiled.lines().keys().any(|&(file, _)| file == id));
            let has_message = messages.iter().any(|message| message.at.source.path == source.path);
            if (id == FileId::ROOT || has_code || has_message) && layout.line(source, 0).is_none() {
                layout.0.push((source.clone(), lines));
                lines += source.line_count();
            }
        }
        let file = |(source, _): &(Arc<Source>, usize)| File {
            path: short_path(&source.path),
            lines: (0..source.line_count()).map(|line| source.line(line).to_owned()).collect(),
        };
        let note = |message: spillscope_queries::answers::Message| Note {
            level: message.code.level().name(),
            line: layout.line(&message.at.source, message.at.line()),
            target: message.target.map(|gpu| gpu.name()),
            text: message.text,
            notes: message.notes,
        };
        Self {
            files: layout.0.iter().map(file).collect(),
            programs: programs.iter().filter_map(|compiled| Code::of(compiled, &layout)).collect(),
            messages: messages.into_iter().map(note).collect(),
        }
    }
}

impl Code {
    fn of(compiled: &Compiled, layout: &Layout) -> Option<Self> {
        let (program, listing) = (compiled.program()?, compiled.listing());
        let of_file = |(source, first): &(Arc<Source>, usize)| {
            let first = *first;
            compiled
                .lines_in(source.path.as_ref().as_ref())
                .into_iter()
                .map(move |(line, cost)| (first + line, cost.pressure, cost.instructions))
        };
        let mut code = Self {
            target: compiled.target.name(),
            header: listing.header.clone(),
            costs: layout.0.iter().flat_map(of_file).collect(),
            steps: program.occupancy.steps.clone(),
            limit: compiled.target.registers(program.pressure.limit_bytes),
            words: Vec::new(),
            fields: Vec::new(),
        };
        let mut known = HashMap::new();
        let mut intern = |field: &Field| {
            let shown = [field.name.clone(), field.bits.to_string(), field.value.to_string(), field.meaning.clone()];
            *known.entry(shown).or_insert_with_key(|shown| {
                code.fields.push(shown.clone());
                code.fields.len() - 1
            })
        };
        let words = listing.rows.iter().map(|row| Word::of(compiled, row, layout, &mut intern)).collect();
        Some(Self { words, ..code })
    }
}

impl Word {
    fn of(compiled: &Compiled, row: &Row, layout: &Layout, intern: &mut impl FnMut(&Field) -> usize) -> Self {
        let module = &compiled.module;
        let operations = row.instructions().map(|instruction| {
            let spans = compiled.place(instruction.emitted.origin).spans();
            let mut lines: Vec<_> =
                spans.filter_map(|span| layout.line(module.source(span.file), module.line_of(span))).collect();
            lines.dedup();
            Operation {
                text: instruction.operation.text.clone(),
                live: compiled.target.registers(instruction.emitted.live_bytes),
                lines,
                fields: instruction.operation.fields.iter().chain(&row.word.fields).map(&mut *intern).collect(),
            }
        });
        let preamble = row.instructions().any(|instruction| instruction.in_preamble());
        Self { offset: row.word.offset, bytes: hex::encode(&row.bytes), preamble, operations: operations.collect() }
    }
}
