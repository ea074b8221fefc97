//! The runner is tried on scripts of our own, which must fail when they are wrong as well as pass when they are right.

use spillscope_harness::{Problem, Subject, piglit};

const GRADIENT: &str = "\
[require]
GLSL >= 1.20

[vertex shader]
varying vec2 along;
void main() { gl_Position = gl_Vertex; along = gl_Vertex.xy * 0.5 + 0.5; }

[fragment shader]
struct Layer { float weights[2]; };
uniform Layer layers[2];
uniform sampler2D quarters;
varying vec2 along;
void main() {
  if (along.y > 0.9) discard;
  gl_FragColor = vec4(along, layers[1].weights[0], texture2D(quarters, along).g);
}

[test]
clear color 0 0 1 0
clear
texture rgbw 3 (8, 8)
uniform int quarters 3
uniform float layers[1].weights[0] 0.25
draw rect -1 -1 2 2
";

const COLUMNS: &str = "\
[require]
GLSL >= 4.30

[compute shader]
layout(local_size_x = 2) in;
writeonly uniform image2D picture;
uniform mat2x4 columns;
void main() { imageStore(picture, ivec2(gl_LocalInvocationID.xy), columns[gl_LocalInvocationIndex]); }

[test]
texture rgbw 0 (2, 1) GL_RGBA8
image texture 0 GL_RGBA8
fb tex 2d 0
uniform mat2x4 columns 0 0.5 1 1  1 0.2 0 7
compute 1 1 1
";

fn run(script: &str, last_command: &str) -> Result<(), Problem> {
    piglit::run(&format!("{script}{last_command}"), Subject::Simplified, 8)
}

#[test]
fn a_rectangle_is_interpolated_textured_and_discarded() {
    assert_eq!(run(GRADIENT, "relative probe rgba (0.75, 0.25) (0.75, 0.25, 0.25, 1.0)"), Ok(()));
    assert_eq!(run(GRADIENT, "probe rect rgba (0, 240, 250, 10) (0, 0, 1, 0)"), Ok(()));
    assert!(matches!(run(GRADIENT, "probe all rgba 0 0 1 0"), Err(Problem::Wrong(_))));
}

#[test]
fn a_kernel_writes_an_image() {
    assert_eq!(run(COLUMNS, "probe rgba 1 0 1 0.2 0 1"), Ok(()));
    assert!(matches!(run(COLUMNS, "probe rgba 0 0 1 0.2 0 1"), Err(Problem::Wrong(_))));
}

#[test]
fn what_is_not_modelled_is_skipped_with_its_reason() {
    assert_eq!(
        run(GRADIENT, "draw arrays GL_POINTS 0 1"),
        Err(Problem::Skipped("points and lines are not rasterised".into()))
    );
}
