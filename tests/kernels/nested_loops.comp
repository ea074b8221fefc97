#version 310 es
// Loops with breaks, continues and an early return.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uint results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint sum = 0u, rows = words[id] & 7u;
    for (uint row = 0u; row < rows; row++) {
        for (uint column = 0u; column <= row; column++) {
            uint word = words[id + row * 8u + column];
            if ((word & 3u) == 0u) continue;
            if ((word & 28u) == 0u) break;
            sum += word;
        }
        if ((sum & 15u) == 1u) return;
    }
    results[id] = sum + 1u;
}
