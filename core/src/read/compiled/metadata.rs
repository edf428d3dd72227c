//! AMDGPU code object metadata, version 3 and later (LLVM's `AMDGPUUsage`, "Code Object Metadata").
//!
//! It takes the YAML in assembly or from `llvm-readelf --notes`, with any text around it, or the tree of a
//! binary's note. It gives one image for each list of kernels.

use std::fmt;

use rmpv::Value;
use yaml_rust2::parser::{Event, Parser};

use super::{Argument, Compiled, Format, Image, Routine, parse_integer};
use crate::base::diagnostics::{Code, Fallible, Span, fail};
use crate::base::limits;
use crate::base::units::{Align, Size};

const KERNELS: &str = "amdhsa.kernels";
const TARGET: &str = "amdhsa.target";

#[derive(Debug)]
pub(crate) enum Error {
    Yaml(yaml_rust2::ScanError),
    Alias,
    TooDeep,
    TooManyArguments,
    /// A key is missing, or has a value that it cannot have.
    Invalid(&'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Yaml(error) => write!(formatter, "the metadata is not valid YAML: {error}"),
            Self::Alias => {
                formatter.write_str("the metadata has a YAML alias, which the assembler does not take")
            }
            Self::TooDeep => formatter.write_str(&limits::too_deep("the metadata")),
            Self::TooManyArguments => {
                formatter.write_str(&limits::exceeded("the number of parameters", limits::PARAMETERS))
            }
            Self::Invalid(key) => write!(formatter, "the metadata has no valid `{key}` where one is needed"),
        }
    }
}

pub(crate) fn parse(text: &str) -> Fallible<Compiled> {
    let mut images = Vec::new();
    let mut named_gpu = None;
    let mut lines = text.split_inclusive('\n').peekable();
    let mut offset = 0;
    while let Some(line) = lines.next() {
        let line_start = offset;
        offset += line.len();
        let content = line.trim_start_matches('\u{feff}').trim_start();
        if content.starts_with(".amdgcn_target") || content.starts_with(TARGET) {
            named_gpu = gpu_of(content);
        }
        if !content.strip_prefix(KERNELS).is_some_and(|rest| rest.trim_start().starts_with(':')) {
            continue;
        }
        let start = line_start + line.len() - content.len();
        let span = Span::new(start..start + KERNELS.len());
        let line = line.trim_start_matches('\u{feff}');
        let mut block = as_yaml(line);
        while let Some(next) = lines.next_if(|next| continues_block(next, indentation(line))) {
            offset += next.len();
            block += &as_yaml(next);
        }
        let mut image = read_yaml(&block).and_then(|tree| image(&tree, span)).or_else(|error| {
            let is_limit = matches!(error, Error::TooDeep | Error::TooManyArguments);
            fail(if is_limit { Code::Limit } else { Code::Syntax }, span, error.to_string())
        })?;
        image.gpu = image.gpu.or(named_gpu.take());
        images.push(image);
    }
    if images.is_empty() {
        let message = "there is no `amdhsa.kernels:` list; code objects before version 3 are not read";
        return fail(Code::Syntax, Span::NOWHERE, message);
    }
    Ok(Compiled { images, diagnostics: Vec::new() })
}

fn indentation(line: &str) -> usize {
    line.chars().take_while(|character| character.is_whitespace()).count()
}

/// Whether a line belongs to the map whose keys are indented by `key_indentation`.
fn continues_block(line: &str, key_indentation: usize) -> bool {
    let content = without_comment(line).trim();
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| content.starts_with(prefix));
    if starts_with(&["...", "---", ".end_amdgpu_metadata", KERNELS]) {
        return false;
    }
    content.is_empty()
        || indentation(line) > key_indentation
        || starts_with(&["amdhsa.", "- ", "]", "}"])
        || content == "-"
}

/// Without a comment of YAML (`#`) or of the assembler (`;`, `//`).
fn without_comment(line: &str) -> &str {
    let mut quote = None;
    for (index, character) in line.char_indices() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, ';') => return &line[..index],
            (None, '/') if line[index..].starts_with("//") => return &line[..index],
            (None, '#') if index == 0 || line[..index].ends_with(char::is_whitespace) => {
                return &line[..index];
            }
            _ => {}
        }
    }
    line
}

fn as_yaml(line: &str) -> String {
    without_comment(line).trim_end().replace(['\u{a0}', '\t'], " ") + "\n"
}

/// The GPU in a target id, such as `amdgcn-amd-amdhsa--gfx90a:xnack-`.
pub(crate) fn gpu_of(target: &str) -> Option<String> {
    let name = &target[target.find("gfx")?..];
    let length = name.find(|character: char| !character.is_ascii_alphanumeric() && character != '-');
    Some(name[..length.unwrap_or(name.len())].to_owned())
}

/// Builds the tree from events, so that its depth is bounded.
fn read_yaml(text: &str) -> Result<Value, Error> {
    let mut parser = Parser::new_from_str(text);
    // The items so far of each collection that is open; a map's are its keys and values in turn.
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    loop {
        let value = match parser.next_token().map_err(Error::Yaml)?.0 {
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() > limits::NESTING => {
                return Err(Error::TooDeep);
            }
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd => Value::Array(open.pop().unwrap_or_default()),
            Event::MappingEnd => {
                let mut items = open.pop().unwrap_or_default().into_iter();
                Value::Map(std::iter::from_fn(|| items.next().zip(items.next())).collect())
            }
            Event::Scalar(text, ..) => Value::from(text),
            Event::Alias(_) => return Err(Error::Alias),
            Event::DocumentEnd | Event::StreamEnd => {
                return Ok(open.into_iter().flatten().next().unwrap_or(Value::Nil));
            }
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            parent.push(value);
        }
    }
}

/// The kernels of one metadata map. They all get the place `span`.
pub(crate) fn image(tree: &Value, span: Span) -> Result<Image, Error> {
    let routines =
        list(tree, KERNELS)?.iter().map(|kernel| routine(kernel, span)).collect::<Result<_, _>>()?;
    Ok(Image { routines, ..Image::new(tree[TARGET].as_str().and_then(gpu_of), Format::MachineCode) })
}

fn routine(kernel: &Value, span: Span) -> Result<Routine, Error> {
    let arguments = list(kernel, ".args")?;
    if arguments.len() > limits::PARAMETERS {
        return Err(Error::TooManyArguments);
    }
    Ok(Routine {
        symbol: kernel[".name"].as_str().ok_or(Error::Invalid(".name"))?.to_owned(),
        span,
        size: size(kernel, ".kernarg_segment_size").ok(),
        align: size(kernel, ".kernarg_segment_align").ok().and_then(|align| Align::new(align.bytes())),
        arguments: arguments.iter().map(argument).collect::<Result<_, _>>()?,
        ..Routine::default()
    })
}

fn argument(argument: &Value) -> Result<Argument, Error> {
    Ok(Argument {
        name: argument[".name"].as_str().map(str::to_owned),
        span: Span::NOWHERE,
        offset: Some(size(argument, ".offset")?),
        size: size(argument, ".size")?,
        align: None,
        kind: argument[".value_kind"].as_str().unwrap_or_default().to_owned(),
        declared_type: None,
    })
}

fn size(map: &Value, key: &'static str) -> Result<Size, Error> {
    let bytes = map[key].as_u64().or_else(|| parse_integer(map[key].as_str()?));
    bytes.filter(|&bytes| bytes <= limits::OBJECT_BYTES).map(Size::from_bytes).ok_or(Error::Invalid(key))
}

/// Empty if the key is missing, or has no value.
fn list<'a>(map: &'a Value, key: &'static str) -> Result<&'a [Value], Error> {
    match &map[key] {
        Value::Array(items) => Ok(items),
        value if value.is_nil() || matches!(value.as_str(), Some("" | "~")) => Ok(&[]),
        _ => Err(Error::Invalid(key)),
    }
}
