//! What the rasteriser gives fragments: a triangle to interpolate over, and quads of pixels in it.

use spillscope_ir::eval::Lanes;
use spillscope_ir::{Builtin, Interpolation};

use crate::Values;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Corner {
    /// As `gl_FragCoord`: the window position, the depth, and the reciprocal of the clip-space `w`.
    pub window: [f32; 4],
    /// Under the names that the fragment shader uses.
    pub varyings: Values,
}

/// A triangle whose last corner gives the flat varyings. There is one sample a pixel, at its centre.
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
}

impl Quad<'_> {
    pub fn centre(&self, thread: usize) -> [f32; 2] {
        [0, 1].map(|axis| (self.origin[axis] + (thread as u32 >> axis & 1)) as f32 + 0.5)
    }

    /// A system value. Those that an earlier stage writes, and the point coordinate, come from the varyings.
    pub fn builtin(&self, thread: usize, builtin: Builtin, element: u32) -> Lanes {
        let (primitive, centre) = (self.primitive, self.centre(thread));
        let floats = match builtin {
            Builtin::FragCoord => primitive.frag_coord(centre),
            Builtin::SamplePosition => [0.5; 4],
            Builtin::PointCoord | Builtin::ClipDistance | Builtin::CullDistance => {
                primitive.interpolate(builtin.name(), element, primitive.weights(centre, Interpolation::Smooth))
            }
            Builtin::FrontFacing => return [primitive.front_facing.into(); 4],
            Builtin::SampleMaskIn => return [self.covered[thread].into(); 4],
            _ => return primitive.flat(builtin.name(), element),
        };
        floats.map(|float| float.to_bits().into())
    }
}
