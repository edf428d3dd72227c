//! Reads a function up to its body: `define`, `declare` or a bare signature (LangRef, "Functions").
//!
//! Beyond LLVM's syntax, names need no sigil, and types after `...` stand for one call's extra arguments. A
//! parameter whose type is unknown ends the signature there, but is still listed, as are those after it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::attributes::{self, Attributes};
use super::lexer::{Cursor, Token, TokenKind};
use super::types::{self, Form, Resolver, TypeSyntax};
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::model::ir::{Origin, Param, Signature, Ty};

#[derive(Default)]
pub(super) struct Header<'a> {
    pub signature: Signature,
    /// Every parameter, also those past the end of a partial signature.
    pub parameters: Vec<Parameter<'a>>,
    /// As `#0`.
    pub attribute_groups: Vec<&'a str>,
    /// From after its opening brace to the next item.
    pub body: Option<Range<usize>>,
    /// Errors that leave part of the signature readable.
    pub errors: Vec<Diagnostic>,
    is_nvptx: bool,
}

pub(super) struct Parameter<'a> {
    pub name: Option<Token<'a>>,
    pub span: Span,
    /// The type of the bytes that travel, which for `byval` is not the pointer's. None if it is unknown.
    pub ty: Option<Ty>,
    pub type_span: Span,
}

const KERNEL_CONVENTIONS: [&str; 4] = ["ptx_kernel", "amdgpu_kernel", "spir_kernel", "kernel"];
/// `PTX_Kernel`, `SPIR_KERNEL` and `AMDGPU_KERNEL` in LLVM's `CallingConv.h`.
const KERNEL_CONVENTION_NUMBERS: [u32; 3] = [71, 76, 91];
/// What follows `amdgpu_` in the conventions that take their arguments by rules that are not modelled.
const SHADER_STAGES: [&str; 10] =
    ["vs", "gs", "ps", "cs", "hs", "ls", "es", "gfx", "cs_chain", "cs_chain_preserve"];

/// Linkages, visibilities and conventions that change nothing here.
static IGNORED_BEFORE_RESULT: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "define declare external linkonce linkonce_odr weak weak_odr extern_weak common available_externally appending \
     dso_local dso_preemptable default hidden protected dllimport dllexport ccc fastcc coldcc tailcc swiftcc \
     swifttailcc ptx_device spir_func preserve_mostcc preserve_allcc preserve_nonecc"
        .split(' ')
        .collect()
});

/// None for an intrinsic, which has no ABI.
pub(super) fn parse<'a>(
    item: Range<usize>,
    is_nvptx: bool,
    resolver: &mut Resolver<'a>,
) -> Fallible<Option<Header<'a>>> {
    let cursor = &mut Cursor::new(resolver.text, item.clone());
    let is_definition = cursor.is("define");
    let mut header = Header { is_nvptx, ..Header::default() };
    let result_attributes = header.read_before_result(cursor)?;
    let result = header.read_passed_type(cursor)?;
    let Some(name) = cursor.eat_name(TokenKind::Global) else {
        return cursor.unexpected("the function's name");
    };
    if name.text.starts_with("@llvm.") {
        return Ok(None);
    }
    header.signature.symbol = name.name().into_owned();
    header.signature.span = name.span;
    if !matches!(result.form, Form::Void) {
        header.signature.result = Some(result_attributes.apply(&result, Origin::Result, resolver)?);
    }
    cursor.expect("(")?;
    while !cursor.eat(")") {
        if !header.parameters.is_empty() && !cursor.eat(",") {
            return cursor.unexpected("`,` or `)`");
        }
        if cursor.eat("...") {
            header.read_variadic_tail(cursor, resolver)?;
        } else {
            header.read_parameter(cursor, resolver)?;
        }
    }
    header.read_function_attributes(cursor);
    if is_definition && cursor.is("{") {
        header.body = Some(cursor.next.span.end as usize..item.end);
    }
    Ok(Some(header))
}

impl<'a> Header<'a> {
    /// Each parameter's name in the body. An unnamed one has the number after the last numbered one.
    pub fn local_names(&self) -> Vec<Cow<'a, str>> {
        let mut next_number = 0u64;
        let mut names = Vec::with_capacity(self.parameters.len());
        for parameter in &self.parameters {
            let name = parameter.name.map_or_else(|| next_number.to_string().into(), |name| name.name());
            if let Ok(number) = name.parse::<u32>() {
                next_number = u64::from(number) + 1;
            }
            names.push(name);
        }
        names
    }

    /// Returns the result's attributes.
    fn read_before_result(&mut self, cursor: &mut Cursor<'a>) -> Fallible<Attributes<'a>> {
        let mut attributes = Attributes::default();
        while !types::starts_type(&cursor.next) {
            if attributes.read_one(cursor)? {
                continue;
            }
            match cursor.next.text {
                "internal" | "private" => self.signature.is_local = true,
                word if KERNEL_CONVENTIONS.contains(&word) => self.signature.is_kernel = true,
                word if word.strip_prefix("amdgpu_").is_some_and(|stage| SHADER_STAGES.contains(&stage)) => {
                    return fail(
                        Code::Unsupported,
                        cursor.next.span,
                        "graphics calling conventions are not modelled",
                    );
                }
                word if IGNORED_BEFORE_RESULT.contains(word) || cursor.next.kind == TokenKind::Metadata => {}
                // `cc 71` or `cc71`.
                word if word.starts_with("cc") => {
                    cursor.eat("cc");
                    let number = cursor.next.text.trim_start_matches("cc").parse();
                    self.signature.is_kernel =
                        number.is_ok_and(|number| KERNEL_CONVENTION_NUMBERS.contains(&number));
                }
                _ => return cursor.unexpected("a result type, such as `void`"),
            }
            cursor.advance();
        }
        Ok(attributes)
    }

    /// A byte type is passed as the integer of its width, except a narrow one on NVPTX. Measured with clang 23: a
    /// kernel declares that as `.b64`, and a device function by no rule that is modelled.
    fn read_passed_type(&mut self, cursor: &mut Cursor<'a>) -> Fallible<TypeSyntax<'a>> {
        let syntax = types::parse(cursor)?;
        if !self.is_nvptx || !matches!(syntax.form, Form::Byte(..64)) {
            return Ok(syntax);
        }
        if !self.signature.is_kernel {
            return fail(
                Code::Unsupported,
                syntax.span,
                "how NVPTX passes a narrow byte type is not modelled",
            );
        }
        Ok(TypeSyntax { form: Form::Byte(64), ..syntax })
    }

    fn read_parameter(&mut self, cursor: &mut Cursor<'a>, resolver: &mut Resolver<'a>) -> Fallible<()> {
        let index = self.parameters.len();
        if index >= limits::PARAMETERS {
            return fail(
                Code::Limit,
                cursor.next.span,
                limits::exceeded("the number of parameters", limits::PARAMETERS),
            );
        }
        let syntax = self.read_passed_type(cursor)?;
        let mut attributes = Attributes::default();
        while attributes.read_one(cursor)? {}
        let type_span = attributes.value_type_span().unwrap_or(syntax.span);
        let name = cursor.eat_name(TokenKind::Local);
        let is_ended = cursor.is(",") || cursor.is(")") || cursor.at_end();
        if let Some(word) = name.filter(|name| name.kind == TokenKind::Word && !is_ended) {
            return fail(
                Code::Syntax,
                word.span,
                format!("`{}` is not a parameter attribute", excerpt(word.text)),
            );
        }
        let span = syntax.span.to(cursor.previous_span);
        let param = attributes.apply(&syntax, Origin::Param { index, offset: 0 }, resolver);
        self.parameters.push(Parameter {
            name,
            span,
            type_span,
            ty: param.as_ref().ok().map(Param::value_type),
        });
        match param {
            Ok(_) if self.signature.is_partial => {}
            Ok(param) => self.signature.params.push(Param { span, type_span: Some(syntax.span), ..param }),
            Err(error) => {
                self.signature.is_partial = true;
                self.errors.push(*error);
            }
        }
        Ok(())
    }

    fn read_variadic_tail(&mut self, cursor: &mut Cursor<'a>, resolver: &mut Resolver<'a>) -> Fallible<()> {
        let mut extra = Vec::new();
        while cursor.eat(",") {
            extra.push(resolver.read(cursor)?);
        }
        self.signature.variadic = Some(extra);
        if cursor.is(")") { Ok(()) } else { cursor.unexpected("`)`") }
    }

    /// Stops at the body.
    fn read_function_attributes(&mut self, cursor: &mut Cursor<'a>) {
        while !cursor.at_end() && !cursor.is("{") {
            match cursor.next.kind {
                TokenKind::AttributeGroup => self.attribute_groups.push(cursor.advance().text),
                TokenKind::String => self.signature.attributes.extend(attributes::function_attribute(cursor)),
                _ => _ = cursor.advance(),
            }
        }
    }
}
