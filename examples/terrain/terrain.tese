#version 320 es
// Lifts each new vertex to the height of the map.

layout(quads, fractional_even_spacing) in;

uniform highp sampler2D heights;
uniform mat4 viewProjection;
uniform vec2 mapScale;

in vec2 corner[];
patch in float mipLevel;

out vec3 world;

void main() {
    vec2 near = mix(corner[0], corner[1], gl_TessCoord.x);
    vec2 far = mix(corner[3], corner[2], gl_TessCoord.x);
    vec2 ground = mix(near, far, gl_TessCoord.y);
    world = vec3(ground.x, textureLod(heights, ground * mapScale, mipLevel).r, ground.y);
    gl_Position = viewProjection * vec4(world, 1.0);
}
