//! Builds texts as Python does: `%`, `format`, `join`, `replace`, templates and paths.

use std::ops::Range;

use crate::base::limits::python::WAYS;
use crate::host::engine::{Cause, Piece, Text, Value};
use crate::host::python::Python;
use crate::host::python::modules::KERNEL_WORDS;
use crate::host::python::natives::{Native, TemplateSyntax, exact};
use crate::host::python::sequences::{Arguments, Sequence};
use crate::model::launch::Location;
use crate::read::project;
use crate::read::survey;

/// Stands for a piece that is not known. It is a noncharacter, so no real text has it.
const GAP: char = '\u{ffff}';

/// A plain text as one string, to be searched and cut.
struct Flat {
    whole: String,
    pieces: Vec<(Range<usize>, Piece)>,
}

impl Flat {
    fn new(text: &Text) -> Self {
        let mut flat = Self { whole: String::new(), pieces: Vec::new() };
        for piece in text.pieces() {
            let start = flat.whole.len();
            match piece {
                Piece::Known { text, .. } => flat.whole += text,
                _ => flat.whole.push(GAP),
            }
            flat.pieces.push((start..flat.whole.len(), piece.clone()));
        }
        flat
    }

    /// Each piece of the part keeps its place.
    fn part(&self, part: Range<usize>) -> Value {
        if part.is_empty() {
            return Value::Text(Text::of([]));
        }
        let first = self.pieces.partition_point(|(range, _)| range.end <= part.start);
        let within = self.pieces[first..].iter().take_while(|(range, _)| range.start < part.end);
        let pieces = within.map(|(range, piece)| match piece {
            Piece::Known { location, .. } if part.start > range.start || part.end < range.end => {
                let text = self.whole[range.start.max(part.start)..range.end.min(part.end)].into();
                Piece::Known { text, location: location.clone() }
            }
            _ => piece.clone(),
        });
        Value::Text(Text::of(pieces))
    }

    /// The part that this slice of the whole is.
    fn slice(&self, slice: &str) -> Value {
        let start = slice.as_ptr().addr() - self.whole.as_ptr().addr();
        self.part(start..start + slice.len())
    }
}

/// Fills in a format string from left to right.
struct Filler<'f> {
    format: &'f Flat,
    /// The text before this has been added to the parts, and that before `searched` holds no further mark.
    copied: usize,
    searched: usize,
    parts: Vec<Value>,
}

impl<'f> Filler<'f> {
    fn new(format: &'f Flat) -> Self {
        Self { format, copied: 0, searched: 0, parts: Vec::new() }
    }

    /// Goes to the next of these marks, and returns what starts there.
    fn next_mark(&mut self, marks: &[char]) -> Option<&'f str> {
        self.searched += self.format.whole[self.searched..].find(marks)?;
        Some(&self.format.whole[self.searched..])
    }

    fn keep(&mut self, length: usize) {
        self.searched += length;
    }

    fn substitute(&mut self, length: usize, value: Value) {
        self.parts.extend([self.format.part(self.copied..self.searched), value]);
        self.searched += length;
        self.copied = self.searched;
    }

    /// Of two equal marks, keeps one.
    fn unescape(&mut self) {
        self.substitute(1, Value::text(""));
        self.keep(1);
    }

    fn finish(mut self, walk: &mut Python<'_>) -> Value {
        self.parts.push(self.format.part(self.copied..self.format.whole.len()));
        let whole = walk.machine.concatenate(&self.parts);
        let Value::Text(text) = &whole else { return whole };
        Value::Text(text.compacted())
    }
}

const NUMBER_TYPES: [&str; 7] = ["char", "double", "float", "half", "int", "long", "short"];

fn is_source(text: &str) -> bool {
    KERNEL_WORDS.iter().any(|word| text.contains(word)) || text.contains('\n')
}

impl Python<'_> {
    /// `str(value)`. What is not known stays the unknown that it is, which reads as a hole.
    pub(in crate::host::python) fn printed(&mut self, value: &Value) -> Value {
        self.map(value, |walk, one| match (one, walk.native(one)) {
            (Value::Text(_), _) => one.clone(),
            (Value::Bool(truth), _) => Value::text(if *truth { "True" } else { "False" }),
            (Value::Null, _) => Value::text("None"),
            _ if let Some(integer) = walk.integer(one) => Value::text(&integer.to_string()),
            (_, Native::Type(layout, _)) if layout.is_number() => Value::text(&layout.shape.name),
            (Value::Unknown(_), _) => one.clone(),
            _ => walk.opaque("str", std::slice::from_ref(one)),
        })
    }

    /// A choice of plain texts. Of too many, what they have in common, with holes for the rest.
    pub(in crate::host::python) fn few_texts(&mut self, value: &Value) -> Value {
        self.machine.few_plain_texts(value, WAYS)
    }

    /// Applies an operation to each plain text that a value may be. Any other value gives an unknown.
    fn edit_text(
        &mut self,
        value: &Value,
        mut operation: impl FnMut(&mut Self, &Flat) -> Option<Value>,
    ) -> Value {
        let texts = self.few_texts(value);
        self.map(&texts, |walk, one| {
            let edited = match one {
                Value::Text(text) => {
                    walk.machine.spend(text.known_bytes() / 256);
                    operation(walk, &Flat::new(text))
                }
                Value::Null => Some(Value::Never),
                _ => None,
            };
            edited.unwrap_or_else(|| walk.machine.derive_anew(one))
        })
    }

    fn named_value(&mut self, values: &Value, name: &str) -> Value {
        let mut path = name.trim().split('.');
        let mut value = self.subscript(values, &Value::text(path.next().unwrap_or_default()));
        for attribute in path {
            value = self.attribute(&value, attribute);
        }
        self.printed(&value)
    }

    /// `format % values`.
    pub(super) fn percent(&mut self, format: &Value, values: &Value) -> Value {
        let is_tuple = values.possibilities().all(|one| self.native(one) == Native::Tuple);
        let positional = if is_tuple { self.sequence(values) } else { Sequence::of([values.clone()]) };
        self.edit_text(format, |walk, format| {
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
                let value = match (named, conversion.is_empty()) {
                    (_, true) => return None,
                    (Some((name, _)), _) => walk.named_value(values, name),
                    (None, _) => match positional.next() {
                        Some(item) => walk.printed(&item.value),
                        None => walk.machine.derive_anew(values),
                    },
                };
                let is_plain = flags.starts_with(['s', 'd', 'i', 'u']);
                let value = if is_plain { value } else { walk.machine.derive_anew(&value) };
                filler.substitute(field.len() - conversion.len() + 1, value);
            }
            Some(filler.finish(walk))
        })
    }

    /// `format.format(...)`.
    fn braces(&mut self, format: &Value, arguments: &Arguments, keywords: &Value) -> Value {
        self.edit_text(format, |walk, format| {
            let mut next_position = 0;
            let mut filler = Filler::new(format);
            while let Some(field) = filler.next_mark(&['{', '}']) {
                if field.starts_with("{{") || field.starts_with("}}") {
                    filler.unescape();
                    continue;
                }
                let (inside, _) = field.strip_prefix('{')?.split_once('}')?;
                let (name, specification) = inside.split_once([':', '!']).unwrap_or((inside, ""));
                next_position += usize::from(name.is_empty());
                let value = match if name.is_empty() { Ok(next_position - 1) } else { name.parse() } {
                    Ok(position) => walk.printed(&arguments.get(position, "")?),
                    Err(_) => walk.named_value(keywords, name),
                };
                let is_plain = matches!(specification, "" | "s" | "d");
                filler.substitute(
                    inside.len() + 2,
                    if is_plain { value } else { walk.machine.derive_anew(&value) },
                );
            }
            Some(filler.finish(walk))
        })
    }

    /// `template.substitute(...)` or `template.render(...)`. Control flow is not run: its tags become holes.
    pub(in crate::host::python) fn render(
        &mut self,
        template: &Value,
        syntax: TemplateSyntax,
        arguments: &Arguments,
    ) -> Value {
        let values = self.dict_of(arguments.positional.items.first().map(|item| &item.value), arguments);
        let (marks, tags): (&[char], &[(&str, &str)]) = match syntax {
            TemplateSyntax::Dollar => (&['$'], &[("${", "}")]),
            TemplateSyntax::Mako => (&['$', '<', '\n'], &[("${", "}"), ("<%", "%>")]),
            TemplateSyntax::Jinja => (&['{'], &[("{{", "}}"), ("{%", "%}"), ("{#", "#}")]),
        };
        let text = self.part(template, 0);
        self.edit_text(&text, |walk, template| {
            let mut filler = Filler::new(template);
            while let Some(field) = filler.next_mark(marks) {
                let after_mark = &field[1..];
                if let Some((open, close)) = tags.iter().find(|(open, _)| field.starts_with(open)) {
                    let (inside, _) = field[open.len()..].split_once(close)?;
                    filler.substitute(
                        open.len() + inside.len() + close.len(),
                        walk.named_value(&values, inside),
                    );
                } else if syntax == TemplateSyntax::Dollar && after_mark.starts_with('$') {
                    filler.unescape();
                } else if syntax == TemplateSyntax::Dollar {
                    let rest = after_mark.trim_start_matches(|character: char| {
                        character.is_alphanumeric() || character == '_'
                    });
                    let length = field.len() - rest.len();
                    filler.substitute(length, walk.named_value(&values, &field[1..length]));
                } else if field.starts_with('\n')
                    && after_mark.trim_start_matches([' ', '\t']).starts_with('%')
                {
                    filler.keep(1);
                    filler.substitute(
                        after_mark.find('\n').unwrap_or(after_mark.len()),
                        walk.machine.unknown(Cause::Expression),
                    );
                } else {
                    filler.keep(1);
                }
            }
            Some(filler.finish(walk))
        })
    }

    pub(in crate::host::python) fn join(&mut self, separator: &Value, iterable: &Value) -> Value {
        let mut results = Vec::new();
        for way in self.ways(iterable) {
            let value = self.under(way.guard, |walk| {
                let rest = way.sequence.rest.map(|rest| walk.machine.derive_anew(&rest.why));
                let mut parts = Vec::new();
                for value in way.sequence.items.into_iter().map(|item| item.value).chain(rest) {
                    parts.extend([separator.clone(), value]);
                }
                walk.machine.concatenate(parts.get(1..).unwrap_or_default())
            });
            results.push(crate::host::engine::Alternative { guard: way.guard, value });
        }
        self.machine.choose(results)
    }

    pub(super) fn join_path(&mut self, components: &[Value]) -> Value {
        let parts: Vec<Value> =
            components.iter().flat_map(|component| [Value::text("/"), component.clone()]).collect();
        self.machine.concatenate(parts.get(1..).unwrap_or_default())
    }

    /// An attribute of `pathlib.Path`.
    pub(super) fn path_attribute(&mut self, path: &Value, name: &str) -> Option<Value> {
        if !matches!(name, "parent" | "name" | "stem") {
            return None;
        }
        Some(self.edit_text(path, |_, path| {
            let (folder, file) = path
                .whole
                .rsplit_once('/')
                .map_or((None, &path.whole[..]), |(folder, file)| (Some(folder), file));
            match (name, folder) {
                _ if file.contains(GAP) => None,
                ("parent", Some(folder)) => Some(path.slice(folder)),
                ("parent", None) => Some(Value::text(if file == "." { ".." } else { "." })),
                ("stem", _) => Some(path.slice(file.rsplit_once('.').map_or(file, |(stem, _)| stem))),
                _ => Some(path.slice(file)),
            }
        }))
    }

    /// The text of the project's file that a path means. Nothing is known of the working folder.
    pub(in crate::host::python) fn read_file(&mut self, path: &Value) -> Value {
        let path = self.few_texts(path);
        self.map(&path, |walk, path| {
            let contents = walk.machine.file_contents(path);
            let Value::Text(text) = &contents else { return contents };
            let Some(Piece::File(ending)) = text.pieces().next() else { return contents };
            let reader = &walk.modules.file(walk.frame.module).name;
            let whole = exact(path).filter(|path| path.contains('/'));
            let file = whole
                .and_then(|path| walk.project.file(&project::join_path("", &path)))
                .or_else(|| walk.project.find(reader, ending))
                .or_else(|| walk.project.find(reader, project::base_name(ending)));
            let Some(file) = file else { return contents };
            let read = || Text::new(&file.text, Some(Location::new(file.name.as_str(), 0..file.text.len())));
            Value::Text(walk.file_texts.entry(&file.name).or_insert_with(read).clone())
        })
    }

    fn replace(&mut self, text: &Value, old: &Value, new: &Value, is_whole_word: bool) -> Value {
        let new = self.printed(new);
        let Some(old) = exact(old).filter(|old| !old.is_empty()) else {
            // In a source, what is replaced is a placeholder, which reads as an unknown name if it stays.
            self.machine.depend_softly(old);
            return self.edit_text(text, |_, text| is_source(&text.whole).then(|| text.slice(&text.whole)));
        };
        self.edit_text(text, |walk, text| {
            let is_name_part = |character: char| character.is_alphanumeric() || character == '_';
            let mut filler = Filler::new(text);
            for (start, _) in text.whole.match_indices(&old) {
                let is_inside_word = text.whole[..start].ends_with(is_name_part)
                    || text.whole[start + old.len()..].starts_with(is_name_part);
                if !(is_whole_word && is_inside_word) {
                    filler.keep(start - filler.searched);
                    filler.substitute(old.len(), new.clone());
                }
            }
            Some(filler.finish(walk))
        })
    }

    /// `re.sub(pattern, new, text)`, whose pattern is understood only if it is a word.
    pub(super) fn substitute_pattern(&mut self, pattern: &Value, new: &Value, text: &Value) -> Value {
        let pattern = exact(pattern).unwrap_or_default();
        let word = pattern.trim_start_matches("\\b").trim_end_matches("\\b");
        let is_word = word.chars().all(|character| character.is_alphanumeric() || "_@ ".contains(character));
        if is_word {
            return self.replace(text, &Value::text(word), new, word != pattern);
        }
        // Of any other pattern, only the types that it spells are taken to change, into something unknown.
        // `re.sub(r"(^|\W)double([248]?\W)", ...)` may make `double2` anything.
        let mut text = self.replace(text, &Value::text(""), new, false);
        let unescaped = pattern.replace("\\b", " ");
        for type_name in survey::words(&unescaped).filter(|word| NUMBER_TYPES.contains(word)) {
            let unknown = self.machine.unknown(Cause::Expression);
            for lanes in ["", "2", "3", "4", "8", "16"] {
                text = self.replace(&text, &Value::text(&format!("{type_name}{lanes}")), &unknown, true);
            }
        }
        text
    }

    pub(super) fn slice_text(
        &mut self,
        text: &Value,
        bounds: impl Fn(usize) -> Option<Range<usize>>,
    ) -> Value {
        self.edit_text(text, |_, text| {
            if text.whole.is_ascii() { Some(text.part(bounds(text.whole.len())?)) } else { None }
        })
    }

    /// The methods of `str`, `bytes` and `pathlib.Path`.
    pub(super) fn call_text_method(
        &mut self,
        text: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Option<Value> {
        let first = arguments.at(0);
        Some(match name {
            "format" => {
                let keywords = self.dict_of(None, arguments);
                self.braces(text, arguments, &keywords)
            }
            "format_map" => self.braces(text, &Arguments::default(), &first),
            "join" => self.join(text, &first),
            "replace" => self.replace(text, &first, &arguments.at(1), false),
            "encode" | "decode" | "resolve" | "absolute" | "as_posix" | "expanduser" | "expandtabs" => {
                text.clone()
            }
            "joinpath" => self.join_path(&[&[text.clone()][..], &arguments.values()].concat()),
            "with_name" => {
                let folder = self.path_attribute(text, "parent")?;
                self.join_path(&[folder, first])
            }
            "with_suffix" => {
                let stem = self.edit_text(text, |_, path| Some(path.slice(path.whole.rsplit_once('.')?.0)));
                self.machine.concatenate(&[stem, first])
            }
            "open" => self.compound(Native::File, std::slice::from_ref(text)),
            "read_text" | "read_bytes" => self.read_file(text),
            _ => self.edit_text(text, |walk, text| walk.call_plain_text_method(text, name, arguments)),
        })
    }

    fn call_plain_text_method(&mut self, text: &Flat, name: &str, arguments: &Arguments) -> Option<Value> {
        let operand = match arguments.get(0, "sep") {
            Some(operand) if operand != Value::Null => Some(exact(&operand)?),
            _ => None,
        };
        let is_stripped = |character: char| {
            operand.as_ref().map_or(character.is_whitespace(), |set| set.contains(character))
        };
        let whole = &text.whole;
        let known = Some(whole).filter(|whole| !whole.contains(GAP));
        let parts: Vec<&str> = match (name, &operand) {
            ("strip", _) => return Some(text.slice(whole.trim_matches(is_stripped))),
            ("lstrip", _) => return Some(text.slice(whole.trim_start_matches(is_stripped))),
            ("rstrip", _) => return Some(text.slice(whole.trim_end_matches(is_stripped))),
            ("lower", _) => return Some(Value::text(&known?.to_lowercase())),
            ("upper", _) => return Some(Value::text(&known?.to_uppercase())),
            ("startswith", Some(part)) => return Some(Value::Bool(known?.starts_with(part))),
            ("endswith", Some(part)) => return Some(Value::Bool(known?.ends_with(part))),
            ("split", _) if arguments.get(1, "maxsplit").is_some() => return None,
            ("split", Some(separator)) if !separator.is_empty() => known?.split(separator.as_str()).collect(),
            ("split", None) => whole.split_whitespace().collect(),
            ("splitlines", None) => whole.lines().collect(),
            _ => return None,
        };
        let parts = Sequence::of(parts.into_iter().map(|part| text.slice(part)));
        (parts.items.len() <= crate::base::limits::LOOP_ITERATIONS)
            .then(|| self.new_sequence(Native::List, parts))
    }
}
