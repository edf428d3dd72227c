//! Types and signatures as LLVM prints them, in the syntax of any release.

use std::fmt::Write;

use super::{Extend, OutUse, Param, Passing, Signature, Ty, Type, Types, quote};
use crate::base::text::push_number;

/// What differs in how releases write a signature.
#[derive(Clone, Copy)]
pub(crate) struct Syntax {
    /// `i8*`, not `ptr`.
    pub typed_pointers: bool,
    /// `byval(T)`, not `byval`.
    pub typed_attributes: bool,
    /// A parameter can have `alignstack`.
    pub has_alignstack: bool,
}

impl Types {
    pub fn spell(&self, ty: Ty, typed_pointers: bool) -> String {
        let mut text = String::with_capacity(96);
        self.write(&mut text, ty, typed_pointers);
        text
    }

    /// Like `spell`, but looks inside a named struct.
    pub fn spell_body(&self, ty: Ty, typed_pointers: bool) -> String {
        let mut text = String::new();
        self.write_body(&mut text, ty, typed_pointers);
        text
    }

    fn write(&self, text: &mut String, ty: Ty, typed_pointers: bool) {
        match &self[ty] {
            Type::Struct { name: Some(name), .. } => text.extend(["%", &quote(name)]),
            _ => self.write_body(text, ty, typed_pointers),
        }
    }

    fn write_body(&self, text: &mut String, ty: Ty, typed_pointers: bool) {
        match &self[ty] {
            Type::Int(bits) => {
                text.push('i');
                push_number(text, *bits);
            }
            Type::Float(float) => text.push_str(float.name()),
            Type::Pointer(space) => Self::write_pointer(text, typed_pointers.then_some("i8"), *space),
            Type::Vector { count, element } => {
                text.push('<');
                push_number(text, *count);
                text.push_str(" x ");
                self.write(text, *element, typed_pointers);
                text.push('>');
            }
            Type::Array { count, element } => {
                text.push('[');
                push_number(text, *count);
                text.push_str(" x ");
                self.write(text, *element, typed_pointers);
                text.push(']');
            }
            Type::Struct { fields, packed, .. } => {
                text.push_str(if *packed { "<{" } else { "{" });
                for (index, field) in fields.iter().enumerate() {
                    text.push_str(if index == 0 { " " } else { ", " });
                    self.write(text, *field, typed_pointers);
                }
                if !fields.is_empty() {
                    text.push(' ');
                }
                text.push_str(if *packed { "}>" } else { "}" });
            }
        }
    }

    /// With no pointee, an opaque pointer.
    pub fn spell_pointer(pointee: Option<&str>, space: u32) -> String {
        let mut text = String::new();
        Self::write_pointer(&mut text, pointee, space);
        text
    }

    fn write_pointer(text: &mut String, pointee: Option<&str>, space: u32) {
        text.push_str(pointee.unwrap_or("ptr"));
        if space != 0 {
            text.push_str(" addrspace(");
            push_number(text, space);
            text.push(')');
        }
        if pointee.is_some() {
            text.push('*');
        }
    }
}

impl Signature {
    /// From the result type to the closing parenthesis. With a `prefix`, parameters are named after it.
    pub fn spell(&self, types: &Types, syntax: Syntax, prefix: Option<&str>) -> String {
        format!("{}({})", self.spell_head(types, syntax), self.spell_params(types, syntax, prefix).join(", "))
    }

    /// Like `spell`, with each parameter on a line of its own.
    pub fn spell_apart(&self, types: &Types, syntax: Syntax) -> String {
        let params = self.spell_params(types, syntax, None);
        let lines: Vec<String> = params.iter().map(|param| format!("\n  {param}")).collect();
        format!("{}({})", self.spell_head(types, syntax), lines.join(","))
    }

    /// The result and the name.
    fn spell_head(&self, types: &Types, syntax: Syntax) -> String {
        let name = quote(&self.symbol);
        let Some(result) = &self.result else { return format!("void @{name}") };
        let ty = types.spell(result.ty, syntax.typed_pointers);
        format!("{} {ty} @{name}", result.spell_attributes(types, syntax)).trim_start().to_owned()
    }

    fn spell_params(&self, types: &Types, syntax: Syntax, prefix: Option<&str>) -> Vec<String> {
        let mut spelled = Vec::with_capacity(self.params.len());
        for (index, param) in self.params.iter().enumerate() {
            let mut text = param.spell(types, syntax);
            if let Some(prefix) = prefix {
                _ = write!(text, " {prefix}{index}");
            }
            spelled.push(text);
        }
        if self.variadic.is_some() {
            spelled.push("...".to_owned());
        }
        spelled
    }

    /// Every type that its spelling, a call to it or a store to an out-argument names.
    pub fn mentioned_types(&self) -> Vec<Ty> {
        let mut mentioned = self.variadic.clone().unwrap_or_default();
        for param in self.params.iter().chain(&self.result) {
            mentioned.push(param.ty);
            mentioned.extend(param.indirect_type());
            if let Some(OutUse::Stored { ty, .. }) = param.out {
                mentioned.push(ty);
            }
        }
        mentioned
    }
}

impl Param {
    /// The type that its `byval`, `byref` or `sret` names.
    fn indirect_type(&self) -> Option<Ty> {
        if let Passing::StructReturn(ty) = self.passing { ty } else { self.in_memory() }
    }

    pub fn spell_type(&self, types: &Types, syntax: Syntax) -> String {
        if syntax.typed_pointers
            && let Type::Pointer(space) = types[self.ty]
            && let Some(pointee) = self.indirect_type()
        {
            return Types::spell_pointer(Some(&types.spell(pointee, true)), space);
        }
        types.spell(self.ty, syntax.typed_pointers)
    }

    /// Its type and the attributes that matter to lowering.
    pub fn spell(&self, types: &Types, syntax: Syntax) -> String {
        self.spell_type(types, syntax) + &self.spell_attributes(types, syntax)
    }

    /// Each after a space.
    fn spell_attributes(&self, types: &Types, syntax: Syntax) -> String {
        let mut text = String::new();
        if self.in_reg {
            text.push_str(" inreg");
        }
        if self.no_alias {
            text.push_str(" noalias");
        }
        text.push_str(match self.extend {
            Extend::Sign => " signext",
            Extend::Zero => " zeroext",
            Extend::None => "",
        });
        text.push_str(match self.passing {
            Passing::ByVal(_) => " byval",
            Passing::ByRef(_) => " byref",
            Passing::StructReturn(Some(_)) => " sret",
            Passing::StructReturn(None) | Passing::Direct => "",
        });
        if let Some(ty) = self.indirect_type()
            && syntax.typed_attributes
        {
            _ = write!(text, "({})", types.spell(ty, syntax.typed_pointers));
        }
        if let Some(align) = self.align {
            _ = write!(text, " align {}", align.bytes());
        }
        if let Some(align) = self.stack_align
            && syntax.has_alignstack
        {
            _ = write!(text, " alignstack({})", align.bytes());
        }
        if self.grid_constant && !syntax.typed_pointers {
            text.push_str(" \"nvvm.grid_constant\"");
        }
        text
    }
}
