//! Emitting vertices.
//!
//! The GPU runs a geometry shader once for each vertex that it may emit. Every thread counts the vertices, keeps the
//! one with its own number as its outputs, and kills itself if there were too few.

use spillscope_ir::{Builder, Entry, Function, Kind, Op, Storage, Type, Value, Variable, VariableId};
use spillscope_machine::target::Unsupported;
use spillscope_opt::{MOST_INSTRUCTIONS, TooLarge};

use super::driver::{Field, STRIP_START, VERTEX_FLAGS};
use super::outputs::Written;

pub(super) struct Emitter {
    /// The vertices so far.
    count: VariableId,
    /// Whether the next one starts a strip.
    next_flags: VariableId,
    flags: VariableId,
}

impl Emitter {
    pub fn new(function: &mut Function, written: &[Written]) -> Result<Self, Unsupported> {
        let emits = function.insts.iter().filter(|inst| matches!(inst.op, Op::EmitVertex(_))).count();
        if emits * written.iter().flat_map(Written::elements).count() > MOST_INSTRUCTIONS {
            return Err(Unsupported::new(TooLarge.to_string()));
        }
        let mut word = |name: &str, storage| {
            function.variables.push(Variable::new(name.into(), storage, Kind::Uint, Type::WORD, 1));
            VariableId(function.variables.len() as u32 - 1)
        };
        Ok(Self {
            count: word("#vertex_count", Storage::Private),
            next_flags: word("#next_flags", Storage::Private),
            flags: word(VERTEX_FLAGS, Storage::Output),
        })
    }

    pub fn begin(&self, b: &mut Builder) {
        set(b, self.count, 0);
        self.end_primitive(b);
    }

    /// Each vertex up to the thread's own replaces the one before, so the first needs no test at all.
    pub fn emit_vertex(&self, b: &mut Builder, entry: Entry, stream: u8, written: &[Written]) {
        let (first, one) = (b.word(0), b.word(1));
        let (count, flags, stream) = (b.load(self.count, first), b.load(self.next_flags, first), b.word(stream.into()));
        let is_wanted = self.lacks_vertex(b, entry);
        b.when(is_wanted, |b| {
            let flags = b.or(flags, stream);
            b.store(self.flags, first, flags);
            for output in written {
                let variable = b.variable(output.declared.clone());
                for (element, lanes) in output.elements() {
                    let element = b.word(element);
                    let value = b.load(output.holder, element);
                    b.effect(Op::Store(variable, lanes), &[element, value]);
                }
            }
        });
        let count = b.iadd(count, one);
        b.store(self.count, first, count);
        set(b, self.next_flags, 0);
    }

    pub fn end_primitive(&self, b: &mut Builder) {
        set(b, self.next_flags, STRIP_START);
    }

    pub fn end(&self, b: &mut Builder, entry: Entry) {
        let is_idle = self.lacks_vertex(b, entry);
        b.effect(Op::Discard, &[is_idle]);
    }

    fn lacks_vertex(&self, b: &mut Builder, entry: Entry) -> Value {
        let first = b.word(0);
        let (own, count) = (Field::EMITTED.read(b, entry), b.load(self.count, first));
        b.uge(own, count)
    }
}

fn set(b: &mut Builder, variable: VariableId, word: u32) {
    let (first, word) = (b.word(0), b.word(word));
    b.store(variable, first, word);
}
