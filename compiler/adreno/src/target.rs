//! The stages of a compilation, in order.

use spillscope_ir::Shader;
use spillscope_machine::encoding::Word;
use spillscope_machine::program::Program;
use spillscope_machine::target::{Build, Description, Options, Staged, Target, Unsupported};
use spillscope_run::{Executor, Stop};

use crate::Gpu;

impl Target for Gpu {
    fn description(&self) -> &Description {
        &self.description
    }

    fn schedule(&self, _: Shader<'_>, _: Options, _: &dyn Fn()) -> Result<Staged, Unsupported> {
        Err(Unsupported::new("instruction selection for Adreno"))
    }

    fn allocate(&self, _: &Staged, _: &dyn Fn()) -> Result<Staged, Unsupported> {
        Err(Unsupported::new("register allocation for Adreno"))
    }

    fn encode(&self, _: &Staged) -> Result<Program, Unsupported> {
        Err(Unsupported::new("encoding for Adreno"))
    }

    fn decode(&self, code: &[u8]) -> Vec<Word> {
        crate::isa::words(code, self.generation)
    }

    fn reencode(&self, code: &[u8]) -> Result<Vec<u8>, String> {
        crate::isa::reencode(code, self.generation)
    }

    fn simulator(&self, build: Build<'_>) -> Result<Box<dyn Executor>, Stop> {
        crate::simulate::simulator(build)
    }

    fn check_hazards(&self, build: Build<'_>) -> Result<(), Stop> {
        crate::simulate::check_hazards(build)
    }
}
