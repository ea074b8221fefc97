// What halves.wgsl gives, in 32 bits.
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;

const SHIFTS = vec4u(0, 8, 16, 24);

fn bytes(word: u32) -> vec4u { return (vec4u(word) >> SHIFTS) & vec4u(255); }
fn signed_bytes(word: u32) -> vec4i { return bitcast<vec4i>(vec4u(word) << SHIFTS.wzyx) >> vec4u(24); }

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) id: u32) {
    let v = vec4f(bytes(words[id]) & vec4u(15));
    let turned = mat2x2f(v.xy, v.zw) * vec2f(2, -1);
    results[id] = u32(dot(v, v.wzyx) + max(turned.x, abs(turned.y)));
    let unsigned = dot(bytes(words[id]), bytes(words[id + 1]));
    results[id + 64] = unsigned ^ u32(dot(signed_bytes(words[id]), signed_bytes(words[id + 2])));
    let doubled = min(bytes(words[id]) * 2, vec4u(255));
    results[id + 128] = dot(doubled ^ bytes(words[id]).wzyx, vec4u(1) << SHIFTS);
}
