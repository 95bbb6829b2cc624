//! Finds the variables that only ever hold one constant. Compilers copy a constant array to such a variable in order to
//! index it, and as a table it costs a load, not a store for each element.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::binary::{Id, Instruction};
use crate::module::Module;

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Unwritten,
    Constant(Id),
    Changing,
}

#[derive(Default)]
pub struct Usage {
    contents: FxHashMap<Id, Contents>,
    /// The variable that each pointer leads into.
    roots: FxHashMap<Id, Id>,
    constants: FxHashSet<Id>,
    /// The null constants that something other than an `OpVariable` may use.
    used_nulls: FxHashSet<Id>,
    nulls: FxHashSet<Id>,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let mut usage = Self::default();
        for instruction in module.binary.instructions() {
            usage.add(instruction);
        }
        usage
    }

    /// The constant that a variable holds wherever it is defined.
    pub fn table(&self, variable: Id) -> Option<Id> {
        match self.contents.get(&variable)? {
            &Contents::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// A null that only clears variables may be too large to be a value.
    pub fn is_only_an_initializer(&self, null: Id) -> bool {
        !self.used_nulls.contains(&null)
    }

    fn add(&mut self, instruction: Instruction) {
        let operands = instruction.operands;
        // A literal may be taken for an id, here and below, which only costs an optimisation.
        if instruction.op != Op::Variable && !self.nulls.is_empty() {
            self.used_nulls.extend(operands.iter().filter(|id| self.nulls.contains(id)));
        }
        match (instruction.op, operands) {
            (Op::ConstantComposite | Op::SpecConstantComposite, &[_, id, ..]) => {
                self.constants.insert(id);
            }
            (Op::ConstantNull, &[_, id]) => {
                self.nulls.insert(id);
            }
            (Op::Variable, &[_, id, _, ref initializer @ ..]) => {
                self.roots.insert(id, id);
                self.contents.insert(id, Contents::Unwritten);
                if let Some(&value) = initializer.first() {
                    self.write(id, value);
                }
            }
            (Op::AccessChain | Op::InBoundsAccessChain, &[_, id, base, ..]) => {
                if let Some(&root) = self.roots.get(&base) {
                    self.roots.insert(id, root);
                }
            }
            (Op::Store, &[pointer, value, ..]) if self.contents.contains_key(&pointer) => {
                self.write(pointer, value);
                self.escape(&[value]);
            }
            (Op::Load, _) => {}
            _ => self.escape(operands),
        }
    }

    fn write(&mut self, variable: Id, value: Id) {
        let was = self.contents[&variable];
        let stays = self.constants.contains(&value) && [Contents::Unwritten, Contents::Constant(value)].contains(&was);
        self.contents.insert(variable, if stays { Contents::Constant(value) } else { Contents::Changing });
    }

    fn escape(&mut self, ids: &[Id]) {
        for root in ids.iter().filter_map(|id| self.roots.get(id)) {
            self.contents.insert(*root, Contents::Changing);
        }
    }
}
