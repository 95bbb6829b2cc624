#version 330
// OpenGL's resources: loose uniforms, combined samplers in arrays and structs, and rectangle textures.

struct Light {
    vec3 direction;
    sampler2D cookie;
    bool is_on;
};

uniform Light lights[2];
uniform float weights[3];
uniform mat2 warp;
uniform int chosen;
uniform sampler2DShadow shadow;
uniform sampler2DRect screen;
uniform isampler2DArray labels;

in Surface {
    vec2 uv;
    flat ivec2 cell;
    noperspective mat2x3 frame;
} surface;

layout(location = 0) out vec4 color[2];

void main() {
    vec2 uv = warp * surface.uv;
    vec4 sum = textureProj(shadow, vec4(uv, 0.5, 2.0)) + texture(screen, gl_FragCoord.xy);
    if (lights[0].is_on) sum += texture(lights[0].cookie, uv) * dot(lights[0].direction, surface.frame[1]);
    if (lights[1].is_on) sum += textureLodOffset(lights[1].cookie, uv, 1.0, ivec2(1, 0));
    for (int i = 0; i < chosen % 4; i++) {
        if (gl_FragCoord.x > 6.0) discard;
        sum *= weights[i];
    }
    color[0] = sum;
    color[1] = vec4(texelFetchOffset(labels, ivec3(surface.cell & 1, 1), 0, ivec2(1)).xy, textureSize(labels, 0).yz);
    color[1].x = min(color[1].x, isinf(sum.x) ? 0.0 : 3.402823466e38);
}
