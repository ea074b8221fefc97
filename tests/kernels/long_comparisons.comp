#version 450
// Comparisons of 64 bits. On Midgard, Mesa puts them on a scalar unit, which has 32.
// miscompiled by Mesa for: t860
// groups: 2
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec4 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint64_t a = packUint2x32(uvec2(words[id], words[id + 1u])), b = packUint2x32(uvec2(words[id + 128u], words[id + 129u]));
    results[id] = uvec4(unpackUint2x32(a < b ? a - b : b), unpackInt2x32(min(int64_t(a), int64_t(b))));
}
