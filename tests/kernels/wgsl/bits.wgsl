// The integer built-ins, with counts and divisors that go out of range.
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) id: u32) {
    let a = words[id] >> (id & 31);
    let b = words[id + 64];
    let signed = bitcast<i32>(b);
    let all = array(
        countLeadingZeros(a), countTrailingZeros(a), firstLeadingBit(a), u32(firstLeadingBit(signed)),
        extractBits(b, id, 9), u32(extractBits(signed, 20, id)), insertBits(a, b, id / 2, id),
        b % (id & 3), u32(signed / (i32(id & 7) - 3)), reverseBits(a), u32(abs(signed >> 1)), u32(sign(signed)),
        firstTrailingBit(b & a), select(a, b, a < b), u32(clamp(signed >> 24, -5, 9)), countOneBits(b),
    );
    for (var i = 0u; i < 16; i++) { results[id * 16 + i] = all[i]; }
}
