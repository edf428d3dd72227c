//! Reads a function up to its body: `define`, `declare` or a bare signature.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::lexer::{Cursor, Kind, Token, unquote};
use super::types::{self, Form, Resolver, Syntax};
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::base::units::Align;
use crate::model::ir::{Extend, Origin, Param, Passing, Signature, Ty, Type};

pub(super) struct Header<'a> {
    pub signature: Signature,
    /// Every parameter, also those past the end of a partial signature.
    pub written: Vec<Written<'a>>,
    pub groups: Vec<&'a str>,
    /// Where the body starts, after its brace.
    pub body: Option<usize>,
    /// Errors that leave part of the signature readable.
    pub errors: Vec<Diagnostic>,
}

pub(super) struct Written<'a> {
    pub name: Option<Token<'a>>,
    pub span: Span,
    pub type_span: Span,
    pub ty: Option<Ty>,
}

const KERNEL_CONVENTIONS: [&str; 4] = ["ptx_kernel", "amdgpu_kernel", "spir_kernel", "kernel"];
const KERNEL_CONVENTION_NUMBERS: [u32; 3] = [71, 76, 91];
/// These take their arguments by rules that are not modelled.
const SHADER_CONVENTIONS: [&str; 10] = [
    "amdgpu_vs",
    "amdgpu_gs",
    "amdgpu_ps",
    "amdgpu_cs",
    "amdgpu_hs",
    "amdgpu_ls",
    "amdgpu_es",
    "amdgpu_gfx",
    "amdgpu_cs_chain",
    "amdgpu_cs_chain_preserve",
];

/// Attributes that change nothing here. An unlisted word is more likely a typo, such as `byvall`, or a name.
const INERT: &str = "noundef nonnull nocapture captures readonly readnone writeonly writable dereferenceable \
    dereferenceable_or_null nofree returned immarg nest swiftself swifterror swiftasync allocalign allocptr \
    nofpclass range initializes dead_on_unwind dead_on_return noext elementtype inalloca preallocated \
    nodivergencesource noescape nofreeobj";
const BEFORE_RESULT: &str = "define declare external linkonce linkonce_odr weak weak_odr extern_weak common \
    available_externally appending dso_local dso_preemptable default hidden protected dllimport dllexport ccc \
    fastcc coldcc tailcc swiftcc swifttailcc ptx_device spir_func preserve_mostcc preserve_allcc preserve_nonecc";

static INERT_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| INERT.split(' ').collect());
static WORDS_BEFORE_RESULT: LazyLock<FxHashSet<&str>> = LazyLock::new(|| BEFORE_RESULT.split(' ').collect());

#[derive(Default)]
struct Attributes<'a> {
    extend: Extend,
    align: Option<Align>,
    stack_align: Option<Align>,
    in_reg: bool,
    no_alias: bool,
    grid_constant: bool,
    /// `byval`, `byref` or `sret`, with its type if it has one.
    indirect: Option<(Token<'a>, Option<Syntax<'a>>)>,
}

impl<'a> Attributes<'a> {
    /// Takes one attribute, if one is next.
    fn take(&mut self, cursor: &mut Cursor<'a>) -> Fallible<bool> {
        let token = cursor.next;
        match token.text {
            "signext" => self.extend = Extend::Sign,
            "zeroext" => self.extend = Extend::Zero,
            "inreg" => self.in_reg = true,
            "noalias" => self.no_alias = true,
            "align" | "alignstack" | "byval" | "byref" | "sret" => {}
            _ if token.kind == Kind::Text => self.grid_constant |= token.text == "\"nvvm.grid_constant\"",
            word if token.kind == Kind::Word && INERT_WORDS.contains(word) => {}
            _ => return Ok(false),
        }
        cursor.take();
        match token.text {
            "align" => self.align = Some(alignment(cursor)?),
            "alignstack" => self.stack_align = Some(alignment(cursor)?),
            "byval" | "byref" | "sret" => {
                let ty = cursor.eat("(").then(|| types::parse(cursor, 0)).transpose()?;
                ty.as_ref().map_or(Ok(()), |_| cursor.expect(")"))?;
                self.indirect = Some((token, ty));
            }
            _ if cursor.eat("=") => _ = cursor.take(),
            "captures"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "nofpclass"
            | "range"
            | "initializes"
            | "elementtype"
            | "inalloca"
            | "preallocated"
            | "dead_on_return" => cursor.skip_parentheses(),
            _ => {}
        }
        Ok(true)
    }

    fn apply(self, syntax: &Syntax<'a>, origin: Origin, resolver: &mut Resolver<'a>) -> Fallible<Param> {
        let Self { extend, align, stack_align, in_reg, no_alias, grid_constant, indirect } = self;
        let ty = resolver.resolve(syntax)?;
        let pointee = match &syntax.form {
            Form::TypedPointer(_, pointee) => Some(&**pointee),
            _ => None,
        };
        let passing = match &indirect {
            None => Passing::Direct,
            Some((word, _)) if !matches!(resolver.types[ty], Type::Pointer(_)) => {
                return fail(Code::Syntax, word.span, format!("`{}` applies only to pointers", word.text));
            }
            Some((word, own)) => match (word.text, own.as_ref().or(pointee).map(|ty| resolver.resolve(ty))) {
                ("sret", ty) => Passing::StructReturn(ty.and_then(Result::ok)),
                ("byval", Some(ty)) => Passing::ByVal(ty?),
                (_, Some(ty)) => Passing::ByRef(ty?),
                (word_text, None) => {
                    return fail(
                        Code::Syntax,
                        word.span,
                        format!("`{word_text}` needs a type: `{word_text}(T)`"),
                    );
                }
            },
        };
        let pointee = pointee.and_then(|pointee| resolver.resolve(pointee).ok());
        let plain = Param::new(ty, syntax.span, origin);
        Ok(Param { passing, extend, align, stack_align, in_reg, no_alias, grid_constant, pointee, ..plain })
    }
}

fn alignment(cursor: &mut Cursor<'_>) -> Fallible<Align> {
    let parenthesized = cursor.eat("(");
    let align = Align::new(cursor.number("an alignment")?);
    let align = align
        .map_or_else(|| fail(Code::Syntax, cursor.last, "an alignment is a power of two, up to 2^32"), Ok)?;
    if parenthesized {
        cursor.expect(")")?;
    }
    Ok(align)
}

/// None for an intrinsic, which has no ABI.
pub(super) fn parse<'a>(mut cursor: Cursor<'a>, resolver: &mut Resolver<'a>) -> Fallible<Option<Header<'a>>> {
    let is_definition = cursor.is("define");
    let (written, groups, body, errors) = Default::default();
    let mut header = Header { signature: Signature::default(), written, groups, body, errors };
    let attributes = header.before_result(&mut cursor)?;
    let result = types::parse(&mut cursor, 0)?;
    let Some(name) = cursor.eat_kind(Kind::Global).or_else(|| cursor.eat_kind(Kind::Word)) else {
        return cursor.unexpected("the function's name");
    };
    if name.text.starts_with("@llvm.") {
        return Ok(None);
    }
    (header.signature.symbol, header.signature.span) = (name.name().into_owned(), name.span);
    if !matches!(result.form, Form::Void) {
        header.signature.result = Some(attributes.apply(&result, Origin::Result, resolver)?);
    }
    cursor.expect("(")?;
    while !cursor.eat(")") {
        if !header.written.is_empty() && !cursor.eat(",") {
            return cursor.unexpected("`,` or `)`");
        }
        if cursor.eat("...") {
            header.variadic_tail(&mut cursor, resolver)?;
        } else {
            header.parameter(&mut cursor, resolver)?;
        }
    }
    header.after_parameters(&mut cursor, is_definition);
    Ok(Some(header))
}

impl<'a> Header<'a> {
    fn before_result(&mut self, cursor: &mut Cursor<'a>) -> Fallible<Attributes<'a>> {
        let mut attributes = Attributes::default();
        while !types::starts_type(&cursor.next) {
            if attributes.take(cursor)? {
                continue;
            }
            match cursor.next.text {
                "internal" | "private" => self.signature.is_local = true,
                word if KERNEL_CONVENTIONS.contains(&word) => self.signature.is_kernel = true,
                word if SHADER_CONVENTIONS.contains(&word) => {
                    return fail(
                        Code::Unsupported,
                        cursor.next.span,
                        "graphics calling conventions are not modelled",
                    );
                }
                word if word.starts_with("cc") && word != "ccc" => {
                    if word == "cc" {
                        cursor.take();
                    }
                    let number = cursor.next.text.trim_start_matches("cc").parse();
                    self.signature.is_kernel =
                        number.is_ok_and(|number| KERNEL_CONVENTION_NUMBERS.contains(&number));
                }
                word if WORDS_BEFORE_RESULT.contains(word) || cursor.next.kind == Kind::Metadata => {}
                _ => return cursor.unexpected("a result type, such as `void`"),
            }
            cursor.take();
        }
        Ok(attributes)
    }

    fn parameter(&mut self, cursor: &mut Cursor<'a>, resolver: &mut Resolver<'a>) -> Fallible<()> {
        let index = self.written.len();
        if index >= limits::PARAMETERS {
            return fail(
                Code::Limit,
                cursor.next.span,
                limits::exceeded("the number of parameters", limits::PARAMETERS),
            );
        }
        let syntax = types::parse(cursor, 0)?;
        let mut attributes = Attributes::default();
        while attributes.take(cursor)? {}
        let type_span = match &attributes.indirect {
            Some((word, Some(ty))) if word.text != "sret" => ty.span,
            _ => syntax.span,
        };
        let name = cursor.eat_kind(Kind::Local).or_else(|| cursor.eat_kind(Kind::Word));
        if let Some(word) = name.filter(|name| name.kind == Kind::Word && !cursor.is(",") && !cursor.is(")"))
            && !cursor.at_end()
        {
            return fail(
                Code::Syntax,
                word.span,
                format!("`{}` is not a parameter attribute", excerpt(word.text)),
            );
        }
        let span = syntax.span.to(cursor.last);
        let param = attributes.apply(&syntax, Origin::Param { index, offset: 0 }, resolver);
        self.written.push(Written { name, span, type_span, ty: param.as_ref().ok().map(Param::value_type) });
        match param {
            Ok(param) if !self.signature.is_partial => {
                self.signature.params.push(Param { span, type_span: Some(syntax.span), ..param })
            }
            Ok(_) => {}
            Err(error) => {
                self.signature.is_partial = true;
                self.errors.push(*error);
            }
        }
        Ok(())
    }

    /// Beyond LLVM's syntax, types after `...` stand for one call's extra arguments.
    fn variadic_tail(&mut self, cursor: &mut Cursor<'a>, resolver: &mut Resolver<'a>) -> Fallible<()> {
        let mut extra = Vec::new();
        while cursor.eat(",") {
            extra.push(resolver.resolve(&types::parse(cursor, 0)?)?);
        }
        self.signature.variadic = Some(extra);
        if cursor.is(")") { Ok(()) } else { cursor.unexpected("`)`") }
    }

    fn after_parameters(&mut self, cursor: &mut Cursor<'a>, is_definition: bool) {
        while !cursor.at_end() {
            match cursor.next.kind {
                Kind::Group => self.groups.push(cursor.take().text),
                Kind::Text => string_attribute(cursor, &mut self.signature.attributes),
                _ if cursor.is("{") => {
                    self.body = is_definition.then_some(cursor.next.span.end as usize);
                    return;
                }
                _ => _ = cursor.take(),
            }
        }
    }
}

/// Takes `"key"` or `"key"="value"`, and keeps it if a back end reads it.
pub(super) fn string_attribute(cursor: &mut Cursor<'_>, kept: &mut Vec<(String, String)>) {
    let key = unquote(cursor.take().text);
    let value = if cursor.eat("=") { cursor.take().text } else { "" };
    if key.starts_with("amdgpu-") || key == "enqueued-block" {
        kept.push((key.into_owned(), unquote(value).into_owned()));
    }
}
