//! Writers: IR in, another language or machine code out.

pub mod amd;
