//! Checks the invariants that passes rely on: scopes, jumps, and the shapes of operands and results. A shader that is
//! valid can be given to any pass.

use super::*;

#[derive(Debug)]
pub struct Invalid {
    pub value: Value,
    pub message: String,
}

pub fn validate(shader: &Shader) -> Result<(), Invalid> {
    let function = &shader.function;
    let mut validator = Validator { shader, function, state: SideTable::default(), visible: Vec::new() };
    validator.region(function.body, Enclosing { branch: None, r#loop: None, depth: 0 })
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Unseen,
    Visible,
    OutOfScope,
}

/// Where jumps go.
#[derive(Clone, Copy)]
struct Enclosing<'a> {
    branch: Option<&'a Control>,
    r#loop: Option<&'a Control>,
    depth: usize,
}

struct Validator<'a> {
    shader: &'a Shader,
    function: &'a Function,
    state: SideTable<Value, State>,
    visible: Vec<Value>,
}

type Check = Result<(), &'static str>;

fn ensure(holds: bool, otherwise: &'static str) -> Check {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl<'a> Validator<'a> {
    fn blame(&self, value: Value, check: Check) -> Result<(), Invalid> {
        check.map_err(|fault| Invalid { value, message: format!("`{}` {fault}", self.function[value].op.name()) })
    }

    fn define(&mut self, value: Value) -> Result<(), Invalid> {
        self.blame(value, ensure(self.state[value] == State::Unseen, "stands in two places"))?;
        self.state[value] = State::Visible;
        self.visible.push(value);
        Ok(())
    }

    fn region(&mut self, region: RegionId, enclosing: Enclosing<'a>) -> Result<(), Invalid> {
        let values = &self.function.regions[region];
        for (position, &value) in values.iter().enumerate() {
            let must_jump = enclosing.depth > 0 && position + 1 == values.len();
            let jumps = self.function[value].op.is(Attributes::JUMP);
            self.blame(value, ensure(jumps || !must_jump, "ends a region, which only a jump may do"))?;
            self.blame(value, ensure(must_jump || !jumps, "may only end a nested region"))?;
            self.blame(value, self.instruction(value, enclosing))?;
            if let Some(control) = self.function.control(value) {
                self.control(value, control, enclosing)?;
            }
            self.define(value)?;
        }
        Ok(())
    }

    fn control(&mut self, value: Value, control: &'a Control, outer: Enclosing<'a>) -> Result<(), Invalid> {
        let is_loop = self.function[value].op == Op::r#loop;
        let filled = control.regions.iter().filter(|&&region| !self.function.regions[region].is_empty()).count();
        let expected = if is_loop { 1 } else { 2 };
        self.blame(value, ensure(filled == expected, "has a region without a jump"))?;
        self.blame(value, ensure(outer.depth < MAX_NESTING, "is nested too deeply"))?;
        let depth = outer.depth + 1;
        let enclosing = if is_loop {
            Enclosing { branch: None, r#loop: Some(control), depth }
        } else {
            Enclosing { branch: Some(control), r#loop: outer.r#loop, depth }
        };
        for &region in &control.regions {
            let mark = self.visible.len();
            for &param in &control.params {
                self.define(param)?;
            }
            self.region(region, enclosing)?;
            for inner in self.visible.drain(mark..) {
                self.state[inner] = State::OutOfScope;
            }
        }
        for &result in &control.results {
            self.define(result)?;
        }
        Ok(())
    }

    fn instruction(&self, value: Value, enclosing: Enclosing) -> Check {
        let inst = &self.function[value];
        let args = self.function.args(value);
        ensure(args.iter().all(|&arg| self.state[arg] == State::Visible), "uses a value that is not in scope")?;
        ensure(args.iter().all(|&arg| self.function.shape(arg) != Shape::NONE), "uses an instruction with no result")?;
        ensure(ImmKind::from(inst.imm) == inst.op.imm_kind(), "has the wrong kind of immediate")?;
        match inst.op.signature() {
            Signature::Alu { args: types, result } => self.alu(inst, args, types, result),
            Signature::Other { args: letters, result, .. } => {
                self.signature(value, letters, result)?;
                self.jump(value, enclosing)?;
                self.special_cases(value)
            }
        }
    }

    fn alu(&self, inst: &Inst, args: &[Value], types: &[AluType], result: AluType) -> Check {
        ensure(args.len() == types.len(), "has the wrong number of operands")?;
        let width = self.function.shape(args[inst.op.sizing_operand()]).bits;
        let fits = |ty: AluType, shape: Shape, width: u8| {
            let least = match ty.class {
                Class::Float => 16,
                Class::Int | Class::Uint => 8,
                Class::Bool | Class::Any => 1,
            };
            shape == Shape::new(ty.bits_or(width), inst.shape.components) && shape.bits >= least
        };
        for (&arg, &ty) in args.iter().zip(types) {
            ensure(!self.function[arg].op.is_deref(), "computes with a deref")?;
            ensure(fits(ty, self.function.shape(arg), width), "has an operand of the wrong shape")?;
        }
        let width = if inst.op.is_conversion() { inst.shape.bits } else { width };
        ensure(fits(result, inst.shape, width), "has a result of the wrong shape")
    }

    /// Checks an instruction against the letters of its row in the op table.
    fn signature(&self, value: Value, letters: &str, result: &str) -> Check {
        let args = self.function.args(value);
        let fixed = letters.trim_end_matches('*');
        let count_fits = if letters.ends_with('*') { args.len() >= fixed.len() } else { args.len() == fixed.len() };
        ensure(count_fits, "has the wrong number of operands")?;
        let first_value = fixed.find('v').map(|position| self.function.shape(args[position]));
        let fits = |letter: u8, value: Value| {
            let Inst { op, shape, .. } = self.function[value];
            op.is_deref() == (letter == b'd')
                && match letter {
                    b'b' => shape == Shape::BOOL,
                    b'w' | b'd' => shape == Shape::WORD,
                    b'q' => shape == Shape::scalar(64),
                    b'=' => Some(shape) == first_value,
                    _ => shape != Shape::NONE,
                }
        };
        // A separate sampler is the one deref that may stand among the rest.
        let sampler = self.function.tex_source_position(value, TexSrc::Sampler);
        let letter = |position| match fixed.as_bytes().get(position) {
            _ if sampler == Some(position) => b'd',
            Some(&letter) => letter,
            None => b'v',
        };
        let operands_fit = args.iter().enumerate().all(|(position, &arg)| fits(letter(position), arg));
        ensure(operands_fit, "has an operand of the wrong shape")?;
        let result_fits = match result.bytes().next() {
            Some(letter) => fits(letter, value),
            None => self.function.shape(value) == Shape::NONE,
        };
        ensure(result_fits, "has a result of the wrong shape")
    }

    /// Checks the values that a jump, or the entry to a loop, passes on.
    fn jump(&self, value: Value, enclosing: Enclosing) -> Check {
        let receivers = match self.function[value].op {
            Op::r#yield => &enclosing.branch.ok_or("does not end a branch")?.results,
            Op::r#break => &enclosing.r#loop.ok_or("is outside any loop")?.results,
            Op::r#continue => &enclosing.r#loop.ok_or("is outside any loop")?.params,
            Op::r#loop => &self.function.control(value).ok_or("has no body")?.params,
            _ => return Ok(()),
        };
        let shape = |&value: &Value| self.function.shape(value);
        let agree = self.function.args(value).iter().map(shape).eq(receivers.iter().map(shape));
        ensure(agree, "passes values that do not match those receiving them")
    }

    /// What the op table's letters cannot say.
    fn special_cases(&self, value: Value) -> Check {
        let &Inst { op, shape, imm, .. } = &self.function[value];
        let args = self.function.args(value);
        let types = &self.shader.types;
        let arg = |position: usize| self.function.shape(args[position]);
        let pointee = || self.shader.pointee(args[0]);
        let stored = || match types[pointee().ty] {
            Type::AtomicCounter => Some(Shape::WORD),
            _ => types.shape(pointee().ty),
        };
        let total_bits = |shape: Shape| u32::from(shape.bits) * u32::from(shape.components);
        let holds = match (op, imm) {
            (Op::phi, _) => return Err("stands in a region"),
            (Op::vec, _) => {
                args.len() == usize::from(shape.components)
                    && (0..args.len()).all(|position| arg(position) == Shape::scalar(shape.bits))
            }
            (_, Imm::Swizzle(picks)) => shape.bits == arg(0).bits && picks.iter().all(|&pick| pick < arg(0).components),
            (Op::fdot, _) => shape == Shape::scalar(arg(0).bits) && shape.bits >= 16,
            (Op::pack, _) => shape.components == 1 && arg(0).bits >= 8 && total_bits(shape) == total_bits(arg(0)),
            (Op::unpack, _) => arg(0).components == 1 && shape.bits >= 8 && total_bits(shape) == total_bits(arg(0)),
            (_, Imm::Deref(deref)) => self.pointee(op, deref, args) == Some((deref.ty, deref.mode)),
            (Op::store_deref, Imm::Index(mask)) => {
                ensure(!pointee().mode.is_read_only(), "writes to a read-only variable")?;
                stored() == Some(arg(1)) && mask != 0 && mask <= arg(1).full_mask()
            }
            // A back end reads the address of a scene so.
            (Op::load_deref, _) if types[pointee().ty] == Type::AccelerationStructure => shape == Shape::scalar(64),
            (Op::load_deref, _) => stored() == Some(shape),
            (Op::interp_deref_at_centroid | Op::interp_deref_at_sample | Op::interp_deref_at_offset, _) => {
                stored() == Some(shape) && pointee().mode == Mode::In
            }
            (Op::deref_atomic, Imm::Atomic(atomic)) => {
                let operands = if atomic.op == AtomicOp::Cmpxchg { 3 } else { 2 };
                stored() == Some(shape) && args.len() == operands
            }
            (Op::deref_buffer_array_length, _) => matches!(types[pointee().ty], Type::Array { .. }),
            (_, Imm::Io(io)) => self.has_driver_location(op, io.var),
            (_, Imm::Barycentric(_)) => shape == Shape::new(32, 2),
            (Op::load_ubo, _) => shape.bits >= 8,
            (Op::load_reg | Op::store_reg, _) => {
                let moved = if op == Op::load_reg { shape } else { arg(2) };
                match self.function[args[0]].imm {
                    Imm::Register(register) => moved == Shape::new(register.bit_size, register.num_components),
                    _ => false,
                }
            }
            (Op::printf, Imm::Index(string)) => (string as usize) < self.shader.strings.len(),
            (_, Imm::Reduction(reduction)) => reduction.op.and_then(Op::alu_types).is_some_and(|(of, _)| of.len() == 2),
            (_, Imm::Tex(tex)) => return self.texture(value, tex),
            (Op::shader_clock, _) => shape == Shape::new(32, 2),
            (Op::set_vertex_and_primitive_count, _) => self.shader.stage == Stage::Mesh,
            (Op::launch_mesh_workgroups, _) => self.shader.stage == Stage::Task,
            _ if Op::MATRIX_OPS.contains(&op) => self.fits_matrices(value) == Some(true),
            (Op::load_deref_offset | Op::store_deref_offset, _) => {
                matches!(pointee().mode, Mode::Ssbo | Mode::Global | Mode::Shared)
            }
            _ if Op::RAY_QUERY_OPS.contains(&op) || Op::RAY_STAGE_OPS.contains(&op) => return self.ray(value),
            (Op::image_deref_load | Op::image_deref_store | Op::image_deref_atomic | Op::image_deref_residency, _) => {
                matches!(types[pointee().ty], Type::Image(image) if arg(1) == Shape::new(32, image.coordinates()))
            }
            (Op::image_deref_size | Op::image_deref_samples, _) => matches!(types[pointee().ty], Type::Image(_)),
            _ => true,
        };
        ensure(holds, "does not fit its operands")
    }

    /// Whether the variable that an I/O intrinsic names has the right mode, and has been given its place.
    fn has_driver_location(&self, op: Op, id: VarId) -> bool {
        let mode = if op == Op::load_uniform {
            Mode::Uniform
        } else if Op::INPUT_LOADS.contains(&op) {
            Mode::In
        } else {
            Mode::Out
        };
        let Some(variable) = self.shader.variables.values().nth(id.index()) else { return false };
        variable.mode == mode && variable.decorations.driver_location.is_some() && self.shader.info.type_size.is_some()
    }

    /// The type and mode that a deref must have.
    fn pointee(&self, op: Op, deref: Deref, args: &[Value]) -> Option<(TypeId, Mode)> {
        let types = &self.shader.types;
        let parent = || self.shader.pointee(args[0]);
        match op {
            Op::deref_var => self.shader.variables.values().nth(deref.index as usize).map(|var| (var.ty, var.mode)),
            Op::deref_array => Some((types.elements(parent().ty)?.0, parent().mode)),
            Op::deref_struct => Some((types.fields(parent().ty).get(deref.index as usize)?.ty, parent().mode)),
            _ if matches!(types[deref.ty], Type::AccelerationStructure | Type::Image(_)) => {
                Some((deref.ty, Mode::Global))
            }
            _ => types.block_rules(deref.ty).map(|_| (deref.ty, Mode::Global)),
        }
    }

    /// `None` if an operand that must be a cooperative matrix is not.
    fn fits_matrices(&self, value: Value) -> Option<bool> {
        let Inst { op, shape, imm, .. } = self.function[value];
        let args = self.function.args(value);
        let matrix = |position: usize| {
            let is_local = self.shader.pointee(args[position]).mode == Mode::Temp;
            self.shader.matrix_at(args[position]).filter(|_| is_local)
        };
        let first = matrix(0)?;
        let element = Shape::scalar(first.scalar.bits());
        Some(match (op, imm) {
            (Op::cmat_construct, _) => self.function.shape(args[1]) == element,
            (Op::cmat_copy, _) => first.is_shaped_like(matrix(1)?),
            (Op::cmat_negate, _) => first == matrix(1)?,
            (Op::cmat_scale, _) => first == matrix(1)? && self.function.shape(args[2]) == element,
            (Op::cmat_binary_op, Imm::Matrix(details)) => {
                let allowed: &[Op] = if first.scalar.is_float() {
                    &[Op::fadd, Op::fsub, Op::fmul, Op::fdiv]
                } else {
                    &[Op::iadd, Op::isub, Op::imul, if first.scalar.is_signed() { Op::idiv } else { Op::udiv }]
                };
                first == matrix(1)? && first == matrix(2)? && allowed.contains(&details.op?)
            }
            (Op::cmat_muladd, _) => first == matrix(3)? && first.accumulates(matrix(1)?, matrix(2)?),
            (Op::cmat_load | Op::cmat_store, _) => self.shader.can_hold_matrix(args[1]),
            (Op::cmat_insert, _) => self.function.shape(args[2]) == element,
            (Op::cmat_extract, _) => shape == element,
            _ => true,
        })
    }

    fn ray(&self, value: Value) -> Check {
        let Inst { op, shape, imm, .. } = self.function[value];
        let args = self.function.args(value);
        let mode = |position: usize| self.shader.pointee(args[position]).mode;
        let points_at = |position: usize, ty| self.shader.types[self.shader.pointee(args[position]).ty] == ty;
        let is_point = |position: usize| self.function.shape(args[position]) == Shape::new(32, 3);
        let is_whole = |position: usize| self.function[args[position]].op == Op::deref_var;
        if Op::RAY_QUERY_OPS.contains(&op) {
            ensure(points_at(0, Type::RayQuery) && mode(0) == Mode::Temp, "needs a ray query")?;
        } else {
            ensure(self.shader.stage.is_ray_tracing(), "is outside a ray-tracing stage")?;
        }
        let holds = match (op, imm) {
            (Op::rq_initialize, _) => points_at(1, Type::AccelerationStructure) && is_point(4) && is_point(6),
            (_, Imm::RayValue(RayValue { property, part, .. })) => shape == property.shape() && part < property.parts(),
            (Op::trace_ray, _) => {
                let has_payload = is_whole(10) && matches!(mode(10), Mode::RayPayload | Mode::RayPayloadIn);
                points_at(0, Type::AccelerationStructure) && is_point(6) && is_point(8) && has_payload
            }
            (Op::execute_callable, _) => is_whole(1) && matches!(mode(1), Mode::CallableData | Mode::CallableDataIn),
            _ => true,
        };
        ensure(holds, "does not fit its operands")
    }

    fn texture(&self, value: Value, tex: Tex) -> Check {
        let args = self.function.args(value);
        let counted = tex.sources.position(TexSrc::Texture).is_some() && tex.sources.iter().count() == args.len();
        ensure(counted, "has operands that are not named")?;
        let Type::Image(image) = self.shader.types[self.shader.pointee(args[0]).ty] else {
            return Err("reads something other than a texture");
        };
        let op = self.function[value].op;
        let gives_a_code = Op::TEXTURE_LOOKUPS.contains(&op) && self.function.shape(value) == Shape::WORD;
        ensure(!tex.residency || gives_a_code, "cannot give a residency code")?;
        let needed: &[TexSrc] = match op {
            Op::txs | Op::query_levels | Op::texture_samples => &[],
            Op::txb => &[TexSrc::Coord, TexSrc::Bias],
            Op::txl => &[TexSrc::Coord, TexSrc::Lod],
            Op::txd => &[TexSrc::Coord, TexSrc::Ddx, TexSrc::Ddy],
            Op::txf_ms => &[TexSrc::Coord, TexSrc::MsIndex],
            _ => &[TexSrc::Coord],
        };
        ensure(needed.iter().all(|&source| tex.sources.position(source).is_some()), "lacks an operand")?;
        for (source, &arg) in tex.sources.iter().zip(args) {
            let components = match source {
                TexSrc::Coord if op != Op::lod => image.coordinates(),
                TexSrc::Coord | TexSrc::Ddx | TexSrc::Ddy | TexSrc::Offset => image.axes(),
                _ => 1,
            };
            ensure(self.function.shape(arg) == Shape::new(32, components), "has an operand of the wrong shape")?;
        }
        Ok(())
    }
}
