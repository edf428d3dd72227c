//! Builds texts as Python does: `%`, `format`, `join`, `replace`, templates and paths.
//!
//! Takes one alternative of each operand. A part that is not known becomes a gap.

use super::operators;
use crate::read::python::object::{Arguments, Dict, GAP, Object, Sequence, TemplateSyntax, Text};

/// `str(object)`.
pub(in crate::read::python) fn to_text(object: &Object) -> Text {
    match object {
        Object::Text(text) => text.clone(),
        Object::Bool(Some(value)) => Text::new(if *value { "True" } else { "False" }, None),
        _ => object.integer().map_or_else(Text::gap, |value| Text::new(&value.to_string(), None)),
    }
}

/// Fills in a format string from left to right.
struct Filler<'a> {
    format: &'a Text,
    rest: &'a str,
    parts: Vec<Text>,
}

impl<'a> Filler<'a> {
    fn new(format: &'a Text) -> Self {
        Self { format, rest: &format.value, parts: Vec::new() }
    }

    /// Copies the text up to the next of these marks, and returns what starts there.
    fn next_mark(&mut self, marks: &[char]) -> Option<&'a str> {
        let length = self.rest.find(marks)?;
        self.copy(length);
        Some(self.rest)
    }

    fn copy(&mut self, length: usize) {
        self.substitute(length, self.format.edited(&self.rest[..length]));
    }

    fn substitute(&mut self, length: usize, value: Text) {
        self.parts.push(value);
        self.rest = &self.rest[length..];
    }

    /// Of two equal marks, keeps one.
    fn unescape(&mut self) {
        self.rest = &self.rest[1..];
        self.copy(1);
    }

    fn finish(mut self) -> Text {
        self.copy(self.rest.len());
        Text::concatenate(&self.parts)
    }
}

fn named_value(values: &Object, name: &str) -> Text {
    to_text(&operators::subscript(values, &Object::text(name.trim())))
}

/// `format % values`.
pub(super) fn percent(format: &Text, values: &Object) -> Text {
    let positional = match values {
        Object::Sequence(tuple) if !tuple.is_list => Sequence::clone(tuple),
        _ => Sequence::of([values.clone()]),
    };
    let mut positional = positional.items.iter();
    let mut filler = Filler::new(format);
    while let Some(field) = filler.next_mark(&['%']) {
        if field.starts_with("%%") {
            filler.unescape();
            continue;
        }
        let named = field.strip_prefix("%(").and_then(|rest| rest.split_once(')'));
        let flags = named.map_or(&field[1..], |(_, rest)| rest);
        let conversion = flags.trim_start_matches(|character: char| !character.is_ascii_alphabetic());
        if conversion.is_empty() {
            return Text::gap();
        }
        let value = match named {
            Some((name, _)) => named_value(values, name),
            None => positional.next().map_or_else(Text::gap, |item| to_text(&item.object)),
        };
        let is_plain = flags.starts_with(['s', 'd', 'i', 'u']);
        filler.substitute(field.len() - conversion.len() + 1, if is_plain { value } else { Text::gap() });
    }
    filler.finish()
}

/// `format.format(...)`.
fn braces(format: &Text, arguments: &Arguments, keywords: &Object) -> Text {
    let mut next_position = 0;
    let mut filler = Filler::new(format);
    while let Some(field) = filler.next_mark(&['{', '}']) {
        if field.starts_with("{{") || field.starts_with("}}") {
            filler.unescape();
            continue;
        }
        let Some((inside, _)) = field.strip_prefix('{').and_then(|rest| rest.split_once('}')) else {
            return Text::gap();
        };
        let (name, specification) = inside.split_once([':', '!']).unwrap_or((inside, ""));
        let value = if name.is_empty() {
            next_position += 1;
            to_text(arguments.required(next_position - 1, ""))
        } else if let Ok(position) = name.parse() {
            to_text(arguments.required(position, ""))
        } else {
            named_value(keywords, name)
        };
        let is_plain = matches!(specification, "" | "s" | "d");
        filler.substitute(inside.len() + 2, if is_plain { value } else { Text::gap() });
    }
    filler.finish()
}

/// `template.substitute(...)` or `template.render(...)`. Control flow is not run: its tags become gaps.
pub(super) fn render(template: &Text, syntax: TemplateSyntax, arguments: &Arguments) -> Text {
    let mut values = Dict::default();
    if let Some(mapping) = arguments.get(0, "") {
        super::builtins::update(&mut values, mapping);
    }
    super::builtins::update(&mut values, &arguments.keyword_dict().into());
    let values = Object::from(values);

    let (marks, tags): (&[char], &[(&str, &str)]) = match syntax {
        TemplateSyntax::Dollar => (&['$'], &[("${", "}")]),
        TemplateSyntax::Mako => (&['$', '<', '\n'], &[("${", "}"), ("<%", "%>")]),
        TemplateSyntax::Jinja => (&['{'], &[("{{", "}}"), ("{%", "%}"), ("{#", "#}")]),
    };
    let mut filler = Filler::new(template);
    while let Some(field) = filler.next_mark(marks) {
        let after_mark = &field[1..];
        if let Some((open, close)) = tags.iter().find(|(open, _)| field.starts_with(open)) {
            let Some((inside, _)) = field[open.len()..].split_once(close) else { return Text::gap() };
            filler.substitute(open.len() + inside.len() + close.len(), named_value(&values, inside));
        } else if syntax == TemplateSyntax::Dollar && after_mark.starts_with('$') {
            filler.unescape();
        } else if syntax == TemplateSyntax::Dollar {
            let rest = after_mark
                .trim_start_matches(|character: char| character.is_alphanumeric() || character == '_');
            let length = field.len() - rest.len();
            filler.substitute(length, named_value(&values, &field[1..length]));
        } else if field.starts_with('\n') && after_mark.trim_start_matches([' ', '\t']).starts_with('%') {
            filler.copy(1);
            filler.substitute(after_mark.find('\n').unwrap_or(after_mark.len()), Text::gap());
        } else {
            filler.copy(1);
        }
    }
    filler.finish()
}

pub(super) fn join(separator: &Text, parts: &Sequence) -> Text {
    let mut joined = Vec::new();
    for (index, item) in parts.items.iter().enumerate() {
        if index > 0 {
            joined.push(separator.clone());
        }
        joined.push(to_text(&item.object));
    }
    joined.extend(parts.rest.as_ref().map(|_| Text::gap()));
    Text::concatenate(&joined)
}

pub(super) fn join_path<'a>(parts: impl IntoIterator<Item = &'a Object>) -> Text {
    join(&Text::new("/", None), &Sequence::of(parts.into_iter().cloned()))
}

pub(in crate::read::python) fn parent(path: &Text) -> Text {
    match path.value.rsplit_once('/') {
        Some((folder, name)) if !name.contains(GAP) => path.edited(folder),
        None if path.exact().is_some() => path.edited("."),
        _ => Text::gap(),
    }
}

/// The methods of `str`, `bytes` and `pathlib.Path`, but for those that read a file.
pub(super) fn text_method(text: &Text, name: &str, arguments: &Arguments) -> Option<Object> {
    let first = arguments.first();
    let result = match name {
        "format" => braces(text, arguments, &arguments.keyword_dict().into()),
        "format_map" => braces(text, &Arguments::default(), first),
        "join" => join(text, &first.iterate()),
        "replace" => {
            match first.as_str().filter(|old| !old.is_empty() && arguments.get(2, "count").is_none()) {
                Some(old) => text.replace(old, &to_text(arguments.required(1, "")).value),
                None => Text::gap(),
            }
        }
        "strip" | "lstrip" | "rstrip" if arguments.get(0, "").is_some() => Text::gap(),
        "strip" => text.edited(text.value.trim()),
        "lstrip" => text.edited(text.value.trim_start()),
        "rstrip" => text.edited(text.value.trim_end()),
        "lower" => text.edited(&text.value.to_lowercase()),
        "upper" => text.edited(&text.value.to_uppercase()),
        "encode" | "decode" | "resolve" | "absolute" | "as_posix" => text.clone(),
        "joinpath" => join_path([&text.clone().into(), first]),
        "with_name" => join_path([&parent(text).into(), first]),
        "with_suffix" => Text::concatenate(&[text.edited(text.value.rsplit_once('.')?.0), to_text(first)]),
        "open" => return Some(Object::File(text.clone())),
        "startswith" => {
            return Some(Object::Bool(
                text.exact().zip(first.as_str()).map(|(text, part)| text.starts_with(part)),
            ));
        }
        "endswith" => {
            return Some(Object::Bool(
                text.exact().zip(first.as_str()).map(|(text, part)| text.ends_with(part)),
            ));
        }
        "split" if arguments.get(1, "maxsplit").is_none() => {
            let text = text.exact()?;
            let words: Vec<&str> = match arguments.get(0, "sep") {
                Some(separator) => text.split(separator.as_str()?).collect(),
                None => text.split_whitespace().collect(),
            };
            return Some(Sequence::of(words.into_iter().map(Object::text)).into_list().into());
        }
        _ => return None,
    };
    Some(result.into())
}
