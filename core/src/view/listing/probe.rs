//! The probe: IR whose body uses every leaf once, so that llc shows the accesses that a listing stands for.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::abi::flatten::{self, Leaf};
use crate::abi::plan::Vt;
use crate::abi::rules::Rules;
use crate::base::limits;
use crate::base::target::{HiddenBytes, Target};
use crate::model::ir::{self, OutUse, Param, Signature, Ty, Type, Types};

const GLOBAL: u32 = 1;

pub(crate) struct Probe<'a> {
    types: &'a Types,
    target: &'a Target,
    rules: Rules,
    named: BTreeSet<Ty>,
    text: String,
    values: usize,
}

impl<'a> Probe<'a> {
    pub fn new(types: &'a Types, target: &'a Target) -> Self {
        Self {
            types,
            target,
            rules: Rules::of(target),
            named: BTreeSet::new(),
            text: String::new(),
            values: 0,
        }
    }

    /// The module: its triple, the named types that it uses, and the functions.
    pub fn finish(self) -> String {
        let mut module = format!("target triple = \"{}\"\n", self.target.triple());
        for &ty in
            self.named.iter().filter(|ty| matches!(self.types[**ty], Type::Struct { name: Some(_), .. }))
        {
            _ = writeln!(
                module,
                "{} = type {}",
                self.spell(ty),
                self.types.spell_body(ty, self.rules.typed_pointers)
            );
        }
        module += &self.text;
        if let (Some(version), Some(_)) = (self.target.code_object, self.rules.amd.code_object) {
            let version = crate::Choice::name(version);
            _ = write!(
                module,
                "\n!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 {version}00}}\n"
            );
        }
        module
    }

    pub fn add(&mut self, signature: &Signature) {
        let mut types = signature.params.iter().chain(&signature.result).map(Param::value_type);
        let name = ir::quote(&signature.symbol);
        if signature.is_partial {
            return self.line(format_args!("\n; @{name} has a parameter of unknown type"));
        }
        if types.any(|ty| self.types.leaves(ty) > limits::LISTING_ITEMS) {
            return self.line(format_args!(
                "\n; @{name}: {}",
                limits::exceeded("the number of leaves", limits::LISTING_ITEMS)
            ));
        }
        signature.mentioned_types().for_each(|ty| self.note_names(ty));
        self.callee(signature);
        if !signature.is_kernel && self.target.gpu.is_nvidia() {
            self.caller(signature);
        }
        if signature.is_local && signature.address_taken {
            let pointer = Types::spell_pointer(None, 0);
            self.line(format_args!(
                "@{} = addrspace(1) global {pointer} @{name}",
                ir::quote(&format!("{}_address", signature.symbol))
            ));
        }
    }

    fn note_names(&mut self, ty: Ty) {
        match &self.types[ty] {
            _ if !self.named.insert(ty) => {}
            Type::Array { element, .. } => self.note_names(*element),
            Type::Struct { fields, .. } => fields.iter().for_each(|field| self.note_names(*field)),
            _ => {}
        }
    }

    /// Adds the signature alone, a parameter to a line.
    pub fn declare(&mut self, signature: &Signature) {
        signature.mentioned_types().for_each(|ty| self.note_names(ty));
        let header = signature.spell_apart(self.types, self.rules.typed_pointers);
        self.line(format_args!("\ndeclare {}{header}", self.convention(signature)));
    }

    fn convention(&self, signature: &Signature) -> &'static str {
        match (signature.is_kernel, self.target.gpu.is_nvidia()) {
            (false, _) => "",
            (true, true) => "ptx_kernel ",
            (true, false) => "amdgpu_kernel ",
        }
    }

    fn callee(&mut self, signature: &Signature) {
        let convention = self.convention(signature);
        let linkage = if signature.is_local && !signature.is_kernel { "internal " } else { "" };
        let header = signature.spell(self.types, self.rules.typed_pointers, Some("%a"));
        self.line(format_args!("\ndefine {linkage}{convention}{header}{} {{", self.attributes(signature)));
        let mut values = Vec::new();
        for (index, param) in signature
            .params
            .iter()
            .enumerate()
            .filter(|(_, param)| param.is_used && !matches!(param.out, Some(OutUse::Stored { .. })))
        {
            let name = format!("%a{index}");
            match param.in_memory() {
                Some(ty) => values.extend(self.read(ty, param, &name)),
                None => values.extend(self.split(param.ty, &name)),
            }
        }
        self.keep(values);
        let returned = signature.result.as_ref().map_or("void".to_owned(), |result| {
            format!("{} {}", self.spell(result.ty), self.make(result.ty))
        });
        self.store_out_arguments(signature);
        self.line(format_args!("  ret {returned}\n}}"));
    }

    fn store_out_arguments(&mut self, signature: &Signature) {
        let stored = |(index, param): (usize, &Param)| match param.out {
            Some(OutUse::Stored { ty, .. }) if !self.rules.typed_pointers => Some((index, ty, param.ty)),
            _ => None,
        };
        for (index, ty, pointer) in signature.params.iter().enumerate().filter_map(stored).collect::<Vec<_>>()
        {
            self.line(format_args!(
                "  store {} zeroinitializer, {} %a{index}",
                self.spell(ty),
                self.spell(pointer)
            ));
        }
    }

    fn attributes(&self, signature: &Signature) -> String {
        let is_about_hidden =
            |key: &str| key.starts_with("amdgpu-no-") || key == "amdgpu-implicitarg-num-bytes";
        let is_overridden = |key: &str| match self.target.hidden {
            Some(HiddenBytes::All) => is_about_hidden(key),
            Some(_) => key.contains("implicitarg"),
            None => false,
        };
        let kept = signature.attributes.iter().filter(|(key, _)| is_about_hidden(key) && !is_overridden(key));
        let mut text: String =
            kept.map(|(key, value)| format!(" \"{}\"=\"{}\"", ir::escape(key), ir::escape(value))).collect();
        match self.target.hidden {
            _ if self.target.gpu.is_nvidia() => text.clear(),
            Some(HiddenBytes::Exactly(0)) => text += " \"amdgpu-no-implicitarg-ptr\"",
            Some(HiddenBytes::Exactly(bytes)) => {
                _ = write!(text, " \"amdgpu-implicitarg-num-bytes\"=\"{bytes}\"")
            }
            Some(HiddenBytes::All) if !self.rules.amd.hidden_by_default => {
                text += " \"amdgpu-implicitarg-num-bytes\"=\"48\""
            }
            _ => {}
        }
        text
    }

    fn caller(&mut self, signature: &Signature) {
        let (types, typed) = (self.types, self.rules.typed_pointers);
        let in_memory = signature.params.iter().enumerate().filter(|(_, param)| param.in_memory().is_some());
        let pointers: Vec<_> =
            in_memory.map(|(index, param)| format!("{} %m{index}", param.spell_type(types, typed))).collect();
        self.line(format_args!(
            "define void @{}({}) {{",
            ir::quote(&format!("{}_caller", signature.symbol)),
            pointers.join(", ")
        ));
        let mut arguments = Vec::new();
        for (index, param) in signature.params.iter().enumerate() {
            let value = if param.in_memory().is_some() { format!("%m{index}") } else { self.make(param.ty) };
            arguments.push(format!("{} {value}", param.spell(types, typed)));
        }
        let mut result = signature.result.as_ref().map_or("void".to_owned(), |result| self.spell(result.ty));
        if let Some(extra) = &signature.variadic {
            let passed = if self.rules.ptx.has_variadics { extra.len() } else { 0 };
            arguments.extend(
                extra
                    .iter()
                    .take(passed)
                    .map(|&ty| format!("{} {}", self.spell(ty), self.make(ty)))
                    .collect::<Vec<_>>(),
            );
            let fixed: String =
                signature.params.iter().map(|param| param.spell_type(types, typed) + ", ").collect();
            result = format!("{result} ({fixed}...)");
        }
        let call = format!("call {result} @{}({})", ir::quote(&signature.symbol), arguments.join(", "));
        match &signature.result {
            Some(result) => {
                let value = self.value(format_args!("{call}"));
                let leaves = self.split(result.ty, &value);
                self.keep(leaves);
            }
            None => self.line(format_args!("  {call}")),
        }
        self.line(format_args!("  ret void\n}}"));
    }

    fn line(&mut self, text: std::fmt::Arguments<'_>) {
        _ = writeln!(self.text, "{text}");
    }

    fn value(&mut self, instruction: std::fmt::Arguments<'_>) -> String {
        self.values += 1;
        let name = format!("%v{}", self.values);
        self.line(format_args!("  {name} = {instruction}"));
        name
    }

    fn spell(&self, ty: Ty) -> String {
        self.types.spell(ty, self.rules.typed_pointers)
    }

    fn space(&self, pointer: Ty) -> u32 {
        if let Type::Pointer(space) = self.types[pointer] { space } else { 0 }
    }

    fn pointer(&self, pointee: &str, space: u32) -> String {
        Types::spell_pointer(self.rules.typed_pointers.then_some(pointee), space)
    }

    /// Each leaf's type with its indices, each of them after `separator`.
    fn leaves(&self, ty: Ty, separator: &str) -> Vec<(Ty, String)> {
        let members: Vec<Ty> = match &self.types[ty] {
            _ if self.types.leaves(ty) == 0 => Vec::new(),
            Type::Array { count, element } => vec![*element; *count as usize],
            Type::Struct { fields, .. } => fields.clone(),
            _ => return vec![(ty, String::new())],
        };
        let within = |(index, member)| {
            self.leaves(member, separator)
                .into_iter()
                .map(move |(leaf, path)| (leaf, format!("{separator}{index}{path}")))
        };
        members.into_iter().enumerate().flat_map(within).collect()
    }

    fn split(&mut self, ty: Ty, name: &str) -> Vec<(Ty, String)> {
        let (whole, leaves) = (self.spell(ty), self.leaves(ty, ", "));
        let extract = |(leaf, path): (Ty, String)| match path.as_str() {
            "" => (leaf, name.to_owned()),
            _ => (leaf, self.value(format_args!("extractvalue {whole} {name}{path}"))),
        };
        leaves.into_iter().map(extract).collect()
    }

    fn read(&mut self, ty: Ty, param: &Param, name: &str) -> Vec<(Ty, String)> {
        let (whole, space) = (self.spell(ty), self.space(param.ty));
        let leaves = flatten::leaves(self.types, ty, &(0..self.types.size(ty)))
            .into_iter()
            .zip(self.leaves(ty, ", i32 "));
        let load = |(leaf, (_, path)): (Leaf, (Ty, String))| {
            let (part, base) = (self.spell(leaf.ty), self.pointer(&whole, space));
            let at = self.value(format_args!("getelementptr inbounds {whole}, {base} {name}, i32 0{path}"));
            let align = param
                .read_align(leaf.offset)
                .map(|align| format!(", align {}", align.bytes()))
                .unwrap_or_default();
            (leaf.ty, self.value(format_args!("load {part}, {} {at}{align}", self.pointer(&part, space))))
        };
        leaves.filter(|(leaf, _)| !leaf.is_padding).map(load).collect()
    }

    fn keep(&mut self, values: Vec<(Ty, String)>) {
        for (ty, mut value) in values {
            let (vt, mut text) = (Vt::of(self.types, ty), self.spell(ty));
            // Stored lane by lane, AMDGPU would load it lane by lane.
            if !self.target.gpu.is_nvidia() && matches!(vt.bits, 8 | 16) && vt.total_bits() % 32 == 0 {
                let dwords =
                    if vt.bytes() == 4 { "i32".to_owned() } else { format!("<{} x i32>", vt.bytes() / 4) };
                value = self.value(format_args!("bitcast {text} {value} to {dwords}"));
                text = dwords;
            }
            self.line(format_args!("  store volatile {text} {value}, {} null", self.pointer(&text, GLOBAL)));
        }
    }

    fn make(&mut self, ty: Ty) -> String {
        let (whole, mut built) = (self.spell(ty), "undef".to_owned());
        for (leaf, path) in self.leaves(ty, ", ") {
            let part = self.spell(leaf);
            let value =
                self.value(format_args!("load volatile {part}, {} null", self.pointer(&part, GLOBAL)));
            built = if path.is_empty() {
                value
            } else {
                self.value(format_args!("insertvalue {whole} {built}, {part} {value}{path}"))
            };
        }
        built
    }
}
