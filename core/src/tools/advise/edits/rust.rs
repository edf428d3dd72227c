//! In Rust, a struct's fields may move if they are numbers, and it is only ever a kernel's parameter whose fields are named.
//!
//! A prototype is never edited: it describes a kernel that is out of sight.

use super::{Mention, Safety, Text, is_in_word, occurrences};
use crate::base::text::lists;
use crate::model::shape::{Form, Shape};

/// What these derive does not follow the order of the fields, as `Debug`, `Hash` and `PartialOrd` do.
const ORDER_FREE_ATTRIBUTES: &str =
    "repr C derive Clone Copy Default PartialEq Eq DeviceCopy DeviceRepr Pod Zeroable pub crate";

fn mentions<'a>(texts: &'a [Text<'a>], word: &'a str) -> impl Iterator<Item = Mention> + 'a {
    let in_text = move |(text, found): (usize, &Text<'a>)| {
        occurrences(found.content, word).map(move |offset| Mention { text, offset })
    };
    texts.iter().enumerate().flat_map(in_text)
}

fn last_word(text: &str) -> &str {
    text.trim_end().rsplit(|character| !is_in_word(character)).next().unwrap_or_default()
}

/// Its one mention is a definition with a body.
pub(super) fn is_named_once(texts: &[Text<'_>], function: &str) -> Safety {
    let mut found = mentions(texts, function);
    let Some(first) = found.next() else { return Err(Mention { text: 0, offset: 0 }) };
    let after_parameters =
        texts[first.text].content[first.offset..].split_once(')').map_or("", |(_, rest)| rest);
    match found.next() {
        Some(second) => Err(second),
        None if first.text == 0 && after_parameters.trim_start().starts_with('{') => Ok(()),
        None => Err(first),
    }
}

pub(super) fn is_order_free(texts: &[Text<'_>], record: &Shape) -> Safety {
    let name = record.name.rsplit("::").next().unwrap_or_default();
    let mut is_defined = false;
    for mention in mentions(texts, name) {
        let content = texts[mention.text].content;
        let (before, after) =
            (content[..mention.offset].trim_end(), content[mention.offset + name.len()..].trim_start());
        if let Some(head) = before.strip_suffix("struct")
            && mention.text == 0
            && !is_defined
        {
            let attributes = head
                .rsplit([';', '}'])
                .next()
                .unwrap_or_default()
                .lines()
                .filter(|line| !line.trim().starts_with("//"));
            let mut words = attributes
                .flat_map(|line| line.split(|character| !is_in_word(character)))
                .filter(|word| !word.is_empty());
            is_defined = after.starts_with('{')
                && words.all(|word| lists(ORDER_FREE_ATTRIBUTES, word))
                && record.members().iter().all(|member| is_numbers(&member.shape));
            if is_defined {
                continue;
            }
            return Err(mention);
        }
        let parameter =
            if after.starts_with([',', ')']) { before.strip_suffix(':').map(last_word) } else { None };
        let head =
            before.rsplit_once("fn ").map(|(_, head)| head).filter(|head| !head.contains([')', '{', ';']));
        let (Some(parameter), Some((function, _))) =
            (parameter.filter(|word| !word.is_empty()), head.and_then(|head| head.split_once('(')))
        else {
            return Err(mention);
        };
        is_named_once(texts, function.trim())?;
        for used in mentions(&texts[..1], parameter) {
            let rest = texts[0].content[used.offset + parameter.len()..].trim_start();
            let is_declaration = rest.strip_prefix(':').is_some_and(|ty| ty.trim_start().starts_with(name));
            let field =
                rest.strip_prefix('.').and_then(|rest| rest.split(|character| !is_in_word(character)).next());
            let is_field = field.is_some_and(|field| {
                record.members().iter().any(|member| member.name.as_deref() == Some(field))
            });
            let before = texts[0].content[..used.offset].trim_end();
            let is_addressed = before.ends_with('&')
                || before.ends_with("!(")
                || ["mut", "const"].contains(&last_word(before));
            if !is_declaration && (!is_field || is_addressed) {
                return Err(used);
            }
        }
    }
    if is_defined { Ok(()) } else { Err(Mention { text: 0, offset: 0 }) }
}

/// Anything else may have a destructor, and fields are dropped in their order.
fn is_numbers(shape: &Shape) -> bool {
    match &shape.form {
        Form::Scalar { .. } => !shape.name.contains('<'),
        Form::Array { element, .. } => is_numbers(element),
        Form::Record { .. } | Form::Opaque => false,
    }
}
