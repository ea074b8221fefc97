//! Uniforms, attributes, varyings and outputs, by name.

use std::collections::BTreeMap;

use spillscope_ir::Name;
use spillscope_ir::eval::Lanes;

/// The elements of some [`Variable`](spillscope_ir::Variable)s, built-in ones included.
///
/// A lane has the width that the source declares, so a `mediump` float has 32 bits. What was never set reads as zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values(BTreeMap<Name, Vec<Lanes>>);

impl Values {
    pub fn get(&self, name: &str) -> Option<&[Lanes]> {
        self.0.get(name).map(Vec::as_slice)
    }

    pub fn element(&self, name: &str, index: u32) -> Lanes {
        self.get(name).and_then(|elements| elements.get(index as usize)).copied().unwrap_or_default()
    }

    pub fn floats(&self, name: &str, index: u32) -> [f32; 4] {
        self.element(name, index).map(|lane| f32::from_bits(lane as u32))
    }

    pub fn insert(&mut self, name: &str, elements: Vec<Lanes>) {
        self.0.insert(name.into(), elements);
    }

    pub fn remove(&mut self, name: &str) -> Option<Vec<Lanes>> {
        self.0.remove(name)
    }

    pub fn element_mut(&mut self, name: &str, index: u32) -> &mut Lanes {
        let elements = self.0.entry(name.into()).or_default();
        elements.resize(elements.len().max(index as usize + 1), Lanes::default());
        &mut elements[index as usize]
    }

    pub fn set_floats(&mut self, name: &str, index: u32, floats: [f32; 4]) {
        *self.element_mut(name, index) = floats.map(|float| float.to_bits().into());
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &[Lanes])> {
        self.0.iter().map(|(name, elements)| (name, elements.as_slice()))
    }
}
