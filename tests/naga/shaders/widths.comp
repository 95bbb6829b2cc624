#version 450
// The widths that WGSL lacks, in memory that has no WGSL type.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require

layout(local_size_x = 8) in;

struct Record {
    uint8_t small;
    int8_t signed_small;
    int16_t medium;
    uvec3 unaligned;
    i64vec2 large;
    double precise_value;
    float16_t coarse;
};

layout(scalar, binding = 0) buffer Data {
    Record records[];
};

const int64_t STEPS[3] = int64_t[](-1l, 0x100000001l, 77l);
shared u16vec2 passed[8];

void main() {
    if (gl_WorkGroupID.x > 0) return;
    uint i = gl_LocalInvocationIndex;
    Record record = records[i];
    passed[i] = u16vec2(record.small, record.medium);
    barrier();
    dvec2 sums[2] = dvec2[](dvec2(1.0lf), dvec2(0.25lf));
    for (uint step = 0; step < record.unaligned.x % 4; step++) {
        record.large = record.large.yx * 3l + (STEPS[step] << record.small % 40);
        sums[step % 2] += dvec2(record.unaligned.yz) * 1e-3lf;
    }
    records[i].small = record.small * uint8_t(3) + uint8_t(passed[7 - i].y);
    records[i].medium = int16_t(record.signed_small) * record.medium >> 2;
    records[i].unaligned.yz = uvec2(pack32(passed[i]), records.length() + unpack8(record.unaligned.x).z);
    records[i].large = record.large;
    records[i].precise_value = sums[i % 2].x * sums[1].y;
    records[i].coarse = float16_t(record.signed_small) * 0.5hf;
}
