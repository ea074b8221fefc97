#version 310 es
// Exact float arithmetic with modifiers.
// groups: 2
// tolerance: 0
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { vec4 results[]; };

// A multiple of 1/16 from -8 to 8, so that short sums and products are exact.
float number(uint index) { return float(int(words[index]) >> 24) * 0.25 * 0.25; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    float a = number(id), b = number(id + 128u), c = number(id + 200u);
    results[id] = vec4(a * b + c, -abs(a) + b, clamp(a * c, 0.0, 1.0), max(min(a, b), c));
}
