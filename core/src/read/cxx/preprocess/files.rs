//! The request's text and the files that it includes, which the device pass and the host pass share.

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::base::diagnostics::FileId;
use crate::base::limits;
use crate::base::options::{File, Includes, Request};
use crate::base::search::Search;
use crate::base::text::plain_text;

pub(in crate::read::cxx) struct Files<'a> {
    request: &'a Request,
    includes: Includes<'a>,
    arena: &'a Bump,
    included: Vec<Included<'a>>,
    by_name: FxHashMap<&'a str, FileId>,
    /// The request's files by the last part of their names.
    given: FxHashMap<&'a str, Vec<&'a File>>,
    lookups: FxHashMap<Lookup, Option<FileId>>,
}

struct Included<'a> {
    name: &'a str,
    /// `None` if it is over the limit, and so was not kept.
    text: Option<&'a str>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Lookup {
    pub name: String,
    pub form: Form,
    pub from: FileId,
}

/// Which [`Search`] an `#include` asks for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Quoted,
    Angled,
    Toolchain,
    Next,
}

impl<'a> Files<'a> {
    pub fn new(request: &'a Request, includes: Includes<'a>, arena: &'a Bump) -> Self {
        let mut given: FxHashMap<&str, Vec<&File>> = FxHashMap::default();
        for file in &request.files {
            given.entry(last_part(&file.name)).or_default().push(file);
        }
        let mut by_name = FxHashMap::default();
        by_name.insert(request.name.as_str(), FileId::MAIN);
        Self { request, includes, arena, included: Vec::new(), by_name, given, lookups: FxHashMap::default() }
    }

    /// The included files, in the order of their `FileId`s.
    pub fn into_included(self) -> Vec<File> {
        self.included.iter().map(|file| File::new(file.name, file.text.unwrap_or_default())).collect()
    }

    /// In the order of their `FileId`s, the request's own first.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        std::iter::once(self.request.name.as_str()).chain(self.included.iter().map(|file| file.name))
    }

    pub(super) fn name(&self, file: FileId) -> &'a str {
        file.included_index().map_or(&self.request.name, |index| self.included[index].name)
    }

    /// `None` if it is over the limit.
    pub(super) fn text(&self, file: FileId) -> Option<&'a str> {
        file.included_index().map_or(Some(&self.request.text), |index| self.included[index].text)
    }

    pub(super) fn find(&mut self, lookup: Lookup) -> Option<FileId> {
        if let Some(&known) = self.lookups.get(&lookup) {
            return known;
        }
        let from = self.name(lookup.from);
        let search = match lookup.form {
            Form::Quoted => Search::Quoted { from },
            Form::Angled => Search::Angled { from },
            Form::Toolchain => Search::Toolchain,
            Form::Next => Search::Next { from },
        };
        let found = match self.find_given(&lookup, from) {
            Some(file) => Some(self.add(file)),
            None => (self.includes)(&search.to_includer(), &lookup.name).map(|file| self.add(&file)),
        };
        let found = found.filter(|&found| lookup.form != Form::Next || found != lookup.from);
        self.lookups.insert(lookup, found);
        found
    }

    /// Files that are dropped on the page may have lost their folders, so the last part of a name is enough.
    /// Of several with that name, the one whose path agrees furthest from its end is meant.
    fn find_given(&self, lookup: &Lookup, includer: &str) -> Option<&'a File> {
        let same_name = self.given.get(last_part(&lookup.name))?.iter().copied();
        let folder = &includer[..includer.len() - last_part(includer).len()];
        let beside = format!("{folder}{}", lookup.name);
        let agreement = |file: &File| agreeing_parts(&file.name, &lookup.name);
        let is_whole = |file: &&File| agreement(file) == parts(&lookup.name).count();
        match lookup.form {
            Form::Quoted => same_name.rev().max_by_key(|file| {
                let is_exact = file.name == beside || file.name == lookup.name;
                (agreeing_parts(&file.name, &beside), is_exact)
            }),
            Form::Angled => same_name
                .rev()
                .filter(|file| file.name != includer)
                .max_by_key(|file| (agreement(file), file.name != beside)),
            Form::Toolchain => same_name.filter(|file| file.name != includer).find(is_whole),
            // The order of the files stands for that of the folders.
            Form::Next => {
                let position = same_name.clone().position(|file| file.name == includer);
                same_name.skip(position.map_or(0, |position| position + 1)).find(is_whole)
            }
        }
    }

    /// Whether `other` is `file` by another path, as through a link. No inode is known here, so this goes by the
    /// text, as GCC's `#pragma once` does, and by the texts that it includes from beside itself.
    pub(super) fn is_same_file(&mut self, file: FileId, other: FileId) -> bool {
        if self.text(file) != self.text(other) {
            return false;
        }
        let is_own = |lookup: &Lookup| lookup.from == file && lookup.form == Form::Quoted;
        let own = self.lookups.iter().filter(|(lookup, _)| is_own(lookup));
        let mut own: Vec<(Lookup, Option<FileId>)> =
            own.map(|(lookup, found)| (lookup.clone(), *found)).collect();
        own.sort_unstable_by_key(|(_, found)| *found);
        own.into_iter().all(|(lookup, found)| match (found, self.find(Lookup { from: other, ..lookup })) {
            (Some(first), Some(second)) => self.text(first) == self.text(second),
            (_, second) => second.is_none(),
        })
    }

    fn add(&mut self, file: &File) -> FileId {
        if let Some(&known) = self.by_name.get(file.name.as_str()) {
            return known;
        }
        let id = FileId::included(self.included.len());
        let name = &*self.arena.alloc_str(&file.name);
        let text = (file.text.len() <= limits::SOURCE_BYTES)
            .then(|| &*self.arena.alloc_str(&plain_text(&file.text)));
        self.included.push(Included { name, text });
        self.by_name.insert(name, id);
        id
    }
}

/// From the last to the first.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\'])
}

pub(super) fn last_part(path: &str) -> &str {
    parts(path).next().unwrap_or(path)
}

fn agreeing_parts(left: &str, right: &str) -> usize {
    parts(left).zip(parts(right)).take_while(|(left, right)| left == right).count()
}
