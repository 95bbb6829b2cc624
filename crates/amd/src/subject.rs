//! What an instruction is about, for the listing's comments. It goes by the instruction's origin, of which lowering
//! makes a new one for each subject.

use std::fmt::Write;

use ir::{Builder, Op, OriginId, Shader, Value, Varying};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug)]
pub enum Subject {
    /// A deref chain that is read or written.
    Access(Value),
    Output(Varying),
    /// Code that the ABI adds.
    Abi(&'static str),
}

#[derive(Default)]
pub struct Subjects {
    subjects: FxHashMap<OriginId, Subject>,
    /// The other loads that have been merged into one.
    merged: FxHashMap<OriginId, Vec<OriginId>>,
}

impl Subjects {
    /// Makes the builder's next instructions about something, from the same place in the source.
    pub fn begin(&mut self, b: &mut Builder, subject: Subject) {
        let origins = &mut b.shader.function.origins;
        b.origin =
            origins.push(if matches!(subject, Subject::Abi(_)) { Default::default() } else { origins[b.origin] });
        self.subjects.insert(b.origin, subject);
    }

    pub fn merge(&mut self, merged: Vec<(OriginId, OriginId)>) {
        merged.into_iter().for_each(|(load, other)| self.merged.entry(load).or_default().push(other));
    }

    pub fn abi(&self, origin: OriginId) -> Option<&'static str> {
        match self.subjects.get(&origin) {
            Some(&Subject::Abi(what)) => Some(what),
            _ => None,
        }
    }

    /// The uniforms, varyings or other variables that an instruction accesses.
    pub fn names(&self, shader: &Shader, origin: OriginId) -> Vec<String> {
        let origins = [&origin].into_iter().chain(self.merged.get(&origin).into_iter().flatten());
        let mut names = Vec::new();
        for subject in origins.filter_map(|origin| self.subjects.get(origin)) {
            let found = match *subject {
                Subject::Access(deref) => vec![path(shader, deref)],
                Subject::Output(varying) => outputs(shader, varying),
                Subject::Abi(_) => continue,
            };
            names.extend(Vec::from_iter(found.into_iter().filter(|name| !name.is_empty() && !names.contains(name))));
        }
        names
    }
}

/// As the source would write it, down to the last struct member.
fn path(shader: &Shader, deref: Value) -> String {
    let function = &shader.function;
    let links = shader.deref_path(deref);
    let mut text = String::new();
    let last_name = links.iter().rposition(|&link| function[link].op != Op::deref_array).unwrap_or(0);
    for &link in &links[..=last_name] {
        let args = function.args(link);
        let index = shader.pointee(link).index as usize;
        let _ = match function[link].op {
            Op::deref_var => write!(text, "{}", shader.variables[shader.pointee(link).variable()].name),
            Op::deref_struct => write!(
                text,
                "{}{}",
                if text.is_empty() { "" } else { "." },
                shader.types.fields(shader.pointee(args[0]).ty)[index].name
            ),
            Op::deref_array => write!(
                text,
                "[{}]",
                function.scalar_constant(args[1]).map(|index| index.to_string()).unwrap_or_default()
            ),
            _ => Ok(()),
        };
    }
    text
}

fn outputs(shader: &Shader, varying: Varying) -> Vec<String> {
    let outputs = link::ports::named_varyings(shader, ir::Mode::Out).into_iter();
    outputs
        .filter(|output| output.scalars.iter().any(|scalar| scalar.first.0 == varying))
        .map(|output| output.name)
        .collect()
}
