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
//! over, so a version can gain some. Version 2 adds the lines of `layout_types`, which an `arg` refers to by
//! `shape=N`; it is written only where there are any. Version 3 adds `function`, for a device function, whose `result`
//! is written like an `arg`, and `variable NAME size=N`. It too is written only where it is needed. Every later
//! release must read them all.

use super::layout_line::Line;
use super::layout_types::TypeReader;
use super::{Argument, Compiled, EntryRegisters, Format, Image, Routine};
use crate::base::diagnostics::{Code, Fallible, excerpt, fail};
use crate::base::limits;

const MARK: &str = "argscope-layout";
/// Starts the line of a struct that can be viewed on its own.
const RECORD: &str = "#struct";

pub(crate) fn is_layout(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with(MARK)
}

#[cfg(feature = "binary")]
pub(crate) fn write(images: &[Image]) -> String {
    use crate::base::units::Align;

    /// Names come from the binary, and must stay one word.
    fn word(text: &str) -> String {
        let word = text.replace(|character: char| character.is_whitespace() || character.is_control(), "?");
        if word.is_empty() { "?".to_owned() } else { word }
    }
    fn pair(key: &str, value: Option<impl std::fmt::Display>) -> String {
        value.map(|value| format!(" {key}={value}")).unwrap_or_default()
    }

    fn entry_pairs(entry: EntryRegisters) -> String {
        let if_preloaded = |value: u32| (entry.preload_length > 0).then_some(value);
        [
            pair("kernarg-sgpr", entry.pointer),
            pair("preload-sgpr", if_preloaded(entry.preload_sgpr)),
            pair("preload-length", if_preloaded(entry.preload_length)),
            pair("preload-offset", if_preloaded(entry.preload_offset)),
        ]
        .concat()
    }

    let mut types = super::layout_types::TypeWriter::default();
    let mut text = String::new();
    for image in images {
        let keyword = if image.format == Format::Ptx { "ptx" } else { "code" };
        text += &format!("\n{keyword} {}\n", word(image.gpu.as_deref().unwrap_or_default()));
        for record in &image.records {
            // A comment, to the releases that know no such line.
            text += &format!("{RECORD} shape={}\n", types.number(record));
        }
        for variable in &image.variables {
            let name = word(variable.name.as_deref().unwrap_or_default());
            text += &format!("variable {name} size={}\n", variable.size);
        }
        for kernel in &image.routines {
            let keyword = if kernel.is_device { "function" } else { "kernel" };
            let size = pair("size", kernel.size);
            let align = pair("align", kernel.align.map(Align::bytes));
            let entry = kernel.entry.map(entry_pairs).unwrap_or_default();
            text += &format!("{keyword} {}{size}{align}{entry}\n", word(&kernel.symbol));
            let arguments = kernel.arguments.iter().map(|argument| ("arg", argument));
            for (keyword, argument) in arguments.chain(kernel.result.iter().map(|result| ("result", result)))
            {
                let offset = pair("offset", argument.offset);
                let align = pair("align", argument.align.map(Align::bytes));
                let kind = pair("kind", (!argument.kind.is_empty()).then(|| word(&argument.kind)));
                let name = pair("name", argument.name.as_deref().filter(|name| !name.is_empty()).map(word));
                let shape = pair("shape", argument.declared_type.as_ref().map(|shape| types.number(shape)));
                text += &format!("  {keyword}{offset} size={}{align}{kind}{name}{shape}\n", argument.size);
            }
        }
    }
    let has_more_than_kernels =
        |image: &Image| !image.variables.is_empty() || image.routines.iter().any(|routine| routine.is_device);
    let version = if images.iter().any(has_more_than_kernels) {
        3
    } else if types.text.is_empty() {
        1
    } else {
        2
    };
    let gap = if types.text.is_empty() { "" } else { "\n" };
    format!("{MARK} {version}\n{gap}{}{text}", types.text)
}

pub(super) fn parse(text: &str) -> Fallible<Compiled> {
    let mut images: Vec<Image> = Vec::new();
    let mut types = TypeReader::default();
    let mut line_start = 0;
    for whole_line in text.split_inclusive('\n') {
        let content = whole_line.trim_start_matches('\u{feff}').trim_start();
        let start = line_start + whole_line.len() - content.len();
        line_start += whole_line.len();
        let content = content.trim_end();
        let line = Line::new(content, start);
        let is_field = line
            .words
            .first()
            .is_none_or(|word| *word == "field" || (word.starts_with('#') && *word != RECORD));
        if !is_field {
            types.close()?;
        }
        match (line.words.as_slice(), images.last_mut()) {
            ([] | [MARK, "1" | "2" | "3"], _) => {}
            ([RECORD, ..], Some(image)) => image.records.extend(types.referred(&line, "shape")?),
            ([comment, ..], _) if comment.starts_with('#') => {}
            ([MARK, ..], _) => {
                return fail(Code::Syntax, line.span, "this layout was written by a newer argscope");
            }
            ([keyword @ ("code" | "ptx"), gpu], _) => images.push(Image::new(
                Some(gpu.replace('?', "")).filter(|gpu| !gpu.is_empty()),
                if *keyword == "ptx" { Format::Ptx } else { Format::MachineCode },
            )),
            (["variable", symbol, ..], Some(image)) => image.variables.push(Argument {
                name: Some((*symbol).to_owned()),
                span: line.span,
                size: line.required(line.size("size")?, "size")?,
                ..Argument::default()
            }),
            ([keyword @ ("kernel" | "function"), symbol, ..], Some(image)) => image.routines.push(Routine {
                is_device: *keyword == "function",
                symbol: (*symbol).to_owned(),
                span: line.span,
                size: line.size("size")?,
                align: line.align()?,
                entry: entry_registers(&line)?,
                ..Routine::default()
            }),
            (["arg" | "result", ..], Some(image)) => add_argument(&line, image, &types)?,
            (["type", number, ..], _) => types.open(number, &line)?,
            (["field", ..], _) => types.add_field(&line)?,
            _ => {
                let expected = "expected `code GPU`, then `kernel NAME`, then `arg size=N`";
                return fail(Code::Syntax, line.span, format!("{expected}; found `{}`", excerpt(content)));
            }
        }
    }
    Ok(Compiled { images, diagnostics: Vec::new() })
}

fn entry_registers(line: &Line<'_>) -> Fallible<Option<EntryRegisters>> {
    // No field of a descriptor has more than nine bits.
    let field = |key| Ok::<_, Box<_>>(line.number(key)?.map(|number| (number % 512) as u32));
    let Some(pointer) = field("kernarg-sgpr")? else { return Ok(None) };
    Ok(Some(EntryRegisters {
        pointer: Some(pointer),
        preload_sgpr: field("preload-sgpr")?.unwrap_or(0),
        preload_length: field("preload-length")?.unwrap_or(0),
        preload_offset: field("preload-offset")?.unwrap_or(0),
    }))
}

fn add_argument(line: &Line<'_>, image: &mut Image, types: &TypeReader) -> Fallible<()> {
    let (Some(kernel), Some(size)) = (image.routines.last_mut(), line.size("size")?) else {
        return fail(Code::Syntax, line.span, "an `arg` follows a `kernel`, and has a `size`");
    };
    if kernel.arguments.len() >= limits::PARAMETERS {
        return fail(
            Code::Limit,
            line.span,
            limits::exceeded("the number of parameters", limits::PARAMETERS),
        );
    }
    let argument = Argument {
        name: line.value("name").map(str::to_owned),
        span: line.span,
        offset: line.size("offset")?,
        size,
        align: line.align()?,
        kind: line.value("kind").unwrap_or_default().to_owned(),
        declared_type: types.referred(line, "shape")?.filter(|shape| shape.size() == Some(size)),
    };
    if line.words[0] == "result" {
        kernel.result = Some(argument);
    } else {
        kernel.arguments.push(argument);
    }
    Ok(())
}
