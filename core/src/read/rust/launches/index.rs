//! Which functions mention which words, found from tokens alone, so that only the bodies that matter are parsed.

use proc_macro2::TokenTree;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::read::rust::program::{FunctionId, MacroId, Program, Target};
use crate::read::rust::syntax::{for_each_token, name_of};

pub(super) struct Index {
    functions: FxHashMap<String, Vec<FunctionId>>,
    /// The other words that a word stands behind: the macros whose rules mention it, and its renamings by `use`.
    stand_ins: FxHashMap<String, Vec<String>>,
}

impl Index {
    pub fn new(program: &Program<'_>) -> Self {
        let mut index = Self { functions: FxHashMap::default(), stand_ins: FxHashMap::default() };
        for (position, function) in program.functions.iter().enumerate() {
            for word in function.body.iter().flat_map(words) {
                index.functions.entry(word).or_default().push(FunctionId(position));
            }
        }
        for (name, definitions) in &program.macros_by_name {
            let is_users = |id: &&MacroId| !program.is_built_in(program[**id].scope);
            for word in definitions.iter().filter(is_users).flat_map(|&id| words(&program[id].tokens)) {
                index.stand_ins.entry(word).or_default().push(name.clone());
            }
        }
        for (name, bindings) in program.scopes.iter().flat_map(|scope| &scope.names) {
            for binding in bindings {
                if let Target::Import(path) = &binding.target
                    && let Some(original) = path.segments.last().filter(|original| *original != name)
                {
                    index.stand_ins.entry(original.clone()).or_default().push(name.clone());
                }
            }
        }
        index
    }

    pub fn mentioning_any(&self, words: &[impl AsRef<str>]) -> Vec<FunctionId> {
        let mut pending: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(word) = pending.pop() {
            if seen.insert(word) {
                found.extend(self.functions.get(word).into_iter().flatten());
                pending.extend(self.stand_ins.get(word).into_iter().flatten().map(String::as_str));
            }
        }
        found
    }
}

fn words(group: &proc_macro2::Group) -> FxHashSet<String> {
    let mut words = FxHashSet::default();
    for_each_token(group.stream(), |token, _| {
        if let TokenTree::Ident(word) = token {
            words.insert(name_of(word));
        }
    });
    words
}
