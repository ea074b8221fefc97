use spillscope_ir::Function;

#[test]
fn every_form_prints_as_it_was_written() {
    let text = "\
fn shade(vec2,int) {
  input @uv: float b32x2 location=1 +no_perspective +centroid +relaxed
  input @gl_FrontFacing: bool b1
  output @colour: float b32x4 location=0 blend_index=1
  local @#3: int b16 len=8
  resource $albedo: texture.d2.array.float.combined binding=2 count=4
  resource $Counts: storage_block set=1 binding=0 +coherent
  resource $tile: shared bytes=64 align=16
  resource $result: image.d3.uint channels=1 bits=32
  %0: b32x3 = param 0 +relaxed
  %1: handle = resource $albedo, 3 +non_uniform
  %2: b32x4 = texture.gather.2.d2.array.float %1, at=%0.zyx, offset=-1*2
  %3: handle = resource $Counts, 0
  loop +keep {
    %4: b32 = phi 0, %6
    %5: b1 = load @gl_FrontFacing, 0
    if %5 {
      break
    } else {
    }
    %6: b32 = atomic.storage.umax %3, %4, 0xdeadbeef
    store @#3, %4, -7:16
    barrier.workgroup.shared
    continue
  }
  %7: b32 = phi %4
  %8: b32x2 = read.storage.align8.coherent %3, %7
  %9: b32x2 = subgroup.reduce.fadd.4 %8
  %10: b32x2 = ddy.fine %9
  %11: b32x4 = fmul %2, 0.1*4 +precise
  call tint(vec4,bool), %11, true
  %12: b32x4 = result 0
  %13: b32x2 = interpolate.offset @uv, 0, %10
  store.xz @colour, 0, %12
  return undef:64
}
";
    let function: Function = text.parse().unwrap();
    assert_eq!(function.verify(), Ok(()));
    assert_eq!(function.to_string(), text);
}

#[test]
fn results_may_have_names_and_an_empty_arm_may_be_left_out() {
    let function: Function =
        "fn f {\n %c: b1 = param 0 // why\n if %c {\n discard true\n }\n return\n}".parse().unwrap();
    assert_eq!(
        function.to_string(),
        "fn f {\n  %0: b1 = param 0\n  if %0 {\n    discard true\n  } else {\n  }\n  return\n}\n"
    );
}

#[test]
fn a_mistake_names_its_line() {
    let error = "fn f {\n  %0: b32 = fadd %9, 1.0\n}".parse::<Function>().unwrap_err();
    assert_eq!(error.to_string(), "line 2: cannot read `%0: b32 = fadd %9, 1.0`");
}
