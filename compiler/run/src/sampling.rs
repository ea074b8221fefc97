//! Texture filtering, as section 8.14 of the OpenGL 4.6 specification gives it, without anisotropy or seamless cubes.

use spillscope_ir::{Dimension, Kind};

use crate::{Image, Texel};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    #[default]
    ClampToEdge,
    /// The border is transparent black.
    ClampToBorder,
    Repeat,
    MirroredRepeat,
}

/// For which orders of the reference and the stored depth a comparison passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compare {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
}

impl Default for Compare {
    fn default() -> Self {
        Self { less: true, equal: true, greater: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampler {
    pub minify: Filter,
    pub magnify: Filter,
    /// Without one, only the first level is used.
    pub mipmap: Option<Filter>,
    pub wrap: [Wrap; 3],
    pub bias: f32,
    pub compare: Compare,
}

/// Where the level of detail comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    Level(f32),
    /// How the coordinates change from one pixel to the next, across and down.
    Gradients {
        ddx: [f32; 3],
        ddy: [f32; 3],
        bias: f32,
    },
}

impl Detail {
    /// From the coordinates of a quad's four threads.
    pub fn of_quad(coordinates: [[f32; 3]; 4], bias: f32) -> Self {
        let towards = |thread: usize| std::array::from_fn(|axis| coordinates[thread][axis] - coordinates[0][axis]);
        Self::Gradients { ddx: towards(1), ddy: towards(2), bias }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lookup {
    /// A position, or for a cube a direction.
    pub coordinates: [f32; 3],
    /// Rounded and clamped here.
    pub layer: f32,
    pub detail: Detail,
    pub offset: [i32; 3],
    /// With one, the result's first channel is the share of depths that pass.
    pub reference: Option<f32>,
}

impl Lookup {
    pub const fn at(coordinates: [f32; 3]) -> Self {
        Self { coordinates, layer: 0.0, detail: Detail::Level(0.0), offset: [0; 3], reference: None }
    }
}

/// Each face of a cube: its major axis, and the axis and sign of its two coordinates.
const FACES: [(usize, [(usize, f32); 2]); 6] = [
    (0, [(2, -1.0), (1, -1.0)]),
    (0, [(2, 1.0), (1, -1.0)]),
    (1, [(0, 1.0), (2, 1.0)]),
    (1, [(0, 1.0), (2, -1.0)]),
    (2, [(0, 1.0), (1, -1.0)]),
    (2, [(0, -1.0), (1, -1.0)]),
];

fn face_of(direction: [f32; 3]) -> usize {
    let [x, y, z] = direction.map(f32::abs);
    let major = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    2 * major + usize::from(direction[major] < 0.0)
}

impl Image {
    pub fn sample(&self, sampler: &Sampler, lookup: &Lookup) -> Texel {
        let [level, detail] = self.level_of_detail(sampler, lookup);
        let filter = if detail > 0.0 { sampler.minify } else { sampler.magnify };
        if self.ty.kind != Kind::Float {
            let level = level.round() as u32;
            return self.texel(sampler, lookup, level, self.position(lookup, level).map(|at| at.floor() as i32));
        }
        let near = self.filtered(sampler, lookup, level as u32, filter);
        if level.fract() == 0.0 {
            return near.map(f32::to_bits);
        }
        let far = self.filtered(sampler, lookup, level as u32 + 1, filter);
        std::array::from_fn(|channel| (near[channel] + level.fract() * (far[channel] - near[channel])).to_bits())
    }

    /// One channel of the four texels that linear filtering would read in the first level.
    pub fn gather(&self, sampler: &Sampler, lookup: &Lookup, channel: u8) -> Texel {
        let [left, top, _] = self.position(lookup, 0).map(|at| (at - 0.5).floor() as i32);
        [[0, 1], [1, 1], [1, 0], [0, 0]].map(|[across, down]| {
            self.texel(sampler, lookup, 0, [left.saturating_add(across), top.saturating_add(down), 0])
                [usize::from(channel)]
        })
    }

    /// As `textureQueryLod`: the level that is read, and the level of detail before clamping.
    pub fn level_of_detail(&self, sampler: &Sampler, lookup: &Lookup) -> [f32; 2] {
        let detail = sampler.bias
            + match lookup.detail {
                Detail::Level(level) => level,
                Detail::Gradients { ddx, ddy, bias } => {
                    self.footprint(lookup, ddx).max(self.footprint(lookup, ddy)).log2() + bias
                }
            };
        let clamped = detail.max(0.0).min((self.level_count() - 1) as f32);
        let level = match sampler.mipmap {
            None => 0.0,
            Some(Filter::Nearest) => (clamped + 0.5).ceil() - 1.0,
            Some(Filter::Linear) => clamped,
        };
        [level, detail]
    }

    fn filtered_axes(&self) -> usize {
        usize::from(self.ty.axes()) - usize::from(self.ty.dimension == Dimension::Cube)
    }

    /// How many texels of the first level a step of the coordinates crosses.
    fn footprint(&self, lookup: &Lookup, mut step: [f32; 3]) -> f32 {
        if self.ty.dimension == Dimension::Cube {
            let direction = lookup.coordinates;
            let (major, sides) = FACES[face_of(direction)];
            let on_face = |axis: usize| {
                (step[axis] - direction[axis] * step[major] / direction[major]) / (2.0 * direction[major])
            };
            step = [on_face(sides[0].0), on_face(sides[1].0), 0.0];
        }
        let texels = self.in_texels(step, 0);
        texels.iter().map(|length| length * length).sum::<f32>().sqrt()
    }

    fn in_texels(&self, coordinates: [f32; 3], level: u32) -> [f32; 3] {
        let scale = if self.ty.dimension == Dimension::Rect { [1; 3] } else { self.extent(level) };
        std::array::from_fn(
            |axis| if axis < self.filtered_axes() { coordinates[axis] * scale[axis] as f32 } else { 0.0 },
        )
    }

    /// In texels of a level, with the offset added.
    fn position(&self, lookup: &Lookup, level: u32) -> [f32; 3] {
        let mut coordinates = lookup.coordinates;
        if self.ty.dimension == Dimension::Cube {
            let (major, sides) = FACES[face_of(coordinates)];
            let [s, t] = sides.map(|(axis, sign)| (sign * coordinates[axis] / coordinates[major].abs() + 1.0) / 2.0);
            coordinates = [s, t, 0.0];
        }
        let texels = self.in_texels(coordinates, level);
        std::array::from_fn(|axis| texels[axis] + lookup.offset[axis] as f32)
    }

    fn filtered(&self, sampler: &Sampler, lookup: &Lookup, level: u32, filter: Filter) -> [f32; 4] {
        let position = self.position(lookup, level);
        let read =
            |at: [f32; 3]| self.texel(sampler, lookup, level, at.map(|at| at.floor() as i32)).map(f32::from_bits);
        if filter == Filter::Nearest {
            return read(position);
        }
        let axes = self.filtered_axes();
        (0..1 << axes).fold([0.0; 4], |sum, corner: usize| {
            let at: [f32; 3] = std::array::from_fn(|axis| (position[axis] - 0.5).floor() + (corner >> axis & 1) as f32);
            let weight: f32 = (0..axes).map(|axis| 1.0 - (position[axis] - 0.5 - at[axis]).abs()).product();
            let texel = read(at);
            std::array::from_fn(|channel| sum[channel] + weight * texel[channel])
        })
    }

    /// Wraps the filtered axes, adds the layer and face, and compares.
    fn texel(&self, sampler: &Sampler, lookup: &Lookup, level: u32, unwrapped: [i32; 3]) -> Texel {
        let (axes, extent, is_cube) = (self.filtered_axes(), self.extent(level), self.ty.dimension == Dimension::Cube);
        let position = std::array::from_fn(|axis| {
            let (at, size) = (unwrapped[axis], extent[axis] as i32);
            let layer = |layers: i32| (lookup.layer.round_ties_even() as i32).clamp(0, layers - 1);
            match if is_cube { Wrap::ClampToEdge } else { sampler.wrap[axis] } {
                _ if axis >= axes && is_cube => 6 * layer(size / 6) + face_of(lookup.coordinates) as i32,
                _ if axis >= axes => layer(size),
                Wrap::ClampToEdge => at.clamp(0, size - 1),
                Wrap::ClampToBorder => at,
                Wrap::Repeat => at.rem_euclid(size),
                Wrap::MirroredRepeat => at.rem_euclid(2 * size).min(2 * size - 1 - at.rem_euclid(2 * size)),
            }
        });
        let texel = self.read(position, level);
        let Some(reference) = lookup.reference else { return texel };
        let reference = if self.format.normalised { reference.clamp(0.0, 1.0) } else { reference };
        let (Compare { less, equal, greater }, depth) = (sampler.compare, f32::from_bits(texel[0]));
        let passes = less && reference < depth || equal && reference == depth || greater && reference > depth;
        [f32::from(passes).to_bits(); 4]
    }
}
