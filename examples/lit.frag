#version 300 es
// A metallic-roughness material under four point lights, with a normal map.
precision highp float;

const int LIGHTS = 4;
const float PI = 3.14159265;

struct Light {
    vec3 position;
    float radius;
    vec3 colour;
};

uniform Light lights[LIGHTS];
uniform vec3 eye;
uniform vec3 ambient;
uniform float exposure;
uniform sampler2D albedoMap;
uniform sampler2D normalMap;
uniform sampler2D surfaceMap;

in vec3 worldPosition;
in vec3 worldNormal;
in vec4 worldTangent;
in vec2 uv;

out vec4 colour;

vec3 mappedNormal() {
    vec3 normal = normalize(worldNormal);
    vec3 tangent = normalize(worldTangent.xyz);
    vec3 bitangent = cross(normal, tangent) * worldTangent.w;
    vec3 bump = texture(normalMap, uv).xyz * 2.0 - 1.0;
    return normalize(mat3(tangent, bitangent, normal) * bump);
}

// The GGX distribution, times an approximation of its visibility term.
float highlight(float roughness, float towardsHalf, float towardsLight, float towardsEye) {
    float alpha = roughness * roughness;
    float spread = towardsHalf * towardsHalf * (alpha * alpha - 1.0) + 1.0;
    float distribution = alpha * alpha / (PI * spread * spread);
    float visibility = 0.5 / mix(2.0 * towardsLight * towardsEye, towardsLight + towardsEye, alpha);
    return distribution * visibility;
}

void main() {
    vec4 albedo = texture(albedoMap, uv);
    vec2 surface = texture(surfaceMap, uv).gb;
    vec3 diffuse = albedo.rgb * (1.0 - surface.y);
    vec3 reflectance = mix(vec3(0.04), albedo.rgb, surface.y);
    vec3 normal = mappedNormal();
    vec3 view = normalize(eye - worldPosition);
    float towardsEye = max(dot(normal, view), 0.001);

    vec3 radiance = ambient * diffuse;
    for (int i = 0; i < LIGHTS; i++) {
        vec3 offset = lights[i].position - worldPosition;
        float falloff = clamp(1.0 - length(offset) / lights[i].radius, 0.0, 1.0);
        vec3 direction = normalize(offset);
        vec3 halfway = normalize(direction + view);
        float towardsLight = max(dot(normal, direction), 0.0);
        vec3 fresnel = mix(reflectance, vec3(1.0), pow(1.0 - max(dot(view, halfway), 0.0), 5.0));
        vec3 specular = fresnel * highlight(surface.x, max(dot(normal, halfway), 0.0), towardsLight, towardsEye);
        radiance += (diffuse / PI + specular) * lights[i].colour * (falloff * falloff * towardsLight);
    }

    vec3 exposed = radiance * exp2(exposure);
    colour = vec4(exposed / (exposed + 1.0), albedo.a);
}
