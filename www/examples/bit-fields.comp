#version 450

// Unpacks a voxel and finds its place in a bit-reversed table.
// Many GPUs have an instruction for each step. The lowerings
// show what a chip without them pays.

layout(local_size_x = 32) in;

layout(std430, binding = 0) buffer Voxels {
    uint voxels[];
};

void main() {
    uint voxel = voxels[gl_GlobalInvocationID.x];
    uint material = bitfieldExtract(voxel, 2, 6);
    uint neighbours = uint(bitCount(voxel >> 8));
    uint slot = bitfieldReverse(material) >> 26;
    voxels[gl_GlobalInvocationID.x] = slot * 32u + neighbours;
}
