//! What the source calls things, for the profiler and the debugger. An ordinary compile gathers none of it.

use serde::{Deserialize, Serialize};

use super::{OriginId, Shader, Value, VarId};

/// How much a front end keeps of what the IR has no need for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DebugLevel {
    #[default]
    Off,
    /// Fills [`DebugInfo`], and gives each operation an origin of its own. The instructions are those of `Off`.
    Names,
    /// Also stores every named value in a variable, leaves unfolded what gives a NaN or an infinity, and computes
    /// nothing that the source would skip. Such a shader is for the interpreter.
    Values,
}

/// Its values and variables are those of the linked IR. Origins keep their meaning through all passes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DebugInfo {
    pub level: DebugLevel,
    /// The function that each call has inlined. The default origin stands for the entry point.
    pub calls: Vec<(OriginId, String)>,
    pub named_values: Vec<NamedValue>,
    /// The locals that the source does not declare.
    pub temporaries: Vec<VarId>,
}

/// A scalar or vector that is all or part of a variable which needs no storage, since it never changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedValue {
    pub name: String,
    pub value: Value,
    pub declaration: OriginId,
}

impl Shader {
    pub fn has_debug_info(&self) -> bool {
        self.debug_info.level != DebugLevel::Off
    }

    pub fn keeps_values(&self) -> bool {
        self.debug_info.level == DebugLevel::Values
    }
}
