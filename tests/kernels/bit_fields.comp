#version 310 es
// Fields at offsets that differ by thread.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec4 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = words[id], b = words[id + 128u];
    int offset = int(b & 15u), count = int(b >> 28) + 1;
    results[id] = uvec4(bitfieldExtract(a, offset, count), uint(bitfieldExtract(int(a), offset, count)),
                        bitfieldInsert(a, b, offset, count), bitfieldExtract(a, 4, 9));
}
