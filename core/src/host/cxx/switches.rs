//! Looks at a file's directives without running them: which macros switch its launches on.
//!
//! Host code is often within `#ifdef HAVE_OPENCL`, which only the build system defines.

use std::ops::Range;

use crate::read::survey::{Include, words};

/// A line, or several that backslashes join.
fn logical_lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut start = 0;
    let mut end = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        if line.trim_end().ends_with('\\') && end < text.len() {
            return None;
        }
        let range = std::mem::replace(&mut start, end)..end;
        Some((range.clone(), &text[range]))
    })
}

/// The directive's name, and what follows it.
fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start_matches([' ', '\t', '\u{a0}', '\u{feff}']).strip_prefix('#')?.trim_start();
    Some(rest.split_at(rest.find(|character: char| !character.is_ascii_alphabetic()).unwrap_or(rest.len())))
}

/// The macros that would make `condition` true, if defining macros can.
fn enabling_macros(condition: &str) -> Option<Vec<&str>> {
    let condition = condition.split("//").next()?.split("/*").next()?;
    let first_alternative = condition.split("||").next()?;
    let mut macros = Vec::new();
    for term in first_alternative.split("&&").filter(|term| !term.contains('!')) {
        // `#if 0` has no word, and so no macro can make it true.
        let name = words(term).find(|word| *word != "defined")?;
        // Names with an underscore first are the compiler's to define.
        if term.contains(['<', '>', '='])
            || !name.starts_with(|character: char| character.is_ascii_alphabetic())
        {
            continue;
        }
        macros.push(name);
    }
    Some(macros)
}

/// A line that stands within conditions.
pub(super) struct Conditional<'t> {
    pub range: Range<usize>,
    pub text: &'t str,
    /// Where the innermost of the conditions that need a macro starts.
    pub condition_start: usize,
    /// Those that would make them all true.
    pub macros: Vec<&'t str>,
}

impl<'t> Conditional<'t> {
    pub fn include(&self) -> Option<Include<'t>> {
        Include::parse(directive(self.text)?.1)
    }
}

struct Group<'t> {
    start: usize,
    /// None if no macro switches it on.
    macros: Option<Vec<&'t str>>,
}

/// The lines of code and the `#include`s that `is_wanted`, and that defining macros would switch on.
pub(super) fn conditional_lines(text: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Conditional<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    let mut found = Vec::new();
    for (range, line) in logical_lines(text) {
        let start = range.start;
        match directive(line) {
            Some(("if" | "ifdef", condition)) => {
                groups.push(Group { start, macros: enabling_macros(condition) })
            }
            Some(("ifndef", _)) => groups.push(Group { start, macros: Some(Vec::new()) }),
            Some((name @ ("elif" | "else"), condition)) => {
                groups.pop();
                let macros = if name == "elif" { enabling_macros(condition) } else { Some(Vec::new()) };
                groups.push(Group { start, macros });
            }
            Some(("endif", _)) => _ = groups.pop(),
            Some((name, _)) if name != "include" => {}
            _ if groups.is_empty() || line.trim_start().starts_with(['/', '*']) || !is_wanted(line) => {}
            _ => {
                let all: Option<Vec<_>> = groups.iter().map(|group| group.macros.clone()).collect();
                let needs_macro =
                    |group: &&Group<'_>| group.macros.as_ref().is_some_and(|all| !all.is_empty());
                if let (Some(all), Some(group)) = (all, groups.iter().rfind(needs_macro)) {
                    found.push(Conditional {
                        range,
                        text: line,
                        condition_start: group.start,
                        macros: all.concat(),
                    });
                }
            }
        }
    }
    found
}

/// A struct that a header defines only with some macros.
pub(super) struct ConditionalStruct<'t> {
    pub name: &'t str,
    pub macros: Vec<&'t str>,
}

pub(super) fn conditional_structs(text: &str) -> Vec<ConditionalStruct<'_>> {
    let opens_struct =
        |line: &str| line.trim_start_matches("typedef ").starts_with("struct ") && !line.contains([';', '(']);
    let mut found = Vec::new();
    for line in conditional_lines(text, opens_struct) {
        let name = words(line.text).find(|word| !matches!(*word, "typedef" | "struct"));
        found.extend(name.map(|name| ConditionalStruct { name, macros: line.macros }));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_macros_around_a_hidden_launch_are_found() {
        let text = "#ifdef A\n#if B\n#elif defined(C) && !D\nclEnqueueTask(q, k);\n#endif\n#endif\n\
                    #if 0\n#ifdef E\nclEnqueueTask(q, k);\n#endif\n#endif\n";
        let lines = conditional_lines(text, |line| line.contains("clEnqueueTask"));
        assert_eq!(lines.iter().map(|line| line.macros.clone()).collect::<Vec<_>>(), [["A", "C"]]);
    }
}
