// Workgroup memory, which starts at zero, with atomics and an override.
// groups: 3
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;

override threads = 64u;
var<workgroup> bins: array<atomic<u32>, 600>;
var<workgroup> highest: atomic<u32>;
var<workgroup> chosen: u32;

@compute @workgroup_size(threads)
fn main(@builtin(local_invocation_index) id: u32, @builtin(global_invocation_id) global: vec3u) {
    let word = words[global.x];
    atomicAdd(&bins[(word & 63) * 9], 3);
    atomicSub(&bins[id * 9], 1);
    atomicMax(&highest, word >> 16);
    if id == 5 { chosen = word & 7; }
    let offset = workgroupUniformLoad(&chosen);
    results[global.x] = atomicLoad(&bins[id * 9]) + offset * 100 + (atomicLoad(&highest) << 16);
}
