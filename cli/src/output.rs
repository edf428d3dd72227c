//! Writes answers to standard output, and progress to a terminal.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anstream::AutoStream;
use argscope_core::is_unprintable;
use serde::Serialize;

use crate::Failure;

pub fn plain(text: &str) -> Result<(), Failure> {
    let is_unsafe = |character: char| is_unprintable(character) && !matches!(character, '\n' | '\t');
    Ok(io::stdout().write_all(text.replace(is_unsafe, "\u{fffd}").as_bytes())?)
}

/// Colours are dropped unless the output is a terminal.
pub fn coloured(text: &str) -> Result<(), Failure> {
    // Stripping into a buffer first makes one write of many.
    let mut buffer = AutoStream::new(Vec::new(), AutoStream::choice(&io::stdout()));
    buffer.write_all(with_colours_only(text).as_bytes())?;
    Ok(AutoStream::always(io::stdout()).write_all(&buffer.into_inner())?)
}

/// The text with no control characters but line breaks and colour codes.
pub fn with_colours_only(text: &str) -> String {
    let starts_colour = |rest: &str| {
        let parameters = rest.strip_prefix("\x1b[").unwrap_or_default();
        parameters.trim_start_matches(|next: char| next.is_ascii_digit() || next == ';').starts_with('m')
    };
    let mut safe = String::with_capacity(text.len());
    for (position, character) in text.char_indices() {
        let is_kept = !is_unprintable(character) || character == '\n' || starts_colour(&text[position..]);
        safe.push(if is_kept { character } else { '\u{fffd}' });
    }
    safe
}

pub fn json(value: &impl Serialize) -> Result<(), Failure> {
    let mut out = Escaping(BufWriter::with_capacity(1 << 16, io::stdout().lock()));
    serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Escapes the control characters that JSON allows in a string, such as U+009B. It is given whole characters.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const DELETE: u8 = 0x7f;
        if bytes.iter().all(|&byte| byte < DELETE) {
            return self.0.write(bytes);
        }
        for character in String::from_utf8_lossy(bytes).chars() {
            if is_unprintable(character) {
                write!(self.0, "\\u{:04x}", u32::from(character))?;
            } else {
                write!(self.0, "{character}")?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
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
