#version 320 es
// Places the corners of one tile of the ground.

uniform vec2 tileOrigin;
uniform float tileSize;

layout(location = 0) in vec2 corner;

out vec2 ground;

void main() {
    ground = tileOrigin + corner * tileSize;
}
