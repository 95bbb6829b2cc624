// Layout attributes, atomics, and workgroup memory, which starts as zeros.

struct Cell {
    @size(12) tag: u32,
    @align(16) place: vec3u,
    turn: mat2x2f,
    @size(40) last: i32,
}

struct Data {
    total: atomic<u32>,
    least: atomic<i32>,
    @align(128) cells: array<Cell, 8>,
    flags: array<atomic<u32>, 8>,
    rest: array<vec2u>,
}

@group(0) @binding(0) var<storage, read_write> data: Data;

var<workgroup> sums: array<atomic<u32>, 20>;
var<workgroup> first: Cell;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u) {
    if group.x > 0 {
        return;
    }
    var cell = data.cells[index];
    atomicAdd(&sums[cell.tag % 20], cell.place.y);
    atomicSub(&data.total, cell.place[index % 3]);
    atomicMin(&data.least, cell.last);
    if index == 3 {
        first.place.y = cell.tag;
    }
    let common_cell = workgroupUniformLoad(&first);
    cell.place += common_cell.place + atomicLoad(&sums[index]);
    cell.turn = mat2x2(1.0, 2.0, f32(index), 4.0);
    data.cells[index] = cell;
    data.cells[index].place[cell.tag % 3] = arrayLength(&data.rest);
    atomicStore(&data.flags[index], index % 2);
    let outcome = atomicCompareExchangeWeak(&data.flags[index], 1, 77);
    data.rest[index] = vec2(outcome.old_value, u32(outcome.exchanged));
}
