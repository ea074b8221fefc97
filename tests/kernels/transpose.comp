#version 310 es
// A tile turned in shared memory, in a grid of two dimensions.
// groups: 2,3
layout(local_size_x = 8, local_size_y = 8) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec2 results[]; };
shared uvec2 tile[64];

void main() {
    uvec2 local = gl_LocalInvocationID.xy;
    uint id = gl_GlobalInvocationID.y * 16u + gl_GlobalInvocationID.x;
    tile[local.y * 8u + local.x] = uvec2(words[id], gl_LocalInvocationIndex);
    barrier();
    results[id] = tile[local.x * 8u + local.y] + gl_WorkGroupID.xy;
}
