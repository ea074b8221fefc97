use spillscope_ir::{Entry, Function, Stage};
use spillscope_run::{Bindings, Corner, Executor, Interpreter, Primitive, Quad, Stop};

fn parse(text: &str) -> Function {
    let function: Function = text.replace(';', "\n").parse().unwrap();
    function.debug_verify("parsing");
    function
}

/// Runs four threads, each with its index in `%id`, and gives what each leaves in `%result`.
fn results(body: &str, callees: &[&str]) -> Result<Vec<u32>, Stop> {
    let main = parse(&format!(
        "fn main {{; input @gl_LocalInvocationIndex: uint b32; resource $out: storage_block; resource $tile: shared bytes=16
         %id: b32 = load @gl_LocalInvocationIndex, 0; %at: b32 = imul %id, 4; {body}
         %out: handle = resource $out, 0; write.storage.align4 %out, %at, %result; return; }}"
    ));
    let callees: Vec<Function> = callees.iter().map(|text| parse(text)).collect();
    let mut bindings = Bindings { step_limit: 1000, ..Bindings::default() };
    bindings.storage.bind(0, 0, vec![0; 16]);
    let entry = Entry { workgroup: [4, 1, 1], ..Entry::new(Stage::Compute) };
    Interpreter::new(entry, &main, &callees).dispatch([1; 3], &mut bindings)?;
    Ok(bindings.storage[0].as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

#[test]
fn threads_leave_a_loop_at_different_times_and_phis_change_together() {
    let fibonacci = "loop {; %i: b32 = phi 0, %next; %a: b32 = phi 3, %b; %b: b32 = phi 5, %sum
        %done: b1 = ieq %i, %id; if %done {; break; }; %sum: b32 = iadd %a, %b; %next: b32 = iadd %i, 1; continue; }
        %result: b32 = phi %a";
    assert_eq!(results(fibonacci, &[]), Ok(vec![3, 5, 8, 13]));
}

#[test]
fn a_callee_returns_from_either_arm() {
    let callee = "fn f {; %x: b32 = param 0; %low: b1 = ult %x, 2; if %low {; return 7; }; return %x; }";
    assert_eq!(results("call f, %id; %result: b32 = result 0", &[callee]), Ok(vec![7, 7, 2, 3]));
}

#[test]
fn a_workgroup_shares_memory_and_scans() {
    let reverse = "%tile: handle = resource $tile, 0; %sum: b32 = subgroup.inclusive_scan.iadd %id
        write.shared.align4 %tile, %at, %sum; barrier.workgroup.shared
        %from: b32 = isub 12, %at; %result: b32 = read.shared.align4 %tile, %from";
    assert_eq!(results(reverse, &[]), Ok(vec![6, 3, 1, 0]));
}

#[test]
fn a_handle_keeps_its_index_in_an_array_of_resources() {
    let second = "%next: handle = resource $out, 1; %result: b32 = buffer_size %next";
    assert_eq!(results(second, &[]).unwrap_err().message, "nothing is bound to `out` (binding 1)");
}

#[test]
fn an_endless_loop_is_stopped() {
    let endless = "loop {; %never: b1 = ieq %id, 9; if %never {; break; }; continue; }; %result: b32 = phi 0";
    assert_eq!(results(endless, &[]).unwrap_err().to_string(), "still running after 1000 steps");
}

#[test]
fn helpers_and_discarded_fragments_still_feed_derivatives() {
    let main = parse(
        "fn main {; input @gl_FragCoord: float b32x4; output @out: float b32x2
         %p: b32x4 = load @gl_FragCoord, 0; %area: b32 = fmul %p.x, %p.y; %last: b1 = flt 15.0, %area; discard %last
         %dx: b32 = ddx.fine %area; %dy: b32 = ddy %area; %both: b32x2 = vec %dx, %dy; store @out, 0, %both; return; }",
    );
    let corners =
        [[0.0, 0.0], [64.0, 0.0], [0.0, 64.0]].map(|[x, y]| Corner { window: [x, y, 0.0, 1.0], ..Corner::default() });
    let primitive = Primitive { corners, front_facing: true };
    let quad = Quad {
        multisample: None,
        primitive: &primitive,
        origin: [2, 3],
        covered: [false, true, true, true],
        destination: [[0.0; 4]; 4],
    };
    let shaded =
        Interpreter::new(Entry::new(Stage::Fragment), &main, []).fragments(&[quad], &mut Bindings::default()).unwrap();
    let outputs = shaded[0].each_ref().map(|outputs| Some(outputs.as_ref()?.floats("out", 0)));
    // Across a row, x * y grows by that row's y. The coarse difference down is that of the first column, x = 2.5.
    assert_eq!(outputs, [None, Some([3.5, 2.5, 0.0, 0.0]), Some([4.5, 2.5, 0.0, 0.0]), None]);
}
