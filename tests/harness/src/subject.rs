//! Takes a shader's text to something that can run it.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::str::FromStr;

use rustc_hash::FxHashMap;
use spillscope_glsl_syntax::Stage;
use spillscope_ir::{Entry, Function, Name, Shader};
use spillscope_machine::target::{Build, Options};
use spillscope_queries::Gpu;
use spillscope_run::{Executor, Interpreter, Stop};
use spillscope_source::Severity;

/// Why a test did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The test needs something that the runner does not model.
    Skipped(String),
    /// The compiler said so.
    Unsupported(String),
    /// A false error, a panic, or a simulator's stop.
    Failed(String),
    /// It ran to the end, and gave a wrong value.
    Wrong(String),
}

impl Problem {
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Skipped(why) => ("skipped", why),
            Self::Unsupported(why) => ("unsupported", why),
            Self::Failed(why) => ("failed", why),
            Self::Wrong(why) => ("wrong", why),
        }
    }

    /// Makes a panic one test's failure.
    pub fn catch<T>(work: impl FnOnce() -> Result<T, Problem>) -> Result<T, Problem> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
            let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            Err(Self::Failed(format!("panic: {}", message.and_then(|text| text.lines().next()).unwrap_or_default())))
        })
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, why) = self.parts();
        write!(f, "{kind}: {why}")
    }
}

impl From<Stop> for Problem {
    fn from(stop: Stop) -> Self {
        Self::Failed(stop.to_string())
    }
}

/// What is being tested.
#[derive(Clone, Copy, Debug)]
pub enum Subject {
    /// The IR as the front end made it.
    Lowered,
    /// The IR once it is inlined and simplified.
    Simplified,
    /// Machine code, on the GPU's simulator.
    Machine(Gpu, Options),
}

impl Subject {
    /// The same GPU with so few registers that most random shaders spill.
    pub fn cramped(self) -> Option<Subject> {
        const BYTES: u32 = 96;
        let Self::Machine(gpu, _) = self else { return None };
        Some(Self::Machine(gpu, Options { register_limit: Some(gpu.whole_registers(BYTES)), ..Options::default() }))
    }
}

impl FromStr for Subject {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "lowered" => Ok(Self::Lowered),
            "ir" => Ok(Self::Simplified),
            _ => Ok(Self::Machine(name.parse()?, Options::default())),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lowered => f.write_str("lowered"),
            Self::Simplified => f.write_str("ir"),
            Self::Machine(gpu, Options { register_limit: Some(limit), .. }) => write!(f, "{gpu} in {limit} registers"),
            Self::Machine(gpu, _) => write!(f, "{gpu}"),
        }
    }
}

/// One shader, through the front end and the passes that every GPU shares.
#[derive(Debug)]
pub struct Unit {
    pub entry: Entry,
    lowered: Vec<Function>,
    /// Its tables list every variable and resource that the shader uses.
    pub main: Function,
}

impl Unit {
    pub fn compile(text: &str, stage: Stage) -> Result<Self, Problem> {
        let compiled = spillscope_glsl::compile_text(text, stage);
        if let Some(failure) = compiled.failure() {
            let line = 1 + text.bytes().take(failure.at.start as usize).filter(|&byte| byte == b'\n').count();
            return Err(match failure.severity {
                Severity::Unsupported => Problem::Unsupported(failure.message.clone()),
                _ => Problem::Failed(format!("false error on line {line}: {}", failure.message)),
            });
        }
        Self::simplify(compiled)
    }

    pub fn simplify(compiled: spillscope_glsl::Compiled) -> Result<Self, Problem> {
        let entry = compiled.entry.ok_or_else(|| Problem::Failed("there is no entry point".into()))?;
        let main = simplify(&compiled.functions, &spillscope_glsl::MAIN.into(), &mut FxHashMap::default())?;
        Ok(Self { entry, lowered: compiled.functions, main })
    }

    pub fn shader(&self) -> Shader<'_> {
        Shader { function: &self.main, entry: self.entry, is_entry_point: true, uniform_order: &[] }
    }

    pub fn executor(&self, subject: Subject) -> Result<Box<dyn Executor + '_>, Problem> {
        match subject {
            Subject::Lowered => {
                Ok(Box::new(Interpreter::new(self.entry, find(&self.lowered, &self.main.name)?, &self.lowered)))
            }
            Subject::Simplified => Ok(Box::new(Interpreter::new(self.entry, &self.main, []))),
            Subject::Machine(gpu, options) => {
                let program =
                    gpu.compile(self.shader(), options).map_err(|refusal| Problem::Unsupported(refusal.message))?;
                let build =
                    Build { code: &program.code, preamble: &program.preamble, manifest: &program.manifest.to_json() };
                gpu.check_hazards(build)?;
                Ok(gpu.simulator(build)?)
            }
        }
    }
}

fn find<'a>(functions: &'a [Function], name: &Name) -> Result<&'a Function, Problem> {
    functions
        .iter()
        .find(|function| function.name == *name)
        .ok_or_else(|| Problem::Failed(format!("`{name}` was not lowered")))
}

fn simplify(lowered: &[Function], name: &Name, done: &mut FxHashMap<Name, Function>) -> Result<Function, Problem> {
    let function = find(lowered, name)?;
    function.debug_verify("lowering");
    for callee in &function.callees {
        if !done.contains_key(callee) {
            let simplified = simplify(lowered, callee, done)?;
            done.insert(callee.clone(), simplified);
        }
    }
    let callees: Vec<&Function> = function.callees.iter().map(|callee| &done[callee]).collect();
    spillscope_opt::simplify(function, &callees).map_err(|limit| Problem::Unsupported(limit.to_string()))
}
