//! Reads types. Named ones are resolved only when a signature needs their size.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::lexer::{Cursor, Kind, Token};
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::model::ir::{Float, Ty, Type, Types};

/// A type as written.
pub(super) struct Syntax<'a> {
    pub span: Span,
    pub form: Form<'a>,
}

pub(super) enum Form<'a> {
    Void,
    Plain(Type),
    Named(Token<'a>),
    TypedPointer(u32, Box<Syntax<'a>>),
    Sequence {
        count: u64,
        element: Box<Syntax<'a>>,
        is_vector: bool,
    },
    Struct {
        fields: Vec<Syntax<'a>>,
        packed: bool,
    },
    /// Valid IR that no GPU function can take, by what it is.
    Unpassable(&'static str),
}

const UNPASSABLE: [&str; 8] =
    ["x86_fp80", "ppc_fp128", "x86_mmx", "x86_amx", "label", "token", "metadata", "target"];

fn plain(word: &str) -> Option<Type> {
    let int = || word.strip_prefix('i')?.parse().ok().filter(|&bits| bits > 0).map(Type::Int);
    Float::ALL.into_iter().find(|float| float.name() == word).map(Type::Float).or_else(int)
}

pub(super) fn starts_type(token: &Token<'_>) -> bool {
    token.kind == Kind::Local
        || ["void", "ptr", "[", "<", "{"].contains(&token.text)
        || plain(token.text).is_some()
        || UNPASSABLE.contains(&token.text)
}

/// `depth` is the nesting so far.
pub(super) fn parse<'a>(cursor: &mut Cursor<'a>, mut depth: usize) -> Fallible<Syntax<'a>> {
    let start = cursor.next.span;
    let mut form = base(cursor, depth)?;
    loop {
        let span = start.to(cursor.last);
        if cursor.is("(") {
            cursor.skip_parentheses();
            form = Form::Unpassable("a function");
        } else if cursor.is("*") || (cursor.is("addrspace") && !matches!(form, Form::Plain(Type::Pointer(_))))
        {
            let space = address_space(cursor)?;
            cursor.expect("*")?;
            depth += 1;
            check_depth(depth, span)?;
            form = Form::TypedPointer(space, Box::new(Syntax { span, form }));
        } else {
            return Ok(Syntax { span, form });
        }
    }
}

fn check_depth(depth: usize, span: Span) -> Fallible<()> {
    if depth > limits::NESTING { fail(Code::Limit, span, limits::too_deep("types")) } else { Ok(()) }
}

fn base<'a>(cursor: &mut Cursor<'a>, depth: usize) -> Fallible<Form<'a>> {
    check_depth(depth, cursor.next.span)?;
    if !starts_type(&cursor.next) {
        return cursor.unexpected("a type");
    }
    let token = cursor.take();
    Ok(match token.text {
        "void" => Form::Void,
        "ptr" => Form::Plain(Type::Pointer(address_space(cursor)?)),
        "{" => Form::Struct { fields: fields(cursor, depth)?, packed: false },
        "<" if cursor.eat("{") => {
            let fields = fields(cursor, depth)?;
            cursor.expect(">")?;
            Form::Struct { fields, packed: true }
        }
        "<" if cursor.is("vscale") => {
            return fail(Code::UnsupportedType, cursor.next.span, "GPUs have no scalable vectors");
        }
        "[" | "<" => {
            let (count, is_vector) = (cursor.number("an element count")?, token.text == "<");
            cursor.expect("x")?;
            let element = Box::new(parse(cursor, depth + 1)?);
            cursor.expect(if is_vector { ">" } else { "]" })?;
            Form::Sequence { count, element, is_vector }
        }
        _ if token.kind == Kind::Local => Form::Named(token),
        word => plain(word).map_or(Form::Unpassable("this type"), Form::Plain),
    })
}

fn fields<'a>(cursor: &mut Cursor<'a>, depth: usize) -> Fallible<Vec<Syntax<'a>>> {
    let mut fields = Vec::new();
    while !cursor.eat("}") {
        if !fields.is_empty() && !cursor.eat(",") {
            return cursor.unexpected("`,` or `}`");
        }
        fields.push(parse(cursor, depth + 1)?);
    }
    Ok(fields)
}

fn address_space(cursor: &mut Cursor<'_>) -> Fallible<u32> {
    if !cursor.eat("addrspace") {
        return Ok(0);
    }
    cursor.expect("(")?;
    let space = cursor.number("an address space")?;
    cursor.expect(")")?;
    Ok(space)
}

pub(super) struct Resolver<'a> {
    pub text: &'a str,
    pub types: Types,
    definitions: FxHashMap<Cow<'a, str>, Range<usize>>,
    /// None while a name's own definition is being read.
    resolved: FxHashMap<Cow<'a, str>, Option<Fallible<Ty>>>,
    /// Where the fields of each named struct are written.
    pub field_spans: FxHashMap<Ty, Vec<Span>>,
}

impl<'a> Resolver<'a> {
    pub fn new(text: &'a str, types: Types, definitions: FxHashMap<Cow<'a, str>, Range<usize>>) -> Self {
        Self { text, types, definitions, resolved: FxHashMap::default(), field_spans: FxHashMap::default() }
    }

    pub fn resolve(&mut self, syntax: &Syntax<'a>) -> Fallible<Ty> {
        self.resolve_as(syntax, None, 0)
    }

    fn resolve_as(&mut self, syntax: &Syntax<'a>, name: Option<&str>, depth: usize) -> Fallible<Ty> {
        let span = syntax.span;
        check_depth(depth, span)?;
        let ty = match &syntax.form {
            Form::Void => return fail(Code::UnsupportedType, span, "`void` has no size"),
            Form::Unpassable(what) => {
                return fail(
                    Code::UnsupportedType,
                    span,
                    format!("a GPU function cannot pass {what} by value"),
                );
            }
            Form::Named(token) => return self.named(token, depth + usize::from(name.is_some())),
            Form::Plain(ty) => ty.clone(),
            Form::TypedPointer(space, _) => Type::Pointer(*space),
            Form::Sequence { count, element, is_vector } => {
                let element = self.resolve_as(element, None, depth + 1)?;
                if !is_vector {
                    Type::Array { count: *count, element }
                } else if *count > 0
                    && matches!(self.types[element], Type::Int(_) | Type::Float(_) | Type::Pointer(_))
                {
                    Type::Vector { count: u32::try_from(*count).unwrap_or(u32::MAX), element }
                } else {
                    return fail(
                        Code::Syntax,
                        span,
                        "a vector holds one or more integers, floats or pointers",
                    );
                }
            }
            Form::Struct { fields, packed } => {
                let fields = fields.iter().map(|field| self.resolve_as(field, None, depth + 1));
                Type::Struct {
                    name: name.map(str::to_owned),
                    fields: fields.collect::<Fallible<_>>()?,
                    packed: *packed,
                }
            }
        };
        let ty = self.types.checked(ty).or_else(|message| fail(Code::Limit, span, message))?;
        if let (Form::Struct { fields, .. }, Some(_)) = (&syntax.form, name) {
            self.field_spans.insert(ty, fields.iter().map(|field| field.span).collect());
        }
        Ok(ty)
    }

    fn named(&mut self, token: &Token<'a>, depth: usize) -> Fallible<Ty> {
        let (name, quoted) = (token.name(), || excerpt(token.text));
        match self.resolved.get(&name) {
            Some(Some(known)) => return known.clone(),
            Some(None) => {
                return fail(Code::RecursiveType, token.span, format!("`{}` contains itself", quoted()));
            }
            None => {}
        }
        let definition = self.definitions.get(&name).map(|range| Cursor::new(self.text, range.clone()));
        let Some(mut cursor) = definition.filter(|cursor| !cursor.is("opaque")) else {
            let error =
                Diagnostic::error(Code::UnknownType, token.span, format!("`{}` is not defined", quoted()));
            return Err(Box::new(
                error.with_help(format!("paste its line: `{} = type {{ ... }}`", quoted())),
            ));
        };
        self.resolved.insert(name.clone(), None);
        let ty = parse(&mut cursor, 0).and_then(|syntax| match cursor.at_end() {
            true => self.resolve_as(&syntax, Some(&name), depth),
            false => cursor.unexpected("the end of the type"),
        });
        self.resolved.insert(name, Some(ty.clone()));
        ty
    }
}
