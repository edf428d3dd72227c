//! Macro definitions ([cpp.replace]), and what is known of each name that might be one.
//!
//! A predefined macro is parsed when its name is first met.

use std::num::NonZeroU32;

use rustc_hash::FxHashMap;

use super::header_macros::{HeaderMacro, HeaderMacros};
use super::headers;
use super::predefined::{HeaderSet, Predefined};
use super::shared::Shared;
use crate::abi::layout::Dialect;
use crate::model::source::{DoubtTable, Doubts};
use crate::read::cxx::lexer;
use crate::read::cxx::token::{Interner, Symbol, Token};

pub(super) struct Macro<'a> {
    /// `None` for an object-like macro. The last parameter of a variadic macro takes the rest.
    pub parameter_count: Option<usize>,
    pub is_variadic: bool,
    pub body: &'a [Piece<'a>],
}

/// A part of a replacement list.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    /// Its first token.
    pub token: Token<'a>,
    pub kind: PieceKind,
    /// `#` stands before it.
    pub is_stringized: bool,
    /// `##` stands before it.
    pub is_pasted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PieceKind {
    Token,
    Parameter(usize),
    /// `__VA_OPT__`, whose content is the next so many pieces.
    Optional(usize),
}

#[derive(Clone, Copy, Default)]
pub(super) enum Meaning<'a> {
    /// Nothing has defined or undefined it, so a build may.
    #[default]
    Open,
    /// By `#undef`, or because only other toolchains define it.
    Undefined,
    Macro(&'a Macro<'a>),
    /// `__LINE__`, `__has_include` and the like, which `queries` answers.
    Query,
    /// A macro of the real headers that is left as it is, such as `__global__` or `M_PI`.
    Keyword,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Entry<'a> {
    pub meaning: Meaning<'a>,
    /// Why the name might mean something else.
    pub doubts: Doubts,
    pub is_being_expanded: bool,
    /// The header that would define it.
    header: Option<HeaderSet>,
    /// Some header of a toolchain defines it.
    is_recorded: bool,
    alternatives: Alternatives,
}

/// The definitions of a name in groups that were skipped in doubt.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Alternatives {
    #[default]
    None,
    LeaveLayoutsAlone,
    Other,
}

impl Entry<'_> {
    /// Whether it stands for itself in text, beyond doubt, as nearly every name does.
    pub fn is_plain(&self) -> bool {
        matches!(self.meaning, Meaning::Open)
            && !self.is_recorded
            && self.header.is_none()
            && self.doubts.is_empty()
    }

    /// The doubts that pass to an expansion. A macro that is `__host__ __device__` in one build and nothing in
    /// another passes on none.
    pub fn doubts_of_expansion(&self, definition: &Macro<'_>) -> Doubts {
        let is_harmless = match self.alternatives {
            _ if self.doubts.is_empty() => true,
            Alternatives::None => !definition.body.is_empty() && definition.leaves_layouts_alone(),
            Alternatives::LeaveLayoutsAlone => definition.leaves_layouts_alone(),
            Alternatives::Other => false,
        };
        if is_harmless { Doubts::NONE } else { self.doubts }
    }
}

impl Macro<'_> {
    fn leaves_layouts_alone(&self) -> bool {
        self.body.iter().all(|piece| {
            matches!(
                piece.token.text().trim_matches('_'),
                "host" | "device" | "inline" | "forceinline" | "noinline" | "restrict" | "noexcept"
            )
        })
    }
}

pub(super) struct MacroTable<'a, 'p> {
    pub predefined: Predefined,
    pub of_headers: HeaderMacros,
    /// A toolchain's real header is being read. It defines its macros itself, its guards among them.
    pub is_in_real_header: bool,
    /// A feature test macro has been defined, under which the system's headers define more than was recorded.
    pub asks_for_extensions: bool,
    is_cxx: bool,
    /// The definitions of `of_headers` that have been parsed.
    parsed: FxHashMap<&'static str, &'a Macro<'a>>,
    /// A name was met that the host pass and the device pass define differently.
    pub depends_on_pass: bool,
    interner: &'p Interner<'a>,
    pub shared: Option<&'p Shared<'a>>,
    /// For each symbol, the position of its entry. A project has many more symbols than one unit meets.
    positions: Vec<Option<NonZeroU32>>,
    /// The first is no name's.
    entries: Vec<Entry<'a>>,
    /// What `#pragma push_macro` saved.
    saved: FxHashMap<Symbol<'a>, Vec<Entry<'a>>>,
    included_headers: Vec<HeaderSet>,
}

impl<'a, 'p> MacroTable<'a, 'p> {
    pub fn new(dialect: &Dialect, interner: &'p Interner<'a>) -> Self {
        Self {
            predefined: Predefined::load(dialect),
            of_headers: HeaderMacros::new(dialect),
            is_in_real_header: false,
            asks_for_extensions: false,
            is_cxx: dialect.is_cxx(),
            parsed: FxHashMap::default(),
            depends_on_pass: false,
            interner,
            shared: None,
            positions: Vec::new(),
            entries: vec![Entry::default()],
            saved: FxHashMap::default(),
            included_headers: Vec::new(),
        }
    }

    pub fn entry(&mut self, name: Symbol<'a>) -> &mut Entry<'a> {
        let position = match self.positions.get(name.index()) {
            Some(Some(position)) => position.get() as usize,
            _ => self.add_entry(name),
        };
        &mut self.entries[position]
    }

    fn add_entry(&mut self, name: Symbol<'a>) -> usize {
        let entry = self.resolve(name);
        self.positions.resize(self.positions.len().max(name.index() + 1), None);
        self.positions[name.index()] = NonZeroU32::new(self.entries.len() as u32);
        self.entries.push(entry);
        self.entries.len() - 1
    }

    fn resolve(&mut self, symbol: Symbol<'a>) -> Entry<'a> {
        let name = symbol.as_str();
        self.depends_on_pass |= self.predefined.depends_on_pass(name);
        let found = self.predefined.definition(name);
        let parsed = found.as_ref().and_then(|found| self.parse(&lexer::lex(&found.text, self.interner)));
        let meaning = match parsed {
            Some(definition) => Meaning::Macro(definition),
            None if self.predefined.is_query(name) => Meaning::Query,
            None if self.predefined.is_keyword(name) => Meaning::Keyword,
            None => Meaning::Open,
        };
        let header = found.and_then(|found| found.header);
        let is_recorded = match self.shared {
            Some(shared) => shared.is_recorded(symbol),
            None => HeaderMacros::is_recorded(name),
        };
        Entry { meaning, header, is_recorded, ..Entry::default() }
    }

    /// What the toolchain's headers that were included define it as.
    pub fn header_macro(&mut self, name: Symbol<'a>) -> Option<HeaderMacro> {
        let is_recorded = self.entry(name).is_recorded;
        if is_recorded && !self.is_in_real_header { self.of_headers.find(name.as_str()) } else { None }
    }

    fn parse_recorded(&mut self, text: &'static str) -> Meaning<'a> {
        if !self.parsed.contains_key(text)
            && let Some(definition) = self.parse(&lexer::lex(text, self.interner))
        {
            self.parsed.insert(text, definition);
        }
        self.parsed.get(text).map_or(Meaning::Keyword, |definition| Meaning::Macro(definition))
    }

    /// What a name means outside a condition.
    pub fn meaning_in_text(&mut self, name: Symbol<'a>) -> Meaning<'a> {
        let meaning = self.entry(name).meaning;
        if matches!(meaning, Meaning::Open)
            && let Some(HeaderMacro::Arithmetic { text, is_systems: true }) = self.header_macro(name)
        {
            return self.parse_recorded(text);
        }
        meaning
    }

    /// What a name means to a condition. Elsewhere a standard macro works without its header, since a paste
    /// often lacks the includes, unless the text declares the name itself.
    pub fn meaning_in_condition(&mut self, name: Symbol<'a>) -> Meaning<'a> {
        let entry = *self.entry(name);
        let is_hidden = entry.header.is_some_and(|header| !self.included_headers.contains(&header));
        if !is_hidden && !matches!(entry.meaning, Meaning::Open) {
            return entry.meaning;
        }
        match self.header_macro(name) {
            Some(HeaderMacro::Arithmetic { text, .. }) => self.parse_recorded(text),
            Some(HeaderMacro::Other) => Meaning::Keyword,
            Some(HeaderMacro::Unrecorded) | None => Meaning::Open,
        }
    }

    /// Whether it is a constant such as `SIZE_MAX` that only a header which the text may lack defines. NVRTC includes
    /// none of those that nvcc does.
    pub fn is_unincluded_constant(&mut self, name: Symbol<'a>) -> bool {
        let entry = *self.entry(name);
        let is_standard = entry.header == Some(HeaderSet::Standard)
            || (entry.is_recorded && matches!(entry.meaning, Meaning::Open));
        is_standard
            && !self.included_headers.contains(&HeaderSet::Standard)
            && !name.as_str().contains(char::is_lowercase)
    }

    pub fn reveal(&mut self, header: HeaderSet) {
        if !self.included_headers.contains(&header) {
            self.included_headers.push(header);
        }
    }

    pub fn reveal_all_headers(&mut self) {
        self.included_headers = HeaderSet::ALL.to_vec();
    }

    /// `tokens` follow `#define`. A definition that is not valid defines nothing.
    pub fn define(&mut self, tokens: &[Token<'a>], doubts: Doubts) {
        if let Some(definition) = self.parse(tokens) {
            self.set(tokens[0].symbol, Meaning::Macro(definition), doubts);
            self.asks_for_extensions |= headers::is_feature_test(tokens[0].text(), self.is_cxx);
        }
    }

    pub fn undefine(&mut self, name: Symbol<'a>, doubts: Doubts) {
        self.set(name, Meaning::Undefined, doubts);
    }

    fn set(&mut self, name: Symbol<'a>, meaning: Meaning<'a>, doubts: Doubts) {
        let entry = self.entry(name);
        *entry = Entry { meaning, doubts, header: None, ..*entry };
    }

    /// From here on, text that has this name depends on `doubts` too.
    pub fn cast_doubt(&mut self, name: Symbol<'a>, doubts: Doubts, table: &DoubtTable) {
        let entry = self.entry(name);
        entry.doubts = table.union(entry.doubts, doubts);
    }

    /// `tokens` follow a `#define` that was skipped in doubt.
    pub fn note_alternative(&mut self, tokens: &[Token<'a>], doubts: Doubts, table: &DoubtTable) {
        let Some(definition) = self.parse(tokens) else { return };
        let name = tokens[0].symbol;
        self.cast_doubt(name, doubts, table);
        let kind = if definition.leaves_layouts_alone() {
            Alternatives::LeaveLayoutsAlone
        } else {
            Alternatives::Other
        };
        let entry = self.entry(name);
        entry.alternatives = entry.alternatives.max(kind);
    }

    pub fn push(&mut self, name: Symbol<'a>) {
        let entry = *self.entry(name);
        self.saved.entry(name).or_default().push(entry);
    }

    pub fn pop(&mut self, name: Symbol<'a>) {
        if let Some(saved) = self.saved.get_mut(&name).and_then(Vec::pop) {
            let entry = self.entry(name);
            *entry = Entry { is_being_expanded: entry.is_being_expanded, ..saved };
        }
    }

    fn parse(&self, tokens: &[Token<'a>]) -> Option<&'a Macro<'a>> {
        match self.shared {
            Some(shared) => shared.definition(tokens, || self.parse_anew(tokens)),
            None => self.parse_anew(tokens),
        }
    }

    fn parse_anew(&self, tokens: &[Token<'a>]) -> Option<&'a Macro<'a>> {
        let (_, mut body) = tokens.split_first().filter(|(name, _)| name.is_word())?;
        let mut parameters = None;
        if body.first().is_some_and(|first| first.is("(") && !first.follows_space()) {
            let close = body.iter().position(|token| token.is(")"))?;
            parameters = Some(self.parse_parameters(&body[1..close])?);
            body = &body[close + 1..];
        }
        let arena = self.interner.arena();
        Some(arena.alloc(Macro {
            parameter_count: parameters.as_ref().map(|parameters| parameters.positions.len()),
            is_variadic: parameters.as_ref().is_some_and(|parameters| parameters.is_variadic),
            body: arena.alloc_slice_copy(&parse_body(body, parameters.as_ref())),
        }))
    }

    fn parse_parameters(&self, list: &[Token<'a>]) -> Option<Parameters<'a>> {
        let mut positions = FxHashMap::default();
        if list.is_empty() {
            return Some(Parameters { positions, is_variadic: false });
        }
        for parameter in list.split(|token| token.is(",")) {
            let name = match parameter {
                [dots] if dots.is("...") => self.interner.word("__VA_ARGS__"),
                [name] if name.is_word() => name.symbol,
                [name, dots] if name.is_word() && dots.is("...") => name.symbol,
                _ => return None,
            };
            if positions.insert(name, positions.len()).is_some() {
                return None;
            }
        }
        Some(Parameters { positions, is_variadic: list.last().is_some_and(|last| last.is("...")) })
    }
}

struct Parameters<'a> {
    positions: FxHashMap<Symbol<'a>, usize>,
    is_variadic: bool,
}

/// A `__VA_OPT__` whose closing parenthesis has yet to come. They do not nest.
struct OpenOptional {
    piece: usize,
    parentheses: usize,
}

fn parse_body<'a>(tokens: &[Token<'a>], parameters: Option<&Parameters<'a>>) -> Vec<Piece<'a>> {
    let position_of = |token: &Token<'a>| parameters?.positions.get(&token.symbol).copied();
    let is_variadic = parameters.is_some_and(|parameters| parameters.is_variadic);
    let mut pieces: Vec<Piece<'a>> = Vec::with_capacity(tokens.len());
    let mut optional: Option<OpenOptional> = None;
    let mut hash: Option<Token<'a>> = None;
    let mut is_pasted = false;
    let mut tokens = tokens.iter().peekable();
    while let Some(&token) = tokens.next() {
        let mut kind = position_of(&token).map_or(PieceKind::Token, PieceKind::Parameter);
        let is_operand_next =
            tokens.peek().is_some_and(|next| position_of(next).is_some() || next.is("__VA_OPT__"));
        match (token.text(), &mut optional) {
            ("##", _) if !pieces.is_empty() => {
                is_pasted = true;
                continue;
            }
            ("#", _) if is_operand_next => {
                hash = Some(token);
                continue;
            }
            ("__VA_OPT__", None) if is_variadic && tokens.next_if(|next| next.is("(")).is_some() => {
                optional = Some(OpenOptional { piece: pieces.len(), parentheses: 0 });
                kind = PieceKind::Optional(0);
            }
            ("(", Some(open)) => open.parentheses += 1,
            (")", Some(open)) if open.parentheses > 0 => open.parentheses -= 1,
            (")", Some(open)) => {
                pieces[open.piece].kind = PieceKind::Optional(pieces.len() - open.piece - 1);
                optional = None;
                continue;
            }
            _ => {}
        }
        let token = token.with_space(hash.unwrap_or(token).follows_space());
        pieces.push(Piece { token, kind, is_stringized: hash.is_some(), is_pasted });
        hash = None;
        is_pasted = false;
    }
    pieces
}
