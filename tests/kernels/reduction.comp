#version 310 es
// A sum over a workgroup of more than one wave, through shared memory and barriers.
// groups: 2
layout(local_size_x = 128) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };
shared uint partial[128];

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint local = gl_LocalInvocationID.x;
    partial[local] = words[id];
    for (uint stride = 64u; stride > 0u; stride >>= 1) {
        barrier();
        if (local < stride) partial[local] += partial[local + stride];
    }
    barrier();
    results[id] = partial[0] + local;
}
