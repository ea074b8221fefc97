//! All that a driver or a simulator needs to run a program, besides its bytes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spillscope_ir::{Builtin, Interpolation, Kind, Name, ResourceKind, Sampling, Stage, Type};

use crate::isa::{QUADWORD, register};

/// The attribute that holds the vertex's number, less [`SystemValue::VertexOffsets`]' first lane.
pub const VERTEX_ID_ATTRIBUTE: u16 = 16;
pub const INSTANCE_ID_ATTRIBUTE: u16 = 17;

/// `r1.z` at a writeout that has only depth or stencil. Otherwise it is 256 x the render target + the sample.
pub const NO_COLOUR: u32 = 0xff;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gpu {
    /// Faults on the upper ALU tags, which the T860 needs for a writeout.
    T760,
    T860,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub gpu: Gpu,
    pub stage: Stage,
    pub workgroup: [u32; 3],
    /// Goes in the low bits of the shader's address.
    pub first_tag: u8,
    pub work_registers: u8,
    /// What `r23`, `r22` and so on hold at the start.
    pub preloaded: Vec<Preload>,
    /// By the number that `ld_ubo` gives.
    pub uniform_buffers: Vec<UniformBuffer>,
    /// The members of [`UniformBuffer::Default`].
    pub uniforms: Vec<Uniform>,
    /// The entries of [`UniformBuffer::SystemValues`], 16 bytes each.
    pub system_values: Vec<SystemValue>,
    /// Like the next two, by the index that instructions give.
    pub textures: Vec<Binding>,
    /// A texture that brings its own sampler is listed here too. A fetch names sampler 0, whatever that is.
    pub samplers: Vec<Binding>,
    pub images: Vec<Binding>,
    /// A vertex shader's attributes, or a fragment shader's varyings.
    pub inputs: Vec<Slot>,
    /// A vertex shader's varyings, or a fragment shader's render targets.
    ///
    /// `gl_Position` is stored after the viewport transform, with the reciprocal of `w` in `w`. A render target takes
    /// four 32-bit lanes from `r0`, or from `r2` if `blend_index` is 1. Depth and stencil go with the first writeout.
    pub outputs: Vec<Slot>,
    pub shared_bytes: u32,
    /// For each thread.
    pub scratch_bytes: u32,
}

/// Sixteen bytes of a uniform buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Preload {
    pub buffer: u8,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UniformBuffer {
    /// The uniforms that are in no block.
    Default,
    SystemValues,
    /// A uniform block, or the push constants.
    Block(Binding),
}

/// One element of a resource.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub name: Name,
    #[serde(flatten)]
    pub kind: ResourceKind,
    pub set: u32,
    /// Of the first in an array.
    pub binding: Option<u32>,
    pub element: u32,
}

/// Each element starts 16 bytes after the last, or 32 if it is longer than 16.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uniform {
    pub name: Name,
    pub kind: Kind,
    pub element: Type,
    pub len: u32,
    /// The sizes of the arrays and the matrix around it, outermost first.
    pub shape: Vec<u32>,
    pub offset: u32,
    /// Every lane, for an application that does not set it.
    pub initial: Option<Arc<[u64]>>,
}

impl Uniform {
    pub fn stride(&self) -> u32 {
        self.element.bytes().next_multiple_of(QUADWORD as u32)
    }
}

/// Lanes have 32 bits, unless they are addresses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SystemValue {
    /// Three floats.
    ViewportScale,
    ViewportOffset,
    /// A storage buffer's 64-bit address, then its size in bytes.
    Buffer(Binding),
    WorkgroupCount,
    /// The first level's size as GLSL gives it, and in the fourth lane the number of levels.
    TextureSize(Binding),
    TextureSamples(Binding),
    /// The size as GLSL gives it, and in the fourth lane the number of samples.
    ImageSize(Binding),
    /// What to add to [`VERTEX_ID_ATTRIBUTE`], then the base vertex, the base instance and the draw's number.
    VertexOffsets,
    /// The address of a table that has, for each sample, two 16-bit coordinates in 256ths of a pixel.
    SamplePositions,
    /// Four floats.
    BlendConstant,
}

/// One element of an input or output, such as a matrix's column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    /// The number that instructions give it; for a fragment output, its render target.
    pub index: u16,
    pub name: Name,
    pub builtin: Option<Builtin>,
    /// Of the variable's first element.
    pub location: Option<u32>,
    pub element: u32,
    pub kind: Kind,
    pub lanes: u8,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
    pub blend_index: u8,
}

impl Manifest {
    /// For a program that uses nothing.
    pub fn new(gpu: Gpu, stage: Stage) -> Self {
        Self {
            gpu,
            stage,
            workgroup: [1; 3],
            first_tag: 0,
            work_registers: 0,
            preloaded: Vec::new(),
            uniform_buffers: vec![UniformBuffer::Default, UniformBuffer::SystemValues],
            uniforms: Vec::new(),
            system_values: Vec::new(),
            textures: Vec::new(),
            samplers: Vec::new(),
            images: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            shared_bytes: 0,
            scratch_bytes: 0,
        }
    }

    fn preloaded_name(&self, Preload { buffer, offset }: Preload) -> Option<String> {
        match self.uniform_buffers.get(usize::from(buffer))? {
            UniformBuffer::Default => {
                let uniform = self.uniforms.iter().rfind(|uniform| uniform.offset <= offset)?;
                Some(element(&uniform.name, (offset - uniform.offset) / uniform.stride(), uniform.len > 1))
            }
            UniformBuffer::SystemValues => Some(self.system_values.get(offset as usize / QUADWORD)?.to_string()),
            UniformBuffer::Block(block) => Some(format!("{block} + {offset}")),
        }
    }
}

fn element(name: &str, index: u32, is_array: bool) -> String {
    if is_array { format!("{name}[{index}]") } else { name.into() }
}

impl std::fmt::Display for Binding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&element(&self.name, self.element, self.element > 0))
    }
}

impl std::fmt::Display for SystemValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::ViewportScale => f.write_str("viewport scale"),
            Self::ViewportOffset => f.write_str("viewport offset"),
            Self::Buffer(buffer) => write!(f, "address of {buffer}"),
            Self::WorkgroupCount => f.write_str("workgroup count"),
            Self::TextureSize(image) | Self::ImageSize(image) => write!(f, "size of {image}"),
            Self::TextureSamples(texture) => write!(f, "samples of {texture}"),
            Self::VertexOffsets => f.write_str("vertex offsets"),
            Self::SamplePositions => f.write_str("sample positions"),
            Self::BlendConstant => f.write_str("blend constant"),
        }
    }
}

impl spillscope_machine::program::Manifest for Manifest {
    fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    fn header(&self) -> Vec<String> {
        let (inputs, outputs) = if self.stage == Stage::Vertex { ("attribute", "varying") } else { ("varying", "target") };
        let mut lines = Vec::new();
        for (direction, table, slots) in [("in", inputs, &self.inputs), ("out", outputs, &self.outputs)] {
            lines.extend(slots.iter().map(|slot| {
                format!("{direction} {table}[{}]: {}", slot.index, element(&slot.name, slot.element, slot.element > 0))
            }));
        }
        for (register, &preload) in (0..=register::FIRST_UNIFORM).rev().zip(&self.preloaded) {
            lines.extend(self.preloaded_name(preload).map(|name| format!("r{register}: {name}")));
        }
        for (index, buffer) in self.uniform_buffers.iter().enumerate() {
            if let UniformBuffer::Block(block) = buffer {
                lines.push(format!("ubo{index}: {block}"));
            }
        }
        for (table, bindings) in [("texture", &self.textures), ("sampler", &self.samplers), ("image", &self.images)] {
            lines.extend(bindings.iter().enumerate().map(|(index, binding)| format!("{table}[{index}]: {binding}")));
        }
        lines
    }
}
