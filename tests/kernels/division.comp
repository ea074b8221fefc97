#version 310 es
// Integer division, which every GPU builds from a reciprocal.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec4 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = words[id], b = (words[id + 128u] >> (id & 31u)) | 1u;
    results[id] = uvec4(a / b, a % b, uint(int(a) / int(b)), a / (b % 7u + 1u));
}
