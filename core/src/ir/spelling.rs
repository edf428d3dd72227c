//! Signatures as LLVM prints them.

use std::fmt::Write;

use super::{Extend, Param, Passing, Signature, Type, Types, quote};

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
    pub fn mentioned_types(&self) -> impl Iterator<Item = super::Ty> {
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
    fn indirect_type(&self) -> Option<super::Ty> {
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
