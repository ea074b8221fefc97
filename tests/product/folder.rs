//! A scratch folder to run the command in.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_spillscope");

/// The start of a fragment shader, three lines long.
pub const FRAGMENT: &str = "#version 300 es\nprecision highp float;\nin vec2 uv; out vec4 colour;\n";

pub fn example(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name)).unwrap()
}

pub fn fragment(rest: &str) -> String {
    format!("{FRAGMENT}{rest}\n")
}

pub struct Folder(tempfile::TempDir);

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::Builder::new().prefix("shädérs ").tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The arguments are split at spaces.
    pub fn run(&self, arguments: &str) -> Output {
        let output = Command::new(BINARY).args(arguments.split(' ')).current_dir(self.path("")).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The records for the a630, which must all be figures.
    pub fn records(&self, arguments: &str) -> Vec<Value> {
        let output = self.run(&format!("stats --format json --code --target a630 {arguments}"));
        assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
        output.json()
    }

    pub fn record(&self, arguments: &str) -> Value {
        let mut records = self.records(arguments);
        assert_eq!(records.len(), 1);
        records.remove(0)
    }
}
