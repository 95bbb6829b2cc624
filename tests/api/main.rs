//! What programs and scripts may rely on. A release can add to what these files list, and can take nothing away.

#![cfg(not(target_arch = "wasm32"))]

mod names;
mod rust;
