//! Writes JSON to standard output, indented, and safe to show on a terminal.

use std::io::{self, BufWriter, Write};
use std::mem;
use std::sync::mpsc;

use argscope_core::{Function, Report};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::{Tabs, unprintables};
use crate::{Failure, tree};

/// Of the functions that a thread serialises at a time.
const BATCH: usize = 64;
/// Room for most, so that a text is not copied as it grows.
const USUAL_FUNCTION_BYTES: usize = 8192;

pub fn json(value: &impl Serialize) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(1 << 16, Escaping(io::stdout().lock()));
    write(&mut out, value, 0)?;
    writeln!(out)?;
    Ok(out.flush()?)
}

/// Prints what [`json`] would, and leaves the report as it was. Its functions and records are nearly all of the text,
/// and they are serialised side by side.
pub fn json_report(report: &mut Report) -> Result<(), Failure> {
    if report.functions.len() + report.records.len() <= BATCH {
        return json(report);
    }
    let lists = (mem::take(&mut report.functions), mem::take(&mut report.records));
    let frame = serde_json::to_string_pretty(report);
    (report.functions, report.records) = lists;
    let frame = frame.map_err(io::Error::from)?;
    let mut rest = frame.as_str();
    let mut out = Escaping(io::stdout().lock());
    for (key, list) in [("functions", &report.functions), ("records", &report.records)] {
        if list.is_empty() {
            continue;
        }
        // No string holds a line break, so this is the key itself.
        let list_start = format!("\n  \"{key}\": [");
        let (before, after) = rest.split_once(&list_start).expect("a report has both lists, in this order");
        write!(out, "{before}{list_start}")?;
        write_functions(&mut out, list)?;
        write!(out, "\n  ")?;
        rest = after;
    }
    writeln!(out, "{rest}")?;
    Ok(out.flush()?)
}

/// The threads take the batches in turn, and each gets no further ahead than its channel has room for.
fn write_functions(out: &mut impl Write, functions: &[Function]) -> io::Result<()> {
    let batches = functions.chunks(BATCH).enumerate();
    let threads = tree::threads().min(batches.len());
    std::thread::scope(|scope| {
        let mut receivers = Vec::new();
        for turn in 0..threads {
            let (sender, receiver) = mpsc::sync_channel(2);
            let mut own_batches = batches.clone().skip(turn).step_by(threads);
            let serialize_all =
                move || own_batches.try_for_each(|(index, batch)| sender.send(list_items(batch, index == 0)));
            std::thread::Builder::new().spawn_scoped(scope, serialize_all)?;
            receivers.push(receiver);
        }
        for receiver in receivers.iter().cycle().take(batches.len()) {
            out.write_all(&receiver.recv().map_err(io::Error::other)??)?;
        }
        Ok(())
    })
}

fn list_items(functions: &[Function], starts_list: bool) -> io::Result<Vec<u8>> {
    let mut text = Vec::with_capacity(USUAL_FUNCTION_BYTES * functions.len());
    for (index, function) in functions.iter().enumerate() {
        let mut indented = Indented { depth: 2, has_items: false };
        indented.begin_array_value(&mut text, starts_list && index == 0)?;
        write(&mut text, function, indented.depth)?;
    }
    Ok(text)
}

fn write(out: &mut impl Write, value: &impl Serialize, depth: usize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, Indented { depth, has_items: false }))?)
}

/// The layout of `serde_json`'s own formatter, which cannot start at a depth and writes each level apart.
struct Indented {
    depth: usize,
    /// Of the list or object that is about to be closed.
    has_items: bool,
}

impl Indented {
    fn new_line<W: ?Sized + Write>(&self, out: &mut W, has_comma: bool) -> io::Result<()> {
        const START: &[u8] = b",\n                                ";
        let end = 2 + 2 * self.depth;
        out.write_all(&START[usize::from(!has_comma)..end.min(START.len())])?;
        (START.len()..end).try_for_each(|_| out.write_all(b" "))
    }

    fn open<W: ?Sized + Write>(&mut self, out: &mut W, bracket: u8) -> io::Result<()> {
        self.depth += 1;
        self.has_items = false;
        out.write_all(&[bracket])
    }

    fn close<W: ?Sized + Write>(&mut self, out: &mut W, bracket: u8) -> io::Result<()> {
        self.depth -= 1;
        if self.has_items {
            self.new_line(out, false)?;
        }
        // It is itself an item of what holds it.
        self.has_items = true;
        out.write_all(&[bracket])
    }
}

impl Formatter for Indented {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b'[')
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b']')
    }

    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b'{')
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b'}')
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.has_items = true;
        self.new_line(out, !is_first)
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.begin_array_value(out, is_first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}

/// Escapes the control characters that JSON allows in a string, such as U+009B. It is given whole characters.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = 0;
        let text = str::from_utf8(bytes).map_err(io::Error::other)?;
        for (position, character) in unprintables(text, Tabs::Unprintable) {
            self.0.write_all(&bytes[written..position])?;
            write!(self.0, "\\u{:04x}", u32::from(character))?;
            written = position + character.len_utf8();
        }
        self.0.write_all(&bytes[written..])?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
