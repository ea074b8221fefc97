//! Textures and images: their types, and the forms of sampling.

use serde::{Deserialize, Serialize};

use crate::{Kind, Value, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    /// Two dimensions, sampled in texels.
    Rect,
    Buffer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageType {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    /// What a texel holds.
    pub kind: Kind,
}

impl ImageType {
    pub const fn new(dimension: Dimension, kind: Kind) -> Self {
        Self { dimension, arrayed: false, multisampled: false, kind }
    }

    /// The lanes of a position or direction, without the layer.
    pub const fn axes(self) -> u8 {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Rect => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    /// The lanes of a size query's result.
    pub const fn size_lanes(self) -> u8 {
        self.axes() - matches!(self.dimension, Dimension::Cube) as u8 + self.arrayed as u8
    }
}

/// A storage image's texels: `channels` of `bits` each. No channels means a packed or unstated format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ImageFormat {
    pub channels: u8,
    pub bits: u8,
    /// Integers that stand for 0..1, or -1..1 if `signed`.
    pub normalised: bool,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureKind {
    /// With the level of detail that the quad implies. Only fragment shaders have it.
    Sample,
    /// As `Sample`, with `lod` added.
    SampleBias,
    SampleLod,
    SampleGrad,
    /// One texel by integer coordinates, with an integer `lod` where there are levels, or a `sample`.
    Fetch,
    /// This channel of four texels.
    Gather(u8),
    /// The size at an integer `lod`, where there are levels.
    Size,
    Levels,
    Samples,
    /// The level that would be used, and the level of detail before clamping.
    QueryLod,
}

impl TextureKind {
    pub const fn takes_derivatives(self) -> bool {
        matches!(self, Self::Sample | Self::SampleBias | Self::QueryLod)
    }
}

/// A sample gives four lanes, or one if it compares and does not gather.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub kind: TextureKind,
    pub image: ImageType,
    /// A bit for each optional operand that is present, in the order of [`TextureArgs`].
    pub present: u8,
}

/// A texture instruction's operands by name. Projection is already divided out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureArgs {
    pub texture: Value,
    /// Absent where the texture brings its own sampler, or none is needed.
    pub sampler: Option<Value>,
    /// The layer of an array is the last lane.
    pub coordinates: Option<Value>,
    pub lod: Option<Value>,
    pub ddx: Option<Value>,
    pub ddy: Option<Value>,
    pub offset: Option<Value>,
    /// The depth to compare with.
    pub reference: Option<Value>,
    pub sample: Option<Value>,
}

impl TextureArgs {
    pub fn new(texture: Value) -> Self {
        Self::unpack(0, &[texture])
    }

    /// The operation and its operands, as an instruction holds them.
    pub fn pack(self, kind: TextureKind, image: ImageType) -> (Texture, Values) {
        let Self { texture, sampler, coordinates, lod, ddx, ddy, offset, reference, sample } = self;
        let optional = [sampler, coordinates, lod, ddx, ddy, offset, reference, sample];
        let present = optional.iter().rev().fold(0, |bits, operand| bits << 1 | u8::from(operand.is_some()));
        (Texture { kind, image, present }, std::iter::once(texture).chain(optional.into_iter().flatten()).collect())
    }

    fn unpack(present: u8, args: &[Value]) -> Self {
        let mut rest = args[1..].iter().copied();
        let [sampler, coordinates, lod, ddx, ddy, offset, reference, sample] =
            std::array::from_fn(|bit| if present >> bit & 1 == 1 { rest.next() } else { None });
        Self { texture: args[0], sampler, coordinates, lod, ddx, ddy, offset, reference, sample }
    }
}

impl Texture {
    pub fn args(self, args: &[Value]) -> TextureArgs {
        TextureArgs::unpack(self.present, args)
    }
}
