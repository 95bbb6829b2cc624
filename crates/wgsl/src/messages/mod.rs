//! Says in WGSL's terms what naga finds wrong. Its own messages speak of handles and Rust types, and of the restated
//! text, so none of them is shown.

mod reading;
mod validation;

pub use self::reading::unreadable;
pub use self::validation::{Context, wrong_argument, wrong_argument_count};

/// For a fault that has no message of its own here.
const INVALID: &str = "this is not valid WGSL";

/// naga gives the exponent a 16-bit type, which restating avoids only where it finds the argument's type.
const HALF_FREXP: &str = "`frexp` of this `f16` is not supported; write the argument as `f16(...)` or `vec2h(...)`";
