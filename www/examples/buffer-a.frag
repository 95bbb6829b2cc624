#include "common.glsl"

// iChannel0 is this buffer, as the frame before left it.

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 pen = vec2(1.3 * sin(1.7 * iTime), 0.7 * sin(2.6 * iTime));
    float gap = distance(centred(pixel, iResolution.xy), pen);
    float before = texelFetch(iChannel0, ivec2(pixel), 0).r;
    colour = vec4(max(0.99 * before, 1.0 - smoothstep(0.02, 0.14, gap)));
}
