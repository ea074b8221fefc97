use expect_test::expect;
use spillscope_opt::Profile;

use crate::check;

/// `%a` and `%b` are 1.0 where `%p` and `%q` hold, and 0.0 elsewhere.
fn function(rest: &str) -> String {
    format!("fn f {{\n%p: b1 = param 0\n%q: b1 = param 1\n%a: b32 = b2f %p\n%b: b32 = b2f %q\n{rest}\n}}")
}

#[test]
fn sums_and_extremes_of_steps_are_logic() {
    check(
        Profile::BASE,
        &function(
            "%minus: b32 = fneg %b
             %not: b32 = fadd 1.0, %minus
             %sum: b32 = fadd %a, %b
             %either: b32 = fmin %sum, 1.0
             %difference: b32 = fadd %a, %minus
             %only: b32 = fmax %difference, 0.0
             %both: b32 = fmin %a, %b
             return %not, %either, %only, %both",
        ),
        expect![[r#"
            fn f {
              %0: b1 = param 0
              %1: b1 = param 1
              %2: b1 = not %1
              %3: b32 = b2f %2
              %4: b1 = or %0, %1
              %5: b32 = b2f %4
              %6: b1 = and %0, %2
              %7: b32 = b2f %6
              %8: b1 = and %0, %1
              %9: b32 = b2f %8
              return %3, %5, %7, %9
            }
        "#]],
    );
}

#[test]
fn comparisons_and_choices_of_steps_are_logic() {
    check(
        Profile::BASE,
        &function(
            "%sum: b32 = fadd %a, %b
             %any: b1 = flt 0.0, %sum
             %none: b1 = feq %sum, 0.0
             %differ: b1 = fne %a, %b
             %gated: b32 = select %p, %b, 0.0
             %inverse: b32 = select %p, 0.0, 1.0
             return %any, %none, %differ, %gated, %inverse",
        ),
        expect![[r#"
            fn f {
              %0: b1 = param 0
              %1: b1 = param 1
              %2: b1 = or %0, %1
              %3: b1 = not %2
              %4: b1 = xor %0, %1
              %5: b1 = and %0, %1
              %6: b32 = b2f %5
              %7: b1 = not %0
              %8: b32 = b2f %7
              return %2, %3, %4, %6, %8
            }
        "#]],
    );
}
