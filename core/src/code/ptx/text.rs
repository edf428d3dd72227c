//! Cuts PTX text into instructions (PTX ISA, "Source Format" and "Statements").

use crate::code::{lines, split_word};
use crate::read::compiled::ptx::scalar_bytes;

/// A copy of a text in which every byte keeps its position, and which has no comments and only plain names.
pub(super) struct PlainText(pub String);

impl PlainText {
    pub fn of(original: &str) -> Self {
        let text = without_comments(original);
        let mut plain = String::with_capacity(text.len());
        let mut demangled: Option<&str> = None;
        for (position, line) in lines(&text) {
            plain.extend(std::iter::repeat_n('\n', position - plain.len()));
            if line.contains(".entry ") || line.contains(".func ") {
                demangled = demangled_name(line);
            }
            match demangled {
                Some(name) if line.contains(name) => plain += &line.replace(name, &"_".repeat(name.len())),
                _ => plain += line,
            }
        }
        Self(plain)
    }
}

/// Compiler Explorer demangles in place, so a header can read `.entry step(Params)(`, and a load
/// `[step(Params)_param_0+8]`.
fn demangled_name(header: &str) -> Option<&str> {
    let (_, mut name) = header.split_once(".entry ").or_else(|| header.split_once(".func "))?;
    name = name.trim_start();
    if name.starts_with("(.") {
        name = name.split_once(')')?.1.trim_start();
    }
    let name = name.strip_suffix('(').or_else(|| name.strip_suffix("()"))?;
    (name.contains('(') && !name.contains(".param")).then_some(name)
}

/// Strings go too. Each byte of either becomes a space.
fn without_comments(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = memchr::memchr2(b'/', b'"', rest.as_bytes()) {
        plain += &rest[..start];
        rest = &rest[start..];
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |end| end + 4)
        } else if let Some(string) = rest.strip_prefix('"') {
            string.find(['"', '\n']).map_or(rest.len(), |end| end + 2)
        } else {
            1
        };
        plain.extend(rest[..length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        rest = &rest[length..];
    }
    plain + rest
}

pub(super) struct Instruction<'a> {
    pub position: usize,
    /// With its qualifiers: `ld.param.v2.f32`.
    pub opcode: &'a str,
    pub operands: &'a str,
}

impl Instruction<'_> {
    pub fn name(&self) -> &str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    /// How many bytes a load or a store moves.
    pub fn bytes(&self) -> Option<u64> {
        let lanes = self.opcode.split('.').find_map(|part| part.strip_prefix('v')?.parse::<u8>().ok());
        Some(self.opcode.split('.').find_map(scalar_bytes)? * u64::from(lanes.unwrap_or(1)))
    }
}

pub(super) struct Block<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// Its closing brace is there.
    pub is_closed: bool,
}

/// The body of the function whose parameters end at `header_end`. None if it is only declared.
pub(super) fn body(text: &str, header_end: usize) -> Option<Block<'_>> {
    let (attributes, _) = text.get(header_end..)?.split_once('{')?;
    let is_declaration = attributes.matches(';').count() > attributes.matches(".pragma").count();
    (!is_declaration).then(|| instructions(text, header_end + attributes.len() + 1))
}

/// From `start` to the brace that closes the block which it lies in.
pub(super) fn instructions(text: &str, start: usize) -> Block<'_> {
    let mut instructions = Vec::new();
    let mut depth = 0_usize;
    let mut rest = &text[start..];
    loop {
        rest = rest.trim_start();
        let after_word = rest.trim_start_matches(is_in_word);
        let length = match rest.as_bytes().first() {
            None => return Block { instructions, is_closed: false },
            Some(b'}') if depth == 0 => return Block { instructions, is_closed: true },
            Some(b'}') => {
                depth -= 1;
                1
            }
            Some(b'{') => {
                depth += 1;
                1
            }
            // `.loc` and its like end with their line.
            Some(b'.') => rest.find([';', '\n']).map_or(rest.len(), |end| end + 1),
            _ if after_word.starts_with(':') => rest.len() - after_word.len() + 1,
            _ => {
                let end = rest.find(';');
                let mut statement = &rest[..end.unwrap_or(rest.len())];
                if statement.starts_with('@') {
                    statement = split_word(statement).1;
                }
                let operands =
                    statement.trim_start_matches(|next| is_in_word(next) || matches!(next, '.' | ':'));
                let opcode = &statement[..statement.len() - operands.len()];
                instructions.push(Instruction { position: text.len() - rest.len(), opcode, operands });
                end.map_or(rest.len(), |end| end + 1)
            }
        };
        rest = &rest[length..];
    }
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$' | '%')
}

/// The names and numbers in a text.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character)).filter(|word| !word.is_empty())
}
