//! Regions, jumps, and the choice of who carries out each instruction.

use ir::{Control, Imm, Op, RegionId, Value};

use super::{Cell, Group, OpenLoop};
use crate::engine::Stop;
use crate::multisample::Point;

/// In increasing order, while they are running.
type Lanes = Vec<usize>;

/// The innermost loop, and the lanes that have jumped out of this iteration.
#[derive(Default)]
struct Iteration<'a> {
    control: Option<&'a Control>,
    /// By a `break`.
    left: Lanes,
    /// By a `continue`.
    waiting: Lanes,
}

impl<'a> Group<'a> {
    pub(super) fn run(&mut self) -> Result<(), Stop> {
        self.spend_step()?;
        let lanes = (0..self.invocations.len()).collect();
        self.region(self.shader.function.body, lanes, &[], &mut Iteration::default())?;
        Ok(())
    }

    /// An instruction costs one step for each subgroup.
    fn spend_step(&mut self) -> Result<(), Stop> {
        let steps = self.invocations.len().div_ceil(self.interpreter.settings.subgroup_size);
        self.resources.steps_left = self.resources.steps_left.checked_sub(steps as u64).ok_or(Stop::StepLimit(None))?;
        Ok(())
    }

    /// Gives the lanes that yield, having set `results` for them.
    fn region(
        &mut self,
        region: RegionId,
        mut lanes: Lanes,
        results: &[Value],
        iteration: &mut Iteration<'a>,
    ) -> Result<Lanes, Stop> {
        let function = &self.shader.function;
        for &value in &function.regions[region] {
            if lanes.is_empty() {
                break;
            }
            self.spend_step()?;
            let op = function[value].op;
            let args = function.args(value);
            match (op, function.control(value), iteration.control) {
                (Op::r#if, Some(control), _) => {
                    self.observe(value, &lanes);
                    let (first, second) = self.split(lanes, args[0]);
                    lanes = self.region(control.regions[0], first, &control.results, iteration)?;
                    lanes.extend(self.region(control.regions[1], second, &control.results, iteration)?);
                    lanes.sort_unstable();
                }
                (Op::r#loop, Some(control), _) => lanes = self.repeat(value, control, args, lanes)?,
                (Op::r#yield, ..) => self.assign(results, args, &lanes),
                (Op::r#break, _, Some(control)) => {
                    self.assign(&control.results, args, &lanes);
                    iteration.left.append(&mut lanes);
                }
                (Op::r#continue, _, Some(control)) => {
                    self.assign(&control.params, args, &lanes);
                    iteration.waiting.append(&mut lanes);
                }
                (Op::terminate_if | Op::demote_if, ..) => {
                    self.observe(value, &lanes);
                    let (discarded, kept) = self.split(lanes.clone(), args[0]);
                    for lane in discarded {
                        self.invocations[lane].is_helper = true;
                    }
                    if op == Op::terminate_if {
                        lanes = kept;
                    }
                }
                (Op::set_vertex_and_primitive_count, ..) => self.take_counts(args, &lanes),
                (Op::launch_mesh_workgroups, ..) => self.take_counts(args, &std::mem::take(&mut lanes)),
                _ => {
                    self.instruction(value, &lanes)?;
                    self.observe(value, &lanes);
                }
            }
        }
        Ok(lanes)
    }

    fn repeat(&mut self, statement: Value, control: &'a Control, start: &[Value], lanes: Lanes) -> Result<Lanes, Stop> {
        self.assign(&control.params, start, &lanes);
        let mut iteration = Iteration { control: Some(control), left: Lanes::new(), waiting: lanes };
        let depth = self.open_loops.len();
        self.open_loops.push(OpenLoop { statement, iteration: 0 });
        while !iteration.waiting.is_empty() {
            iteration.waiting.sort_unstable();
            self.region(control.regions[0], std::mem::take(&mut iteration.waiting), &[], &mut iteration)?;
            self.open_loops[depth].iteration += 1;
        }
        self.open_loops.pop();
        iteration.left.sort_unstable();
        Ok(iteration.left)
    }

    /// The first invocation speaks for the workgroup.
    fn take_counts(&mut self, counts: &[Value], lanes: &[usize]) {
        if lanes[0] != 0 {
            self.mark_unpredictable("its first invocation does not give the workgroup's counts");
        }
        for (position, &count) in counts.iter().enumerate() {
            match self.get(count, lanes[0], 0) {
                Some(count) => self.counts[position] = count as u32,
                None => self.mark_unpredictable("it gives an undefined count"),
            }
        }
    }

    /// The lanes in which a condition holds, and the others.
    fn split(&mut self, lanes: Lanes, condition: Value) -> (Lanes, Lanes) {
        if lanes.iter().any(|&lane| self.get(condition, lane, 0).is_none()) {
            self.mark_unpredictable("it branches on an undefined value");
        }
        lanes.into_iter().partition(|&lane| self.get(condition, lane, 0) == Some(1))
    }

    /// All values are read before any phi is written.
    fn assign(&mut self, phis: &[Value], values: &[Value], lanes: &[usize]) {
        let mut cells = Vec::<Cell>::new();
        for &value in values {
            for &lane in lanes.iter() {
                cells.extend((0..self.components(value)).map(|component| self.get(value, lane, component)))
            }
        }
        let mut cells = cells.into_iter();
        for &phi in phis.iter() {
            self.define(phi, lanes, |_, _, _| cells.next()?);
        }
    }

    fn instruction(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        let op = self.shader.function[value].op;
        let imm = self.shader.function[value].imm;
        if self.interpreter.settings.is_strict && !Op::COMPUTATIONS.contains(&op) && !op.is_deref() {
            self.watch_descriptors(value, lanes);
        }
        match (op, imm) {
            // An access works out its own place, from the indices in the chain.
            _ if op.is_deref() => {}
            _ if Op::COMPUTATIONS.contains(&op) => self.arithmetic(value, lanes),
            (Op::is_helper_invocation, _) => {
                self.define(value, lanes, |this, lane, _| Some(this.invocations[lane].is_helper.into()))
            }
            (Op::load_deref | Op::store_deref | Op::deref_atomic | Op::deref_buffer_array_length, _) => {
                self.access(value, lanes)?
            }
            (Op::interp_deref_at_centroid | Op::interp_deref_at_sample | Op::interp_deref_at_offset, _) => {
                self.load_varying(value, lanes)
            }
            (Op::load_uniform | Op::load_ubo, _) => self.load_uniform(value, lanes)?,
            (Op::store_output | Op::store_per_vertex_output, _) => self.store_varying(value, lanes),
            (_, Imm::Io(_)) => self.load_varying(value, lanes),
            (_, Imm::Barycentric(at)) => self.define(value, lanes, |this, lane, axis| {
                Some(this.barycentrics(value, at.interp_mode, Point::Centre, lane, lanes)?[axis].to_bits().into())
            }),
            (Op::decl_reg, _) => {}
            (Op::load_reg | Op::store_reg, _) => self.access_register(value, lanes)?,
            (_, Imm::Tex(_)) => self.texture(value, lanes)?,
            _ if Op::IMAGE_OPS.contains(&op) => self.image(value, lanes)?,
            (_, Imm::Barrier(barrier)) => self.races.barrier(barrier),
            (Op::emit_vertex, Imm::Index(stream)) => {
                for &lane in lanes.iter() {
                    self.emit_vertex(lane, stream);
                }
            }
            (Op::end_primitive, Imm::Index(stream)) => {
                for &lane in lanes.iter() {
                    self.invocations[lane].open_strips &= !(1 << stream);
                }
            }
            // Printing is up to an observer.
            (Op::printf, _) => {}
            // A job has one fragment for each pixel, so none waits for another.
            (Op::begin_invocation_interlock | Op::end_invocation_interlock, _) => {}
            (Op::shader_clock, _) => {
                self.mark_unpredictable("it reads a clock");
                let now = u64::from(u32::MAX).saturating_sub(self.resources.steps_left);
                self.define(value, lanes, |_, _, word| Some(if word == 0 { now } else { 0 }));
            }
            (Op::is_sparse_texels_resident, _) => {
                let code = self.shader.function.args(value)[0];
                self.define(value, lanes, |this, lane, _| Some((this.get(code, lane, 0)? == 0).into()));
            }
            _ if Op::RAY_QUERY_OPS.contains(&op) => self.ray_query(value, lanes)?,
            _ if Op::MATRIX_OPS.contains(&op) => self.cooperative_matrix(value, lanes)?,
            _ if Op::DERIVATIVES.contains(&op) => self.derivative(value, lanes),
            _ if Op::SUBGROUP_OPS.contains(&op) => self.subgroup(value, lanes),
            _ => return Err(Stop::Fault(format!("the interpreter cannot run `{}`", op.name()))),
        }
        Ok(())
    }

    fn emit_vertex(&mut self, lane: usize, stream: u32) {
        let invocation = &mut self.invocations[lane];
        let mut vertex = self.interpreter.vertex(invocation.outputs.clone(), stream);
        vertex.starts_strip = invocation.open_strips & (1 << stream) == 0;
        invocation.open_strips |= 1 << stream;
        if invocation.emitted.len() < self.shader.info.output_vertices.unwrap_or(0) as usize {
            invocation.emitted.push(vertex);
        }
    }
}
