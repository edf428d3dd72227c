//! Finds kernel source, and paths to it, in the host's strings.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::switches::has_word;
use super::values::{Source, Text, Value};
use crate::base::diagnostics::Span;
use crate::model::launch::{EmbeddedSource, HOLE, Location, Origin};
use crate::read;
use crate::read::build_options;
use crate::read::cxx::syntax::{Tokens, string_value};
use crate::read::cxx::token::{Token, TokenKind};
use crate::read::project::{Project, base_name, extension};

/// Of one module.
const MOST_SOURCES: usize = 256;

const CODE_EXTENSIONS: [&str; 10] =
    ["cl", "cu", "cuh", "hip", "ptx", "cubin", "fatbin", "co", "hsaco", "ocl"];

fn holds_kernel(text: &str) -> bool {
    let is_source = ["__global__", "__kernel", "kernel void"].iter().any(|word| text.contains(word))
        && text.contains("void");
    (is_source || text.contains(".entry")) && text.contains('(') && text.contains('{')
}

/// The sources, paths and build options among a file's strings.
pub(super) fn in_strings(tokens: &[Token<'_>], locate: impl Fn(Span) -> Location) -> Vec<Source> {
    let mut sources = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let end = end_of_strings(tokens, start);
        let run = &tokens[start..end];
        start = end.max(start + 1);
        if run.is_empty() {
            continue;
        }
        let pieces: Vec<String> =
            run.split(|token| token.is(",")).filter_map(|piece| string_value(Tokens(piece))).collect();
        let whole = pieces.concat();
        for part in if holds_kernel(&whole) { vec![whole] } else { pieces } {
            sources.extend(in_text(&Text::new(part, Some(locate(Tokens(run).span())))));
        }
    }
    sources
}

fn in_text(text: &Text) -> Vec<Source> {
    let last = text.parts.last().map_or("", String::as_str);
    if !last.contains(char::is_whitespace) && CODE_EXTENSIONS.contains(&extension(last)) {
        // Of `dir + "/a.cl"` the name is known, and of `name + ".cl"` it is not.
        let path = last.rsplit(['%', '}']).next().unwrap_or(last);
        let has_name =
            path.contains('/') || (text.parts.len() == 1 && path == last && !path.starts_with('.'));
        return if has_name { vec![Source::Path(path.to_owned())] } else { Vec::new() };
    }
    let whole = text.parts.join(HOLE);
    match &text.location {
        Some(location) if holds_kernel(&whole) => {
            let source = EmbeddedSource {
                parts: Vec::new(),
                location: location.clone(),
                text: whole,
                language: None,
                defines: Vec::new(),
                instantiate: Vec::new(),
            };
            vec![Source::Text(Arc::new(source))]
        }
        _ => defines(&whole),
    }
}

fn defines(options: &str) -> Vec<Source> {
    let mut defines = Vec::new();
    for definition in build_options::defines(options) {
        let (name, value) = definition.split_once('=').unwrap_or((&definition, "1"));
        // The text may be a format that is filled in later.
        let is_known = !value.is_empty() && !value.contains(['%', '{']) && !value.contains(HOLE);
        defines.push(Source::Define(format!("{name}={}", if is_known { value } else { HOLE })));
    }
    defines
}

/// Adds what a value gives to code that is made from it. An option counts only if every alternative has it.
pub(super) fn in_value(value: &Value, into: &mut Vec<Source>) {
    let of_one = |value: &Value| match value {
        Value::Text(text) => in_text(text),
        Value::Code(sources) => sources.to_vec(),
        _ => Vec::new(),
    };
    let of_each: Vec<Vec<Source>> = value
        .alternatives()
        .iter()
        .map(|value| match value {
            // The lines of one source, or a list of options.
            Value::Aggregate(list) if list.items.iter().all(|(_, item)| matches!(item, Value::Text(_))) => {
                let line_by_line = list.items.iter().map(|(_, item)| Text::of(item));
                let whole = line_by_line
                    .reduce(|all, line| all.followed_by(&line))
                    .map(|all| in_text(&all))
                    .unwrap_or_default();
                if matches!(whole[..], [Source::Text(_)]) {
                    whole
                } else {
                    list.items.iter().flat_map(|(_, item)| of_one(item)).collect()
                }
            }
            Value::Aggregate(list) => list.items.iter().flat_map(|(_, item)| of_one(item)).collect(),
            _ => of_one(value),
        })
        .collect();
    for source in of_each.iter().flatten() {
        let is_sure =
            !matches!(source, Source::Define(_)) || of_each.iter().all(|sources| sources.contains(source));
        if is_sure && into.len() < MOST_SOURCES && !into.contains(source) {
            into.push(source.clone());
        }
    }
}

/// Where the code that is made from `sources` comes from. `from` is the file that names them.
pub(super) fn origins(sources: &[Source], from: &str, project: &Project<'_>) -> Vec<Origin> {
    let mut values: BTreeMap<&str, &str> = BTreeMap::new();
    for source in sources {
        if let Source::Define(define) = source
            && let Some((name, value)) = define.split_once('=')
        {
            values
                .entry(name)
                .and_modify(|other| {
                    if *other != value {
                        *other = HOLE
                    }
                })
                .or_insert(value);
        }
    }
    let defines_in = |text: &str| -> Vec<String> {
        values
            .iter()
            .filter(|(name, _)| has_word(text, name))
            .map(|(name, value)| format!("{name}={value}"))
            .collect()
    };
    let origin = |source: &Source| match source {
        Source::Define(_) => None,
        Source::Text(text) => Some(Origin::Embedded(Arc::new(EmbeddedSource {
            defines: defines_in(&text.text),
            ..EmbeddedSource::clone(text)
        }))),
        Source::Path(path) => {
            let file = project.find(from, path).or_else(|| project.find(from, base_name(path)));
            let defines = file.map(|file| defines_in(&file.text)).unwrap_or_default();
            // Only options with known values say more than reading the file as it stands does.
            let Some(file) = file.filter(|_| defines.iter().any(|define| !define.ends_with(HOLE))) else {
                return Some(Origin::File(path.clone()));
            };
            let location = Location::new(file.name.as_str(), 0..file.text.len());
            let language = Some(read::detect(&file.name, &file.text));
            Some(Origin::Embedded(Arc::new(EmbeddedSource {
                parts: Vec::new(),
                location,
                text: file.text.clone(),
                language,
                defines,
                instantiate: Vec::new(),
            })))
        }
    };
    sources.iter().filter_map(origin).collect()
}

/// Adjacent literals are one string, and so are the lines of `{"a\n", "b\n"}`.
fn end_of_strings(tokens: &[Token<'_>], start: usize) -> usize {
    let is_string =
        |position: usize| tokens.get(position).is_some_and(|token| token.kind() == TokenKind::String);
    let is_list = start > 0 && tokens[start - 1].is("{");
    let mut end = start;
    while is_string(end) || (is_list && end > start && is_string(end + 1) && tokens[end].is(",")) {
        end += 1;
    }
    end
}
