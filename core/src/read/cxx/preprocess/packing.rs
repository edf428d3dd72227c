//! The state of `#pragma pack`, and why it could be another.
//!
//! A pragma that is read in doubt may be absent from another build, and one that is skipped in doubt may be there.
//! Either leaves the packing in doubt, until a pragma under the same conditions undoes it.

use crate::base::limits;
use crate::model::source::{DoubtTable, Doubts};
use crate::read::cxx::token::{Symbol, Token, TokenKind};

#[derive(Default)]
pub(super) struct Packing<'a> {
    current: Pack,
    saved: Vec<SavedPack<'a>>,
}

#[derive(Clone, Copy, Default)]
struct Pack {
    bytes: Option<u8>,
    doubts: Doubts,
}

struct SavedPack<'a> {
    label: Option<Symbol<'a>>,
    pack: Pack,
    /// Those of the push.
    doubts: Doubts,
    /// Only another build pushes it.
    is_unseen: bool,
}

/// The operands of one `#pragma pack`.
#[derive(Clone, Copy)]
pub(super) struct PackAction<'a> {
    verb: PackVerb,
    label: Option<Symbol<'a>>,
    /// 0 stands for the default.
    bytes: Option<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum PackVerb {
    Set,
    Push,
    Pop,
}

impl<'a> PackAction<'a> {
    /// What `pshpack1.h` does. Only that it sets some alignment is known.
    pub const PUSH: Self = Self { verb: PackVerb::Push, label: None, bytes: Some(1) };
    pub const POP: Self = Self { verb: PackVerb::Pop, label: None, bytes: None };

    /// What `#pragma options align=MODE` does, where that is a `pack`.
    pub fn of_mode(mode: &str) -> Option<Self> {
        match mode {
            "packed" => Some(Self::PUSH),
            "native" | "natural" | "power" => Some(Self { bytes: Some(0), ..Self::PUSH }),
            "reset" => Some(Self::POP),
            _ => None,
        }
    }

    /// Whether it is `([push or pop [, label]] [, alignment])`. The compilers differ on any other `pack`.
    pub fn is_regular(operands: &[Token<'a>]) -> bool {
        let [open, items @ .., close] = operands else { return false };
        let is_verb = |token: &Token<'a>| token.is("push") || token.is("pop");
        let is_last = |token: &Token<'a>| token.is_word() || alignment(token.text()).is_some();
        let are_regular = match items {
            [] => true,
            [only] => is_last(only),
            [verb, comma, last] => is_verb(verb) && comma.is(",") && is_last(last),
            [verb, first, label, second, last] => {
                is_verb(verb) && first.is(",") && label.is_word() && second.is(",") && is_last(last)
            }
            _ => false,
        };
        open.is("(") && close.is(")") && are_regular
    }

    /// `None` for what sets nothing: `show`, a name, and any alignment but 1, 2, 4, 8 and 16.
    pub fn parse(operands: &[Token<'a>]) -> Option<Self> {
        let mut action = Self { verb: PackVerb::Set, label: None, bytes: None };
        for token in operands {
            match (token.kind(), token.text()) {
                (TokenKind::Word, "push") => action.verb = PackVerb::Push,
                (TokenKind::Word, "pop") => action.verb = PackVerb::Pop,
                (TokenKind::Word, _) if action.verb == PackVerb::Set => return None,
                (TokenKind::Word, _) => action.label = Some(token.symbol),
                (TokenKind::Number, number) => action.bytes = Some(alignment(number)?),
                _ => {}
            }
        }
        Some(action)
    }
}

fn alignment(number: &str) -> Option<u8> {
    let number = number.trim_end_matches(['u', 'U', 'l', 'L']);
    let bytes = match number.strip_prefix("0x") {
        Some(digits) => u8::from_str_radix(digits, 16),
        None => number.parse(),
    };
    bytes.ok().filter(|bytes| matches!(bytes, 0 | 1 | 2 | 4 | 8 | 16))
}

impl<'a> Packing<'a> {
    pub fn bytes(&self) -> Option<u8> {
        self.current.bytes
    }

    pub fn doubts(&self) -> Doubts {
        self.current.doubts
    }

    pub fn pops_unknown_label(&self, action: PackAction<'a>) -> bool {
        action.verb == PackVerb::Pop
            && action.label.is_some()
            && self.saved.iter().rev().take(limits::PACK_PUSHES).all(|saved| saved.label != action.label)
    }

    pub fn cast_doubt(&mut self, doubts: Doubts, table: &DoubtTable) {
        self.current.doubts = table.union(self.current.doubts, doubts);
    }

    /// clang's `Sema::PragmaStack::Act`, for a pragma that is read under `doubts`.
    pub fn apply(&mut self, action: PackAction<'a>, doubts: Doubts, table: &DoubtTable) {
        match action.verb {
            PackVerb::Set => {
                let is_undoing = table.ask_the_same(self.current.doubts, doubts);
                self.current = Pack { bytes: None, doubts: if is_undoing { Doubts::NONE } else { doubts } };
            }
            PackVerb::Push => self.push(action, doubts, false),
            PackVerb::Pop => self.pop(action, doubts, table),
        }
        if let Some(bytes) = action.bytes {
            self.current = Pack { bytes: (bytes > 0).then_some(bytes), doubts };
        }
    }

    /// For a pragma that only another build reads.
    pub fn apply_unseen(&mut self, action: PackAction<'a>, doubts: Doubts, table: &DoubtTable) {
        let mut is_undoing = false;
        match action.verb {
            PackVerb::Push => self.push(action, doubts, true),
            PackVerb::Set => {
                is_undoing = self.current.bytes.is_none() && table.ask_the_same(self.current.doubts, doubts);
                if is_undoing {
                    self.current.doubts = Doubts::NONE;
                }
            }
            PackVerb::Pop => {
                let is_partner =
                    |saved: &mut SavedPack<'a>| saved.is_unseen && table.ask_the_same(saved.doubts, doubts);
                if let Some(saved) = self.saved.pop_if(is_partner)
                    && saved.pack.bytes == self.current.bytes
                {
                    is_undoing = true;
                    self.current = saved.pack;
                }
            }
        }
        if action.bytes.is_some() || (action.verb != PackVerb::Push && !is_undoing) {
            self.cast_doubt(doubts, table);
        }
    }

    fn push(&mut self, action: PackAction<'a>, doubts: Doubts, is_unseen: bool) {
        self.saved.push(SavedPack { label: action.label, pack: self.current, doubts, is_unseen });
    }

    fn pop(&mut self, action: PackAction<'a>, doubts: Doubts, table: &DoubtTable) {
        let is_partner = |saved: &SavedPack<'a>| {
            !saved.is_unseen && (action.label.is_none() || saved.label == action.label)
        };
        let Some(depth) = self.saved.iter().rev().take(limits::PACK_PUSHES).position(is_partner) else {
            return;
        };
        let popped = self.saved.split_off(self.saved.len() - 1 - depth);
        self.current = popped[0].pack;
        // In another build this pop has another partner, or is not there.
        if !table.ask_the_same(popped[0].doubts, doubts) {
            self.cast_doubt(table.union(popped[0].doubts, doubts), table);
        }
        if action.label.is_none() {
            for passed in &popped[1..] {
                self.cast_doubt(passed.doubts, table);
            }
        }
    }
}
