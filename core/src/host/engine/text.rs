//! Strings that are partly known: names, build options and kernel source.
//!
//! A text is a row of segments, each of which is there only where its guard holds. So twenty options that are each
//! added under a condition make twenty segments, and not a million texts.

use std::borrow::Cow;
use std::rc::Rc;

use super::{Alternative, Cause, Guard, Machine, Sort, Symbol, Value};
use crate::base::limits;
use crate::model::launch::Location;

#[derive(Clone, PartialEq, Debug, Default)]
pub(crate) struct Text(Rc<[Segment]>);

#[derive(Clone, PartialEq, Debug)]
pub(super) struct Segment {
    pub guard: Guard,
    pub piece: Piece,
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Piece {
    /// With the literal or the file that it comes from.
    Known {
        text: Rc<str>,
        location: Option<Location>,
    },
    Hole(Symbol),
    /// What the file at this path holds.
    File(Rc<str>),
}

impl Text {
    pub fn new(text: &str, location: Option<Location>) -> Self {
        Self::of((!text.is_empty()).then(|| Piece::Known { text: text.into(), location }))
    }

    pub fn of(pieces: impl IntoIterator<Item = Piece>) -> Self {
        Self(pieces.into_iter().map(|piece| Segment { guard: Guard::ALWAYS, piece }).collect())
    }

    pub(super) fn from_segments(segments: &[Segment]) -> Self {
        Self(segments.into())
    }

    pub(super) fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// Only a plain text has each of them on every path. See [`Machine::plain_texts`].
    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.0.iter().map(|segment| &segment.piece)
    }

    pub fn is_plain(&self) -> bool {
        self.0.iter().all(|segment| segment.guard == Guard::ALWAYS)
    }

    pub fn holes(&self) -> impl Iterator<Item = Symbol> {
        self.pieces().filter_map(|piece| if let Piece::Hole(symbol) = piece { Some(*symbol) } else { None })
    }

    /// Its value, if all of it is known.
    pub fn exact(&self) -> Option<Cow<'_, str>> {
        let mut whole = Cow::Borrowed("");
        for segment in self.0.iter() {
            match &segment.piece {
                Piece::Known { text, .. } if segment.guard == Guard::ALWAYS && whole.is_empty() => {
                    whole = Cow::Borrowed(text);
                }
                Piece::Known { text, .. } if segment.guard == Guard::ALWAYS => whole.to_mut().push_str(text),
                _ => return None,
            }
        }
        Some(whole)
    }

    /// The known parts of a plain text, between each of which and the next is something unknown.
    pub fn parts(&self) -> Vec<String> {
        let mut parts = Vec::new();
        let mut part = String::new();
        for piece in self.pieces() {
            match piece {
                Piece::Known { text, .. } => part += text,
                _ if part.is_empty() && !parts.is_empty() => {}
                _ => parts.push(std::mem::take(&mut part)),
            }
        }
        parts.push(part);
        parts
    }

    /// Of its longest known piece.
    pub fn location(&self) -> Option<&Location> {
        let placed = self.pieces().filter_map(|piece| match piece {
            Piece::Known { text, location: Some(location) } => Some((text.len(), location)),
            _ => None,
        });
        placed.max_by_key(|(length, _)| *length).map(|(_, location)| location)
    }

    /// Equal for plain texts that are sure to be equal. None for one that is too long to be a key.
    pub(super) fn identity(&self) -> Option<String> {
        if !self.is_plain() || self.known_bytes() > limits::KEY_BYTES {
            return None;
        }
        let mut identity = String::new();
        for piece in self.pieces() {
            match piece {
                Piece::Known { text, .. } => identity += text,
                other => identity += &format!("\0{other:?}\0"),
            }
        }
        Some(identity)
    }

    pub fn known_bytes(&self) -> usize {
        self.pieces().map(|piece| if let Piece::Known { text, .. } = piece { text.len() } else { 0 }).sum()
    }

    pub(super) fn starts_with(&self, start: &Self) -> bool {
        self.0.starts_with(&start.0)
    }

    /// The same text, in which neighbours that are known and come from one place are one piece. A piece within
    /// a line joins the one before it.
    pub fn compacted(&self) -> Self {
        let joins = |first: &Segment, next: &Segment| match (&first.piece, &next.piece) {
            (Piece::Known { location: own, .. }, Piece::Known { location, text }) => {
                first.guard == next.guard && (own == location || (own.is_some() && !text.contains('\n')))
            }
            _ => false,
        };
        let mut segments = Vec::new();
        let mut rest = &self.0[..];
        while let [first, others @ ..] = rest {
            let (run, later) = rest.split_at(1 + others.iter().take_while(|next| joins(first, next)).count());
            segments.push(match &first.piece {
                Piece::Known { location, .. } if run.len() > 1 => {
                    let text = Self::from_segments(run).parts().concat().into();
                    Segment { guard: first.guard, piece: Piece::Known { text, location: location.clone() } }
                }
                _ => first.clone(),
            });
            rest = later;
        }
        Self(segments.into())
    }

    /// Puts `new` for each `old` that lies within one known piece.
    pub fn replace(&self, old: &str, new: &Self) -> Self {
        let mut segments = Vec::new();
        for segment in self.0.iter() {
            let Piece::Known { text, location } = &segment.piece else {
                segments.push(segment.clone());
                continue;
            };
            let known = |text: &str| Segment {
                guard: segment.guard,
                piece: Piece::Known { text: text.into(), location: location.clone() },
            };
            if let Some(new) = new.exact() {
                segments.push(known(&text.replace(old, &new)));
                continue;
            }
            for (index, between) in text.split(old).enumerate() {
                if index > 0 {
                    segments.extend(new.pieces().map(|piece| Segment { piece: piece.clone(), ..*segment }));
                }
                segments.push(known(between));
            }
        }
        Self(segments.into())
    }
}

impl Machine {
    /// A value as it is printed: an integer in decimal, and anything else that is no text as a hole.
    pub fn text_of(&mut self, value: &Value) -> Text {
        match value {
            Value::Text(text) => text.clone(),
            Value::Integer(integer) => Text::new(&integer.to_string(), None),
            Value::Unknown(symbol) => Text::of([Piece::Hole(*symbol)]),
            Value::Never => Text::default(),
            Value::Choice(_) => {
                let mut texts = Vec::new();
                for alternative in self.alternatives(value) {
                    texts.push((alternative.guard, self.text_of(&alternative.value)));
                }
                self.merge_texts(&texts)
            }
            _ => Text::of([Piece::Hole(self.symbol(Cause::Expression, Sort::Any))]),
        }
    }

    /// What the texts start with in common is there once, and the rest of each is under its guard.
    fn merge_texts(&mut self, texts: &[(Guard, Text)]) -> Text {
        let [(_, first), rest @ ..] = texts else { return Text::default() };
        let mut shared = first.0.len();
        for (_, other) in rest {
            shared = first.0[..shared]
                .iter()
                .zip(other.0.iter())
                .take_while(|(left, right)| left == right)
                .count();
        }
        let mut segments = first.0[..shared].to_vec();
        for (guard, text) in texts {
            for segment in &text.0[shared..] {
                let guard = self.guards.and(*guard, segment.guard);
                if guard != Guard::NEVER {
                    segments.push(Segment { guard, piece: segment.piece.clone() });
                }
            }
        }
        self.bounded_text(segments)
    }

    pub fn concatenate(&mut self, parts: &[Value]) -> Value {
        let mut segments = Vec::new();
        for part in parts {
            segments.extend_from_slice(&self.text_of(part).0);
        }
        Value::Text(self.bounded_text(segments))
    }

    /// Past a limit, the rest of a text is a hole.
    fn bounded_text(&mut self, mut segments: Vec<Segment>) -> Text {
        self.spend(segments.len() / 16);
        let mut bytes = 0;
        let within_limits = segments.iter().take(limits::TEXT_PIECES).take_while(|segment| {
            bytes += if let Piece::Known { text, .. } = &segment.piece { text.len() } else { 0 };
            bytes <= limits::TEXT_BYTES
        });
        let kept = within_limits.count();
        if kept < segments.len() {
            segments.truncate(kept);
            let hole = Piece::Hole(self.symbol(Cause::Limit(limits::TEXT_NAME), Sort::Any));
            segments.push(Segment { guard: Guard::ALWAYS, piece: hole });
        }
        Text(segments.into())
    }

    /// The same value, as a choice between plain texts. What is no text is left as it is.
    pub fn plain_texts(&mut self, value: &Value) -> Value {
        self.map(value, |machine, value| match value {
            Value::Text(text) if !text.is_plain() => {
                match machine.spell_out(text, machine.run.path, limits::ALTERNATIVES) {
                    Some(alternatives) => machine.choose(alternatives),
                    None => machine.unknown(Cause::Limit(limits::ALTERNATIVES_NAME)),
                }
            }
            _ => value.clone(),
        })
    }

    /// Like [`Self::plain_texts`]. Where there are more than `most`, each text has holes for its doubtful pieces.
    pub fn few_plain_texts(&mut self, value: &Value, most: usize) -> Value {
        let share = (most / value.possibilities().count().max(1)).max(1);
        self.map(value, |machine, value| {
            let (Value::Text(text), path) = (value, machine.run.path) else { return value.clone() };
            if text.is_plain() {
                return value.clone();
            }
            if let Some(alternatives) = machine.spell_out(text, path, share) {
                return machine.choose(alternatives);
            }
            let hole = Piece::Hole(machine.symbol(Cause::Limit(limits::ALTERNATIVES_NAME), Sort::Any));
            let mut pieces = Vec::new();
            for Segment { guard, piece } in text.segments() {
                if machine.guards.implies(path, *guard) {
                    pieces.push(piece.clone());
                } else if machine.guards.can_both_hold(path, *guard) && pieces.last() != Some(&hole) {
                    pieces.push(hole.clone());
                }
            }
            Value::Text(Text::of(pieces))
        })
    }

    /// The plain texts that it can be on `path`, unless they are more than `most`.
    pub(super) fn spell_out(&mut self, text: &Text, path: Guard, most: usize) -> Option<Vec<Alternative>> {
        let mut ways: Vec<(Guard, Vec<Piece>)> = vec![(Guard::ALWAYS, Vec::new())];
        for segment in text.0.iter() {
            self.spend(ways.len() / 4);
            for index in 0..ways.len() {
                let with = self.guards.and(ways[index].0, segment.guard);
                let without = self.guards.and_not(ways[index].0, segment.guard);
                if !self.guards.can_both_hold(path, with) {
                    continue;
                }
                if self.guards.can_both_hold(path, without) {
                    ways.push((without, ways[index].1.clone()));
                }
                ways[index].0 = with;
                ways[index].1.push(segment.piece.clone());
            }
            if ways.len() > most {
                return None;
            }
        }
        let alternative = |(guard, pieces)| Alternative { guard, value: Value::Text(Text::of(pieces)) };
        Some(ways.into_iter().map(alternative).collect())
    }
}
