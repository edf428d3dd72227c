//! Looks at a file's directives without running them: which macros switch its launches on, and which wrap them.
//!
//! Host code is often within `#ifdef HAVE_OPENCL`, which only the build system defines.

use std::ops::Range;

use super::api;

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

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
}

pub(super) fn has_word(text: &str, word: &str) -> bool {
    let is_in_word =
        |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let bytes = text.as_bytes();
    memchr::memmem::find_iter(bytes, word)
        .any(|start| !is_in_word(bytes[..start].last()) && !is_in_word(bytes.get(start + word.len())))
}

/// The directive's name, and what follows it.
fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start_matches([' ', '\t', '\u{a0}', '\u{feff}']).strip_prefix('#')?.trim_start();
    Some(rest.split_at(rest.find(|character: char| !character.is_ascii_alphabetic()).unwrap_or(rest.len())))
}

/// The macros whose replacement holds a word that `is_wanted`.
pub(super) fn macros_mentioning(text: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<&str> {
    let definitions =
        logical_lines(text).filter_map(|(_, line)| directive(line)).filter(|(name, _)| *name == "define");
    definitions
        .filter_map(|(_, definition)| {
            let mut words = words(definition);
            let name = words.next()?;
            words.any(&is_wanted).then_some(name)
        })
        .collect()
}

/// The macros that would make `condition` true, if defining macros can.
fn enabling_macros(condition: &str) -> Option<Vec<&str>> {
    let condition = condition.split("//").next()?.split("/*").next()?;
    let first_alternative = condition.split("||").next()?;
    let mut macros = Vec::new();
    for term in first_alternative.split("&&").filter(|term| !term.contains('!')) {
        let name = words(term).find(|word| *word != "defined")?;
        // Names with an underscore first are the compiler's to define.
        if term.contains(['<', '>', '='])
            || !name.starts_with(|character: char| character.is_ascii_alphabetic())
        {
            continue;
        }
        macros.push(name);
    }
    let is_never = words(condition).eq(["0"]);
    (!is_never).then_some(macros)
}

/// For each line that names the API or one of `wrappers` and that `is_read` denies, the macros around it.
pub(super) fn hidden_calls(
    text: &str,
    is_wrapper: impl Fn(&str) -> bool,
    is_read: impl Fn(Range<usize>) -> bool,
) -> Vec<Vec<&str>> {
    // `None` stands for a group that no macro switches on.
    let mut groups: Vec<Option<Vec<&str>>> = Vec::new();
    let mut found: Vec<Vec<&str>> = Vec::new();
    for (range, line) in logical_lines(text) {
        match directive(line) {
            Some(("if" | "ifdef", condition)) => groups.push(enabling_macros(condition)),
            Some(("ifndef", _)) => groups.push(Some(Vec::new())),
            Some((name @ ("elif" | "else" | "endif"), condition)) => {
                groups.pop();
                match name {
                    "elif" => groups.push(enabling_macros(condition)),
                    "else" => groups.push(Some(Vec::new())),
                    _ => {}
                }
            }
            Some(_) => {}
            None if groups.is_empty() || is_read(range) => {}
            None if line.trim_start().starts_with(['/', '*']) => {}
            None if words(line).any(|word| api::role(word).is_some() || is_wrapper(word)) => {
                let macros = groups.iter().cloned().collect::<Option<Vec<_>>>().unwrap_or_default().concat();
                if !macros.is_empty() && found.last() != Some(&macros) {
                    found.push(macros);
                }
            }
            None => {}
        }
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
        assert_eq!(hidden_calls(text, |_| false, |_| false), [["A", "C"]]);
    }

    #[test]
    fn a_macro_is_read_to_its_last_line() {
        let text = "#define RUN(f) \\\r\n  go(f)\n#define OTHER 1\ngo(2);\n";
        assert_eq!(macros_mentioning(text, |word| word == "go"), ["RUN"]);
    }
}
