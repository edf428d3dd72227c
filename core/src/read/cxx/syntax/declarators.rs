//! Declarators and parameters. Each operator is applied to the type as it is read.

use super::ast::{
    Attribute, Builtin, ErrorKind, Exceptions, Expr, FunctionType, Name, Parameter, Qualifiers,
    ReferenceKind, Tokens, Type, TypeKind,
};
use super::names::Meaning;
use super::parser::{Context, Parsed, Parser};
use super::paths::Place;
use super::specifiers::Purpose;
use super::words::Class;
use crate::base::limits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// In a declaration, where `(` after the name may start an initialiser.
    Required,
    /// In a parameter.
    Optional,
    /// In a type-id.
    Abstract,
}

/// A declarator, so far as it has been read.
pub(super) struct Declared<'a> {
    pub ty: &'a Type<'a>,
    pub name: Option<&'a Name<'a>>,
    pub is_pack: bool,
    pub attributes: Vec<Attribute<'a>>,
    operators: usize,
}

enum Suffix<'a> {
    Array(Option<&'a Expr<'a>>),
    /// Its result is a stand-in, unless it is a trailing one.
    Function(FunctionType<'a>, Qualifiers),
}

impl<'a> Declared<'a> {
    fn new(ty: &'a Type<'a>) -> Self {
        Self { ty, name: None, is_pack: false, attributes: Vec::new(), operators: 0 }
    }
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn type_id(&mut self) -> Parsed<&'a Type<'a>> {
        self.type_id_at(Place::Declaration)
    }

    pub(super) fn type_id_at(&mut self, place: Place) -> Parsed<&'a Type<'a>> {
        let base = self.specifiers(Purpose::TypeId(place))?.ty;
        let mut declared = self.declarator(base, Naming::Abstract)?;
        if declared.attributes.is_empty() {
            return Ok(declared.ty);
        }
        declared.attributes.extend(declared.ty.attributes);
        Ok(self.alloc(Type { attributes: self.slice(&declared.attributes), ..*declared.ty }))
    }

    /// A type with no `(` or `[` in its declarator, as after `operator` and `new`.
    pub(super) fn conversion_type(&mut self) -> Parsed<&'a Type<'a>> {
        let mut declared = Declared::new(self.specifiers(Purpose::TypeId(Place::Declaration))?.ty);
        self.pointer_operators(&mut declared, Naming::Abstract)?;
        Ok(declared.ty)
    }

    pub(super) fn declarator(&mut self, base: &'a Type<'a>, naming: Naming) -> Parsed<Declared<'a>> {
        let mut declared = Declared::new(base);
        self.declarator_into(&mut declared, naming)?;
        Ok(declared)
    }

    fn declarator_into(&mut self, declared: &mut Declared<'a>, naming: Naming) -> Parsed<()> {
        self.pointer_operators(declared, naming)?;
        if self.text() == "(" && self.is_nested_declarator(naming) {
            // What follows the parentheses binds first.
            let opener = self.position;
            self.skip_brackets("(")?;
            self.suffixes(declared, Naming::Abstract)?;
            let end = std::mem::replace(&mut self.position, opener);
            self.nested(|parser| parser.within("(", |parser| parser.declarator_into(declared, naming)))?;
            self.position = end;
            return Ok(());
        }
        if naming != Naming::Abstract {
            declared.is_pack = self.eat("...");
            if self.starts_name_at(self.position) || matches!(self.text(), "~" | "operator") {
                declared.name = Some(self.name(Place::Declaration)?);
                if self.text_at(self.after_attributes(self.position)) == "(" || self.text() == "[" {
                    self.attributes(&mut declared.attributes)?;
                }
            } else if naming == Naming::Required {
                return self.fail(ErrorKind::ExpectedName);
            }
        }
        // The parameters of `void S::f(T)` are read as if within `S`.
        let scope = declared.name.and_then(|name| self.scope_of_qualifier(name));
        self.scoped(|parser| {
            parser.locals.scope = scope.unwrap_or(parser.locals.scope);
            parser.suffixes(declared, naming)
        })
    }

    fn count_operator(&self, declared: &mut Declared<'a>) -> Parsed<()> {
        declared.operators += 1;
        if declared.operators > limits::NESTING { self.fail(ErrorKind::TooDeep) } else { Ok(()) }
    }

    fn pointer_operators(&mut self, declared: &mut Declared<'a>, naming: Naming) -> Parsed<()> {
        loop {
            self.attributes(&mut declared.attributes)?;
            let start = self.position;
            let kind = match self.text() {
                "*" => TypeKind::Pointer(declared.ty),
                "&" => TypeKind::LvalueReference(declared.ty),
                "&&" => TypeKind::RvalueReference(declared.ty),
                _ if self.starts_member_pointer_at(start) => {
                    let class = self.name(Place::Declaration)?;
                    self.expect("::")?;
                    TypeKind::MemberPointer { class, pointee: declared.ty }
                }
                _ if naming != Naming::Abstract
                    && self.class() == Class::Identifier
                    && self.is_macro_before_name() =>
                {
                    declared.attributes.push(self.unknown_macro());
                    continue;
                }
                _ => return Ok(()),
            };
            self.advance();
            self.count_operator(declared)?;
            let mut qualifiers = Qualifiers::default();
            let mut attributes = Vec::new();
            loop {
                match self.class() {
                    Class::Qualifier => self.qualifier(&mut qualifiers),
                    _ if self.starts_attribute_at(self.position) => self.attribute(&mut attributes)?,
                    Class::Identifier if naming != Naming::Abstract && self.is_macro_before_name() => {
                        declared.attributes.push(self.unknown_macro());
                    }
                    _ => break,
                }
            }
            let attributes = self.slice(&attributes);
            declared.ty = self.alloc(Type { kind, qualifiers, attributes, tokens: self.since(start) });
        }
    }

    fn starts_member_pointer_at(&mut self, position: usize) -> bool {
        let may_be_qualifier = self.text_at(position) == "::"
            || (self.is_identifier_at(position) && matches!(self.text_at(position + 1), "::" | "<"));
        let read = |parser: &mut Self| {
            parser.name(Place::PossibleType)?;
            parser.expect("::")?;
            parser.expect("*")
        };
        may_be_qualifier && self.look_at(position, read).is_some()
    }

    /// Whether the `(` that is next groups a declarator, rather than starting parameters.
    fn is_nested_declarator(&mut self, naming: Naming) -> bool {
        if naming == Naming::Required {
            return true;
        }
        let first = self.after_attributes(self.position + 1);
        if matches!(self.text_at(first), "*" | "&" | "&&") || self.starts_member_pointer_at(first) {
            return true;
        }
        let has_suffix = matches!(self.text_at(self.after(self.position)), "(" | "[");
        naming == Naming::Optional
            && has_suffix
            && (self.is_identifier_at(first) || self.text_at(first) == "(")
    }

    fn suffixes(&mut self, declared: &mut Declared<'a>, naming: Naming) -> Parsed<()> {
        let mut suffixes: Vec<(Suffix<'a>, Tokens<'a>)> = Vec::new();
        loop {
            let start = self.position;
            let suffix = match self.text() {
                "[" if !self.starts_attribute_at(start) => {
                    Suffix::Array(self.within("[", Self::array_length)?)
                }
                "(" if naming == Naming::Required && self.is_initializer(declared) => break,
                "(" => self.nested(|parser| parser.function_suffix(declared))?,
                _ => break,
            };
            self.count_operator(declared)?;
            suffixes.push((suffix, self.since(start)));
        }
        for (suffix, tokens) in suffixes.into_iter().rev() {
            let (kind, qualifiers) = match suffix {
                Suffix::Array(length) => {
                    (TypeKind::Array { element: declared.ty, length }, Qualifiers::default())
                }
                Suffix::Function(mut function, qualifiers) => {
                    if !function.has_trailing_result {
                        function.result = declared.ty;
                    }
                    (TypeKind::Function(self.alloc(function)), qualifiers)
                }
            };
            declared.ty = self.alloc(Type { kind, qualifiers, attributes: &[], tokens });
        }
        Ok(())
    }

    pub(super) fn array_length(&mut self) -> Parsed<Option<&'a Expr<'a>>> {
        // C's `float a[static restrict 4]` and `float a[*]` are pointers whatever these say.
        while self.class() == Class::Qualifier || self.text() == "static" {
            self.advance();
        }
        if self.text() == "*" && self.peek(1).is_empty() {
            self.advance();
        }
        if self.is_at_end() { Ok(None) } else { self.expr_or_error("]", Self::expression).map(Some) }
    }

    /// Whether the `(` after a declared name starts a value, as in `dim3 grid(n, m);`.
    fn is_initializer(&mut self, declared: &Declared<'a>) -> bool {
        let first = self.position + 1;
        let is_function = matches!(self.context, Context::Class { .. })
            || !self.is_cxx()
            || matches!(declared.ty.kind, TypeKind::Builtin(Builtin::Void) | TypeKind::Absent)
            || matches!(self.text_at(first), ")" | "...")
            || !matches!(self.text_at(self.after(self.position)), ";" | "," | ")" | "");
        if is_function {
            return false;
        }
        let Some((parameters, _)) = self.look_at(self.position, Self::parameters) else {
            return self.look_at(self.position, Self::arguments).is_some() || self.context == Context::Block;
        };
        // Each of these reads as a parameter too: `n`, `a * b`, `f(x)`, `sizes[0]`.
        parameters.iter().any(|parameter| match innermost(parameter.ty).kind {
            TypeKind::Named(name) if self.context == Context::Block => !self.is_type_name(name),
            TypeKind::Named(name) => self.is_value_name(name),
            _ => false,
        })
    }

    fn function_suffix(&mut self, declared: &mut Declared<'a>) -> Parsed<Suffix<'a>> {
        self.scoped(|parser| {
            let (function, qualifiers) = parser.function_type(declared.ty, &mut declared.attributes)?;
            Ok(Suffix::Function(function, qualifiers))
        })
    }

    /// Parameters, if there are any, and what follows them. The parameters stay declared.
    pub(super) fn function_type(
        &mut self,
        result: &'a Type<'a>,
        attributes: &mut Vec<Attribute<'a>>,
    ) -> Parsed<(FunctionType<'a>, Qualifiers)> {
        let (parameters, is_variadic) =
            if self.text() == "(" { self.parameters()? } else { (&[][..], false) };
        let mut function = FunctionType {
            result,
            has_trailing_result: false,
            parameters,
            is_variadic,
            reference: None,
            exceptions: Exceptions::MayThrow,
        };
        let mut qualifiers = Qualifiers::default();
        loop {
            match self.text() {
                _ if self.class() == Class::Qualifier => self.qualifier(&mut qualifiers),
                _ if self.starts_trailing_attribute() => self.attribute(attributes)?,
                _ if self.class() == Class::Identifier && self.is_macro_after_declarator() => {
                    attributes.push(self.unknown_macro());
                }
                "&" | "&&" => {
                    let is_lvalue = self.text() == "&";
                    function.reference =
                        Some(if is_lvalue { ReferenceKind::Lvalue } else { ReferenceKind::Rvalue });
                    self.advance();
                }
                "noexcept" | "throw" => function.exceptions = self.exceptions()?,
                // Only a lambda has these here.
                "mutable" | "constexpr" | "consteval" | "static" if self.context == Context::Block => {
                    self.advance()
                }
                _ => break,
            }
        }
        if self.eat("->") {
            function.result = self.type_id()?;
            function.has_trailing_result = true;
        }
        Ok((function, qualifiers))
    }

    fn exceptions(&mut self) -> Parsed<Exceptions<'a>> {
        if self.eat("throw") {
            let is_empty = self.peek(1) == ")";
            self.skip_brackets("(")?;
            return Ok(if is_empty { Exceptions::Noexcept } else { Exceptions::MayThrow });
        }
        self.advance();
        Ok(if self.text() == "(" {
            Exceptions::NoexceptIf(self.parenthesized()?)
        } else {
            Exceptions::Noexcept
        })
    }

    /// The parameters, and whether `...` ends them.
    pub(super) fn parameters(&mut self) -> Parsed<(&'a [Parameter<'a>], bool)> {
        self.within("(", |parser| {
            let mut parameters = Vec::new();
            if parser.text() == "void" && parser.peek(1).is_empty() {
                parser.advance();
            }
            while !parser.is_at_end() {
                if parser.eat("...") {
                    return Ok((parser.slice(&parameters), true));
                }
                parameters.push(parser.parameter_or_error()?);
                parser.eat(",");
            }
            Ok((parser.slice(&parameters), false))
        })
    }

    fn parameter_or_error(&mut self) -> Parsed<Parameter<'a>> {
        let start = self.position;
        let read = |parser: &mut Self| {
            let mut parameter = parser.parameter()?;
            if parser.eat("=") {
                parameter.default = Some(parser.expr_or_error(",", Self::initializer_clause)?);
                parameter.tokens = parser.since(start);
            }
            Ok(parameter)
        };
        // `void f(Args... ...)` has no comma before C's dots.
        let has_dots_without_comma =
            self.text_at(self.end - 1) == "..." && self.text_at(self.end - 2) == "...";
        if has_dots_without_comma && let Ok(parameter) = self.attempt(read) {
            return Ok(parameter);
        }
        let parameter = self.item_or_error(",", read)?.unwrap_or_else(|error| Parameter {
            name: None,
            ty: self.plain_type(start, TypeKind::Error(error)),
            attributes: &[],
            is_pack: false,
            default: None,
            tokens: self.since(start),
        });
        if let Some(name) = parameter.name {
            self.declare_local(name.text(), Meaning::Variable);
        }
        Ok(parameter)
    }

    /// Without its default.
    pub(super) fn parameter(&mut self) -> Parsed<Parameter<'a>> {
        let start = self.position;
        self.eat_keyword("this");
        let specifiers = self.specifiers(Purpose::Parameter)?;
        let mut declared = self.declarator(specifiers.ty, Naming::Optional)?;
        self.trailing_attributes(&mut declared.attributes)?;
        declared.attributes.splice(..0, specifiers.attributes.iter().copied());
        let name = match declared.name {
            Some(name) if name.as_identifier().is_none() => return self.fail(ErrorKind::ExpectedName),
            name => name.map(|name| &name.tokens.0[0]),
        };
        Ok(Parameter {
            name,
            ty: declared.ty,
            attributes: self.slice(&declared.attributes),
            is_pack: declared.is_pack,
            default: None,
            tokens: self.since(start),
        })
    }

    /// After a missing `;`, the `__global__` of `__global__ void next()` is not this declarator's.
    fn starts_trailing_attribute(&self) -> bool {
        let is_before_type = || {
            let next = self.after_attributes(self.position);
            self.class_at(next).starts_type() || matches!(self.text_at(next), "static" | "inline" | "extern")
        };
        self.starts_attribute_at(self.position) && !is_before_type()
    }

    pub(super) fn trailing_attributes(&mut self, into: &mut Vec<Attribute<'a>>) -> Parsed<()> {
        loop {
            if self.starts_trailing_attribute() {
                self.attribute(into)?;
            } else if matches!(self.text(), "asm" | "__asm" | "__asm__") {
                self.asm_label(into)?;
            } else if self.is_macro_after_declarator() {
                into.push(self.unknown_macro());
            } else {
                return Ok(());
            }
        }
    }
}

/// The type that the specifiers gave.
fn innermost<'a>(mut ty: &'a Type<'a>) -> &'a Type<'a> {
    loop {
        ty = match ty.kind {
            TypeKind::Pointer(inner)
            | TypeKind::LvalueReference(inner)
            | TypeKind::RvalueReference(inner) => inner,
            TypeKind::Array { element, .. } => element,
            TypeKind::Function(function) => function.result,
            _ => return ty,
        };
    }
}
