//! The table of arithmetic operations.

/// How a result's type follows from the operands.
///
/// Operands have one width and as many lanes as the result, unless an operation says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// As the first operand.
    Same,
    /// As the last operand.
    Last,
    Bool,
    /// 32 bits, whatever the operand's width.
    Word,
    /// Any width: the instruction's type says which.
    Converted,
    Doubled,
    Halved,
    /// One lane, from all the lanes of its operands.
    Reduced,
}

/// What an operation takes its operands, or gives its result, to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Float,
    Signed,
    Unsigned,
    /// Integers of either sign, booleans, or bits that are only moved.
    Bits,
}

macro_rules! operations {
    ($($(#[$doc:meta])* $variant:ident $name:literal $arity:literal $shape:ident $from:ident -> $to:ident;)*) => {
        /// An operation without side effects, applied to each lane.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Alu { $($(#[$doc])* $variant),* }

        impl Alu {
            pub const ALL: &[Alu] = &[$(Alu::$variant),*];

            pub const fn name(self) -> &'static str { match self { $(Alu::$variant => $name),* } }
            pub const fn arity(self) -> usize { match self { $(Alu::$variant => $arity),* } }
            pub const fn shape(self) -> Shape { match self { $(Alu::$variant => Shape::$shape),* } }
            pub const fn reads(self) -> Domain { match self { $(Alu::$variant => Domain::$from),* } }
            pub const fn gives(self) -> Domain { match self { $(Alu::$variant => Domain::$to),* } }
        }
    };
}

operations! {
    FAdd "fadd" 2 Same Float -> Float;
    FMul "fmul" 2 Same Float -> Float;
    /// `a * b + c`, which a target may or may not round twice.
    FFma "ffma" 3 Same Float -> Float;
    FDiv "fdiv" 2 Same Float -> Float;
    FRcp "frcp" 1 Same Float -> Float;
    FNeg "fneg" 1 Same Float -> Float;
    FAbs "fabs" 1 Same Float -> Float;
    /// Clamps to 0..1.
    FSat "fsat" 1 Same Float -> Float;
    FSign "fsign" 1 Same Float -> Float;
    FMin "fmin" 2 Same Float -> Float;
    FMax "fmax" 2 Same Float -> Float;
    FFloor "ffloor" 1 Same Float -> Float;
    FCeil "fceil" 1 Same Float -> Float;
    FTrunc "ftrunc" 1 Same Float -> Float;
    FRoundEven "fround_even" 1 Same Float -> Float;
    FFract "ffract" 1 Same Float -> Float;
    /// `a - b * floor(a / b)`.
    FMod "fmod" 2 Same Float -> Float;
    /// `a * (1 - c) + b * c`.
    FMix "fmix" 3 Same Float -> Float;
    FSqrt "fsqrt" 1 Same Float -> Float;
    FRsq "frsq" 1 Same Float -> Float;
    FExp2 "fexp2" 1 Same Float -> Float;
    FLog2 "flog2" 1 Same Float -> Float;
    FPow "fpow" 2 Same Float -> Float;
    FSin "fsin" 1 Same Float -> Float;
    FCos "fcos" 1 Same Float -> Float;
    /// Of pi times the operand, like the next. Only targets make them.
    FSinPi "fsin_pi" 1 Same Float -> Float;
    FCosPi "fcos_pi" 1 Same Float -> Float;
    FDot "fdot" 2 Reduced Float -> Float;

    FEq "feq" 2 Bool Float -> Bits;
    /// True when either operand is NaN, unlike the other comparisons.
    FNe "fne" 2 Bool Float -> Bits;
    FLt "flt" 2 Bool Float -> Bits;
    FGe "fge" 2 Bool Float -> Bits;
    IEq "ieq" 2 Bool Bits -> Bits;
    INe "ine" 2 Bool Bits -> Bits;
    ILt "ilt" 2 Bool Signed -> Bits;
    IGe "ige" 2 Bool Signed -> Bits;
    ULt "ult" 2 Bool Unsigned -> Bits;
    UGe "uge" 2 Bool Unsigned -> Bits;
    All "all" 1 Reduced Bits -> Bits;
    Any "any" 1 Reduced Bits -> Bits;
    /// `a ? b : c`, with a boolean `a`.
    Select "select" 3 Last Bits -> Bits;

    IAdd "iadd" 2 Same Bits -> Bits;
    ISub "isub" 2 Same Bits -> Bits;
    INeg "ineg" 1 Same Bits -> Bits;
    IAbs "iabs" 1 Same Signed -> Signed;
    ISign "isign" 1 Same Signed -> Signed;
    IMul "imul" 2 Same Bits -> Bits;
    IMulHigh "imul_high" 2 Same Signed -> Signed;
    UMulHigh "umul_high" 2 Same Unsigned -> Unsigned;
    IMulWide "imul_wide" 2 Doubled Signed -> Signed;
    UMulWide "umul_wide" 2 Doubled Unsigned -> Unsigned;
    /// Rounds towards zero. Like the other divisions, it gives any value for a zero divisor.
    IDiv "idiv" 2 Same Signed -> Signed;
    UDiv "udiv" 2 Same Unsigned -> Unsigned;
    /// Takes the dividend's sign.
    IRem "irem" 2 Same Signed -> Signed;
    /// Takes the divisor's sign.
    IMod "imod" 2 Same Signed -> Signed;
    UMod "umod" 2 Same Unsigned -> Unsigned;
    IMin "imin" 2 Same Signed -> Signed;
    IMax "imax" 2 Same Signed -> Signed;
    UMin "umin" 2 Same Unsigned -> Unsigned;
    UMax "umax" 2 Same Unsigned -> Unsigned;
    IAddSat "iadd_sat" 2 Same Signed -> Signed;
    UAddSat "uadd_sat" 2 Same Unsigned -> Unsigned;

    And "and" 2 Same Bits -> Bits;
    Or "or" 2 Same Bits -> Bits;
    Xor "xor" 2 Same Bits -> Bits;
    Not "not" 1 Same Bits -> Bits;
    /// As in the other shifts, the count has 32 bits and wraps at the first operand's width.
    Shl "shl" 2 Same Bits -> Bits;
    IShr "ishr" 2 Same Signed -> Signed;
    UShr "ushr" 2 Same Unsigned -> Unsigned;
    BitCount "bit_count" 1 Word Unsigned -> Signed;
    /// Like the other searches, gives -1 when there is no such bit.
    FindLsb "find_lsb" 1 Word Bits -> Signed;
    IFindMsb "ifind_msb" 1 Word Signed -> Signed;
    UFindMsb "ufind_msb" 1 Word Unsigned -> Signed;
    BitReverse "bit_reverse" 1 Same Bits -> Bits;
    /// Takes a value, then a 32-bit offset and count. The count may be zero, or the whole width.
    IBitExtract "ibit_extract" 3 Same Signed -> Signed;
    UBitExtract "ubit_extract" 3 Same Unsigned -> Unsigned;
    /// Takes a base and the bits to insert, then a 32-bit offset and count.
    BitInsert "bit_insert" 4 Same Bits -> Bits;
    /// Extends the byte or 16-bit word that a constant 32-bit index picks.
    ExtractI8 "extract_i8" 2 Same Bits -> Signed;
    ExtractU8 "extract_u8" 2 Same Bits -> Unsigned;
    ExtractI16 "extract_i16" 2 Same Bits -> Signed;
    ExtractU16 "extract_u16" 2 Same Bits -> Unsigned;
    /// Takes the low half, then the high half.
    Join "join" 2 Doubled Bits -> Bits;
    Low "low" 1 Halved Bits -> Bits;
    High "high" 1 Halved Bits -> Bits;

    F2F "f2f" 1 Converted Float -> Float;
    F2I "f2i" 1 Converted Float -> Signed;
    F2U "f2u" 1 Converted Float -> Unsigned;
    I2F "i2f" 1 Converted Signed -> Float;
    U2F "u2f" 1 Converted Unsigned -> Float;
    I2I "i2i" 1 Converted Signed -> Signed;
    U2U "u2u" 1 Converted Unsigned -> Unsigned;
    B2F "b2f" 1 Converted Bits -> Float;
    B2I "b2i" 1 Converted Bits -> Unsigned;
}

impl Alu {
    /// Whether the first two operands can change places.
    pub const fn commutes(self) -> bool {
        use Alu::*;
        matches!(self, FAdd | FMul | FFma | FMin | FMax | FDot | FEq | FNe | IEq | INe | And | Or | Xor)
            || matches!(self, IAdd | IMul | IMulHigh | UMulHigh | IMulWide | UMulWide | IAddSat | UAddSat)
            || matches!(self, IMin | IMax | UMin | UMax)
    }

    /// The width of an operand that does not follow the others.
    pub const fn fixed_bits(self, operand: usize) -> Option<u8> {
        use Alu::*;
        match (self, operand) {
            (Select | B2F | B2I | All | Any, 0) => Some(1),
            (Shl | IShr | UShr | ExtractI8 | ExtractU8 | ExtractI16 | ExtractU16, 1)
            | (IBitExtract | UBitExtract, 1 | 2)
            | (BitInsert, 2 | 3) => Some(32),
            _ => None,
        }
    }
}
