#version 320 es
// Cuts each edge of a tile more finely the nearer it is, so that neighbouring tiles agree on the edge they share.

layout(vertices = 4) out;

uniform vec2 eye;
uniform float detail;

in vec2 ground[];

out vec2 corner[];
patch out float mipLevel;

void main() {
    corner[gl_InvocationID] = ground[gl_InvocationID];

    vec2 from = ground[(gl_InvocationID + 3) & 3];
    vec2 to = ground[gl_InvocationID];
    float onScreen = distance(from, to) / distance(eye, 0.5 * (from + to));
    gl_TessLevelOuter[gl_InvocationID] = clamp(detail * onScreen, 1.0, 64.0);

    barrier();

    if (gl_InvocationID == 0) {
        float across = max(gl_TessLevelOuter[1], gl_TessLevelOuter[3]);
        float along = max(gl_TessLevelOuter[0], gl_TessLevelOuter[2]);
        gl_TessLevelInner[0] = across;
        gl_TessLevelInner[1] = along;
        mipLevel = 6.0 - log2(max(across, along));
    }
}
