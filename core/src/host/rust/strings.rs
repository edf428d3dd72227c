//! Strings: literals, files, formatting, and the methods that names and sources are made with.

use proc_macro2::TokenTree;
use rustc_hash::FxHashSet;
use syn::Expr;

use super::calls::Call;
use super::places::Place;
use super::types::is_among;
use super::{Rust, Typed};
use crate::base::diagnostics::Span;
use crate::host::engine::{self, Cause, Sort, Text, Value};
use crate::model::launch::Location;
use crate::read::rust::syntax::{for_each_token, is_punct, is_word, last_name};

/// These give the same characters, as another type of string.
const SAME_TEXT: &str = "as_bytes as_bytes_with_nul as_c_str as_os_str as_path as_ptr as_str cast display into into_boxed_str \
    into_bytes into_owned into_raw into_string leak to_owned to_path_buf to_str to_string to_string_lossy to_vec try_into";
/// A shorter literal holds no kernel, and is made anew each time.
const MIN_KERNEL_BYTES: usize = 24;

impl Rust<'_> {
    pub(super) fn string(&mut self, parts: &[Value]) -> Typed {
        Typed::new(self.machine.concatenate(parts), self.types.str)
    }

    pub(super) fn string_literal(&mut self, span: Span, value: impl FnOnce() -> String) -> Typed {
        let location = self.locate(span);
        // A C string ends at its null.
        let make = || Text::new(value().trim_end_matches('\0'), Some(location.clone()));
        let is_kept = span.range().len() >= MIN_KERNEL_BYTES
            && self.frame.macro_call.is_none()
            && span != Span::NOWHERE;
        let text =
            if is_kept { self.texts.entry(location.clone()).or_insert_with(make).clone() } else { make() };
        Typed::new(Value::Text(text), self.types.str)
    }

    /// The text of the file at a path, of which the end is enough: a build puts its own folder before it.
    pub(super) fn file_text(&mut self, path: &Value) -> Typed {
        let from = self.machine.here().file;
        let contents = self.machine.file_contents(path);
        let value = self.map(&contents, |walk, one| {
            let Value::Text(text) = one else { return one.clone() };
            let Some(engine::Piece::File(name)) = text.pieces().next() else { return one.clone() };
            let Some(file) = walk.project.find(&from, name) else { return one.clone() };
            let location = Location::new(file.name.as_str(), 0..file.text.len());
            Value::Text(
                walk.texts
                    .entry(location.clone())
                    .or_insert_with(|| Text::new(&file.text, Some(location)))
                    .clone(),
            )
        });
        Typed::new(value, self.types.str)
    }

    pub(super) fn append(&mut self, target: &Typed, parts: &[Value]) -> Typed {
        let longer = self.machine.concatenate(&[std::slice::from_ref(&target.value), parts].concat());
        self.store(target, &longer);
        self.unit()
    }

    pub(super) fn format(&mut self, template: &Expr, arguments: &[&Expr]) -> Typed {
        let Value::Text(template) = self.evaluate(template).value else {
            return self.unknown_of(self.types.str);
        };
        let Some(format) = template.exact() else { return self.unknown_of(self.types.str) };
        let mut given: Vec<(Option<String>, Typed)> = Vec::new();
        for argument in arguments {
            given.push(match argument {
                Expr::Assign(named) if let Expr::Path(name) = &*named.left => {
                    (Some(last_name(&name.path)), self.evaluate(&named.right))
                }
                _ => (None, self.evaluate(argument)),
            });
        }
        let mut parts = Vec::new();
        let mut next_position = 0;
        for piece in format_pieces(&format) {
            let (argument, style) = match piece {
                Piece::Literal(text) => {
                    parts.push(Value::Text(Text::new(&text, template.location().cloned())));
                    continue;
                }
                Piece::Placeholder { argument, style } => (argument, style),
            };
            let position = if argument.is_empty() { Some(next_position) } else { argument.parse().ok() };
            next_position += usize::from(argument.is_empty());
            let found = match position {
                Some(position) => given.get(position),
                None => given.iter().find(|(name, _)| name.as_ref() == Some(&argument)),
            };
            let value = found.map_or_else(|| self.captured_by_format(&argument), |(_, value)| value.clone());
            parts.push(match style.as_str() {
                "" => self.displayed(&value),
                "?" => self.debugged(&value),
                _ => self.machine.unknown(Cause::Expression),
            });
        }
        self.string(&parts)
    }

    /// The variable or constant that `{name}` names.
    fn captured_by_format(&mut self, name: &str) -> Typed {
        let is_word = name.chars().all(|character| character.is_alphanumeric() || character == '_');
        match is_word.then(|| syn::parse_str::<syn::ExprPath>(name)) {
            Some(Ok(path)) => self.path(&path),
            _ => self.unknown(),
        }
    }

    /// What `{}` makes of a value.
    pub(super) fn displayed(&mut self, typed: &Typed) -> Value {
        if let Some(found) = self.display_of(typed.ty) {
            let cell = self.new_cell(Value::text(""));
            let formatter = Typed {
                place: Some(Place::of(cell)),
                is_borrowed: true,
                is_mutable: true,
                references: 1,
                ..Typed::new(Value::text(""), self.types.str)
            };
            self.call_function(
                found,
                Some(typed.clone()),
                &Call::implied("fmt", Span::NOWHERE, vec![formatter]),
            );
            return self.machine.read(cell);
        }
        let is_number = self.is_number(typed.ty);
        let typed = self.payload(typed);
        self.map(&typed.value, |walk, one| match *one {
            Value::Bool(truth) => Value::text(&truth.to_string()),
            // A number from a caller picks among a family of kernels, which does not make this function a wrapper.
            Value::Unknown(symbol) if is_number => walk.severed(symbol),
            _ => one.clone(),
        })
    }

    fn display_of(
        &mut self,
        ty: crate::read::rust::types::TypeId,
    ) -> Option<crate::read::rust::resolver::Candidate> {
        let wanted = self.own_data(ty)?;
        for member in self.program.members.get("fmt")? {
            let owner = &self.program[member.owner];
            if owner.implemented.as_ref().is_some_and(|path| last_name(path) == "Display")
                && self.self_name(member.owner).is_some_and(|name| self.program[wanted].syntax.ident == name)
            {
                let context = self.member_context(member.owner, None);
                if context.generic("Self").and_then(|own| self.own_data(own)) == Some(wanted) {
                    return Some(crate::read::rust::resolver::Candidate {
                        definition: member.definition,
                        context,
                    });
                }
            }
        }
        None
    }

    /// What `{:?}` makes of it.
    fn debugged(&mut self, typed: &Typed) -> Value {
        self.map(&typed.value, |walk, one| match walk.variant_name(one) {
            Some(name) => Value::text(&name),
            None if matches!(one, Value::Integer(_)) => one.clone(),
            None => walk.machine.unknown(Cause::Expression),
        })
    }

    pub(super) fn string_method(&mut self, receiver: &Typed, call: &Call<'_>) -> Option<Typed> {
        let name = call.name.as_str();
        let text = &receiver.value;
        Some(match (name, &call.arguments[..]) {
            (_, []) if is_among(name, SAME_TEXT) => {
                Typed { ty: self.types.str, ..receiver.clone().detached() }
            }
            ("push_str" | "write_str" | "write_fmt" | "push", [more])
                if !self.is_built_in(receiver.ty, "PathBuf") =>
            {
                self.append(receiver, std::slice::from_ref(&more.value))
            }
            ("push", [more]) => self.append(receiver, &[Value::text("/"), more.value.clone()]),
            ("join", [more]) => self.string(&[text.clone(), Value::text("/"), more.value.clone()]),
            ("replace", [old, new]) => {
                let Value::Text(old) = &old.value else { return None };
                let old = old.exact().filter(|old| !old.is_empty())?;
                let (text, new) = (self.machine.plain_texts(text), self.machine.plain_texts(&new.value));
                let value = self.machine.map_pairs(&text, &new, |machine, text, new| {
                    let (text, new) = (machine.text_of(text).compacted(), machine.text_of(new));
                    machine.spend(text.known_bytes() / 64);
                    let longest = text.known_bytes() / old.len() * new.known_bytes();
                    let count: usize = text.parts().iter().map(|part| part.matches(&*old).count()).sum();
                    if longest.min(count * new.known_bytes()) + text.known_bytes()
                        > crate::base::limits::TEXT_BYTES
                    {
                        return machine.unknown(Cause::Limit(crate::base::limits::TEXT_NAME));
                    }
                    machine.concatenate(&[Value::Text(text.replace(&old, &new))])
                });
                Typed::new(value, self.types.str)
            }
            ("len", []) => Typed::new(
                self.of_exact(text, name, |text| Value::Integer(text.len() as i128)),
                self.types.usize,
            ),
            ("is_empty", []) => {
                Typed::new(self.of_exact(text, name, |text| Value::Bool(text.is_empty())), self.types.bool)
            }
            ("to_lowercase" | "to_ascii_lowercase", []) => Typed::new(
                self.of_exact(text, name, |text| Value::text(&text.to_lowercase())),
                self.types.str,
            ),
            ("to_uppercase" | "to_ascii_uppercase", []) => Typed::new(
                self.of_exact(text, name, |text| Value::text(&text.to_uppercase())),
                self.types.str,
            ),
            // A source keeps its place, and its blanks do no harm.
            ("trim" | "trim_start" | "trim_end", []) => receiver.clone().detached(),
            ("starts_with" | "ends_with" | "contains", [Typed { value: Value::Text(part), .. }]) => {
                let part = part.exact()?;
                let test = |text: &str| match name {
                    "starts_with" => text.starts_with(&*part),
                    "ends_with" => text.ends_with(&*part),
                    _ => text.contains(&*part),
                };
                Typed::new(
                    self.of_exact(text, &format!("{name} {part}"), |text| Value::Bool(test(text))),
                    self.types.bool,
                )
            }
            _ => return None,
        })
    }

    /// An operation that can be done only on a text that is known in full.
    fn of_exact(&mut self, text: &Value, name: &str, operation: impl Fn(&str) -> Value) -> Value {
        let plain = self.machine.plain_texts(text);
        self.machine.map(&plain, |machine, one| match one {
            Value::Text(text) if let Some(exact) = text.exact() => {
                machine.spend(exact.len() / 64);
                operation(&exact)
            }
            _ => machine.derive(name, std::slice::from_ref(one), None, Sort::Any),
        })
    }

    /// Tells the engine of each string that holds kernels, whether or not a launch is traced to it.
    pub(super) fn quote_sources(&mut self) {
        let program = self.program;
        for tokens in &program.files {
            let file =
                tokens.clone().into_iter().next().map(|first| program.sources.locate(first.span()).file);
            if !file
                .and_then(|file| self.files.get(file.0 as usize))
                .is_some_and(|file| holds_kernels(file.text))
            {
                continue;
            }
            let mut templates = FxHashSet::default();
            let mut follows_format = false;
            for_each_token(tokens.clone(), |token, next| {
                if follows_format && let Some(TokenTree::Group(arguments)) = next {
                    templates
                        .extend(arguments.stream().into_iter().next().map(|first| first.span().byte_range()));
                }
                follows_format = is_word(Some(token), "format") && is_punct(next, '!');
                if let TokenTree::Literal(literal) = token
                    && holds_kernels(&literal.to_string())
                    && let syn::Lit::Str(string) = syn::Lit::new(literal.clone())
                {
                    self.quote_literal(&string, templates.contains(&literal.span().byte_range()));
                }
            });
        }
    }

    fn quote_literal(&mut self, literal: &syn::LitStr, is_template: bool) {
        let span = self.program.sources.locate(literal.span());
        // Documentation is a string to the lexer, but its place is that of the comment.
        if self.program.sources.quote(span).starts_with('/') {
            return;
        }
        let mut whole = self.string_literal(span, || literal.value()).value;
        if is_template {
            let parts = format_pieces(&literal.value()).into_iter().map(|piece| match piece {
                Piece::Literal(text) => Value::Text(Text::new(&text, Some(self.locate(span)))),
                Piece::Placeholder { .. } => self.machine.unknown(Cause::Expression),
            });
            let parts: Vec<Value> = parts.collect();
            whole = self.machine.concatenate(&parts);
        }
        let text = self.machine.text_of(&whole);
        self.machine.quote_source(text);
    }
}

/// Whether a string looks like CUDA, HIP, OpenCL or PTX with a kernel in it.
fn holds_kernels(text: &str) -> bool {
    text.contains('(')
        && ["__global__", "__kernel", "kernel void", ".entry "].iter().any(|sign| text.contains(sign))
}

/// A piece of a format string.
enum Piece {
    Literal(String),
    /// `{argument:style}`. The argument is a name or a position, and is empty for the next one.
    Placeholder {
        argument: String,
        style: String,
    },
}

fn format_pieces(format: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut literal = String::new();
    let mut characters = format.chars().peekable();
    while let Some(character) = characters.next() {
        let is_doubled = matches!(character, '{' | '}') && characters.next_if_eq(&character).is_some();
        if character != '{' || is_doubled {
            literal.push(character);
            continue;
        }
        let inside: String = characters.by_ref().take_while(|&character| character != '}').collect();
        let (argument, style) = inside.split_once(':').unwrap_or((&inside, ""));
        pieces.push(Piece::Literal(std::mem::take(&mut literal)));
        pieces.push(Piece::Placeholder { argument: argument.trim().to_owned(), style: style.to_owned() });
    }
    pieces.push(Piece::Literal(literal));
    pieces
}
