// Subgroup operations, used so that the results hold for any wave of four threads or more.
// equals: subgroups_plain.wgsl
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;

var<workgroup> total: atomic<u32>;
var<workgroup> odd: atomic<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) id: u32, @builtin(subgroup_invocation_id) lane: u32) {
    let own = words[id] & 255;
    let sum = subgroupAdd(own);
    let votes = countOneBits(subgroupBallot((own & 1) == 1));
    if lane == 0 {
        atomicAdd(&total, sum);
        atomicAdd(&odd, votes.x + votes.y + votes.z + votes.w);
    }
    let scanned = subgroupInclusiveAdd(own) - subgroupExclusiveAdd(own);
    let moved = subgroupShuffleXor(own, 3u) + (quadSwapY(own) << 9);
    workgroupBarrier();
    results[id] = moved + (scanned << 20);
    results[id + 64] = atomicLoad(&total) + (atomicLoad(&odd) << 16);
}
