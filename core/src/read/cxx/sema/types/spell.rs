//! The names of types and template instances.
//!
//! A name can be exponentially longer than its source, so each is cut at a length. No name is an identity.

use std::fmt::Write;

use super::{Argument, Kind, Length, Ty};
use crate::base::limits;
use crate::model::source::{AddressSpace, Scalar};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::expressions::arithmetic::scalar_of;
use crate::read::cxx::sema::expressions::values::Value;
use crate::read::cxx::sema::scopes::{ScopeId, ScopeKind};
use crate::read::cxx::sema::templates::packs::flatten;
use crate::read::cxx::syntax::{Builtin, ReferenceKind};

struct Speller<'s, 'a> {
    sema: &'s Sema<'a>,
    text: String,
    /// Classes get their namespaces.
    is_full: bool,
}

impl<'a> Sema<'a> {
    fn spelled(&self, is_full: bool, write: impl FnOnce(&mut Speller<'_, 'a>)) -> String {
        let mut speller = Speller { sema: self, text: String::new(), is_full };
        write(&mut speller);
        if speller.is_over() {
            let cut = speller.text.floor_char_boundary(speller.length());
            speller.text.truncate(cut);
            speller.text.push('…');
        }
        speller.text
    }

    /// `const float *`, or `Batch<float, 640>`.
    pub(crate) fn type_name(&self, ty: Ty) -> String {
        self.spelled(false, |speller| speller.ty(ty))
    }

    /// `Triple<char>`.
    pub(crate) fn instance_name(&self, template: &str, arguments: &[Argument<'a>]) -> String {
        self.spelled(false, |speller| {
            speller.write(template);
            speller.arguments(arguments);
        })
    }

    /// With namespaces.
    pub(crate) fn full_type_name(&self, ty: Ty) -> String {
        self.spelled(true, |speller| speller.ty(ty))
    }

    /// `<float, 4>`, with namespaces.
    pub(crate) fn arguments_name(&self, arguments: &[Argument<'a>]) -> String {
        self.spelled(true, |speller| speller.arguments(arguments))
    }

    /// `outer::Class<int>::`, or nothing for the global scope.
    pub(crate) fn scope_prefix(&self, scope: ScopeId) -> String {
        self.spelled(true, |speller| speller.prefix(scope))
    }
}

impl<'a> Speller<'_, 'a> {
    fn length(&self) -> usize {
        if self.is_full { limits::shown::FUNCTION_NAME_BYTES } else { limits::shown::TYPE_NAME_BYTES }
    }

    fn is_over(&self) -> bool {
        self.text.len() > self.length()
    }

    fn write(&mut self, text: impl std::fmt::Display) {
        // Writing to a `String` cannot fail.
        _ = write!(self.text, "{text}");
    }

    fn ty(&mut self, ty: Ty) {
        if self.is_over() {
            return;
        }
        let sema = self.sema;
        match sema.written(ty) {
            Kind::Builtin(builtin) => self.write(builtin_name(builtin)),
            Kind::NullPointer => self.write("nullptr_t"),
            Kind::Handle(handle) => self.write(handle.kind()),
            Kind::Qualified(inner, qualifiers) => {
                let words = [(qualifiers.is_const, "const"), (qualifiers.is_volatile, "volatile")];
                let words: Vec<_> =
                    words.into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect();
                if matches!(sema.written(inner), Kind::Pointer(_)) {
                    self.ty(inner);
                    self.write(words.join(" "));
                } else {
                    self.write(qualifiers.space.map_or("", AddressSpace::prefix));
                    words.iter().for_each(|word| self.write(format_args!("{word} ")));
                    self.ty(inner);
                }
            }
            Kind::Pointer(pointee) => self.indirection(pointee, "*"),
            Kind::Reference(referred, ReferenceKind::Lvalue) => self.indirection(referred, "&"),
            Kind::Reference(referred, ReferenceKind::Rvalue) => self.indirection(referred, "&&"),
            Kind::MemberPointer { class, pointee } => {
                self.ty(pointee);
                self.write(' ');
                self.ty(class);
                self.write("::*");
            }
            Kind::Array(..) => self.array(ty),
            Kind::Vector(element, count) => {
                self.ty(element);
                self.write(count);
            }
            Kind::Complex(part) => {
                self.write("_Complex ");
                self.ty(part);
            }
            Kind::Atomic(value) => {
                self.write("_Atomic ");
                self.ty(value);
            }
            Kind::BitInt { bits, is_signed } => {
                self.write(format_args!("{}_BitInt({bits})", if is_signed { "" } else { "unsigned " }));
            }
            Kind::Function(signature) => {
                self.ty(signature.result);
                self.write(" (");
                self.list(signature.parameters);
                self.write(')');
            }
            Kind::Class(class) => {
                if self.is_full {
                    self.prefix(sema[class].home);
                }
                self.write(sema[class].name);
                if let Some(origin) = sema[class].origin {
                    self.arguments(origin.arguments);
                }
            }
            Kind::Enum(enumeration) => {
                if self.is_full {
                    self.prefix(sema[enumeration].env.scope);
                }
                self.write(sema[enumeration].name);
            }
            Kind::Alias { name: "", target, .. } => self.ty(target),
            Kind::Alias { name, .. } | Kind::Opaque { name, .. } => self.write(name),
            Kind::Unknown(unknown) => self.unknown(&sema[unknown].name),
            Kind::BracedList => self.write("{...}"),
            Kind::Placeholder(_) | Kind::Applied(..) | Kind::Dependent => self.unknown(""),
        }
    }

    fn unknown(&mut self, name: &str) {
        self.write(if name.is_empty() { "?" } else { name });
    }

    fn indirection(&mut self, target: Ty, mark: &str) {
        if let Kind::Function(signature) = self.sema.written(target) {
            self.ty(signature.result);
            self.write(format_args!(" ({mark})("));
            self.list(signature.parameters);
            self.write(')');
            return;
        }
        self.ty(target);
        let gap = if self.text.ends_with('*') { "" } else { " " };
        self.write(format_args!("{gap}{mark}"));
    }

    fn array(&mut self, mut ty: Ty) {
        let mut lengths = Vec::new();
        while let Kind::Array(element, length) = self.sema.written(ty) {
            lengths.push(length);
            ty = element;
        }
        self.ty(ty);
        for length in lengths {
            self.write('[');
            match length {
                Length::Known(count) => self.write(count),
                Length::Unbounded => {}
                Length::Unknown(unknown) => self.unknown(&self.sema[unknown].name),
                Length::Placeholder(_) | Length::Dependent => self.unknown(""),
            }
            self.write(']');
        }
    }

    fn prefix(&mut self, scope: ScopeId) {
        let Some(parent) = self.sema[scope].parent else { return };
        match self.sema[scope].kind {
            ScopeKind::Class(class) => {
                self.ty(self.sema[class].ty);
                self.write("::");
            }
            ScopeKind::Namespace { name, .. } if !name.is_empty() => {
                self.prefix(parent);
                self.write(format_args!("{name}::"));
            }
            _ => self.prefix(parent),
        }
    }

    fn arguments(&mut self, arguments: &[Argument<'a>]) {
        self.write('<');
        self.list(arguments);
        self.write('>');
    }

    fn list(&mut self, arguments: &[Argument<'a>]) {
        for (index, argument) in flatten(arguments).into_iter().enumerate() {
            if self.is_over() {
                return;
            }
            if index > 0 {
                self.write(", ");
            }
            match argument {
                Argument::Type(ty) => self.ty(ty),
                Argument::Value(ty, value) => self.value(Some(ty), *value),
                Argument::Template(template) => self.write(self.sema[template].name),
                Argument::Unknown(unknown) => self.unknown(&self.sema[unknown].name),
                _ => self.unknown(""),
            }
        }
    }

    fn value(&mut self, ty: Option<Ty>, value: Value<'a>) {
        match (value, ty.map(|ty| (ty, self.sema.kind(ty)))) {
            _ if self.is_over() => {}
            (Value::Integer(number), Some((_, Kind::Builtin(Builtin::Bool)))) => self.write(number != 0),
            (Value::Integer(number), Some((ty, Kind::Enum(_)))) => {
                self.write('(');
                self.ty(ty);
                self.write(format_args!("){number}"));
            }
            (Value::Integer(number), _) => self.write(number),
            (Value::Float(bits), _) => self.write(format_args!("{:?}", f64::from_bits(bits))),
            (Value::Null, _) => self.write("nullptr"),
            (Value::Function(instance), _) => {
                let instance = &self.sema[instance];
                self.write(self.sema[instance.function].name);
                if !instance.arguments.is_empty() {
                    self.arguments(instance.arguments);
                }
            }
            (Value::Member(variable), _) => self.write(format_args!("&{}", self.sema[variable].name)),
            (Value::Aggregate(parts), _) => {
                self.write('{');
                for (index, part) in parts.iter().enumerate() {
                    self.write(if index > 0 { ", " } else { "" });
                    self.value(None, *part);
                }
                self.write('}');
            }
            _ => self.unknown(""),
        }
    }
}

fn builtin_name(builtin: Builtin) -> &'static str {
    match builtin {
        Builtin::Char8 => "char8_t",
        Builtin::Char16 => "char16_t",
        Builtin::Char32 => "char32_t",
        Builtin::Half => "half",
        Builtin::Fp16 => "__fp16",
        _ => scalar_of(builtin).map_or("void", Scalar::name),
    }
}
