#version 310 es
// Packing floats into halves and back.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec2 results[]; };

// A multiple of 1/16 from -8 to 8, so that short sums and products are exact.
float number(uint index) { return float(int(words[index]) >> 24) * 0.25 * 0.25; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    vec2 a = vec2(number(id), number(id + 128u));
    uint both = packHalf2x16(a);
    results[id] = uvec2(both, floatBitsToUint(unpackHalf2x16(both ^ (id << 16)).y));
}
