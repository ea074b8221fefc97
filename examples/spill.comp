#version 310 es
// Removes the average of a burst of frames from each of them, for both eyes of a headset. A thread keeps one pixel of
// every frame in registers, and they do not fit. Make the frames mediump, or define a smaller FRAMES, and they do.
layout(local_size_x = 32) in;

#ifndef FRAMES
#define FRAMES 22
#endif

layout(std430, binding = 0) buffer Left { vec4 leftPixels[]; };
layout(std430, binding = 1) buffer Right { vec4 rightPixels[]; };

void main() {
    int first = int(gl_GlobalInvocationID.x) * FRAMES;

    vec4 left[FRAMES];
    vec4 right[FRAMES];
    vec4 background = vec4(0.0);
    for (int i = 0; i < FRAMES; i++) {
        left[i] = leftPixels[first + i];
        right[i] = rightPixels[first + i];
        background += left[i] + right[i];
    }
    background /= float(2 * FRAMES);

    for (int i = 0; i < FRAMES; i++) {
        leftPixels[first + i] = left[i] - background;
        rightPixels[first + i] = right[i] - background;
    }
}
