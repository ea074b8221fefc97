//! The textures that piglit's commands make, and `texparameter`.

use spillscope_ir::{Dimension, ImageFormat, ImageType, Kind};
use spillscope_run::{Compare, Filter, Image, Sampler, Texture, Wrap};

use super::{numbers, skip};
use crate::Problem;

const RED_GREEN_BLUE_WHITE: [[f32; 4]; 4] = [[1., 0., 0., 1.], [0., 1., 0., 1.], [0., 0., 1., 1.], [1., 1., 1., 1.]];

/// Takes the words after `texture`, and gives the unit and its texture.
pub fn make(words: &[&str]) -> Result<(u32, Texture), Problem> {
    let (sizes, floats) = (numbers::<u32>(words), numbers::<f32>(words));
    let plain = |dimension, arrayed| ImageType { arrayed, ..ImageType::new(dimension, Kind::Float) };
    let colours = |extent, levels, colour: &dyn Fn(u32, [u32; 3]) -> [f32; 4]| {
        Image::new(plain(Dimension::D2, false), Image::RGBA8, extent, levels, |level, at| {
            colour(level, at).map(f32::to_bits)
        })
    };
    // The depth rises from 0 at the left edge to 1 at the right.
    let depths = |ty, extent: [u32; 3]| {
        let depth = |x: u32| (x as f32 / (extent[0] - 1) as f32).to_bits();
        Image::new(ty, ImageFormat { bits: 16, ..Image::RGBA8 }, extent, 1, |_, [x, ..]| {
            [depth(x), depth(x), depth(x), 1f32.to_bits()]
        })
    };
    let mut sampler = Sampler { compare: comparison("greater")?, ..Sampler::default() };
    let image = match (words[0], &sizes[..]) {
        ("rgbw", &[_, width, height])
            if words.last().is_some_and(|&last| last == "GL_RGBA8" || !last.starts_with("GL_")) =>
        {
            let quarter = |_, [x, y, _]: [u32; 3]| {
                RED_GREEN_BLUE_WHITE[usize::from(x >= width / 2) + 2 * usize::from(y >= height / 2)]
            };
            colours([width, height, 1], 1, &quarter)
        }
        ("checkerboard", &[_, 0, width, height, ..]) if floats.len() == 12 => {
            let is_odd = |[x, y, _]: [u32; 3]| (x / (width / 2).max(1) + y / (height / 2).max(1)) as usize % 2;
            colours([width, height, 1], 1, &|_, at| std::array::from_fn(|channel| floats[4 + 4 * is_odd(at) + channel]))
        }
        ("miptree", _) => {
            sampler.mipmap = Some(Filter::Nearest);
            colours([8, 8, 1], 4, &|level, _| RED_GREEN_BLUE_WHITE[level as usize])
        }
        ("shadow1D", &[_, width]) => depths(plain(Dimension::D1, false), [width, 1, 1]),
        ("shadow2D", &[_, width, height]) => depths(plain(Dimension::D2, false), [width, height, 1]),
        ("shadowRect", &[_, width, height]) => depths(plain(Dimension::Rect, false), [width, height, 1]),
        ("shadow1DArray", &[_, width, layers]) => depths(plain(Dimension::D1, true), [width, layers, 1]),
        ("shadow2DArray", &[_, width, height, layers]) => depths(plain(Dimension::D2, true), [width, height, layers]),
        (kind, _) => return skip(format!("this form of `texture {kind}`")),
    };
    Ok((sizes[0], Texture { image, sampler }))
}

fn comparison(name: &str) -> Result<Compare, Problem> {
    // OpenGL numbers them so that each bit admits one order.
    let names = ["never", "less", "equal", "lequal", "greater", "notequal", "gequal", "always"];
    let Some(bits) = names.iter().position(|&known| known == name) else {
        return skip(format!("the comparison `{name}`"));
    };
    Ok(Compare { less: bits & 1 != 0, equal: bits & 2 != 0, greater: bits & 4 != 0 })
}

pub fn set_parameter(sampler: &mut Sampler, name: &str, value: &str) -> Result<(), Problem> {
    let filter = |name: &str| if name.starts_with("linear") { Filter::Linear } else { Filter::Nearest };
    match (name, value) {
        ("compare_func", _) => sampler.compare = comparison(value)?,
        ("mag", _) => sampler.magnify = filter(value),
        ("min", _) => {
            (sampler.minify, sampler.mipmap) =
                (filter(value), value.split_once("_mipmap_").map(|(_, between)| filter(between)))
        }
        ("lod_bias", _) => sampler.bias = value.parse().unwrap_or_default(),
        ("wrap_s" | "wrap_t" | "wrap_r", "repeat" | "clamp_to_edge") => {
            let axis = ["wrap_s", "wrap_t"].iter().position(|&known| known == name).unwrap_or(2);
            sampler.wrap[axis] = if value == "repeat" { Wrap::Repeat } else { Wrap::ClampToEdge };
        }
        ("depth_mode", _) => return skip("fixed-function state"),
        _ => return skip(format!("`texparameter {name} {value}`")),
    }
    Ok(())
}
