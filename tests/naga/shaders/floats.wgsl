// Built-in functions and matrices, on arguments in their domains.

@group(0) @binding(0) var<storage, read_write> data: array<vec4f>;

override scale = 1.5;
@id(7) override rows: u32 = 12;

@compute @workgroup_size(16)
fn main(@builtin(local_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    if group.x > 0 {
        return;
    }
    let v = vec4f(bitcast<vec4u>(data[id.x]) % 61 + 2) / 64.0;
    let at = 16 + id.x * rows;
    let m = mat3x3(v.xyz, v.wzx + vec3(0.0, 2.0, 0.0), vec3(0.5, v.y, 3.0));
    let wide = mat2x3(v.xyz, v.yzw);
    let parts = modf(v.x * 9.5);
    let split = frexp(v.y * 100.0);
    data[at] = vec4(sin(v.x), cos(v.y), tan(v.z), atan2(v.x, -v.w)) + 2.0;
    data[at + 1] = vec4(asin(v.x), acos(v.y), atan(v.z), tanh(v.w)) + 2.0;
    data[at + 2] = vec4(sinh(v.x), cosh(v.y), asinh(v.z), acosh(1.0 + v.w)) + 2.0;
    data[at + 3] = vec4(exp(v.x), log(v.y) - 1.0, pow(v.z, scale), inverseSqrt(v.w));
    data[at + 4] = vec4(m * v.xyz, determinant(m));
    data[at + 5] = vec4(v.xyz * wide, (transpose(wide) * m)[id.x % 3]);
    data[at + 6] = vec4((m + m * 2.0 - transpose(m))[1], distance(v.xy, v.zw));
    data[at + 7] = vec4(parts.fract, parts.whole, split.fract, f32(split.exp));
    data[at + 8] = vec4(-v.x * 7.0 % 2.0, ldexp(v.y, 5), round(v.z * 32.0), quantizeToF16(v.w * 64.0));
    data[at + 9] = mix(smoothstep(vec4(0.1), vec4(0.9), v), step(v.yzwx, v), 0.25) + saturate(v * 2.0);
    data[at + 10] = vec4(reflect(v.xyz, normalize(v.yzw)) + cross(v.xyz, v.wzy) + 4.0, degrees(v.x));
    data[at + 11] = vec4(refract(normalize(v.xyz), vec3(0.0, -1.0, 0.0), 0.7) + 2.0, fma(v.x, v.y, length(v)));
}
