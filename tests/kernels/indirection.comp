#version 310 es
// Loads whose addresses come from other loads.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint at = id, sum = 0u;
    for (int hop = 0; hop < 5; hop++) {
        at = words[at] >> 24;
        sum = (sum << 1) + at;
    }
    results[id] = sum;
}
