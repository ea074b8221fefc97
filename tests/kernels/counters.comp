#version 310 es
// Atomics of many threads on one word, whose old values hand out places.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };

shared uint count, total, highest, firsts, parity;
shared uint claims[256];

void main() {
    uint id = gl_LocalInvocationIndex;
    uint a = words[gl_GlobalInvocationID.x];
    for (uint i = 0u; i < 4u; i++) claims[4u * id + i] = 0u;
    if (id == 0u) count = total = highest = firsts = parity = 0u;
    barrier();
    if ((a & 1u) == 0u) {
        atomicAdd(claims[atomicAdd(count, 1u)], 1u);
        uint width = (a >> 1) & 3u, start = atomicAdd(total, width);
        for (uint i = 0u; i < width; i++) atomicAdd(claims[64u + start + i], 1u);
    }
    if (atomicMax(highest, a | 1u) == 0u) atomicAdd(firsts, 1u);
    atomicXor(parity, a);
    barrier();
    uint first = 8u * gl_GlobalInvocationID.x;
    for (uint i = 0u; i < 4u; i++) results[first + i] = claims[4u * id + i];
    results[first + 4u] = highest;
    results[first + 5u] = firsts;
    results[first + 6u] = parity;
}
