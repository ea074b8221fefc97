#version 310 es
// Each way of rounding, and conversions to integers and back.
// groups: 2
// tolerance: 0
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Inputs { uint words[]; };
layout(std430, binding = 1) buffer Outputs { vec4 results[]; };

// A multiple of 1/16 from -8 to 8, so that short sums and products are exact.
float number(uint index) { return float(int(words[index]) >> 24) * 0.25 * 0.25; }

void main() {
    uint id = gl_GlobalInvocationID.x;
    float a = number(id);
    results[2u * id] = vec4(floor(a), ceil(a), trunc(a), roundEven(a));
    results[2u * id + 1u] = vec4(fract(a), sign(a), float(int(a * 4.0) ^ 1), float(uint(abs(a)) + 3u));
}
