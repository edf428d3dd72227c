//! Writes answers to standard output, and progress to a terminal.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anstream::AutoStream;
use serde::Serialize;

use crate::Failure;

pub fn plain(text: &str) -> Result<(), Failure> {
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// Colours are dropped unless the output is a terminal.
pub fn coloured(text: &str) -> Result<(), Failure> {
    // Stripping into a buffer first makes one write of many.
    let mut buffer = AutoStream::new(Vec::new(), AutoStream::choice(&io::stdout()));
    buffer.write_all(text.as_bytes())?;
    Ok(AutoStream::always(io::stdout()).write_all(&buffer.into_inner())?)
}

pub fn json(value: &impl Serialize) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, value).map_err(io::Error::from)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Control characters in the user's names must not reach the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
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
