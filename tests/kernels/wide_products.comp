#version 310 es
// The high halves of products, carries and borrows.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec4 results[]; };

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint a = words[id], b = words[id + 128u], high, low, carry, borrow;
    int signedHigh, signedLow;
    umulExtended(a, b, high, low);
    imulExtended(int(a), int(b), signedHigh, signedLow);
    uint mixed = uaddCarry(a, b, carry) ^ usubBorrow(a, b, borrow);
    results[id] = uvec4(high, low + mixed, uint(signedHigh), carry + 2u * borrow);
}
