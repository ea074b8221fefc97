#version 310 es
// An array too large for registers.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint table[200], count = 200u - (words[id] & 1u);
    for (uint i = 0u; i < count; i++) table[i] = words[i] + id;
    table[words[id] & 127u] = 5u;
    results[id] = table[words[id + 1u] & 127u] + table[id + 60u];
}
