//! Lists of `name=value` properties. A struct declared with [`properties!`] needs no more code to be printed and
//! parsed, so the text form cannot forget a field.

use bitflags::Flags as BitFlags;

use crate::*;

/// The variables that the text has declared.
pub(crate) trait Names {
    fn variable(&self, name: &str) -> Option<VarId>;
}

/// A value that can follow `name=`. Empty text stands for the name alone.
pub(crate) trait Property: Sized + PartialEq {
    /// `names` has the name of each variable.
    fn to_text(&self, names: &[String]) -> String;
    fn from_text(text: &str, names: &dyn Names) -> Option<Self>;

    /// Whether the property is left out when it has its default value.
    const OPTIONAL: bool = true;
}

pub(crate) trait Properties: Default {
    /// The properties that do not have their default value.
    fn list(&self, names: &[String]) -> Vec<(&'static str, String)>;
    /// Gives `None` for an unknown name or a wrong value.
    fn set(&mut self, name: &str, text: &str, names: &dyn Names) -> Option<()>;
}

macro_rules! properties {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$field_meta:meta])* $field:ident: $ty:ty,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $ty,)+
        }

        impl $crate::text::Properties for $name {
            fn list(&self, names: &[String]) -> Vec<(&'static str, String)> {
                use $crate::text::Property;
                let mut list = Vec::new();
                let default = Self::default();
                $(if !<$ty>::OPTIONAL || self.$field != default.$field {
                    list.push((stringify!($field), self.$field.to_text(names)));
                })+
                list
            }

            fn set(&mut self, name: &str, text: &str, names: &dyn $crate::text::Names) -> Option<()> {
                match name {
                    $(stringify!($field) => self.$field = $crate::text::Property::from_text(text, names)?,)+
                    _ => return None,
                }
                Some(())
            }
        }
    };
}
pub(crate) use properties;

macro_rules! plain_properties {
    ($($($ty:ty),+ => |$value:ident| $to_text:expr, |$text:ident| $from_text:expr;)+) => {$($(
        impl Property for $ty {
            fn to_text(&self, _: &[String]) -> String {
                let $value = *self;
                $to_text
            }

            fn from_text($text: &str, _: &dyn Names) -> Option<Self> {
                $from_text
            }
        }
    )+)+};
}

plain_properties! {
    bool => |_set| String::new(), |text| text.is_empty().then_some(true);
    u8, u16, u32 => |number| number.to_string(), |text| text.parse().ok();
    Op => |op| op.name().into(), |text| Op::from_name(text);
    Access, Storage, Flags => |flags| flag_names(flags), |text| flags_named(text);
    Builtin, Interpolation, Precision, ImageFormat, Primitive, Spacing, Winding, DepthLayout, Scope, Packing,
    TypeSize, StateSlot, DerivativeGroup, Interlock
        => |word| <&str>::from(word).into(), |text| text.parse().ok();
}

fn flag_names(flags: impl BitFlags) -> String {
    flags.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect::<Vec<_>>().join("|")
}

fn flags_named<F: BitFlags>(text: &str) -> Option<F> {
    text.split('|').try_fold(F::empty(), |flags, name| Some(flags.union(F::from_name(&name.to_ascii_uppercase())?)))
}

impl Property for AtomicOp {
    const OPTIONAL: bool = false;

    fn to_text(&self, _: &[String]) -> String {
        <&str>::from(self).into()
    }

    fn from_text(text: &str, _: &dyn Names) -> Option<Self> {
        text.parse().ok()
    }
}

impl Property for RayProperty {
    const OPTIONAL: bool = false;

    fn to_text(&self, _: &[String]) -> String {
        <&str>::from(self).into()
    }

    fn from_text(text: &str, _: &dyn Names) -> Option<Self> {
        text.parse().ok()
    }
}

impl Property for VarId {
    const OPTIONAL: bool = false;

    fn to_text(&self, names: &[String]) -> String {
        names[self.index()].clone()
    }

    fn from_text(text: &str, names: &dyn Names) -> Option<Self> {
        names.variable(text)
    }
}

impl<T: Property> Property for Option<T> {
    fn to_text(&self, names: &[String]) -> String {
        self.as_ref().map_or_else(|| "none".into(), |value| value.to_text(names))
    }

    fn from_text(text: &str, names: &dyn Names) -> Option<Self> {
        match T::from_text(text, names) {
            Some(value) => Some(Some(value)),
            None if text == "none" => Some(None),
            None => None,
        }
    }
}

impl<T: Property, const N: usize> Property for [T; N] {
    fn to_text(&self, names: &[String]) -> String {
        self.each_ref().map(|item| item.to_text(names)).join("|")
    }

    fn from_text(text: &str, names: &dyn Names) -> Option<Self> {
        let items: Vec<T> = text.split('|').map(|item| T::from_text(item, names)).collect::<Option<_>>()?;
        items.try_into().ok()
    }
}
