// A travelling sine wave's height, and its slope along both axes.
vec3 wave(vec2 position, vec2 heading, float time) {
    float phase = dot(position, heading) + time;
    return vec3(sin(phase), cos(phase) * heading) * 0.05;
}
