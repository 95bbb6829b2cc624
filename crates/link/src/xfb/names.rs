//! Captures by the list given to `glTransformFeedbackVaryings`: OpenGL 4.6 section 11.1.2.1.

use ir::{Mode, Shader, Type, TypeId};
use source::Diagnostic;

use super::buffers::{Buffers, Cursor};
use super::outputs::{Entity, TIGHT, alignment, elements, size};
use super::{GapRule, OffsetRule, Settings};
use crate::declarations::declarations;
use crate::leaves;
use crate::limits::XFB_BUFFERS;

/// `MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS` as OpenGL ES 3.0 guarantees it.
const WEBGL2_SEPARATE_COMPONENTS: u32 = 4;

/// A leaf of an output: what a name in the list can stand for, whole or by one element.
struct Candidate<'e, 'a> {
    entity: &'e Entity<'a>,
    name: String,
    ty: TypeId,
}

/// What a name in the list stands for.
#[derive(Clone, Copy)]
struct Selection {
    /// A position among the candidates.
    candidate: usize,
    /// `None` for the whole of it.
    element: Option<u32>,
}

impl Selection {
    fn overlaps(self, other: Self) -> bool {
        let has_whole = self.element.is_none() || other.element.is_none();
        self.candidate == other.candidate && (has_whole || self.element == other.element)
    }
}

pub fn capture<'a>(shader: &'a Shader, settings: &Settings, buffers: &mut Buffers<'a>) {
    let entities: Vec<_> = declarations(shader, Mode::Out).flat_map(elements).flatten().collect();
    let mut candidates = Vec::new();
    for entity in &entities {
        leaves::walk(&shader.types, &entity.name, entity.ty, TIGHT, &mut |leaf| {
            candidates.push(Candidate { entity, name: leaf.name.clone(), ty: leaf.ty });
        });
    }
    let mut list = List {
        shader,
        candidates,
        taken: Vec::new(),
        separate: settings.xfb_separate,
        webgl2: settings.xfb_for_webgl2,
    };
    let mut at = Cursor { buffer: 0, offset: 0 };
    for name in settings.xfb_varyings {
        if at.buffer == XFB_BUFFERS {
            let message = format!("`{name}` would go to buffer {XFB_BUFFERS}; the last is {}", XFB_BUFFERS - 1);
            buffers.report(Diagnostic::error(None, message));
            return;
        }
        if let Err(error) = list.entry(name, &mut at, buffers) {
            buffers.report(error);
        }
    }
}

struct List<'e, 'a> {
    shader: &'a Shader,
    candidates: Vec<Candidate<'e, 'a>>,
    /// What has been named so far.
    taken: Vec<Selection>,
    separate: bool,
    webgl2: bool,
}

impl<'a> List<'_, 'a> {
    /// Obeys one name of the list, and moves `at` past it.
    fn entry(&mut self, name: &str, at: &mut Cursor, buffers: &mut Buffers<'a>) -> Result<(), Diagnostic> {
        let skipped = name.strip_prefix("gl_SkipComponents").and_then(|count| count.parse::<u32>().ok());
        let next_buffer = Cursor { buffer: at.buffer + 1, offset: 0 };
        match (name, skipped) {
            ("gl_NextBuffer", _) if self.webgl2 => {
                let error = Diagnostic::error(None, "WebGL 2 has no `gl_NextBuffer`");
                return Err(error.with_note(None, "separate mode gives each varying a buffer of its own"));
            }
            (_, Some(1..=4)) if self.webgl2 => {
                let error = Diagnostic::error(None, format!("WebGL 2 has no `{name}`"));
                return Err(error.with_note(None, "capture another output there to fill the gap"));
            }
            ("gl_NextBuffer", _) | (_, Some(1..=4)) if self.separate => {
                return Err(Diagnostic::error(None, format!("`{name}` needs interleaved mode")));
            }
            ("gl_NextBuffer", _) => *at = next_buffer,
            (_, Some(count @ 1..=4)) => {
                buffers.gap(*at, at.offset + 4 * count, GapRule::Skipped);
                at.offset += 4 * count;
            }
            _ => {
                at.offset += self.output(name, *at, buffers)?;
                if self.separate {
                    *at = next_buffer;
                }
            }
        }
        Ok(())
    }

    /// Captures an output, and gives its size.
    fn output(&mut self, name: &str, at: Cursor, buffers: &mut Buffers<'a>) -> Result<u32, Diagnostic> {
        let types = &self.shader.types;
        let selection = self.find(name).ok_or_else(|| self.unknown(name))?;
        let Candidate { entity, name: ref whole, mut ty } = self.candidates[selection.candidate];
        let error = |message| Err(Diagnostic::error(entity.owner.span, message));
        if self.webgl2 && matches!(types[ty], Type::Array { .. }) {
            return error(format!("WebGL 2 cannot capture the array `{whole}` or its elements"));
        }
        match (selection.element, types[ty]) {
            (None, _) => {}
            (Some(index), Type::Array { element, length }) if index < length => ty = element,
            _ => return error(format!("the list of varyings names `{name}`, but `{whole}` is a `{}`", types.name(ty))),
        }
        let components = size(types, ty) / 4;
        if self.webgl2 && self.separate && components > WEBGL2_SEPARATE_COMPONENTS {
            return error(format!(
                "`{name}` has {components} components, and WebGL 2 allows {WEBGL2_SEPARATE_COMPONENTS} in separate mode"
            ));
        }
        if self.taken.iter().any(|earlier| earlier.overlaps(selection)) {
            return error(format!("the list of varyings names `{name}` more than once"));
        }
        self.taken.push(selection);

        buffers.reserve(entity, name, at, size(types, ty))?;
        buffers.varying(entity, name, ty, at, if self.separate { OffsetRule::Separate } else { OffsetRule::ListOrder });
        // A list is never padded: keeping doubles aligned is left to the application.
        if !at.offset.is_multiple_of(alignment(types, ty)) {
            let message = format!("`{name}` is misaligned at offset {}, so what is captured is undefined", at.offset);
            let hint = if self.webgl2 { "list it first" } else { "put `gl_SkipComponents1` before it" };
            buffers.report(Diagnostic::warning(entity.owner.span, message).with_note(None, hint));
        }
        Ok(size(types, ty))
    }

    fn find(&self, name: &str) -> Option<Selection> {
        let position = |name: &str| self.candidates.iter().position(|candidate| candidate.name == name);
        if let Some(candidate) = position(name) {
            return Some(Selection { candidate, element: None });
        }
        let (array, index) = leaves::split_subscript(name)?;
        Some(Selection { candidate: position(array)?, element: Some(index) })
    }

    fn unknown(&self, name: &str) -> Diagnostic {
        let names = self.candidates.iter().map(|candidate| candidate.name.as_str());
        let is_part = |part: &&str| part.strip_prefix(name).is_some_and(|rest| rest.starts_with(['.', '[']));
        let parts: Vec<_> = names.clone().filter(is_part).collect();
        let (fault, choices) = if parts.is_empty() {
            (format!("is not an output of the {} shader", self.shader.stage.description()), names.collect())
        } else {
            ("can be captured only part by part".into(), parts)
        };
        let error = Diagnostic::error(None, format!("the list of varyings names `{name}`, which {fault}"));
        if choices.is_empty() { error } else { error.with_note(None, format!("it can name {}", choices.join(", "))) }
    }
}
