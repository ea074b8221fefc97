#version 310 es
// Sums, differences and products that wrap.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec4 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = words[id], b = words[id + 128u], c = words[id + 200u];
    results[id] = uvec4(a + b + c, a - b, a * b + c, uint(-int(a)) * 5u + (b << 2));
}
