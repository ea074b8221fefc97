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

    fn decode(&self, _: &[u8]) -> Vec<Word> {
        Vec::new()
    }

    fn reencode(&self, _: &[u8]) -> Result<Vec<u8>, String> {
        Err("encoding for Adreno is not supported".into())
    }

    fn simulator(&self, _: Build<'_>) -> Result<Box<dyn Executor>, Stop> {
        Err(Stop::new("simulating Adreno is not supported"))
    }

    fn check_hazards(&self, _: Build<'_>) -> Result<(), Stop> {
        Err(Stop::new("checking Adreno's hazards is not supported"))
    }
}
