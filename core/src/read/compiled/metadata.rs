//! AMDGPU code object metadata: YAML in assembly or from `llvm-readelf --notes`, or a decoded note.

use rmpv::Value;
use yaml_rust2::parser::{Event, Parser};

use super::{Argument, Compiled, Image, Routine};
use crate::base::diagnostics::{Code, Fallible, Span, fail};
use crate::base::limits;

const KERNELS: &str = "amdhsa.kernels";

pub(super) fn parse(text: &str) -> Fallible<Compiled> {
    let mut images = Vec::new();
    let mut done = 0;
    while let Some(found) = text[done..].find("amdhsa.kernels:").map(|at| done + at) {
        // The block is the lines from this one on that are indented further, or are more of its keys.
        let start = text[..found].rfind('\n').map_or(0, |at| at + 1).max(done);
        let belongs = |line: &&str| {
            line.trim().is_empty()
                || line.trim_start().starts_with("amdhsa.")
                || line.starts_with([' ', '-'])
                    && !line.trim_start().starts_with("...")
                    && !line.starts_with("---")
        };
        let block: String = text[found..].split_inclusive('\n').take_while(belongs).collect();
        done = found + block.len();
        let span = Span::new(found..found + KERNELS.len());
        let indent = " ".repeat(text[start..found].chars().filter(|c| c.is_whitespace()).count());
        let tree = read_yaml(&(indent + &block.replace('\u{a0}', " ")))
            .or_else(|message| fail(Code::Syntax, span, message))?;
        let mut image = image(&tree).or_else(|message| fail(Code::Syntax, span, message))?;
        for routine in &mut image.routines {
            routine.span = span;
            routine.arguments.iter_mut().for_each(|argument| argument.span = Span::NOWHERE);
        }
        images.push(image);
    }
    if images.is_empty() {
        return fail(
            Code::Syntax,
            Span::NOWHERE,
            "there is no `amdhsa.kernels:` list; code objects before version 3 are not read",
        );
    }
    Ok(Compiled { images, diagnostics: Vec::new() })
}

/// Builds the tree from events, so that depth is bounded and aliases cannot multiply it.
fn read_yaml(text: &str) -> Result<Value, String> {
    let mut parser = Parser::new_from_str(text);
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    loop {
        let (event, _) =
            parser.next_token().map_err(|error| format!("the metadata is not valid YAML: {error}"))?;
        let value = match event {
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() > limits::NESTING => {
                return Err(limits::too_deep("the metadata"));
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
            Event::Alias(_) => Value::Nil,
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

/// The kernels of one metadata map.
pub(crate) fn image(tree: &Value) -> Result<Image, String> {
    let number = |value: &Value| {
        value.as_u64().or_else(|| value.as_str()?.parse().ok()).filter(|&bytes| bytes <= limits::OBJECT_BYTES)
    };
    let argument = |own: &Value| {
        let required = |key| number(&own[key]).ok_or_else(|| format!("an argument has no valid `{key}`"));
        let (name, kind) = (
            own[".name"].as_str().map(str::to_owned),
            own[".value_kind"].as_str().unwrap_or_default().to_owned(),
        );
        Ok(Argument {
            name,
            offset: Some(required(".offset")?),
            size: required(".size")?,
            kind,
            ..Argument::default()
        })
    };
    let routine = |own: &Value| {
        Ok(Routine {
            symbol: own[".name"].as_str().ok_or("a kernel has no `.name`")?.to_owned(),
            size: number(&own[".kernarg_segment_size"]),
            align: number(&own[".kernarg_segment_align"]),
            arguments: list(&own[".args"])
                .iter()
                .take(limits::PARAMETERS)
                .map(argument)
                .collect::<Result<_, String>>()?,
            ..Routine::default()
        })
    };
    let target = tree["amdhsa.target"].as_str().and_then(|target| target.split_once("gfx"));
    let gpu =
        target.map(|(_, rest)| format!("gfx{}", rest.split(':').next().unwrap_or(rest))).unwrap_or_default();
    Ok(Image {
        gpu,
        is_ptx: false,
        routines: list(&tree[KERNELS]).iter().map(routine).collect::<Result<_, String>>()?,
    })
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
