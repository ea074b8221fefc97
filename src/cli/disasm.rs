//! `spillscope disasm`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use spillscope_queries::Gpu;
use spillscope_queries::answers::{Word, WordView};

use super::asm::{BYTES_SHOWN, beside_bytes, field_lines};
use super::output::{self, BAD, paint};
use super::stats::Format;
use super::{Outcome, Status, options};

#[derive(Args)]
pub struct Disasm {
    /// Raw machine code
    file: PathBuf,
    /// The GPU that it is for
    #[arg(long, short, value_name = "GPU")]
    target: String,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Add each instruction's bit fields
    #[arg(long)]
    fields: bool,
}

#[derive(Serialize)]
struct Decoded {
    #[serde(flatten)]
    word: WordView,
    /// What encoding the decoded word gives, or nothing if it cannot be.
    reencoded: Option<String>,
}

impl Disasm {
    pub fn run(self) -> Outcome {
        let gpu = options::target(&self.target)?;
        let code = output::read(&self.file)?;
        let words = gpu.decode(&code);
        match self.format {
            Format::Json => output::print_plain(&json(gpu, &code, &words))?,
            Format::Text => output::print(&text(&code, &words, self.fields))?,
        };
        Ok(if words.iter().any(|word| word.problem.is_some()) { Status::Failure } else { Status::Success })
    }
}

fn json(gpu: Gpu, code: &[u8], words: &[Word]) -> String {
    let whole = gpu.reencode(code).ok().filter(|again| again.len() == code.len());
    output::json_lines(words.iter().map(|word| {
        let alone = || gpu.reencode(WordView::bytes_of(word, code)).ok().map(hex::encode);
        let reencoded = whole.as_ref().map(|whole| hex::encode(WordView::bytes_of(word, whole))).or_else(alone);
        Decoded { word: WordView::new(word, code), reencoded }
    }))
}

fn text(code: &[u8], words: &[Word], fields: bool) -> String {
    let width = 2 * words.iter().map(|word| BYTES_SHOWN.min(word.length as usize)).max().unwrap_or(0);
    let of_word = |word: &Word| {
        let mut lines: Vec<_> = field_lines(&word.fields).filter(|_| fields).collect();
        for operation in &word.operations {
            lines.push(operation.text.clone());
            lines.extend(field_lines(&operation.fields).filter(|_| fields));
        }
        lines.extend(word.problem.iter().map(|problem| paint(BAD, format!("; invalid: {problem}"))));
        beside_bytes(word.offset, WordView::bytes_of(word, code), width, &lines)
    };
    words.iter().map(of_word).collect()
}
