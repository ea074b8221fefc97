//! From the paths on the command line to the shaders that they stand for.

use std::path::{Path, PathBuf};

use spillscope_queries::answers::{Analysis, Shader};
use spillscope_queries::{FileKind, Workspace, is_searched};

use super::{Status, output};

#[derive(Clone, Debug)]
pub struct Input {
    /// As it was given, or joined to the folder that was.
    pub path: PathBuf,
    /// The part below that folder, for a file that was found in one.
    pub within_folder: Option<PathBuf>,
    /// The shader that `--link` pairs it with.
    pub partner: Option<PathBuf>,
}

impl Input {
    /// Whether this is an include file that was found in a folder.
    pub fn is_covered_by_others(&self, analysis: &Analysis, workspace: &Workspace) -> bool {
        let Some(first) = analysis.shaders.first().filter(|_| self.within_folder.is_some()) else { return false };
        analysis.shaders.iter().all(Shader::is_include)
            || Shader::may_need_includer(&first.module) && workspace.find_includer(&self.path, None).is_some()
    }

    /// The path as records hold it, with the same separators on every system.
    pub fn name(&self) -> String {
        self.path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// Folders are searched in the order of their names. One that cannot be read is reported, and the rest go on.
pub fn gather(paths: &[PathBuf], link: bool) -> (Vec<Input>, Status) {
    let (mut inputs, mut status) = (Vec::new(), Status::Success);
    for given in paths {
        if !given.is_dir() {
            inputs.push(Input { path: given.clone(), within_folder: None, partner: None });
            continue;
        }
        let found_before = inputs.len();
        for entry in
            walkdir::WalkDir::new(given).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_searched)
        {
            match entry {
                Ok(entry) if entry.file_type().is_file() && FileKind::of(entry.path()).is_some() => {
                    let within_folder = entry.path().strip_prefix(given).ok().map(Path::to_owned);
                    let path = entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned();
                    inputs.push(Input { path, within_folder, partner: None });
                }
                Err(error) if error.loop_ancestor().is_none() => {
                    status = output::complain(Status::Misuse, &error.to_string())
                }
                _ => {}
            }
        }
        if inputs.len() == found_before {
            status = output::complain(Status::Misuse, &format!("there are no shaders in `{}`", given.display()));
        }
    }
    if link {
        pair(&mut inputs);
    }
    (inputs, status)
}

fn pair(inputs: &mut [Input]) {
    for input in inputs.iter_mut() {
        let holds_both = || (FileKind::of(&input.path) != Some(FileKind::Glsl)).then(|| input.path.clone());
        input.partner = counterpart(&input.path).filter(|path| path.is_file()).or_else(holds_both);
    }
    if let [first, second] = inputs
        && first.within_folder.is_none()
        && second.within_folder.is_none()
    {
        (first.partner, second.partner) = (Some(second.path.clone()), Some(first.path.clone()));
    }
}

/// `lit.frag` for `lit.vert`, and `sky.vs.glsl` for `sky.fs.glsl`.
fn counterpart(path: &Path) -> Option<PathBuf> {
    const PAIRS: [(&str, &str); 4] = [("vert", "frag"), ("vs", "fs"), ("vsh", "fsh"), ("vertex", "fragment")];
    let other =
        |part: &str| PAIRS.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == part).map(|pair| pair.1);
    let mut parts: Vec<&str> = path.file_name()?.to_str()?.split('.').collect();
    let stage = parts.iter().rposition(|part| other(part).is_some())?;
    parts[stage] = other(parts[stage])?;
    Some(path.with_file_name(parts.join(".")))
}
