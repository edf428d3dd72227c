//! Reads types in two steps: to syntax, and then, only where a signature needs a size, to an interned type.
//!
//! So a pointer to a struct that is opaque or missing is no error. Typed and opaque pointers are both read.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lexer::{Cursor, Token, TokenKind};
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::model::ir::{Float, Ty, Type, Types};

/// A type as written.
pub(super) struct TypeSyntax<'a> {
    pub span: Span,
    pub form: Form<'a>,
}

pub(super) enum Form<'a> {
    Void,
    /// An integer or a float.
    Scalar(Type),
    /// One of LLVM 23's byte types, such as `b8`, by its width.
    Byte(u32),
    Named(Token<'a>),
    Pointer {
        space: AddressSpace<'a>,
        pointee: Option<Box<TypeSyntax<'a>>>,
    },
    Array {
        count: u64,
        element: Box<TypeSyntax<'a>>,
    },
    Vector {
        count: u64,
        element: Box<TypeSyntax<'a>>,
    },
    Struct {
        fields: Vec<TypeSyntax<'a>>,
        packed: bool,
    },
    Function,
    /// Valid IR that no GPU function can take.
    Foreign,
}

pub(super) enum AddressSpace<'a> {
    Number(u32),
    /// A string, which the data layout gives a number.
    Named(Token<'a>),
}

const FOREIGN_TYPES: [&str; 8] =
    ["x86_fp80", "ppc_fp128", "x86_mmx", "x86_amx", "label", "token", "metadata", "target"];

fn scalar<'a>(word: &str) -> Option<Form<'a>> {
    if let Some(float) = Float::ALL.into_iter().find(|float| float.name() == word) {
        return Some(Form::Scalar(Type::Float(float)));
    }
    let bits = word.strip_prefix(['i', 'b'])?.parse().ok().filter(|&bits| bits > 0)?;
    Some(if word.starts_with('b') { Form::Byte(bits) } else { Form::Scalar(Type::Int(bits)) })
}

pub(super) fn starts_type(token: &Token<'_>) -> bool {
    token.kind == TokenKind::Local
        || matches!(token.text, "void" | "ptr" | "[" | "<" | "{")
        || scalar(token.text).is_some()
        || FOREIGN_TYPES.contains(&token.text)
}

pub(super) fn parse<'a>(cursor: &mut Cursor<'a>) -> Fallible<TypeSyntax<'a>> {
    parse_nested(cursor, 0)
}

fn parse_nested<'a>(cursor: &mut Cursor<'a>, mut depth: usize) -> Fallible<TypeSyntax<'a>> {
    let start = cursor.next.span;
    let mut form = parse_before_suffixes(cursor, depth)?;
    loop {
        let span = start.to(cursor.previous_span);
        let is_opaque_pointer = matches!(form, Form::Pointer { pointee: None, .. });
        if cursor.is("(") {
            cursor.skip_parentheses();
            form = Form::Function;
        } else if cursor.is("*") || (cursor.is("addrspace") && !is_opaque_pointer) {
            let space = parse_address_space(cursor)?;
            cursor.expect("*")?;
            depth += 1;
            check_depth(depth, span)?;
            form = Form::Pointer { space, pointee: Some(Box::new(TypeSyntax { span, form })) };
        } else {
            return Ok(TypeSyntax { span, form });
        }
    }
}

fn check_depth(depth: usize, span: Span) -> Fallible<()> {
    if depth > limits::NESTING { fail(Code::Limit, span, limits::too_deep("types")) } else { Ok(()) }
}

fn parse_before_suffixes<'a>(cursor: &mut Cursor<'a>, depth: usize) -> Fallible<Form<'a>> {
    check_depth(depth, cursor.next.span)?;
    if let Some(form) = scalar(cursor.next.text) {
        cursor.advance();
        return Ok(form);
    }
    if !starts_type(&cursor.next) {
        return cursor.unexpected("a type");
    }
    let token = cursor.advance();
    Ok(match token.text {
        "void" => Form::Void,
        "ptr" => Form::Pointer { space: parse_address_space(cursor)?, pointee: None },
        "{" => Form::Struct { fields: parse_fields(cursor, depth)?, packed: false },
        "<" if cursor.eat("{") => {
            let fields = parse_fields(cursor, depth)?;
            cursor.expect(">")?;
            Form::Struct { fields, packed: true }
        }
        "<" if cursor.is("vscale") => {
            return fail(Code::UnsupportedType, cursor.next.span, "GPUs have no scalable vectors");
        }
        "[" | "<" => {
            let count = cursor.number("an element count")?;
            cursor.expect("x")?;
            let element = Box::new(parse_nested(cursor, depth + 1)?);
            if token.text == "[" {
                cursor.expect("]")?;
                Form::Array { count, element }
            } else {
                cursor.expect(">")?;
                Form::Vector { count, element }
            }
        }
        _ if token.kind == TokenKind::Local => Form::Named(token),
        _ => Form::Foreign,
    })
}

/// From after the opening brace.
fn parse_fields<'a>(cursor: &mut Cursor<'a>, depth: usize) -> Fallible<Vec<TypeSyntax<'a>>> {
    let mut fields = Vec::with_capacity(8);
    while !cursor.eat("}") {
        if !fields.is_empty() && !cursor.eat(",") {
            return cursor.unexpected("`,` or `}`");
        }
        fields.push(parse_nested(cursor, depth + 1)?);
    }
    Ok(fields)
}

fn parse_address_space<'a>(cursor: &mut Cursor<'a>) -> Fallible<AddressSpace<'a>> {
    if !cursor.eat("addrspace") {
        return Ok(AddressSpace::Number(0));
    }
    cursor.expect("(")?;
    let space = if cursor.next.kind == TokenKind::String {
        AddressSpace::Named(cursor.advance())
    } else {
        AddressSpace::Number(cursor.number("an address space")?)
    };
    cursor.expect(")")?;
    Ok(space)
}

enum Resolution {
    /// Its own definition is being read.
    InProgress,
    Done(Fallible<Ty>),
}

pub(super) struct Resolver<'a> {
    pub text: &'a str,
    pub types: Types,
    /// The string that address spaces get their names from.
    pub data_layout: &'a str,
    /// Where the fields of each named struct are written.
    pub field_spans: FxHashMap<Ty, Vec<Span>>,
    /// What follows each `%name = type`.
    definitions: Arc<FxHashMap<Cow<'a, str>, Range<usize>>>,
    resolved: FxHashMap<Cow<'a, str>, Resolution>,
}

impl<'a> Resolver<'a> {
    pub fn new(text: &'a str, types: Types, definitions: FxHashMap<Cow<'a, str>, Range<usize>>) -> Self {
        Self {
            text,
            types,
            data_layout: "",
            field_spans: FxHashMap::default(),
            definitions: Arc::new(definitions),
            resolved: FxHashMap::default(),
        }
    }

    /// One for the same module that has no types yet. Those that it adds mean nothing to this one.
    pub fn apart(&self) -> Self {
        Self {
            data_layout: self.data_layout,
            definitions: self.definitions.clone(),
            ..Self::new(self.text, Types::new(self.types.layout), FxHashMap::default())
        }
    }

    /// Parses the next type and resolves it.
    pub fn read(&mut self, cursor: &mut Cursor<'a>) -> Fallible<Ty> {
        self.resolve(&parse(cursor)?)
    }

    pub fn resolve(&mut self, syntax: &TypeSyntax<'a>) -> Fallible<Ty> {
        self.resolve_nested(syntax, None, 0)
    }

    /// `name` is set where this is the whole definition of a named type.
    fn resolve_nested(&mut self, syntax: &TypeSyntax<'a>, name: Option<&str>, depth: usize) -> Fallible<Ty> {
        let span = syntax.span;
        check_depth(depth, span)?;
        let unsupported = |message| fail(Code::UnsupportedType, span, message);
        let ty = match &syntax.form {
            Form::Void => return unsupported("`void` has no size"),
            Form::Function => return unsupported("a GPU function cannot pass a function by value"),
            Form::Foreign => return unsupported("a GPU function cannot pass this type by value"),
            // A name that only stands for another counts as a level, so that a chain of them is bounded too.
            Form::Named(token) => return self.resolve_name(token, depth + usize::from(name.is_some())),
            Form::Scalar(ty) => ty.clone(),
            Form::Byte(bits) => Type::Int(*bits),
            Form::Pointer { space, .. } => Type::Pointer(self.address_space(space)?),
            Form::Array { count, element } => {
                Type::Array { count: *count, element: self.resolve_nested(element, None, depth + 1)? }
            }
            Form::Vector { count, element } => {
                let element = self.resolve_nested(element, None, depth + 1)?;
                if *count == 0
                    || !matches!(self.types[element], Type::Int(_) | Type::Float(_) | Type::Pointer(_))
                {
                    return fail(
                        Code::Syntax,
                        span,
                        "a vector holds one or more integers, floats or pointers",
                    );
                }
                Type::Vector { count: u32::try_from(*count).unwrap_or(u32::MAX), element }
            }
            Form::Struct { fields, packed } => {
                let mut resolved = Vec::with_capacity(fields.len());
                for field in fields {
                    resolved.push(self.resolve_nested(field, None, depth + 1)?);
                }
                Type::Struct { name: name.map(str::to_owned), fields: resolved, packed: *packed }
            }
        };
        let ty = self.types.checked(ty).or_else(|message| fail(Code::Limit, span, message))?;
        if let (Form::Struct { fields, .. }, Some(_)) = (&syntax.form, name) {
            self.field_spans.insert(ty, fields.iter().map(|field| field.span).collect());
        }
        Ok(ty)
    }

    /// `"A"`, `"G"` and `"P"` are the data layout's entries of those letters, and 0 without one. Any other name
    /// comes from an entry such as `p1(global):64:64` (LangRef, "Pointer Type").
    fn address_space(&self, space: &AddressSpace<'a>) -> Fallible<u32> {
        let token = match space {
            AddressSpace::Number(number) => return Ok(*number),
            AddressSpace::Named(token) => token,
        };
        let name = token.name();
        let mut entries = self.data_layout.split('-');
        if matches!(&*name, "A" | "G" | "P") {
            return Ok(entries.find_map(|entry| entry.strip_prefix(&*name)?.parse().ok()).unwrap_or(0));
        }
        let label = format!("({name})");
        match entries.find_map(|entry| entry.split_once(&label)) {
            Some((prefix, _)) => Ok(prefix.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0)),
            None => {
                let message = format!("the data layout names no address space {}", excerpt(token.text));
                fail(Code::UnknownType, token.span, message)
            }
        }
    }

    fn resolve_name(&mut self, token: &Token<'a>, depth: usize) -> Fallible<Ty> {
        let name = token.name();
        match self.resolved.get(&name) {
            Some(Resolution::Done(known)) => return known.clone(),
            Some(Resolution::InProgress) => {
                return fail(
                    Code::RecursiveType,
                    token.span,
                    format!("`{}` contains itself", excerpt(token.text)),
                );
            }
            None => {}
        }
        let definition = self.definitions.get(&name).map(|range| Cursor::new(self.text, range.clone()));
        let Some(mut cursor) = definition.filter(|cursor| !cursor.is("opaque")) else {
            let quoted = excerpt(token.text);
            let error =
                Diagnostic::error(Code::UnknownType, token.span, format!("`{quoted}` is not defined"));
            return Err(Box::new(error.with_help(format!("paste its line: `{quoted} = type {{ ... }}`"))));
        };
        self.resolved.insert(name.clone(), Resolution::InProgress);
        let ty = match parse(&mut cursor) {
            Ok(syntax) if cursor.at_end() => self.resolve_nested(&syntax, Some(&name), depth),
            Ok(_) => cursor.unexpected("the end of the type"),
            Err(error) => Err(error),
        };
        self.resolved.insert(name, Resolution::Done(ty.clone()));
        ty
    }
}
