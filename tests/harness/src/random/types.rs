//! The types that random shaders use.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Int16,
    Uint16,
    Int64,
    Uint64,
    MediumInt,
    Float,
    MediumFloat,
    Float16,
}

/// The largest magnitude in a variable of a bounded type.
pub const VARIABLE_BOUND: u32 = 16;
/// The largest in an expression of one: a 16-bit float holds every whole number up to here.
pub const EXPRESSION_BOUND: u32 = 2048;

impl Scalar {
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::MediumFloat | Self::Float16)
    }

    /// Whether its values must stay small to be exact. The other integers wrap.
    pub fn is_bounded(self) -> bool {
        self.is_float() || self == Self::MediumInt
    }

    pub fn is_signed(self) -> bool {
        !matches!(self, Self::Bool | Self::Uint | Self::Uint16 | Self::Uint64)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Int16 | Self::Uint16 | Self::Float16 => 16,
            Self::Int64 | Self::Uint64 => 64,
            _ => 32,
        }
    }

    pub fn lanes(self, lanes: u8) -> Type {
        Type { scalar: self, lanes }
    }

    /// The value is cut to the type's width.
    pub fn literal(self, value: i64) -> String {
        match self {
            Self::Bool => (value & 1 == 1).to_string(),
            Self::Int | Self::MediumInt if value.unsigned_abs() < 1 << 16 => format!("({value})"),
            Self::Int | Self::MediumInt => format!("int({:#x}u)", value as u32),
            Self::Uint => format!("{}u", value as u32),
            Self::Int16 => format!("int16_t({})", value as i16),
            Self::Uint16 => format!("uint16_t({})", value as u16),
            Self::Int64 => format!("int64_t({value:#x}ul)"),
            Self::Uint64 => format!("{value:#x}ul"),
            _ => self.fraction(value as f64),
        }
    }

    pub fn fraction(self, value: f64) -> String {
        format!("({value:?}{})", if self == Self::Float16 { "hf" } else { "" })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    /// With the precision qualifier, for a declaration.
    pub fn declared(self) -> String {
        let is_medium = matches!(self.scalar, Scalar::MediumInt | Scalar::MediumFloat);
        format!("{}{self}", if is_medium { "mediump " } else { "" })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scalar, prefix) = match self.scalar {
            Scalar::Bool => ("bool", "b"),
            Scalar::Int | Scalar::MediumInt => ("int", "i"),
            Scalar::Uint => ("uint", "u"),
            Scalar::Int16 => ("int16_t", "i16"),
            Scalar::Uint16 => ("uint16_t", "u16"),
            Scalar::Int64 => ("int64_t", "i64"),
            Scalar::Uint64 => ("uint64_t", "u64"),
            Scalar::Float | Scalar::MediumFloat => ("float", ""),
            Scalar::Float16 => ("float16_t", "f16"),
        };
        if self.lanes == 1 { f.write_str(scalar) } else { write!(f, "{prefix}vec{}", self.lanes) }
    }
}
