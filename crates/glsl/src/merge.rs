//! Joins the units of one stage: their layouts, their global variables and their functions. GLSL 4.60 section 4.3.

use ir::{Builtin, Decorations, Handle, Mode, Shader, ShaderInfo, Type, TypeId, Types};
use rustc_hash::FxHashMap;
use source::Span;

use super::emit;
use super::names::{Name, Names};
use super::parse::{Parsed, vertex_count};
use super::report::Report;
use super::tree::{Facts, FunctionId, StmtKind, Traits, Tree, Variable, VariableId};

pub struct Merger<'a> {
    pub tree: &'a mut Tree,
    pub shader: &'a mut Shader,
    pub names: &'a Names,
    pub report: &'a mut Report,
}

impl Merger<'_> {
    pub fn merge(&mut self, units: &[Parsed]) {
        self.shader.info = units[0].info.clone();
        if units.len() > 1 {
            units[1..].iter().for_each(|unit| self.merge_layouts(&unit.info));
            self.check_redeclarations(units);
            self.merge_variables();
            self.merge_functions(units);
        }
        self.size_arrays();
    }

    fn merge_layouts(&mut self, other: &ShaderInfo) {
        fn join<T: PartialEq + Copy>(own: &mut Option<T>, other: Option<T>) -> bool {
            other.is_none_or(|other| *own.get_or_insert(other) == other)
        }
        let info = &mut self.shader.info;
        let agreements = [
            (info.es == other.es && (!info.es || info.version == other.version), "their version"),
            (join(&mut info.local_size_x, other.local_size_x), "the workgroup size"),
            (join(&mut info.local_size_y, other.local_size_y), "the workgroup size"),
            (join(&mut info.local_size_z, other.local_size_z), "the workgroup size"),
            (join(&mut info.input_primitive, other.input_primitive), "the input primitive"),
            (join(&mut info.output_primitive, other.output_primitive), "the output primitive"),
            (join(&mut info.output_vertices, other.output_vertices), "the number of vertices"),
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
        info.views = info.views.or(other.views);
        info.early_fragment_tests |= other.early_fragment_tests;
        info.origin_upper_left |= other.origin_upper_left;
        info.pixel_center_integer |= other.pixel_center_integer;
        info.has_xfb_qualifiers |= other.has_xfb_qualifiers;
        if let Some((_, what)) = agreements.into_iter().find(|&(agree, _)| !agree) {
            self.report.error(None, format!("the {} shaders disagree about {what}", self.shader.stage.description()));
        }
    }

    /// Once a unit gives a built-in a layout, or `gl_PerVertex` its members, every unit that uses it must do the same.
    fn check_redeclarations(&mut self, units: &[Parsed]) {
        let variables =
            |unit: &Parsed| unit.variables.clone().map(|index| &self.tree.variables[VariableId::new(index)]);
        let redeclared_members = |unit: &Parsed, mode| -> Vec<_> {
            let members =
                variables(unit).filter(|own| own.mode == mode && own.facts.contains(Facts::IN_REDECLARED_BLOCK));
            members.map(|member| member.name).collect()
        };
        let all = &self.shader.info;
        let is_redeclared = |variable: &Variable| variable.facts.contains(Facts::REDECLARED);
        let is_coordinate = |variable: &&Variable| variable.decorations.builtin == Some(Builtin::FragCoord);
        let any_redeclares_coordinate = self.tree.variables.values().filter(is_coordinate).any(is_redeclared);
        for unit in units {
            for variable in variables(unit) {
                let differs = match variable.decorations.builtin {
                    Some(Builtin::FragCoord) => {
                        is_redeclared(variable) != any_redeclares_coordinate
                            || (unit.info.origin_upper_left, unit.info.pixel_center_integer)
                                != (all.origin_upper_left, all.pixel_center_integer)
                    }
                    Some(Builtin::FragDepth) => {
                        variable.facts.contains(Facts::WRITTEN) && unit.info.depth_layout != all.depth_layout
                    }
                    _ if variable.facts.contains(Facts::VERTEX_MEMBER) => {
                        let mut others = units.iter().map(|other| redeclared_members(other, variable.mode));
                        others.any(|other| !other.is_empty() && other != redeclared_members(unit, variable.mode))
                    }
                    _ => false,
                };
                if differs {
                    let message =
                        format!("`{}` must be redeclared alike in every unit that uses it", &self.names[variable.name]);
                    self.report.error(variable.span, message);
                    return;
                }
            }
        }
    }

    fn merge_variables(&mut self) {
        let mut known = FxHashMap::default();
        for id in self.tree.variables.handles() {
            let variable = &self.tree.variables[id];
            let types = &self.shader.types;
            if !variable.facts.contains(Facts::GLOBAL) {
                continue;
            }
            let block = types.as_struct(types.without_arrays(variable.ty)).filter(|definition| definition.is_block);
            let has_own_interface = block.is_some() || variable.facts.contains(Facts::BUILT_IN);
            let name = block.map_or(&self.names[variable.name], |block| &block.name).to_owned();
            let first = *known.entry((name.clone(), has_own_interface.then_some(variable.mode))).or_insert(id);
            if first == id {
                continue;
            }
            let later = variable.clone();
            let initial = [first, id].map(|id| self.initial_value(id));
            self.tree.variables[id].merged_into = Some(first);
            let joined = match initial {
                [Some(one), Some(other)] if one.is_empty() || one != other => Err("initialiser"),
                _ => join_variables(&mut self.tree.variables[first], &later, &mut self.shader.types),
            };
            if let Err(what) = joined {
                let message = format!("two units of this stage disagree about the {what} of `{name}`");
                self.report.conflict(later.span, message, self.tree.variables[first].span);
            }
        }
    }

    /// The scalars of a global's initialiser, if it has one; none of them if it is not constant.
    fn initial_value(&mut self, id: VariableId) -> Option<Vec<u64>> {
        let initial = self.tree.prologue.iter().find_map(|statement| match statement.kind {
            StmtKind::Declare(variable, initial)
                if self.tree.variables[variable].merged_into.unwrap_or(variable) == id =>
            {
                initial
            }
            _ => None,
        });
        match initial {
            Some(expr) if self.tree.exprs[expr].traits.contains(Traits::CONSTANT) => {
                emit::evaluate(self.tree, expr, self.shader, self.names, self.report).ok()
            }
            Some(_) => Some(Vec::new()),
            None => Some(self.tree.variables[id].value.clone()).filter(|value| !value.is_empty()),
        }
    }

    fn merge_functions(&mut self, units: &[Parsed]) {
        let functions = &mut self.tree.functions;
        let mut definitions = FxHashMap::<_, Vec<FunctionId>>::default();
        functions
            .iter()
            .filter(|(_, function)| function.body.is_some())
            .for_each(|(id, function)| definitions.entry(function.name).or_default().push(id));
        for id in units.iter().flat_map(|unit| unit.functions.clone()).map(FunctionId::new) {
            let function = &functions[id];
            let mut namesakes = definitions.get(&function.name).into_iter().flatten().copied();
            let Some(first) = namesakes.find(|&other| functions[other].signature.takes_same_types(&function.signature))
            else {
                continue;
            };
            let fault = match function.body {
                _ if first == id || function.subroutine_type.is_some() => continue,
                Some(_) => "has a body in two units",
                None if function.signature != functions[first].signature => "is declared differently in two units",
                None => {
                    functions[id].defined_by = Some(first);
                    continue;
                }
            };
            self.report.conflict(
                function.span,
                format!("`{}` {fault}", &self.names[function.name]),
                functions[first].span,
            );
        }
    }

    /// Gives a size to every array that still lacks one: that of the primitive, or what its indices need.
    fn size_arrays(&mut self) {
        let Shader { types, info, stage, .. } = &mut *self.shader;
        for variable in self.tree.variables.values_mut().filter(|variable| variable.merged_into.is_none()) {
            let Type::Array { mut element, length } = types[variable.ty] else { continue };
            let mut needed = variable.used_length;
            if variable.decorations.per_vertex && variable.facts.contains(Facts::VERTEX_MEMBER) {
                element = with_length(types, element, std::mem::take(&mut needed));
            }
            let count = variable.decorations.per_vertex.then(|| vertex_count(*stage, variable.mode, info)).flatten();
            if let Some(count) = count.filter(|&count| needed > count || length != 0 && length != count) {
                let message = format!(
                    "`{}` does not fit the {count} vertices of this stage's layout",
                    &self.names[variable.name]
                );
                self.report.error(variable.span, message);
            }
            variable.ty = types.array(element, count.unwrap_or(length));
            if !variable.facts.contains(Facts::RUNTIME_SIZED) {
                variable.ty = with_length(types, variable.ty, needed);
            }
        }
        for variable in self.tree.variables.values().filter(|variable| variable.mode != Mode::Temp) {
            let Type::Struct(block) = types[types.without_arrays(variable.ty)] else { continue };
            // The last member of a storage block is sized when the shader runs.
            for member in 0..types[block].fields.len() - usize::from(variable.mode == Mode::Ssbo) {
                let needed = self.tree.member_lengths.get(&(block, member as u32)).copied().unwrap_or(0);
                let field = &types[block].fields[member];
                if variable.mode == Mode::Ssbo
                    && needed == 0
                    && matches!(types[field.ty], Type::Array { length: 0, .. })
                {
                    self.report.error(
                        variable.span,
                        format!("`{}` needs a size, since it is not the last member", field.name),
                    );
                }
                types[block].fields[member].ty = with_length(types, types[block].fields[member].ty, needed);
            }
        }
    }
}

/// The members that a stage redeclares `gl_PerVertex` with: none if it uses the block as it is built in.
pub struct VertexBlock {
    members: Vec<Name>,
    span: Span,
}

impl VertexBlock {
    pub fn of(tree: &Tree, mode: Mode) -> Option<Self> {
        let members =
            tree.variables.values().filter(|own| own.mode == mode && own.facts.contains(Facts::VERTEX_MEMBER));
        let listed =
            members.clone().filter(|own| own.merged_into.is_none() && own.facts.contains(Facts::IN_REDECLARED_BLOCK));
        Some(Self { span: members.clone().next()?.span, members: listed.map(|member| member.name).collect() })
    }

    /// In OpenGL, two stages that pass the block must see it alike: GLSL 4.60 section 7.1.7.
    pub fn check_feeds(&self, input: &Self, report: &mut Report) {
        if self.members != input.members {
            report.conflict(input.span, "`gl_PerVertex` must be redeclared as the stage before has it", self.span);
        }
    }
}

/// Sizes `ty` if it is an array without a size.
fn with_length(types: &mut Types, ty: TypeId, needed: u32) -> TypeId {
    if let Type::Array { element, length: 0 } = types[ty] { types.array(element, needed.max(1)) } else { ty }
}

/// The type that has every size that either has, if they differ in nothing else.
fn common_type(types: &mut Types, one: TypeId, other: TypeId) -> Option<TypeId> {
    match (types[one], types[other]) {
        _ if one == other => Some(one),
        (Type::Array { element, length }, Type::Array { element: inner, length: again })
            if length == again || length.min(again) == 0 =>
        {
            let element = common_type(types, element, inner)?;
            Some(types.array(element, length.max(again)))
        }
        _ => None,
    }
}

/// Adds what a later declaration says to the first, or names what they disagree about.
fn join_variables(first: &mut Variable, later: &Variable, types: &mut Types) -> Result<(), &'static str> {
    let ensure = |holds: bool, what| if holds { Ok(()) } else { Err(what) };
    ensure(first.mode == later.mode, "storage")?;
    first.ty = common_type(types, first.ty, later.ty).ok_or("type")?;
    first.used_length = first.used_length.max(later.used_length);
    if let Type::Array { length: length @ 1.., .. } = types[first.ty] {
        ensure(first.used_length <= length || first.decorations.per_vertex, "size")?;
    }
    let is_varying = matches!(first.mode, Mode::In | Mode::Out);
    let is_anonymous = |variable: &Variable| variable.name == Default::default();
    ensure(
        if is_varying { first.name == later.name } else { is_anonymous(first) == is_anonymous(later) },
        "instance name",
    )?;
    if first.value.is_empty() {
        first.value.clone_from(&later.value);
    }
    let own = &mut first.decorations;
    let mut other = later.decorations.clone();
    if first.facts.contains(Facts::BUILT_IN) && !(first.facts & later.facts).contains(Facts::REDECLARED) {
        let invariant = own.invariant || other.invariant;
        let precise = own.precise || other.precise;
        let declared = if later.facts.contains(Facts::REDECLARED) { &other } else { &*own };
        *own = Decorations { invariant, precise, ..declared.clone() };
    } else {
        // One unit may leave out a location or binding that another gives.
        own.location = own.location.or(other.location);
        own.binding = own.binding.or(other.binding);
        own.explicit_location |= other.explicit_location;
        own.precise |= other.precise;
        other.location = other.location.or(own.location);
        other.binding = other.binding.or(own.binding);
        ensure(
            *own == Decorations { explicit_location: own.explicit_location, precise: own.precise, ..other },
            "qualifiers",
        )?;
    }
    first.facts |= later.facts;
    Ok(())
}
