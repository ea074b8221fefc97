// Loops, switches, early returns and pointers, taken differently by each thread.
// groups: 2
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;

struct Tally { even: u32, by_kind: array<u32, 4> }

fn count(tally: ptr<function, Tally>, word: u32) -> bool {
    if word % 7 == 0 { return false; }
    tally.by_kind[word & 3] += word >> 28;
    return true;
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var tally: Tally;
    for (var i = 0u; i < (words[id.x] & 15); i++) {
        let word = words[id.x + i];
        switch word >> 30 {
            case 0, 3: { if !count(&tally, word) { continue; } }
            case 1: { if (word & 255) < 40 { break; } tally.even += 100; }
            default: { tally.even ^= word / (i & 3); }
        }
        if word % 11 == 0 { break; }
        tally.even += 1;
    }
    results[id.x] = tally.even + tally.by_kind[id.x & 3] * 1000;
}
