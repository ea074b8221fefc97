//! The passes between selection and scheduling.

mod branches;
mod coalesce;
mod dead;
mod pipes;
mod preload;
mod projection;

use crate::manifest::Manifest;
use crate::mir::Code;

pub use preload::FREE_UNIFORMS;

pub fn prepare(code: &mut Code, manifest: &mut Manifest) {
    dead::remove(code);
    projection::fuse(code);
    coalesce::phis(code);
    branches::simplify(code);
    manifest.preloaded = preload::uniforms(code);
    pipes::separate(code);
}
