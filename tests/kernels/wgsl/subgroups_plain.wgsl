// What subgroups.wgsl gives, with each thread on its own.
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) id: u32) {
    var total = 0u;
    for (var i = 0; i < 64; i++) { total += (words[i] & 255) + ((words[i] & 1) << 16); }
    results[id] = (words[id ^ 3] & 255) + ((words[id ^ 2] & 255) << 9) + ((words[id] & 255) << 20);
    results[id + 64] = total;
}
