#version 310 es
// Arithmetic that may run in 16 bits, on values that fit.
// groups: 2
// tolerance: 0
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { vec2 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    mediump float a = float(words[id] & 15u), b = float(words[id + 128u] & 7u);
    mediump int i = int(words[id] >> 26), j = int(words[id + 128u] >> 27) - 16;
    mediump float product = a * b - a * 0.5;
    mediump int sum = i * j + min(i, j);
    results[id] = vec2(max(product, b), float(sum));
}
