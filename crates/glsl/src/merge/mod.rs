//! Joins the units of one stage: their layouts, their global variables and their functions. GLSL 4.60 section 4.3.
//!
//! It needs units that were parsed without errors. Afterwards each global has one [`Variable`] that the others are
//! `merged_into`, each prototype is `defined_by` its body, and every array that needs a size has one.

mod arrays;
mod variables;
mod vertex_block;

use ir::{Builtin, Handle, Mode, Shader, ShaderInfo};
use rustc_hash::FxHashMap;

pub use self::vertex_block::VertexBlock;
use crate::names::{Name, Names};
use crate::parse::Parsed;
use crate::report::Report;
use crate::tree::{FunctionId, Tree, VarFlags, Variable, VariableId};

pub fn merge(units: &[Parsed], tree: &mut Tree, shader: &mut Shader, names: &Names, report: &mut Report) {
    shader.info = units[0].info.clone();
    let mut merger = Merger { tree, shader, names, report };
    if units.len() > 1 {
        for unit in &units[1..] {
            merger.merge_layouts(&unit.info);
        }
        merger.check_bindless_defaults(units);
        merger.check_redeclarations(units);
        merger.merge_variables();
        merger.merge_functions(units);
    }
    merger.size_variables();
    merger.size_block_members();
}

struct Merger<'a> {
    tree: &'a mut Tree,
    shader: &'a mut Shader,
    names: &'a Names,
    report: &'a mut Report,
}

/// Takes what `other` says of a property, and tells whether the two agree.
fn join<T: PartialEq + Copy>(own: &mut Option<T>, other: Option<T>) -> bool {
    let Some(other) = other else { return true };
    *own.get_or_insert(other) == other
}

impl Merger<'_> {
    fn merge_layouts(&mut self, other: &ShaderInfo) {
        let info = &mut self.shader.info;
        let agreements = [
            (info.es == other.es && (!info.es || info.version == other.version), "their version"),
            (join(&mut info.local_size_x, other.local_size_x), "the workgroup size"),
            (join(&mut info.local_size_y, other.local_size_y), "the workgroup size"),
            (join(&mut info.local_size_z, other.local_size_z), "the workgroup size"),
            (join(&mut info.input_primitive, other.input_primitive), "the input primitive"),
            (join(&mut info.output_primitive, other.output_primitive), "the output primitive"),
            (join(&mut info.output_vertices, other.output_vertices), "the number of vertices"),
            (join(&mut info.output_primitives, other.output_primitives), "the number of primitives"),
            (join(&mut info.derivative_group, other.derivative_group), "how invocations form quads"),
            (join(&mut info.interlock, other.interlock), "the interlock"),
            (join(&mut info.invocations, other.invocations), "the number of invocations"),
            (join(&mut info.spacing, other.spacing), "the spacing"),
            (join(&mut info.winding, other.winding), "the winding"),
            (join(&mut info.depth_layout, other.depth_layout), "the layout of `gl_FragDepth`"),
            (
                info.xfb_strides.iter_mut().zip(other.xfb_strides).all(|(own, other)| join(own, other)),
                "an `xfb_stride`",
            ),
        ];
        info.version = info.version.max(other.version);
        info.compatibility |= other.compatibility;
        info.draw_buffers |= other.draw_buffers;
        info.point_mode |= other.point_mode;
        info.full_quads |= other.full_quads;
        info.quad_derivatives |= other.quad_derivatives;
        info.views = info.views.or(other.views);
        info.early_fragment_tests |= other.early_fragment_tests;
        info.origin_upper_left |= other.origin_upper_left;
        info.pixel_center_integer |= other.pixel_center_integer;
        info.has_xfb_qualifiers |= other.has_xfb_qualifiers;
        if let Some((_, what)) = agreements.into_iter().find(|&(agree, _)| !agree) {
            self.report.error(None, format!("the {} shaders disagree about {what}", self.shader.stage.description()));
        }
    }

    fn check_bindless_defaults(&mut self, units: &[Parsed]) {
        let mut joined = units[0].bindless;
        let agrees = |unit: &Parsed| {
            join(&mut joined.samplers, unit.bindless.samplers) && join(&mut joined.images, unit.bindless.images)
        };
        if !units.iter().all(agrees) {
            let stage = self.shader.stage.description();
            self.report.error(None, format!("the {stage} shaders disagree about whether uniforms are bindless"));
        }
    }

    /// Once a unit gives a built-in a layout, or `gl_PerVertex` its members, every unit that uses it must do the same.
    fn check_redeclarations(&mut self, units: &[Parsed]) {
        for unit in units {
            let differing =
                self.variables_of(unit).find(|variable| self.is_redeclared_differently(variable, unit, units));
            if let Some(&Variable { name, span, .. }) = differing {
                let message = format!("`{}` must be redeclared alike in every unit that uses it", &self.names[name]);
                self.report.error(span, message);
                return;
            }
        }
    }

    fn variables_of(&self, unit: &Parsed) -> impl Iterator<Item = &Variable> {
        unit.variables.clone().map(|index| &self.tree.variables[VariableId::new(index)])
    }

    fn is_redeclared_differently(&self, variable: &Variable, unit: &Parsed, units: &[Parsed]) -> bool {
        let merged = &self.shader.info;
        match variable.decorations.builtin {
            Some(Builtin::FragCoord) => {
                let is_redeclared = |variable: &Variable| variable.flags.contains(VarFlags::REDECLARED);
                let is_coordinate = |variable: &&Variable| variable.decorations.builtin == Some(Builtin::FragCoord);
                let any_redeclares = self.tree.variables.values().filter(is_coordinate).any(is_redeclared);
                is_redeclared(variable) != any_redeclares
                    || unit.info.origin_upper_left != merged.origin_upper_left
                    || unit.info.pixel_center_integer != merged.pixel_center_integer
            }
            Some(Builtin::FragDepth) => {
                variable.flags.contains(VarFlags::WRITTEN) && unit.info.depth_layout != merged.depth_layout
            }
            _ if variable.flags.contains(VarFlags::VERTEX_MEMBER) => {
                let own = self.redeclared_members(unit, variable.mode);
                let mut others = units.iter().map(|other| self.redeclared_members(other, variable.mode));
                others.any(|other| !other.is_empty() && other != own)
            }
            _ => false,
        }
    }

    /// The members that a unit lists in its redeclaration of `gl_PerVertex`.
    fn redeclared_members(&self, unit: &Parsed, mode: Mode) -> Vec<Name> {
        let is_listed =
            |variable: &&Variable| variable.mode == mode && variable.flags.contains(VarFlags::IN_REDECLARED_BLOCK);
        self.variables_of(unit).filter(is_listed).map(|member| member.name).collect()
    }

    /// Points each prototype at the body in another unit.
    fn merge_functions(&mut self, units: &[Parsed]) {
        let functions = &mut self.tree.functions;
        let mut definitions = FxHashMap::<Name, Vec<FunctionId>>::default();
        for (id, function) in functions.iter() {
            if function.body.is_some() {
                definitions.entry(function.name).or_default().push(id);
            }
        }
        for id in units.iter().flat_map(|unit| unit.functions.clone()).map(FunctionId::new) {
            let function = &functions[id];
            let Some(namesakes) = definitions.get(&function.name) else { continue };
            let is_same_overload =
                |other: &FunctionId| functions[*other].signature.takes_same_types(&function.signature);
            let Some(first) = namesakes.iter().copied().find(is_same_overload) else { continue };
            if first == id || function.subroutine_type.is_some() {
                continue;
            }
            let fault = if function.body.is_some() {
                "has a body in two units"
            } else if function.signature != functions[first].signature {
                "is declared differently in two units"
            } else {
                functions[id].defined_by = Some(first);
                continue;
            };
            let message = format!("`{}` {fault}", &self.names[function.name]);
            self.report.conflict(function.span, message, functions[first].span);
        }
    }
}
