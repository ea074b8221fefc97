//! What random shaders leave out: interpolation, derivatives, and each form of sampling, on every default target.

use spillscope_glsl_syntax::Stage;
use spillscope_harness::{Subject, compare};
use spillscope_queries::Gpu;

const HEADER: &str = "#version 450
in vec4 p; in vec4 q; noperspective in vec2 linear; flat in ivec2 whole; centroid in vec2 inner;
uniform sampler1D line; uniform sampler2D plane; uniform sampler3D volume; uniform samplerCube cube;
uniform sampler2DArray layers; uniform sampler2DShadow depths; uniform sampler2DArrayShadow cascades;
uniform samplerCubeShadow around; uniform isampler2D integers; uniform sampler2D several[3]; uniform int chosen;
out vec4 colour;";

fn assert_agree(bodies: &[&str]) {
    let mut problems = Vec::new();
    for (body, gpu) in bodies.iter().flat_map(|body| Gpu::defaults().into_iter().map(move |gpu| (body, gpu))) {
        let body = if body.contains(';') { body.to_string() } else { format!("colour = vec4({body});") };
        let result = compare(
            &format!("{HEADER}\nvoid main() {{ {body} }}"),
            Stage::Fragment,
            Subject::Machine(gpu, Default::default()),
        );
        problems.extend(result.err().map(|problem| format!("{gpu}: {body} {problem}")));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn inputs_are_interpolated() {
    assert_agree(&["p * q.wzyx", "linear, inner", "whole, gl_FrontFacing, 1", "gl_FragCoord"]);
}

#[test]
fn packing_rounds_halves_to_the_nearest() {
    // Just below 2, the nearest half is 2 itself, and the one towards zero is 1.999.
    assert_agree(&["1.0 + 999.0 * (2.0 - unpackHalf2x16(packHalf2x16(2.0 - 1e-4 * p.xy))), 1, 1"]);
}

#[test]
fn derivatives_see_helpers() {
    assert_agree(&[
        "20.0 * dFdxFine(p.xy), 20.0 * dFdyFine(q.zw)",
        "20.0 * fwidth(linear), 20.0 * dFdyCoarse(linear)",
        "vec4 slope = dFdxFine(p); if (gl_FragCoord.x < 3.0) discard; colour = 20.0 * slope;",
    ]);
}

#[test]
fn each_dimension_is_sampled() {
    assert_agree(&[
        "texture(line, 4.0 * p.x)",
        "texture(plane, p.zw)",
        "texture(plane, 6.0 * p.xy)",
        "texture(volume, 4.0 * p.xyz)",
        "texture(cube, p.xyz - vec3(0.3, 2.0, 0.1))",
        "texture(layers, vec3(p.xy, float(whole.x) - 0.3))",
        "texture(integers, vec2(whole) / 4.0 + 0.01)",
        "texture(several[chosen], p.xy)",
        "texture(plane, texture(plane, p.xy).zw)",
    ]);
}

#[test]
fn each_form_of_sampling_takes_its_operands() {
    assert_agree(&[
        "texture(plane, 4.0 * p.xy, 1.25)",
        "textureProj(plane, p.xyw)",
        "textureLod(plane, p.xy, 3.0 * q.x)",
        "textureLodOffset(plane, p.xy, 1.0, ivec2(-2, 1))",
        "textureOffset(layers, p.xyz, ivec2(3, -1))",
        "textureGrad(plane, p.xy, q.xy * 0.25, q.zw * 0.25)",
        "textureGrad(volume, p.xyz, q.xyz * 0.25, q.wzy * 0.25)",
        "texelFetch(plane, whole, 1)",
        "texelFetch(layers, whole.xyx, 0)",
        "texelFetchOffset(plane, whole, 0, ivec2(2, 1))",
        "textureGather(plane, p.xy, 2)",
        "textureSize(plane, 1), textureSize(layers, 0).yz",
    ]);
}

#[test]
fn depths_are_compared() {
    assert_agree(&[
        "0.5 + texture(depths, p.xyz)",
        "0.5 + textureLod(depths, vec3(p.xy, q.x), 1.0)",
        "0.5 + texture(cascades, vec4(p.xy, whole.x, q.y))",
        "0.5 + texture(around, vec4(p.xy, 2.0, q.z))",
        "0.5 + textureGather(depths, p.xy, q.x)",
    ]);
}

#[test]
fn the_operand_of_a_derivative_can_be_spilled() {
    let each = |line: &dyn Fn(u32) -> String| (1..9).map(line).collect::<String>();
    let text = format!(
        "{HEADER}\nvoid main() {{ {} colour = q; for (int i = 0; i < 1 + chosen % 2; i++) colour *= p; {} }}",
        each(&|n| format!("vec3 v{n} = sin(p.xyz * {n}.0) * q.xyz;")),
        each(&|n| format!("colour.xyz += dFdxFine(v{n}) * v{n}.zxy;")),
    );
    let options = spillscope_machine::target::Options { register_limit: Some(4), ..Default::default() };
    let result = compare(&text, Stage::Fragment, Subject::Machine("t860".parse().unwrap(), options));
    result.unwrap_or_else(|problem| panic!("{problem}"));
}
