// What follows each case that has an `out:` line. The first 8 words of `data` start as 0 to 7, and the case's results
// come after them. `out:` has those in hexadecimal, as Chromium gives them; for `f16`, they are model-derived.
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
var<private> written = 8u;
fn u(x: u32) { data[written] = x; written++; }
fn i(x: i32) { u(bitcast<u32>(x)); }
fn f(x: f32) { u(bitcast<u32>(x)); }
@compute @workgroup_size(1) fn main() { test(); }
