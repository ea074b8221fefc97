#version 310 es
// Loads from a buffer that is also written.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec2 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = words[id];
    words[id] = a + 1u;
    results[id] = uvec2(a, words[id + 128u]);
}
