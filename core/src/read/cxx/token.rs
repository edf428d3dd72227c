//! What the preprocessor hands to the parser: tokens, and what is known to be absent between them.
//!
//! The list holds only C++ tokens. Where a missing `#include` or a skipped `#if` group stood, a [`Gap`]
//! in a side table says so, so the parser never has to step over a marker.
//!
//! - Keywords are [`TokenKind::Word`]s. So are `__global__`, `__device__` and the other CUDA specifiers.
//! - `>` is always a token of its own, because it may close template arguments. `>>`, `>=`, `>>=` and `>>>`
//!   are runs of tokens with no [`Token::follows_space`] between them. `<<<` is `<<` and `<`.
//! - Digraphs and, in C++, `and`, `or`, `not` and the like arrive as the punctuators that they stand for.
//! - A token that a macro's body supplied has the span of the outermost invocation's name, as the user
//!   wrote it. A token that was an argument keeps its place.

use std::cell::RefCell;
use std::fmt;
use std::hash::{Hash, Hasher};

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::base::diagnostics::Span;
use crate::base::units::Align;
use crate::model::source::{DoubtTable, Doubts, MissingHeader};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum TokenKind {
    /// An identifier or a keyword.
    Word,
    /// A preprocessing number, with its suffix and digit separators.
    Number,
    /// With its prefix and quotes.
    Character,
    /// With its prefix and quotes.
    String,
    /// Also any stray character.
    Punctuator,
    /// After the last token. Its text is empty.
    End,
}

#[derive(Debug)]
struct Spelling<'a> {
    text: &'a str,
    kind: TokenKind,
    index: u32,
}

/// An interned spelling. Comparing and hashing do not read the text.
#[derive(Clone, Copy)]
pub(crate) struct Symbol<'a>(&'a Spelling<'a>);

impl<'a> Symbol<'a> {
    /// The empty spelling, which [`TokenKind::End`] has.
    pub const EMPTY: Symbol<'static> = Symbol(&Spelling { text: "", kind: TokenKind::End, index: 0 });

    pub fn as_str(self) -> &'a str {
        self.0.text
    }

    /// A small number that no other symbol has, for side tables.
    pub fn index(self) -> usize {
        self.0.index as usize
    }
}

impl PartialEq for Symbol<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.index == other.0.index
    }
}

impl Eq for Symbol<'_> {}

impl Hash for Symbol<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.index.hash(state);
    }
}

impl fmt::Debug for Symbol<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(formatter)
    }
}

impl fmt::Display for Symbol<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// Gives each spelling one [`Symbol`]. The device pass and the host pass share it.
pub(crate) struct Interner<'a> {
    arena: &'a Bump,
    symbols: RefCell<FxHashMap<&'a str, Symbol<'a>>>,
}

impl<'a> Interner<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        let mut symbols = FxHashMap::default();
        symbols.insert("", Symbol::EMPTY);
        Self { arena, symbols: RefCell::new(symbols) }
    }

    pub fn arena(&self) -> &'a Bump {
        self.arena
    }

    /// The symbol of an identifier.
    pub fn word(&self, text: &str) -> Symbol<'a> {
        self.intern(text, TokenKind::Word)
    }

    pub fn punctuator(&self, text: &str) -> Symbol<'a> {
        self.intern(text, TokenKind::Punctuator)
    }

    /// `kind` must be what the lexer makes of `text`: the first call for a spelling decides it.
    pub fn intern(&self, text: &str, kind: TokenKind) -> Symbol<'a> {
        let mut symbols = self.symbols.borrow_mut();
        if let Some(&symbol) = symbols.get(text) {
            return symbol;
        }
        let text = &*self.arena.alloc_str(text);
        let symbol = Symbol(self.arena.alloc(Spelling { text, kind, index: symbols.len() as u32 }));
        symbols.insert(text, symbol);
        symbol
    }
}

/// A token is 24 bytes, since a large source has tens of millions.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub symbol: Symbol<'a>,
    /// `Span::NOWHERE` in the prelude and in options.
    pub span: Span,
    /// From the lowest bit: two flags, three bits of `#pragma pack`, and the doubts.
    state: u32,
}

const FOLLOWS_SPACE: u32 = 1;
const PAINTED: u32 = 2;
const PACK_SHIFT: u32 = 2;
const PACK_MASK: u32 = 0b111 << PACK_SHIFT;
const DOUBTS_SHIFT: u32 = 5;

impl<'a> Token<'a> {
    pub fn new(symbol: Symbol<'a>, span: Span) -> Self {
        Self { symbol, span, state: FOLLOWS_SPACE }
    }

    pub fn text(self) -> &'a str {
        self.symbol.0.text
    }

    pub fn kind(self) -> TokenKind {
        self.symbol.0.kind
    }

    pub fn is(self, text: &str) -> bool {
        self.text() == text
    }

    pub fn is_word(self) -> bool {
        self.kind() == TokenKind::Word
    }

    /// White space or a comment stands before it.
    pub fn follows_space(self) -> bool {
        self.state & FOLLOWS_SPACE != 0
    }

    /// The `#pragma pack` in force.
    pub fn pack(self) -> Option<Align> {
        let exponent = ((self.state & PACK_MASK) >> PACK_SHIFT).checked_sub(1)?;
        Align::new(1 << exponent)
    }

    /// The undefined macros that decided that this token is here, or what it means.
    pub fn doubts(self) -> Doubts {
        Doubts::from_index(self.state >> DOUBTS_SHIFT)
    }

    /// It was met within its own expansion, so it is never expanded ([cpp.rescan]).
    pub(super) fn is_painted(self) -> bool {
        self.state & PAINTED != 0
    }

    pub(super) fn respelled(self, symbol: Symbol<'a>) -> Self {
        Self { symbol, ..self }
    }

    pub fn placed_at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub(super) fn painted(self) -> Self {
        Self { state: self.state | PAINTED, ..self }
    }

    pub(super) fn with_space(self, follows_space: bool) -> Self {
        Self { state: self.state & !FOLLOWS_SPACE | u32::from(follows_space), ..self }
    }

    /// `bytes` is a power of two, up to 16.
    pub(super) fn with_pack(self, bytes: Option<u8>) -> Self {
        let field = bytes.map_or(0, |bytes| bytes.trailing_zeros() + 1);
        Self { state: self.state & !PACK_MASK | field << PACK_SHIFT, ..self }
    }

    pub(super) fn with_doubts(self, doubts: Doubts) -> Self {
        let flags = self.state & ((1 << DOUBTS_SHIFT) - 1);
        Self { state: flags | doubts.index() << DOUBTS_SHIFT, ..self }
    }
}

impl fmt::Debug for Token<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.symbol.fmt(formatter)
    }
}

/// A place where text is absent that another build would have.
#[derive(Clone, Debug)]
pub(crate) struct Gap {
    /// The index of the token that follows it.
    pub before: usize,
    pub kind: GapKind,
}

#[derive(Clone, Debug)]
pub(crate) enum GapKind {
    /// Inside a declaration, this makes what is declared unknown.
    MissingHeader(MissingHeader),
    /// A group with tokens in it that was skipped because of an undefined macro, or a macro that expanded to
    /// nothing for such a reason. Inside a declaration, this gives its doubts to what is declared.
    Skipped(Doubts),
}

/// One translation unit.
#[derive(Default)]
pub(crate) struct TokenStream<'a> {
    /// The built-in declarations that the text may need. Any of the text's own take their place.
    pub prelude: Vec<Token<'a>>,
    pub list: Vec<Token<'a>>,
    /// In order of place.
    pub gaps: Vec<Gap>,
    pub doubts: DoubtTable,
}

impl<'a> TokenStream<'a> {
    /// The gaps between the first and the last of `tokens`, a part of `list`. Other tokens have none.
    pub fn gaps_in(&self, tokens: &[Token<'a>]) -> &[Gap] {
        let Some(start) = tokens.first().and_then(|first| self.list.element_offset(first)) else {
            return &[];
        };
        let first = self.gaps.partition_point(|gap| gap.before <= start);
        let end = self.gaps.partition_point(|gap| gap.before < start + tokens.len());
        &self.gaps[first..end]
    }

    /// The first header that is missing between the first and the last of `tokens`.
    pub fn missing_header_in(&self, tokens: &[Token<'a>]) -> Option<&MissingHeader> {
        self.gaps_in(tokens).iter().find_map(|gap| match &gap.kind {
            GapKind::MissingHeader(header) => Some(header),
            GapKind::Skipped(_) => None,
        })
    }

    /// The doubts of `tokens`, and of what was skipped between them.
    pub fn doubts_in(&self, tokens: &[Token<'a>]) -> Doubts {
        if self.doubts.is_empty() {
            return Doubts::NONE;
        }
        let mut doubts = Doubts::NONE;
        for token in tokens {
            doubts = self.doubts.union(doubts, token.doubts());
        }
        for gap in self.gaps_in(tokens) {
            if let GapKind::Skipped(skipped) = gap.kind {
                doubts = self.doubts.union(doubts, skipped);
            }
        }
        doubts
    }
}

/// The tokens as text, with one space wherever there was any.
pub(crate) fn spell(tokens: &[Token<'_>]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space() && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(token.text());
    }
    text
}
