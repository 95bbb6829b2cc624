//! Emits one entry point as IR, with every call inlined.
//!
//! Each id stands for an [`Item`]. Values are emitted where they are defined and used wherever SPIR-V allows, which can
//! be outside the region that defines them. [`scopes`] mends that at the end.

mod arithmetic;
mod builtins;
mod composite;
mod constants;
mod control;
mod cooperative_matrix;
mod debug;
mod extended;
mod image;
mod layout;
mod memory;
mod modes;
mod names;
mod ray;
mod scopes;
mod subgroup;
mod sync;
mod tables;
mod types;
mod variables;

use front::limits::{Budget, Exceeded, NESTING};
use front::rvalue::Rvalue;
use ir::{Builder, Flags, Origin, Shader, Shape, Types, Value};
use rustc_hash::FxHashMap;
use spirv::{Decoration, Op};

use self::control::{Calls, Frame};
use self::image::{Handle, Texel};
use self::memory::Pointer;
use self::modes::FloatControls;
use self::types::TypeTable;
use self::variables::Globals;
use crate::Settings;
use crate::binary::{Id, Instruction, Results, results};
use crate::fault::{Fault, Result, ensure};
use crate::lines::Lines;
use crate::module::{Entry, Module};

/// With every call inlined.
const MOST_INSTRUCTIONS: usize = 1 << 20;

/// What an id stands for.
#[derive(Clone)]
enum Item {
    Value(Rvalue),
    Pointer(Pointer),
    /// An image, a sampler, the two combined, or a scene.
    Handle(Handle),
    /// What `OpImageTexelPointer` gives.
    Texel(Texel),
}

#[derive(Clone)]
struct Defined {
    ty: Id,
    item: Item,
}

struct Translator<'a> {
    b: Builder<'a>,
    module: &'a Module,
    lines: &'a Lines,
    entry: &'a Entry,
    settings: Settings<'a>,
    types: TypeTable,
    /// There is no recursion, so an id has one meaning at a time.
    items: FxHashMap<Id, Defined>,
    globals: Globals,
    float_controls: FloatControls,
    calls: Calls,
    /// The function being inlined.
    frame: Frame,
    budget: Budget,
}

pub fn translate(name: &str, module: &Module, lines: &Lines, entry: &Entry, settings: Settings) -> Result<Shader> {
    let mut shader = Shader::new(name, entry.stage, Types::default());
    shader.info.version = Some(460);
    shader.info.vulkan = !settings.is_for_opengl;
    shader.info.spirv = true;
    shader.debug_info.level = settings.debug_level;
    let mut translator = Translator {
        b: Builder::new(&mut shader),
        module,
        lines,
        entry,
        settings,
        types: TypeTable::default(),
        items: FxHashMap::default(),
        globals: Globals::new(module),
        float_controls: FloatControls::default(),
        calls: Calls::default(),
        frame: Frame::default(),
        budget: Budget::new(MOST_INSTRUCTIONS),
    };
    translator.declarations()?;
    translator.execution_modes()?;
    translator.interface()?;
    translator.initializers()?;
    front::debug::name_entry_point(&mut translator.b, &entry.name);
    translator.call(entry.function, Vec::new())?;
    drop(translator);

    scopes::repair(&mut shader);
    image::infer_comparisons(&mut shader);
    ir::validate(&shader).map_err(|invalid| Fault::new(format!("the module is not valid: {}", invalid.message)))?;
    Ok(shader)
}

impl Translator<'_> {
    /// Types, constants and global variables. A specialised constant can be the length of an array, so they go together.
    fn declarations(&mut self) -> Result<()> {
        self.b.undefined_is_zero = true;
        // Variables come last, since the constant that one stands for may be declared after it.
        let all = self.module.globals.iter().map(|&index| self.module.instruction(index));
        let (variables, others): (Vec<_>, Vec<_>) = all.partition(|instruction| instruction.op == Op::Variable);
        for instruction in others.into_iter().chain(variables) {
            let declared = self.step(|this| match instruction.op {
                Op::Variable => this.global_variable(instruction),
                Op::ExtInst | Op::ExtInstWithForwardRefsKHR => Ok(()),
                op if op.is_type() => this.declare_type(instruction),
                _ => this.declare_constant(instruction),
            });
            declared.map_err(|fault| instruction.blame(fault))?;
        }
        self.b.undefined_is_zero = false;
        Ok(())
    }

    /// Runs `work` one level deeper, within the limits.
    fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if let Err(limit) = self.budget.enter(&self.b) {
            let passed = match limit {
                Exceeded::Nesting => format!("nests deeper than the limit of {NESTING} levels"),
                Exceeded::Instructions => format!("grows past the limit of {MOST_INSTRUCTIONS} instructions"),
            };
            return Err(Fault::new(format!("with every call inlined, the shader {passed}")));
        }
        let result = work(self);
        self.budget.leave();
        result
    }

    /// Makes `instruction` the place that new instructions come from.
    fn at(&mut self, instruction: Instruction) {
        self.b.at(Origin { span: self.lines.span(instruction), caller: self.frame.caller });
    }

    /// An instruction inside a block.
    fn instruction(&mut self, instruction: Instruction) -> Result<()> {
        self.at(instruction);
        let emitted = self.step(|this| match results(instruction.op) {
            Results::TypeAndId => this.definition(instruction),
            _ => this.statement(instruction),
        });
        emitted.map_err(|fault| instruction.blame(fault))
    }

    fn statement(&mut self, instruction: Instruction) -> Result<()> {
        use Op::*;
        match instruction.op {
            Nop | Line | NoLine | SelectionMerge | LoopMerge | AssumeTrueKHR => Ok(()),
            Store => self.store(instruction),
            CopyMemory => self.copy_memory(instruction),
            ImageWrite => self.image_write(instruction),
            AtomicStore => self.atomic_store(instruction),
            ControlBarrier | MemoryBarrier => self.barrier(instruction),
            EmitVertex | EndPrimitive | EmitStreamVertex | EndStreamPrimitive => self.write_stream(instruction),
            DemoteToHelperInvocation => self.discard(ir::Op::demote_if),
            SetMeshOutputsEXT => self.give_counts(instruction),
            BeginInvocationInterlockEXT => self.interlock(ir::Op::begin_invocation_interlock),
            EndInvocationInterlockEXT => self.interlock(ir::Op::end_invocation_interlock),
            CooperativeMatrixStoreKHR => self.store_matrix(instruction),
            RayQueryInitializeKHR
            | RayQueryConfirmIntersectionKHR
            | RayQueryGenerateIntersectionKHR
            | RayQueryTerminateKHR
            | TraceRayKHR
            | ExecuteCallableKHR => self.ray_statement(instruction),
            _ => Err(Fault::not_offered("this instruction")),
        }
    }

    fn definition(&mut self, instruction: Instruction) -> Result<()> {
        let [ty, id] = instruction.take()?;
        let operation = Operation { op: instruction.op, ty, id, args: instruction.from(2) };
        self.b.flags = self.flags_of(operation)?;
        let item = self.operation(operation);
        self.b.flags = Flags::empty();
        match item? {
            Some(item) => self.define(id, ty, item),
            None => Ok(()),
        }
    }

    /// `None` for an instruction that has an id and no use for it.
    fn operation(&mut self, operation: Operation) -> Result<Option<Item>> {
        use Op::*;
        let value = |value: Result<Value>| value.map(|value| Item::Value(value.into()));
        let item = match operation.op {
            // The block has read its phis at its start.
            Phi => return Ok(None),
            ExtInst | ExtInstWithForwardRefsKHR => return Ok(self.extended(operation)?.map(Item::Value)),
            FunctionCall => return self.function_call(operation),
            Variable => self.local_variable(operation),
            Load => self.load(operation),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => self.access_chain(operation),
            ArrayLength => value(self.array_length(operation)),
            Undef => self.undefined(operation.ty).map(Item::Value),
            CopyObject | CopyLogical | ExpectKHR => self.copy(operation),
            Select => self.select(operation),
            SampledImage | Image => self.handle_operation(operation).map(Item::Handle),
            ImageTexelPointer => self.texel_pointer(operation).map(Item::Texel),
            ReadClockKHR => value(self.clock(operation)),
            ImageSparseTexelsResident => value(self.is_resident(operation)),
            op if image::is_image_op(op) => self.image(operation).map(Item::Value),
            op if ray::is_ray_operation(op) => self.ray_operation(operation),
            _ if self.is_matrix_operation(operation) => value(self.matrix_operation(operation)),
            op if sync::is_atomic(op) => value(self.atomic(operation)),
            op if subgroup::is_subgroup_op(op) => value(self.subgroup(operation)),
            op if composite::is_composite_op(op) => self.composite(operation).map(Item::Value),
            _ => self.arithmetic(operation).map(Item::Value),
        };
        item.map(Some)
    }

    fn flags_of(&self, operation: Operation) -> Result<Flags> {
        let mut flags = self.withheld_liberties(operation)?;
        if self.module.has(operation.id, Decoration::NoContraction) {
            flags |= Flags::EXACT;
        } else if self.module.has(operation.id, Decoration::RelaxedPrecision) {
            flags |= Flags::RELAXED_PRECISION;
        }
        Ok(flags)
    }

    fn define(&mut self, id: Id, ty: Id, mut item: Item) -> Result<()> {
        match &mut item {
            Item::Value(value) => self.check_value(ty, value)?,
            Item::Pointer(pointer) => pointer.is_non_uniform |= self.module.has(id, Decoration::NonUniform),
            Item::Handle(handle) if self.module.has(id, Decoration::NonUniform) => handle.mark_non_uniform(),
            Item::Texel(texel) => texel.image.is_non_uniform |= self.module.has(id, Decoration::NonUniform),
            Item::Handle(_) => {}
        }
        if self.b.shader.has_debug_info() && self.calls.is_in_function() {
            self.name_item(id, ty, &item)?;
        }
        self.items.insert(id, Defined { ty, item });
        Ok(())
    }
}

/// An instruction that has a result, or the operation of an `OpSpecConstantOp`.
#[derive(Clone, Copy)]
struct Operation<'a> {
    op: Op,
    /// Of the result.
    ty: Id,
    id: Id,
    args: &'a [u32],
}

impl<'a> Operation<'a> {
    fn get(self, position: usize) -> Result<u32> {
        self.args.get(position).copied().ok_or_else(|| Fault::new("an operand is missing"))
    }

    /// The first `N` operands.
    fn take<const N: usize>(self) -> Result<[u32; N]> {
        self.get(N - 1)?;
        Ok(std::array::from_fn(|position| self.args[position]))
    }

    fn from(self, position: usize) -> &'a [u32] {
        self.args.get(position..).unwrap_or_default()
    }
}

const WRONG_TYPE: &str = "an operand has the wrong type";

/// Operands.
impl Translator<'_> {
    fn defined(&self, id: Id) -> Result<&Defined> {
        self.items.get(&id).ok_or_else(|| Fault::new(format!("%{id} is used before it is defined")))
    }

    fn value(&mut self, id: Id) -> Result<Rvalue> {
        match self.defined(id)?.item.clone() {
            Item::Value(value) => Ok(value),
            Item::Pointer(pointer) => Ok(self.address(&pointer)?.into()),
            Item::Handle(_) | Item::Texel(_) => Err(Fault::not_offered("using an image or a sampler as a value")),
        }
    }

    /// A scalar or a vector.
    fn leaf(&mut self, id: Id) -> Result<Value> {
        match self.value(id)? {
            Rvalue::Leaf(value) if self.b.shader.matrix_at(value).is_none() => Ok(value),
            _ => Err(Fault::new(WRONG_TYPE)),
        }
    }

    fn shaped(&mut self, id: Id, shape: Shape) -> Result<Value> {
        let value = self.leaf(id)?;
        ensure(self.b.shape(value) == shape, WRONG_TYPE)?;
        Ok(value)
    }

    /// Integers of any width, as 32-bit ones.
    fn words(&mut self, id: Id) -> Result<Value> {
        let value = self.leaf(id)?;
        let (scalar, _) = self.types.vector(self.defined(id)?.ty)?;
        ensure(scalar.is_integer(), WRONG_TYPE)?;
        Ok(self.b.convert(if scalar.is_signed() { ir::Op::i2i } else { ir::Op::u2u }, value, 32))
    }

    fn word(&mut self, id: Id) -> Result<Value> {
        let value = self.words(id)?;
        ensure(self.b.shape(value) == Shape::WORD, WRONG_TYPE)?;
        Ok(value)
    }

    /// An integer that must be constant.
    fn known(&mut self, id: Id) -> Result<u32> {
        let value = self.word(id)?;
        let bits = self.b.function().scalar_constant(value);
        Ok(bits.ok_or_else(|| Fault::new(format!("%{id} must be a constant")))? as u32)
    }

    fn require_workgroups(&self) -> Result<()> {
        self.require_stage(builtins::WORKGROUPS)
    }

    fn require_stage(&self, stages: &[ir::Stage]) -> Result<()> {
        let stage = self.entry.stage;
        if stages.contains(&stage) {
            return Ok(());
        }
        Err(Fault::new(format!("this cannot be in a {} shader", stage.description())))
    }
}
