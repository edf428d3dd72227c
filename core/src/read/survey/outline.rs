//! What one C-like file seems to hold, by its brackets alone.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::scan::{Lexeme, scan, words};

/// The words that make a function a kernel.
pub(crate) const KERNEL_KEYWORDS: [&str; 3] = ["__global__", "__kernel", "kernel"];

#[derive(Default)]
pub(crate) struct Outline<'t> {
    /// The functions with a body and the variables with a value.
    pub definitions: Vec<&'t str>,
    pub heads: Vec<Head<'t>>,
    pub macros: Vec<Macro<'t>>,
    pub includes: Vec<Include<'t>>,
    /// Those of its functions, in order.
    pub bodies: Vec<Range<usize>>,
    /// A kernel seems to be in a string, or in the arguments of a macro.
    pub quotes_kernel: bool,
    /// It pastes tokens, so it may define names that it does not spell.
    pub pastes: bool,
}

/// A function that gives `void`, and so may be a kernel.
pub(crate) struct Head<'t> {
    pub name: &'t str,
    pub offset: usize,
    /// The kernel keywords and the words in capitals before its name.
    pub qualifiers: Vec<&'t str>,
}

pub(crate) struct Macro<'t> {
    pub name: &'t str,
    /// With its parameters.
    pub replacement: &'t str,
}

pub(crate) struct Include<'t> {
    pub name: &'t str,
    pub is_quoted: bool,
}

impl<'t> Include<'t> {
    /// From what follows `#include`.
    pub fn parse(operand: &'t str) -> Option<Self> {
        let operand = operand.trim_start();
        let name = operand.strip_prefix(['"', '<'])?.split(['"', '>']).next()?;
        Some(Self { name, is_quoted: operand.starts_with('"') })
    }
}

/// Whether a text seems to define a kernel.
pub(crate) fn holds_kernel(text: &str) -> bool {
    has_keyword(text) && (text.contains("void") || text.contains(".entry ")) && text.contains('(')
}

pub(crate) fn has_keyword(text: &str) -> bool {
    ["__global__", "__kernel", "kernel void", ".entry "].iter().any(|word| text.contains(word))
}

/// Where the scan is among the brackets.
#[derive(Clone, Default)]
struct Nesting<'t> {
    parentheses: usize,
    /// The braces that are open within a body or an initialiser.
    braces: usize,
    body_start: Option<usize>,
    /// The words of the declaration so far that are outside any parentheses.
    words: Vec<&'t str>,
    /// Those of them that a parenthesis follows, each with its offset.
    called: Vec<(&'t str, usize)>,
    has_value: bool,
}

impl<'t> Outline<'t> {
    /// Also gives every word of the file, those in strings and directives too.
    pub fn new(text: &'t str) -> (Self, FxHashSet<&'t str>) {
        let mut outline = Self::default();
        let mut all_words = FxHashSet::default();
        let mut nesting = Nesting::default();
        // Each branch of an `#if` starts from the same brackets.
        let mut branches: Vec<Nesting<'t>> = Vec::new();
        let mut previous = (0, Lexeme::Mark(b';'));
        for (offset, lexeme) in scan(text) {
            match lexeme {
                Lexeme::Word(word) => {
                    all_words.insert(word);
                    let follows_keyword =
                        matches!(previous.1, Lexeme::Word(before) if KERNEL_KEYWORDS.contains(&before));
                    outline.quotes_kernel |= word == "void" && follows_keyword && nesting.parentheses > 0;
                    if nesting.parentheses == 0 && nesting.braces == 0 && nesting.words.len() < 32 {
                        nesting.words.push(word);
                    }
                }
                Lexeme::String(string) => {
                    all_words.extend(string.split("\\n").flat_map(words));
                    outline.quotes_kernel |= has_keyword(string);
                }
                Lexeme::Directive { name, rest } => {
                    all_words.extend(words(rest));
                    match name {
                        "if" | "ifdef" | "ifndef" => branches.push(nesting.clone()),
                        "else" | "elif" => nesting = branches.last().cloned().unwrap_or(nesting),
                        "endif" => _ = branches.pop(),
                        "include" => outline.includes.extend(Include::parse(rest)),
                        "define" => outline.add_macro(rest),
                        _ => {}
                    }
                    continue;
                }
                Lexeme::Mark(mark) => outline.mark(&mut nesting, mark, offset, previous),
            }
            previous = (offset, lexeme);
        }
        (outline, all_words)
    }

    fn add_macro(&mut self, definition: &'t str) {
        let definition = definition.trim_start();
        if let Some(name) = words(definition).next().filter(|name| definition.starts_with(name)) {
            let replacement = &definition[name.len()..];
            self.pastes |= replacement.contains("##");
            self.quotes_kernel |= replacement.contains('"') && holds_kernel(replacement);
            self.macros.push(Macro { name, replacement });
        }
    }

    fn mark(&mut self, nesting: &mut Nesting<'t>, mark: u8, offset: usize, previous: (usize, Lexeme<'t>)) {
        let is_outside = nesting.parentheses == 0 && nesting.braces == 0;
        match mark {
            b'(' | b'[' => {
                if let (true, b'(', (start, Lexeme::Word(word))) =
                    (is_outside && !nesting.has_value, mark, previous)
                {
                    nesting.called.push((word, start));
                }
                nesting.parentheses += 1;
            }
            b')' | b']' => nesting.parentheses = nesting.parentheses.saturating_sub(1),
            b'=' if is_outside && !nesting.has_value && !nesting.words.contains(&"template") => {
                nesting.has_value = !nesting.words.contains(&"operator");
                self.definitions.extend(nesting.words.last());
            }
            b'{' if nesting.braces > 0 || nesting.has_value || nesting.parentheses > 0 => nesting.braces += 1,
            b'{' => {
                let is_scope =
                    ["namespace", "class", "struct", "union"].iter().any(|key| nesting.words.contains(key))
                        && !matches!(
                            previous.1,
                            Lexeme::Mark(b')') | Lexeme::Word("const" | "override" | "noexcept")
                        );
                if nesting.called.is_empty() || is_scope {
                    *nesting = Nesting::default();
                    return;
                }
                self.add_function(nesting);
                *nesting = Nesting { braces: 1, body_start: Some(offset), ..Nesting::default() };
            }
            b'}' if nesting.braces > 0 => {
                nesting.braces -= 1;
                if let (0, Some(start)) = (nesting.braces, nesting.body_start) {
                    self.bodies.push(start..offset);
                    *nesting = Nesting::default();
                }
            }
            b'}' | b';' if is_outside => *nesting = Nesting::default(),
            _ => {}
        }
    }

    fn add_function(&mut self, nesting: &Nesting<'t>) {
        self.definitions.extend(nesting.called.iter().map(|(name, _)| name));
        let is_qualifier = |word: &&'t str| {
            KERNEL_KEYWORDS.contains(word)
                || (word.len() > 1 && !word.contains(|letter: char| letter.is_lowercase()))
        };
        let Some(&(name, offset)) = nesting.called.iter().rfind(|(name, _)| !name.starts_with("__attribute"))
        else {
            return;
        };
        let qualifiers: Vec<&str> =
            nesting.words.iter().copied().filter(is_qualifier).filter(|word| *word != name).collect();
        if nesting.words.contains(&"void") && !qualifiers.is_empty() {
            self.heads.push(Head { name, offset, qualifiers });
        }
    }

    pub fn is_in_body(&self, offset: usize) -> bool {
        let next = self.bodies.partition_point(|body| body.end <= offset);
        self.bodies.get(next).is_some_and(|body| body.start < offset)
    }
}
