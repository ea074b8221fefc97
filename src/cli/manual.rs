//! `spillscope completions` and `spillscope man`, both made from the commands' own help.

use std::path::PathBuf;

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Arguments, Outcome, Status, output};

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "spillscope", &mut script);
        output::print_plain(&String::from_utf8_lossy(&script))
    }
}

#[derive(Args)]
pub struct Man {
    /// Where to write spillscope.1, and a page for each command
    folder: PathBuf,
}

impl Man {
    pub fn run(self) -> Outcome {
        std::fs::create_dir_all(&self.folder)?;
        clap_mangen::generate_to(Arguments::command(), &self.folder)?;
        Ok(Status::Success)
    }
}
