//! The arguments of a call, by position or by name.

use super::{Dict, Named, Object, Sequence, find_named};

#[derive(Clone, Default)]
pub(in crate::read::python) struct Arguments {
    pub positional: Sequence,
    pub keywords: Vec<Named>,
    /// A `**` of something unknown may supply any keyword.
    pub has_unknown_keywords: bool,
}

impl Arguments {
    pub fn of(objects: impl IntoIterator<Item = Object>) -> Self {
        Self { positional: Sequence::of(objects), ..Self::default() }
    }

    /// The argument at this position or under this name. None only if it is certainly not given.
    pub fn get(&self, position: usize, name: &str) -> Option<&Object> {
        if let Some(item) = self.positional.items.get(position).or_else(|| find_named(&self.keywords, name)) {
            return Some(&item.object);
        }
        (self.positional.rest.is_some() || self.has_unknown_keywords).then_some(&Object::Unknown)
    }

    pub fn keyword(&self, name: &str) -> Option<&Object> {
        match find_named(&self.keywords, name) {
            Some(item) => Some(&item.object),
            None => self.has_unknown_keywords.then_some(&Object::Unknown),
        }
    }

    /// Like [`Self::get`], for an argument that the callee needs.
    pub fn required(&self, position: usize, name: &str) -> &Object {
        self.get(position, name).unwrap_or(&Object::Unknown)
    }

    pub fn first(&self) -> &Object {
        self.required(0, "")
    }

    /// The positional arguments from this one on.
    pub fn from(&self, position: usize) -> Sequence {
        let items = self.positional.items.get(position..).unwrap_or_default().to_vec();
        // Where the known ones end too soon, some of the rest are not among those asked for.
        let rest = self.positional.rest.as_ref().map(|_| Object::Unknown);
        Sequence { items, rest, ..Sequence::default() }
    }

    /// The keywords as a dict.
    pub fn keyword_dict(&self) -> Dict {
        let mut dict = Dict::default();
        for keyword in &self.keywords {
            dict.insert(Object::text(&keyword.name), keyword.item.object.clone());
        }
        if self.has_unknown_keywords {
            dict.insert(Object::Unknown, Object::Unknown);
        }
        dict
    }
}
