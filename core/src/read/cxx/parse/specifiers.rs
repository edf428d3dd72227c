//! The part of a declaration before its declarators: `static const unsigned int`.

use super::Parser;
use super::attributes::Attributes;
use super::cursor::looks_like_macro;
use super::names::{Entity, Found};
use super::terms::{Term, TermId};
use crate::base::diagnostics::Fallible;
use crate::model::source::{AddressSpace, Handle, Scalar};
use crate::read::cxx::expression::Evaluator;

#[derive(Default)]
pub(super) struct Specifiers {
    /// With its `const`. `auto` is held as `void`.
    pub base: Option<TermId>,
    pub attributes: Attributes,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_constant: bool,
    /// It defines a struct or union that has no name.
    pub is_nameless_record: bool,
}

const IGNORED: [&str; 27] = [
    "volatile",
    "extern",
    "inline",
    "__inline",
    "__inline__",
    "__forceinline",
    "__forceinline__",
    "__noinline__",
    "register",
    "mutable",
    "virtual",
    "explicit",
    "thread_local",
    "typename",
    "__extension__",
    "__global__",
    "__device__",
    "__host__",
    "__shared__",
    "__constant__",
    "__managed__",
    "__restrict",
    "__restrict__",
    "consteval",
    "constinit",
    "friend",
    "__kernel",
];
const OPENCL_IGNORED: [&str; 5] = ["kernel", "read_only", "write_only", "read_write", "restrict"];
const ARITHMETIC: [&str; 24] = [
    "void",
    "auto",
    "bool",
    "_Bool",
    "char",
    "char8_t",
    "char16_t",
    "char32_t",
    "wchar_t",
    "short",
    "int",
    "long",
    "signed",
    "__signed__",
    "unsigned",
    "float",
    "double",
    "__int64",
    "__int128",
    "_Float16",
    "__fp16",
    "__bf16",
    "__float128",
    "_Complex",
];

impl Parser<'_> {
    pub(super) fn is_type_keyword(&self) -> bool {
        ARITHMETIC.contains(&self.next()) || (self.is_opencl() && self.next() == "half")
    }

    fn is_ignored(&self) -> bool {
        IGNORED.contains(&self.next())
            || (self.is_opencl() && OPENCL_IGNORED.contains(&self.next().trim_start_matches("__")))
    }

    pub(super) fn address_space(&self) -> Option<AddressSpace> {
        let spaces = [
            ("global", AddressSpace::Global),
            ("constant", AddressSpace::Constant),
            ("local", AddressSpace::Local),
            ("private", AddressSpace::Private),
            ("generic", AddressSpace::Generic),
        ];
        spaces
            .into_iter()
            .find(|(name, _)| self.is_opencl() && *name == self.next().trim_start_matches("__"))
            .map(|(_, space)| space)
    }

    /// Whether what is next can only be part of specifiers.
    pub(super) fn is_specifier_keyword(&self) -> bool {
        let others = [
            "const",
            "static",
            "constexpr",
            "typedef",
            "struct",
            "class",
            "union",
            "enum",
            "decltype",
            "__attribute__",
            "__grid_constant__",
        ];
        self.is_type_keyword()
            || self.is_ignored()
            || others.contains(&self.next())
            || self.address_space().is_some()
    }

    pub(super) fn specifiers(&mut self) -> Fallible<Specifiers> {
        let (mut found, mut words, mut is_const, mut is_pipe) =
            (Specifiers::default(), Vec::new(), false, false);
        loop {
            let has_type = found.base.is_some() || !words.is_empty();
            if self.attributes(&mut found.attributes) {
                continue;
            }
            match self.next() {
                "const" | "__const" => is_const = true,
                "constexpr" => found.is_constant = true,
                "typedef" => found.is_typedef = true,
                "static" => found.is_static = true,
                "__grid_constant__" => found.attributes.grid_constant = true,
                "pipe" if self.is_opencl() => is_pipe = true,
                _ if self.is_ignored() || self.peek(0).kind == crate::read::cxx::old_token::Kind::Text => {}
                _ if let Some(space) = self.address_space() => found.attributes.space = Some(space),
                word if self.is_type_keyword() && found.base.is_none() => words.push(word),
                _ if self.skip_unknown_macro(has_type, &mut found.attributes) => continue,
                _ if has_type || !(self.peek(0).is_word() || self.next() == "::") => break,
                _ => {
                    found.base = Some(self.type_specifier(&mut found)?);
                    continue;
                }
            }
            self.take();
        }
        let base = if is_pipe {
            Some(self.term(Term::Handle(Handle::Pipe)))
        } else {
            found.base.or_else(|| self.arithmetic(&words))
        };
        found.base = base.map(|base| if is_const { self.term(Term::Const(base)) } else { base });
        found.is_constant |= is_const || found.attributes.space == Some(AddressSpace::Constant);
        Ok(found)
    }

    fn type_specifier(&mut self, found: &mut Specifiers) -> Fallible<TermId> {
        let start = self.at;
        let handle = match self.next() {
            _ if !self.is_opencl() => None,
            word if word.starts_with("image") && word.ends_with("_t") => Some(Handle::Image),
            "sampler_t" => Some(Handle::Sampler),
            "queue_t" => Some(Handle::Queue),
            "event_t" | "clk_event_t" | "reserve_id_t" => Some(Handle::Event),
            _ => None,
        };
        match self.next() {
            "struct" | "class" | "union" => self.record_specifier(&mut found.is_nameless_record),
            "enum" => self.enum_specifier(),
            "decltype" | "typeof" | "__typeof__" => {
                self.at = self.after(self.at + 1);
                Ok(self.not_understood(
                    &self.spelled_from(start),
                    self.span_from(start),
                    "the types of expressions are not worked out",
                ))
            }
            name if let Some(handle) = handle => {
                self.take();
                let target = self.term(Term::Handle(handle));
                Ok(self.alias(name, target, None))
            }
            _ => Ok(self.named_type()),
        }
    }

    /// Skips a name that a missing header must have defined as a macro, since no type or variable fits there.
    pub(super) fn skip_unknown_macro(&mut self, has_type: bool, attributes: &mut Attributes) -> bool {
        let (start, name) = (self.at, self.peek(0));
        if !name.is_word() || !looks_like_macro(name.text) || (!has_type && self.look_up(name.text).is_some())
        {
            return false;
        }
        self.take();
        let has_arguments = self.next() == "(";
        self.advance_past_arguments();
        let next = self.peek(0);
        let is_macro = match has_type {
            true => {
                (next.is_word()
                    && (!looks_like_macro(next.text) || self.is_specifier_keyword())
                    && next.text != "__attribute__"
                    && (!has_arguments || !matches!(next.text, "const" | "noexcept" | "override")))
                    || matches!(next.text, "*" | "&")
            }
            false => next.is_word() && (has_arguments || self.starts_another_type()),
        };
        if is_macro {
            attributes.doubt = Some(format!("the macro `{}` is not defined", name.text));
        } else {
            self.at = start;
        }
        is_macro
    }

    fn advance_past_arguments(&mut self) {
        if self.next() == "(" {
            self.skip();
        }
    }

    /// After a name, whether a type and then a declarator follow. If so that name was not the type.
    fn starts_another_type(&mut self) -> bool {
        let start = self.at;
        while matches!(self.next(), "const" | "volatile") {
            self.take();
        }
        let follower = self.peek(1);
        let is_type = self.is_specifier_keyword()
            && !self.next().starts_with("__attribute")
            && !self.next().starts_with("__restrict")
            || (self.peek(0).is_word()
                && (follower.is_word() && follower.text != "__attribute__"
                    || matches!(follower.text, "*" | "&" | "<" | "::")));
        self.at = start;
        is_type
    }

    fn arithmetic(&mut self, words: &[&str]) -> Option<TermId> {
        use Scalar::*;
        let count = |word: &str| words.iter().filter(|own| **own == word).count();
        let has = |word: &str| count(word) > 0;
        let by_sign = |signed, unsigned| if has("unsigned") { unsigned } else { signed };
        let scalar = match () {
            () if words.is_empty() => return None,
            () if has("void") || has("auto") => return Some(self.term(Term::Void)),
            () if has("bool") || has("_Bool") => Bool,
            () if has("char") => by_sign(if words.len() > 1 { SignedChar } else { Char }, UnsignedChar),
            () if has("char8_t") => UnsignedChar,
            () if has("char16_t") => UnsignedShort,
            () if has("char32_t") => UnsignedInt,
            () if has("wchar_t") => WideChar,
            () if has("half") || has("_Float16") || has("__fp16") => Half,
            () if has("__bf16") => BFloat,
            () if has("float") => Float,
            () if has("double") && has("long") => LongDouble,
            () if has("double") || words == ["_Complex"] => Double,
            () if has("__float128") => Float128,
            () if has("short") => by_sign(Short, UnsignedShort),
            () if has("__int128") => by_sign(Int128, UnsignedInt128),
            () if count("long") > 1 || has("__int64") => by_sign(LongLong, UnsignedLongLong),
            () if has("long") => by_sign(Long, UnsignedLong),
            () => by_sign(Int, UnsignedInt),
        };
        let term = self.term(Term::Scalar(scalar));
        Some(if has("_Complex") { self.term(Term::Complex(term)) } else { term })
    }

    /// A type with no name in it, up to one of `stops`. If what is next is not surely one, nothing is taken.
    pub(super) fn try_type(&mut self, stops: &[&str]) -> Option<TermId> {
        let start = self.at;
        let ty = self.nested(|this| {
            let mut specifiers = Specifiers::default();
            if this.is_specifier_keyword() {
                specifiers = this.specifiers().ok()?;
            } else {
                // The name is read once only, or nested arguments would take exponential time.
                specifiers.base = Some(match this.qualified_name() {
                    Found::Entity(Entity::Type(term)) => term,
                    Found::Nothing(_) if this.at > start => this.assumed(&this.spelled_from(start))?,
                    _ => return None,
                });
                if this.eat("const") {
                    specifiers.base = specifiers.base.map(|base| this.term(Term::Const(base)));
                }
            }
            this.declarator(&specifiers)
                .ok()
                .filter(|declarator| declarator.name.is_none())
                .map(|declarator| declarator.ty)
        });
        let ty = ty.flatten().filter(|_| stops.contains(&self.next()));
        self.at = if ty.is_some() { self.at } else { start };
        ty
    }

    /// Something that must be a type.
    pub(super) fn type_or_unknown(&mut self) -> TermId {
        let start = self.at;
        let read = self.specifiers().and_then(|specifiers| self.declarator(&specifiers));
        match read.ok().filter(|declarator| {
            declarator.name.is_none() && matches!(self.next(), "" | ";" | "," | ">" | "{" | "..." | ")")
        }) {
            Some(declarator) if declarator.attributes.align.is_some() => {
                self.alias(&self.spelled_from(start), declarator.ty, declarator.attributes.align)
            }
            Some(declarator) => declarator.ty,
            None => {
                self.at = start;
                self.skip_until(&[",", ">", "{"]);
                let name = self.spelled_from(start);
                self.not_understood(
                    &name,
                    self.span_from(start),
                    format!("`{name}` is not understood as a type"),
                )
            }
        }
    }
}
