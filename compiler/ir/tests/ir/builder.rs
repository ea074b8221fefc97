use expect_test::{Expect, expect};
use spillscope_ir::{Builder, Type, Value};

/// Builds a function of a word and a boolean.
fn check(build: impl FnOnce(&mut Builder, Value, Value), expected: Expect) {
    let mut b = Builder::new("f".into());
    let (word, condition) = (b.parameter(Type::WORD, false), b.parameter(Type::BOOL, false));
    build(&mut b, word, condition);
    let function = b.finish();
    function.debug_verify("building");
    expected.assert_eq(&function.to_string());
}

#[test]
fn constants_fold_and_equal_values_are_made_once() {
    let build = |b: &mut Builder, x, _| {
        let two = b.word(2);
        let four = b.imul(two, two);
        let sums = [b.iadd(x, four), b.iadd(four, x)];
        b.return_(&sums);
    };
    check(
        build,
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b1 = param 1
          %2: b32 = iadd %0, 4
          return %2, %2
        }
    "#]],
    );
}

#[test]
fn a_known_condition_leaves_only_its_arm() {
    let build = |b: &mut Builder, x, _| {
        let never = b.boolean(false);
        b.begin_if(never);
        let square = b.imul(x, x);
        b.begin_else(&[square]);
        let negated = b.ineg(x);
        let result = b.end_if(&[negated]);
        b.return_(&result);
    };
    check(
        build,
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b1 = param 1
          %2: b32 = ineg %0
          return %2
        }
    "#]],
    );
}

#[test]
fn a_loop_hands_its_values_out_through_phis() {
    let build = |b: &mut Builder, x, done| {
        let carried = b.begin_loop(&[x]);
        b.when(done, |b| b.break_(&[carried[0], x]));
        let doubled = b.iadd(carried[0], carried[0]);
        b.continue_(&[doubled]);
        let results = b.end_loop();
        b.return_(&results);
    };
    check(
        build,
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b1 = param 1
          loop {
            %2: b32 = phi %0, %3
            if %1 {
              break
            } else {
            }
            %3: b32 = iadd %2, %2
            continue
          }
          %4: b32 = phi %2
          return %4, %0
        }
    "#]],
    );
}
