#version 450
#extension GL_ARB_gpu_shader_int64 : require

// Each bit of lower_int64_options takes one kind of 64-bit
// operation apart. Open All options to choose them one by one.

layout(local_size_x = 32) in;

layout(std430, binding = 0) buffer Keys {
    uint64_t keys[];
};

void main() {
    uint64_t key = keys[gl_GlobalInvocationID.x];
    key += 0x9E3779B97F4A7C15ul;
    key ^= key >> 29;
    key *= 0xD1342543DE82EF95ul;
    keys[gl_GlobalInvocationID.x] = key ^ (key >> 32);
}
