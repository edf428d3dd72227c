//! Pack expansion.
//!
//! A pattern is read once for each element. A name in it that finds a pack takes the present element and
//! tells the expansion its length. An inner `...` has its own [`Expansion`], so it owns the packs within it,
//! as [temp.variadic] asks.

use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::outcome::{Failure, Outcome, invalid};
use crate::read::cxx::sema::scopes::{Entity, Env, Wanted};
use crate::read::cxx::sema::types::Argument;
use crate::read::cxx::syntax::Tokens;

#[derive(Clone, Copy)]
pub(crate) struct Expansion {
    index: usize,
    length: Option<usize>,
    /// The present element is itself an expansion of a placeholder.
    is_open: bool,
}

impl Expansion {
    /// Known once a pack has been met.
    pub fn length(self) -> Option<usize> {
        self.length
    }

    pub fn is_open(self) -> bool {
        self.is_open
    }
}

pub(crate) struct Expanded<T> {
    pub item: T,
    /// It stands for any number of items.
    pub is_open: bool,
}

pub(crate) fn flatten<'a>(arguments: &[Argument<'a>]) -> Vec<Argument<'a>> {
    let mut flat = Vec::with_capacity(arguments.len());
    for argument in arguments {
        match argument {
            Argument::Pack(elements) => flat.extend_from_slice(elements),
            _ => flat.push(*argument),
        }
    }
    flat
}

impl<'a> Sema<'a> {
    /// Calls `read` for each element of the packs in `pattern`.
    pub(crate) fn expand<T>(
        &mut self,
        pattern: Tokens<'a>,
        env: Env,
        mut read: impl FnMut(&mut Self) -> Outcome<T>,
    ) -> Outcome<Vec<Expanded<T>>> {
        let mut items = Vec::new();
        let mut length = None;
        while length.is_none_or(|length| items.len() < length) {
            let (item, expansion) = self.at_element(items.len(), length, &mut read);
            length = expansion.length.or_else(|| self.length_of_packs_in(pattern, env));
            if length == Some(0) {
                break;
            }
            items.push(Expanded { item: item?, is_open: expansion.is_open });
            if length.is_none() {
                return self.unsupported("a `...` whose pack is not known");
            }
        }
        Ok(items)
    }

    /// Calls `read` for one element of the packs that it meets.
    pub(crate) fn at_element<T>(
        &mut self,
        index: usize,
        length: Option<usize>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> (T, Expansion) {
        let expansion = Expansion { index, length, is_open: false };
        let outer = self.context.expansion.replace(expansion);
        let item = read(self);
        (item, std::mem::replace(&mut self.context.expansion, outer).unwrap_or(expansion))
    }

    /// For a pattern whose reading stopped short of its pack, as that of `false && Ts::value` does.
    pub(crate) fn length_of_packs_in(&mut self, pattern: Tokens<'a>, env: Env) -> Option<usize> {
        let mut length = None;
        for token in pattern.0.iter().filter(|token| token.is_word()) {
            let found = match self.look_up(token.text(), env, Wanted::Any) {
                Ok(Some(Entity::Argument(Argument::Pack(elements)))) => elements.len(),
                Ok(Some(Entity::Locals(elements))) => elements.len(),
                _ => continue,
            };
            // One of the two belongs to an inner expansion, and the tokens do not tell which.
            if length.replace(found).is_some_and(|earlier| earlier != found) {
                return None;
            }
        }
        length
    }

    /// Which element to take of a pack of this length.
    pub(crate) fn element_index(&mut self, length: usize) -> Outcome<usize> {
        let Some(expansion) = &mut self.context.expansion else {
            return self.unsupported("a pack that is named outside its expansion");
        };
        if *expansion.length.get_or_insert(length) != length {
            return invalid("packs of different lengths are expanded together");
        }
        if length == 0 { Err(Failure::EmptyPack) } else { Ok(expansion.index) }
    }

    /// The present element if `argument` is a pack, else `argument`.
    pub(crate) fn element_of(&mut self, argument: Argument<'a>) -> Outcome<Argument<'a>> {
        let Argument::Pack(elements) = argument else { return Ok(argument) };
        let element = elements[self.element_index(elements.len())?];
        let Argument::Expansion(pattern) = element else { return Ok(element) };
        if let Some(expansion) = &mut self.context.expansion {
            expansion.is_open = true;
        }
        Ok(*pattern)
    }

    /// The items of an expansion whose length must be known.
    pub(crate) fn expand_closed<T>(
        &mut self,
        pattern: Tokens<'a>,
        env: Env,
        read: impl FnMut(&mut Self) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let mut items = Vec::new();
        for expanded in self.expand(pattern, env, read)? {
            if expanded.is_open {
                return self.unsupported("a pack whose length is not known");
            }
            items.push(expanded.item);
        }
        Ok(items)
    }

    /// `sizeof...(name)`.
    pub(crate) fn pack_length(&mut self, name: &'a str, env: Env) -> Outcome<usize> {
        match self.look_up(name, env, Wanted::Any)? {
            Some(Entity::Argument(Argument::Pack(elements))) => {
                if elements.iter().any(|element| matches!(element, Argument::Expansion(_))) {
                    self.require_concrete(elements)?;
                }
                Ok(elements.len())
            }
            Some(Entity::Locals(elements)) => Ok(elements.len()),
            _ => self.unsupported("the length of a pack that is not known"),
        }
    }

    /// Fails if the arguments hold a placeholder or something unknown.
    pub(crate) fn require_concrete(&self, arguments: &[Argument<'a>]) -> Outcome<()> {
        let contents = self.contents_of(arguments);
        match contents.unknown {
            Some(unknown) => Err(Failure::Unknown(unknown)),
            None if contents.is_pattern => Err(Failure::Dependent),
            None => Ok(()),
        }
    }
}
