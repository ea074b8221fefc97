use expect_test::expect;
use spillscope_ir::Alu;
use spillscope_opt::{Half, Profile, Scalarise, Sink};

use crate::check;

const SCALAR: Profile = Profile { scalarise: Scalarise::BeforeUnrolling, fuses_multiply_add: true, ..Profile::BASE };

#[test]
fn a_dot_product_becomes_a_chain_of_fused_operations_without_its_zero_lane() {
    check(
        SCALAR,
        "fn f {
           %a: b32x4 = param 0
           %b: b32x4 = param 1
           %c: b32x4 = vec %b.x, %b.y, %b.z, 0.0
           %d: b32 = fdot %a, %c
           %e: b32 = fadd %d, %b.w
           return %e
         }",
        expect![[r#"
            fn f {
              %0: b32x4 = param 0
              %1: b32x4 = param 1
              %2: b32 = ffma %0.y, %1.y, %1.w
              %3: b32 = ffma %0.z, %1.z, %2
              %4: b32 = ffma %0.x, %1.x, %3
              return %4
            }
        "#]],
    );
}

#[test]
fn precise_arithmetic_is_left_as_written() {
    check(
        SCALAR,
        "fn f {
           %a: b32x2 = param 0
           %p: b32 = fmul %a.x, %a.y +precise
           %q: b32 = fadd %p, 1.0 +precise
           %r: b32 = fadd %q, -1.0 +precise
           return %r
         }",
        expect![[r#"
            fn f {
              %0: b32x2 = param 0
              %1: b32 = fmul %0.x, %0.y +precise
              %2: b32 = fadd %1, 1.0 +precise
              %3: b32 = fadd %2, -1.0 +precise
              return %3
            }
        "#]],
    );
}

#[test]
fn clamps_powers_and_reciprocals_take_their_cheap_forms() {
    check(
        Profile { lacks: |op, _| matches!(op, Alu::FDiv | Alu::FPow), ..Profile::BASE },
        "fn f {
           %x: b32 = param 0
           %low: b32 = fmax %x, 0.0
           %clamped: b32 = fmin %low, 1.0
           %cube: b32 = fpow %clamped, 3.0
           %root: b32 = fsqrt %x
           %r: b32 = fdiv %cube, %root
           return %r
         }",
        expect![[r#"
            fn f {
              %0: b32 = param 0
              %1: b32 = fsat %0
              %2: b32 = fmul %1, %1
              %3: b32 = fmul %1, %2
              %4: b32 = frsq %0
              %5: b32 = fmul %3, %4
              return %5
            }
        "#]],
    );
}

#[test]
fn relaxed_values_convert_only_at_their_edges() {
    check(
        Profile { half: Half::FLOATS | Half::VARYINGS | Half::COLOURS, flatten_limit: 0, ..Profile::BASE },
        "fn main {
           input @in: float b32 +relaxed
           uniform @k: float b32 +relaxed
           output @out: float b32 location=0 +relaxed
           output @exact: float b32 location=1
           %x: b32 = load @in, 0 +relaxed
           %k: b32 = load @k, 0 +relaxed
           %c: b1 = flt %x, %k +relaxed
           if %c {
             %y: b32 = fmul %x, %k +relaxed
           }
           %z: b32 = phi %y, 0.25 +relaxed
           store @out, 0, %z
           %w: b32 = fadd %z, %k
           store @exact, 0, %w
           return
         }",
        expect![[r#"
            fn main {
              %0: b16 = load @in, 0
              %1: b32 = load @k, 0
              %2: b16 = f2f %1 +relaxed
              %3: b1 = flt %0, %2
              if %3 {
                %4: b16 = fmul %0, %2
              } else {
              }
              %5: b16 = phi %4, 0.25:16 +relaxed
              %6: b32 = f2f %5
              %7: b32 = fadd %1, %6
              store @out, 0, %5
              store @exact, 0, %7
              return
            }
        "#]],
    );
}

#[test]
fn a_vector_machine_merges_lanes_and_drops_dead_ones() {
    check(
        Profile::BASE,
        "fn f {
           %a: b32x4 = param 0
           %x: b32 = fmul %a.x, 2.0
           %y: b32 = fmul %a.z, 3.0
           %p: b32 = ffloor %x
           %q: b32 = ffloor %y
           %wide: b32x4 = fadd %a, %a.wzyx
           return %p, %q, %wide.yw
         }",
        expect![[r#"
            fn f {
              %0: b32x4 = param 0
              %1: b32x2 = vec 2.0, 3.0
              %2: b32x2 = fmul %0.xz, %1
              %3: b32x2 = ffloor %2
              %4: b32x2 = fadd %0.zx, %0.yw
              return %3.x, %3.y, %4
            }
        "#]],
    );
}

#[test]
fn a_load_sinks_into_the_arm_that_uses_it_but_not_into_a_loop() {
    check(
        Profile { sink: Sink::LOADS, flatten_limit: 0, ..Profile::BASE },
        "fn f {
           uniform @u: float b32
           %u: b32 = load @u, 0
           %c: b1 = param 0
           if %c {
             loop {
               %v: b32 = phi 1.5, %w
               %w: b32 = fmul %v, %u
               %stop: b1 = flt %w, 0.5
               if %stop {
                 break
               }
               continue
             }
             %last: b32 = phi %w
           }
           %r: b32 = phi %last, 0.0
           return %r
         }",
        expect![[r#"
            fn f {
              %0: b1 = param 0
              if %0 {
                %1: b32 = load @u, 0
                loop {
                  %2: b32 = phi 1.5, %3
                  %3: b32 = fmul %1, %2
                  %4: b1 = flt %3, 0.5
                  if %4 {
                    break
                  } else {
                  }
                  continue
                }
                %5: b32 = phi %3
              } else {
              }
              %6: b32 = phi %5, 0
              return %6
            }
        "#]],
    );
}

#[test]
fn a_product_of_matrices_times_a_vector_is_two_products_with_vectors() {
    crate::check_simplified(
        "fn f {
           %a0: b32x2 = param 0
           %a1: b32x2 = param 1
           %b: b32x4 = param 2
           %v: b32x2 = param 3
           %p: b32x2 = fmul %a0, %b.xx
           %q: b32x2 = fmul %a1, %b.yy
           %c0: b32x2 = fadd %p, %q
           %r: b32x2 = fmul %a0, %b.zz
           %s: b32x2 = fmul %a1, %b.ww
           %c1: b32x2 = fadd %r, %s
           %t: b32x2 = fmul %c0, %v.xx
           %u: b32x2 = fmul %c1, %v.yy
           %result: b32x2 = fadd %t, %u
           return %result
         }",
        expect![[r#"
            fn f {
              %0: b32x2 = param 0
              %1: b32x2 = param 1
              %2: b32x4 = param 2
              %3: b32x2 = param 3
              %4: b32x2 = fmul %2.xy, %3.xx
              %5: b32x2 = fmul %2.zw, %3.yy
              %6: b32x2 = fadd %4, %5
              %7: b32x2 = fmul %0, %6.xx
              %8: b32x2 = fmul %1, %6.yy
              %9: b32x2 = fadd %7, %8
              return %9
            }
        "#]],
    );
}

#[test]
fn a_relaxed_counter_takes_16_bits_and_a_precise_sum_keeps_32() {
    check(
        Profile { half: Half::FLOATS | Half::INTEGERS, ..Profile::BASE },
        "fn f {
           %x: b32 = param 0
           loop {
             %i: b32 = phi 0, %n +relaxed +signed
             %sum: b32 = phi 0.0, %next
             %stop: b1 = ige %i, 100 +relaxed +signed
             if %stop {
               break
             }
             %more: b32 = fadd %sum, %x
             %odd: b1 = flt %more, %x
             if %odd {
               %root: b32 = fsqrt %more
             }
             %next: b32 = phi %root, %more
             %n: b32 = iadd %i, 1 +relaxed +signed
             continue
           }
           %r: b32 = phi %sum
           return %r
         }",
        expect![[r#"
            fn f {
              %0: b32 = param 0
              loop {
                %1: b16 = phi 0:16, %8 +relaxed +signed
                %2: b32 = phi 0, %7
                %3: b1 = ige %1, 100:16
                if %3 {
                  break
                } else {
                }
                %4: b32 = fadd %0, %2
                %5: b1 = flt %4, %0
                %6: b32 = fsqrt %4
                %7: b32 = select %5, %6, %4
                %8: b16 = iadd %1, 1:16
                continue
              }
              %9: b32 = phi %2
              return %9
            }
        "#]],
    );
}

#[test]
fn a_fused_product_keeps_its_line_but_not_its_variable() {
    use spillscope_ir::{Builder, Op, Type};
    let name = "f".into();
    let mut b = Builder::new("f".into());
    let [x, y] = [0, 1].map(|_| b.parameter(Type::WORD, false));
    b.at(&name, 1);
    let product = b.fmul(x, y);
    let holder = b.origins_mut().holder(&name, Some(0));
    b.credit(product, holder);
    b.at(&name, 2);
    let sum = b.fadd(product, x);
    b.return_(&[sum]);
    let main = crate::specialised(&b.finish(), &SCALAR, &mut ()).main;
    let trace = main.origins.trace(main.insts.iter().find(|inst| inst.op == Op::Alu(Alu::FFma)).unwrap().origin);
    assert_eq!(trace.sites.iter().map(|site| site.node).collect::<Vec<_>>(), [2, 1]);
    assert_eq!(trace.holders, []);
}

#[test]
fn a_sum_of_plain_terms_is_balanced_unless_it_is_precise() {
    let sum = |flag: &str| {
        format!(
            "fn f {{
               %a: b32 = param 0
               %b: b32 = param 1
               %c: b32 = param 2
               %d: b32 = param 3
               %e: b32 = param 4
               %2: b32 = fadd %a, %b {flag}
               %3: b32 = fadd %2, %c {flag}
               %4: b32 = fadd %3, %d {flag}
               %5: b32 = fadd %4, %e {flag}
               return %5
             }}"
        )
    };
    check(
        Profile::BASE,
        &sum(""),
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b32 = param 1
          %2: b32 = param 2
          %3: b32 = param 3
          %4: b32 = param 4
          %5: b32 = fadd %0, %1
          %6: b32 = fadd %2, %3
          %7: b32 = fadd %4, %6
          %8: b32 = fadd %5, %7
          return %8
        }
    "#]],
    );
    check(
        Profile::BASE,
        &sum("+precise"),
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b32 = param 1
          %2: b32 = param 2
          %3: b32 = param 3
          %4: b32 = param 4
          %5: b32 = fadd %0, %1 +precise
          %6: b32 = fadd %2, %5 +precise
          %7: b32 = fadd %3, %6 +precise
          %8: b32 = fadd %4, %7 +precise
          return %8
        }
    "#]],
    );
}

#[test]
fn a_lone_relaxed_operation_keeps_32_bits_and_one_narrowing_serves_every_swizzle() {
    check(
        Profile { half: Half::FLOATS, ..Profile::BASE },
        "fn f {
           %a: b32x2 = param 0
           %b: b32x2 = param 1
           %v: b32x4 = param 2
           %lone: b32x2 = fadd %a, %b +relaxed
           %less: b1x2 = flt %a, %b +relaxed
           %scaled: b32x3 = fmul %v.xyz, %v.www +relaxed
           %shifted: b32x3 = fadd %scaled, %v.zyx +relaxed
           return %lone, %less, %shifted
         }",
        expect![[r#"
            fn f {
              %0: b32x2 = param 0
              %1: b32x2 = param 1
              %2: b32x4 = param 2
              %3: b32x2 = fadd %0, %1
              %4: b1x2 = flt %0, %1
              %5: b16x4 = f2f %2 +relaxed
              %6: b16x3 = fmul %5.xyz, %5.www
              %7: b16x3 = fadd %5.zyx, %6
              %8: b32x3 = f2f %7
              return %3, %4, %8
            }
        "#]],
    );
}

#[test]
fn what_both_sides_of_a_select_share_is_done_once() {
    check(
        Profile { scalarise: Scalarise::BeforeUnrolling, ..Profile::BASE },
        "fn f {
           %c: b1 = param 0
           %d: b1 = param 1
           %a: b32 = param 2
           %x: b32 = param 3
           %first: b32 = fadd %a, %x
           %second: b32 = fadd %a, 2.0
           %third: b32 = fadd %a, 3.0
           %inner: b32 = select %c, %first, %second
           %outer: b32 = select %d, %inner, %third
           return %outer
         }",
        expect![[r#"
            fn f {
              %0: b1 = param 0
              %1: b1 = param 1
              %2: b32 = param 2
              %3: b32 = param 3
              %4: b32 = select %0, %3, 2.0
              %5: b32 = select %1, %4, 3.0
              %6: b32 = fadd %2, %5
              return %6
            }
        "#]],
    );
}
