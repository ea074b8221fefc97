#version 310 es
// Roots, logarithms and powers.
// groups: 2
// tolerance: 1e-4
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { vec4 results[]; };

// A multiple of 1/16 from -8 to 8, so that short sums and products are exact.
float number(uint index) { return float(int(words[index]) >> 24) * 0.25 * 0.25; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    float a = abs(number(id)) + 0.5, b = number(id + 128u);
    results[id] = vec4(b / a, sqrt(a) + inversesqrt(a + 1.0), log2(a), exp2(b));
}
