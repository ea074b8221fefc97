#version 310 es
// A switch with cases that fall through.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = words[id], b = 0u;
    switch (a & 7u) {
    case 0u: b = words[id + 1u];
    case 1u: b += 17u; break;
    case 2u: case 5u: b = a >> 7; results[id + 128u] = b; break;
    default: b = ~a;
    }
    results[id] = b;
}
