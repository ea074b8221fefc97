//! Cuts a patch's domain up. It is covered by an even grid at the highest of its levels, which is what a GPU makes of
//! equal whole levels for quads and isolines, and otherwise only covers the same ground.

use spillscope_ir::{Builtin, Primitives, Topology};
use spillscope_run::Values;

const HIGHEST_LEVEL: f32 = 64.0;

type Point = [f32; 3];

/// The points, and the indices of each primitive's.
pub fn tessellate(layout: Primitives, patch: &Values) -> (Vec<Point>, Vec<Vec<usize>>) {
    let domain = layout.input.unwrap_or(Topology::Quads);
    let read =
        |builtin: Builtin, count| (0..count).map(|index| patch.floats(builtin.name(), index)[0]).collect::<Vec<_>>();
    let (outer, inner) =
        (read(Builtin::TessLevelOuter, domain.levels()[0]), read(Builtin::TessLevelInner, domain.levels()[1]));
    if !outer.iter().all(|&level| level > 0.0) {
        return Default::default();
    }
    let steps = |level: f32| level.min(HIGHEST_LEVEL).ceil() as u32;
    let highest = steps(outer.iter().chain(&inner).copied().fold(1.0, f32::max));
    let [across, up] = if domain == Topology::Isolines { [steps(outer[1]), steps(outer[0])] } else { [highest; 2] };
    let point = |[x, y]: [u32; 2]| {
        let [u, v] = [x as f32 / across as f32, y as f32 / up as f32];
        [u, v, if domain == Topology::Triangles { 1.0 - v - u } else { 0.0 }]
    };
    let mut primitives: Vec<Vec<[u32; 2]>> = Vec::new();
    for [x, y] in (0..up).flat_map(|y| (0..across).map(move |x| [x, y])) {
        let halves = [vec![[x, y], [x + 1, y], [x, y + 1]], vec![[x + 1, y], [x + 1, y + 1], [x, y + 1]]];
        match domain {
            Topology::Isolines => primitives.push(vec![[x, y], [x + 1, y]]),
            Topology::Triangles => primitives.extend(halves.into_iter().take(highest.saturating_sub(x + y) as usize)),
            _ => primitives.extend(halves),
        }
    }
    if layout.clockwise {
        primitives.iter_mut().for_each(|corners| corners.reverse());
    }
    let mut points = primitives.concat();
    points.sort_unstable();
    points.dedup();
    if layout.output == Some(Topology::Points) {
        primitives = points.iter().map(|&point| vec![point]).collect();
    }
    let indices =
        |corners: Vec<_>| corners.iter().map(|corner| points.partition_point(|other| other < corner)).collect();
    (points.iter().copied().map(point).collect(), primitives.into_iter().map(indices).collect())
}
