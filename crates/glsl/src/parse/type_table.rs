//! What the parser knows about types beyond what the IR's [`Types`] hold.

use ir::{SideTable, StructId, StructType, Type, TypeId, Types};
use rustc_hash::FxHashMap;

use crate::names::{Name, Names};

/// The alignment of a referenced block that does not state one.
const DEFAULT_REFERENCE_ALIGN: u32 = 16;

pub(super) struct TypeTable {
    /// How many structs the stage's earlier units have defined.
    earlier_structs: usize,
    /// The positions of the members, in each struct that has been selected from.
    members: FxHashMap<(StructId, Name), u32>,
    /// The array sizes that specialisation constants have given.
    specialized_lengths: Vec<u32>,
    /// What `buffer_reference_align` says of each referenced block that has one.
    reference_aligns: SideTable<StructId, Option<u32>>,
}

impl TypeTable {
    pub fn new(types: &Types) -> Self {
        Self {
            earlier_structs: types.structs.len(),
            members: FxHashMap::default(),
            specialized_lengths: Vec::new(),
            reference_aligns: SideTable::default(),
        }
    }

    /// A definition that an earlier unit of the stage has too is the same type.
    pub fn add_struct(&self, definition: StructType, types: &mut Types) -> TypeId {
        let earlier = types.structs.iter().take(self.earlier_structs).find(|&(_, earlier)| *earlier == definition);
        match earlier.map(|(id, _)| id) {
            Some(id) => types.intern(Type::Struct(id)),
            None => types.add_struct(definition),
        }
    }

    pub fn member_position(&mut self, id: StructId, name: Name, types: &Types, names: &mut Names) -> Option<u32> {
        if !self.members.contains_key(&(id, name)) {
            // Of two members with one name, the first counts.
            for (position, field) in types[id].fields.iter().enumerate().rev() {
                self.members.insert((id, names.intern(&field.name)), position as u32);
            }
        }
        self.members.get(&(id, name)).copied()
    }

    pub fn note_specialized_length(&mut self, length: u32) {
        self.specialized_lengths.push(length);
    }

    /// Whether an array of this length may have another under other specialisation constants.
    pub fn may_be_specialized(&self, length: u32) -> bool {
        self.specialized_lengths.contains(&length)
    }

    pub fn set_reference_align(&mut self, block: StructId, align: u32) {
        self.reference_aligns[block] = Some(align);
    }

    pub fn reference_align(&self, block: StructId) -> u32 {
        self.reference_aligns[block].unwrap_or(DEFAULT_REFERENCE_ALIGN).max(1)
    }
}
