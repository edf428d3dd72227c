//! Colour for the terminal, and the same text without it.

/// An ANSI graphic rendition.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Style(Option<u8>);

pub(super) const PLAIN: Style = Style(None);
pub(super) const BOLD: Style = Style(Some(1));
pub(super) const DIM: Style = Style(Some(2));
pub(super) const RED: Style = Style(Some(31));
pub(super) const GREEN: Style = Style(Some(32));

/// The colour of the argument at this index: blue, yellow, green, magenta and cyan in turn.
pub(super) fn argument_colour(index: usize) -> Style {
    const COLOURS: [u8; 5] = [34, 33, 32, 35, 36];
    Style(Some(COLOURS[index % COLOURS.len()]))
}

/// Control characters in the user's names must not reach the terminal, so they are replaced.
pub(super) fn paint(style: Style, text: &str) -> String {
    let text = crate::base::text::printable(text);
    match style.0 {
        Some(code) => format!("\x1b[{code}m{text}\x1b[0m"),
        None => text.into_owned(),
    }
}

/// Any text that this module renders, without its colour codes.
pub fn without_colours(text: &str) -> String {
    let mut parts = text.split('\x1b');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        plain += part.split_once('m').map_or(part, |(_, after_code)| after_code);
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_colour_codes_go() {
        let text = format!("{} m {}", paint(RED, "item"), paint(BOLD, "[1m"));
        assert_eq!(without_colours(&text), "item m [1m");
    }
}
