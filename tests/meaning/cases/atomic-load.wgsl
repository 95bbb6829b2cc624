// in: 5 0 0
// out: 7 5 7
@group(0) @binding(0) var<storage, read_write> Data: array<atomic<u32>>;
var<workgroup> copy: atomic<u32>;
@compute @workgroup_size(1) fn main() {
    atomicStore(&Data[1], atomicLoad(&Data[0]));
    atomicAdd(&Data[0], 2u);
    atomicStore(&copy, atomicLoad(&Data[0]));
    atomicStore(&Data[2], atomicLoad(&copy));
}
