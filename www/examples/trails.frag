#include "common.glsl"

// The image colours what Buffer A holds. Each pass is a
// program of its own, and the listings follow the tab.

void mainImage(out vec4 colour, in vec2 pixel) {
    float heat = texture(iChannel0, pixel / iResolution.xy).r;
    float edge = length(centred(pixel, iResolution.xy));
    vec3 glow = pow(vec3(heat), vec3(0.7, 1.8, 5.0));
    colour = vec4(glow + vec3(0.04, 0.06, 0.12) / (1.0 + edge), 1.0);
}
