// Matrices and padded structs in a buffer, and the float built-ins.
// tolerance: 0.002
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<Result>;

struct Result { first: f32, basis: mat3x3f, position: vec3f, last: f32, parts: vec4f }

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) id: u32) {
    let v = unpack4x8snorm(words[id]) + vec4f(0, 0, 2, 3);
    let basis = mat3x3f(v.xyz, cross(v.xyz, vec3f(1, 0, 0)), normalize(v.wzy)) * 0.5;
    let parts = vec4f(modf(v.w).fract, frexp(v.z).fract, (v.x * 5) % 1.75, smoothstep(-1, 1, v.y));
    results[id] = Result(determinant(basis), transpose(basis) * basis + basis, v.xyz * basis, basis[id % 3][id & 1], parts);
}
