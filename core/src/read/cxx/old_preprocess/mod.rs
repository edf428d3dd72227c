//! The preprocessor. A missing include is not an error: what it would have declared is simply unknown.

mod condition;
mod macros;
mod predefined;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::old_token::{self as token, Kind, Token};
use crate::abi::layout::Dialect;
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::base::options::{File, Includes, Request};
use macros::{Macros, closing};

/// The included files, which both passes share. A span's file 1 is the first.
pub(super) struct Files<'a> {
    pub loaded: Vec<(String, &'a str)>,
    request: &'a Request,
    includes: Includes<'a>,
    arena: &'a Bump,
    found: FxHashMap<(u32, String), Option<u32>>,
}

impl<'a> Files<'a> {
    pub fn new(request: &'a Request, includes: Includes<'a>, arena: &'a Bump) -> Self {
        Self { loaded: Vec::new(), request, includes, arena, found: FxHashMap::default() }
    }

    fn get(&self, file: u32) -> (&str, &'a str) {
        let included = file.checked_sub(1).map(|index| &self.loaded[index as usize]);
        included.map_or((&self.request.name, &self.request.text), |(name, text)| (name, text))
    }

    fn find(&mut self, from: u32, name: &str) -> Option<u32> {
        if let Some(known) = self.found.get(&(from, name.to_owned())) {
            return *known;
        }
        // Dropped files have no folders, so the last part of a name is enough.
        let base = |path: &'_ str| path.rsplit(['/', '\\']).next().map(str::to_owned);
        let given = &self.request.files;
        let given = given
            .iter()
            .find(|file| file.name == name)
            .or_else(|| given.iter().find(|file| base(&file.name) == base(name)));
        let file =
            given.cloned().or_else(|| (self.includes)(self.get(from).0, name)).map(|File { name, text }| {
                let known = (0..=self.loaded.len() as u32).find(|&file| self.get(file).0 == name);
                known.unwrap_or_else(|| {
                    self.loaded.push((name, self.arena.alloc_str(&text)));
                    self.loaded.len() as u32
                })
            });
        self.found.insert((from, name.to_owned()), file);
        file
    }
}

#[derive(Default)]
pub(super) struct Preprocessed<'a> {
    pub tokens: Vec<Token<'a>>,
    pub diagnostics: Vec<Diagnostic>,
    /// Quoted includes that were not found.
    pub missing: Vec<String>,
    /// By token index, the undefined macros that a condition tested after an include was missing.
    pub doubts: FxHashMap<usize, Token<'a>>,
    /// The text asks whether this is the device pass.
    pub asks_for_device: bool,
}

/// An open `#if`.
struct Branch {
    span: Span,
    is_active: bool,
    /// One of its groups has been taken, or none can be.
    is_settled: bool,
}

struct Preprocessor<'a, 'f> {
    files: &'f mut Files<'a>,
    macros: Macros<'a>,
    done: Preprocessed<'a>,
    /// Text whose macros are yet to be expanded.
    pending: Vec<Token<'a>>,
    /// The last is the `#pragma pack` in force.
    packs: Vec<u8>,
    once: FxHashSet<u32>,
    /// The macro whose definition makes a file empty.
    guards: FxHashMap<u32, &'a str>,
    bytes_left: usize,
}

pub(super) fn run<'a>(files: &mut Files<'a>, dialect: &Dialect) -> Fallible<Preprocessed<'a>> {
    let (arena, request) = (files.arena, files.request);
    let (done, pending, once, guards) = Default::default();
    let macros = Macros::new(arena);
    let mut this = Preprocessor {
        files,
        macros,
        done,
        pending,
        packs: vec![0],
        once,
        guards,
        bytes_left: limits::SOURCE_BYTES,
    };
    for definition in
        predefined::definitions(dialect).split(' ').chain(request.options.defines.iter().map(String::as_str))
    {
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        this.macros.define(&token::unplaced(arena.alloc_str(&format!("{name} {value}"))));
    }
    this.file(0, 0, Span::NOWHERE)?;
    this.flush()?;
    Ok(this.done)
}

impl<'a> Preprocessor<'a, '_> {
    fn file(&mut self, file: u32, depth: usize, from: Span) -> Fallible<()> {
        /// What opening a file counts as, so that a tree of tiny files is bounded too.
        const LEAST_COST: usize = 1024;
        let (name, text) = self.files.get(file);
        if depth > limits::NESTING {
            return fail(
                Code::Limit,
                from,
                format!("{}: does `{}` include itself?", limits::too_deep("includes"), excerpt(name)),
            );
        }
        let Some(left) = self.bytes_left.checked_sub(text.len().max(LEAST_COST)) else {
            return fail(
                Code::Limit,
                from,
                limits::exceeded(
                    "the text with all it includes",
                    format_args!("{} MiB", limits::SOURCE_BYTES >> 20),
                ),
            );
        };
        self.bytes_left = left;
        let (mut branches, mut guard) = (Vec::<Branch>::new(), None);
        for (number, line) in token::lines(text, file).enumerate() {
            let is_active = branches.last().is_none_or(|branch| branch.is_active);
            guard = match &line[..] {
                [_, word, name] if number == 0 && word.text == "ifndef" => Some(name.text),
                [_, word, ..] if branches.len() == 1 && word.text.starts_with("el") => None,
                _ => guard.filter(|_| !branches.is_empty()),
            };
            match &line[..] {
                [hash, word, rest @ ..]
                    if hash.text == "#"
                        && (word.text.starts_with("if")
                            || word.text.starts_with("el")
                            || word.text == "endif") =>
                {
                    self.conditional(word, rest, is_active, &mut branches)?;
                }
                _ if !is_active => {}
                [hash, word, rest @ ..] if hash.text == "#" => self.directive(word, rest, depth)?,
                _ => self.pending.extend(line.into_iter().skip_while(|token| token.text == "#")),
            }
        }
        self.guards.extend(guard.map(|name| (file, name)));
        self.done.diagnostics.extend(
            branches
                .last()
                .map(|open| Diagnostic::error(Code::Syntax, open.span, "this `#if` has no `#endif`")),
        );
        Ok(())
    }

    fn conditional(
        &mut self,
        word: &Token<'a>,
        rest: &[Token<'a>],
        is_active: bool,
        branches: &mut Vec<Branch>,
    ) -> Fallible<()> {
        if word.text.starts_with("if") {
            branches.push(Branch { span: word.span, is_active: false, is_settled: !is_active });
        }
        match branches.last_mut() {
            None => self.done.diagnostics.push(Diagnostic::error(
                Code::Syntax,
                word.span,
                format!("this `#{}` has no `#if`", word.text),
            )),
            Some(_) if word.text == "endif" => _ = branches.pop(),
            Some(branch) => {
                branch.is_active = !branch.is_settled && (word.text == "else" || self.holds(word, rest)?);
                branch.is_settled |= branch.is_active;
            }
        }
        Ok(())
    }

    fn holds(&mut self, word: &Token<'a>, mut rest: &[Token<'a>]) -> Fallible<bool> {
        self.note_questions(rest)?;
        if word.text.ends_with("def") {
            return Ok(rest.first().is_some_and(|name| self.macros.is_defined(name.text))
                != word.text.ends_with("ndef"));
        }
        let truth = |holds: bool| Token::new(Kind::Number, if holds { "1" } else { "0" }, word.span);
        let mut tokens = Vec::new();
        while let [first, after @ ..] = rest {
            let (operand, length) = closing(after)
                .map_or((after.get(..1).unwrap_or_default(), 1), |close| (&after[1..close], close + 1));
            let (token, length) = match first.text {
                "defined" => {
                    (truth(operand.first().is_some_and(|name| self.macros.is_defined(name.text))), length)
                }
                "__has_include" => (truth(self.locate(word.span, operand).is_some()), length),
                _ => (*first, 0),
            };
            tokens.push(token);
            rest = after.get(length..).unwrap_or_default();
        }
        let mut expanded = Vec::new();
        self.macros.expand(tokens, 0, &mut expanded)?;
        Ok(condition::holds(&expanded).unwrap_or_else(|| {
            self.done.diagnostics.push(Diagnostic::warning(
                Code::BadCondition,
                word.span,
                "this condition is not understood, and is taken as false",
            ));
            false
        }))
    }

    fn note_questions(&mut self, condition: &[Token<'a>]) -> Fallible<()> {
        self.done.asks_for_device |= condition.iter().any(|token| predefined::is_device_only(token.text));
        let is_open = |token: &&Token<'_>| {
            token.is_word()
                && token.text != "defined"
                && !token.text.starts_with('_')
                && !self.macros.is_defined(token.text)
        };
        let is_between_declarations =
            self.pending.last().is_none_or(|last| matches!(last.text, ";" | "{" | "}" | ":"));
        if let Some(&name) = condition
            .iter()
            .find(is_open)
            .filter(|_| !self.done.missing.is_empty() && is_between_declarations)
        {
            self.flush()?;
            self.done.doubts.insert(self.done.tokens.len(), name);
        }
        Ok(())
    }

    fn directive(&mut self, word: &Token<'a>, rest: &[Token<'a>], depth: usize) -> Fallible<()> {
        if word.text == "pragma" && !rest.first().is_some_and(|first| matches!(first.text, "pack" | "once")) {
            return Ok(());
        }
        self.flush()?;
        match word.text {
            "define" => {
                self.done.asks_for_device |= rest.iter().any(|token| predefined::is_device_only(token.text));
                self.macros.define(rest);
            }
            "undef" => rest.iter().take(1).for_each(|name| self.macros.undefine(name.text)),
            "include" => self.include(word.span, rest, depth)?,
            "pragma" if rest[0].text == "once" => _ = self.once.insert(word.span.file.0),
            "pragma" => self.pragma(rest)?,
            "error" => {
                let warning = Diagnostic::warning(
                    Code::ErrorDirective,
                    word.span,
                    format!("#error {}", excerpt(&token::spell(rest))),
                );
                self.done
                    .diagnostics
                    .push(warning.with_help("a macro that the build defines may be missing"));
            }
            _ => {}
        }
        Ok(())
    }

    fn locate(&mut self, from: Span, operand: &[Token<'a>]) -> Option<u32> {
        self.files.find(from.file.0, token::spell(operand).trim_matches(['"', '<', '>', ' ']))
    }

    fn include(&mut self, span: Span, operand: &[Token<'a>], depth: usize) -> Fallible<()> {
        let mut name = operand.to_vec();
        if operand.first().is_some_and(Token::is_word) {
            self.macros.expand(std::mem::take(&mut name), 0, &mut name)?;
        }
        match self.locate(span, &name) {
            Some(file)
                if self.once.contains(&file)
                    || self.guards.get(&file).is_some_and(|guard| self.macros.is_defined(guard)) => {}
            Some(file) => self.file(file, depth + 1, span)?,
            None => self.done.missing.extend(
                name.first().filter(|name| name.kind == Kind::Text).map(|name| name.text.replace('"', "")),
            ),
        }
        Ok(())
    }

    fn pragma(&mut self, tokens: &[Token<'a>]) -> Fallible<()> {
        let [name, arguments @ ..] = tokens else { return Ok(()) };
        if name.text != "pack" {
            return Ok(());
        }
        let mut words = Vec::new();
        self.macros.expand(arguments.to_vec(), 0, &mut words)?;
        let has = |text: &str| words.iter().any(|token| token.text == text);
        let current = self.packs.pop().unwrap_or(0);
        let stated = words.iter().find_map(|token| {
            token.text.parse::<u8>().ok().filter(|bytes| *bytes == 0 || bytes.is_power_of_two())
        });
        let kept = if has("push") {
            self.packs.push(current);
            current
        } else if has("pop") {
            self.packs.pop().unwrap_or(current)
        } else if has("show") {
            current
        } else {
            0
        };
        self.packs.push(stated.unwrap_or(kept));
        Ok(())
    }

    /// Expands what is pending, and acts on the pragmas in it.
    fn flush(&mut self) -> Fallible<()> {
        /// Honest text expands in proportion to its length.
        const ALLOWANCE: usize = 8;
        let first = self.done.tokens.len();
        self.macros.budget =
            (self.macros.budget + ALLOWANCE * self.pending.len()).min(2 * limits::MACRO_TOKENS);
        self.macros.expand(std::mem::take(&mut self.pending), 0, &mut self.done.tokens)?;
        let (mut read, mut written) = (first, first);
        while let Some(&token) = self.done.tokens.get(read) {
            read += 1;
            let nearby = &self.done.tokens[read..(read + 64).min(self.done.tokens.len())];
            if let Some(close) =
                matches!(token.text, "_Pragma" | "__pragma").then(|| closing(nearby)).flatten()
            {
                let inner = match &nearby[1..close] {
                    [text] if text.kind == Kind::Text => token::unplaced(text.text.trim_matches('"')),
                    inner => inner.to_vec(),
                };
                self.pragma(&inner)?;
                read += close + 1;
            } else {
                self.done.tokens[written] = Token { pack: self.packs.last().copied().unwrap_or(0), ..token };
                written += 1;
            }
        }
        self.done.tokens.truncate(written);
        Ok(())
    }
}
