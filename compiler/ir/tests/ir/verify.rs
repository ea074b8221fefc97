use spillscope_ir::Function;

/// The body's lines are separated by semicolons, and may use a float `%x` and a boolean `%c`.
fn problem(body: &str) -> Option<&'static str> {
    let text = format!("fn f {{; %x: b32 = param 0; %c: b1 = param 1; {body}; }}").replace(';', "\n");
    text.parse::<Function>().unwrap().verify().err().map(|fault| fault.problem)
}

#[test]
fn a_value_leaves_an_arm_only_if_the_other_arm_jumps() {
    assert_eq!(problem("if %c {; %y: b32 = fneg %x; }; return %y"), Some("an operand is not in scope"));
    assert_eq!(problem("if %c {; %y: b32 = fneg %x; } else {; return %x; }; return %y"), None);
    assert_eq!(
        problem("if %c {; %y: b32 = fneg %x; }; %z: b32 = phi %x, %y; return"),
        Some("an operand is not in scope")
    );
}

#[test]
fn a_value_leaves_a_loop_only_through_a_phi() {
    assert_eq!(problem("loop {; %y: b32 = fneg %x; break; }; return %y"), Some("an operand is not in scope"));
    assert_eq!(problem("loop {; %y: b32 = fneg %x; break; }; %z: b32 = phi %y; return %z"), None);
}

#[test]
fn phis_match_their_edges() {
    assert_eq!(
        problem("loop {; %i: b32 = phi 0, 1; break; }; return"),
        Some("a phi has not one operand for each edge")
    );
    assert_eq!(problem("loop {; %i: b32 = phi 0; continue; }"), Some("a phi has no operand for this edge"));
    assert_eq!(problem("%y: b32 = phi %x, %x; return"), Some("a phi follows no join"));
}

#[test]
fn every_path_ends_in_one_jump() {
    assert_eq!(problem("discard %c"), Some("a path does not end in a return"));
    assert_eq!(problem("return; return"), Some("it cannot be reached"));
    assert_eq!(problem("loop {; }; return"), Some("a loop's body does not end in a jump"));
    assert_eq!(problem("break"), Some("a jump is outside a loop"));
}

#[test]
fn operands_fit_their_operation() {
    assert_eq!(problem("%y: b32 = fadd %x, 1.0:16; return"), Some("its operands have the wrong widths"));
    assert_eq!(problem("%y: b32 = flt %x, %x; return"), Some("its result has the wrong type"));
    assert_eq!(problem("%y: b32 = fneg %x.y; return"), Some("an operand picks a lane that does not exist"));
    assert_eq!(problem("%y: b32x2 = fneg %x; return"), Some("its operands have the wrong number of lanes"));
}
