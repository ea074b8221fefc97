#version 310 es
// Compare-and-swap in shared memory and in a buffer. On Midgard, Mesa leaves out part of the address.
// miscompiled by Mesa for: t860
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };
shared uint bins[64];

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationID.x;
    bins[local] = words[id] & 1u;
    barrier();
    atomicCompSwap(bins[local ^ 1u], local & 1u, 6u + local);
    barrier();
    results[id] = bins[local];
    results[id + 200u] = atomicCompSwap(results[id], 1u, 9u);
}
