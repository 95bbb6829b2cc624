//! Value constructors, such as `u32(x)`, `vec3(a, b)` and `Light()`.

use super::{Constant, Kind, MOST_SCALARS, Scalar, Type};

/// What is called. All but the first infer the rest of their type from the arguments.
pub enum Constructor {
    Typed(Type),
    Vector(usize),
    Matrix { columns: usize, rows: usize },
    Array,
}

impl Constructor {
    /// The type that these arguments construct.
    pub fn result(self, arguments: &[Type]) -> Option<Type> {
        let kind = || Kind::common(arguments.iter().map(Type::kind));
        match self {
            Self::Typed(ty) => Some(ty),
            Self::Vector(components) if arguments.is_empty() => Some(Type::Vector(components, Kind::AbstractInt)),
            Self::Vector(components) => Some(Type::Vector(components, kind()?)),
            Self::Matrix { columns, rows } => Some(Type::Matrix { columns, rows, kind: kind()?.as_float()? }),
            Self::Array => {
                let first = arguments.first()?;
                Type::array(kind().and_then(|kind| first.with_kind(kind)).unwrap_or(first.clone()), arguments.len())
            }
        }
    }
}

pub fn construct(constructor: Constructor, arguments: &[Constant]) -> Option<Constant> {
    let argument_types: Vec<_> = arguments.iter().map(|argument| argument.ty.clone()).collect();
    let ty = constructor.result(&argument_types)?;
    if ty.scalar_count() > MOST_SCALARS {
        return None;
    }
    let mut scalars = Vec::with_capacity(ty.scalar_count());
    let mut add = |argument: &Constant, part: &Type| {
        scalars.extend_from_slice(&argument.coerce(part)?.scalars);
        Some(())
    };
    match (&ty, arguments) {
        (_, []) => zeros(&ty, &mut scalars)?,
        (_, [only]) if ty.is_basic() && only.ty.with_kind(ty.kind()?).as_ref() == Some(&ty) => {
            return only.map(|scalar| scalar.convert(ty.kind()?));
        }
        (&Type::Vector(components, kind), [only]) => {
            scalars.resize(components, only.as_scalar()?.coerce(kind)?);
        }
        (&Type::Vector(_, kind), _) => {
            for argument in arguments {
                add(argument, &Type::vector(argument.ty.components()?, kind))?;
            }
        }
        (&Type::Matrix { kind, .. }, _) if arguments.len() == ty.scalar_count() => {
            for argument in arguments {
                add(argument, &Type::Scalar(kind))?;
            }
        }
        (&(Type::Matrix { columns: count, .. } | Type::Array(_, count)), _) if arguments.len() == count => {
            let element = ty.element()?;
            for argument in arguments {
                add(argument, &element)?;
            }
        }
        (Type::Struct(structure), _) if arguments.len() == structure.members.len() => {
            for (argument, member) in arguments.iter().zip(&structure.members) {
                add(argument, &member.ty)?;
            }
        }
        _ => return None,
    }
    (scalars.len() == ty.scalar_count()).then(|| Constant { ty, scalars: scalars.into() })
}

/// Appends the scalars of a type's zero value, if it has one.
fn zeros(ty: &Type, scalars: &mut Vec<Scalar>) -> Option<()> {
    match ty {
        Type::Atomic(_) | Type::Array(_, 0) => return None,
        Type::Array(element, length) => {
            for _ in 0..*length {
                zeros(element, scalars)?;
            }
        }
        Type::Struct(structure) => {
            for member in &structure.members {
                zeros(&member.ty, scalars)?;
            }
        }
        _ => scalars.resize(scalars.len() + ty.scalar_count(), Scalar::zero(ty.kind()?)),
    }
    Some(())
}
