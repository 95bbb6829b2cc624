//! Tells keywords and type names from identifiers, between the preprocessor and the parser.
//!
//! Which is which depends on the dialect, and so cannot be left to the lexer. Each spelling is looked at once, and
//! again after an `#extension`.

use ir::{SideTable, Types};
use source::Span;

use crate::dialect::{Dialect, Gate, Refusal};
use crate::hints::{describe_stray, successor};
use crate::keyword::Keyword;
use crate::limits::SHORT_TOKEN_LENGTH;
use crate::names::{Name, Names};
use crate::preprocess::Preprocessed;
use crate::report::Report;
use crate::reserved::is_reserved;
use crate::token::Kind;
use crate::type_names::builtin_type;

/// Replaces the identifiers that are keywords or types, and reports the tokens that may not reach the parser.
pub fn classify(unit: &mut Preprocessed, names: &Names, types: &mut Types, report: &mut Report) {
    let mut dialect = unit.dialect;
    let mut changes = unit.extension_changes.iter().peekable();
    let mut known = SideTable::<Name, Option<Kind>>::with_len(names.count());
    for (position, token) in unit.tokens.iter_mut().enumerate() {
        match token.kind {
            Kind::Identifier(name) | Kind::Painted(name) => {
                while let Some(change) = changes.next_if(|change| change.position <= position) {
                    dialect.extensions = change.enabled;
                    known = SideTable::default();
                }
                token.kind = *known[name].get_or_insert_with(|| {
                    classify_word(&names[name], token.span, &dialect, types, report).unwrap_or(Kind::Identifier(name))
                });
            }
            Kind::Stray(character) => {
                let (message, hint) = describe_stray(character);
                report.error_with_hint(token.span, message, hint);
                unit.abandoned = true;
            }
            _ => {}
        }
    }
}

/// The keyword or type that a word is. One that the dialect only reserves is reported, and taken as it was meant.
fn classify_word(word: &str, span: Span, dialect: &Dialect, types: &mut Types, report: &mut Report) -> Option<Kind> {
    if dialect.version.es && word.len() > SHORT_TOKEN_LENGTH {
        report.error(span, format!("this is longer than the limit of {SHORT_TOKEN_LENGTH} characters"));
    }
    // Every word of the language starts with a small letter, and is longer than that.
    if !matches!(word.as_bytes(), [b'a'..=b'z', _, ..]) {
        return None;
    }
    let (kind, gate) = if let Ok(keyword) = word.parse::<Keyword>() {
        (Kind::Keyword(keyword), keyword.gate())
    } else if let Some((ty, gate)) = builtin_type(word) {
        (Kind::Type(types.intern(ty)), gate)
    } else {
        if is_reserved(word, dialect) {
            report.error(span, format!("`{word}` is a reserved word in {}", dialect.version));
        }
        return None;
    };
    if dialect.allows(gate) {
        return Some(kind);
    }
    if !is_reserved(word, dialect) {
        return None;
    }
    let Refusal { reason, hint } = dialect.refusal(gate);
    let hint = successor(word).map(String::from).or(hint);
    report.error_with_hint(span, format!("the reserved word `{word}` {reason}"), hint);
    Some(kind)
}

/// The dialects in which `word` is a keyword or the name of a type.
pub fn gate_of(word: &str) -> Option<Gate> {
    match word.parse::<Keyword>() {
        Ok(keyword) => Some(keyword.gate()),
        Err(_) => builtin_type(word).map(|(_, gate)| gate),
    }
}
