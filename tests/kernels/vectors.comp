#version 310 es
// Swizzles, dot and cross products.
// groups: 2
// tolerance: 0
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { vec4 results[]; };

// A multiple of 1/16 from -8 to 8, so that short sums and products are exact.
float number(uint index) { return float(int(words[index]) >> 24) * 0.25 * 0.25; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    vec4 a = vec4(number(id), number(id + 1u), number(id + 2u), number(id + 3u));
    vec3 b = vec3(number(id + 128u), number(id + 129u), number(id + 130u));
    results[id] = vec4(cross(a.wzx, b), dot(a, a.yxwz) + dot(a.xyz, b)) + vec4(lessThan(a, a.yzwx));
}
