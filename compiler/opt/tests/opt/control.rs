use expect_test::expect;
use spillscope_opt::Profile;

use crate::{check, check_simplified};

const KEEPS_BRANCHES: Profile = Profile { flatten_limit: 0, ..Profile::BASE };

#[test]
fn what_follows_an_early_return_moves_into_the_other_arm() {
    check_simplified(
        "fn f {
           %x: b32 = param 0
           %c: b1 = flt %x, 0.0
           if %c {
             return 1.0
           }
           %r: b32 = fsqrt %x
           return %r
         }",
        expect![[r#"
            fn f {
              %0: b32 = param 0
              %1: b1 = flt %0, 0.0
              if %1 {
              } else {
                %2: b32 = fsqrt %0
              }
              %3: b32 = phi 1.0, %2
              return %3
            }
        "#]],
    );
}

#[test]
fn a_return_from_a_loop_or_a_nested_branch_sets_a_flag() {
    check_simplified(
        "fn f {
           %x: b32 = param 0
           %c: b1 = param 1
           if %c {
             loop {
               %i: b32 = phi 0, %n
               %found: b1 = ieq %i, %x
               if %found {
                 return %i
               }
               %done: b1 = ige %i, 100
               if %done {
                 break
               }
               %n: b32 = iadd %i, 3
               continue
             }
           }
           %r: b32 = not %x
           return %r
         }",
        expect![[r#"
            fn f {
              %0: b32 = param 0
              %1: b1 = param 1
              if %1 {
                loop {
                  %2: b32 = phi 0, %5
                  %3: b1 = ieq %0, %2
                  if %3 {
                    break
                  } else {
                  }
                  %4: b1 = ige %2, 100
                  if %4 {
                    break
                  } else {
                  }
                  %5: b32 = iadd %2, 3
                  continue
                }
                %6: b1 = phi true, false
                %7: b32 = phi %2, undef
              } else {
              }
              %8: b1 = phi %6, false
              %9: b32 = phi %7, undef
              if %8 {
              } else {
                %10: b32 = not %0
              }
              %11: b32 = phi %9, %10
              return %11
            }
        "#]],
    );
}

fn counting_loop(flags: &str, limit: u32, more: &str) -> String {
    format!(
        "fn f {{
           %x: b32 = param 0
           loop {flags} {{
             %i: b32 = phi 0, %n
             %v: b32 = phi %x, %w
             %go: b1 = ilt %i, {limit}
             if %go {{
             }} else {{
               break
             }}
             %w: b32 = fsin %v
             %n: b32 = iadd %i, 1
             {more}
             continue
           }}
           %r: b32 = phi %v{}
           return %r
         }}",
        if more.contains("break") { ", %w" } else { "" }
    )
}

#[test]
fn a_counted_loop_is_unrolled() {
    check(
        Profile::BASE,
        &counting_loop("", 3, ""),
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b32 = fsin %0
          %2: b32 = fsin %1
          %3: b32 = fsin %2
          return %3
        }
    "#]],
    );
}

#[test]
fn a_second_exit_becomes_nested_branches() {
    check(
        KEEPS_BRANCHES,
        &counting_loop("", 3, "%stop: b1 = flt %w, 0.5\n if %stop {\n break\n }"),
        expect![[r#"
            fn f {
              %0: b32 = param 0
              %1: b32 = fsin %0
              %2: b1 = flt %1, 0.5
              %3: b1 = not %2
              if %3 {
                %4: b32 = fsin %1
                %5: b1 = flt %4, 0.5
                %6: b1 = not %5
                if %6 {
                  %7: b32 = fsin %4
                } else {
                }
                %8: b32 = phi %7, %4
              } else {
              }
              %9: b32 = phi %8, %1
              return %9
            }
        "#]],
    );
}

#[test]
fn unrolling_stops_at_32_iterations_unless_the_author_says_otherwise() {
    let has_loop = |flags, limit| {
        let function = crate::simplified(&counting_loop(flags, limit, ""));
        crate::specialised(&function, &Profile::BASE, &mut ()).main.to_string().contains("loop")
    };
    assert_eq!(
        [has_loop("", 32), has_loop("", 33), has_loop("+flatten", 33), has_loop("+keep", 2)],
        [false, true, false, true]
    );
}

#[test]
fn a_loop_with_two_ways_round_is_unrolled() {
    check(
        Profile::BASE,
        "fn f {
           %x: b32 = param 0
           loop {
             %i: b32 = phi 0, %a, %b
             %v: b32 = phi %x, %v, %w
             %stop: b1 = ige %i, 2
             if %stop {
               break
             }
             %skip: b1 = flt %v, 0.5
             if %skip {
               %a: b32 = iadd %i, 1
               continue
             }
             %w: b32 = fsin %v
             %b: b32 = iadd %i, 1
             continue
           }
           %r: b32 = phi %v
           return %r
         }",
        expect![[r#"
            fn f {
              %0: b32 = param 0
              %1: b1 = flt %0, 0.5
              %2: b32 = fsin %0
              %3: b32 = select %1, %0, %2
              %4: b1 = flt %3, 0.5
              %5: b32 = fsin %3
              %6: b32 = select %4, %3, %5
              return %6
            }
        "#]],
    );
}

const BRANCHES: &str = "fn f {
       %x: b32 = param 0
       %c: b1 = param 1
       %d: b1 = param 2
       if %c {
         if %d {
           discard true
         }
       }
       if %c {
         %a: b32 = fsin %x
         %b: b32 = fcos %a
       }
       %r: b32 = phi %b, %x
       return %r
     }";

#[test]
fn a_branch_within_the_limit_becomes_selects() {
    check(
        Profile { flatten_limit: 2, ..Profile::BASE },
        BRANCHES,
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b1 = param 1
          %2: b1 = param 2
          %3: b1 = and %1, %2
          discard %3
          %4: b32 = fsin %0
          %5: b32 = fcos %4
          %6: b32 = select %1, %5, %0
          return %6
        }
    "#]],
    );
}

#[test]
fn a_branch_past_the_limit_stays() {
    check(
        Profile { flatten_limit: 1, ..Profile::BASE },
        BRANCHES,
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b1 = param 1
          %2: b1 = param 2
          %3: b1 = and %1, %2
          discard %3
          if %1 {
            %4: b32 = fsin %0
            %5: b32 = fcos %4
          } else {
          }
          %6: b32 = phi %5, %0
          return %6
        }
    "#]],
    );
}

#[test]
fn a_loop_whose_results_go_unused_is_dropped() {
    check_simplified(
        &counting_loop("", 100, "").replace("return %r", "return %x"),
        expect![[r#"
        fn f {
          %0: b32 = param 0
          return %0
        }
    "#]],
    );
}

#[test]
fn a_branch_around_cheap_work_and_another_branch_merges_with_it() {
    check(
        Profile::BASE,
        "fn f {
           resource $data: storage_block
           %x: b32 = param 0
           %skip: b1 = param 1
           if %skip {
           } else {
             %d: b1 = ilt %x, 8
             if %d {
               %data: handle = resource $data, 0
               %a: b32 = read.storage.align4 %data, %x
             }
             %b: b32 = phi %a, 7
           }
           %r: b32 = phi 7, %b
           return %r
         }",
        expect![[r#"
            fn f {
              %0: b32 = param 0
              %1: b1 = param 1
              %2: b1 = ilt %0, 8
              %3: b1 = not %1
              %4: b1 = and %2, %3
              if %4 {
                %5: handle = resource $data, 0
                %6: b32 = read.storage.align4 %5, %0
              } else {
              }
              %7: b32 = phi %6, 7
              return %7
            }
        "#]],
    );
}

#[test]
fn a_loop_of_unknown_length_is_unrolled_to_the_end_of_its_array() {
    check(
        KEEPS_BRANCHES,
        "fn f {
           uniform @weights: float b32 len=2
           %count: b32 = param 0
           loop {
             %i: b32 = phi 0, %n
             %v: b32 = phi 1.5, %w
             %stop: b1 = ige %i, %count
             if %stop {
               break
             }
             %weight: b32 = load @weights, %i
             %w: b32 = fmul %v, %weight
             %n: b32 = iadd %i, 1
             continue
           }
           %r: b32 = phi %v
           return %r
         }",
        expect![[r#"
            fn f {
              %0: b32 = param 0
              %1: b32x2 = vec 0, 1
              %2: b1x2 = ilt %1, %0.xx
              if %2.x {
                %3: b32 = load @weights, 0
                %4: b32 = fmul %3, 1.5
                if %2.y {
                  %5: b32 = load @weights, 1
                  %6: b32 = fmul %4, %5
                  loop +keep {
                    %7: b32 = phi 2, %11
                    %8: b32 = phi %6, %10
                    %9: b1 = ige %7, %0
                    if %9 {
                      break
                    } else {
                    }
                    %10: b32 = fmul undef, %8
                    %11: b32 = iadd %7, 1
                    continue
                  }
                  %12: b32 = phi %8
                } else {
                }
                %13: b32 = phi %12, %4
              } else {
              }
              %14: b32 = phi %13, 1.5
              return %14
            }
        "#]],
    );
}

#[test]
fn a_constant_outlives_the_loop_body_that_never_runs() {
    check(
        Profile::BASE,
        &counting_loop("", 0, "").replace("fsin %v", "fmul %v, 2.5").replace("return %r", "return %r, 2.5"),
        expect![[r#"
            fn f {
              %0: b32 = param 0
              return %0, 2.5
            }
        "#]],
    );
}
