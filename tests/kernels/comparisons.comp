#version 310 es
// Signed and unsigned comparisons, selects and extremes.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec4 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = words[id], b = words[id + 128u];
    int s = int(a), t = int(b);
    results[2u * id] = uvec4(min(a, b), max(a, b), uint(min(s, t)), uint(max(s, t)));
    results[2u * id + 1u] = uvec4(a < b && s < t, (a & 3u) == (b & 3u) ? a : b, uint(abs(s)), uint(sign(t)));
}
