//! Cuts a command line, and nvcc's lists, into words.

/// What a backslash means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    /// It escapes the next character, outside single quotes.
    Posix,
    /// It escapes only a double quote, so that paths keep theirs.
    Windows,
}

/// A quote that is never closed runs to the end.
pub(super) fn of_line(line: &str, quoting: Quoting) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut open_quote = None;
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        let is_quote = character == '"' || (character == '\'' && quoting == Quoting::Posix);
        if character.is_whitespace() && open_quote.is_none() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        if is_quote && open_quote.is_none_or(|quote| quote == character) {
            open_quote = if open_quote.is_some() { None } else { Some(character) };
        } else if character == '\\' {
            let is_escaped = |next: &char| match (quoting, open_quote) {
                (Quoting::Windows, _) => *next == '"',
                (Quoting::Posix, Some('\'')) => false,
                (Quoting::Posix, Some(_)) => matches!(next, '"' | '\\' | '$' | '`'),
                // nvcc's `\,` is for `of_list` to read.
                (Quoting::Posix, None) => *next != ',',
            };
            word.push(characters.next_if(is_escaped).unwrap_or('\\'));
        } else {
            word.push(character);
        }
    }
    words.extend(word);
    words
}

/// nvcc cuts a value at each comma that is neither escaped nor within double quotes.
pub(super) fn of_list(list: &str) -> Vec<String> {
    let mut items = Vec::new();
    let mut item = String::new();
    let mut is_quoted = false;
    let mut characters = list.chars().peekable();
    while let Some(character) = characters.next() {
        is_quoted ^= character == '"';
        match character {
            ',' if !is_quoted => items.push(std::mem::take(&mut item)),
            '\\' => item.push(characters.next_if_eq(&',').unwrap_or('\\')),
            _ => item.push(character),
        }
    }
    items.push(item);
    items
}
