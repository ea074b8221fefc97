//! Lines text up in columns.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::output::{BOLD, paint};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

#[derive(Clone, Default)]
pub struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub fn styled(style: Style, text: impl ToString) -> Self {
        Self { text: text.to_string(), style }
    }

    pub fn plain(text: impl ToString) -> Self {
        Self::styled(Style::new(), text)
    }
}

pub struct Table {
    columns: Vec<(&'static str, Align)>,
    /// The last cell of a row that is short runs on over the remaining columns.
    rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new(columns: impl IntoIterator<Item = (&'static str, Align)>) -> Self {
        Self { columns: columns.into_iter().collect(), rows: Vec::new() }
    }

    pub fn push(&mut self, row: Vec<Cell>) {
        self.rows.push(row);
    }

    /// Columns that are empty throughout are left out.
    pub fn render(&self) -> String {
        let runs_on = |row: &[Cell], column: usize| row.len() < self.columns.len() && column + 1 == row.len();
        let width = |column: usize| {
            let cells = self.rows.iter().filter(|row| !runs_on(row, column)).filter_map(|row| row.get(column));
            let widest = cells.map(|cell| cell.text.width()).max().filter(|&widest| widest > 0);
            widest.map(|widest| widest.max(self.columns[column].0.width()))
        };
        let widths: Vec<_> = (0..self.columns.len()).map(width).collect();
        let header: Vec<_> = self.columns.iter().map(|(title, _)| Cell::styled(BOLD, title)).collect();

        let mut text = String::new();
        for row in std::iter::once(&header).chain(&self.rows).filter(|_| !self.rows.is_empty()) {
            let mut line = String::new();
            for (column, cell) in row.iter().enumerate() {
                let Some(width) = runs_on(row, column).then_some(0).or(widths[column]) else { continue };
                let padding = " ".repeat(width.saturating_sub(cell.text.width()));
                let painted = if cell.text.is_empty() { String::new() } else { paint(cell.style, &cell.text) };
                line += &match self.columns[column].1 {
                    Align::Left => format!("{painted}{padding}  "),
                    Align::Right => format!("{padding}{painted}  "),
                };
            }
            text.extend([line.trim_end(), "\n"]);
        }
        text
    }
}
