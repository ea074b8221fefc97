//! The overloads of the call that is being typed. The call is found in the text, since it rarely parses yet.

use spillscope_glsl_syntax::is_keyword;
use spillscope_source::navigation::{Signature, Signatures};
use spillscope_source::{FileId, Span};

use super::Index;
use super::completion::image_types;
use super::describe::{self, signature};
use super::mentions::is_word_byte;
use crate::builtins::{Family, Mode};
use crate::declaration::Kind;

/// The name before each parenthesis that is still open at the end of a text, with the commas seen in it.
fn open_calls(text: &str) -> Vec<(&str, usize)> {
    let mut open: Vec<(&str, usize)> = Vec::new();
    let mut at = 0;
    while let Some(&byte) = text.as_bytes().get(at) {
        let skip_to = |end: &str| text[at + 2..].find(end).map_or(text.len(), |found| at + 1 + found + end.len());
        match (byte, text.as_bytes().get(at + 1)) {
            (b'/', Some(b'/')) => at = skip_to("\n"),
            (b'/', Some(b'*')) => at = skip_to("*/"),
            (b'(', _) => {
                let before = text[..at].trim_end();
                open.push((
                    &before[before.len() - before.bytes().rev().take_while(|&byte| is_word_byte(byte)).count()..],
                    0,
                ));
            }
            (b')', _) => drop(open.pop()),
            (b',', _) => open.last_mut().into_iter().for_each(|call| call.1 += 1),
            (b';' | b'{' | b'}', _) => open.clear(),
            _ => {}
        }
        at += 1;
    }
    open
}

impl Index {
    pub(super) fn signatures_at(&self, file: FileId, offset: u32) -> Option<Signatures> {
        open_calls(self.text(Span { file, start: 0, end: offset })).into_iter().rev().find_map(|(name, commas)| {
            let mut overloads = self.declared_signatures(name);
            overloads.extend(self.builtin_signatures(name));
            let active_overload = overloads.iter().position(|overload| overload.parameters.len() > commas).unwrap_or(0);
            (!overloads.is_empty()).then_some(Signatures { overloads, active_overload, active_parameter: commas })
        })
    }

    /// Of the unit's functions, struct constructors and macros.
    fn declared_signatures(&self, name: &str) -> Vec<Signature> {
        let mut keys = Vec::new();
        let of_item = |&item: &u32| match &self.table.declarations[item as usize].0 {
            Kind::Struct(ty) => Some(signature("", name, ty.as_struct()?.fields.iter().map(describe::field).collect())),
            Kind::Function(function) if !keys.contains(&&function.key) => {
                keys.push(&function.key);
                self.user_signature(item as usize)
            }
            _ => None,
        };
        let definition = self.parse.macros.iter().rfind(|definition| definition.name == name);
        let parameters = definition.and_then(|definition| definition.parameters.as_ref());
        let of_macro = parameters
            .map(|parameters| signature("#define", name, parameters.iter().map(|it| it.to_string()).collect()));
        let mut found: Vec<_> =
            self.table.names.get(name).into_iter().flatten().rev().filter_map(of_item).chain(of_macro).collect();
        found.reverse();
        found
    }

    pub(super) fn builtin_signatures<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Signature> + 'a {
        let language = &self.table.language;
        let family = Family::named(name).filter(|family| family.is_in(language));
        let parameter = |(ty, mode): (String, Mode)| match mode {
            Mode::Out => format!("out {ty}"),
            Mode::Memory => format!("inout {ty}"),
            Mode::Constant => format!("const {ty}"),
            Mode::In | Mode::Interpolant => ty,
        };
        let rows = if let Some(Family::Rows(rows)) = family { rows } else { &[] };
        let generic = rows.iter().filter(|row| language.allows(row.gate)).flat_map(move |row| {
            row.scalars.within(language).filter_map(move |scalar| {
                let mut types = row.shape.spell(scalar);
                Some(signature(&types.next()?.0, name, types.map(parameter).collect()))
            })
        });
        let of_images =
            family.filter(|family| !matches!(family, Family::Rows(_))).into_iter().flat_map(move |family| {
                let overloads = image_types().flat_map(move |image| family.overloads_for(image, language));
                overloads.filter(|overload| is_keyword(&overload.parameters[0].0.to_string(), &language.dialect))
            });
        generic.chain(of_images.map(move |overload| {
            let parameters = overload.parameters.iter().map(|(ty, mode)| parameter((ty.to_string(), *mode)));
            signature(&overload.result.to_string(), name, parameters.collect())
        }))
    }
}
