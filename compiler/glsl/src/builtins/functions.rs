//! The built-in functions other than those of textures and images: their signatures, and what each becomes.

use spillscope_front::{common, geometry, integer, matrix, packing, transcendental};
use spillscope_glsl_syntax::Extension::*;
use spillscope_ir::{Alu, Atomic, Axis, Barrier, Builder, InterpolateAt, Kind, Op, Subgroup, Value, Values};

use self::Expansion::*;
use super::by_name;
use super::shape::Shape;
use crate::Language;
use crate::gate::{self, ALWAYS, Gate, INT64, INTEGERS, NEVER, SIZED_TYPES, Stages, V120, V130, only, since};
use crate::lower::subgroup;
use crate::types::Scalar;

/// A set of component types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalars(u16);

impl Scalars {
    const fn of(mut scalars: &[Scalar]) -> Self {
        let mut bits = 0;
        while let [first, rest @ ..] = scalars {
            bits |= 1 << *first as u16;
            scalars = rest;
        }
        Self(bits)
    }

    const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn contains(self, scalar: Scalar) -> bool {
        self.0 >> scalar as u16 & 1 == 1
    }

    /// Those that a language can compute with.
    pub fn within(self, language: &Language) -> impl Iterator<Item = Scalar> {
        Scalar::ALL.into_iter().filter(move |&scalar| {
            self.contains(scalar)
                && language.allows(match scalar {
                    Scalar::Bool | Scalar::I32 | Scalar::F32 => &ALWAYS,
                    Scalar::U32 => &INTEGERS,
                    Scalar::I64 | Scalar::U64 => &INT64,
                    Scalar::F64 => &gate::DOUBLES,
                    _ => &SIZED_TYPES,
                })
        })
    }
}

const F32: Scalars = Scalars::of(&[Scalar::F32]);
/// For a signature with no generic type.
const FIXED: Scalars = F32;
const SINGLE: Scalars = Scalars::of(&[Scalar::F32, Scalar::F16]);
const FLOAT: Scalars = Scalars::of(&[Scalar::F32, Scalar::F16, Scalar::F64]);
const SIGNED: Scalars = Scalars::of(&[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64]);
const INTEGER: Scalars = SIGNED.and(Scalars::of(&[Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64]));
const WORD: Scalars = Scalars::of(&[Scalar::I32, Scalar::U32]);
const LONG: Scalars = Scalars::of(&[Scalar::I64, Scalar::U64]);
const BOOL: Scalars = Scalars::of(&[Scalar::Bool]);
const BITS: Scalars = INTEGER.and(BOOL);
const NUMBER: Scalars = FLOAT.and(INTEGER);
const ANY: Scalars = NUMBER.and(BOOL);

/// How the slots of the arguments become those of the result, and then of any `out` parameters.
#[derive(Clone, Copy, Debug)]
pub enum Expansion {
    Plain(Alu),
    /// For floats, for signed integers, and for the rest.
    ByKind([Alu; 3]),
    /// The same, with the operands swapped.
    Swapped([Alu; 3]),
    Unary(fn(&mut Builder, Value) -> Value),
    /// Given the kind of the first argument.
    Any(fn(&mut Builder, Kind, &[Value]) -> Value),
    Several(fn(&mut Builder, &[Value]) -> Values),
    /// The same bits, as the result's type.
    Bitcast,
    /// A product of integers, in 32 bits or more, and perhaps a saturating sum.
    IntegerDot,
    Derivative(Axis, bool),
    Interpolate(InterpolateAt),
    /// For signed integers, and for the rest.
    Atomically([Atomic; 2]),
    AtomicLoad,
    AtomicStore,
    Counter(fn(&mut Builder, &[Value]) -> Value),
    Fence(Barrier),
    /// With the scopes and semantics of Vulkan's memory model.
    ScopedFence,
    Across(Subgroup),
    /// A reduction or scan, from the operation for its kind.
    Scan(fn(Alu, u8) -> Subgroup, [Alu; 3]),
    /// `ftransform()`.
    FixedTransform,
    Unsupported,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub scalars: Scalars,
    pub shape: Shape,
    pub gate: &'static Gate,
    pub expansion: Expansion,
    /// The result is `highp`, whatever the arguments.
    pub is_highp: bool,
    /// The result depends only on the arguments, so constants give a constant.
    pub is_pure: bool,
}

const fn row(scalars: Scalars, shape: &'static str, gate: &'static Gate, expansion: Expansion) -> Row {
    let is_pure =
        matches!(expansion, Plain(_) | ByKind(_) | Swapped(_) | Unary(_) | Any(_) | Several(_) | Bitcast | IntegerDot);
    Row { scalars, shape: Shape(shape), gate, expansion, is_highp: false, is_pure }
}

const fn high(scalars: Scalars, shape: &'static str, gate: &'static Gate, expansion: Expansion) -> Row {
    Row { is_highp: true, ..row(scalars, shape, gate, expansion) }
}

/// For one that looks at other threads.
const fn varying(scalars: Scalars, shape: &'static str, gate: &'static Gate, expansion: Expansion) -> Row {
    Row { is_pure: false, ..row(scalars, shape, gate, expansion) }
}

const fn unsupported(scalars: Scalars, shape: &'static str, gate: &'static Gate) -> Row {
    row(scalars, shape, gate, Unsupported)
}

const fn each(scalars: Scalars, gate: &'static Gate, expansion: Expansion) -> [Row; 1] {
    [row(scalars, "T:T", gate, expansion)]
}

/// `min`, `max` and `clamp`, whose later parameters may be scalars.
const fn bound([same, scalar]: [&'static str; 2], expansion: Expansion) -> [Row; 4] {
    [
        row(FLOAT, same, &ALWAYS, expansion),
        row(FLOAT, scalar, &ALWAYS, expansion),
        row(INTEGER, same, &INTEGERS, expansion),
        row(INTEGER, scalar, &INTEGERS, expansion),
    ]
}

const fn atomic(operations: [Atomic; 2]) -> [Row; 4] {
    let on_floats = if matches!(operations[0], Atomic::Exchange) { Atomically(operations) } else { Unsupported };
    [
        high(WORD, "t:&tt", &ATOMICS, Atomically(operations)),
        high(LONG, "t:&tt", &ATOMIC_INT64, Atomically(operations)),
        high(FLOAT, "t:&tt", &ATOMIC_FLOAT, on_floats),
        high(WORD.and(LONG), "t:&tt=i=i=i", &SCOPES, Atomically(operations)),
    ]
}

const fn counter(shape: &'static str, expand: fn(&mut Builder, &[Value]) -> Value) -> [Row; 1] {
    let gate = if shape.len() > "u:a".len() { &COUNTER_OPERATIONS } else { &gate::ATOMIC_COUNTERS };
    [high(FIXED, shape, gate, Counter(expand))]
}

/// Takes a counter's two slots, then the operands.
fn count(b: &mut Builder, operation: Atomic, slots: &[Value]) -> Value {
    b.emit(Op::Atomic(spillscope_ir::Space::Storage, operation), spillscope_ir::Type::WORD, slots)
}

fn count_by(b: &mut Builder, counter: &[Value], step: i32) -> Value {
    let step = b.word(step as u32);
    count(b, Atomic::Add, &[counter[0], counter[1], step])
}

const fn fence(gate: &'static Gate, orders: &[Barrier]) -> [Row; 1] {
    let (mut all, mut rest) = (Barrier::empty(), orders);
    while let [first, others @ ..] = rest {
        (all, rest) = (all.union(*first), others);
    }
    [row(FIXED, "_:", gate, Fence(all))]
}

const fn scan(scalars: Scalars, form: fn(Alu, u8) -> Subgroup, operations: [Alu; 3]) -> [Row; 1] {
    [row(scalars, "T:T", &ARITHMETIC, Scan(form, operations))]
}

const fn clustered(scalars: Scalars, operations: [Alu; 3]) -> [Row; 1] {
    [row(scalars, "T:T=u", &CLUSTERED, Scan(Subgroup::Reduce, operations))]
}

fn inclusive(operation: Alu, _: u8) -> Subgroup {
    Subgroup::InclusiveScan(operation)
}

fn exclusive(operation: Alu, _: u8) -> Subgroup {
    Subgroup::ExclusiveScan(operation)
}

fn pair((first, second): (Value, Value)) -> Values {
    Values::from_slice(&[first, second])
}

fn median(b: &mut Builder, kind: Kind, args: &[Value]) -> Value {
    let (low, high) = (common::min(b, kind, args[0], args[1]), common::max(b, kind, args[0], args[1]));
    common::clamp(b, kind, args[2], low, high)
}

const ADD: [Alu; 3] = [Alu::FAdd, Alu::IAdd, Alu::IAdd];
const MUL: [Alu; 3] = [Alu::FMul, Alu::IMul, Alu::IMul];
const MIN: [Alu; 3] = [Alu::FMin, Alu::IMin, Alu::UMin];
const MAX: [Alu; 3] = [Alu::FMax, Alu::IMax, Alu::UMax];
pub const LESS: [Alu; 3] = [Alu::FLt, Alu::ILt, Alu::ULt];
pub const AT_LEAST: [Alu; 3] = [Alu::FGe, Alu::IGe, Alu::UGe];
pub const EQUAL: [Alu; 3] = [Alu::FEq, Alu::IEq, Alu::IEq];
pub const UNEQUAL: [Alu; 3] = [Alu::FNe, Alu::INe, Alu::INe];
const ABS: Expansion = ByKind([Alu::FAbs, Alu::IAbs, Alu::IAbs]);
const SIGN: Expansion = ByKind([Alu::FSign, Alu::ISign, Alu::ISign]);
const CHOOSE: Expansion = Any(|b, _, a| b.select(a[2], a[1], a[0]));
const STEP: Expansion = Any(|b, _, a| common::step(b, a[0], a[1]));
const SMOOTHSTEP: Expansion = Any(|b, _, a| common::smoothstep(b, a[0], a[1], a[2]));
const MEMORY: Barrier = Barrier::SHARED.union(Barrier::BUFFERS).union(Barrier::IMAGES);

const SHADER4: Gate = only(&[EXT_gpu_shader4]);
const FIXED_FUNCTION: Gate = gate::COMPATIBILITY.within(Stages::VERTEX);
const V150: Gate = since(150, 300);
const V140: Gate = since(140, 300);
const DEMOTE: Gate = only(&[EXT_demote_to_helper_invocation]).fragment();
const BIT_ENCODING: Gate = since(330, 300).or(&[ARB_shader_bit_encoding, ARB_gpu_shader5]);
const BIT_FIELDS: Gate = since(400, 310).or(&[ARB_gpu_shader5, MESA_shader_integer_functions]);
const INTEGER_MIX: Gate = since(450, 310).or(&[EXT_shader_integer_mix, ARB_ES3_1_compatibility, ARB_gpu_shader_int64]);
const FMA: Gate = gate::GPU_SHADER5.or(&[ARB_gpu_shader5, EXT_gpu_shader5, OES_gpu_shader5, ARB_gpu_shader_fp64]);
const EXPONENTS: Gate = BIT_FIELDS.or(&[ARB_gpu_shader5, MESA_shader_integer_functions, ARB_gpu_shader_fp64]);
const PACK_UNORM: Gate = since(400, 300).or(&[ARB_shading_language_packing, ARB_gpu_shader5]);
const PACK_16: Gate = since(420, 300).or(&[ARB_shading_language_packing]);
const PACK_8: Gate = since(400, 310).or(&[ARB_shading_language_packing, ARB_gpu_shader5]);
const DERIVATIVES: Gate = since(0, 300).or(&[OES_standard_derivatives]).fragment();
const DERIVATIVE_CONTROL: Gate = since(450, NEVER).or(&[ARB_derivative_control]).fragment();
const INTERPOLATION: Gate = since(400, 320).or(&[ARB_gpu_shader5, OES_shader_multisample_interpolation]).fragment();
const ATOMICS: Gate = since(430, 310).or(&[ARB_shader_storage_buffer_object, ARB_compute_shader]);
const ATOMIC_INT64: Gate = only(&[EXT_shader_atomic_int64, NV_shader_atomic_int64]);
pub const ATOMIC_FLOAT: Gate = only(&[EXT_shader_atomic_float, EXT_shader_atomic_float2, NV_shader_atomic_float]);
const COUNTER_OPERATIONS: Gate = since(460, NEVER).or(&[ARB_shader_atomic_counter_ops]);
const SCOPES: Gate = only(&[KHR_memory_scope_semantics]);
const WORKGROUP: Gate = gate::COMPUTE.within(Stages::COMPUTE);
const PATCH_BARRIER: Gate = gate::TESSELLATION.within(Stages::TESS_CONTROL);
const FENCES: Gate =
    gate::IMAGES.or(&[ARB_shader_image_load_store, ARB_shader_storage_buffer_object, ARB_compute_shader]);
const EMIT: Gate = ALWAYS.within(Stages::GEOMETRY);
const STREAMS: Gate = since(400, NEVER).or(&[ARB_gpu_shader5]).within(Stages::GEOMETRY);
const GROUP_VOTE: Gate = since(460, NEVER).or(&[ARB_shader_group_vote, EXT_shader_group_vote]);
pub const SUBGROUPS: Gate = only(&[KHR_shader_subgroup_basic]);
const VOTE: Gate = only(&[KHR_shader_subgroup_vote]);
pub const BALLOT: Gate = only(&[KHR_shader_subgroup_ballot]);
pub const ARB_BALLOT: Gate = only(&[ARB_shader_ballot]);
const SHUFFLE: Gate = only(&[KHR_shader_subgroup_shuffle]);
const RELATIVE: Gate = only(&[KHR_shader_subgroup_shuffle_relative]);
const ARITHMETIC: Gate = only(&[KHR_shader_subgroup_arithmetic]);
const CLUSTERED: Gate = only(&[KHR_shader_subgroup_clustered]);
const ROTATE: Gate = only(&[KHR_shader_subgroup_rotate]);
const QUAD: Gate = only(&[KHR_shader_subgroup_quad]);
const DOT_PRODUCTS: Gate = only(&[EXT_integer_dot_product]);
const TRINARY: Gate = only(&[AMD_shader_trinary_minmax]);
const EXPECT: Gate = only(&[EXT_expect_assume]);
const INTERLOCK: Gate = only(&[ARB_fragment_shader_interlock, NV_fragment_shader_interlock]).fragment();
const CLOCK: Gate = only(&[ARB_shader_clock, EXT_shader_realtime_clock]);

by_name! { [Row];
    "radians" => each(SINGLE, &ALWAYS, Unary(transcendental::radians)),
    "degrees" => each(SINGLE, &ALWAYS, Unary(transcendental::degrees)),
    "sin" => each(SINGLE, &ALWAYS, Plain(Alu::FSin)),
    "cos" => each(SINGLE, &ALWAYS, Plain(Alu::FCos)),
    "tan" => each(SINGLE, &ALWAYS, Unary(transcendental::tan)),
    "asin" => each(SINGLE, &ALWAYS, Unary(transcendental::asin)),
    "acos" => each(SINGLE, &ALWAYS, Unary(transcendental::acos)),
    "atan" => [
        row(SINGLE, "T:TT", &ALWAYS, Any(|b, _, a| transcendental::atan2(b, a[0], a[1]))),
        row(SINGLE, "T:T", &ALWAYS, Unary(transcendental::atan)),
    ],
    "sinh" => each(SINGLE, &V130, Unary(transcendental::sinh)),
    "cosh" => each(SINGLE, &V130, Unary(transcendental::cosh)),
    "tanh" => each(SINGLE, &V130, Unary(transcendental::tanh)),
    "asinh" => each(SINGLE, &V130, Unary(transcendental::asinh)),
    "acosh" => each(SINGLE, &V130, Unary(transcendental::acosh)),
    "atanh" => each(SINGLE, &V130, Unary(transcendental::atanh)),
    "pow" => [row(SINGLE, "T:TT", &ALWAYS, Plain(Alu::FPow))],
    "exp" => each(SINGLE, &ALWAYS, Unary(transcendental::exp)),
    "log" => each(SINGLE, &ALWAYS, Unary(transcendental::log)),
    "exp2" => each(SINGLE, &ALWAYS, Plain(Alu::FExp2)),
    "log2" => each(SINGLE, &ALWAYS, Plain(Alu::FLog2)),
    "sqrt" => each(FLOAT, &ALWAYS, Plain(Alu::FSqrt)),
    "inversesqrt" => each(FLOAT, &ALWAYS, Plain(Alu::FRsq)),

    "abs" => [row(FLOAT, "T:T", &ALWAYS, ABS), row(SIGNED, "T:T", &INTEGERS, ABS)],
    "sign" => [row(FLOAT, "T:T", &ALWAYS, SIGN), row(SIGNED, "T:T", &INTEGERS, SIGN)],
    "floor" => each(FLOAT, &ALWAYS, Plain(Alu::FFloor)),
    "ceil" => each(FLOAT, &ALWAYS, Plain(Alu::FCeil)),
    "trunc" => each(FLOAT, &V130, Plain(Alu::FTrunc)),
    "truncate" => each(F32, &SHADER4, Plain(Alu::FTrunc)),
    "round" | "roundEven" => each(FLOAT, &INTEGERS, Plain(Alu::FRoundEven)),
    "fract" => each(FLOAT, &ALWAYS, Plain(Alu::FFract)),
    "mod" => [row(FLOAT, "T:TT", &ALWAYS, Plain(Alu::FMod)), row(FLOAT, "V:Vt", &ALWAYS, Plain(Alu::FMod))],
    "modf" => [row(FLOAT, "T:T>T", &V130, Several(|b, a| pair(common::modf(b, a[0]))))],
    "min" => bound(["T:TT", "V:Vt"], ByKind(MIN)),
    "max" => bound(["T:TT", "V:Vt"], ByKind(MAX)),
    "clamp" => bound(["T:TTT", "V:Vtt"], Any(|b, kind, a| common::clamp(b, kind, a[0], a[1], a[2]))),
    "min3" => [row(NUMBER, "T:TTT", &TRINARY, Any(|b, kind, a| {
        a[1..].iter().fold(a[0], |least, &next| common::min(b, kind, least, next))
    }))],
    "max3" => [row(NUMBER, "T:TTT", &TRINARY, Any(|b, kind, a| {
        a[1..].iter().fold(a[0], |most, &next| common::max(b, kind, most, next))
    }))],
    "mid3" => [row(NUMBER, "T:TTT", &TRINARY, Any(median))],
    "mix" => [
        row(FLOAT, "T:TTT", &ALWAYS, Plain(Alu::FMix)),
        row(FLOAT, "V:VVt", &ALWAYS, Plain(Alu::FMix)),
        row(FLOAT, "T:TTB", &V130, CHOOSE),
        row(BITS, "T:TTB", &INTEGER_MIX, CHOOSE),
    ],
    "step" => [row(FLOAT, "T:TT", &ALWAYS, STEP), row(FLOAT, "V:tV", &ALWAYS, STEP)],
    "smoothstep" => [row(FLOAT, "T:TTT", &ALWAYS, SMOOTHSTEP), row(FLOAT, "V:ttV", &ALWAYS, SMOOTHSTEP)],
    "isnan" => [row(FLOAT, "B:T", &V130, Unary(common::is_nan))],
    "isinf" => [row(FLOAT, "B:T", &V130, Unary(common::is_infinite))],
    "fma" => [row(FLOAT, "T:TTT", &FMA, Plain(Alu::FFma))],
    "frexp" => [high(FLOAT, "T:T>I", &EXPONENTS, Several(|b, a| pair(common::frexp(b, a[0]))))],
    "ldexp" => [high(FLOAT, "T:TI", &EXPONENTS, Any(|b, _, a| common::ldexp(b, a[0], a[1])))],

    "floatBitsToInt" => [high(FIXED, "I:F", &BIT_ENCODING, Bitcast)],
    "floatBitsToUint" => [high(FIXED, "U:F", &BIT_ENCODING, Bitcast)],
    "intBitsToFloat" => [high(FIXED, "F:I", &BIT_ENCODING, Bitcast)],
    "uintBitsToFloat" => [high(FIXED, "F:U", &BIT_ENCODING, Bitcast)],
    "doubleBitsToInt64" => [high(FIXED, "L:D", &INT64, Bitcast)],
    "doubleBitsToUint64" => [high(FIXED, "Q:D", &INT64, Bitcast)],
    "int64BitsToDouble" => [high(FIXED, "D:L", &INT64, Bitcast)],
    "uint64BitsToDouble" => [high(FIXED, "D:Q", &INT64, Bitcast)],
    "halfBitsToInt16" | "float16BitsToInt16" => [high(FIXED, "S:H", &SIZED_TYPES, Bitcast)],
    "halfBitsToUint16" | "float16BitsToUint16" => [high(FIXED, "W:H", &SIZED_TYPES, Bitcast)],
    "int16BitsToHalf" | "int16BitsToFloat16" => [high(FIXED, "H:S", &SIZED_TYPES, Bitcast)],
    "uint16BitsToHalf" | "uint16BitsToFloat16" => [high(FIXED, "H:W", &SIZED_TYPES, Bitcast)],
    "packDouble2x32" => [high(FIXED, "d:u2", &gate::DOUBLES, Bitcast)],
    "unpackDouble2x32" => [high(FIXED, "u2:d", &gate::DOUBLES, Bitcast)],
    "packInt2x32" => [high(FIXED, "l:i2", &INT64, Bitcast)],
    "packUint2x32" => [high(FIXED, "q:u2", &INT64, Bitcast)],
    "unpackInt2x32" => [high(FIXED, "i2:l", &INT64, Bitcast)],
    "unpackUint2x32" => [high(FIXED, "u2:q", &INT64, Bitcast)],
    "packFloat2x16" => [high(FIXED, "u:h2", &SIZED_TYPES, Bitcast)],
    "unpackFloat2x16" => [high(FIXED, "h2:u", &SIZED_TYPES, Bitcast)],
    "packInt2x16" => [high(FIXED, "i:s2", &SIZED_TYPES, Bitcast)],
    "packUint2x16" => [high(FIXED, "u:w2", &SIZED_TYPES, Bitcast)],
    "packInt4x16" => [high(FIXED, "l:s4", &SIZED_TYPES, Bitcast)],
    "packUint4x16" => [high(FIXED, "q:w4", &SIZED_TYPES, Bitcast)],
    "unpackInt2x16" => [high(FIXED, "s2:i", &SIZED_TYPES, Bitcast)],
    "unpackUint2x16" => [high(FIXED, "w2:u", &SIZED_TYPES, Bitcast)],
    "unpackInt4x16" => [high(FIXED, "s4:l", &SIZED_TYPES, Bitcast)],
    "unpackUint4x16" => [high(FIXED, "w4:q", &SIZED_TYPES, Bitcast)],
    "pack16" => bitcasts(["s:k2", "w:y2"]),
    "pack32" => bitcasts(["i:k4", "u:y4", "i:s2", "u:w2"]),
    "pack64" => bitcasts(["l:s4", "q:w4", "l:i2", "q:u2"]),
    "unpack8" => bitcasts(["k2:s", "y2:w", "k4:i", "y4:u"]),
    "unpack16" => bitcasts(["s2:i", "w2:u", "s4:l", "w4:q"]),
    "unpack32" => bitcasts(["i2:l", "u2:q"]),
    "packHalf2x16" => [high(FIXED, "u:f2", &PACK_16, Unary(packing::pack_half))],
    "unpackHalf2x16" => [high(FIXED, "f2:u", &PACK_16, Unary(packing::unpack_half))],
    "packUnorm2x16" => [high(FIXED, "u:f2", &PACK_UNORM, Unary(|b, x| packing::pack_normalised(b, x, false)))],
    "packSnorm2x16" => [high(FIXED, "u:f2", &PACK_16, Unary(|b, x| packing::pack_normalised(b, x, true)))],
    "packUnorm4x8" => [high(FIXED, "u:f4", &PACK_8, Unary(|b, x| packing::pack_normalised(b, x, false)))],
    "packSnorm4x8" => [high(FIXED, "u:f4", &PACK_8, Unary(|b, x| packing::pack_normalised(b, x, true)))],
    "unpackUnorm2x16" => [high(FIXED, "f2:u", &PACK_UNORM, Unary(|b, x| packing::unpack_normalised(b, x, 2, false)))],
    "unpackSnorm2x16" => [high(FIXED, "f2:u", &PACK_16, Unary(|b, x| packing::unpack_normalised(b, x, 2, true)))],
    "unpackUnorm4x8" => [high(FIXED, "f4:u", &PACK_8, Unary(|b, x| packing::unpack_normalised(b, x, 4, false)))],
    "unpackSnorm4x8" => [high(FIXED, "f4:u", &PACK_8, Unary(|b, x| packing::unpack_normalised(b, x, 4, true)))],

    "length" => [row(FLOAT, "t:T", &ALWAYS, Unary(geometry::length))],
    "distance" => [row(FLOAT, "t:TT", &ALWAYS, Any(|b, _, a| geometry::distance(b, a[0], a[1])))],
    "dot" => [row(FLOAT, "t:TT", &ALWAYS, Plain(Alu::FDot))],
    "cross" => [row(FLOAT, "t3:t3t3", &ALWAYS, Any(|b, _, a| geometry::cross(b, a[0], a[1])))],
    "normalize" => each(FLOAT, &ALWAYS, Unary(geometry::normalize)),
    "faceforward" => [row(FLOAT, "T:TTT", &ALWAYS, Any(|b, _, a| geometry::face_forward(b, a[0], a[1], a[2])))],
    "reflect" => [row(FLOAT, "T:TT", &ALWAYS, Any(|b, _, a| geometry::reflect(b, a[0], a[1])))],
    "refract" => [row(FLOAT, "T:TTt", &ALWAYS, Any(|b, _, a| geometry::refract(b, a[0], a[1], a[2])))],
    "ftransform" => [row(FIXED, "f4:", &FIXED_FUNCTION, FixedTransform)],

    "matrixCompMult" => [row(FLOAT, "M:MM", &ALWAYS, Several(|b, a| {
        a.iter().zip(&a[a.len() / 2..]).map(|(&left, &right)| b.fmul(left, right)).collect()
    }))],
    "outerProduct" => [row(FLOAT, "M:RC", &V120, Several(|b, a| matrix::outer_product(b, a[0], a[1])))],
    "transpose" => [row(FLOAT, "N:M", &V120, Several(matrix::transpose))],
    "determinant" => [row(FLOAT, "t:E", &V150, Any(|b, _, a| matrix::determinant(b, a)))],
    "inverse" => [row(FLOAT, "E:E", &V140, Several(matrix::inverse))],

    "lessThan" => [row(NUMBER, "B:VV", &ALWAYS, ByKind(LESS))],
    "lessThanEqual" => [row(NUMBER, "B:VV", &ALWAYS, Swapped(AT_LEAST))],
    "greaterThan" => [row(NUMBER, "B:VV", &ALWAYS, Swapped(LESS))],
    "greaterThanEqual" => [row(NUMBER, "B:VV", &ALWAYS, ByKind(AT_LEAST))],
    "equal" => [row(ANY, "B:VV", &ALWAYS, ByKind(EQUAL))],
    "notEqual" => [row(ANY, "B:VV", &ALWAYS, ByKind(UNEQUAL))],
    "any" => [row(BOOL, "b:V", &ALWAYS, Plain(Alu::Any))],
    "all" => [row(BOOL, "b:V", &ALWAYS, Plain(Alu::All))],
    "not" => [row(BOOL, "V:V", &ALWAYS, Plain(Alu::Not))],

    "uaddCarry" => [high(FIXED, "U:UU>U", &BIT_FIELDS, Several(|b, a| pair(integer::add_with_carry(b, a[0], a[1]))))],
    "usubBorrow" => [high(FIXED, "U:UU>U", &BIT_FIELDS, Several(|b, a| {
        pair(integer::subtract_with_borrow(b, a[0], a[1]))
    }))],
    "umulExtended" => [high(FIXED, "_:UU>U>U", &BIT_FIELDS, Several(|b, a| {
        pair(integer::multiply_extended(b, a[0], a[1], false))
    }))],
    "imulExtended" => [high(FIXED, "_:II>I>I", &BIT_FIELDS, Several(|b, a| {
        pair(integer::multiply_extended(b, a[0], a[1], true))
    }))],
    "bitfieldExtract" => [high(WORD, "T:Tii", &BIT_FIELDS, ByKind([Alu::IBitExtract, Alu::IBitExtract, Alu::UBitExtract]))],
    "bitfieldInsert" => [high(WORD, "T:TTii", &BIT_FIELDS, Plain(Alu::BitInsert))],
    "bitfieldReverse" => [high(WORD, "T:T", &BIT_FIELDS, Plain(Alu::BitReverse))],
    "bitCount" => [high(INTEGER, "I:T", &BIT_FIELDS, Plain(Alu::BitCount))],
    "findLSB" => [high(INTEGER, "I:T", &BIT_FIELDS, Plain(Alu::FindLsb))],
    "findMSB" => [high(INTEGER, "I:T", &BIT_FIELDS, ByKind([Alu::IFindMsb, Alu::IFindMsb, Alu::UFindMsb]))],
    "dotEXT" => dots([
        "i:II", "u:UU", "i:IU", "i:UI", "i:KK", "u:YY", "i:KY", "i:YK", "i:SS", "u:WW", "i:SW", "i:WS", "l:LL", "q:QQ",
        "l:LQ", "l:QL",
    ]),
    "dotAccSatEXT" => dots([
        "i:IIi", "u:UUu", "i:IUi", "i:UIi", "i:KKi", "u:YYu", "i:KYi", "i:YKi", "i:SSi", "u:WWu", "i:SWi", "i:WSi",
    ]),
    "dotPacked4x8EXT" => dots(["i:ii", "u:uu", "i:iu", "i:ui"]),
    "dotPacked4x8AccSatEXT" => dots(["i:iii", "u:uuu", "i:iui", "i:uii"]),
    "expectEXT" => [row(BITS, "T:TT", &EXPECT, Any(|_, _, a| a[0]))],
    "assumeEXT" => [row(FIXED, "_:b", &EXPECT, Several(|_, _| Values::new()))],

    "dFdx" => each(SINGLE, &DERIVATIVES, Derivative(Axis::X, false)),
    "dFdy" => each(SINGLE, &DERIVATIVES, Derivative(Axis::Y, false)),
    "dFdxCoarse" => each(SINGLE, &DERIVATIVE_CONTROL, Derivative(Axis::X, false)),
    "dFdyCoarse" => each(SINGLE, &DERIVATIVE_CONTROL, Derivative(Axis::Y, false)),
    "dFdxFine" => each(SINGLE, &DERIVATIVE_CONTROL, Derivative(Axis::X, true)),
    "dFdyFine" => each(SINGLE, &DERIVATIVE_CONTROL, Derivative(Axis::Y, true)),
    "fwidth" => [varying(SINGLE, "T:T", &DERIVATIVES, Unary(|b, x| common::fwidth(b, x, false)))],
    "fwidthCoarse" => [varying(SINGLE, "T:T", &DERIVATIVE_CONTROL, Unary(|b, x| common::fwidth(b, x, false)))],
    "fwidthFine" => [varying(SINGLE, "T:T", &DERIVATIVE_CONTROL, Unary(|b, x| common::fwidth(b, x, true)))],
    "interpolateAtCentroid" => [row(SINGLE, "T:@T", &INTERPOLATION, Interpolate(InterpolateAt::Centroid))],
    "interpolateAtSample" => [row(SINGLE, "T:@Ti", &INTERPOLATION, Interpolate(InterpolateAt::Sample))],
    "interpolateAtOffset" => [row(SINGLE, "T:@Tf2", &INTERPOLATION, Interpolate(InterpolateAt::Offset))],
    "helperInvocationEXT" => [varying(FIXED, "b:", &DEMOTE, Any(|b, _, _| {
        b.emit(Op::IsHelper, spillscope_ir::Type::BOOL, &[])
    }))],
    "noise1" => [unsupported(F32, "f:T", &gate::DESKTOP)],
    "noise2" => [unsupported(F32, "f2:T", &gate::DESKTOP)],
    "noise3" => [unsupported(F32, "f3:T", &gate::DESKTOP)],
    "noise4" => [unsupported(F32, "f4:T", &gate::DESKTOP)],

    "atomicAdd" => atomic([Atomic::Add; 2]),
    "atomicMin" => atomic([Atomic::IMin, Atomic::UMin]),
    "atomicMax" => atomic([Atomic::IMax, Atomic::UMax]),
    "atomicAnd" => atomic([Atomic::And; 2]),
    "atomicOr" => atomic([Atomic::Or; 2]),
    "atomicXor" => atomic([Atomic::Xor; 2]),
    "atomicExchange" => atomic([Atomic::Exchange; 2]),
    "atomicCompSwap" => [
        high(WORD, "t:&ttt", &ATOMICS, Atomically([Atomic::CompareSwap; 2])),
        high(LONG, "t:&ttt", &ATOMIC_INT64, Atomically([Atomic::CompareSwap; 2])),
        high(WORD.and(LONG), "t:&ttt=i=i=i=i=i", &SCOPES, Atomically([Atomic::CompareSwap; 2])),
    ],
    "atomicLoad" => [high(NUMBER, "t:&t=i=i=i", &SCOPES, AtomicLoad)],
    "atomicStore" => [high(NUMBER, "_:&tt=i=i=i", &SCOPES, AtomicStore)],
    "atomicCounter" => counter("u:a", |b, a| count_by(b, a, 0)),
    "atomicCounterIncrement" => counter("u:a", |b, a| count_by(b, a, 1)),
    "atomicCounterDecrement" => counter("u:a", |b, a| {
        let (old, one) = (count_by(b, a, -1), b.word(1));
        b.isub(old, one)
    }),
    "atomicCounterAdd" | "atomicCounterAddARB" => counter("u:au", |b, a| count(b, Atomic::Add, a)),
    "atomicCounterSubtract" | "atomicCounterSubtractARB" => counter("u:au", |b, a| {
        let negated = b.ineg(a[2]);
        count(b, Atomic::Add, &[a[0], a[1], negated])
    }),
    "atomicCounterMin" | "atomicCounterMinARB" => counter("u:au", |b, a| count(b, Atomic::UMin, a)),
    "atomicCounterMax" | "atomicCounterMaxARB" => counter("u:au", |b, a| count(b, Atomic::UMax, a)),
    "atomicCounterAnd" | "atomicCounterAndARB" => counter("u:au", |b, a| count(b, Atomic::And, a)),
    "atomicCounterOr" | "atomicCounterOrARB" => counter("u:au", |b, a| count(b, Atomic::Or, a)),
    "atomicCounterXor" | "atomicCounterXorARB" => counter("u:au", |b, a| count(b, Atomic::Xor, a)),
    "atomicCounterExchange" | "atomicCounterExchangeARB" => counter("u:au", |b, a| count(b, Atomic::Exchange, a)),
    "atomicCounterCompSwap" | "atomicCounterCompSwapARB" => {
        counter("u:auu", |b, a| count(b, Atomic::CompareSwap, &[a[0], a[1], a[3], a[2]]))
    },

    "barrier" => [
        fence(&WORKGROUP, &[Barrier::WORKGROUP, Barrier::SHARED])[0],
        unsupported(FIXED, "_:", &PATCH_BARRIER),
    ],
    "memoryBarrier" => [fence(&FENCES, &[MEMORY, Barrier::DEVICE])[0], row(FIXED, "_:=i=i=i", &SCOPES, ScopedFence)],
    "controlBarrier" => [row(FIXED, "_:=i=i=i=i", &SCOPES, ScopedFence)],
    "memoryBarrierBuffer" | "memoryBarrierAtomicCounter" => fence(&gate::COMPUTE, &[Barrier::BUFFERS, Barrier::DEVICE]),
    "memoryBarrierImage" => fence(&gate::COMPUTE, &[Barrier::IMAGES, Barrier::DEVICE]),
    "memoryBarrierShared" => fence(&WORKGROUP, &[Barrier::SHARED]),
    "groupMemoryBarrier" => fence(&WORKGROUP, &[MEMORY]),
    "subgroupBarrier" => fence(&SUBGROUPS, &[Barrier::SUBGROUP, MEMORY]),
    "subgroupMemoryBarrier" => fence(&SUBGROUPS, &[MEMORY]),
    "subgroupMemoryBarrierBuffer" => fence(&SUBGROUPS, &[Barrier::BUFFERS]),
    "subgroupMemoryBarrierShared" => fence(&SUBGROUPS, &[Barrier::SHARED]),
    "subgroupMemoryBarrierImage" => fence(&SUBGROUPS, &[Barrier::IMAGES]),

    "subgroupElect" => [row(FIXED, "b:", &SUBGROUPS, Across(Subgroup::Elect))],
    "subgroupAll" => [row(FIXED, "b:b", &VOTE, Across(Subgroup::All))],
    "subgroupAny" => [row(FIXED, "b:b", &VOTE, Across(Subgroup::Any))],
    "subgroupAllEqual" => [varying(ANY, "b:T", &VOTE, Any(subgroup::all_equal))],
    "allInvocations" | "allInvocationsARB" | "allInvocationsEXT" => [row(FIXED, "b:b", &GROUP_VOTE, Across(Subgroup::All))],
    "anyInvocation" | "anyInvocationARB" | "anyInvocationEXT" => [row(FIXED, "b:b", &GROUP_VOTE, Across(Subgroup::Any))],
    "allInvocationsEqual" | "allInvocationsEqualARB" | "allInvocationsEqualEXT" => {
        [varying(FIXED, "b:b", &GROUP_VOTE, Any(subgroup::all_equal))]
    },
    "subgroupBallot" => [high(FIXED, "u4:b", &BALLOT, Across(Subgroup::Ballot))],
    "ballotARB" => [varying(FIXED, "q:b", &ARB_BALLOT, Unary(subgroup::wide_ballot))],
    "subgroupBroadcast" => [row(ANY, "T:Tu", &BALLOT, Across(Subgroup::Broadcast))],
    "subgroupBroadcastFirst" => each(ANY, &BALLOT, Across(Subgroup::BroadcastFirst)),
    "readInvocationARB" => [row(WORD.and(F32), "T:Tu", &ARB_BALLOT, Across(Subgroup::Broadcast))],
    "readFirstInvocationARB" => each(WORD.and(F32), &ARB_BALLOT, Across(Subgroup::BroadcastFirst)),
    "subgroupInverseBallot" => [ballot("b:u4", subgroup::own_bit)],
    "subgroupBallotBitExtract" => [ballot("b:u4u", subgroup::bit)],
    "subgroupBallotBitCount" => [ballot("u:u4", |b, _, a| subgroup::count(b, a[0], subgroup::Mask::All))],
    "subgroupBallotInclusiveBitCount" => [ballot("u:u4", |b, _, a| subgroup::count(b, a[0], subgroup::Mask::AtMost))],
    "subgroupBallotExclusiveBitCount" => [ballot("u:u4", |b, _, a| subgroup::count(b, a[0], subgroup::Mask::Below))],
    "subgroupBallotFindLSB" => [ballot("u:u4", |b, _, a| subgroup::find(b, a[0], Alu::FindLsb))],
    "subgroupBallotFindMSB" => [ballot("u:u4", |b, _, a| subgroup::find(b, a[0], Alu::UFindMsb))],
    "subgroupShuffle" => [row(ANY, "T:Tu", &SHUFFLE, Across(Subgroup::Shuffle))],
    "subgroupShuffleXor" => [row(ANY, "T:Tu", &SHUFFLE, Across(Subgroup::ShuffleXor))],
    "subgroupShuffleUp" => [row(ANY, "T:Tu", &RELATIVE, Across(Subgroup::ShuffleUp))],
    "subgroupShuffleDown" => [row(ANY, "T:Tu", &RELATIVE, Across(Subgroup::ShuffleDown))],
    "subgroupRotate" => [varying(ANY, "T:Tu", &ROTATE, Any(subgroup::rotate))],
    "subgroupClusteredRotate" => [varying(ANY, "T:Tu=u", &ROTATE, Any(subgroup::rotate))],
    "subgroupQuadBroadcast" => [row(ANY, "T:Tu", &QUAD, Across(Subgroup::QuadBroadcast))],
    "subgroupQuadSwapHorizontal" => each(ANY, &QUAD, Across(Subgroup::QuadSwap(1))),
    "subgroupQuadSwapVertical" => each(ANY, &QUAD, Across(Subgroup::QuadSwap(2))),
    "subgroupQuadSwapDiagonal" => each(ANY, &QUAD, Across(Subgroup::QuadSwap(3))),
    "subgroupAdd" => scan(NUMBER, Subgroup::Reduce, ADD),
    "subgroupMul" => scan(NUMBER, Subgroup::Reduce, MUL),
    "subgroupMin" => scan(NUMBER, Subgroup::Reduce, MIN),
    "subgroupMax" => scan(NUMBER, Subgroup::Reduce, MAX),
    "subgroupAnd" => scan(BITS, Subgroup::Reduce, [Alu::And; 3]),
    "subgroupOr" => scan(BITS, Subgroup::Reduce, [Alu::Or; 3]),
    "subgroupXor" => scan(BITS, Subgroup::Reduce, [Alu::Xor; 3]),
    "subgroupInclusiveAdd" => scan(NUMBER, inclusive, ADD),
    "subgroupInclusiveMul" => scan(NUMBER, inclusive, MUL),
    "subgroupInclusiveMin" => scan(NUMBER, inclusive, MIN),
    "subgroupInclusiveMax" => scan(NUMBER, inclusive, MAX),
    "subgroupInclusiveAnd" => scan(BITS, inclusive, [Alu::And; 3]),
    "subgroupInclusiveOr" => scan(BITS, inclusive, [Alu::Or; 3]),
    "subgroupInclusiveXor" => scan(BITS, inclusive, [Alu::Xor; 3]),
    "subgroupExclusiveAdd" => scan(NUMBER, exclusive, ADD),
    "subgroupExclusiveMul" => scan(NUMBER, exclusive, MUL),
    "subgroupExclusiveMin" => scan(NUMBER, exclusive, MIN),
    "subgroupExclusiveMax" => scan(NUMBER, exclusive, MAX),
    "subgroupExclusiveAnd" => scan(BITS, exclusive, [Alu::And; 3]),
    "subgroupExclusiveOr" => scan(BITS, exclusive, [Alu::Or; 3]),
    "subgroupExclusiveXor" => scan(BITS, exclusive, [Alu::Xor; 3]),
    "subgroupClusteredAdd" => clustered(NUMBER, ADD),
    "subgroupClusteredMul" => clustered(NUMBER, MUL),
    "subgroupClusteredMin" => clustered(NUMBER, MIN),
    "subgroupClusteredMax" => clustered(NUMBER, MAX),
    "subgroupClusteredAnd" => clustered(BITS, [Alu::And; 3]),
    "subgroupClusteredOr" => clustered(BITS, [Alu::Or; 3]),
    "subgroupClusteredXor" => clustered(BITS, [Alu::Xor; 3]),

    "EmitVertex" | "EndPrimitive" => [unsupported(FIXED, "_:", &EMIT)],
    "EmitStreamVertex" | "EndStreamPrimitive" => [unsupported(FIXED, "_:=i", &STREAMS)],
    "beginInvocationInterlockARB" | "endInvocationInterlockARB" | "beginInvocationInterlockNV"
    | "endInvocationInterlockNV" => [unsupported(FIXED, "_:", &INTERLOCK)],
    "clock2x32ARB" | "clockRealtime2x32EXT" => [unsupported(FIXED, "u2:", &CLOCK)],
    "clockARB" | "clockRealtimeEXT" => [unsupported(FIXED, "q:", &CLOCK)],
}

const fn ballot(shape: &'static str, expand: fn(&mut Builder, Kind, &[Value]) -> Value) -> Row {
    Row { is_highp: true, ..varying(FIXED, shape, &BALLOT, Any(expand)) }
}

const fn alike<const N: usize>(shapes: [&'static str; N], gate: &'static Gate, expansion: Expansion) -> [Row; N] {
    let mut rows = [high(FIXED, "", gate, expansion); N];
    let mut at = 0;
    while at < N {
        rows[at].shape = Shape(shapes[at]);
        at += 1;
    }
    rows
}

const fn bitcasts<const N: usize>(shapes: [&'static str; N]) -> [Row; N] {
    alike(shapes, &SIZED_TYPES, Bitcast)
}

const fn dots<const N: usize>(shapes: [&'static str; N]) -> [Row; N] {
    alike(shapes, &DOT_PRODUCTS, IntegerDot)
}
