//! Checks that one stage passes `gl_PerVertex` to the next as that one declares it.

use ir::Mode;
use source::Span;

use crate::names::Name;
use crate::report::Report;
use crate::tree::{Tree, VarFlags, Variable};

/// The members that a stage redeclares `gl_PerVertex` with: none if it uses the block as it is built in.
pub struct VertexBlock {
    members: Vec<Name>,
    span: Span,
}

impl VertexBlock {
    /// `None` if the stage has no member of the block on this side.
    pub fn of(tree: &Tree, mode: Mode) -> Option<Self> {
        let is_member =
            |variable: &&Variable| variable.mode == mode && variable.flags.contains(VarFlags::VERTEX_MEMBER);
        let is_listed =
            |member: &&Variable| member.merged_into.is_none() && member.flags.contains(VarFlags::IN_REDECLARED_BLOCK);
        let span = tree.variables.values().find(is_member)?.span;
        let members = tree.variables.values().filter(is_member).filter(is_listed).map(|member| member.name).collect();
        Some(Self { members, span })
    }

    /// In OpenGL, two stages that pass the block must see it alike: GLSL 4.60 section 7.1.7.
    pub fn check_feeds(&self, input: &Self, report: &mut Report) {
        if self.members != input.members {
            report.conflict(input.span, "`gl_PerVertex` must be redeclared as the stage before has it", self.span);
        }
    }
}
