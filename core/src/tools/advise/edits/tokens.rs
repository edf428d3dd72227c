//! The tokens of all the C-family files as they are written, with their brackets matched. No macro is expanded, and
//! every branch of an `#if` is there.

use std::ops::Range;

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mention, Safety, Text, occurrences};
use crate::base::diagnostics::FileId;
use crate::read;
use crate::read::cxx::lexer::Lexer;
use crate::read::cxx::token::{Interner, TokenKind};

#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    kind: TokenKind,
    place: Mention,
    /// The bracket that it stands within.
    opener: Option<usize>,
}

#[derive(Default)]
pub(super) struct Tokens<'a> {
    /// Those outside directives. A `;` stands around each file's.
    tokens: Vec<Token<'a>>,
    partners: FxHashMap<usize, usize>,
    by_word: FxHashMap<&'a str, Vec<usize>>,
    macros: FxHashSet<&'a str>,
    /// Those of directives, but for the names of included files.
    in_directives: Vec<Token<'a>>,
    /// The files in other languages, by their position among the texts.
    foreign: Vec<(usize, &'a str)>,
    /// A bracket without a partner, as when two branches of an `#if` each open a body.
    unmatched: Option<Mention>,
}

impl<'a> Tokens<'a> {
    pub fn new(texts: &[Text<'a>], arena: &'a Bump) -> Self {
        let interner = Interner::new(arena);
        let mut all = Self::default();
        for (index, text) in texts.iter().enumerate() {
            if index > 0
                && !read::detect(text.name, text.content).is_c_family()
                && !read::file_kind::is_c_like(text.name)
            {
                all.foreign.push((index, text.content));
                continue;
            }
            let border = Token {
                text: ";",
                kind: TokenKind::Punctuator,
                place: Mention { text: index, offset: 0 },
                opener: None,
            };
            all.tokens.push(border);
            let mut open = Vec::new();
            let mut lexer = Lexer::new(text.content, FileId::MAIN, &interner);
            while lexer.start_line() {
                let is_directive = lexer.is_at_directive();
                let mut line = Vec::new();
                lexer.rest_of_line(&mut line);
                let line = line.iter().map(|token| Token {
                    text: token.text(),
                    kind: token.kind(),
                    place: Mention { text: index, offset: token.span.start as usize },
                    opener: None,
                });
                if is_directive {
                    all.add_directive(line.collect());
                } else {
                    line.for_each(|token| all.add(token, &mut open));
                }
            }
            all.unmatched = all.unmatched.or(open.last().map(|&opener| all.tokens[opener].place));
            all.tokens.push(border);
        }
        all
    }

    fn add_directive(&mut self, line: Vec<Token<'a>>) {
        match line.get(1).map(|token| token.text) {
            Some("include") => return,
            Some("define") => self.macros.extend(line.get(2).map(|name| name.text)),
            _ => {}
        }
        self.in_directives.extend(line);
    }

    fn add(&mut self, token: Token<'a>, open: &mut Vec<usize>) {
        let index = self.tokens.len();
        if matches!(token.text, ")" | "]" | "}") {
            match open.pop() {
                Some(opener) => self.partners.extend([(opener, index), (index, opener)]),
                None => self.unmatched = Some(token.place),
            }
        }
        self.tokens.push(Token { opener: open.last().copied(), ..token });
        if matches!(token.text, "(" | "[" | "{") {
            open.push(index);
        }
        if token.kind == TokenKind::Word {
            self.by_word.entry(token.text).or_default().push(index);
        }
    }

    /// Empty past either end.
    pub fn text(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    pub fn is_word(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.kind == TokenKind::Word)
    }

    pub fn is_macro(&self, index: usize) -> bool {
        self.macros.contains(self.text(index))
    }

    pub fn place(&self, index: usize) -> Mention {
        self.tokens[index].place
    }

    /// The first token that begins at this byte of one of the texts, or later.
    pub fn at(&self, text: usize, offset: usize) -> Option<usize> {
        (1..self.tokens.len()).find(|&index| {
            self.place(index).text == text
                && self.place(index).offset >= offset
                && self.tokens[index - 1].place.text == text
        })
    }

    pub fn opener(&self, index: usize) -> Option<usize> {
        self.tokens.get(index)?.opener
    }

    /// The other bracket of a pair. Any other token is its own partner.
    pub fn partner(&self, index: usize) -> usize {
        self.partners.get(&index).copied().unwrap_or(index)
    }

    /// The parts between the commas of a pair of brackets.
    pub fn items(&self, opener: usize) -> Vec<Range<usize>> {
        let end = self.partner(opener);
        let mut items = Vec::new();
        let mut start = opener + 1;
        for index in (start..=end)
            .filter(|&index| index == end || (self.text(index) == "," && self.opener(index) == Some(opener)))
        {
            items.push(start..index);
            start = index + 1;
        }
        items
    }

    /// Whether any name at all can be told by its tokens. `##` can make one out of parts.
    pub fn are_plain(&self) -> Safety {
        let pasting = self.in_directives.iter().find(|token| token.text == "##").map(|token| token.place);
        self.unmatched.or(pasting).map_or(Ok(()), Err)
    }

    /// The tokens that spell a name. The error is a mention that a macro may turn into anything.
    pub fn mentions(&self, name: &str) -> Result<&[usize], Mention> {
        if let Some(token) = self.in_directives.iter().find(|token| token.text == name) {
            return Err(token.place);
        }
        let found = self.by_word.get(name).map_or(&[][..], Vec::as_slice);
        for &index in found {
            let mut openers = std::iter::successors(self.opener(index), |&opener| self.opener(opener));
            if openers.any(|opener| self.text(opener) == "(" && self.is_macro(opener - 1)) {
                return Err(self.place(index));
            }
        }
        Ok(found)
    }

    /// Whether no string and no file in another language has the name, which may be how a kernel is found.
    pub fn is_unquoted(&self, name: &str) -> Safety {
        // A mangled name has its length before it, and a parameter in PTX has its number after it.
        let spellings = [format!("{}{name}", name.len()), format!("{name}_param")];
        let find = |text: &str| {
            occurrences(text, name)
                .next()
                .or_else(|| spellings.iter().find_map(|spelling| text.find(spelling)))
        };
        let strings =
            self.tokens.iter().chain(&self.in_directives).filter(|token| token.kind == TokenKind::String);
        let quoted = strings
            .filter(|token| token.text != "\"C\"")
            .find(|token| find(token.text).is_some())
            .map(|token| token.place);
        let foreign = || {
            self.foreign.iter().find_map(|&(text, content)| Some(Mention { text, offset: find(content)? }))
        };
        quoted.or_else(foreign).map_or(Ok(()), Err)
    }
}
