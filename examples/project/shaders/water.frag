#version 300 es
precision highp float;
#include "waves.glsl"

uniform vec2 headings[WAVES];
uniform vec3 sun;
uniform float time;
uniform sampler2D foam;
in vec2 position;
out vec4 colour;

void main() {
    vec3 surface = vec3(0.0);
    for (int i = 0; i < WAVES; i++) {
        surface += wave(position, headings[i], time);
    }
    vec3 normal = normalize(vec3(-surface.y, 1.0, -surface.z));
    vec3 water = vec3(0.0, 0.3, 0.5) * max(dot(normal, sun), 0.1);
#if FOAM
    water = mix(water, texture(foam, position).rgb, smoothstep(0.1, 0.2, surface.x));
#endif
    colour = vec4(water, 1.0);
}
