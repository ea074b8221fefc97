#version 300 es
// One direction of a Gaussian blur. Colours need only 16 bits, and coordinates keep 32.
precision mediump float;

const int RADIUS = 4;

uniform sampler2D image;
uniform highp vec2 texelStep;
uniform float sigma;

in highp vec2 uv;
out vec4 colour;

// This depends only on a uniform, so a GPU with a preamble works it out once for the whole draw.
float weight(int offset) {
    return exp(-float(offset * offset) / (2.0 * sigma * sigma));
}

void main() {
    vec4 sum = texture(image, uv);
    float total = 1.0;
    for (int i = 1; i <= RADIUS; i++) {
        highp vec2 offset = texelStep * float(i);
        sum += (texture(image, uv - offset) + texture(image, uv + offset)) * weight(i);
        total += 2.0 * weight(i);
    }
    colour = sum / total;
}
