#version 310 es
// Sines and cosines over several turns.
// groups: 2
// tolerance: 1e-3
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { vec2 results[]; };

// A multiple of 1/16 from -8 to 8, so that short sums and products are exact.
float number(uint index) { return float(int(words[index]) >> 24) * 0.25 * 0.25; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    float a = number(id);
    results[id] = vec2(sin(a), cos(a * 2.0));
}
