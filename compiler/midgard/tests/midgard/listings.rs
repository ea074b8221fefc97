//! Small shaders, and the code that they become.

use expect_test::{Expect, expect};
use spillscope_ir::Stage;

use crate::{compile, listing};

fn check(stage: Stage, text: &str, expected: Expect) {
    expected.assert_eq(&listing(&compile(stage, text)));
}

#[test]
fn modifiers_fold_and_a_value_that_dies_in_its_bundle_takes_no_register() {
    let text = "fn f(vec3,vec3) {
        %a: b32x3 = param 0
        %b: b32x3 = param 1
        %n: b32x3 = fneg %b.zyx
        %p: b32x3 = fmul %a, %n
        %s: b32x3 = fadd %p, 0.5*3
        %c: b32x3 = fsat %s
        return %c
    }";
    check(Stage::Fragment, text, expect![]);
}

#[test]
fn a_vector_is_built_by_masked_writes_and_a_condition_is_computed_in_place() {
    let text = "fn f(vec2) {
        %a: b32x2 = param 0
        %c: b1 = flt %a.x, %a.y
        %r: b32 = frcp %a.x
        %s: b32 = select %c, %a.x, 0.3
        %v: b32x3 = vec %r, %s, 1.0
        return %v
    }";
    check(Stage::Fragment, text, expect![]);
}

#[test]
fn a_vertex_shader_does_the_viewport_transform() {
    let text = "fn main {
        input @position: float b32x4
        output @gl_Position: float b32x4
        %p: b32x4 = load @position, 0
        store @gl_Position, 0, %p
        return
    }";
    check(Stage::Vertex, text, expect![]);
}

#[test]
fn a_projected_varying_goes_straight_to_the_texture_pipe() {
    let text = "fn main {
        input @uv: float b32x3
        output @colour: float b32x4 location=0
        resource $image: texture.d2.float.combined
        %v: b32x3 = load @uv, 0
        %p: b32x2 = fdiv %v.xy, %v.zz
        %h: handle = resource $image, 0
        %t: b32x4 = texture.sample.d2.float %h, at=%p
        store @colour, 0, %t
        return
    }";
    check(Stage::Fragment, text, expect![]);
}

#[test]
fn each_render_target_has_a_writeout_and_depth_goes_with_the_first() {
    let text = "fn main {
        input @tint: float b32x4
        output @first: float b32x4 location=0
        output @second: float b32x2 location=1
        output @gl_FragDepth: float b32
        %v: b32x4 = load @tint, 0
        %d: b32x4 = fmul %v, %v
        store @first, 0, %d
        store @second, 0, %v.wz
        store @gl_FragDepth, 0, %v.y
        return
    }";
    check(Stage::Fragment, text, expect![]);
}

#[test]
fn a_loop_updates_its_values_in_place_and_swaps_through_a_copy() {
    let text = "fn f(float,float,int) {
        %a: b32 = param 0
        %b: b32 = param 1
        %n: b32 = param 2
        loop {
            %x: b32 = phi %a, %y
            %y: b32 = phi %b, %x
            %i: b32 = phi 0, %j
            %done: b1 = ige %i, %n
            if %done {
                break
            }
            %j: b32 = iadd %i, 1
            continue
        }
        %r: b32 = phi %x
        return %r
    }";
    check(Stage::Fragment, text, expect![]);
}

#[test]
fn a_buffer_is_addressed_by_its_base_and_a_shifted_index() {
    let text = "fn main {
        input @gl_GlobalInvocationID: uint b32x3
        resource $Data: storage_block binding=0
        %id: b32x3 = load @gl_GlobalInvocationID, 0
        %at: b32 = shl %id.x, 3
        %h: handle = resource $Data, 0
        %v: b64 = read.storage.align8 %h, %at
        %w: b64 = imul %v, %v
        write.storage.align8 %h, %at, %w
        return
    }";
    check(Stage::Compute, text, expect![]);
}
