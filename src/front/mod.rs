//! Source languages in, IR out.
