//! The text form of the IR. What [`print`] writes, [`parse`] reads back to the same text.

mod lexer;
mod listing;
mod parse;
mod parse_declarations;
mod print;
mod property;

pub use listing::{Listing, push_decimal, push_hex};
pub use parse::parse;
pub use print::{print, print_with_comments, print_with_stable_names};
pub(crate) use property::{Names, Properties, Property, properties};

/// The first line of the text is this word and the version of the format.
const MAGIC: &str = "shaderlens_ir";
const VERSION: u32 = 1;
