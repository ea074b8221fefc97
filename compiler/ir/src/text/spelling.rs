//! How each operation, type and declaration is spelled. The parser inverts these by trying every candidate.

use std::fmt::Debug;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{
    Access, Alu, Atomic, Axis, Barrier, Dimension, ImageType, InterpolateAt, Kind, Op, ResourceKind, Space, Subgroup,
    Texture, TextureKind, Type,
};

pub const KINDS: [Kind; 4] = [Kind::Float, Kind::Int, Kind::Uint, Kind::Bool];
pub const INTERPOLATE_AT: [InterpolateAt; 3] = [InterpolateAt::Centroid, InterpolateAt::Sample, InterpolateAt::Offset];

/// The labels of a texture instruction's optional operands, by their bit in [`Texture::present`].
pub const TEXTURE_OPERANDS: [&str; 8] = ["sampler", "at", "lod", "ddx", "ddy", "offset", "reference", "sample"];

/// A variant's name in snake case, with any payload after a dot.
pub fn word(variant: impl Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars().filter(|letter| !") ".contains(*letter)) {
        if letter.is_uppercase() && word.ends_with(|last: char| last.is_lowercase()) && !is_prefix(&word) {
            word.push('_');
        }
        word.push(if "(,".contains(letter) { '.' } else { letter.to_ascii_lowercase() });
    }
    word
}

/// Whether the last word so far is one letter, like the `i` of `imin`.
fn is_prefix(word: &str) -> bool {
    word.rsplit(['.', '_']).next().is_some_and(|last| last.len() == 1)
}

pub fn ty(ty: Type) -> String {
    match ty {
        Type::HANDLE => "handle".into(),
        Type { bits, lanes: 1 } => format!("b{bits}"),
        Type { bits, lanes } => format!("b{bits}x{lanes}"),
    }
}

pub fn lanes(picks: impl Iterator<Item = u8>) -> String {
    picks.map(|pick| char::from(b"xyzw"[usize::from(pick)])).collect()
}

fn suffix(is_present: bool, suffix: &str) -> &str {
    if is_present { suffix } else { "" }
}

fn image(image: ImageType) -> String {
    let (array, samples) = (suffix(image.arrayed, ".array"), suffix(image.multisampled, ".ms"));
    format!("{}{array}{samples}.{}", word(image.dimension), word(image.kind))
}

fn access(access: Access) -> String {
    let (constant, coherent) = (suffix(access.constant, ".constant"), suffix(access.coherent, ".coherent"));
    let speculable = suffix(access.speculable, ".speculable");
    format!("{}.align{}{constant}{coherent}{speculable}", word(access.space), access.align)
}

/// Leaves out what the printer writes as an operand or a number: variables, resources, callees and indices.
pub fn mnemonic(op: Op) -> String {
    match op {
        Op::Alu(op) => op.name().into(),
        Op::Param(_) | Op::Call(_) | Op::Result(_) | Op::Load(_) | Op::Store(..) | Op::LoadFramebuffer(_) => head(op),
        Op::Resource(_) => head(op),
        Op::Interpolate(_, at) => format!("interpolate.{}", word(at)),
        Op::Read(how) | Op::Write(how) => format!("{}.{}", head(op), access(how)),
        Op::Barrier(barrier) => {
            barrier.iter_names().fold(head(op), |text, (name, _)| format!("{text}.{}", name.to_lowercase()))
        }
        Op::Texture(texture) => format!("texture.{}.{}", word(texture.kind), image(texture.image)),
        Op::ImageRead(ty) | Op::ImageWrite(ty) | Op::ImageSize(ty) => format!("{}.{}", head(op), image(ty)),
        Op::ImageAtomic(ty, atomic) => format!("image_atomic.{}.{}", word(atomic), image(ty)),
        Op::Derivative { axis, fine } => format!("dd{}{}", word(axis), suffix(fine, ".fine")),
        _ => word(op),
    }
}

fn head(variant: impl Debug) -> String {
    word(variant).split(['.', '{']).next().unwrap_or_default().into()
}

/// Leaves out sizes and formats, which the printer writes as attributes.
pub fn resource_kind(kind: ResourceKind) -> String {
    match kind {
        ResourceKind::Texture { image: ty, combined } => {
            format!("texture.{}{}", image(ty), suffix(combined, ".combined"))
        }
        ResourceKind::Image { image: ty, .. } => format!("image.{}", image(ty)),
        _ => head(kind),
    }
}

pub fn image_types() -> impl Iterator<Item = ImageType> {
    use Dimension::*;
    let shapes = [D1, D2, D3, Cube, Rect, Buffer].into_iter().flat_map(|dimension| KINDS.map(|kind| (dimension, kind)));
    shapes.flat_map(|(dimension, kind)| {
        (0..4).map(move |bits| ImageType { dimension, kind, arrayed: bits & 1 != 0, multisampled: bits & 2 != 0 })
    })
}

/// Every operation that its mnemonic describes whole. A texture's `present` bits follow from its operands' labels.
pub static BY_MNEMONIC: LazyLock<FxHashMap<String, Op>> = LazyLock::new(|| {
    let mut ops = vec![Op::Vec, Op::Phi, Op::Break, Op::Continue, Op::Return, Op::BufferSize];
    ops.extend([Op::Discard, Op::Demote, Op::IsHelper]);
    ops.extend((0..4).flat_map(|stream| [Op::EmitVertex(stream), Op::EndPrimitive(stream)]));
    ops.extend(Alu::ALL.iter().map(|&op| Op::Alu(op)));
    ops.extend((0..=Barrier::all().bits()).filter_map(Barrier::from_bits).map(Op::Barrier));
    ops.extend([Axis::X, Axis::Y].iter().flat_map(|&axis| [false, true].map(|fine| Op::Derivative { axis, fine })));
    ops.extend(subgroup_operations().map(Op::Subgroup));
    for space in [Space::Uniform, Space::Storage, Space::Global, Space::Shared, Space::Scratch] {
        ops.extend(ATOMICS.map(|atomic| Op::Atomic(space, atomic)));
        for (power, bits) in (0..8).flat_map(|power| (0..8).map(move |bits| (power, bits))) {
            let [constant, coherent, speculable] = [1, 2, 4].map(|bit| bits & bit != 0);
            let access = Access { space, align: 1 << power, constant, coherent, speculable };
            ops.extend([Op::Read(access), Op::Write(access)]);
        }
    }
    for image in image_types() {
        ops.extend([Op::ImageRead(image), Op::ImageWrite(image), Op::ImageSize(image)]);
        ops.extend(ATOMICS.map(|atomic| Op::ImageAtomic(image, atomic)));
        ops.extend(texture_kinds().map(|kind| Op::Texture(Texture { kind, image, present: 0 })));
    }
    ops.into_iter().map(|op| (mnemonic(op), op)).collect()
});

const ATOMICS: [Atomic; 10] = {
    use Atomic::*;
    [Add, IMin, IMax, UMin, UMax, And, Or, Xor, Exchange, CompareSwap]
};

fn texture_kinds() -> impl Iterator<Item = TextureKind> {
    use TextureKind::*;
    [Sample, SampleBias, SampleLod, SampleGrad, Fetch, Size, Levels, Samples, QueryLod]
        .into_iter()
        .chain((0..4).map(Gather))
}

fn subgroup_operations() -> impl Iterator<Item = Subgroup> {
    use Subgroup::*;
    let combining = Alu::ALL.iter().filter(|op| op.commutes()).flat_map(|&op| {
        [0, 1, 2, 4, 8, 16, 32, 64, 128]
            .map(|cluster| Reduce(op, cluster))
            .into_iter()
            .chain([InclusiveScan(op), ExclusiveScan(op)])
    });
    let moving = [BroadcastFirst, Broadcast, Shuffle, ShuffleXor, ShuffleUp, ShuffleDown, QuadBroadcast];
    [Elect, All, Any, Ballot].into_iter().chain(moving).chain((1..4).map(QuadSwap)).chain(combining)
}
