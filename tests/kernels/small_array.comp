#version 310 es
// An array in registers, read and written at indices that differ by thread.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint table[6];
    for (uint i = 0u; i < 6u; i++) table[i] = words[id + i];
    table[min(table[0] & 7u, 5u)] += 9u;
    results[id] = table[table[1] & 3u] ^ table[(table[2] & 3u) + 2u];
}
