//! Figures and names as they read in a sentence.

use super::{LineCost, Pipe, RecordFigures, pipe_name};
use crate::Gpu;

/// `1 spill`, `2 spills`.
pub fn count(number: impl TryInto<u64>, singular: &str) -> String {
    let number = number.try_into().unwrap_or(0);
    format!("{number} {singular}{}", if number == 1 { "" } else { "s" })
}

pub fn percent(fraction: f64) -> String {
    format!("{:.0}%", fraction * 100.0)
}

/// At most two decimals, and none that are zero.
pub fn decimal(number: f64) -> String {
    format!("{}", (number * 100.0).round() / 100.0)
}

/// A size in the GPU's registers, such as `2.25 registers`.
pub fn registers(gpu: Gpu, bytes: u32) -> String {
    let number = gpu.registers(bytes);
    format!("{} register{}", decimal(number), if number == 1.0 { "" } else { "s" })
}

/// `41 instructions, 12 registers, occupancy 75%`, and the spills if there are any.
pub fn summary(figures: &RecordFigures) -> String {
    change(figures, figures)
}

/// The same with what has changed: `41 instructions (-6), 12 registers (-2), occupancy 75% → 100%`.
pub fn change(before: &RecordFigures, now: &RecordFigures) -> String {
    let was = if before.occupancy == now.occupancy { String::new() } else { percent(before.occupancy) + " → " };
    changes(before, now, Some(format!("occupancy {was}{}", percent(now.occupancy))))
}

/// The same for a function compiled alone, whose occupancy means little.
pub fn change_alone(before: &RecordFigures, now: &RecordFigures) -> String {
    changes(before, now, None)
}

fn changes(before: &RecordFigures, now: &RecordFigures, occupancy: Option<String>) -> String {
    let counted = |before: u32, now: u32, noun| match i64::from(now) - i64::from(before) {
        0 => count(now, noun),
        difference => format!("{} ({difference:+})", count(now, noun)),
    };
    let mut parts = vec![
        counted(before.instructions, now.instructions, "instruction"),
        counted(before.registers, now.registers, "register"),
    ];
    parts.extend(occupancy);
    parts.extend((before.spills + now.spills > 0).then(|| counted(before.spills, now.spills, "spill")));
    parts.join(", ")
}

/// `12 registers live, 9 instructions; cycles: 7 of arithmetic, 2 of texture`.
pub fn line_summary(cost: &LineCost) -> String {
    let live = cost.pressure.map(|registers| count(registers, "register") + " live");
    let mut parts: Vec<_> = live.into_iter().chain([count(cost.instructions, "instruction")]).collect();
    parts.extend((cost.preamble_instructions > 0).then(|| format!("{} in the preamble", cost.preamble_instructions)));
    let busy = Pipe::ALL.into_iter().zip(cost.cycles).filter(|&(_, cycles)| cycles > 0.0);
    let busy: Vec<_> =
        busy.map(|(pipe, cycles)| format!("{} of {}", decimal(cycles.into()), pipe_name(pipe))).collect();
    parts.join(", ") + &if busy.is_empty() { String::new() } else { format!("; cycles: {}", busy.join(", ")) }
}

/// `a, b and c`.
pub fn list(items: &[impl AsRef<str>]) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// A piece of source on one line, cut short if it is long.
pub fn excerpt(source: &str, most_chars: usize) -> String {
    let mut excerpt = String::new();
    for word in source.split_whitespace() {
        excerpt.extend([if excerpt.is_empty() { "" } else { " " }, word]);
        if let Some((cut, _)) = excerpt.char_indices().nth(most_chars) {
            excerpt.truncate(cut);
            return excerpt + "…";
        }
    }
    excerpt
}

/// Bytes in memory order, with a space between them.
pub fn spaced_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}
