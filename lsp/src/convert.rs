//! Between bytes and the protocol's positions, which count UTF-16 code units.

use lsp_types::{Position, Range};
use spillscope_queries::{Location, Source};

pub fn position(source: &Source, offset: usize) -> Position {
    let (line, before) = source.split_at(offset);
    Position::new(line as u32, before.encode_utf16().count() as u32)
}

pub fn range(at: &Location) -> Range {
    Range::new(position(&at.source, at.range.start), position(&at.source, at.range.end))
}

/// A position past the end of its line stands for that end.
pub fn offset(source: &Source, position: Position) -> usize {
    let line = source.line_range(position.line as usize);
    let mut units = 0;
    let within = source.text[line.clone()].char_indices().find(|(_, letter)| {
        units += letter.len_utf16();
        units > position.character as usize
    });
    within.map_or(line.end, |(at, _)| line.start + at)
}

pub fn line_end(source: &Source, line: usize) -> Position {
    position(source, source.line_range(line).end)
}
