#version 310 es
// A loop whose length differs by thread.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint n = (words[id] & 63u) + 1u, steps = 0u;
    while (n != 1u) {
        n = (n & 1u) == 0u ? n >> 1 : 3u * n + 1u;
        steps++;
    }
    results[id] = steps;
}
