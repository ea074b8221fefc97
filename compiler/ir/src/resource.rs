//! Resources: memory, textures and samplers, reached through handles.

use serde::{Deserialize, Serialize};

use crate::{ImageFormat, ImageType, Name};

/// An index into [`Function::resources`](crate::Function::resources).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId(pub u32);

impl ResourceId {
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Across functions, a resource is known by its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    /// A block's name, a variable's, or the path to an opaque member of a struct.
    pub name: Name,
    pub kind: ResourceKind,
    pub set: u32,
    /// Of the first in an array.
    pub binding: Option<u32>,
    /// 1 unless it is an array, and 0 for an array of unstated length.
    pub count: u32,
    pub qualifiers: Qualifiers,
}

impl Resource {
    pub fn new(name: Name, kind: ResourceKind) -> Self {
        Self { name, kind, set: 0, binding: None, count: 1, qualifiers: Qualifiers::empty() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ResourceKind {
    UniformBlock {
        bytes: u32,
    },
    PushConstants {
        bytes: u32,
    },
    StorageBlock,
    /// One variable of a workgroup. Targets lay out those that are still used.
    Shared {
        bytes: u32,
        align: u32,
    },
    Scratch {
        bytes: u32,
    },
    /// `combined` if it brings its own sampler.
    Texture {
        image: ImageType,
        combined: bool,
    },
    Sampler,
    Image {
        image: ImageType,
        format: ImageFormat,
    },
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u8 {
        const READ_ONLY = 1;
        const WRITE_ONLY = 2;
        const COHERENT = 4;
        const VOLATILE = 8;
        const RESTRICT = 16;
    }
}
