#version 310 es
// Nested branches on which threads disagree, each arm with its own stores.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = words[id];
    if ((a & 1u) == 0u) {
        results[id] = words[a >> 24];
        if ((a & 2u) == 0u) results[id + 128u] = a >> 4;
    } else if ((a & 4u) == 0u) {
        results[id + 128u] = words[a >> 25] + 1u;
    } else {
        results[id] = a * 3u;
    }
}
