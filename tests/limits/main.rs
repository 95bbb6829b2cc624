//! The limits of docs/limits.md, natively. tests/wasm runs the same cases in a browser.

#![cfg(not(target_arch = "wasm32"))]

mod cases;

/// Runs a case with as much stack as the WebAssembly build has.
fn with_stack(case: fn()) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(case).unwrap().join().unwrap();
}

cases::tests!(test, with_stack);
