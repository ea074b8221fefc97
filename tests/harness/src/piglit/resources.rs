//! The commands that bind textures, images, buffers and atomic counters, and that probe the last two.

use spillscope_run::{Bindings, Table};

use super::{integer, skip, textures};
use crate::Problem;

/// The front end puts the buffers of atomic counters in a set of their own.
const COUNTER_SET: u32 = 1;

#[derive(Default)]
pub struct Resources {
    /// The image that probes read in place of the window.
    pub attached: Option<usize>,
    active_texture: usize,
}

fn number(word: &str) -> u32 {
    integer(word).unwrap_or_default() as u32
}

fn bound<T>(table: &Table<T>, set: u32, binding: &str) -> Result<usize, Problem> {
    table.id(set, number(binding)).map_or_else(|| skip("a command names something that is not bound"), Ok)
}

fn word_at<'a>(buffers: &'a mut Table<Vec<u8>>, set: u32, binding: &str, offset: u32) -> Result<&'a mut [u8], Problem> {
    let id = bound(buffers, set, binding)?;
    Ok(&mut buffers[id][offset as usize..][..4])
}

fn probe(held: &[u8], expected: &str) -> Result<(), Problem> {
    let is_right = held == number(expected).to_le_bytes();
    if is_right { Ok(()) } else { Err(Problem::Wrong(format!("memory holds {held:?}, not {expected}"))) }
}

impl Resources {
    pub fn run(&mut self, bindings: &mut Bindings, words: &[&str]) -> Result<(), Problem> {
        let Bindings { textures: units, images, storage, .. } = bindings;
        let zeros = |bytes: u32| vec![0; bytes as usize];
        match *words {
            ["texture", ref rest @ ..] => {
                let (unit, texture) = textures::make(rest)?;
                self.active_texture = units.bind(0, unit, texture);
            }
            ["texparameter", _, name, value, ..] => {
                textures::set_parameter(&mut units[self.active_texture].sampler, name, value)?
            }
            ["image", "texture", unit, "GL_RGBA8"] => {
                _ = images.bind(0, number(unit), units[bound(units, 0, unit)?].image.clone())
            }
            ["fb", "tex", "2d", unit] => self.attached = Some(bound(images, 0, unit)?),
            ["ssbo", binding, size] => _ = storage.bind(0, number(binding), zeros(number(size))),
            ["ssbo", binding, "subdata", "int", offset, value] => {
                word_at(storage, 0, binding, number(offset))?.copy_from_slice(&number(value).to_le_bytes());
            }
            ["probe", "ssbo", "int" | "uint", binding, offset, "==", value] => {
                probe(word_at(storage, 0, binding, number(offset))?, value)?
            }
            ["atomic", "counters", count] => _ = storage.bind(COUNTER_SET, 0, zeros(4 * number(count))),
            ["atomic", "counter", "buffer", binding, count] => {
                _ = storage.bind(COUNTER_SET, number(binding), zeros(4 * number(count)))
            }
            ["atomic", "counter", binding, index, value] => {
                word_at(storage, COUNTER_SET, binding, 4 * number(index))?
                    .copy_from_slice(&number(value).to_le_bytes());
            }
            ["probe", "atomic", "counter", index, "==", value] => {
                probe(word_at(storage, COUNTER_SET, "0", 4 * number(index))?, value)?
            }
            _ => return skip(format!("this form of `{}`", words[0])),
        }
        Ok(())
    }
}
