//! Runs piglit's `.shader_test` files, as much of OpenGL as they need standing in for a driver.

mod commands;
mod framebuffer;
mod pipeline;
mod primitives;
mod resources;
mod script;
mod tessellator;
mod textures;
mod uniforms;

use self::commands::Context;
use self::script::Script;
use crate::{Problem, Subject};

/// `grid` is the most pixels that a probe reads along each side of its rectangle, evenly spread from edge to edge.
pub fn run(text: &str, subject: Subject, grid: u32) -> Result<(), Problem> {
    Problem::catch(|| {
        let script = Script::parse(text)?;
        let units = script.compile()?;
        let mut context = Context::new(&script, &units, subject, grid)?;
        script.commands.iter().try_for_each(|line| context.run(line))
    })
}

fn skip<T>(reason: impl Into<String>) -> Result<T, Problem> {
    Err(Problem::Skipped(reason.into()))
}

fn numbers<T: std::str::FromStr>(words: &[&str]) -> Vec<T> {
    words.iter().filter_map(|word| word.trim_end_matches('f').parse().ok()).collect()
}

/// Decimal or hexadecimal, of either sign.
fn integer(word: &str) -> Option<u64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.trim_end_matches('u').split('.').next()?.parse::<i128>().ok().map(|value| value as u64),
    }
}
