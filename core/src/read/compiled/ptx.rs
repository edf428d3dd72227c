//! The variables and the `.entry` and `.func` headers of PTX text (PTX ISA, "Kernel and Function Directives").
//!
//! It gives an image for each module, since a dump of a fatbin holds one after another. Bodies are passed over.
//! A header that cannot be read gets a diagnostic, and costs no other.

use logos::Logos;

use super::{Argument, Compiled, Format, Image, Routine, parse_integer};
use crate::base::diagnostics::{Code, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::base::units::{Align, Size};

/// Any other character comes out of the lexer as an error, which serves as its token.
#[derive(Logos, Clone, Copy)]
#[logos(skip r"[\s\u{feff}\u{200b}]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
enum Token {
    #[regex(r"\.?[a-zA-Z0-9_$%]+(::[a-z]+)?")]
    Word,
    #[regex(r#""[^"\n]*""#)]
    String,
}

struct Parser<'a> {
    lexer: logos::Lexer<'a, Token>,
    /// Empty at the end.
    next: &'a str,
    next_span: Span,
    previous_span: Span,
}

pub(crate) fn parse(text: &str) -> Compiled {
    let mut parser = Parser {
        lexer: Token::lexer(text),
        next: "",
        next_span: Span::default(),
        previous_span: Span::default(),
    };
    let mut compiled = Compiled::default();
    let mut image = Image::new(None, Format::Ptx);
    let mut open_braces = 0_usize;
    parser.advance();
    while !parser.next.is_empty() {
        let is_exported = [".visible", ".extern", ".weak"].iter().any(|linkage| parser.eat(linkage));
        match parser.advance() {
            ".target" => {
                let next = Image::new(parser.target(), Format::Ptx);
                let finished = std::mem::replace(&mut image, next);
                if !finished.routines.is_empty() {
                    compiled.images.push(finished);
                }
            }
            keyword @ (".entry" | ".func") => match parser.routine(keyword == ".func") {
                Ok(routine) => image.routines.push(Routine { is_internal: !is_exported, ..routine }),
                Err(error) => compiled.diagnostics.push(*error),
            },
            "{" => open_braces += 1,
            "}" => open_braces = open_braces.saturating_sub(1),
            // What is no plain variable, such as a texture reference, has nothing to compare.
            ".const" | ".global" if open_braces == 0 => {
                image.variables.extend(parser.variable().filter(|variable| variable.size > Size::ZERO));
            }
            _ => {}
        }
    }
    compiled.images.push(image);
    compiled
}

/// The directives between `.param` and the name.
struct ParameterType<'a> {
    /// Without its dot, or `pointer`.
    kind: &'a str,
    /// Of one element of an array.
    size: Size,
    align: Align,
}

impl<'a> Parser<'a> {
    /// Returns the token that it passes.
    fn advance(&mut self) -> &'a str {
        let passed = self.next;
        self.next = if self.lexer.next().is_some() { self.lexer.slice() } else { "" };
        self.previous_span = self.next_span;
        self.next_span = Span::new(self.lexer.span());
        passed
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.next == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn unexpected<T>(&self, wanted: &str) -> Fallible<T> {
        let found = if self.next.is_empty() {
            "nothing more".to_owned()
        } else {
            format!("`{}`", excerpt(self.next))
        };
        fail(Code::Syntax, self.next_span, format!("expected {wanted}, found {found}"))
    }

    fn name(&mut self) -> Fallible<&'a str> {
        let is_name =
            self.next.starts_with(|first: char| first.is_ascii_alphabetic() || "_$%".contains(first));
        if is_name { Ok(self.advance()) } else { self.unexpected("a name") }
    }

    fn number(&mut self) -> Fallible<u64> {
        let Some(number) = parse_integer(self.next.strip_suffix('U').unwrap_or(self.next)) else {
            return self.unexpected("a number");
        };
        self.advance();
        Ok(number)
    }

    /// The GPU in a list such as `sm_90, debug`.
    fn target(&mut self) -> Option<String> {
        let mut gpu = None;
        loop {
            let word = self.advance();
            if word.starts_with("sm_") || word.starts_with("compute_") {
                gpu = Some(word.replace("compute_", "sm_"));
            }
            if !self.eat(",") {
                return gpu;
            }
        }
    }

    /// `.attribute(.managed)` or `.attribute(.unified(0xAB, 0xCD))`.
    fn skip_attribute(&mut self) {
        if self.eat(".attribute") {
            while !matches!(self.advance(), ")" | "") {}
            self.eat(")");
        }
    }

    fn variable(&mut self) -> Option<Argument> {
        let start = self.previous_span;
        self.skip_attribute();
        self.declaration(start).ok()
    }

    fn routine(&mut self, is_device: bool) -> Fallible<Routine> {
        self.skip_attribute();
        let result = self.parameter_list()?.into_iter().next();
        let symbol = self.name()?.to_owned();
        let span = self.previous_span;
        Ok(Routine {
            symbol,
            span,
            is_device,
            arguments: self.parameter_list()?,
            result,
            ..Routine::default()
        })
    }

    fn parameter_list(&mut self) -> Fallible<Vec<Argument>> {
        let mut arguments = Vec::new();
        if !self.eat("(") {
            return Ok(arguments);
        }
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return self.unexpected("`,` or `)`");
            }
            if arguments.len() >= limits::PARAMETERS {
                let message = limits::exceeded("the number of parameters", limits::PARAMETERS);
                return fail(Code::Limit, self.next_span, message);
            }
            arguments.push(self.parameter()?);
        }
        Ok(arguments)
    }

    fn parameter(&mut self) -> Fallible<Argument> {
        let start = self.next_span;
        if !self.eat(".param") && !self.eat(".reg") {
            return self.unexpected("`.param`");
        }
        self.declaration(start)
    }

    /// What follows the state space.
    fn declaration(&mut self, start: Span) -> Fallible<Argument> {
        let ParameterType { kind: element, mut size, align } = self.parameter_type()?;
        let mut kind = element.to_owned();
        let name = self.name()?;
        while self.eat("[") {
            kind = Argument::array_kind(element);
            size = size * if self.next == "]" { 0 } else { self.number()? };
            if !self.eat("]") {
                return self.unexpected("`]`");
            }
        }
        if size.bytes() > limits::OBJECT_BYTES {
            return fail(Code::Limit, self.previous_span, limits::too_large());
        }
        // A compiler's names say no more than the position does.
        let is_generated = name.contains("_param_") || name.starts_with("func_retval");
        Ok(Argument {
            name: (!is_generated).then(|| name.to_owned()),
            span: start.to(self.previous_span),
            offset: None,
            size,
            align: Some(align),
            kind,
            declared_type: None,
        })
    }

    fn parameter_type(&mut self) -> Fallible<ParameterType<'a>> {
        let mut scalar = None;
        let mut lanes = 1;
        let mut stated_align = Align::ONE;
        let mut is_pointer = false;
        while self.next.starts_with('.') {
            match self.advance() {
                ".ptr" => is_pointer = true,
                // What follows `.ptr` describes the pointee.
                ".align" if is_pointer => _ = self.number()?,
                _ if is_pointer => {}
                ".align" => match Align::new(self.number()?) {
                    Some(align) => stated_align = align,
                    None => return fail(Code::Syntax, self.previous_span, "an alignment is a power of two"),
                },
                ".v2" => lanes = 2,
                ".v4" => lanes = 4,
                // Measured with ptxas 12.9: a reference takes no bytes, yet aligns what follows it to 4.
                word @ (".texref" | ".samplerref" | ".surfref") => {
                    return Ok(ParameterType { kind: &word[1..], size: Size::ZERO, align: Align::DWORD });
                }
                word => match scalar_bytes(&word[1..]) {
                    Some(bytes) => scalar = Some((&word[1..], bytes)),
                    None => {
                        let message = format!("`{}` is not a type that ptxas accepts here", excerpt(word));
                        return fail(Code::Syntax, self.previous_span, message);
                    }
                },
            }
        }
        let Some((name, bytes)) = scalar else { return self.unexpected("a type") };
        Ok(ParameterType {
            kind: if is_pointer { "pointer" } else { name },
            size: Size::from_bytes(bytes * lanes),
            align: stated_align.max(Align::covering(bytes * lanes)),
        })
    }
}

pub(crate) fn scalar_bytes(name: &str) -> Option<u64> {
    match name {
        "b8" | "u8" | "s8" | "pred" => Some(1),
        "b16" | "u16" | "s16" | "f16" | "bf16" => Some(2),
        "b32" | "u32" | "s32" | "f32" | "f16x2" | "bf16x2" => Some(4),
        "b64" | "u64" | "s64" | "f64" => Some(8),
        "b128" => Some(16),
        _ => None,
    }
}
