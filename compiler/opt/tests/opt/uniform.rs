use expect_test::expect;
use spillscope_ir::{Entry, Function, Op, Stage, Structure};
use spillscope_opt::{Hooks, Profile, Scalarise, Uniformity, UpperBounds};

use crate::{code, simplified, specialised};

struct Room(u32);

impl Hooks for Room {
    fn preamble_bytes(&mut self, _: &Function) -> u32 {
        self.0
    }

    fn cost(&self, _: &Function, inst: &spillscope_ir::Inst) -> f32 {
        f32::from(matches!(inst.op, Op::Alu(_)))
    }
}

fn both_parts(room: u32) -> String {
    let function = simplified(
        "fn main {
           input @in: float b32
           uniform @u: float b32x2
           output @out: float b32 location=0
           %x: b32 = load @in, 0
           %u: b32x2 = load @u, 0
           %cheap: b32 = fsin %u.x
           %a: b32 = fadd %x, %cheap
           %dear: b32 = fcos %u.y
           %b: b32 = fmul %a, %dear
           %c: b32 = fmul %b, %u.x
           store @out, 0, %c
           return
         }",
    );
    let profile = Profile { scalarise: Scalarise::BeforeUnrolling, reassociates: true, ..Profile::BASE };
    let parts = specialised(&function, &profile, &mut Room(room));
    code(&parts.preamble.unwrap()) + &code(&parts.main)
}

#[test]
fn uniform_factors_meet_and_move_to_the_preamble() {
    expect![[r#"
        fn main {
          %0: b32x2 = load @u, 0
          %1: b32 = fsin %0.x
          store @preamble#0, 0, %1
          %2: b32 = fcos %0.y
          %3: b32 = fmul %0.x, %2
          store @preamble#1, 0, %3
          return
        }
        fn main {
          %0: b32 = load @in, 0
          %1: b32 = load @preamble#0, 0
          %2: b32 = fadd %0, %1
          %3: b32 = load @preamble#1, 0
          %4: b32 = fmul %2, %3
          store @out, 0, %4
          return
        }
    "#]]
    .assert_eq(&both_parts(64));
}

#[test]
fn a_full_preamble_keeps_what_saves_most() {
    expect![[r#"
        fn main {
          %0: b32x2 = load @u, 0
          %1: b32 = fcos %0.y
          %2: b32 = fmul %0.x, %1
          store @preamble#0, 0, %2
          return
        }
        fn main {
          %0: b32 = load @in, 0
          %1: b32x2 = load @u, 0
          %2: b32 = fsin %1.x
          %3: b32 = fadd %0, %2
          %4: b32 = load @preamble#0, 0
          %5: b32 = fmul %3, %4
          store @out, 0, %5
          return
        }
    "#]]
    .assert_eq(&both_parts(4));
}

#[test]
fn a_counter_is_uniform_inside_a_loop_that_threads_leave_apart() {
    let function: Function = "fn f {
           %n: b32 = param 0
           loop {
             %i: b32 = phi 0, %next
             %stop: b1 = ige %i, %n
             if %stop {
               break
             }
             %next: b32 = iadd %i, 1
             continue
           }
           %after: b32 = phi %i
           return %after
         }"
    .parse()
    .unwrap();
    let uniformity = Uniformity::of(&function, &Structure::of(&function));
    let verdicts =
        |op| function.ids().filter(|&id| function[id].op == op).map(|id| uniformity.is_uniform(id)).collect::<Vec<_>>();
    assert_eq!(
        [verdicts(Op::Phi), verdicts(Op::If), verdicts(Op::Loop)],
        [vec![true, false], vec![false], vec![false]]
    );
}

#[test]
fn bounds_follow_the_workgroup_and_give_up_on_overflow() {
    let function: Function = "fn f {
           input @gl_LocalInvocationID: uint b32x3
           %id: b32x3 = load @gl_LocalInvocationID, 0
           %row: b32 = imul %id.y, 100
           %at: b32 = iadd %row, %id.x
           %wrapped: b32 = iadd %at, -1
           return %at, %wrapped
         }"
    .parse()
    .unwrap();
    let bounds = UpperBounds::of(&function, &Entry { workgroup: [8, 4, 1], ..Entry::new(Stage::Compute) });
    let results = &function.insts.last().unwrap().args;
    assert_eq!([bounds.get(results[0]), bounds.get(results[1])], [307, u32::MAX]);
}
