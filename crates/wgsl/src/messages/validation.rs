//! The faults that naga's validator finds.

use naga::common::wgsl::{TryToWgsl, TypeContext};
use naga::proc::{ResolveError, TypeResolution};
use naga::valid::*;
use naga::{BinaryOperator, Function, Module, ShaderStage, TypeInner, WithSpan};
use source::Diagnostic;

use super::{HALF_FREXP, INVALID};
use crate::restate::{Text, source_name};

const NO_VALUE: &str = "this constant is out of range, or does not have the type that is needed here";

pub struct Context<'a> {
    pub module: &'a Module,
    pub text: &'a Text,
}

fn name_of(function: &Function) -> &str {
    source_name(function.name.as_deref().unwrap_or_default())
}

pub fn wrong_argument_count(callee: &Function, given: usize) -> String {
    format!("`{}` has {} parameters, and is given {given} arguments", name_of(callee), callee.arguments.len())
}

pub fn wrong_argument(module: &Module, callee: &Function, position: usize) -> String {
    let parameter = &callee.arguments[position];
    let name = source_name(parameter.name.as_deref().unwrap_or_default());
    let ty = module.to_ctx().type_to_string(parameter.ty);
    format!("the parameter `{name}` of `{}` needs a `{ty}`", name_of(callee))
}

impl Context<'_> {
    pub fn invalid(&self, error: &WithSpan<ValidationError>) -> Diagnostic {
        let mut span = error.spans().filter_map(|&(span, _)| self.text.locate(span)).last();
        let message = match error.as_inner() {
            ValidationError::Type { source, .. } => of_type(source).into(),
            ValidationError::ConstExpression { source, .. } => of_constant(source).into(),
            ValidationError::ArraySizeError { .. } => "an array has at least one element".into(),
            ValidationError::Constant { name, .. } => {
                format!("`{}` needs a constant value of its type", source_name(name))
            }
            ValidationError::Override { source: OverrideError::DuplicateID, .. } => {
                "two overrides have this `@id`".into()
            }
            ValidationError::Override { .. } => "an override must be a scalar, with a value of its type".into(),
            ValidationError::GlobalVariable { name, source, .. } => {
                format!("`{}` {}", source_name(name), of_variable(source))
            }
            ValidationError::Function { source, .. } => self.of_function(source),
            ValidationError::EntryPoint { stage, name, source } => {
                span = span.or_else(|| self.text.locate_function(name));
                self.of_entry_point(source_name(name), *stage, source)
            }
            ValidationError::Layouter(_) => "this type is too large".into(),
            _ => INVALID.into(),
        };
        Diagnostic::error(span, message)
    }

    fn type_name(&self, ty: &TypeInner) -> String {
        match ty {
            TypeInner::Struct { .. } => "a struct".into(),
            _ => format!("`{}`", self.module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty.clone()))),
        }
    }

    fn of_entry_point(&self, name: &str, stage: ShaderStage, error: &EntryPointError) -> String {
        let stage = match stage {
            ShaderStage::Vertex => "a vertex shader",
            ShaderStage::Fragment => "a fragment shader",
            _ => "a compute shader",
        };
        let variable = |&handle: &naga::Handle<_>| {
            source_name(self.module.global_variables[handle].name.as_deref().unwrap_or_default())
        };
        match error {
            EntryPointError::Function(error) => self.of_function(error),
            EntryPointError::Argument(_, error) | EntryPointError::Result(error) => of_port(error),
            EntryPointError::MissingVertexOutputPosition => format!("`{name}` must return a `@builtin(position)`"),
            EntryPointError::UnexpectedComputeShaderEntryResult => "a compute shader has no result".into(),
            EntryPointError::UnexpectedEarlyDepthTest => format!("{stage} cannot have `@early_depth_test`"),
            EntryPointError::UnexpectedWorkgroupSize => format!("{stage} cannot have `@workgroup_size`"),
            EntryPointError::OutOfRangeWorkgroupSize => "a workgroup's size is at least 1 in each dimension".into(),
            EntryPointError::ForbiddenStageOperations => {
                format!("`{name}` uses a function, a statement or an address space that {stage} cannot")
            }
            EntryPointError::InvalidGlobalUsage(handle, _) => {
                format!("`{name}` cannot use `{}` in this way", variable(handle))
            }
            EntryPointError::BindingCollision(handle) => {
                format!("`{}` has the group and binding of another resource of `{name}`", variable(handle))
            }
            EntryPointError::MoreThanOneImmediateUsed => format!("`{name}` uses two variables of immediate data"),
            _ => INVALID.into(),
        }
    }

    fn of_function(&self, error: &FunctionError) -> String {
        use FunctionError::*;
        let message = match error {
            Expression { source, .. } | InvalidImageStore(source) | InvalidImageAtomic(source) => {
                return self.of_expression(source);
            }
            InvalidCall { function, error } => {
                let callee = &self.module.functions[*function];
                return match error {
                    CallError::ArgumentType { index, .. } => wrong_argument(self.module, callee, *index),
                    CallError::Argument { source, .. } => self.of_expression(source),
                    _ => format!("`{}` is given the wrong number of arguments", name_of(callee)),
                };
            }
            InvalidReturnType { expected_ty: Some(ty), .. } => {
                return format!("this must return a `{}`", self.module.to_ctx().type_to_string(*ty));
            }
            InvalidReturnType { .. } => "this function has no result",
            LocalVariable { source: LocalVariableError::InvalidType(_), .. } => {
                "a local variable cannot have this type"
            }
            LocalVariable { .. } => "the value does not have the variable's type",
            InvalidArgumentType { .. } | InvalidArgumentPointerSpace { .. } => "a parameter cannot have this type",
            NonConstructibleReturnType => "a function cannot return this type",
            PipelineInputRegularFunction { .. } | PipelineOutputRegularFunction => {
                "only an entry point can have `@location` or `@builtin`"
            }
            BreakOutsideOfLoopOrSwitch => "`break` must be in the body of a loop, or in a `switch`",
            ContinueOutsideOfLoop => "`continue` must be in the body of a loop",
            InvalidReturnSpot => "a `continuing` block cannot be left in this way",
            InvalidIfType(_) => "a condition must be a `bool`",
            InvalidSwitchType(_) | ConflictingCaseType => "a `switch` and its cases must be integers of one type",
            ConflictingSwitchCase(_) => "two cases have the same value",
            MissingDefaultCase | MultipleDefaultCases => "a `switch` needs exactly one `default`",
            InvalidStorePointer(_) => "this cannot be assigned to",
            InvalidStoreTypes { .. } => "the value does not have the type of what it is assigned to",
            InvalidStoreTexture { .. } => "this is no storage texture that can be written",
            InvalidStoreValue { .. } | InvalidImageAtomicValue(_) => "the value does not have the type of the texels",
            InvalidAtomic(_) | InvalidImageAtomicFunction(_) => {
                "the arguments of this atomic function have the wrong types"
            }
            InvalidSubgroup(SubgroupError::InvalidInvocationIdExprType(_)) => "the invocation must be a constant",
            InvalidSubgroup(_) => "an argument of this subgroup function has the wrong type",
            WorkgroupUniformLoadInvalidPointer(_) => "`workgroupUniformLoad` takes a pointer to workgroup memory",
            _ => INVALID,
        };
        message.into()
    }

    fn of_expression(&self, error: &ExpressionError) -> String {
        use ExpressionError::*;
        let message = match error {
            InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. } => {
                let left = self.type_name(lhs_type);
                let right = self.type_name(rhs_type);
                return format!("`{}` cannot be applied to {left} and {right}", symbol(*op));
            }
            IndexOutOfBounds(_, index) | Type(ResolveError::OutOfBoundsIndex { index, .. }) => {
                return format!("the index {index} is out of bounds");
            }
            InvalidArgumentType(function, position, _) => {
                let name = function.try_to_wgsl().unwrap_or("this");
                return format!("argument {} of `{name}` has the wrong type", position + 1);
            }
            UnsupportedWidth(function, ..) => {
                let name = function.try_to_wgsl().unwrap_or("this function");
                return format!("`{name}` of this type is not supported");
            }
            Literal(error) => of_literal(error),
            NotInScope => "a `continue` can skip the declaration of this",
            NegativeIndex(_) => "an index must not be negative",
            InvalidIndexType(_) => "an index must be an integer",
            InvalidBaseType(_) | Type(ResolveError::InvalidAccess { .. } | ResolveError::InvalidSubAccess { .. }) => {
                "only an array, a vector or a matrix can be indexed"
            }
            InvalidPointerType(_) | InvalidZeroValue(_) | InvalidWorkGroupUniformLoadResultType(_) => {
                "no value can have this type"
            }
            InvalidArrayType(_) => "`arrayLength` takes a pointer to an array without a length",
            Compose(_) | InvalidSplatType(_) => "these arguments do not fit the constructor",
            InvalidVectorType(_) | InvalidSwizzleComponent(..) => "the vector does not have these components",
            InvalidUnaryOperandType(..) | Type(ResolveError::IncompatibleOperands(_)) => {
                "the operator cannot be applied to these types"
            }
            SelectValuesTypeMismatch { .. } | SelectConditionNotABool { .. } => {
                "the arguments of `select` do not go together"
            }
            InvalidBooleanVector(_) => "this must be a `bool`, or a vector of them",
            InvalidDerivative | InvalidFloatArgument(_) => "this must be a float, or a vector of them",
            InvalidCastArgument | InvalidBitcast(_) => "this cannot be converted to that type",
            WrongArgumentCount(_) => "this call has the wrong number of arguments",
            Type(_) => "the arguments have the wrong types",
            ShiftAmountTooLarge { .. } => "this shifts by as many bits as the value has, or more",
            DivideByZero => "this divides by a constant zero",
            MissingCapabilities(_) => "this extension of WGSL is not supported",
            ExpectedImageType(_) | ExpectedSamplerType(_) | ExpectedGlobalVariable | ExpectedGlobalOrArgument => {
                "the function needs a texture and, to sample it, a sampler"
            }
            InvalidImageClass(_)
            | InvalidImageFormat(_)
            | InvalidImageStorageAccess(_)
            | InvalidGatherDimension(_)
            | InvalidGatherComponent(_)
            | InvalidSampleLevelBiasDimension(_)
            | InvalidDepthSampleLevel
            | InvalidSampleClampCoordinateToEdge(_) => "the function cannot be applied to this type of texture",
            ComparisonSamplingMismatch { .. } => {
                "a comparison, and nothing else, takes a depth texture and a `sampler_comparison`"
            }
            InvalidImageCoordinateType(..) => "the coordinates have the wrong type for this texture",
            InvalidSampleOffsetExprType | InvalidSampleOffset(..) => {
                "the offset must be a constant vector of `i32`, as long as the coordinates"
            }
            InvalidImageArrayIndex
            | InvalidImageSampleSelector
            | MissingImageSampleSelector
            | InvalidImageLevelSelector
            | MissingImageLevelSelector => "this call has the wrong number of arguments for its texture",
            InvalidImageArrayIndexType(_) | InvalidImageOtherIndexType(_) => {
                "a layer, level or sample must be an integer"
            }
            InvalidDepthReference(_)
            | InvalidSampleLevelExactType(_)
            | InvalidSampleLevelBiasType(_)
            | InvalidSampleLevelGradientType(..) => "the level, bias, gradient or reference has the wrong type",
            _ => INVALID,
        };
        message.into()
    }
}

fn symbol(operator: BinaryOperator) -> &'static str {
    use BinaryOperator::*;
    match operator {
        Add => "+",
        Subtract => "-",
        Multiply => "*",
        Divide => "/",
        Modulo => "%",
        Equal => "==",
        NotEqual => "!=",
        Less => "<",
        LessEqual => "<=",
        Greater => ">",
        GreaterEqual => ">=",
        And => "&",
        ExclusiveOr => "^",
        InclusiveOr => "|",
        LogicalAnd => "&&",
        LogicalOr => "||",
        ShiftLeft => "<<",
        ShiftRight => ">>",
    }
}

fn of_width(error: &WidthError) -> &'static str {
    match error {
        WidthError::Abstract => NO_VALUE,
        WidthError::MissingCapability { name: "i16", .. } => HALF_FREXP,
        _ => "this scalar type is not supported",
    }
}

fn of_literal(error: &LiteralError) -> &'static str {
    if let LiteralError::Width(error) = error { of_width(error) } else { "the result does not fit its type" }
}

fn of_constant(error: &ConstExpressionError) -> &'static str {
    match error {
        ConstExpressionError::Compose(_) | ConstExpressionError::InvalidSplatType(_) => {
            "these arguments do not fit the constructor"
        }
        ConstExpressionError::Literal(error) => of_literal(error),
        ConstExpressionError::Width(error) => of_width(error),
        ConstExpressionError::NonConstOrOverride => "this must be a constant",
        _ => NO_VALUE,
    }
}

fn of_type(error: &TypeError) -> &'static str {
    use TypeError::*;
    match error {
        WidthError(error) => of_width(error),
        MissingCapability(_) => "this type is not supported",
        InvalidAtomicWidth(..) => "an atomic holds an `i32` or a `u32`",
        InvalidPointerBase(_) => "a pointer cannot point at this type",
        InvalidPointerToUnsized { .. } => "an array without a length can only be in a storage buffer",
        InvalidArrayBaseType(_) => "an array cannot have elements of this type",
        InvalidData(_) | UnresolvedOverride(_) => "an array or a struct cannot hold this type",
        InvalidDynamicArray(..) => "only the last member of a struct can be an array without a length",
        InvalidArraySize(_) => "an array has at least one element",
        EmptyStruct => "a struct needs a member",
        InvalidBlendSrc(_) => BLEND_SOURCES,
        _ => INVALID,
    }
}

/// What follows the variable's name.
fn of_variable(error: &GlobalVariableError) -> &'static str {
    use GlobalVariableError::*;
    match error {
        InvalidBinding => "must have `@group` and `@binding` if it is a resource, and otherwise neither",
        InitializerNotAllowed(_) => "is in an address space that takes no initial value",
        InitializerExprType | InitializerType => "needs a constant value of its type",
        StorageAddressSpaceWriteOnlyNotSupported => "must have the access mode `read` or `read_write`",
        InvalidUsage(_) | InvalidType(_) | MissingTypeFlags { .. } | Alignment(..) | InvalidImmediateType(_) => {
            "has a type that its address space cannot hold"
        }
        _ => "uses an extension of WGSL that is not supported",
    }
}

const BLEND_SOURCES: &str = "`@blend_src` needs a struct with two outputs of one type, both at location 0";

fn of_port(error: &VaryingError) -> String {
    use VaryingError::*;
    let built_in = |value: &naga::BuiltIn| value.try_to_wgsl().unwrap_or("built-in");
    let message = match error {
        InvalidBuiltInStage(value) => return format!("`{}` cannot be used here in this stage", built_in(value)),
        InvalidBuiltInType(value, _) => return format!("`{}` cannot have this type", built_in(value)),
        DuplicateBuiltIn(value) => return format!("`{}` is there twice", built_in(value)),
        BindingCollision { location } => return format!("location {location} is there twice"),
        InvalidType(_) | NotIOShareableType(_) => "an input or output must be a number, or a vector of numbers",
        InvalidInterpolationForInteger | MissingInterpolation => "an integer between stages needs `@interpolate(flat)`",
        InvalidInterpolationSamplingCombination { .. } => "this kind of interpolation does not go with this sampling",
        MissingBinding | MemberMissingBinding(_) => "each input and output needs `@location` or `@builtin`",
        InvalidInputAttributeInStage(..) | InvalidAttributeInStage(..) | InvalidInterpolationInStage(..) => {
            "an input or output has an attribute that it cannot have in this stage"
        }
        BindingCollisionBlendSrc { .. }
        | InvalidBlendSrcIndex { .. }
        | IncompleteBlendSrcUsage { .. }
        | InvalidBlendSrcWithOtherBindings { .. }
        | BlendSrcOutputTypeMismatch { .. }
        | BlendSrcNotOnStructMember => BLEND_SOURCES,
        UnsupportedCapability(_) => "this built-in value is not supported",
        _ => INVALID,
    };
    message.into()
}
