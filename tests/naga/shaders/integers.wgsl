// What WGSL defines and GLSL leaves open: division by zero, wide shifts and fields, and conversions out of range.

@group(0) @binding(0) var<storage, read_write> data: array<u32>;

const EDGES = array(0u, 1u, 0xffffffffu, 0x80000000u, 0x7fffffffu, 33u);

var<private> next: u32;

fn put(value: u32) {
    data[next] = value;
    next++;
}

fn put_signed(value: i32) {
    put(bitcast<u32>(value));
}

@compute @workgroup_size(36)
fn main(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u) {
    if group.x > 0 {
        return;
    }
    let noise = data[index];
    let a = EDGES[index / 6];
    let b = EDGES[index % 6];
    let x = bitcast<i32>(a);
    let y = bitcast<i32>(b);
    next = 64 + index * 26;
    put(a / b);
    put(a % b);
    put_signed(x / y);
    put_signed(x % y);
    put(noise << b);
    put_signed(bitcast<i32>(noise) >> b);
    put(extractBits(noise, a % 40, b % 40));
    put_signed(extractBits(bitcast<i32>(noise), a % 40, b % 40));
    put(insertBits(noise, ~noise, a % 40, b % 40));
    put(countLeadingZeros(a) + 64 * countTrailingZeros(b) + 4096 * countOneBits(noise));
    put_signed(firstLeadingBit(x) * 64 + firstTrailingBit(y));
    put(firstLeadingBit(a) ^ reverseBits(noise));
    put(u32(f32(x) * 3.0));
    put_signed(i32(f32(y) * 3.0));
    put_signed(clamp(x, -5, 9) + abs(y) + sign(x));
    put_signed(dot(vec3(x, y, 3), vec3(7, x, y)));
    put(dot4U8Packed(noise, a));
    put_signed(dot4I8Packed(noise, b));
    put(pack4xI8Clamp(unpack4xI8(noise) * 3));
    put(pack4xU8Clamp(unpack4xU8(noise) * 2) ^ pack4xU8(vec4(a, b, noise, 7)));
    put(pack4x8unorm(unpack4x8unorm(noise).wzyx));
    put(pack2x16snorm(unpack2x16snorm(noise).yx));
    put(select(a, b, any(vec2(a, b) == vec2(1u)) || all(vec2(x, y) < vec2(0))));
    put(u32(bool(a)) + u32(!(x >= y) & (a != b)));
}
