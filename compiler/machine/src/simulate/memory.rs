//! One space of 64-bit addresses over the bound buffers, shared and private memory, and the driver's own data.
//!
//! Each block has a page of 4 GiB. Past its end a read gives zero, as a robust buffer does. A write there is dropped
//! in a buffer, but stops the run in shared and private memory, whose sizes the build itself declares.

use spillscope_ir::{Atomic, Kind, eval};
use spillscope_run::{Bindings, Stop};

use super::Thread;
use crate::layout::UniformSlot;

pub(super) const UNWRITTEN_BYTE: u8 = 0xa5;

const SHARED_PAGE: u64 = 0x200;
const SCRATCH_PAGE: u64 = SHARED_PAGE + 1;
const FIRST_DRIVER_PAGE: u64 = SCRATCH_PAGE + 1;
/// The largest default uniform block.
const MOST_UNIFORM_BYTES: u64 = 1 << 24;

pub struct Memory<'a> {
    pub bindings: &'a mut Bindings,
    shared: Vec<u8>,
    driver: Vec<Vec<u8>>,
    push_constants: u64,
}

impl<'a> Memory<'a> {
    pub const SHARED: u64 = SHARED_PAGE << 32;
    /// The same address is different memory in each thread.
    pub const SCRATCH: u64 = SCRATCH_PAGE << 32;

    pub(super) fn new(bindings: &'a mut Bindings) -> Self {
        let driver = vec![bindings.push_constants.clone()];
        Self { bindings, shared: Vec::new(), driver, push_constants: FIRST_DRIVER_PAGE << 32 }
    }

    pub(super) fn renew_shared(&mut self, bytes: u32) {
        self.shared.clear();
        self.shared.resize(bytes as usize, UNWRITTEN_BYTE);
    }

    pub(super) fn push_constants(&self) -> u64 {
        self.push_constants
    }

    /// Gives some of the driver's data an address.
    pub fn add(&mut self, bytes: Vec<u8>) -> u64 {
        self.driver.push(bytes);
        (FIRST_DRIVER_PAGE + self.driver.len() as u64 - 1) << 32
    }

    /// Packs the default uniform block, and gives its address.
    pub fn add_uniforms(&mut self, uniforms: &[UniformSlot]) -> Result<u64, Stop> {
        let mut block = Vec::new();
        for UniformSlot { variable, offset, stride } in uniforms {
            let (width, lanes) = (usize::from(variable.bits.div_ceil(8).min(8)), usize::from(variable.lanes.min(4)));
            if u64::from(*offset) + u64::from((*stride).max(1)) * u64::from(variable.len) > MOST_UNIFORM_BYTES {
                return Err(Stop::new(format!("`{}` lies outside any uniform block", variable.name)));
            }
            let set = self.bindings.uniforms.get(&variable.name);
            for (element, lane) in
                (0..variable.len as usize).flat_map(|element| (0..lanes).map(move |lane| (element, lane)))
            {
                let value = match set {
                    Some(elements) => elements.get(element).map(|lanes| lanes[lane]),
                    None => variable.initial.as_ref().and_then(|initial| initial.get(element * lanes + lane).copied()),
                };
                let value = value.map_or(0, |value| if variable.kind == Kind::Bool { value.min(1) } else { value });
                let start = *offset as usize + element * *stride as usize + lane * width;
                block.resize(block.len().max(start + width), 0);
                block[start..start + width].copy_from_slice(&value.to_le_bytes()[..width]);
            }
        }
        Ok(self.add(block))
    }

    /// The whole block whose page an address is in. `scratch` is the private memory of the thread that asks.
    fn block<'s>(&'s mut self, address: u64, scratch: &'s mut [u8]) -> Result<&'s mut [u8], Stop> {
        let block = match address >> 32 {
            SHARED_PAGE => Some(self.shared.as_mut_slice()),
            SCRATCH_PAGE => Some(scratch),
            page @ FIRST_DRIVER_PAGE.. => {
                self.driver.get_mut((page - FIRST_DRIVER_PAGE) as usize).map(Vec::as_mut_slice)
            }
            page => self.bindings.memory_at(page << 32),
        };
        block.ok_or_else(|| Stop::new(format!("nothing is at the address {address:#x}")))
    }

    /// The size in bytes of the buffer that starts at an address.
    pub fn size_at(&mut self, address: u64) -> Result<u32, Stop> {
        Ok(self.block(address, &mut [])?.len() as u32)
    }

    /// Reads up to eight bytes of memory that is not private.
    pub fn read(&mut self, address: u64, bytes: usize) -> Result<u64, Stop> {
        Ok(read_from(self.block(address, &mut [])?, address, bytes))
    }

    pub fn load(&mut self, thread: &mut Thread<'_>, address: u64, bytes: usize) -> Result<u64, Stop> {
        Ok(read_from(self.block(address, &mut thread.scratch)?, address, bytes))
    }

    pub fn store(&mut self, thread: &mut Thread<'_>, address: u64, bytes: usize, value: u64) -> Result<(), Stop> {
        let (page, start) = (address >> 32, address as u32 as usize);
        if thread.is_helper && page != SCRATCH_PAGE {
            return Ok(());
        }
        let block = self.block(address, &mut thread.scratch)?;
        let declared = block.len();
        match block.get_mut(start..start + bytes) {
            Some(place) => place.copy_from_slice(&value.to_le_bytes()[..bytes]),
            None if matches!(page, SHARED_PAGE | SCRATCH_PAGE) => {
                let kind = if page == SHARED_PAGE { "shared" } else { "private" };
                return Err(Stop::new(format!("writes byte {start} of {kind} memory, but {declared} are declared")));
            }
            None => {}
        }
        Ok(())
    }

    /// Gives the old value. `operands` holds the value, and what a compare-and-swap expects.
    pub fn atomic(
        &mut self,
        thread: &mut Thread<'_>,
        address: u64,
        bytes: usize,
        op: Atomic,
        operands: [u64; 2],
    ) -> Result<u64, Stop> {
        let old = self.load(thread, address, bytes)?;
        self.store(thread, address, bytes, eval::atomic(op, 8 * bytes as u8, old, operands[0], operands[1]))?;
        Ok(old)
    }
}

fn read_from(block: &[u8], address: u64, bytes: usize) -> u64 {
    let start = address as u32 as usize;
    let place = block.get(start..start + bytes).unwrap_or_default();
    place.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
