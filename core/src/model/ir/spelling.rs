//! Types and signatures as LLVM prints them.

use std::fmt::Write;

use super::{Extend, Param, Passing, Signature, Ty, Type, Types, quote};

impl Types {
    pub fn spell(&self, ty: Ty, typed_pointers: bool) -> String {
        let mut text = String::with_capacity(32);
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
            Type::Int(bits) => text.extend(["i", itoa::Buffer::new().format(*bits)]),
            Type::Float(float) => *text += float.name(),
            Type::Pointer(space) => *text += &Self::spell_pointer(typed_pointers.then_some("i8"), *space),
            Type::Vector { count, element } => {
                text.extend(["<", itoa::Buffer::new().format(*count), " x "]);
                self.write(text, *element, typed_pointers);
                text.push('>');
            }
            Type::Array { count, element } => {
                text.extend(["[", itoa::Buffer::new().format(*count), " x "]);
                self.write(text, *element, typed_pointers);
                text.push(']');
            }
            Type::Struct { fields, packed, .. } => {
                *text += if *packed { "<{" } else { "{" };
                for (index, field) in fields.iter().enumerate() {
                    *text += if index == 0 { " " } else { ", " };
                    self.write(text, *field, typed_pointers);
                }
                *text += if fields.is_empty() { "}" } else { " }" };
                *text += if *packed { ">" } else { "" };
            }
        }
    }

    pub fn spell_pointer(pointee: Option<&str>, space: u32) -> String {
        let (head, tail) = pointee.map_or(("ptr", ""), |pointee| (pointee, "*"));
        match space {
            0 => [head, tail].concat(),
            _ => [head, " addrspace(", itoa::Buffer::new().format(space), ")", tail].concat(),
        }
    }
}

impl Signature {
    /// From the result type to the closing parenthesis. With a `prefix`, parameters are named after it.
    pub fn spell(&self, types: &Types, typed_pointers: bool, prefix: Option<&str>) -> String {
        let (head, params) = self.spell_parts(types, typed_pointers, prefix);
        format!("{head}({})", params.join(", "))
    }

    /// Like `spell`, with each parameter on a line of its own.
    pub fn spell_apart(&self, types: &Types, typed_pointers: bool) -> String {
        let (head, params) = self.spell_parts(types, typed_pointers, None);
        format!("{head}({})", params.iter().map(|param| format!("\n  {param}")).collect::<Vec<_>>().join(","))
    }

    fn spell_parts(
        &self,
        types: &Types,
        typed_pointers: bool,
        prefix: Option<&str>,
    ) -> (String, Vec<String>) {
        let mut text = match &self.result {
            Some(result) => format!(
                "{} {}",
                result.attributes(types, typed_pointers),
                types.spell(result.ty, typed_pointers)
            ),
            None => "void".to_owned(),
        };
        let name = |index| prefix.map(|prefix| format!(" {prefix}{index}")).unwrap_or_default();
        let params = self
            .params
            .iter()
            .enumerate()
            .map(|(index, param)| param.spell(types, typed_pointers) + &name(index));
        let list: Vec<_> = params.chain(self.variadic.as_ref().map(|_| "...".to_owned())).collect();
        _ = write!(text, " @{}", quote(&self.symbol));
        (text.trim_start().to_owned(), list)
    }

    /// Every type that its spelling, or a call to it, names.
    pub fn mentioned_types(&self) -> impl Iterator<Item = Ty> {
        let stored = |param: &Param| {
            if let Some(super::OutUse::Stored { ty, .. }) = param.out { Some(ty) } else { None }
        };
        let own = self
            .params
            .iter()
            .chain(&self.result)
            .flat_map(move |param| [Some(param.ty), param.indirect_type(), stored(param)]);
        own.flatten().chain(self.variadic.iter().flatten().copied())
    }
}

impl Param {
    fn indirect_type(&self) -> Option<Ty> {
        if let Passing::StructReturn(ty) = self.passing { ty } else { self.in_memory() }
    }

    pub fn spell_type(&self, types: &Types, typed_pointers: bool) -> String {
        match (&types[self.ty], self.indirect_type()) {
            (Type::Pointer(space), Some(ty)) if typed_pointers => {
                Types::spell_pointer(Some(&types.spell(ty, true)), *space)
            }
            _ => types.spell(self.ty, typed_pointers),
        }
    }

    /// Its type and the attributes that matter to lowering.
    pub fn spell(&self, types: &Types, typed_pointers: bool) -> String {
        self.spell_type(types, typed_pointers) + &self.attributes(types, typed_pointers)
    }

    /// Each after a space.
    fn attributes(&self, types: &Types, typed_pointers: bool) -> String {
        let flags = [
            (self.in_reg, " inreg"),
            (self.no_alias, " noalias"),
            (self.extend == Extend::Sign, " signext"),
            (self.extend == Extend::Zero, " zeroext"),
            (matches!(self.passing, Passing::ByVal(_)), " byval"),
            (matches!(self.passing, Passing::ByRef(_)), " byref"),
            (matches!(self.passing, Passing::StructReturn(Some(_))), " sret"),
        ];
        let mut text: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        if let Some(ty) = self.indirect_type().filter(|_| !typed_pointers) {
            _ = write!(text, "({})", types.spell(ty, false));
        }
        self.align.iter().for_each(|align| _ = write!(text, " align {}", align.bytes()));
        if !typed_pointers {
            self.stack_align.iter().for_each(|align| _ = write!(text, " alignstack({})", align.bytes()));
            text += if self.grid_constant { " \"nvvm.grid_constant\"" } else { "" };
        }
        text
    }
}
