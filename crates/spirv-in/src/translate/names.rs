//! Names for what the module declares. They are made identifiers, since jobs and the other languages use them: DXC's
//! `in.var.POSITION` becomes `in_var_POSITION`.

use rustc_hash::FxHashSet;

use super::Translator;
use crate::binary::Id;
use crate::module::Target;

/// `None` if nothing of it is left.
fn identifier(name: &str) -> Option<String> {
    if name.is_empty() {
        return None;
    }
    let is_plain = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let mut plain = if name.chars().all(is_plain) && !name.contains("__") {
        name.to_owned()
    } else {
        let words = name.split(|character: char| !character.is_ascii_alphanumeric());
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
    };
    // GLSL keeps `gl_` for itself.
    if plain.starts_with("gl_") || plain.starts_with(|first: char| first.is_ascii_digit()) {
        plain.insert(0, '_');
    }
    Some(plain).filter(|plain| !plain.is_empty())
}

/// Takes `name`, with a number after it if it has been taken.
pub fn unique(name: String, taken: &mut FxHashSet<String>) -> String {
    if taken.insert(name.clone()) {
        return name;
    }
    let mut numbered = (taken.len()..).map(|number| format!("{}_{number}", name.trim_end_matches('_')));
    numbered.find(|numbered| taken.insert(numbered.clone())).expect("the numbers do not end")
}

impl Translator<'_> {
    pub(super) fn name(&self, target: impl Into<Target>) -> Option<String> {
        identifier(self.module.name(target)?)
    }

    pub(super) fn struct_name(&self, ty: Id) -> String {
        self.name(ty).unwrap_or_else(|| "Struct".into())
    }

    pub(super) fn member_names(&self, ty: Id, count: usize) -> Vec<String> {
        let mut taken = FxHashSet::default();
        let name = |member| self.name(Target::member(ty, member)).unwrap_or_else(|| format!("member{member}"));
        (0..count).map(|member| unique(name(member), &mut taken)).collect()
    }
}
