//! Finds a shader that includes a file, so that the file can be analysed where it makes sense.

use std::path::{Path, PathBuf};

use crate::answers::Shader;
use crate::files::{Contents, normalise};
use crate::front::FileKind;
use crate::settings::Settings;
use crate::workspace::{Snapshot, Workspace};

/// How far a search goes: the entries of folders that it looks at, and the shaders that it parses.
const MOST_ENTRIES: usize = 20_000;
const MOST_PARSED: usize = 200;

/// Whether a search for shaders goes into this entry. Hidden folders and installed packages are left out.
pub fn is_searched(entry: &walkdir::DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !name.starts_with('.') && name != "node_modules"
}

impl Snapshot {
    /// Whether `host` is a whole shader that reads `file`.
    pub fn is_included_by(&self, file: &Path, host: &Path, variant: Option<&str>) -> bool {
        let file = normalise(file);
        self.module(host, variant)
            .is_some_and(|it| !Shader::is_include_module(&it) && it.ids_of(&file).next().is_some())
    }

    /// Searches the disk, nearest first: the file's folder, and then its project, or else `fallback`, or else the
    /// folder above.
    pub fn find_includer(&self, file: &Path, fallback: Option<&Path>) -> Option<PathBuf> {
        let file = normalise(file);
        let (folder, name) = (file.parent()?, file.file_name()?.to_str()?);
        let project = self.project_file(folder).and_then(|project| project.parent().map(Path::to_owned));
        let outer = project.as_deref().or(fallback.filter(|root| file.starts_with(root))).or(folder.parent())?;
        let walk = |root: &Path| {
            let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_searched);
            let entries =
                entries.take(MOST_ENTRIES).inspect(|_| salsa::Database::unwind_if_revision_cancelled(&self.db));
            entries.flatten().map(walkdir::DirEntry::into_path)
        };
        let near = walk(folder).chain(walk(outer).filter(|path| !path.starts_with(folder)));
        let shaders = near.filter(|path| *path != file && FileKind::of(path) == Some(FileKind::Glsl));

        // A shader that names the file is the likeliest, but any that includes something may reach it.
        let mut candidates = Vec::new();
        for path in shaders {
            let (Contents::Text(text), Ok(settings)) = (Contents::read(&path), self.settings(&path)) else { continue };
            let is_named = text.contains(name)
                || settings.recipe.prelude.iter().chain(&settings.recipe.epilogue).any(|it| *it == file);
            if is_named && reads(&path, &settings, &file) {
                return Some(path);
            } else if text.contains("include") && candidates.len() < MOST_PARSED {
                candidates.push((path, settings));
            }
        }
        candidates.into_iter().find(|(path, settings)| reads(path, settings, &file)).map(|(path, _)| path)
    }
}

/// In a database of its own, as one never lets go of a file that it has read.
fn reads(host: &Path, settings: &Settings, file: &Path) -> bool {
    Workspace::new(settings.clone()).is_included_by(file, host, None)
}
