//! The op table, every rule and every lowering of arithmetic, against an oracle that shares no code with them.

#![cfg(not(target_arch = "wasm32"))]

mod formula;
mod lowerings;
mod oracle;
mod rules;
mod samples;
