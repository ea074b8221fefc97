use expect_test::expect;
use spillscope_opt::{Profile, link};

use crate::{check, code, simplified};

const MERGES: Profile = Profile { merges_accesses: |_| true, ..Profile::BASE };

fn accesses(between: &str) -> String {
    format!(
        "fn f {{
           resource $data: storage_block
           resource $tile: shared bytes=64 align=4
           %at: b32 = param 0
           %other: b32 = param 1
           %data: handle = resource $data, 0
           %tile: handle = resource $tile, 0
           %next: b32 = iadd %at, 4
           %a: b32 = read.storage.align4 %data, %at
           {between}
           %b: b32 = read.storage.align4 %data, %next
           return %a, %b
         }}"
    )
}

#[test]
fn reads_merge_past_writes_to_other_memory_and_so_do_the_writes() {
    let writes = "write.shared.align4 %tile, %next, 1\n write.shared.align4 %tile, %at, %other";
    check(
        MERGES,
        &accesses(writes),
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b32 = param 1
          %2: handle = resource $data, 0
          %3: handle = resource $tile, 0
          %4: b32x2 = read.storage.align4 %2, %0
          %5: b32x2 = vec %1, 1
          write.shared.align4 %3, %0, %5
          return %4.x, %4.y
        }
    "#]],
    );
}

#[test]
fn reads_do_not_merge_past_a_write_that_may_touch_them() {
    check(
        MERGES,
        &accesses("write.storage.align4 %data, %other, 1"),
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b32 = param 1
          %2: handle = resource $data, 0
          %3: b32 = iadd %0, 4
          %4: b32 = read.storage.align4 %2, %0
          write.storage.align4 %2, %1, 1
          %5: b32 = read.storage.align4 %2, %3
          return %4, %5
        }
    "#]],
    );
}

#[test]
fn a_read_takes_what_was_just_written() {
    check(
        MERGES,
        &accesses("write.storage.align4 %data, %next, %other"),
        expect![[r#"
        fn f {
          %0: b32 = param 0
          %1: b32 = param 1
          %2: handle = resource $data, 0
          %3: b32 = iadd %0, 4
          %4: b32 = read.storage.align4 %2, %0
          write.storage.align4 %2, %3, %1
          return %4, %1
        }
    "#]],
    );
}

#[test]
fn linking_drops_the_lanes_and_varyings_that_go_unread() {
    let vertex = simplified(
        "fn main {
           input @in: float b32x2
           output @uv: float b32x2
           output @fog: float b32
           %a: b32x2 = load @in, 0
           %fog: b32 = fexp2 %a.x
           store @uv, 0, %a
           store @fog, 0, %fog
           return
         }",
    );
    let fragment = simplified(
        "fn main {
           input @uv: float b32x2
           input @fog: float b32
           private @unused: float b32
           output @out: float b32 location=0
           %fog: b32 = load @fog, 0
           store @unused, 0, %fog
           %uv: b32x2 = load @uv, 0
           store @out, 0, %uv.y
           return
         }",
    );
    expect![[r#"
        fn main {
          %0: b32x2 = load @in, 0
          store.y @uv, 0, %0
          return
        }
    "#]]
    .assert_eq(&code(&link(&vertex, &fragment)));
}
