//! The interpreter and the simulators share this code, so every expected value here is worked out by hand from the
//! OpenGL specification's formulas.

use spillscope_ir::{Dimension, ImageType, Interpolation, Kind};
use spillscope_run::{Corner, Detail, Filter, Image, Lookup, Primitive, Sampler, Values, Wrap};

/// A texel's channels are its three coordinates and its level.
fn labelled(dimension: Dimension, arrayed: bool, extent: [u32; 3], levels: u32) -> Image {
    let ty = ImageType { arrayed, ..ImageType::new(dimension, Kind::Float) };
    Image::new(ty, Image::RGBA32, extent, levels, |level, [x, y, z]| [x, y, z, level].map(|n| (n as f32).to_bits()))
}

fn sample(image: &Image, sampler: Sampler, lookup: Lookup) -> [f32; 4] {
    image.sample(&sampler, &lookup).map(f32::from_bits)
}

const LINEAR: Sampler = Sampler {
    minify: Filter::Linear,
    magnify: Filter::Linear,
    mipmap: Some(Filter::Linear),
    wrap: [Wrap::ClampToEdge; 3],
    bias: 0.0,
    compare: spillscope_run::Compare { less: true, equal: true, greater: false },
};

#[test]
fn linear_filtering_weighs_the_four_nearest_centres() {
    let image = labelled(Dimension::D2, false, [4, 4, 1], 1);
    // 0.4375 is 1.75 texels: a quarter of the way from the centre of texel 1 to that of texel 2.
    assert_eq!(sample(&image, LINEAR, Lookup::at([0.4375, 0.5, 0.0])), [1.25, 1.5, 0.0, 0.0]);
    assert_eq!(sample(&image, Sampler::default(), Lookup::at([0.4375, 0.5, 0.0])), [1.0, 2.0, 0.0, 0.0]);
    assert_eq!(
        sample(&image, LINEAR, Lookup { offset: [1, -1, 0], ..Lookup::at([0.4375, 0.5, 0.0]) }),
        [2.25, 0.5, 0.0, 0.0]
    );
}

#[test]
fn each_wrap_mode_maps_a_texel_past_the_edge() {
    let image = labelled(Dimension::D2, false, [4, 4, 1], 1);
    let at = |wrap| sample(&image, Sampler { wrap: [wrap; 3], ..Sampler::default() }, Lookup::at([1.3, -0.3, 0.0]));
    assert_eq!(at(Wrap::ClampToEdge)[..2], [3.0, 0.0]);
    assert_eq!(at(Wrap::Repeat)[..2], [1.0, 2.0]);
    assert_eq!(at(Wrap::MirroredRepeat)[..2], [2.0, 1.0]);
    assert_eq!(at(Wrap::ClampToBorder), [0.0; 4]);
}

#[test]
fn the_longer_gradient_picks_the_level() {
    let image = labelled(Dimension::D2, false, [16, 16, 1], 5);
    let quad = [[0.0, 0.0, 0.0], [0.125, 0.0, 0.0], [0.0, 0.25, 0.0], [0.125, 0.25, 0.0]];
    let level =
        |bias| sample(&image, LINEAR, Lookup { detail: Detail::of_quad(quad, bias), ..Lookup::at([0.0; 3]) })[3];
    assert_eq!([level(0.0), level(0.5), level(9.0), level(-9.0)], [2.0, 2.5, 4.0, 0.0]);
}

#[test]
fn a_direction_picks_a_face_of_a_cube_in_an_array() {
    let image = labelled(Dimension::Cube, true, [4, 4, 12], 1);
    let at = |direction| sample(&image, Sampler::default(), Lookup { layer: 1.0, ..Lookup::at(direction) });
    assert_eq!(at([1.0, 0.75, -0.25]), [2.0, 0.0, 6.0, 0.0]);
    assert_eq!(at([0.25, -1.0, 0.75]), [2.0, 0.0, 9.0, 0.0]);
    assert_eq!(at([0.75, -0.25, -1.0]), [0.0, 2.0, 11.0, 0.0]);
    assert_eq!(image.size(0), [4, 4, 2]);
}

#[test]
fn depths_are_compared_before_they_are_filtered_or_gathered() {
    let image = labelled(Dimension::D2, false, [4, 4, 1], 1);
    let lookup = Lookup::at([0.4375, 0.5, 0.0]);
    assert_eq!(image.gather(&LINEAR, &lookup, 1).map(f32::from_bits), [2.0, 2.0, 1.0, 1.0]);
    let compared = Lookup { reference: Some(1.5), ..lookup };
    assert_eq!(image.gather(&LINEAR, &compared, 0).map(f32::from_bits), [0.0, 1.0, 1.0, 0.0]);
    assert_eq!(sample(&image, LINEAR, compared)[0], 0.25);
}

#[test]
fn a_format_rounds_what_is_written() {
    let mut image = Image::new(ImageType::new(Dimension::D2, Kind::Float), Image::RGBA8, [1; 3], 1, |_, _| [0; 4]);
    image.write([0; 3], 0, [0.5, 7.0, -1.0, 0.2].map(f32::to_bits));
    assert_eq!(image.read([0; 3], 0).map(f32::from_bits), [128.0 / 255.0, 1.0, 0.0, 0.2]);
}

#[test]
fn perspective_favours_the_nearer_corner() {
    let corner = |window, value| {
        let mut varyings = Values::default();
        varyings.set_floats("v", 0, [value; 4]);
        Corner { window, varyings }
    };
    let corners =
        [corner([0.0, 0.0, 0.0, 1.0], 0.0), corner([8.0, 0.0, 1.0, 0.25], 10.0), corner([0.0, 8.0, 0.0, 1.0], 3.0)];
    let primitive = Primitive { corners, front_facing: true };
    let midway = |how| primitive.interpolate("v", 0, primitive.weights([4.0, 0.0], how))[0];
    assert_eq!([Interpolation::NoPerspective, Interpolation::Smooth, Interpolation::Flat].map(midway), [5.0, 2.0, 3.0]);
    assert_eq!(primitive.frag_coord([4.0, 0.0]), [4.0, 0.0, 0.5, 0.625]);
}
