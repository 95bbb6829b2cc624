#version 450

// fract() makes the coordinate jump at each tile's edge, so the
// gradients come from before it. lower_txd works the level out
// in the shader, as chips without that lookup must.

uniform sampler2D atlas;
uniform vec4 tile = vec4(0.25, 0.25, 0.5, 0.5);

in vec2 uv;
out vec4 colour;

void main() {
    vec2 repeated = 3.0 * uv;
    vec2 inAtlas = tile.xy + fract(repeated) * tile.zw;
    vec2 across = dFdx(repeated) * tile.zw;
    vec2 up = dFdy(repeated) * tile.zw;
    colour = textureGrad(atlas, inAtlas, across, up);
}
