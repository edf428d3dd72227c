//! The text that a binary is read to. It is what gets analysed, and what a permalink holds.
//!
//! ```text
//! argscope-layout 1
//! code sm_90
//! kernel _Z4fadePdih size=13
//!   arg offset=0 size=8 kind=pointer
//! ```
//!
//! `code` or `ptx` starts an image, and `?` stands for a GPU that is not named. Keys that are not known are passed
//! over, so version 1 can gain some. Every later release must read it.

use super::{Argument, Compiled, Format, Image, Routine};
use crate::base::diagnostics::{Code, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::base::units::{Align, Size};

const MARK: &str = "argscope-layout";
const VERSION: &str = "1";

pub(crate) fn is_layout(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with(MARK)
}

#[cfg(feature = "binary")]
pub(crate) fn write(images: &[Image]) -> String {
    /// Names come from the binary, and must stay one word.
    fn word(text: &str) -> String {
        let word = text.replace(|character: char| character.is_whitespace() || character.is_control(), "?");
        if word.is_empty() { "?".to_owned() } else { word }
    }
    fn pair(key: &str, value: Option<impl std::fmt::Display>) -> String {
        value.map(|value| format!(" {key}={value}")).unwrap_or_default()
    }

    let mut text = format!("{MARK} {VERSION}\n");
    for image in images {
        let keyword = if image.format == Format::Ptx { "ptx" } else { "code" };
        text += &format!("\n{keyword} {}\n", word(image.gpu.as_deref().unwrap_or_default()));
        for kernel in image.routines.iter().filter(|routine| !routine.is_device) {
            let size = pair("size", kernel.size);
            let align = pair("align", kernel.align.map(Align::bytes));
            text += &format!("kernel {}{size}{align}\n", word(&kernel.symbol));
            for argument in &kernel.arguments {
                let offset = pair("offset", argument.offset);
                let align = pair("align", argument.align.map(Align::bytes));
                let kind = pair("kind", (!argument.kind.is_empty()).then(|| word(&argument.kind)));
                let name = pair("name", argument.name.as_deref().filter(|name| !name.is_empty()).map(word));
                text += &format!("  arg{offset} size={}{align}{kind}{name}\n", argument.size);
            }
        }
    }
    text
}

pub(super) fn parse(text: &str) -> Fallible<Compiled> {
    let mut images: Vec<Image> = Vec::new();
    let mut line_start = 0;
    for whole_line in text.split_inclusive('\n') {
        let content = whole_line.trim_start_matches('\u{feff}').trim_start();
        let start = line_start + whole_line.len() - content.len();
        line_start += whole_line.len();
        let content = content.trim_end();
        let line = Line {
            words: content.split_whitespace().collect(),
            span: Span::new(start..start + content.len()),
        };
        match (line.words.as_slice(), images.last_mut()) {
            ([] | [MARK, VERSION], _) => {}
            ([comment, ..], _) if comment.starts_with('#') => {}
            ([MARK, ..], _) => {
                return fail(Code::Syntax, line.span, "this layout was written by a newer argscope");
            }
            ([keyword @ ("code" | "ptx"), gpu], _) => images.push(Image {
                gpu: Some(gpu.replace('?', "")).filter(|gpu| !gpu.is_empty()),
                format: if *keyword == "ptx" { Format::Ptx } else { Format::MachineCode },
                routines: Vec::new(),
            }),
            (["kernel", symbol, ..], Some(image)) => image.routines.push(Routine {
                symbol: (*symbol).to_owned(),
                span: line.span,
                size: line.size("size")?,
                align: line.align()?,
                ..Routine::default()
            }),
            (["arg", ..], Some(image)) => line.add_argument(image)?,
            _ => {
                let expected = "expected `code GPU`, then `kernel NAME`, then `arg size=N`";
                return fail(Code::Syntax, line.span, format!("{expected}; found `{}`", excerpt(content)));
            }
        }
    }
    Ok(Compiled { images, diagnostics: Vec::new() })
}

struct Line<'a> {
    words: Vec<&'a str>,
    span: Span,
}

impl Line<'_> {
    fn value(&self, key: &str) -> Option<&str> {
        self.words.iter().skip(1).find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    fn size(&self, key: &str) -> Fallible<Option<Size>> {
        match self.value(key).map(str::parse::<u64>) {
            None => Ok(None),
            Some(Ok(bytes)) if bytes > limits::OBJECT_BYTES => {
                fail(Code::Limit, self.span, limits::too_large())
            }
            Some(Ok(bytes)) => Ok(Some(Size::from_bytes(bytes))),
            Some(Err(_)) => fail(Code::Syntax, self.span, format!("`{key}` must be a number of bytes")),
        }
    }

    fn align(&self) -> Fallible<Option<Align>> {
        Ok(self.size("align")?.map(|size| Align::covering(size.bytes())))
    }

    fn add_argument(&self, image: &mut Image) -> Fallible<()> {
        let (Some(kernel), Some(size)) = (image.routines.last_mut(), self.size("size")?) else {
            return fail(Code::Syntax, self.span, "an `arg` follows a `kernel`, and has a `size`");
        };
        if kernel.arguments.len() >= limits::PARAMETERS {
            return fail(
                Code::Limit,
                self.span,
                limits::exceeded("the number of parameters", limits::PARAMETERS),
            );
        }
        kernel.arguments.push(Argument {
            name: self.value("name").map(str::to_owned),
            span: self.span,
            offset: self.size("offset")?,
            size,
            align: self.align()?,
            kind: self.value("kind").unwrap_or_default().to_owned(),
        });
        Ok(())
    }
}
