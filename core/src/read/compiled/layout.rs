//! The text that a binary is read to. It is what gets analysed, and what a permalink holds.
//!
//! ```text
//! argscope-layout 1
//! code sm_90
//! kernel _Z4fadePdih size=13
//!   arg offset=0 size=8 kind=pointer
//! ```

use std::fmt::Write;

use super::{Argument, Compiled, Image, Routine};
use crate::base::diagnostics::{Code, Fallible, Span, excerpt, fail};
use crate::base::limits;

const MARK: &str = "argscope-layout";
const VERSION: &str = "1";

pub(crate) fn is_layout(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with(MARK)
}

/// Names come from the binary, and must stay one word.
fn word(text: &str) -> String {
    if text.is_empty() {
        "?".to_owned()
    } else {
        text.replace(|c: char| c.is_whitespace() || c.is_control(), "?")
    }
}

pub(crate) fn write(images: &[Image]) -> String {
    let number =
        |key: &str, value: Option<u64>| value.map(|value| format!(" {key}={value}")).unwrap_or_default();
    let text = |key: &str, value: Option<&str>| {
        value
            .filter(|value| !value.is_empty())
            .map(|value| format!(" {key}={}", word(value)))
            .unwrap_or_default()
    };
    let mut out = format!("{MARK} {VERSION}\n");
    for image in images {
        _ = writeln!(out, "\n{} {}", if image.is_ptx { "ptx" } else { "code" }, word(&image.gpu));
        for kernel in image.routines.iter().filter(|routine| !routine.is_device) {
            _ = writeln!(
                out,
                "kernel {}{}{}",
                word(&kernel.symbol),
                number("size", kernel.size),
                number("align", kernel.align)
            );
            for own in &kernel.arguments {
                let (kind, name) = (text("kind", Some(&own.kind)), text("name", own.name.as_deref()));
                _ = writeln!(
                    out,
                    "  arg{} size={}{}{kind}{name}",
                    number("offset", own.offset),
                    own.size,
                    number("align", own.align)
                );
            }
        }
    }
    out
}

pub(super) fn parse(text: &str) -> Fallible<Compiled> {
    let mut images: Vec<Image> = Vec::new();
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        let code = line.trim_start_matches('\u{feff}').trim_start();
        let start = at + line.len() - code.len();
        let span = Span::new(start..start + code.trim_end().len());
        at += line.len();
        let words: Vec<&str> = code.split_whitespace().collect();
        let text =
            |key: &str| words.iter().skip(1).find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        let number = |key: &str| match text(key).map(str::parse::<u64>) {
            Some(Ok(value)) if value > limits::OBJECT_BYTES => fail(Code::Limit, span, limits::too_large()),
            parsed => parsed
                .transpose()
                .or_else(|_| fail(Code::Syntax, span, format!("`{key}` must be a number of bytes"))),
        };
        match (&words[..], images.last_mut().map(|image| &mut image.routines)) {
            ([] | [MARK, VERSION], _) => {}
            ([comment, ..], _) if comment.starts_with('#') => {}
            ([MARK, ..], _) => {
                return fail(Code::Syntax, span, "this layout was written by a newer argscope");
            }
            ([kind @ ("code" | "ptx"), gpu], _) => {
                images.push(Image { gpu: gpu.replace('?', ""), is_ptx: *kind == "ptx", routines: Vec::new() })
            }
            (["kernel", symbol, ..], Some(routines)) => {
                routines.push(Routine {
                    symbol: (*symbol).to_owned(),
                    span,
                    size: number("size")?,
                    align: number("align")?,
                    ..Routine::default()
                });
            }
            (["arg", ..], Some(routines)) => {
                let (Some(kernel), Some(size)) = (routines.last_mut(), number("size")?) else {
                    return fail(Code::Syntax, span, "an `arg` follows a `kernel`, and has a `size`");
                };
                if kernel.arguments.len() >= limits::PARAMETERS {
                    return fail(
                        Code::Limit,
                        span,
                        limits::exceeded("the number of parameters", limits::PARAMETERS),
                    );
                }
                let (name, kind) =
                    (text("name").map(str::to_owned), text("kind").unwrap_or_default().to_owned());
                kernel.arguments.push(Argument {
                    name,
                    span,
                    offset: number("offset")?,
                    size,
                    align: number("align")?,
                    kind,
                });
            }
            _ => {
                return fail(
                    Code::Syntax,
                    span,
                    format!(
                        "expected `code GPU`, then `kernel NAME`, then `arg size=N`; found `{}`",
                        excerpt(code.trim_end())
                    ),
                );
            }
        }
    }
    Ok(Compiled { images, diagnostics: Vec::new() })
}
