#version 320 es
// Gives each triangle its normal, and each corner its distance from the far edge, from which a wireframe is drawn.

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

uniform vec2 viewport;

in vec3 world[];

flat out vec3 faceNormal;
out vec3 edgeDistance;

vec2 inPixels(int vertex) {
    return 0.5 * viewport * gl_in[vertex].gl_Position.xy / gl_in[vertex].gl_Position.w;
}

void main() {
    vec2 first = inPixels(1) - inPixels(0);
    vec2 second = inPixels(2) - inPixels(0);
    float twiceArea = abs(first.x * second.y - first.y * second.x);
    vec3 normal = normalize(cross(world[1] - world[0], world[2] - world[0]));

    for (int i = 0; i < 3; i++) {
        vec2 farEdge = inPixels((i + 1) % 3) - inPixels((i + 2) % 3);
        edgeDistance = vec3(0.0);
        edgeDistance[i] = twiceArea / length(farEdge);
        faceNormal = normal;
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }
}
