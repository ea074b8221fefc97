//! What the rasteriser gives fragments: a triangle to interpolate over, and quads of pixels in it.

use spillscope_ir::eval::Lanes;
use spillscope_ir::{Builtin, Interpolation, Sampling};

use crate::Values;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Corner {
    /// As `gl_FragCoord`: the window position, the depth, and the reciprocal of the clip-space `w`.
    pub window: [f32; 4],
    /// Under the names that the fragment shader uses.
    pub varyings: Values,
}

/// A triangle whose last corner gives the flat varyings.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Primitive {
    pub corners: [Corner; 3],
    pub front_facing: bool,
}

impl Primitive {
    /// Each corner's share of a point in the window. They sum to one.
    pub fn weights(&self, point: [f32; 2], interpolation: Interpolation) -> [f32; 3] {
        let weights: [f64; 3] = std::array::from_fn(|corner| {
            let [[ax, ay], [bx, by]] = [1, 2].map(|next| {
                let window = self.corners[(corner + next) % 3].window;
                [0, 1].map(|axis| f64::from(window[axis]) - f64::from(point[axis]))
            });
            match interpolation {
                Interpolation::Flat => f64::from(corner == 2),
                Interpolation::NoPerspective => ax * by - ay * bx,
                Interpolation::Smooth => (ax * by - ay * bx) * f64::from(self.corners[corner].window[3]),
            }
        });
        let total: f64 = weights.iter().sum();
        weights.map(|weight| (weight / total) as f32)
    }

    /// Where the corners agree, the result is exact.
    pub fn interpolate(&self, name: &str, element: u32, weights: [f32; 3]) -> [f32; 4] {
        mix(self.corners.each_ref().map(|corner| corner.varyings.floats(name, element)), weights)
    }

    pub fn flat(&self, name: &str, element: u32) -> Lanes {
        self.corners[2].varyings.element(name, element)
    }

    pub fn frag_coord(&self, point: [f32; 2]) -> [f32; 4] {
        let weights = self.weights(point, Interpolation::NoPerspective);
        let [.., depth, inverse_w] = mix(self.corners.each_ref().map(|corner| corner.window), weights);
        [point[0], point[1], depth, inverse_w]
    }
}

fn mix([a, b, c]: [[f32; 4]; 3], [_, to_b, to_c]: [f32; 3]) -> [f32; 4] {
    let toward = |from: f32, to: f32, weight: f32| {
        if from == to { 0.0 } else { (f64::from(to) - f64::from(from)) * f64::from(weight) }
    };
    std::array::from_fn(|lane| {
        (f64::from(a[lane]) + toward(a[lane], b[lane], to_b) + toward(a[lane], c[lane], to_c)) as f32
    })
}

/// Two by two pixels. Bit 0 of a thread's index adds one to `x`, and bit 1 adds one to `y`.
#[derive(Clone, Copy, Debug)]
pub struct Quad<'a> {
    pub primitive: &'a Primitive,
    /// The first thread's pixel.
    pub origin: [u32; 2],
    /// The other threads are helpers.
    pub covered: [bool; 4],
    /// The colour that each pixel has so far, for framebuffer fetch.
    pub destination: [[f32; 4]; 4],
    /// Without it, a pixel has one sample, at its centre.
    pub multisample: Option<Multisample>,
}

/// Four samples a pixel, in Vulkan's standard pattern.
#[derive(Clone, Copy, Debug)]
pub struct Multisample {
    /// For each pixel, a bit for each sample that the triangle covers.
    pub coverage: [u8; 4],
    /// The sample that is being shaded, if the shader runs once for each.
    pub sample: Option<u8>,
}

/// From the corner of the pixel.
const SAMPLE_POSITIONS: [[f32; 2]; 4] = [[0.375, 0.125], [0.875, 0.375], [0.125, 0.625], [0.625, 0.875]];

impl Quad<'_> {
    pub fn centre(&self, thread: usize) -> [f32; 2] {
        [0, 1].map(|axis| (self.origin[axis] + (thread as u32 >> axis & 1)) as f32 + 0.5)
    }

    /// How far a sample lies from the centre of its pixel.
    pub fn sample_offset(&self, sample: u32) -> [f32; 2] {
        self.multisample.map_or([0.0; 2], |_| SAMPLE_POSITIONS[sample as usize % 4].map(|position| position - 0.5))
    }

    fn shaded_sample(&self) -> Option<u32> {
        self.multisample?.sample.map(u32::from)
    }

    /// The point of the window where a varying is taken. The centroid of a partly covered pixel is its first sample.
    pub fn point(&self, thread: usize, sampling: Sampling) -> [f32; 2] {
        let sample = match (sampling, self.multisample) {
            (Sampling::Sample, _) => self.shaded_sample(),
            (Sampling::Centroid, Some(Multisample { coverage, .. })) => {
                matches!(coverage[thread], 1..15).then(|| coverage[thread].trailing_zeros())
            }
            _ => None,
        };
        let (centre, offset) = (self.centre(thread), sample.map_or([0.0; 2], |sample| self.sample_offset(sample)));
        [centre[0] + offset[0], centre[1] + offset[1]]
    }

    fn sample_mask(&self, thread: usize) -> u64 {
        let coverage = self.multisample.map_or(1, |multisample| multisample.coverage[thread]);
        let shaded = self.shaded_sample().map_or(u64::MAX, |sample| 1 << sample);
        if self.covered[thread] { u64::from(coverage) & shaded } else { 0 }
    }

    /// A system value. Those that an earlier stage writes, and the point coordinate, come from the varyings.
    pub fn builtin(&self, thread: usize, builtin: Builtin, element: u32) -> Lanes {
        let (primitive, centre) = (self.primitive, self.centre(thread));
        let floats = match builtin {
            Builtin::FragCoord => primitive.frag_coord(self.point(thread, Sampling::Sample)),
            Builtin::SamplePosition => {
                let [x, y] = self.shaded_sample().map_or([0.0; 2], |sample| self.sample_offset(sample));
                [x + 0.5, y + 0.5, 0.0, 0.0]
            }
            Builtin::SampleId => return [self.shaded_sample().unwrap_or(0).into(); 4],
            Builtin::PointCoord | Builtin::ClipDistance | Builtin::CullDistance => {
                primitive.interpolate(builtin.name(), element, primitive.weights(centre, Interpolation::Smooth))
            }
            Builtin::FrontFacing => return [primitive.front_facing.into(); 4],
            Builtin::SampleMaskIn => return [self.sample_mask(thread); 4],
            _ => return primitive.flat(builtin.name(), element),
        };
        floats.map(|float| float.to_bits().into())
    }
}
