#version 300 es
// Averages 25 taps, then again without those that are far from the first average. Every tap stays live in between,
// which costs occupancy. `spillscope check --suggest` finds which variables to make mediump.
precision highp float;

const int SIDE = 5;
const int TAPS = SIDE * SIDE;

uniform highp sampler2D image;
uniform vec2 texelSize;
uniform float strength;

in vec2 uv;
out vec4 colour;

void main() {
    vec4 taps[TAPS];
    vec4 mean = vec4(0.0);
    for (int i = 0; i < TAPS; i++) {
        vec2 offset = vec2(i % SIDE - SIDE / 2, i / SIDE - SIDE / 2);
        taps[i] = texture(image, uv + offset * texelSize);
        mean += taps[i];
    }
    mean /= float(TAPS);

    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int i = 0; i < TAPS; i++) {
        vec4 deviation = taps[i] - mean;
        float weight = 1.0 / (1.0 + strength * dot(deviation, deviation));
        sum += taps[i] * weight;
        total += weight;
    }
    colour = sum / total;
}
