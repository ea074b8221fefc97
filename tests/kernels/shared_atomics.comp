#version 310 es
// A histogram and extremes in shared memory.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };
shared uint bins[64];

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationID.x, a = words[id];
    bins[local] = 0u;
    barrier();
    atomicAdd(bins[a & 15u], 1u);
    atomicMax(bins[16], a);
    atomicXor(bins[17], a);
    barrier();
    results[id] = bins[local];
}
