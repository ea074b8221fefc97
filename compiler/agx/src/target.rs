//! The stages of a compilation, in order.

use spillscope_ir::Shader;
use spillscope_machine::encoding::Word;
use spillscope_machine::program::Program;
use spillscope_machine::target::{Build, Description, Options, Staged, Target, Unsupported};
use spillscope_run::{Executor, Stop};

use crate::{Gpu, isa};

impl Target for Gpu {
    fn description(&self) -> &Description {
        &self.description
    }

    fn schedule(&self, _: Shader<'_>, _: Options, _: &dyn Fn()) -> Result<Staged, Unsupported> {
        Err(Unsupported::new("instruction selection for AGX"))
    }

    fn allocate(&self, _: &Staged, _: &dyn Fn()) -> Result<Staged, Unsupported> {
        Err(Unsupported::new("register allocation for AGX"))
    }

    fn encode(&self, _: &Staged) -> Result<Program, Unsupported> {
        Err(Unsupported::new("encoding for AGX"))
    }

    fn decode(&self, code: &[u8]) -> Vec<Word> {
        isa::words(code)
    }

    fn reencode(&self, code: &[u8]) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::with_capacity(code.len());
        for (offset, decoded) in isa::decode_all(code) {
            decoded.map_err(|problem| format!("at byte {offset}, {problem}"))?.instruction.encode(&mut bytes)?;
        }
        Ok(bytes)
    }

    fn simulator(&self, _: Build<'_>) -> Result<Box<dyn Executor>, Stop> {
        Err(Stop::new("simulating AGX is not supported"))
    }

    fn check_hazards(&self, _: Build<'_>) -> Result<(), Stop> {
        Err(Stop::new("checking AGX's hazards is not supported"))
    }
}
