#version 310 es
// Counting, finding and reversing bits, zero included.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { ivec4 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = (words[id] >> (id & 31u)) * min(id, 1u);
    results[id] = ivec4(bitCount(a), findMSB(a), findLSB(a), findMSB(int(bitfieldReverse(a))));
}
