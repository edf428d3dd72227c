//! What comes before a declaration's declarators: `static const unsigned int`.

use super::ast::{
    Attribute, AttributeSyntax, Builtin, ErrorKind, Expr, Flags, ImageAccess, Qualifiers, Record,
    SegmentKind, Space, Specifiers, Type, TypeKind,
};
use super::macros::Leading;
use super::parser::{Failure, Parsed, Parser};
use super::paths::Place;
use super::words::{self, Class};

/// What the specifiers begin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// It may be a constructor's, and have no type.
    Declaration,
    Parameter,
    /// A type alone, which a `{` may follow without being its body.
    TypeId(Place),
}

/// The keywords of an arithmetic type, which come in any order.
#[derive(Default)]
struct Arithmetic<'a> {
    base: Option<&'a str>,
    bit_width: Option<&'a Expr<'a>>,
    longs: u8,
    is_short: bool,
    is_signed: bool,
    is_unsigned: bool,
    is_complex: bool,
}

#[derive(Default)]
struct Collected<'a> {
    kind: Option<TypeKind<'a>>,
    arithmetic: Option<Arithmetic<'a>>,
    qualifiers: Qualifiers,
    flags: Flags,
    attributes: Vec<Attribute<'a>>,
}

impl Collected<'_> {
    fn has_type(&self) -> bool {
        self.kind.is_some() || self.arithmetic.is_some()
    }
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn specifiers(&mut self, purpose: Purpose) -> Parsed<Specifiers<'a>> {
        let start = self.position;
        let mut collected = Collected::default();
        while self.specifier(&mut collected, purpose)? {}

        let kind = match (collected.kind, &collected.arithmetic) {
            (Some(kind), _) => kind,
            (None, Some(arithmetic)) => match arithmetic.kind() {
                Some(kind) => kind,
                None => return Err(Failure { kind: ErrorKind::ExpectedType, position: start }),
            },
            (None, None) if purpose == Purpose::Declaration && self.position == start => {
                return self.fail(ErrorKind::ExpectedDeclaration);
            }
            (None, None) => return self.fail(ErrorKind::ExpectedType),
        };
        let attributes = self.slice(&collected.attributes);
        let ty = self.alloc(Type {
            kind,
            qualifiers: collected.qualifiers,
            attributes: if matches!(purpose, Purpose::TypeId(_)) { attributes } else { &[] },
            tokens: self.since(start),
        });
        Ok(Specifiers { ty, flags: collected.flags, attributes })
    }

    /// Takes one specifier, and says whether more may follow.
    fn specifier(&mut self, collected: &mut Collected<'a>, purpose: Purpose) -> Parsed<bool> {
        let is_type_id = matches!(purpose, Purpose::TypeId(_));
        match self.class() {
            Class::Qualifier if self.text() == "_Atomic" && self.peek(1) == "(" && !collected.has_type() => {
                collected.kind = Some(self.type_transform()?);
            }
            Class::Qualifier => self.qualifier(&mut collected.qualifiers),
            Class::Specifier if !is_type_id => self.flag(&mut collected.flags)?,
            Class::Arithmetic if collected.kind.is_none() => self.arithmetic_keyword(collected)?,
            Class::TypeIntroducer if !collected.has_type() => {
                let mut kind = self.introduced_type(purpose, collected.flags)?;
                if let TypeKind::Record(record) = kind
                    && (record.members.is_some() || self.text() == ";")
                {
                    kind = TypeKind::Record(self.with_leading_declspecs(record, &mut collected.attributes));
                }
                collected.kind = Some(kind);
                return Ok(!self.is_semicolon_missing_after(kind));
            }
            _ if self.starts_attribute_at(self.position) => self.attribute(&mut collected.attributes)?,
            Class::Identifier if collected.has_type() => {
                let is_among_keywords = collected.arithmetic.is_some()
                    && self.class_at(self.position + 1) == Class::Arithmetic
                    && words::looks_like_macro(self.text());
                if is_type_id || !(is_among_keywords || self.is_macro_before_name()) {
                    return Ok(false);
                }
                collected.attributes.push(self.unknown_macro());
            }
            _ if collected.has_type() => return Ok(false),
            Class::Identifier => return self.identifier_specifier(collected, purpose),
            _ if self.text() == "::" => return self.named_type(collected, purpose),
            _ if purpose == Purpose::Declaration && matches!(self.text(), "~" | "operator") => {
                collected.kind = Some(TypeKind::Absent);
                return Ok(false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A `__declspec(align(..))` before `struct` is the class's (clang's `Parser::stripTypeAttributesOffDeclSpec`).
    fn with_leading_declspecs(
        &self,
        record: &'a Record<'a>,
        leading: &mut Vec<Attribute<'a>>,
    ) -> &'a Record<'a> {
        let is_moved = |attribute: &mut Attribute<'a>| {
            attribute.syntax == AttributeSyntax::Declspec && attribute.name == "align"
        };
        let mut attributes: Vec<_> = leading.extract_if(.., is_moved).collect();
        if attributes.is_empty() {
            return record;
        }
        attributes.extend(record.attributes);
        self.alloc(Record { attributes: self.slice(&attributes), ..*record })
    }

    /// Whether another declaration starts straight after a class's closing brace.
    fn is_semicolon_missing_after(&self, kind: TypeKind<'a>) -> bool {
        let mut position = self.after_attributes(self.position);
        while matches!(self.class_at(position), Class::Specifier | Class::Qualifier) {
            position = self.after_attributes(position + 1);
        }
        matches!(kind, TypeKind::Record(_) | TypeKind::Enum(_)) && self.class_at(position).starts_type()
    }

    pub(super) fn qualifier(&mut self, qualifiers: &mut Qualifiers) {
        match self.text().trim_matches('_') {
            "const" => qualifiers.is_const = true,
            "volatile" => qualifiers.is_volatile = true,
            "restrict" => qualifiers.is_restrict = true,
            "Atomic" => qualifiers.is_atomic = true,
            "global" => qualifiers.space = Some(Space::Global),
            "constant" => qualifiers.space = Some(Space::Constant),
            "local" => qualifiers.space = Some(Space::Local),
            "private" => qualifiers.space = Some(Space::Private),
            "generic" => qualifiers.space = Some(Space::Generic),
            "read_only" => qualifiers.access = Some(ImageAccess::ReadOnly),
            "write_only" => qualifiers.access = Some(ImageAccess::WriteOnly),
            "read_write" => qualifiers.access = Some(ImageAccess::ReadWrite),
            // Nullability and `__unaligned` change no layout.
            _ => {}
        }
        self.advance();
    }

    fn flag(&mut self, flags: &mut Flags) -> Parsed<()> {
        let word = self.text();
        self.advance();
        match word.trim_matches('_') {
            "typedef" => flags.is_typedef = true,
            "static" => flags.is_static = true,
            "extern" => {
                flags.is_extern = true;
                // nvcc takes `__global__ extern "C" void`.
                if self.class() == Class::Literal {
                    self.advance();
                }
            }
            "inline" | "forceinline" => flags.is_inline = true,
            "constexpr" | "consteval" => flags.is_constexpr = true,
            "virtual" => flags.is_virtual = true,
            "friend" => flags.is_friend = true,
            "mutable" => flags.is_mutable = true,
            "explicit" => {
                flags.is_explicit = true;
                if self.text() == "(" {
                    flags.has_explicit_condition = true;
                    self.skip_brackets("(")?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn arithmetic_keyword(&mut self, collected: &mut Collected<'a>) -> Parsed<()> {
        let word = self.text();
        if word == "auto" && !self.is_cxx() && self.class_at(self.position + 1).starts_type() {
            self.advance();
            return Ok(());
        }
        let arithmetic = collected.arithmetic.get_or_insert_default();
        match word {
            "long" => arithmetic.longs = arithmetic.longs.saturating_add(1),
            "short" => arithmetic.is_short = true,
            "signed" | "__signed" | "__signed__" => arithmetic.is_signed = true,
            "unsigned" => arithmetic.is_unsigned = true,
            "_Complex" | "__complex__" => arithmetic.is_complex = true,
            _ if arithmetic.base.is_some() => return self.fail(ErrorKind::ExpectedName),
            _ => arithmetic.base = Some(word),
        }
        self.advance();
        if matches!(word, "_BitInt" | "_ExtInt") {
            arithmetic.bit_width = Some(self.parenthesized()?);
        }
        Ok(())
    }

    pub(super) fn introduced_type(&mut self, purpose: Purpose, flags: Flags) -> Parsed<TypeKind<'a>> {
        match self.text() {
            "enum" => self.enumeration(purpose, flags),
            "struct" | "class" | "union" => self.nested(|parser| parser.record(purpose, flags)),
            "typename" => {
                self.advance();
                Ok(TypeKind::Named(self.name(Place::Declaration)?))
            }
            "decltype" if self.peek(2) == "auto" && self.peek(3) == ")" => {
                self.advance();
                self.skip_brackets("(")?;
                Ok(TypeKind::DecltypeAuto)
            }
            "decltype" | "__decltype" => {
                let is_possible = purpose == Purpose::TypeId(Place::PossibleType);
                let name = self.name(if is_possible { Place::PossibleType } else { Place::Declaration })?;
                Ok(match name.last().kind {
                    SegmentKind::Decltype(operand) => TypeKind::Decltype(operand),
                    _ => TypeKind::Named(name),
                })
            }
            _ => {
                self.advance();
                Ok(TypeKind::Typeof(self.within("(", Self::type_or_full_expr)?))
            }
        }
    }

    fn type_transform(&mut self) -> Parsed<TypeKind<'a>> {
        let name = self.text();
        self.advance();
        let operand = self.nested(|parser| parser.within("(", Self::type_id))?;
        Ok(TypeKind::Transform { name, operand })
    }

    fn identifier_specifier(&mut self, collected: &mut Collected<'a>, purpose: Purpose) -> Parsed<bool> {
        let start = self.position;
        let word = self.text();
        if self.peek(1) == "(" && words::is_type_transform(word) {
            collected.kind = Some(self.type_transform()?);
            return Ok(true);
        }
        if let Some(builtin) = self.unreserved_type(word) {
            self.advance();
            collected.kind = Some(TypeKind::Builtin(builtin));
            return Ok(true);
        }
        if word == "pipe" && self.syntax.keywords.is_opencl && self.class_at(start + 1) != Class::Punctuation
        {
            self.advance();
            collected.qualifiers.is_pipe = true;
            return Ok(true);
        }
        let leading = match purpose {
            Purpose::TypeId(_) => Leading::Type,
            _ if self.peek(1) == "auto" => Leading::Type,
            _ => self.leading_identifier(),
        };
        match leading {
            Leading::Type => return self.named_type(collected, purpose),
            Leading::Macro => collected.attributes.push(self.unknown_macro()),
            Leading::MacroForType => {
                self.position = self.after_macro(start);
                let failure = Failure { kind: ErrorKind::UnknownMacro, position: start };
                collected.kind = Some(TypeKind::Error(self.error(start, failure)));
            }
        }
        Ok(true)
    }

    /// The types that C has only through a header, and that old code defines for itself.
    fn unreserved_type(&self, word: &'a str) -> Option<Builtin> {
        let builtin = match word {
            "bool" => Builtin::Bool,
            "wchar_t" => Builtin::WideChar,
            "char16_t" => Builtin::Char16,
            "char32_t" => Builtin::Char32,
            "half" if self.syntax.keywords.is_opencl => Builtin::Half,
            _ => return None,
        };
        self.find(word).is_none().then_some(builtin)
    }

    fn named_type(&mut self, collected: &mut Collected<'a>, purpose: Purpose) -> Parsed<bool> {
        let start = self.position;
        let name =
            self.name(if let Purpose::TypeId(place) = purpose { place } else { Place::Declaration })?;
        let next = self.after_attributes(self.position);
        if purpose == Purpose::Declaration && self.text_at(next) == "(" {
            let is_pointer = matches!(self.text_at(next + 1), "*" | "&");
            let is_deduction_guide = self.text_at(self.after(next)) == "->";
            if !is_pointer && (self.is_special_member(name) || is_deduction_guide) {
                self.position = start;
                collected.kind = Some(TypeKind::Absent);
                return Ok(false);
            }
        }
        if name.last().identifier().is_none() {
            return Err(Failure { kind: ErrorKind::ExpectedType, position: start });
        }
        if self.text() == "..." && self.peek(1) == "[" && self.peek(2) != "]" {
            self.advance();
            let index = self.within("[", |parser| parser.expr_or_error("]", Self::expression))?;
            collected.kind = Some(TypeKind::PackElement { pack: name, index });
            return Ok(true);
        }
        let is_constraint = self.is_cxx() && self.eat("auto");
        collected.kind = Some(if is_constraint {
            TypeKind::Auto { constraint: Some(name) }
        } else {
            TypeKind::Named(name)
        });
        Ok(true)
    }
}

impl<'a> Arithmetic<'a> {
    /// `None` where the keywords do not go together.
    fn kind(&self) -> Option<TypeKind<'a>> {
        if self.is_signed && self.is_unsigned {
            return None;
        }
        if let Some(width) = self.bit_width {
            return Some(TypeKind::BitInt { is_unsigned: self.is_unsigned, width });
        }
        if matches!(self.base, Some("auto" | "__auto_type")) {
            return Some(TypeKind::Auto { constraint: None });
        }
        let builtin = self.integer().or_else(|| self.other())?;
        Some(if self.is_complex { TypeKind::Complex(builtin) } else { TypeKind::Builtin(builtin) })
    }

    fn integer(&self) -> Option<Builtin> {
        let has_sign = self.is_signed || self.is_unsigned;
        let (signed, unsigned) = match (self.base, self.is_short, self.longs) {
            (None, false, 0) if !has_sign => return None,
            (Some("char" | "__int8"), false, 0) if !has_sign => return Some(Builtin::Char),
            (Some("char" | "__int8"), false, 0) => (Builtin::SignedChar, Builtin::UnsignedChar),
            (None | Some("int"), true, 0) | (Some("__int16"), false, 0) => {
                (Builtin::Short, Builtin::UnsignedShort)
            }
            (None | Some("int" | "__int32"), false, 0) => (Builtin::Int, Builtin::UnsignedInt),
            (None | Some("int"), false, 1) => (Builtin::Long, Builtin::UnsignedLong),
            (None | Some("int"), false, 2) | (Some("__int64"), false, 0) => {
                (Builtin::LongLong, Builtin::UnsignedLongLong)
            }
            (Some("__int128"), false, 0) => (Builtin::Int128, Builtin::UnsignedInt128),
            _ => return None,
        };
        Some(if self.is_unsigned { unsigned } else { signed })
    }

    fn other(&self) -> Option<Builtin> {
        if self.is_signed || self.is_unsigned || self.is_short {
            return None;
        }
        // `_Complex` alone is of `double`.
        Some(match (self.base.unwrap_or("double"), self.longs) {
            ("void", 0) => Builtin::Void,
            ("bool" | "_Bool", 0) => Builtin::Bool,
            ("wchar_t", 0) => Builtin::WideChar,
            ("char8_t", 0) => Builtin::Char8,
            ("char16_t", 0) => Builtin::Char16,
            ("char32_t", 0) => Builtin::Char32,
            ("_Float16", 0) => Builtin::Float16,
            ("__fp16", 0) => Builtin::Fp16,
            ("__bf16", 0) => Builtin::BFloat16,
            ("float", 0) => Builtin::Float,
            ("double", 0) => Builtin::Double,
            ("double", 1) => Builtin::LongDouble,
            ("__float128", 0) => Builtin::Float128,
            _ => return None,
        })
    }
}
