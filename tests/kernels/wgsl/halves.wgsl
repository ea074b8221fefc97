// 16-bit floats, on whole numbers that they hold exactly, and packed bytes.
// equals: halves_plain.wgsl
enable f16;
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) id: u32) {
    let v = vec4h(unpack4xU8(words[id]) & vec4u(15));
    let turned = mat2x2h(v.xy, v.zw) * vec2h(2, -1);
    results[id] = u32(dot(v, v.wzyx) + max(turned.x, abs(turned.y)));
    results[id + 64] = dot4U8Packed(words[id], words[id + 1]) ^ u32(dot4I8Packed(words[id], words[id + 2]));
    results[id + 128] = pack4xU8Clamp(unpack4xU8(words[id]) * 2) ^ pack4xI8(unpack4xI8(words[id]).wzyx);
}
