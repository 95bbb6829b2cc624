//! What an instruction is about, for the listing's comments. Lowering makes a new origin for each subject, and the
//! origin stays with an instruction through every later pass.

use ir::{Builder, Op, Origin, OriginId, Shader, Value, VarId, Varying};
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
    /// In the order of the origins.
    subjects: Vec<(OriginId, Subject)>,
    /// The other loads that have been merged into one.
    merged: FxHashMap<OriginId, Vec<OriginId>>,
}

impl Subjects {
    /// Makes the builder's next instructions about something, from the same place in the source.
    pub fn begin(&mut self, b: &mut Builder, subject: Subject) {
        let origins = &mut b.shader.function.origins;
        let origin = match subject {
            // No line of the source is to blame for it.
            Subject::Abi(_) => Origin::default(),
            Subject::Access(_) | Subject::Output(_) => origins[b.origin],
        };
        b.origin = origins.push(origin);
        self.subjects.push((b.origin, subject));
    }

    /// Records that the load from `load` also does the work of the one from `other`.
    pub fn merge(&mut self, load: OriginId, other: OriginId) {
        self.merged.entry(load).or_default().push(other);
    }

    fn of(&self, origin: OriginId) -> Option<&Subject> {
        // Most instructions have an origin from before lowering.
        if origin < self.subjects.first()?.0 {
            return None;
        }
        let place = self.subjects.binary_search_by_key(&origin, |&(own, _)| own).ok()?;
        Some(&self.subjects[place].1)
    }

    pub fn abi(&self, origin: OriginId) -> Option<&'static str> {
        match self.of(origin) {
            Some(&Subject::Abi(what)) => Some(what),
            _ => None,
        }
    }

    /// The uniforms, varyings or other variables that an instruction accesses.
    pub fn names(&self, shader: &Shader, origin: OriginId) -> Vec<String> {
        let origins = [&origin].into_iter().chain(self.merged.get(&origin).into_iter().flatten());
        let mut names = Vec::new();
        for subject in origins.filter_map(|&origin| self.of(origin)) {
            let mut found = match *subject {
                Subject::Access(deref) => vec![path(shader, deref)],
                Subject::Output(varying) => outputs(shader, varying),
                Subject::Abi(_) => continue,
            };
            found.retain(|name| !name.is_empty() && !names.contains(name));
            names.append(&mut found);
        }
        names
    }
}

/// One of the blocks, images and samplers in a variable, as a listing names it.
pub fn member_name(shader: &Shader, variable: VarId, index: u32) -> String {
    let variable = &shader.variables[variable];
    let name = shader.types.block(variable.ty).map_or(&variable.name, |block| &block.name);
    // A name from a SPIR-V module can hold anything, even the end of a line.
    let name: String = name.chars().filter(|character| !character.is_control()).collect();
    if index == 0 { name } else { format!("{name}, member {index}") }
}

/// As the source would write it, down to the last struct member.
fn path(shader: &Shader, deref: Value) -> String {
    let function = &shader.function;
    let links = shader.deref_path(deref);
    let mut text = String::new();
    let last_name = links.iter().rposition(|&link| function[link].op != Op::deref_array).unwrap_or(0);
    for &link in &links[..=last_name] {
        let args = function.args(link);
        match function[link].op {
            Op::deref_var => text.push_str(&shader.variables[shader.pointee(link).variable()].name),
            Op::deref_struct => {
                // A block without an instance name has nothing before the dot.
                if !text.is_empty() {
                    text.push('.');
                }
                let fields = shader.types.fields(shader.pointee(args[0]).ty);
                text.push_str(&fields[shader.pointee(link).index as usize].name);
            }
            Op::deref_array => match function.scalar_constant(args[1]) {
                Some(index) => text.push_str(&format!("[{index}]")),
                None => text.push_str("[]"),
            },
            _ => {}
        }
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
