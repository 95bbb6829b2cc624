//! The files of one compile, places in them, and messages about those places.
//!
//! A [`SourceMap`] owns the text. The compiler passes [`Span`]s around, which are two offsets into it, and puts them
//! in [`Diagnostic`]s. Only a result that leaves the compiler has lines and columns, as a [`Location`].

mod diagnostic;
mod location;
mod map;

pub use diagnostic::{Diagnostic, Note, Severity, has_errors};
pub use location::Location;
pub use map::{FileId, FileRange, Position, SourceMap, Span};

/// Reads a file's bytes as UTF-8, or as UTF-16 if a byte-order mark says so. Other bytes become U+FFFD.
#[cfg(not(target_arch = "wasm32"))]
pub fn decode(bytes: &[u8]) -> String {
    let (text, _encoding, _had_errors) = encoding_rs::UTF_8.decode(bytes);
    text.into_owned()
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::decode;

    #[test]
    fn decodes_what_editors_write() {
        assert_eq!(decode(b"\xef\xbb\xbfa"), "a");
        assert_eq!(decode(b"\xff\xfea\0\xe9\0"), "aé");
        assert_eq!(decode(b"\xfe\xff\0a"), "a");
        assert_eq!(decode(b"a\xe9"), "a\u{fffd}");
    }
}
