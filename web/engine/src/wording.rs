//! Core's messages name the command line's flags. The page shows them with its own controls in their place.

const CONTROLS: &[(&str, &str)] = &[
    ("as in `--out p=i32`", "under Treat as"),
    ("with `argscope annotate CODE SOURCE`", "by adding its source as another file"),
    ("with `argscope pack`", "under Pack"),
    ("or its folder with -I", "or drop its folder"),
    ("the same -D and -I", "the same macros and headers"),
    ("--function", "the list of functions"),
    ("--lang", "the Language picker"),
    ("--target", "the Target picker"),
    ("--llvm", "the LLVM picker"),
    ("--assume", "Options › Assumed type"),
    ("--compiler", "Options › Compiler"),
    ("--cuda", "Options › Toolkit"),
    ("--host", "Options › Host"),
    ("--instantiate", "Options › Instance or type"),
    ("--std", "Options › Standard"),
    ("--code-object", "Options › Code object"),
    ("--hidden", "Options › Hidden arguments"),
    ("--include", "Options › Included first"),
    ("--kernarg-lowering", "Options › Kernarg lowering"),
    ("--os", "Options › OS"),
    ("--pointers", "Options › Pointers"),
    ("--preload", "Options › Preload count"),
    ("--undefines", "Options › Undefined macro"),
    ("--every-field", "the Every field box"),
    ("--out", "what is treated as out"),
    ("--unused", "what is treated as unused"),
    ("-D", "Options › Macro"),
    ("-U", "Options › Undefined macro"),
];

/// The control for the flag that a text starts with, and the rest of the text. The flag may be in backticks of its own.
fn control_at(text: &str) -> Option<(&'static str, &str)> {
    CONTROLS.iter().find_map(|&(flag, control)| {
        let quoted = || text.strip_prefix('`')?.strip_prefix(flag)?.strip_prefix('`');
        let rest = text.strip_prefix(flag).or_else(quoted)?;
        (!rest.starts_with(|next: char| next.is_alphanumeric() || next == '-')).then_some((control, rest))
    })
}

/// Anything else in backticks is the user's own text, and stays as it is.
fn for_page(message: &str) -> String {
    let mut worded = String::new();
    let mut rest = message;
    let mut is_quoted = false;
    while let Some(character) = rest.chars().next() {
        let starts_word = !is_quoted && (worded.is_empty() || worded.ends_with([' ', '(']));
        if starts_word && let Some((control, after)) = control_at(rest) {
            worded += control;
            rest = after;
        } else {
            is_quoted ^= character == '`';
            worded.push(character);
            rest = &rest[character.len_utf8()..];
        }
    }
    worded
}

pub fn reword<'a>(messages: impl IntoIterator<Item = &'a mut String>) {
    for message in
        messages.into_iter().filter(|message| message.contains('-') || message.contains("argscope"))
    {
        *message = for_page(message);
    }
}
