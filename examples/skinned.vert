#version 300 es
// Moves each vertex with up to four bones. Its outputs are the inputs of lit.frag.

layout(std140) uniform Skeleton {
    mat4 bones[64];
};

uniform mat4 model;
uniform mat4 viewProjection;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 texcoord;
layout(location = 4) in uvec4 joints;
layout(location = 5) in vec4 weights;

out vec3 worldPosition;
out vec3 worldNormal;
out vec4 worldTangent;
out vec2 uv;

mat4 skin() {
    return weights.x * bones[joints.x] + weights.y * bones[joints.y]
         + weights.z * bones[joints.z] + weights.w * bones[joints.w];
}

void main() {
    mat4 pose = skin();
    vec4 world = model * (pose * vec4(position, 1.0));
    worldPosition = world.xyz;
    worldNormal = mat3(model) * (mat3(pose) * normal);
    worldTangent = vec4(mat3(model) * (mat3(pose) * tangent.xyz), tangent.w);
    uv = texcoord;
    gl_Position = viewProjection * world;
}
