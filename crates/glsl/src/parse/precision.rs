//! Precision qualifiers and their defaults: GLSL ES 3.20 section 4.7.

use ir::{Decorations, Dim, ImageKind, ImageType, Precision, Scalar, Stage, Type, TypeId};
use source::Span;

use super::Parser;
use super::layout::Keys;
use super::qualifier::{Qualifiers, Words};
use super::specifier::Declarator;
use crate::keywords::Keyword;
use crate::report::Result;
use crate::token::{Kind, Token};

impl Parser<'_> {
    pub(super) fn set_default_precisions(&mut self) {
        if !self.is_es() {
            let is_relaxed = |token: &Token| matches!(token.kind, Kind::Keyword(Keyword::Mediump | Keyword::Lowp));
            self.has_precisions = self.is_vulkan() && self.tokens.iter().any(is_relaxed);
            return;
        }
        self.has_precisions = true;
        let sampler = |kind, dim| {
            let texel = Scalar::F32;
            Type::Image(ImageType { kind, dim, texel, arrayed: false, multisampled: false, shadow: false })
        };
        let opaque = [
            (sampler(ImageKind::Sampler, Dim::D2), Precision::Lowp),
            (sampler(ImageKind::Sampler, Dim::Cube), Precision::Lowp),
            (sampler(ImageKind::Texture, Dim::D2), Precision::Lowp),
            (sampler(ImageKind::Texture, Dim::Cube), Precision::Lowp),
            (Type::AtomicCounter, Precision::Highp),
        ];
        self.scopes.precisions.extend(opaque.map(|(ty, precision)| (self.shader.types.intern(ty), precision)));
        self.scopes.precisions.extend_from_slice(match self.dialect.stage {
            Stage::Fragment => &[(TypeId::INT, Precision::Mediump)],
            _ => &[(TypeId::INT, Precision::Highp), (TypeId::FLOAT, Precision::Highp)],
        });
    }

    /// Reads what follows the keyword `precision`.
    pub(super) fn precision_statement(&mut self) -> Result<()> {
        let qualifiers = self.qualifiers()?;
        let Some(precision) = qualifiers.precision() else { return Err(self.expected("`highp`, `mediump` or `lowp`")) };
        self.admit(&qualifiers, Words::PRECISION, Keys::NONE, "a default precision");
        let start = self.peek().span;
        let ty = self.type_specifier()?;
        let has_default = ty == TypeId::INT || ty == TypeId::FLOAT || self.types()[ty].is_opaque();
        self.forbid(!has_default, self.since(start), "only `float`, `int` and opaque types have a default precision");
        self.check_counter_precision(ty, precision, start);
        self.scopes.precisions.push((ty, precision));
        self.end_statement()
    }

    fn check_counter_precision(&mut self, ty: TypeId, precision: Precision, span: Span) {
        let is_wrong = self.is_es() && self.types()[ty] == Type::AtomicCounter && precision != Precision::Highp;
        self.forbid(is_wrong, span, "an atomic counter is always `highp`");
    }

    /// The precision that a declaration has, by its qualifier or by default. OpenGL's desktop GLSL gives it no meaning.
    fn precision(&mut self, qualifiers: &Qualifiers, ty: TypeId, span: Span) -> Option<Precision> {
        let declared = qualifiers.precision();
        if declared.is_none() && !self.has_precisions {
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
        let default = || self.scopes.precisions.iter().rfind(|&&(other, _)| other == class).map(|&(_, found)| found);
        let on_the_desktop = (!self.is_es()).then_some(Precision::Highp);
        let Some(precision) = declared.or_else(default).or(on_the_desktop) else {
            let name = self.type_name(class);
            let hint = format!("add `precision highp {name};` at the top");
            self.report.error_with_hint(span, format!("`{name}` has no default precision here"), Some(hint));
            self.scopes.precisions.insert(0, (class, Precision::Highp));
            return None;
        };
        self.check_counter_precision(class, precision, span);
        self.tree.has_relaxed_precision |= self.has_precisions && class != TypeId::INT && precision < Precision::Highp;
        self.has_precisions.then_some(precision)
    }

    /// What any declaration can say: its precision, and whether it is `precise`.
    pub(super) fn common_decorations(&mut self, qualifiers: &Qualifiers, declarator: Declarator) -> Decorations {
        let precision = self.precision(qualifiers, declarator.ty, declarator.span);
        self.tree.has_non_uniform |= qualifiers.has(Keyword::NonUniform);
        Decorations { precision, precise: qualifiers.has(Keyword::Precise), ..Decorations::default() }
    }
}
