#version 310 es
// Atomics on a buffer, and the old values that they give.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { int results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = words[id];
    atomicAdd(results[a & 7u], int(a >> 8));
    atomicMin(results[8], int(a));
    atomicOr(results[9], 1 << (a & 15u));
    int old = atomicExchange(results[id + 16u], int(a));
    results[id + 200u] = old + atomicAnd(results[id + 16u], 77);
}
