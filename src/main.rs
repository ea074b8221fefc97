//! The `spillscope` command.

mod cli;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let arguments = cli::Arguments::parse();
    spillscope_queries::quiet_panics();
    // The main thread's stack is the system's choice, and too small for the deepest nesting that is accepted.
    let worker = std::thread::Builder::new().stack_size(spillscope_queries::STACK_BYTES).spawn(|| cli::run(arguments));
    worker.ok().and_then(|worker| worker.join().ok()).unwrap_or(cli::Status::Misuse).into()
}
