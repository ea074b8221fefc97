//! What an editor asks of a language, apart from costs. Places are bytes in the unit's files.

use crate::{FileId, Span};

/// A language answers what it can. `at` is a cursor: an empty span, which may touch either end of a name.
pub trait Navigation: Send + Sync {
    /// What the name at the cursor stands for.
    fn symbol_at(&self, at: Span) -> Option<Symbol>;

    /// The top-level declarations of every file, in order.
    fn outline(&self) -> Vec<Outline>;

    /// Every place where the symbol's name is written, its declarations included.
    fn references(&self, _symbol: &Symbol) -> Vec<Span> {
        Vec::new()
    }

    /// The smallest expression around the cursor, with its type.
    fn type_at(&self, _at: Span) -> Option<(Span, String)> {
        None
    }

    /// What may be written at this byte. The editor filters by what has been typed.
    fn completions(&self, _file: FileId, _offset: u32) -> Vec<Completion> {
        Vec::new()
    }

    /// The overloads of the innermost call whose arguments hold this byte.
    fn signatures(&self, _file: FileId, _offset: u32) -> Option<Signatures> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    /// A local, a parameter or a global.
    Variable,
    Constant,
    Function,
    /// A struct, a block or a built-in type.
    Type,
    /// A member or a swizzle.
    Field,
    Macro,
    Keyword,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// The name under the cursor.
    pub at: Span,
    /// The name where it is declared, as a source map gives it for a holder. A built-in has none.
    pub definition: Option<Span>,
    /// Its declaration in the unit's language, with the precision that applies: `mediump vec3 normal`.
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub name: String,
    pub kind: SymbolKind,
    pub detail: String,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<Outline>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: SymbolKind,
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signatures {
    pub overloads: Vec<Signature>,
    pub active_overload: usize,
    pub active_parameter: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub label: String,
    /// Each is a part of `label`, and they come in order.
    pub parameters: Vec<String>,
}
