#version 310 es
// More live values than there are registers.
// groups: 2
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { uvec4 results[]; };

#define N 52
#define MIX(i) v[i] ^= v[(i + 1) % N].yzwx + turn;
#define STIR(i) MIX(i) MIX(i + 1) MIX(i + 2) MIX(i + 3)

uvec4 start(uint id, int i) { return uvec4(words[id + uint(i)]) + uvec4(id, 1u, 2u, 3u); }

void main() {
    uint id = gl_GlobalInvocationID.x;
    uvec4 v[N];
    for (int i = 0; i < N / 2; i++) v[i] = start(id, i);
    for (int i = N / 2; i < N; i++) v[i] = start(id, i);
    for (uint turn = words[id] & 3u; turn > 0u; turn--) {
        STIR(0) STIR(4) STIR(8) STIR(12) STIR(16) STIR(20) STIR(24)
        STIR(28) STIR(32) STIR(36) STIR(40) STIR(44) STIR(48)
    }
    uvec4 sum = uvec4(0u);
    for (int i = 0; i < N / 2; i++) sum = sum.yzwx + v[i];
    for (int i = N / 2; i < N; i++) sum = sum.yzwx + v[i];
    results[id] = sum;
}
