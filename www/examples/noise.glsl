#pragma once

float hash(ivec2 cell) {
    uint state = uint(cell.x) * 0x9E3779B9u ^ uint(cell.y) * 0x85EBCA6Bu;
    state = (state ^ (state >> 15)) * 0x2C1B3C6Du;
    return float(state >> 8) / 16777216.0;
}

float noise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 t = smoothstep(0.0, 1.0, fract(p));
    float low = mix(hash(cell), hash(cell + ivec2(1, 0)), t.x);
    float high = mix(hash(cell + ivec2(0, 1)), hash(cell + 1), t.x);
    return mix(low, high, t.y);
}
