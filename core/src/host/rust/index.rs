//! Which functions mention which words, found from tokens alone, so that only the bodies that matter are parsed.

use proc_macro2::{Delimiter, Group, Spacing, TokenTree};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::read::rust::program::{FunctionId, MacroId, Program, Target};
use crate::read::rust::syntax::{as_group, for_each_token, is_punct, is_word, name_of};

#[derive(Default)]
pub(super) struct Index {
    /// In order.
    mentions: FxHashMap<String, Vec<FunctionId>>,
    /// The functions that have `word = ..`.
    assignments: FxHashMap<String, Vec<FunctionId>>,
    /// The other words that a word stands behind: the macros whose rules mention it, and its renamings by `use`.
    stand_ins: FxHashMap<String, Vec<String>>,
    /// See [`Self::has_other_uses`].
    uses: FxHashMap<FunctionId, FxHashMap<String, Uses>>,
}

#[derive(Default)]
struct Uses {
    all: usize,
    /// Those that cannot decide a number's type: `.arg(&n)`. A cast is not counted at all.
    neutral: usize,
}

fn note(table: &mut FxHashMap<String, Vec<FunctionId>>, word: &str, function: FunctionId) {
    match table.get_mut(word) {
        Some(functions) if functions.last() == Some(&function) => {}
        Some(functions) => functions.push(function),
        None => _ = table.insert(word.to_owned(), vec![function]),
    }
}

impl Index {
    pub fn new(program: &Program<'_>) -> Self {
        let mut index = Self::default();
        for (position, function) in program.functions.iter().enumerate() {
            for_each_token(function.body.iter().map(Group::stream).collect(), |token, next| {
                let TokenTree::Ident(word) = token else { return };
                let word = word.to_string();
                let word = word.trim_start_matches("r#");
                note(&mut index.mentions, word, FunctionId(position));
                if matches!(next, Some(TokenTree::Punct(mark)) if mark.as_char() == '=' && mark.spacing() == Spacing::Alone)
                {
                    note(&mut index.assignments, word, FunctionId(position));
                }
            });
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

    /// In order. A word counts too where a macro or another name stands for it.
    pub fn mentioning(&self, word: &str) -> Vec<FunctionId> {
        let mut pending = vec![word];
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(word) = pending.pop() {
            if seen.insert(word) {
                found.extend(self.mentions.get(word).into_iter().flatten());
                pending.extend(self.stand_ins.get(word).into_iter().flatten().map(String::as_str));
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    pub fn mentions(&self, function: FunctionId, word: &str) -> bool {
        self.mentions.get(word).is_some_and(|functions| functions.binary_search(&function).is_ok())
    }

    pub fn assigning(&self, word: &str) -> &[FunctionId] {
        self.assignments.get(word).map_or(&[], Vec::as_slice)
    }

    /// In `let n = 5;` the uses decide the type. Whether there is one that may, beside the one that is followed.
    pub fn has_other_uses(&mut self, program: &Program<'_>, function: FunctionId, variable: &str) -> bool {
        let uses = self.uses.entry(function).or_insert_with(|| {
            let mut uses: FxHashMap<String, Uses> = FxHashMap::default();
            for_each_token(program[function].body.iter().map(Group::stream).collect(), |token, next| {
                let TokenTree::Ident(word) = token else { return };
                let own = uses.entry(name_of(word)).or_default();
                own.all += usize::from(!is_word(next, "as"));
                if (word == "arg" || word == "set_arg")
                    && let Some(list) = as_group(next, Delimiter::Parenthesis)
                {
                    let mut tokens = list.stream().into_iter().skip_while(|token| is_punct(Some(token), '&'));
                    if let (Some(TokenTree::Ident(sent)), None) = (tokens.next(), tokens.next()) {
                        uses.entry(name_of(&sent)).or_default().neutral += 1;
                    }
                }
            });
            uses
        });
        // One is the declaration.
        uses.get(variable).is_some_and(|uses| uses.all > 1 + uses.neutral.max(1))
    }
}

fn words(group: &Group) -> FxHashSet<String> {
    let mut words = FxHashSet::default();
    for_each_token(group.stream(), |token, _| {
        if let TokenTree::Ident(word) = token {
            words.insert(name_of(word));
        }
    });
    words
}
