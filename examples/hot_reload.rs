//! Recompiles a folder's shaders as they are saved, as an engine would: `cargo run --example hot_reload examples`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use spillscope::{Compiler, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name a folder of shaders")?;
    let mut compiler = Compiler::new(Options::new().target("a630".parse()?));
    let mut loaded: HashMap<PathBuf, Vec<Vec<u8>>> = HashMap::new();
    loop {
        let was_saved = !compiler.reload().is_empty();
        for entry in std::fs::read_dir(&folder)? {
            let path = entry?.path();
            let is_shader = path
                .extension()
                .is_some_and(|extension| ["vert", "frag", "comp", "wgsl"].iter().any(|known| extension == *known));
            if !is_shader || !was_saved && loaded.contains_key(&path) {
                continue;
            }
            // Asking about a shader that the save did not touch costs next to nothing.
            let compilation = compiler.compile(&path);
            let code: Vec<_> = compilation.programs().iter().map(|program| program.code().to_vec()).collect();
            if loaded.get(&path) != Some(&code) || compilation.has_errors() {
                compilation.diagnostics().iter().for_each(|diagnostic| println!("{diagnostic}"));
                for program in compilation.programs() {
                    println!(
                        "{}: loaded {} bytes, in {} registers",
                        path.display(),
                        program.code().len(),
                        program.figures().registers
                    );
                }
            }
            loaded.insert(path, code);
        }
        std::thread::sleep(Duration::from_millis(200));
    }
}
