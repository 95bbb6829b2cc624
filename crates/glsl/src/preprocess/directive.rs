//! The directives other than `#define` and `#undef`.

use ir::Stage;
use source::{FileId, Span};
use strum::{EnumString, VariantArray, VariantNames};

use super::{Conditional, ExtensionChange, GlobalPragma, Preprocessor};
use crate::dialect::{DESKTOP_VERSIONS, ES_VERSIONS, NEVER, Version};
use crate::extensions::{Extension, Extensions};
use crate::hints::{did_you_mean, nearest};
use crate::lexer::Lexer;
use crate::limits;
use crate::report::Result;
use crate::token::{Kind, Punct, Token};

#[rustfmt::skip]
#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum Directive {
    Define, Undef, If, Ifdef, Ifndef, Elif, Else, Endif, Error, Pragma, Extension, Version, Line, Include,
}

impl Preprocessor<'_> {
    /// Obeys the line that starts with the `#` at `hash`, and leaves the lexer at the start of an active line.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Span) -> Result<()> {
        let token = self.lex();
        let span = hash.to(token.span);
        let is_first = std::mem::replace(&mut self.at_file_start, false);
        match self.directive_named(token) {
            Some(Directive::Define) => self.define(),
            Some(Directive::Undef) => self.undefine(),
            Some(directive @ (Directive::If | Directive::Ifdef | Directive::Ifndef)) => {
                let taken = match directive {
                    Directive::If => self.condition(span)?,
                    _ => self.names_a_macro(span)? == (directive == Directive::Ifdef),
                };
                self.conditionals.push(Conditional { span, taken, has_else: false });
                if !taken {
                    self.skip_branches()?;
                }
            }
            Some(directive @ (Directive::Elif | Directive::Else | Directive::Endif)) => {
                if !self.next_branch(directive, span)? {
                    self.skip_branches()?;
                }
            }
            Some(Directive::Error) => {
                let message = format!("#error {}", self.lexer.rest_of_line());
                self.report.error(span, message);
            }
            Some(Directive::Pragma) => self.pragma(span),
            Some(Directive::Extension) => self.extension(span)?,
            Some(Directive::Version) if is_first => self.version(span)?,
            Some(Directive::Version) => {
                return Err(self.report.error(span, "`#version` must come before everything but comments"));
            }
            Some(Directive::Line) => self.line(span)?,
            Some(Directive::Include) => self.include(span)?,
            None if token.ends_line() => {}
            None => {
                let text = token.kind.text(self.names);
                let hint = nearest(&text, Directive::VARIANTS.iter().copied()).map(did_you_mean);
                self.report.error_with_hint(span, format!("there is no directive `#{text}`"), hint);
                self.skip_line(token);
            }
        }
        Ok(())
    }

    fn directive_named(&self, token: Token) -> Option<Directive> {
        let Kind::Identifier(name) = token.kind else { return None };
        self.names[name].parse().ok()
    }

    /// Skips to the end of the line that `last` was read from.
    pub(super) fn skip_line(&mut self, mut last: Token) {
        while !last.ends_line() {
            last = self.lex();
        }
    }

    pub(super) fn end_line(&mut self, directive: &str) {
        let token = self.lex();
        if !token.ends_line() {
            self.report.error(token.span, format!("`#{directive}` takes nothing more on its line"));
            self.skip_line(token);
        }
    }

    pub(super) fn line_tokens(&mut self) -> Vec<Token> {
        let tokens = std::iter::repeat_with(|| self.lex());
        tokens.take_while(|token| !token.ends_line()).collect()
    }

    fn line_words(&mut self) -> Vec<String> {
        self.line_tokens().iter().map(|token| token.kind.text(self.names)).collect()
    }

    fn names_a_macro(&mut self, span: Span) -> Result<bool> {
        let Kind::Identifier(name) = self.lex().kind else {
            return Err(self.report.error(span, "this directive needs the name of a macro"));
        };
        self.end_line("ifdef");
        Ok(self.is_defined(name))
    }

    /// Takes the innermost conditional past an `#elif`, `#else` or `#endif`, and tells whether what follows is active.
    fn next_branch(&mut self, directive: Directive, span: Span) -> Result<bool> {
        let Some(mut open) = self.conditionals.pop() else {
            return Err(self.report.error(span, "there is no `#if` for this to belong to"));
        };
        let active = match directive {
            Directive::Endif => {
                self.end_line("endif");
                return Ok(true);
            }
            _ if open.has_else => return Err(self.report.error(span, "only `#endif` can follow `#else`")),
            Directive::Else => {
                self.end_line("else");
                open.has_else = true;
                !open.taken
            }
            _ => !open.taken && self.condition(span)?,
        };
        open.taken |= active;
        self.conditionals.push(open);
        Ok(active)
    }

    /// Skips to the next active branch of the innermost conditional, or past its end.
    fn skip_branches(&mut self) -> Result<()> {
        let mut depth = 0_u32;
        while self.lexer.skip_to_directive(self.report) {
            let token = self.lex();
            match self.directive_named(token) {
                Some(Directive::If | Directive::Ifdef | Directive::Ifndef) => depth += 1,
                Some(Directive::Endif) if depth > 0 => depth -= 1,
                Some(directive @ (Directive::Elif | Directive::Else | Directive::Endif))
                    if depth == 0 && self.next_branch(directive, token.span)? =>
                {
                    break;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn version(&mut self, span: Span) -> Result<()> {
        let words = self.line_words();
        let number = words.first().and_then(|word| word.parse().ok()).unwrap_or(0);
        let profile = words.get(1..).unwrap_or_default().join(" ");
        let version = Version { number, es: ES_VERSIONS.contains(&number) };
        let fault = match (number, profile.as_str()) {
            _ if !version.es && !DESKTOP_VERSIONS.contains(&number) => {
                let desktop = DESKTOP_VERSIONS.map(|number| number.to_string()).join(", ");
                Some(format!("there is no such version; there are {desktop}, and 100, 300 es, 310 es and 320 es"))
            }
            (300 | 310 | 320, "es") => None,
            (300 | 310 | 320, _) => Some(format!("this version must be written `#version {number} es`")),
            (_, "") | (150.., "core" | "compatibility") => None,
            _ => Some(format!("`#version {number}` has no profile `{profile}`")),
        };
        if let Some(fault) = fault {
            return Err(self.report.error(span, fault));
        }
        self.extensions = version.default_extensions();
        self.output.dialect.version = version;
        self.output.dialect.extensions = self.extensions;
        self.output.dialect.compatibility_profile = profile == "compatibility";
        self.output.has_version = true;
        Ok(())
    }

    fn extension(&mut self, span: Span) -> Result<()> {
        let tokens = self.line_tokens();
        let [Token { kind: Kind::Identifier(name), span: name_span }, colon, behaviour] = tokens[..] else {
            return Err(self.report.error(span, "this should read `#extension NAME : enable`"));
        };
        let name = &self.names[name];
        let behaviour = behaviour.kind.text(self.names);
        if !colon.is(Punct::Colon) || !["require", "enable", "warn", "disable"].contains(&behaviour.as_str()) {
            return Err(self.report.error(span, "an extension takes `: require`, `: enable`, `: warn` or `: disable`"));
        }
        let version = self.output.dialect.version;
        let offered = Extension::VARIANTS.iter().copied().filter(|extension| extension.is_offered(version.es));
        let named = match Extension::from_name(name).filter(|extension| extension.is_offered(version.es)) {
            Some(extension) if behaviour == "disable" => Extensions::of(&[extension]),
            Some(extension) => extension.with_implied(),
            None if name == "all" && matches!(behaviour.as_str(), "warn" | "disable") => {
                Extensions::of(&offered.collect::<Vec<_>>())
            }
            None if name == "all" => return Err(self.report.error(span, "`all` takes only `warn` or `disable`")),
            None => {
                let message = match Extension::from_name(name) {
                    None => format!("the extension `{name}` is not offered"),
                    Some(_) if version.es => format!("the extension `{name}` is for desktop GLSL, not {version}"),
                    Some(_) => format!("the extension `{name}` is for GLSL ES, not {version}"),
                };
                if behaviour != "require" {
                    self.report.warning(name_span, message);
                    return Ok(());
                }
                let meant = nearest(name.trim_start_matches("GL_"), offered.map(<&str>::from));
                let hint = meant.map(|meant| did_you_mean(&format!("GL_{meant}")));
                return Err(self.report.error_with_hint(name_span, message, hint));
            }
        };
        self.extensions =
            if behaviour == "disable" { self.extensions.without(named) } else { self.extensions.union(named) };
        self.output
            .extension_changes
            .push(ExtensionChange { position: self.output.tokens.len(), enabled: self.extensions });
        Ok(())
    }

    fn pragma(&mut self, span: Span) {
        let dialect = self.output.dialect;
        match self.line_words().concat().as_str() {
            "debug(on)" | "debug(off)" | "optimize(on)" | "optimize(off)" if !dialect.version.es => {
                self.output.global_pragmas.push(GlobalPragma { position: self.output.tokens.len(), span });
            }
            "once" => self.included_once.push(self.lexer.file),
            "STDGLinvariant(all)" if dialect.stage == Stage::Fragment && dialect.version.reaches(NEVER, 300) => {
                self.report.error(span, "a GLSL ES fragment shader cannot make all its outputs invariant");
            }
            "STDGLinvariant(all)" => self.output.all_invariant = dialect.version.reaches(120, 100),
            _ => {}
        }
    }

    /// Changes `__LINE__` and `__FILE__`. Diagnostics keep to the text as the editor shows it.
    fn line(&mut self, span: Span) -> Result<()> {
        let mut line = self.expanded_line(span)?;
        let number = self.integer(&mut line)? as u32;
        match line.peek().kind {
            Kind::End => {}
            Kind::String(_) if self.extensions.contains(Extension::GOOGLE_cpp_style_line_directive) => {
                line.next();
            }
            _ => self.source_number = self.integer(&mut line)? as u32,
        }
        // Before GLSL 3.30 the number is that of the directive's own line.
        let next_line = if self.output.dialect.version.reaches(330, 100) { number } else { number.wrapping_add(1) };
        self.lexer.set_line(next_line);
        self.expect_end(&line)
    }

    fn include(&mut self, span: Span) -> Result<()> {
        let text = self.line_words().concat();
        let between = |open, close| text.strip_prefix(open).and_then(|rest: &str| rest.strip_suffix(close));
        let Some(name) = between('"', '"').or_else(|| between('<', '>')) else {
            return Err(self.report.error(span, "this should read `#include \"file\"`"));
        };
        self.includes += 1;
        if self.includers.len() == limits::INCLUDE_DEPTH || self.includes > limits::INCLUDES {
            let depth = limits::INCLUDE_DEPTH;
            let count = limits::INCLUDES;
            return Err(self.report.error(span, format!("includes pass the limit of {depth} levels or {count} files")));
        }
        let Some(file) = self.find_include(name) else {
            return Err(self.report.error(span, format!("cannot find the file `{name}` to include")));
        };
        if !self.included_once.contains(&file) {
            self.check_size(file)?;
            let includer = std::mem::replace(&mut self.lexer, Lexer::new(self.sources, file));
            self.includers.push(includer);
        }
        Ok(())
    }

    /// Looks among the sources first, and then asks the caller.
    fn find_include(&mut self, name: &str) -> Option<FileId> {
        if let Some(file) = self.sources.find(name) {
            return Some(file);
        }
        let includer = self.sources.name(self.lexer.file);
        let (full_name, text) = self.settings.includes?.resolve(name, includer)?;
        match self.sources.find(&full_name) {
            Some(file) => Some(file),
            None => Some(self.sources.add(full_name, &text)),
        }
    }
}
