#version 300 es
#include "waves.glsl"

uniform mat4 view_projection;
uniform float time;
in vec2 grid;
out vec2 position;

void main() {
    float height = wave(grid, vec2(0.3, 0.1), time).x;
    position = grid;
    gl_Position = view_projection * vec4(grid.x, height, grid.y, 1.0);
}
