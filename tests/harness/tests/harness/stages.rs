//! Geometry and tessellation: whole pipelines against colours worked out by hand, and each stage against its IR.

use spillscope_glsl_syntax::Stage;
use spillscope_harness::{Problem, Subject, compare, piglit};

/// One GPU for each way of reaching memory, and the first again with so few registers that it spills.
fn machines() -> Vec<Subject> {
    let gpus = ["a630", "a660", "a740"].map(|name| name.parse::<Subject>().unwrap());
    gpus.into_iter().chain(gpus[0].cramped()).collect()
}

#[track_caller]
fn check(text: &str, stage: Stage) {
    for subject in machines() {
        assert_eq!(compare(text, stage, subject), Ok(()), "on {subject}");
    }
}

const PIPELINE: &str = "\
[require]
GLSL >= 4.00

[vertex shader]
in vec4 piglit_vertex;
out Corner { vec2 place; float weights[3]; } corner;
void main() {
  corner.place = piglit_vertex.xy;
  for (int i = 0; i < 3; i++) corner.weights[i] = float(gl_VertexID * 3 + i);
}

[tessellation control shader]
layout(vertices = 4) out;
uniform int pick;
in Corner { vec2 place; float weights[3]; } corner[];
out vec2 place[];
out float weight[];
patch out vec4 shares;
void main() {
  place[gl_InvocationID] = corner[gl_InvocationID].place;
  weight[gl_InvocationID] = corner[gl_InvocationID].weights[pick];
  barrier();
  shares[gl_InvocationID] = weight[gl_PatchVerticesIn - 1 - gl_InvocationID] / 20.0;
  gl_TessLevelOuter[gl_InvocationID] = 2.0;
  gl_TessLevelInner = float[2](2.0, 3.0);
}

[tessellation evaluation shader]
layout(quads) in;
in vec2 place[];
patch in vec4 shares;
out vec4 tint;
void main() {
  vec2 at = mix(mix(place[0], place[1], gl_TessCoord.x), mix(place[2], place[3], gl_TessCoord.x), gl_TessCoord.y);
  gl_Position = vec4(at, 0.0, 1.0);
  tint = vec4(shares.xy, gl_TessLevelInner[1] / 10.0, gl_TessCoord.y);
}

[geometry shader]
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 5) out;
uniform int corners;
in vec4 tint[];
out vec4 colour;
void main() {
  for (int i = 0; i < corners; i++) {
    gl_Position = gl_in[i].gl_Position;
    gl_Position.x = 0.5 * gl_Position.x + float(gl_InvocationID) - 0.5;
    colour = gl_InvocationID == 0 ? tint[i] : tint[i].yxzw;
    EmitVertex();
  }
}

[fragment shader]
in vec4 colour;
void main() { gl_FragColor = colour; }

[test]
clear color 0 0 1 0
clear
uniform int pick 1
uniform int corners 3
draw rect patch -1 -1 2 2
relative probe rgba (0.2, 0.25) (0.5, 0.35, 0.3, 0.25)
relative probe rgba (0.9, 0.6) (0.35, 0.5, 0.3, 0.6)
clear
uniform int corners 2
draw rect patch -1 -1 2 2
probe all rgba 0 0 1 0
";

#[test]
fn all_five_stages_draw_together() {
    for subject in machines().into_iter().chain([Subject::Lowered, Subject::Simplified]) {
        assert_eq!(piglit::run(PIPELINE, subject, 4), Ok(()), "on {subject}");
    }
    let other_weight = PIPELINE.replace("pick 1", "pick 2");
    assert!(matches!(piglit::run(&other_weight, machines()[0], 4), Err(Problem::Wrong(_))));
}

#[test]
fn the_examples_give_what_their_ir_does() {
    check(include_str!("../../../../examples/terrain/terrain.tesc"), Stage::TessControl);
    check(include_str!("../../../../examples/terrain/terrain.tese"), Stage::TessEvaluation);
    check(include_str!("../../../../examples/terrain/wireframe.geom"), Stage::Geometry);
}

#[test]
fn strips_end_and_vary_in_length() {
    let text = "#version 400
        layout(lines_adjacency, invocations = 3) in;
        layout(line_strip, max_vertices = 30) out;
        in Data { mat2 turn; flat ivec2 counts; } data[];
        out vec2 trail[2];
        void put(int i) {
            trail[i & 1] = data[i & 3].turn[gl_InvocationID & 1];
            gl_ClipDistance[1] = gl_in[i & 3].gl_ClipDistance[2];
            gl_Layer = gl_PrimitiveIDIn + i;
            EmitVertex();
        }
        void main() {
            if (gl_PrimitiveIDIn % 5 == 4) return;
            for (int i = 0; i < gl_PrimitiveIDIn * data[1].counts.y; i++) {
                put(i);
                if (i % 4 == gl_InvocationID) EndPrimitive();
            }
        }";
    check(text, Stage::Geometry);
}

#[test]
fn narrow_and_wide_values_pass_through_memory() {
    let types = "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";
    let control = "layout(vertices = 3) out;
        in i64vec3 wide[][2]; in f16vec3 narrow[];
        out i64vec3 wider[][2]; out f16vec3 narrower[];
        void main() {
            int other = wide[0][0].x == 1l ? 0 : 1;
            wider[gl_InvocationID][other].xz = wide[gl_InvocationID + 1][1 - other].zy << 33;
            narrower[gl_InvocationID].yz = narrow[gl_InvocationID].xy;
        }";
    check(&format!("{types}{control}"), Stage::TessControl);
    let evaluation = "layout(triangles) in;
        in i64vec3 wide[][2]; patch in f16vec3 narrow[3];
        flat out i64vec2 sum; out vec3 blend;
        void main() {
            sum = wide[gl_PrimitiveID & 3][1].yz + wide[1][gl_PrimitiveID & 1].zx;
            blend = vec3(narrow[gl_PrimitiveID % 3]) * gl_TessCoord + gl_TessLevelOuter[gl_PrimitiveID % 3];
        }";
    check(&format!("{types}{evaluation}"), Stage::TessEvaluation);
}

#[test]
fn a_patch_may_grow() {
    let text = "#version 400
        layout(vertices = 9) out;
        patch out float each[9];
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID % gl_PatchVerticesIn].gl_Position;
            barrier();
            each[gl_InvocationID] = gl_out[8 - gl_InvocationID].gl_Position.z + float(gl_PrimitiveID);
        }";
    check(text, Stage::TessControl);
}
