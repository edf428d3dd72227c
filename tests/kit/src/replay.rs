//! Holds argscope to a recording.

use crate::recording::{self, Recording};
use crate::{Facts, SEPARATOR};

/// How many differences a failing test prints.
const SHOWN: usize = 8;

/// One input under one setting, with the compilers' answer.
#[derive(Clone, Debug)]
pub struct Trial {
    pub name: String,
    pub input: String,
    /// argscope's flags, such as `--target sm_90 --llvm 22`.
    pub setting: String,
    pub expected: Facts,
}

/// Everything that a suite recorded.
pub fn trials(suite: &str) -> Vec<Trial> {
    let text = String::from_utf8(recording::read(&format!("{suite}.txt"))).expect("recordings are UTF-8");
    let recording = Recording::parse(&text).unwrap_or_else(|line| panic!("{suite}: bad line {line}"));
    let mut trials = Vec::new();
    for case in &recording.cases {
        for answer in &case.answers {
            trials.extend(answer.settings.iter().map(|setting| Trial {
                name: case.name.clone(),
                input: case.input.clone(),
                setting: setting.clone(),
                expected: answer.facts.clone(),
            }));
        }
    }
    trials
}

/// Panics unless there are trials and `ours` gives every expected fact of each. It may give more.
#[track_caller]
pub fn assert_agree(trials: impl IntoIterator<Item = Trial>, mut ours: impl FnMut(&Trial) -> Facts) {
    let outcomes: Vec<_> = trials.into_iter().map(|trial| trial.difference(&ours(&trial))).collect();
    assert!(!outcomes.is_empty(), "there is nothing to compare");
    let wrong: Vec<&str> = outcomes.iter().flatten().map(String::as_str).collect();
    let shown = wrong[..wrong.len().min(SHOWN)].join("\n");
    assert!(
        wrong.is_empty(),
        "{} of {} answers differ from the compilers'\n\n{shown}",
        wrong.len(),
        outcomes.len()
    );
}

impl Trial {
    /// How `actual` departs from the expected facts, if it does.
    pub fn difference(&self, actual: &Facts) -> Option<String> {
        let mut lines = String::new();
        for (key, expected) in self.expected.iter().filter(|(key, value)| actual.get(*key) != Some(value)) {
            let ours = actual.get(key).map_or("(no answer)", String::as_str);
            let (expected, ours) = without_common_items(expected, ours);
            lines += &format!("  {key}\n    compiler: {expected}\n    argscope: {ours}\n");
        }
        (!lines.is_empty()).then(|| format!("{} ({})\n{}{lines}", self.name, self.setting, self.input))
    }
}

/// Two lists cut down to what sets them apart; whole, if that is only their order.
fn without_common_items(left: &str, right: &str) -> (String, String) {
    let mut only_right: Vec<&str> = right.split(SEPARATOR).collect();
    let mut only_left = Vec::new();
    for item in left.split(SEPARATOR) {
        match only_right.iter().position(|other| *other == item) {
            Some(index) => _ = only_right.remove(index),
            None => only_left.push(item),
        }
    }
    if only_left.is_empty() && only_right.is_empty() {
        return (left.to_owned(), right.to_owned());
    }
    (only_left.join(SEPARATOR), only_right.join(SEPARATOR))
}

#[cfg(test)]
mod tests {
    use super::Trial;
    use crate::facts;

    #[test]
    fn wrong_reordered_and_missing_facts_differ_and_extra_ones_do_not() {
        let expected = facts([("layout", "a; b")]);
        let trial = Trial { name: String::new(), input: String::new(), setting: String::new(), expected };
        assert_eq!(trial.difference(&facts([("layout", "a; b"), ("size", "4")])), None);
        let difference = |key, value| trial.difference(&facts([(key, value)])).unwrap();
        assert!(difference("layout", "a; c").ends_with("compiler: b\n    argscope: c\n"));
        assert!(difference("layout", "b; a").ends_with("compiler: a; b\n    argscope: b; a\n"));
        assert!(difference("size", "4").ends_with("argscope: (no answer)\n"));
    }
}
