#version 310 es
// Logic and shifts, alone and in the pairs that GPUs fuse.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec4 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = words[id], b = words[id + 128u], n = b & 31u;
    results[2u * id] = uvec4(a & ~b, (a >> 3) | b, (a << 5) & b, ~(a ^ b));
    results[2u * id + 1u] = uvec4(a << n, a >> n, uint(int(a) >> n), (a & 127u) | b);
}
