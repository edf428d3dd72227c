//! The attributes of parameters, results and functions (LangRef, "Parameter Attributes").
//!
//! It keeps those that a back end reads, and passes over the others that LLVM has. Any other word ends the list,
//! since it is more likely a name, or a typo such as `byvall`.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::lexer::{Cursor, Token, TokenKind, unquote};
use super::types::{self, Form, Resolver, TypeSyntax};
use crate::base::diagnostics::{Code, Fallible, Span, fail};
use crate::base::units::Align;
use crate::model::ir::{Extend, Origin, Param, Passing, Type};

static IGNORED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "noundef nonnull nocapture readonly readnone writeonly writable nofree returned immarg nest swiftself swifterror \
     swiftasync allocalign allocptr dead_on_unwind noext nodivergencesource noescape nofreeobj"
        .split(' ')
        .collect()
});

#[derive(Default)]
pub(super) struct Attributes<'a> {
    extend: Extend,
    align: Option<Align>,
    stack_align: Option<Align>,
    in_reg: bool,
    no_alias: bool,
    grid_constant: bool,
    indirect: Option<Indirect<'a>>,
}

/// `byval`, `byref` or `sret`.
struct Indirect<'a> {
    keyword: Token<'a>,
    /// Before LLVM 9 it had none, and meant the pointee.
    ty: Option<TypeSyntax<'a>>,
}

impl<'a> Attributes<'a> {
    /// Takes one attribute, and says whether one was next.
    pub fn read_one(&mut self, cursor: &mut Cursor<'a>) -> Fallible<bool> {
        let token = cursor.next;
        match token.text {
            "signext" => self.extend = Extend::Sign,
            "zeroext" => self.extend = Extend::Zero,
            "inreg" => self.in_reg = true,
            "noalias" => self.no_alias = true,
            "align" | "alignstack" | "byval" | "byref" | "sret" => {
                self.read_with_operand(cursor)?;
                return Ok(true);
            }
            "captures"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "nofpclass"
            | "range"
            | "initializes"
            | "elementtype"
            | "inalloca"
            | "preallocated"
            | "dead_on_return" => {
                cursor.advance();
                cursor.skip_parentheses();
                return Ok(true);
            }
            _ if token.kind == TokenKind::String => {
                self.grid_constant |= token.text == "\"nvvm.grid_constant\""
            }
            word if token.kind == TokenKind::Word && IGNORED.contains(word) => {}
            _ => return Ok(false),
        }
        cursor.advance();
        if cursor.eat("=") {
            cursor.advance();
        }
        Ok(true)
    }

    fn read_with_operand(&mut self, cursor: &mut Cursor<'a>) -> Fallible<()> {
        let keyword = cursor.advance();
        match keyword.text {
            "align" => self.align = Some(alignment(cursor)?),
            "alignstack" => self.stack_align = Some(alignment(cursor)?),
            _ if cursor.eat("(") => {
                self.indirect = Some(Indirect { keyword, ty: Some(types::parse(cursor)?) });
                cursor.expect(")")?;
            }
            _ => self.indirect = Some(Indirect { keyword, ty: None }),
        }
        Ok(())
    }

    /// Where the type of the bytes that travel is written, if an attribute holds it.
    pub fn value_type_span(&self) -> Option<Span> {
        let indirect = self.indirect.as_ref().filter(|indirect| indirect.keyword.text != "sret")?;
        Some(indirect.ty.as_ref()?.span)
    }

    /// The parameter or result that has this type and these attributes.
    pub fn apply(
        self,
        syntax: &TypeSyntax<'a>,
        origin: Origin,
        resolver: &mut Resolver<'a>,
    ) -> Fallible<Param> {
        let ty = resolver.resolve(syntax)?;
        let pointee = match &syntax.form {
            Form::Pointer { pointee, .. } => pointee.as_deref(),
            _ => None,
        };
        let passing = match &self.indirect {
            None => Passing::Direct,
            Some(Indirect { keyword, .. }) if !matches!(resolver.types[ty], Type::Pointer(_)) => {
                return fail(
                    Code::Syntax,
                    keyword.span,
                    format!("`{}` applies only to pointers", keyword.text),
                );
            }
            Some(indirect) => indirect.passing(pointee, resolver)?,
        };
        Ok(Param {
            passing,
            extend: self.extend,
            align: self.align,
            stack_align: self.stack_align,
            in_reg: self.in_reg,
            no_alias: self.no_alias,
            grid_constant: self.grid_constant,
            pointee: pointee.and_then(|pointee| resolver.resolve(pointee).ok()),
            ..Param::new(ty, syntax.span, origin)
        })
    }
}

impl<'a> Indirect<'a> {
    fn passing(&self, pointee: Option<&TypeSyntax<'a>>, resolver: &mut Resolver<'a>) -> Fallible<Passing> {
        let ty = self.ty.as_ref().or(pointee).map(|ty| resolver.resolve(ty));
        match (self.keyword.text, ty) {
            // Only the pointer travels, so its type need not be known.
            ("sret", ty) => Ok(Passing::StructReturn(ty.and_then(Result::ok))),
            ("byval", Some(ty)) => Ok(Passing::ByVal(ty?)),
            (_, Some(ty)) => Ok(Passing::ByRef(ty?)),
            (keyword, None) => {
                fail(Code::Syntax, self.keyword.span, format!("`{keyword}` needs a type: `{keyword}(T)`"))
            }
        }
    }
}

/// `8` or `(8)`.
fn alignment(cursor: &mut Cursor<'_>) -> Fallible<Align> {
    let is_parenthesized = cursor.eat("(");
    let Some(align) = Align::new(cursor.number("an alignment")?) else {
        return fail(Code::Syntax, cursor.previous_span, "an alignment is a power of two, up to 2^32");
    };
    if is_parenthesized {
        cursor.expect(")")?;
    }
    Ok(align)
}

/// Takes `"key"` or `"key"="value"`, and returns it if a back end reads it.
pub(super) fn function_attribute(cursor: &mut Cursor<'_>) -> Option<(String, String)> {
    let key = unquote(cursor.advance().text);
    let value = if cursor.eat("=") { cursor.advance().text } else { "" };
    (key.starts_with("amdgpu-") || key == "enqueued-block")
        .then(|| (key.into_owned(), unquote(value).into_owned()))
}
