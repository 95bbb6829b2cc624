//! The qualifiers before a declaration: reading them, and checking them against what they may qualify.

use ir::{Access, Precision as Level, SubroutineTypeId, Type};
use source::Span;

use super::Parser;
use super::layout::{Key, KeySet, LayoutItem};
use crate::dialect::NEVER;
use crate::features::{ANY_QUALIFIER_ORDER, ENHANCED_LAYOUTS};
use crate::keyword::Keyword::{self, *};
use crate::report::Result;
use crate::token::{Kind, Punct};

/// A set of qualifier keywords.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct KeywordSet(u64);

impl KeywordSet {
    pub const STORAGE: Self = Self::of(&[Attribute, Buffer, In, InOut, Out, Shared, Uniform, Varying]).with(&[
        TaskPayload,
        RayPayload,
        RayPayloadIn,
        HitAttribute,
        CallableData,
        CallableDataIn,
    ]);
    pub const AUXILIARY: Self = Self::of(&[Centroid, Patch, Sample]);
    pub const INTERPOLATION: Self = Self::of(&[Flat, NoPerspective, Smooth, PerVertex]);
    pub const PRECISION: Self = Self::of(&[Highp, Mediump, Lowp]);
    pub const COHERENCE: Self = Self::of(&[
        Coherent,
        DeviceCoherent,
        QueueFamilyCoherent,
        WorkgroupCoherent,
        SubgroupCoherent,
        ShaderCallCoherent,
    ]);
    pub const MEMORY: Self = Self::COHERENCE.with(&[Volatile, Restrict, ReadOnly, WriteOnly, NonPrivate]);

    pub const fn of(words: &[Keyword]) -> Self {
        match *words {
            [] => Self(0),
            [first, ref rest @ ..] => Self((1 << first as u32) | Self::of(rest).0),
        }
    }

    pub const fn with(self, words: &[Keyword]) -> Self {
        self.union(Self::of(words))
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn has(self, word: Keyword) -> bool {
        self.0 & (1 << word as u32) != 0
    }
}

#[derive(Default)]
pub(super) struct Qualifiers {
    /// The keywords other than `layout`, as they stand.
    words: smallvec::SmallVec<[(Keyword, Span); 3]>,
    pub layout: Vec<LayoutItem>,
    /// The types in `subroutine(…)`.
    pub subroutine_types: Vec<SubroutineTypeId>,
}

impl Qualifiers {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && self.layout.is_empty()
    }

    pub fn has(&self, word: Keyword) -> bool {
        self.words.iter().any(|&(other, _)| other == word)
    }

    pub fn one_of(&self, words: KeywordSet) -> Option<Keyword> {
        self.words.iter().map(|&(word, _)| word).find(|&word| words.has(word))
    }

    pub fn storage(&self) -> Option<Keyword> {
        self.one_of(KeywordSet::STORAGE)
    }

    /// The last item of this kind, which overrides any before it.
    pub fn item(&self, key: Key) -> Option<LayoutItem> {
        self.layout.iter().rfind(|item| item.key == key).copied()
    }

    pub fn value(&self, key: Key) -> Option<u32> {
        self.item(key).map(|item| item.value)
    }

    /// The same, less a format and the memory qualifiers.
    pub fn without_image_qualifiers(&self) -> Self {
        Self {
            words: self.words.iter().copied().filter(|&(word, _)| !KeywordSet::MEMORY.has(word)).collect(),
            layout: self.layout.iter().copied().filter(|item| item.key != Key::Format).collect(),
            subroutine_types: self.subroutine_types.clone(),
        }
    }

    pub fn precision(&self) -> Option<Level> {
        self.one_of(KeywordSet::PRECISION).map(|word| match word {
            Highp => Level::Highp,
            Mediump => Level::Mediump,
            _ => Level::Lowp,
        })
    }

    pub fn access(&self) -> Access {
        let access = |&(word, _): &(Keyword, Span)| match word {
            Volatile => Access::VOLATILE,
            Restrict => Access::RESTRICT,
            ReadOnly => Access::READONLY,
            WriteOnly => Access::WRITEONLY,
            _ if KeywordSet::COHERENCE.has(word) => Access::COHERENT,
            _ => Access::empty(),
        };
        self.words.iter().map(access).collect()
    }
}

/// Where a qualifier stands in the order that GLSL asks for before 4.20. Some may stand anywhere.
fn rank(word: Keyword) -> Option<u8> {
    match word {
        Precise => Some(0),
        Invariant => Some(1),
        Flat | NoPerspective | Smooth | Layout => Some(2),
        Centroid | Patch | Sample => Some(3),
        Const => Some(4),
        _ if KeywordSet::STORAGE.has(word) => Some(5),
        _ if KeywordSet::PRECISION.has(word) => Some(6),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn qualifiers(&mut self) -> Result<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        // The last qualifier that those after it must not rank before.
        let mut latest = None;
        while let Kind::Keyword(word) = self.cursor.peek().kind
            && word.is_qualifier()
        {
            let span = self.cursor.bump().span;
            match latest {
                Some(earlier) if rank(word).is_some() && rank(word) < rank(earlier) => {
                    let word = <&str>::from(word);
                    let earlier = <&str>::from(earlier);
                    self.require(ANY_QUALIFIER_ORDER, span, format_args!("`{word}` after `{earlier}`"));
                }
                _ if rank(word).is_none() || (word == Layout && self.is_layout_before_invariant()) => {}
                _ => latest = Some(word),
            }
            if word == Layout {
                if !qualifiers.layout.is_empty() && !self.allows(ENHANCED_LAYOUTS) {
                    self.require(ANY_QUALIFIER_ORDER, span, "a second `layout`");
                }
                self.layout(&mut qualifiers.layout)?;
                continue;
            }
            self.check_repeat(&qualifiers, word, span);
            qualifiers.words.push((word, span));
            if word == Subroutine && self.cursor.eat(Punct::LeftParen) {
                qualifiers.subroutine_types = self.subroutine_types()?;
            }
        }
        Ok(qualifiers)
    }

    /// Drivers let `layout(…)` come before `invariant` and `precise` in every version.
    fn is_layout_before_invariant(&self) -> bool {
        let mut rest = self.cursor.rest().iter().skip_while(|token| !token.is(Punct::RightParen));
        rest.nth(1).is_some_and(|token| matches!(token.kind, Kind::Keyword(Invariant | Precise)))
    }

    fn check_repeat(&mut self, qualifiers: &Qualifiers, word: Keyword, span: Span) {
        let groups = [KeywordSet::STORAGE, KeywordSet::AUXILIARY, KeywordSet::INTERPOLATION, KeywordSet::PRECISION];
        let group = groups.into_iter().find(|group| group.has(word)).unwrap_or(KeywordSet::of(&[word]));
        if let Some(earlier) = qualifiers.one_of(group)
            && (!KeywordSet::MEMORY.has(word) || self.reaches(NEVER, 100))
        {
            let word = <&str>::from(word);
            let earlier = <&str>::from(earlier);
            self.report.error(span, format!("`{word}` cannot follow `{earlier}` in one declaration"));
        }
    }

    fn subroutine_types(&mut self) -> Result<Vec<SubroutineTypeId>> {
        let mut types = Vec::new();
        loop {
            let ty = self.type_name_specifier()?;
            let span = self.cursor.previous_span();
            let Type::Subroutine(id) = self.types()[ty] else {
                return self.fail(span, format!("`{}` is not a subroutine type", self.type_name(ty)));
            };
            types.push(id);
            if !self.cursor.eat(Punct::Comma) {
                self.expect(Punct::RightParen)?;
                return Ok(types);
            }
        }
    }

    /// Reports each qualifier other than these, which are all that `what` can have.
    #[inline]
    pub(super) fn allow_only(&mut self, qualifiers: &Qualifiers, words: KeywordSet, keys: KeySet, what: &str) {
        for &(word, span) in qualifiers.words.iter().filter(|&&(word, _)| !words.has(word)) {
            self.report.error(span, format!("`{}` cannot qualify {what}", <&str>::from(word)));
        }
        for item in qualifiers.layout.iter().filter(|item| !keys.has(item.key)) {
            self.report.error(item.span, format!("`{}` cannot qualify {what}", &self.names[item.name]));
        }
    }
}
