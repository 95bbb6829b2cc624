// Loops, switches, early returns and pointers, where each can leave the others.

@group(0) @binding(0) var<storage, read_write> data: array<u32>;

struct Tally {
    count: u32,
    seen: array<vec2u, 20>,
}

fn note(tally: ptr<function, Tally>, value: u32) -> bool {
    tally.seen[value % 20][value % 2] += value;
    tally.count++;
    return tally.count > 9;
}

fn search(seed: u32) -> u32 {
    var unset: u32;
    for (var i = 0u; i < 6; i++) {
        var j = i;
        loop {
            if (seed >> j) % 11 == 0 {
                return 100 * i + j + unset;
            }
            let step = 1 + (seed >> i) % 2;
            switch (seed + j) % 7 {
                case 0, 3: {
                    continue;
                }
                case 1: {
                    if i == 2 {
                        break;
                    }
                    unset += 1000;
                }
                case 2, default: {
                    unset += 7;
                }
                case 5: {
                    if j > 6 {
                        return unset;
                    }
                }
            }
            unset ^= 1;
            continuing {
                j += step;
                break if j > 8;
            }
        }
    }
    return unset + 5;
}

@compute @workgroup_size(8, 4)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    if group.x > 0 {
        return;
    }
    let index = id.y * 8 + id.x;
    var seed = data[index];
    var tally: Tally;
    while seed % 13 != 0 && !note(&tally, search(seed)) {
        seed = seed * 1664525 + 1013904223;
    }
    let copy = tally;
    data[32 + index] = copy.count + copy.seen[seed % 20].x + array(seed, index, 9)[seed % 3];
    if index % 4 == 0 {
        return;
    }
    for (var i = 0; i < 20; i++) {
        data[64 + index] += tally.seen[i].x * 3 + tally.seen[i].y;
    }
}
