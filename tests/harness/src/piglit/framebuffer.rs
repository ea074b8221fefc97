//! The window. Draws are recorded, and a pixel is shaded only when a probe reads it.

use std::collections::BTreeMap;

use spillscope_ir::{Builtin, Function, Interpolation, Kind, Storage};
use spillscope_run::{Bindings, Executor, Primitive, Quad, Values};

use crate::Problem;

pub type Colour = [f32; 4];
pub type Pixel = [u32; 2];

pub struct Draw {
    pub primitives: Vec<Primitive>,
    pub bindings: Bindings,
    /// A bit for each clip distance that is enabled.
    pub clip_planes: u8,
}

impl Draw {
    fn covers(&self, primitive: &Primitive, [x, y]: Pixel) -> bool {
        // A centre on an edge belongs to exactly one of the triangles that share it, as if it were a little off it.
        let (centre, nudged) = ([x as f32 + 0.5, y as f32 + 0.5], [x as f32 + 0.5003, y as f32 + 0.5001]);
        let distance = |plane| {
            primitive.interpolate(Builtin::ClipDistance.name(), plane, primitive.weights(centre, Interpolation::Smooth))
                [0]
        };
        primitive.weights(nudged, Interpolation::NoPerspective).iter().all(|&weight| weight >= 0.0)
            && (0.0..=1.0).contains(&primitive.frag_coord(centre)[2])
            && (0..8).all(|plane| self.clip_planes >> plane & 1 == 0 || distance(plane) >= 0.0)
    }

    /// Shades the quads that hold these pixels, and gives the outputs of each pixel that is written.
    pub fn shade(
        &mut self,
        shader: &dyn Executor,
        pixels: impl Iterator<Item = Pixel> + Clone,
    ) -> Result<BTreeMap<Pixel, Values>, Problem> {
        let in_quad = |[x, y]: Pixel| [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]];
        let mut quads = Vec::new();
        for primitive in &self.primitives {
            let mut origins: Vec<Pixel> = pixels
                .clone()
                .filter(|&pixel| self.covers(primitive, pixel))
                .map(|pixel| pixel.map(|at| at & !1))
                .collect();
            origins.sort_unstable();
            origins.dedup();
            quads.extend(origins.into_iter().map(|origin| Quad {
                multisample: None,
                primitive,
                origin,
                covered: in_quad(origin).map(|pixel| self.covers(primitive, pixel)),
                destination: [[0.0; 4]; 4],
            }));
        }
        let shaded = if quads.is_empty() { Vec::new() } else { shader.fragments(&quads, &mut self.bindings)? };
        let fragments =
            quads.iter().zip(shaded).flat_map(|(quad, outputs)| in_quad(quad.origin).into_iter().zip(outputs));
        Ok(fragments.filter_map(|(pixel, outputs)| Some((pixel, outputs?))).collect())
    }
}

#[derive(Default)]
pub struct Framebuffer {
    pub cleared_to: Colour,
    pub draws: Vec<Draw>,
    /// What was shaded at once, because the shader also writes memory.
    pub shaded: BTreeMap<Pixel, Values>,
}

impl Framebuffer {
    pub fn read(
        &mut self,
        shader: Option<(&Function, &dyn Executor)>,
        pixels: &[Pixel],
    ) -> Result<Vec<Colour>, Problem> {
        let Some((function, executor)) = shader else { return Ok(vec![self.cleared_to; pixels.len()]) };
        let mut written: BTreeMap<Pixel, Values> = BTreeMap::new();
        for draw in self.draws.iter_mut().rev() {
            let shaded = draw.shade(executor, pixels.iter().copied().filter(|pixel| !written.contains_key(pixel)))?;
            shaded.into_iter().for_each(|(pixel, outputs)| _ = written.entry(pixel).or_insert(outputs));
        }
        let first_output = function.variables.iter().find(|variable| {
            let interface = variable.interface;
            (variable.storage, variable.kind, interface.location, interface.blend_index)
                == (Storage::Output, Kind::Float, Some(0), 0)
        });
        let colour = |pixel| match (written.get(pixel).or(self.shaded.get(pixel)), first_output) {
            (Some(outputs), Some(output)) => outputs.floats(&output.name, 0),
            _ => self.cleared_to,
        };
        let in_eight_bits = |channel: f32| if channel > 0.0 { (channel.min(1.0) * 255.0).round() / 255.0 } else { 0.0 };
        Ok(pixels.iter().map(|pixel| colour(pixel).map(in_eight_bits)).collect())
    }
}
