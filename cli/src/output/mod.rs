//! Writes answers to standard output, and progress to a terminal.

mod json;

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anstream::AutoStream;
use anstream::stream::{AsLockedWrite, RawStream};
use argscope_core::is_unprintable;

use crate::Failure;
pub use json::{json, json_report};

pub fn plain(text: &str) -> Result<(), Failure> {
    Ok(io::stdout().write_all(without_controls(text, Tabs::Plain, |_| false).as_bytes())?)
}

/// Colours are dropped unless the output is a terminal.
pub fn coloured(text: &str) -> Result<(), Failure> {
    Ok(write_coloured(io::stdout(), &with_colours_only(text))?)
}

/// Stripping the colours into a buffer first makes one write of many.
pub fn write_coloured<S: RawStream + AsLockedWrite>(stream: S, text: &str) -> io::Result<()> {
    let mut buffer = AutoStream::new(Vec::new(), AutoStream::choice(&stream));
    buffer.write_all(text.as_bytes())?;
    AutoStream::always(stream).write_all(&buffer.into_inner())
}

/// The text with no control characters but line breaks and colour codes.
pub fn with_colours_only(text: &str) -> Cow<'_, str> {
    without_controls(text, Tabs::Unprintable, |rest| {
        let parameters = rest.strip_prefix("\x1b[").unwrap_or_default();
        parameters.trim_start_matches(|next: char| next.is_ascii_digit() || next == ';').starts_with('m')
    })
}

/// Replaces each control character but line breaks. `is_kept` is asked with the text from that character on.
fn without_controls(text: &str, tabs: Tabs, is_kept: impl Fn(&str) -> bool) -> Cow<'_, str> {
    let mut safe = String::new();
    let mut copied = 0;
    for (position, character) in unprintables(text, tabs).filter(|&(position, _)| !is_kept(&text[position..]))
    {
        safe.extend([&text[copied..position], "\u{fffd}"]);
        copied = position + character.len_utf8();
    }
    if copied == 0 { text.into() } else { (safe + &text[copied..]).into() }
}

/// A listing indents with tabs. In a table one would break the columns.
#[derive(Clone, Copy, PartialEq)]
enum Tabs {
    Plain,
    Unprintable,
}

/// The characters that could steer a terminal, each with its position. A line break is none of them.
fn unprintables(text: &str, tabs: Tabs) -> impl Iterator<Item = (usize, char)> {
    // An answer can take megabytes, nearly all of them plain ASCII. Without an early exit, this compiles to vector code.
    const BLOCK: usize = 32;
    let is_plain =
        move |&byte: &u8| matches!(byte, b' '..=b'~' | b'\n') | ((byte == b'\t') & (tabs == Tabs::Plain));
    let is_all_plain = move |block: &&[u8; BLOCK]| block.iter().fold(true, |all, byte| all & is_plain(byte));
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let (blocks, _) = text.as_bytes()[position..].as_chunks();
            position += BLOCK * blocks.iter().take_while(is_all_plain).count();
            let start = position + text.as_bytes()[position..].iter().position(|byte| !is_plain(byte))?;
            let character = text[start..].chars().next()?;
            position = start + character.len_utf8();
            if is_unprintable(character) {
                return Some((start, character));
            }
        }
    })
}

/// One line that holds the user's text. It can steer no terminal, and start no command of a workflow's log.
pub fn printable(text: &str) -> String {
    let text = argscope_core::printable(text);
    if text.trim_start().starts_with("::") { format!("./{text}") } else { text.into_owned() }
}

pub fn plural(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

/// One line on standard error that is rewritten in place, and wiped when this is dropped.
pub struct Progress {
    /// None unless standard error is a terminal.
    last_shown: Option<Mutex<Instant>>,
}

impl Progress {
    const INTERVAL: Duration = Duration::from_millis(100);
    const WIDTH: usize = 40;

    pub fn start() -> Self {
        Self { last_shown: io::stderr().is_terminal().then(|| Mutex::new(Instant::now())) }
    }

    pub fn show(&self, text: std::fmt::Arguments<'_>) {
        let Some(Ok(mut last_shown)) = self.last_shown.as_ref().map(Mutex::try_lock) else { return };
        if last_shown.elapsed() >= Self::INTERVAL {
            *last_shown = Instant::now();
            _ = write!(io::stderr(), "\r{:1$}", text.to_string(), Self::WIDTH);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.last_shown.is_some() {
            _ = write!(io::stderr(), "\r{:1$}\r", "", Self::WIDTH);
        }
    }
}
