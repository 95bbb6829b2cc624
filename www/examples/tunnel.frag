// A Shadertoy image compiles as it is. The figures beside the
// lines are what each costs: atan is the dear one.

void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 p = (2.0 * pixel - iResolution.xy) / iResolution.y;
    float radius = length(p);
    float angle = atan(p.y, abs(p.x)) / 3.14159265;
    vec2 wall = vec2(0.4 / radius + 0.2 * iTime, angle);
    vec3 paint = texture(iChannel0, wall).rgb;
    colour = vec4(paint * smoothstep(0.05, 0.9, radius), 1.0);
}
