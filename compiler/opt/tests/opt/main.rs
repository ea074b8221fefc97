//! Each pass's test is a function before and after.

mod arithmetic;
mod control;
mod indicators;
mod lowering;
mod memory;
mod uniform;
mod variables;

use expect_test::Expect;
use spillscope_ir::{Entry, Function, Shader, Stage};
use spillscope_opt::{Hooks, Profile, Specialised, simplify, specialise};

/// The last function is the caller of any before it.
fn simplified(text: &str) -> Function {
    let mut done: Vec<Function> = Vec::new();
    for text in text.split("fn ").skip(1) {
        let function: Function = format!("fn {text}").parse().unwrap();
        function.verify().unwrap();
        let find = |name| done.iter().find(|callee| callee.name == name).unwrap();
        let callees: Vec<_> = function.callees.iter().cloned().map(find).collect();
        done.push(simplify(&function, &callees).unwrap());
    }
    done.pop().unwrap()
}

/// A function named `main` is a fragment shader.
fn specialised(function: &Function, profile: &Profile, hooks: &mut dyn Hooks) -> Specialised {
    let shader = Shader {
        function,
        entry: Entry::new(Stage::Fragment),
        is_entry_point: function.name == "main",
        uniform_order: &[],
    };
    specialise(shader, profile, hooks, &|| {}).unwrap()
}

/// Without the lines that declare variables and resources.
fn code(function: &Function) -> String {
    let is_declaration = |line: &&str| {
        ["local", "private", "input", "output", "uniform", "preamble", "resource"]
            .contains(&line.split_whitespace().next().unwrap())
    };
    let text = function.to_string();
    text.lines().filter(|line| !is_declaration(line)).flat_map(|line| [line, "\n"]).collect()
}

#[track_caller]
fn check_simplified(before: &str, after: Expect) {
    after.assert_eq(&code(&simplified(before)));
}

#[track_caller]
fn check(profile: Profile, before: &str, after: Expect) {
    after.assert_eq(&code(&specialised(&simplified(before), &profile, &mut ()).main));
}
