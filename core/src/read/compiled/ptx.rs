//! The `.entry` and `.func` headers of PTX text.

use logos::Logos;

use super::{Argument, Compiled, Image, Routine};
use crate::base::diagnostics::{Code, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::base::units::Align;

#[derive(Logos, Clone, Copy)]
#[logos(skip r"[\s\u{feff}\u{200b}]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
enum Token {
    #[regex(r"\.?[a-zA-Z0-9_$%]+(::[a-z]+)?")]
    Word,
    #[regex(r#""[^"\n]*""#)]
    Text,
}

struct Reader<'a> {
    lexer: logos::Lexer<'a, Token>,
    next: &'a str,
    span: Span,
    last: Span,
}

pub(crate) fn parse(text: &str) -> Compiled {
    let mut reader =
        Reader { lexer: Token::lexer(text), next: "", span: Span::default(), last: Span::default() };
    let mut compiled = Compiled::default();
    let mut image = Image { is_ptx: true, ..Image::default() };
    reader.take();
    while !reader.next.is_empty() {
        match reader.take() {
            // A dump of a fatbin holds one module after another.
            ".target" => {
                let next = Image {
                    gpu: reader.take().replace("compute_", "sm_"),
                    is_ptx: true,
                    routines: Vec::new(),
                };
                compiled.images.extend(
                    Some(std::mem::replace(&mut image, next)).filter(|done| !done.routines.is_empty()),
                );
            }
            keyword @ (".entry" | ".func") => match reader.routine(keyword == ".func") {
                Ok(routine) => image.routines.push(routine),
                Err(error) => compiled.diagnostics.push(*error),
            },
            _ => {}
        }
    }
    compiled.images.push(image);
    compiled
}

impl<'a> Reader<'a> {
    fn take(&mut self) -> &'a str {
        let is_more = self.lexer.next().is_some();
        self.last = std::mem::replace(&mut self.span, Span::new(self.lexer.span()));
        std::mem::replace(&mut self.next, if is_more { self.lexer.slice() } else { "" })
    }

    fn eat(&mut self, text: &str) -> bool {
        self.next == text && self.take() == text
    }

    fn unexpected<T>(&self, wanted: &str) -> Fallible<T> {
        let found = if self.next.is_empty() {
            "nothing more".to_owned()
        } else {
            format!("`{}`", excerpt(self.next))
        };
        fail(Code::Syntax, self.span, format!("expected {wanted}, found {found}"))
    }

    fn name(&mut self) -> Fallible<&'a str> {
        let is_name = self.next.starts_with(|c: char| c.is_ascii_alphabetic() || "_$%".contains(c));
        if is_name { Ok(self.take()) } else { self.unexpected("a name") }
    }

    fn number(&mut self) -> Fallible<u64> {
        let parsed = self
            .next
            .strip_prefix("0x")
            .map_or_else(|| self.next.parse(), |digits| u64::from_str_radix(digits, 16));
        let number = parsed.or_else(|_| self.unexpected("a number"))?;
        self.take();
        Ok(number)
    }

    fn routine(&mut self, is_device: bool) -> Fallible<Routine> {
        if self.eat(".attribute") {
            while !matches!(self.take(), ")" | "") {}
            self.eat(")");
        }
        let result = self.list()?.into_iter().next();
        let (symbol, span) = (self.name()?.to_owned(), self.last);
        Ok(Routine { symbol, span, is_device, arguments: self.list()?, result, ..Routine::default() })
    }

    fn list(&mut self) -> Fallible<Vec<Argument>> {
        let mut arguments = Vec::new();
        if self.eat("(") {
            while !self.eat(")") {
                if !arguments.is_empty() && !self.eat(",") {
                    return self.unexpected("`,` or `)`");
                }
                if arguments.len() >= limits::PARAMETERS {
                    return fail(
                        Code::Limit,
                        self.span,
                        limits::exceeded("the number of parameters", limits::PARAMETERS),
                    );
                }
                arguments.push(self.argument()?);
            }
        }
        Ok(arguments)
    }

    fn argument(&mut self) -> Fallible<Argument> {
        let start = self.span;
        if !self.eat(".param") && !self.eat(".reg") {
            return self.unexpected("`.param`");
        }
        let (mut kind, mut width, mut lanes, mut align) = ("", None, 1, None);
        while self.next.starts_with('.') {
            match self.take() {
                // After `.ptr` it is the pointee's.
                ".align" if kind == "pointer" => _ = self.number()?,
                ".align" => {
                    align = Some(Align::new(self.number()?).map_or_else(
                        || fail(Code::Syntax, self.last, "an alignment is a power of two"),
                        Ok,
                    )?)
                }
                ".ptr" => kind = "pointer",
                ".v2" => lanes = 2,
                ".v4" => lanes = 4,
                _ if kind == "pointer" => {}
                word => {
                    let bytes = type_size(word).map_or_else(
                        || {
                            fail(
                                Code::Syntax,
                                self.last,
                                format!("`{}` is not a type that ptxas accepts here", excerpt(word)),
                            )
                        },
                        Ok,
                    )?;
                    (kind, width) = (&word[1..], Some(bytes));
                }
            }
        }
        let Some(element) = width.map(|width| width * lanes) else { return self.unexpected("a type") };
        let name = self.name()?;
        let mut size = element;
        while self.eat("[") {
            (kind, size) = ("", size.saturating_mul(if self.next == "]" { 0 } else { self.number()? }));
            if !self.eat("]") {
                return self.unexpected("`]`");
            }
        }
        if size > limits::OBJECT_BYTES {
            return fail(Code::Limit, self.last, limits::too_large());
        }
        // A compiler's own names say no more than the position does.
        let name = Some(name.to_owned())
            .filter(|name| !name.contains("_param_") && !name.starts_with("func_retval"));
        let align = Some(align.map_or(element, |align| align.bytes().max(element)));
        Ok(Argument { name, span: start.to(self.last), offset: None, size, align, kind: kind.to_owned() })
    }
}

fn type_size(word: &str) -> Option<u64> {
    match word.trim_start_matches('.') {
        "b8" | "u8" | "s8" | "pred" => Some(1),
        "b16" | "u16" | "s16" | "f16" | "bf16" => Some(2),
        "b32" | "u32" | "s32" | "f32" | "f16x2" | "bf16x2" => Some(4),
        "b64" | "u64" | "s64" | "f64" => Some(8),
        "b128" => Some(16),
        _ => None,
    }
}
