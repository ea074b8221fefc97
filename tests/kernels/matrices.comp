#version 310 es
// A uniform matrix times a vector, which a preamble can prepare.
// groups: 2
// tolerance: 1e-5
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { vec4 results[]; };

// A multiple of 1/16 from -8 to 8, so that short sums and products are exact.
float number(uint index) { return float(int(words[index]) >> 24) * 0.25 * 0.25; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    mat3 m = mat3(number(0u), number(1u), number(2u), number(3u), number(4u), number(5u), number(6u), number(7u), number(8u));
    vec3 v = vec3(number(id + 16u), number(id + 17u), number(id + 18u));
    results[id] = vec4((m + transpose(m)) * v, determinant(m));
}
