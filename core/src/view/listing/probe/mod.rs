//! The probe: IR whose body uses once each leaf that is not left unused, so that llc shows the accesses that a listing stands for.
//!
//! It takes lowered functions, and gives a module in the syntax of the target's release. Each leaf of an argument
//! is stored to a volatile address, and each leaf of a result is loaded from one.

mod writer;

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::abi::amdgpu::hidden;
use crate::abi::rules::{self, CodeObjectSwitch, Rule, Rules};
use crate::base::limits;
use crate::base::options::Choice;
use crate::base::target::{HiddenBytes, Target};
use crate::model::ir::{self, OutUse, Param, Signature, Ty, Type, Types};
use crate::report::Lowered;
use writer::{Operand, Writer};

pub(crate) struct Probe<'a> {
    types: &'a Types,
    target: &'a Target,
    rules: Rules,
    writer: Writer<'a>,
    /// Every type that the functions mention, at any depth.
    mentioned: BTreeSet<Ty>,
    /// Lines that the module needs once, however many functions ask for them.
    shared_lines: BTreeSet<String>,
}

impl<'a> Probe<'a> {
    pub fn new(types: &'a Types, target: &'a Target) -> Self {
        Self {
            types,
            target,
            rules: Rules::of(target.llvm),
            writer: Writer::new(types, target),
            mentioned: BTreeSet::new(),
            shared_lines: BTreeSet::new(),
        }
    }

    /// The module: its triple, the named types that it uses, and the functions.
    pub fn finish(self) -> String {
        let mut module = format!("target triple = \"{}\"\n", self.target.triple());
        for &ty in &self.mentioned {
            if matches!(self.types[ty], Type::Struct { name: Some(_), .. }) {
                let body = self.types.spell_body(ty, self.writer.syntax.typed_pointers);
                _ = writeln!(module, "{} = type {body}", self.writer.spell(ty));
            }
        }
        module.push_str(&self.writer.text);
        for line in &self.shared_lines {
            _ = writeln!(module, "{line}");
        }
        if let Some(version) = self.target.code_object.filter(|version| self.rules.writes(*version))
            && let CodeObjectSwitch::ModuleFlag(flag) = rules::code_object_switch(self.target.llvm)
        {
            _ = writeln!(module, "\n!llvm.module.flags = !{{!0}}");
            _ = writeln!(module, "!0 = !{{i32 1, !\"{flag}\", i32 {}00}}", version.name());
        }
        module
    }

    /// Adds the signature alone, a parameter to a line.
    pub fn declare(&mut self, signature: &Signature) {
        self.mention_types(signature);
        let header = signature.spell_apart(self.types, self.writer.syntax);
        self.writer.line(format_args!("\ndeclare {}{header}", self.convention(signature)));
    }

    /// Adds the function with its body, and on NVIDIA a function that calls it.
    pub fn add(&mut self, lowered: &Lowered) {
        let signature = &lowered.signature;
        let name = ir::quote(&signature.symbol);
        if signature.is_partial {
            self.writer.line(format_args!("\n; @{name} has a parameter of unknown type"));
            return;
        }
        let is_too_large = |param: &Param| self.types.leaves(param.value_type()) > limits::LISTING_ITEMS;
        if signature.params.iter().chain(&signature.result).any(is_too_large) {
            let reason = limits::exceeded("the number of leaves", limits::LISTING_ITEMS);
            self.writer.line(format_args!("\n; @{name}: {reason}"));
            return;
        }
        self.mention_types(signature);
        self.callee(lowered);
        if !signature.is_kernel && self.target.gpu.is_nvidia() {
            self.caller(signature);
        }
        if signature.is_local && signature.address_taken && !self.writer.syntax.typed_pointers {
            let holder = ir::quote(&format!("{}_address", signature.symbol));
            self.writer.line(format_args!("@{holder} = addrspace(1) global ptr @{name}"));
        }
    }

    fn mention_types(&mut self, signature: &Signature) {
        let mut pending = signature.mentioned_types();
        while let Some(ty) = pending.pop() {
            if !self.mentioned.insert(ty) {
                continue;
            }
            match &self.types[ty] {
                Type::Array { element, .. } => pending.push(*element),
                Type::Struct { fields, .. } => pending.extend(fields),
                _ => {}
            }
        }
    }

    fn convention(&self, signature: &Signature) -> &'static str {
        if !signature.is_kernel {
            ""
        } else if self.target.gpu.is_nvidia() {
            "ptx_kernel "
        } else {
            "amdgpu_kernel "
        }
    }

    fn callee(&mut self, lowered: &Lowered) {
        let signature = &lowered.signature;
        let convention = self.convention(signature);
        let linkage = if signature.is_local { "internal " } else { "" };
        let header = signature.spell(self.types, self.writer.syntax, Some("%a"));
        let attributes = self.hidden_attributes(signature);
        self.writer.line(format_args!("\ndefine {linkage}{convention}{header}{attributes} {{"));

        let returned_params = lowered.lowering.rewrite.as_ref().map_or(&[][..], |rewrite| &rewrite.params);
        let mut leaves = Vec::new();
        for (index, param) in signature.params.iter().enumerate() {
            if !param.is_used || returned_params.contains(&index) {
                continue;
            }
            let name = format!("%a{index}");
            leaves.extend(match param.in_memory() {
                Some(ty) => self.writer.load_leaves(ty, param, &name),
                None => self.writer.extract_leaves(Operand { ty: param.ty, name }, param),
            });
        }
        self.writer.keep(leaves);
        if !lowered.lowering.hidden.is_empty() {
            self.need_hidden_arguments(signature);
        }
        let returned = match &signature.result {
            Some(result) => format!("{} {}", self.writer.spell(result.ty), self.writer.make(result.ty)),
            None => "void".to_owned(),
        };
        self.store_out_arguments(signature, returned_params);
        self.writer.line(format_args!("  ret {returned}\n}}"));
    }

    /// Does what made the kernel have each of its hidden arguments.
    fn need_hidden_arguments(&mut self, signature: &Signature) {
        if self.rules.has(Rule::InfersUnusedHidden) {
            let pointer = self.writer.pointer("i8", 4);
            self.shared_lines.insert(format!("declare {pointer} @llvm.amdgcn.implicitarg.ptr()"));
            let address = self.writer.value(format_args!("call {pointer} @llvm.amdgcn.implicitarg.ptr()"));
            self.writer.store_volatile(&pointer, &address);
        }
        if signature.body.uses_dynamic_lds {
            self.shared_lines.insert("@dynamic_lds = external addrspace(3) global [0 x i8]".to_owned());
            self.writer.store_volatile(&self.writer.pointer("[0 x i8]", 3), "@dynamic_lds");
        }
        if signature.body.module_has_printf {
            self.shared_lines.insert("!llvm.printf.fmts = !{!1}\n!1 = !{!\"1:0:\"}".to_owned());
        }
    }

    /// The pass takes the last store first, since that may overwrite the others. So they are made in reverse.
    fn store_out_arguments(&mut self, signature: &Signature, returned_params: &[usize]) {
        for &index in returned_params.iter().rev() {
            let param = &signature.params[index];
            let Some(OutUse::Stored { ty, .. }) = param.out else { continue };
            let stored = self.writer.spell(ty);
            let pointer = param.spell_type(self.types, self.writer.syntax);
            let stored_pointer = self.writer.pointer(&stored, self.writer.address_space(param.ty));
            let mut address = format!("%a{index}");
            if pointer != stored_pointer {
                address = self.writer.value(format_args!("bitcast {pointer} {address} to {stored_pointer}"));
            }
            self.writer.line(format_args!("  store {stored} zeroinitializer, {stored_pointer} {address}"));
        }
    }

    /// The attributes that decide the hidden arguments, each after a space: the function's, or the user's choice.
    fn hidden_attributes(&self, signature: &Signature) -> String {
        const BYTE_COUNT: &str = "amdgpu-implicitarg-num-bytes";
        let mut text = String::new();
        if self.target.gpu.is_nvidia() {
            return text;
        }
        for (key, value) in &signature.attributes {
            let is_overridden = match self.target.hidden {
                Some(HiddenBytes::All) => true,
                Some(HiddenBytes::Exactly(_)) => key == BYTE_COUNT || key == "amdgpu-no-implicitarg-ptr",
                None => false,
            };
            if (key.starts_with("amdgpu-no-") || key == BYTE_COUNT) && !is_overridden {
                _ = write!(text, " \"{}\"=\"{}\"", ir::escape(key), ir::escape(value));
            }
        }
        match self.target.hidden {
            Some(HiddenBytes::Exactly(0)) => text.push_str(" \"amdgpu-no-implicitarg-ptr\""),
            Some(HiddenBytes::Exactly(bytes)) => _ = write!(text, " \"{BYTE_COUNT}\"=\"{bytes}\""),
            Some(HiddenBytes::All) if !self.rules.has(Rule::HiddenByDefault) => {
                _ = write!(text, " \"{BYTE_COUNT}\"=\"{}\"", hidden::full_size(self.target, self.rules));
            }
            _ => {}
        }
        text
    }

    /// Its own parameters are the addresses of the values that the call passes in memory.
    fn caller(&mut self, signature: &Signature) {
        let types = self.types;
        let syntax = self.writer.syntax;
        let mut addresses = Vec::new();
        for (index, param) in signature.params.iter().enumerate() {
            if param.in_memory().is_some() {
                addresses.push(format!("{} %m{index}", param.spell_type(types, syntax)));
            }
        }
        let name = ir::quote(&format!("{}_caller", signature.symbol));
        self.writer.line(format_args!("define void @{name}({}) {{", addresses.join(", ")));

        let mut arguments = Vec::new();
        for (index, param) in signature.params.iter().enumerate() {
            let value =
                if param.in_memory().is_some() { format!("%m{index}") } else { self.writer.make(param.ty) };
            arguments.push(format!("{} {value}", param.spell(types, syntax)));
        }
        if self.rules.has(Rule::VariadicBuffer) {
            for &ty in signature.variadic.iter().flatten() {
                arguments.push(format!("{} {}", self.writer.spell(ty), self.writer.make(ty)));
            }
        }
        let callee = ir::quote(&signature.symbol);
        let call = format!("call {} @{callee}({})", self.call_type(signature), arguments.join(", "));
        if let Some(result) = &signature.result {
            let name = self.writer.value(format_args!("{call}"));
            let leaves = self.writer.extract_leaves(Operand { ty: result.ty, name }, result);
            self.writer.keep(leaves);
        } else {
            self.writer.line(format_args!("  {call}"));
        }
        self.writer.line(format_args!("  ret void\n}}"));
    }

    /// The result's type, or for a variadic function its whole type.
    fn call_type(&self, signature: &Signature) -> String {
        let result =
            signature.result.as_ref().map_or("void".to_owned(), |result| self.writer.spell(result.ty));
        if signature.variadic.is_none() {
            return result;
        }
        let fixed: String = signature
            .params
            .iter()
            .map(|param| param.spell_type(self.types, self.writer.syntax) + ", ")
            .collect();
        format!("{result} ({fixed}...)")
    }
}
