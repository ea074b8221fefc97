//! The list of GPUs, which is the only place outside their crates that names them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::str::FromStr;

use spillscope_machine::target::Target;

/// One link in the chain for each family.
fn targets() -> impl Iterator<Item = &'static dyn Target> {
    let adreno = spillscope_adreno::GPUS.into_iter().map(|gpu| gpu as &dyn Target);
    let agx = spillscope_agx::GPUS.into_iter().map(|gpu| gpu as &dyn Target);
    let midgard = spillscope_midgard::GPUS.into_iter().map(|gpu| gpu as &dyn Target);
    adreno.chain(agx).chain(midgard)
}

const DEFAULTS: [&str; 3] = ["a630", "g13", "t860"];

/// One of the targets.
#[derive(Clone, Copy)]
pub struct Gpu(&'static dyn Target);

impl Gpu {
    pub fn all() -> impl Iterator<Item = Gpu> {
        targets().map(Gpu)
    }

    /// Those that are compiled for when none is asked for.
    pub fn defaults() -> Vec<Gpu> {
        DEFAULTS.iter().filter_map(|&name| Self::all().find(|gpu| gpu.name() == name)).collect()
    }

    pub fn name(self) -> &'static str {
        self.0.description().name
    }

    /// A size in bytes as a number of this GPU's registers.
    pub fn registers(self, bytes: u32) -> f64 {
        f64::from(bytes) / f64::from(self.description().register_bytes)
    }

    /// The registers that it takes to hold so many bytes.
    pub fn whole_registers(self, bytes: u32) -> u32 {
        bytes.div_ceil(self.description().register_bytes)
    }

    /// The target whose list of chips has `name`, however it is spaced or capitalised, with or without its maker, and
    /// as a driver reports it: `Adreno (TM) 650`, `Mali-T860 MP4`.
    pub fn for_chip(name: &str) -> Option<Gpu> {
        let wanted = squeeze(name);
        let names = |gpu: Gpu| gpu.0.description().chips.iter().copied().chain([gpu.0.description().gpu]);
        let is_meant = |known: &str| {
            let known = squeeze(known);
            let (word, number) = known.split_at(known.find(|letter: char| letter.is_ascii_digit()).unwrap_or(0));
            let is_short_for_it = !word.is_empty() && wanted == format!("{}{number}", &word[..1]);
            let is_its_end = wanted.len() > 1 && wanted.starts_with(char::is_alphabetic) && known.ends_with(&wanted);
            !known.is_empty() && (wanted.ends_with(&known) || is_its_end || is_short_for_it)
        };
        let has_it = |&gpu: &Gpu| names(gpu).flat_map(|chip| chip.split('(')).any(is_meant);
        Self::all().find(|gpu| gpu.name() == wanted).or_else(|| Self::all().find(has_it))
    }
}

/// Letters and digits in lower case, without a trade mark or a count of cores.
fn squeeze(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let is_noise =
        |word: &str| word == "tm" || word.strip_prefix("mp").is_some_and(|cores| cores.parse::<u8>().is_ok());
    name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !is_noise(word)).collect()
}

/// Takes a target's own name. For a chip's, the error says which target is nearest.
impl FromStr for Gpu {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(gpu) = Self::all().find(|gpu| gpu.name().eq_ignore_ascii_case(name.trim())) {
            return Ok(gpu);
        }
        Err(match Self::for_chip(name) {
            Some(gpu) => format!("the nearest target to {name} is `{gpu}` ({})", gpu.description().gpu),
            None => {
                let names: Vec<_> = Self::all().map(Gpu::name).collect();
                format!("no target models `{name}`; the targets are {}", names.join(", "))
            }
        })
    }
}

impl Deref for Gpu {
    type Target = dyn Target;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Gpu {}

impl Hash for Gpu {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::Gpu;

    #[test]
    fn a_chip_is_known_by_the_names_that_people_and_drivers_give_it() {
        for (target, names) in [
            (Some("a660"), &["Adreno 650", "Adreno (TM) 650", "a650", "Qualcomm Snapdragon 865", "Quest 2"][..]),
            (Some("a630"), &["Snapdragon 855", "adreno-640"]),
            (Some("g13"), &["Apple M1", "M1 Max"]),
            (Some("t860"), &["Mali-T860 MP4", "RK3399", "T880"]),
            (None, &["Mali-G78", "Apple M3", "Adreno 830", "650", ""]),
        ] {
            names.iter().for_each(|name| assert_eq!(Gpu::for_chip(name).map(Gpu::name), target, "{name}"));
        }
    }
}
