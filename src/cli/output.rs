//! Where results and remarks go: standard output, standard error, and files that are written whole or not at all.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::{Error, Outcome, Status};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const SOURCE: Style = AnsiColor::Cyan.on_default();

/// The colours are taken out again wherever the output is not a terminal.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn print(text: &str) -> Outcome {
    let mut stdout = anstream::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    Ok(stdout.flush().map(|()| Status::Success)?)
}

/// For text that has no colours to take out.
pub fn print_plain(text: &str) -> Outcome {
    Ok(io::stdout().lock().write_all(text.as_bytes()).map(|()| Status::Success)?)
}

pub fn json_lines(values: impl IntoIterator<Item = impl Serialize>) -> String {
    values.into_iter().filter_map(|value| serde_json::to_string(&value).ok()).map(|line| line + "\n").collect()
}

/// Nothing more can be said if standard error is closed.
pub fn remark(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn note(text: &str) {
    remark(&format!("{}: {text}\n", paint(BOLD, "note")));
}

pub fn complain(status: Status, text: &str) -> Status {
    remark(&format!("{}: {text}\n", paint(BAD, "error")));
    status
}

/// A path from the working folder, if it lies below that.
pub fn short_path(path: &str) -> String {
    static HERE: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());
    let short = Path::new(path).strip_prefix(&*HERE).unwrap_or(Path::new(path));
    short.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()).into())
}

/// A file's new contents, written beside it and not yet in its place.
pub struct Staged {
    file: std::fs::File,
    /// None for a device or a pipe, which is written directly, as renaming over it would replace it.
    temporary: Option<tempfile::TempPath>,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, contents: &[u8]) -> Result<Self, Error> {
        let open = || {
            if path.metadata().is_ok_and(|found| !found.is_file()) {
                return Ok((std::fs::File::create(path)?, None));
            }
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            std::fs::create_dir_all(folder)?;
            let made = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
            let (file, temporary) = made.into_parts();
            Ok((file, Some(temporary)))
        };
        let (file, temporary) = open().map_err(|error| cannot_write(path, &error))?;
        let mut staged = Self { file, temporary, path: path.to_owned() };
        staged.append(contents).map(|()| staged)
    }

    pub fn append(&mut self, contents: &[u8]) -> Result<(), Error> {
        self.file.write_all(contents).map_err(|error| cannot_write(&self.path, &error))
    }

    pub fn commit(self) -> Result<(), Error> {
        drop(self.file);
        let Some(temporary) = self.temporary else { return Ok(()) };
        temporary.persist(&self.path).map_err(|failed| cannot_write(&self.path, &failed.error))
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    format!("cannot write `{}`: {error}", path.display()).into()
}

pub fn write(path: &Path, contents: &[u8]) -> Result<(), Error> {
    Staged::new(path, contents)?.commit()
}

/// A bar on a terminal, once the work has taken long enough to need one.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    const PATIENCE: Duration = Duration::from_millis(300);

    pub fn new(files: usize) -> Self {
        let style = || ProgressStyle::with_template("{bar:32} {pos}/{len} files").ok();
        let wanted = files > 1 && io::stderr().is_terminal();
        Self(wanted.then(style).flatten().map(|style| ProgressBar::new(files as u64).with_style(style)))
    }

    /// Keeps the bar out of the way of what `print` prints.
    pub fn around<T>(&self, files_done: usize, print: impl FnOnce() -> T) -> T {
        let Some(bar) = self.0.as_ref().filter(|bar| bar.elapsed() > Self::PATIENCE) else { return print() };
        bar.set_position(files_done as u64);
        bar.suspend(print)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
