#version 450
// Sums, shifts and products of 64 bits.
// groups: 2
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec4 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint64_t a = packUint2x32(uvec2(words[id], words[id + 1u])), b = packUint2x32(uvec2(words[id + 128u], words[id + 129u]));
    results[2u * id] = uvec4(unpackUint2x32(a + b), unpackUint2x32(a * b));
    results[2u * id + 1u] = uvec4(unpackUint2x32(a >> (id & 63u)), unpackUint2x32(a - b));
}
