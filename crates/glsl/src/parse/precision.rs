//! Precision qualifiers and their defaults: GLSL ES 3.20 section 4.7.

use ir::{Decorations, Dim, ImageKind, ImageType, Precision, Scalar, Stage, Type, TypeId, Types};
use source::Span;

use super::Parser;
use super::layout::KeySet;
use super::qualifier::{KeywordSet, Qualifiers};
use super::specifier::Declarator;
use crate::dialect::{Api, Dialect};
use crate::keyword::Keyword;
use crate::report::Result;
use crate::token::{Kind, Token};

/// The default precisions, which follow the nesting of scopes.
#[derive(Default)]
pub(super) struct Precisions {
    /// Precision qualifiers have a meaning: in GLSL ES, and in Vulkan GLSL that has any but `highp`.
    have_meaning: bool,
    /// For `float`, `int` and opaque types. The last for a type holds.
    defaults: Vec<(TypeId, Precision)>,
    /// The types that have been reported to have no default, which count as `highp` from then on.
    reported: Vec<TypeId>,
}

impl Precisions {
    /// Those that a unit starts with: GLSL ES 3.20 section 4.7.4.
    pub fn initial(dialect: &Dialect, tokens: &[Token], types: &mut Types) -> Self {
        if !dialect.version.es {
            let is_relaxed = |token: &Token| matches!(token.kind, Kind::Keyword(Keyword::Mediump | Keyword::Lowp));
            let have_meaning = dialect.api == Api::Vulkan && tokens.iter().any(is_relaxed);
            return Self { have_meaning, ..Self::default() };
        }
        let mut precisions = Self { have_meaning: true, ..Self::default() };
        for kind in [ImageKind::Sampler, ImageKind::Texture] {
            for dim in [Dim::D2, Dim::Cube] {
                let image =
                    ImageType { kind, dim, texel: Scalar::F32, arrayed: false, multisampled: false, shadow: false };
                precisions.set_default(types.intern(Type::Image(image)), Precision::Lowp);
            }
        }
        precisions.set_default(types.intern(Type::AtomicCounter), Precision::Highp);
        if dialect.stage == Stage::Fragment {
            precisions.set_default(TypeId::INT, Precision::Mediump);
        } else {
            precisions.set_default(TypeId::INT, Precision::Highp);
            precisions.set_default(TypeId::FLOAT, Precision::Highp);
        }
        precisions
    }

    /// Gives what [`Self::close_scope`] needs.
    pub fn open_scope(&self) -> usize {
        self.defaults.len()
    }

    pub fn close_scope(&mut self, first: usize) {
        self.defaults.truncate(first);
    }

    fn set_default(&mut self, ty: TypeId, precision: Precision) {
        self.defaults.push((ty, precision));
    }

    /// Keeps a missing default from being reported twice.
    fn assume_highp(&mut self, ty: TypeId) {
        self.reported.push(ty);
    }

    fn default_for(&self, ty: TypeId) -> Option<Precision> {
        match self.defaults.iter().rfind(|&&(other, _)| other == ty) {
            Some(&(_, precision)) => Some(precision),
            None => self.reported.contains(&ty).then_some(Precision::Highp),
        }
    }
}

impl Parser<'_> {
    /// Reads what follows the keyword `precision`.
    pub(super) fn precision_statement(&mut self) -> Result<()> {
        let qualifiers = self.qualifiers()?;
        let Some(precision) = qualifiers.precision() else { return Err(self.expected("`highp`, `mediump` or `lowp`")) };
        self.allow_only(&qualifiers, KeywordSet::PRECISION, KeySet::NONE, "a default precision");
        let start = self.cursor.peek().span;
        let ty = self.type_specifier()?;
        let has_default = ty == TypeId::INT || ty == TypeId::FLOAT || self.types()[ty].is_opaque();
        self.error_if(
            !has_default,
            self.cursor.since(start),
            "only `float`, `int` and opaque types have a default precision",
        );
        self.check_counter_precision(ty, precision, start);
        self.precisions.set_default(ty, precision);
        self.end_statement()
    }

    fn check_counter_precision(&mut self, ty: TypeId, precision: Precision, span: Span) {
        let is_wrong = self.is_es() && self.types()[ty] == Type::AtomicCounter && precision != Precision::Highp;
        self.error_if(is_wrong, span, "an atomic counter is always `highp`");
    }

    /// The precision that a declaration has, by its qualifier or by default. OpenGL's desktop GLSL gives it no meaning.
    fn precision(&mut self, qualifiers: &Qualifiers, ty: TypeId, span: Span) -> Option<Precision> {
        let declared = qualifiers.precision();
        if declared.is_none() && !self.precisions.have_meaning {
            return None;
        }
        let base = self.types().without_arrays(ty);
        let class = match self.types()[base].scalar() {
            Some(Scalar::F32) => TypeId::FLOAT,
            Some(Scalar::I32 | Scalar::U32) => TypeId::INT,
            _ if self.types()[base].is_opaque() => base,
            _ => {
                if declared.is_some() {
                    self.report.error(span, format!("the type `{}` has no precision", self.type_name(base)));
                }
                return None;
            }
        };
        let on_the_desktop = (!self.is_es()).then_some(Precision::Highp);
        let Some(precision) = declared.or(self.precisions.default_for(class)).or(on_the_desktop) else {
            let name = self.type_name(class);
            let hint = format!("add `precision highp {name};` at the top");
            self.report.error_with_hint(span, format!("`{name}` has no default precision here"), Some(hint));
            self.precisions.assume_highp(class);
            return None;
        };
        self.check_counter_precision(class, precision, span);
        if !self.precisions.have_meaning {
            return None;
        }
        self.tree.has_relaxed_precision |= class != TypeId::INT && precision < Precision::Highp;
        Some(precision)
    }

    /// What any declaration can say: its precision, and whether it is `precise`.
    pub(super) fn common_decorations(&mut self, qualifiers: &Qualifiers, declarator: Declarator) -> Decorations {
        let precision = self.precision(qualifiers, declarator.ty, declarator.span);
        self.tree.has_non_uniform |= qualifiers.has(Keyword::NonUniform);
        Decorations { precision, precise: qualifiers.has(Keyword::Precise), ..Decorations::default() }
    }
}

#[cfg(test)]
mod tests {
    use ir::Stage;
    use source::SourceMap;

    use crate::{Settings, Unit};

    #[test]
    fn a_missing_default_in_a_function_leaves_the_others_alone() {
        let text = "#version 300 es\nvoid f() { float x; }\nvoid main() { int i; float y; }";
        let mut sources = SourceMap::new();
        let unit = Unit { file: sources.add("test.frag", text), stage: Stage::Fragment };
        let mut diagnostics = Vec::new();
        crate::check(&mut sources, &[unit], &Settings::default(), &mut diagnostics);
        let messages: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.message.as_str()).collect();
        assert_eq!(messages, ["`float` has no default precision here"]);
    }
}
