//! The instructions of a probe's body: taking a value apart into its leaves, and building one from them.

use std::fmt::{Arguments, Write};

use crate::abi::plan::ValueType;
use crate::abi::{flatten, rules};
use crate::base::target::Target;
use crate::model::ir::{Param, Syntax, Ty, Type, Types};

/// The address space of global memory, on both vendors.
const GLOBAL: u32 = 1;

/// An SSA value.
pub(super) struct Operand {
    pub ty: Ty,
    pub name: String,
}

/// A leaf, and the indices that lead to it.
struct LeafPath {
    ty: Ty,
    indices: String,
    offset: u64,
}

pub(super) struct Writer<'a> {
    types: &'a Types,
    is_amd: bool,
    pub syntax: Syntax,
    pub text: String,
    value_count: usize,
}

impl<'a> Writer<'a> {
    pub fn new(types: &'a Types, target: &Target) -> Self {
        let syntax = rules::ir_syntax(target.llvm);
        Self { types, is_amd: !target.gpu.is_nvidia(), syntax, text: String::new(), value_count: 0 }
    }

    pub fn line(&mut self, text: Arguments<'_>) {
        _ = writeln!(self.text, "{text}");
    }

    /// Adds an instruction, and gives the name of its result.
    pub fn value(&mut self, instruction: Arguments<'_>) -> String {
        self.value_count += 1;
        let name = format!("%v{}", self.value_count);
        self.line(format_args!("  {name} = {instruction}"));
        name
    }

    pub fn spell(&self, ty: Ty) -> String {
        self.types.spell(ty, self.syntax.typed_pointers)
    }

    pub fn pointer(&self, pointee: &str, space: u32) -> String {
        Types::spell_pointer(self.syntax.typed_pointers.then_some(pointee), space)
    }

    pub fn address_space(&self, pointer: Ty) -> u32 {
        if let Type::Pointer(space) = self.types[pointer] { space } else { 0 }
    }

    /// Each index comes after `separator`.
    fn leaf_paths(&self, ty: Ty, separator: &str) -> Vec<LeafPath> {
        let members = match &self.types[ty] {
            _ if self.types.leaves(ty) == 0 => Vec::new(),
            Type::Array { count, element } => vec![*element; *count as usize],
            Type::Struct { fields, .. } => fields.clone(),
            _ => return vec![LeafPath { ty, indices: String::new(), offset: 0 }],
        };
        let mut paths = Vec::new();
        for (index, member) in members.into_iter().enumerate() {
            let start = match self.types[ty] {
                Type::Array { .. } => index as u64 * self.types.size(member),
                _ => self.types.offsets(ty)[index],
            };
            for inner in self.leaf_paths(member, separator) {
                let indices = format!("{separator}{index}{}", inner.indices);
                paths.push(LeafPath { ty: inner.ty, indices, offset: start + inner.offset });
            }
        }
        paths
    }

    pub fn extract_leaves(&mut self, whole: Operand, param: &Param) -> Vec<Operand> {
        if !self.types.is_aggregate(whole.ty) {
            return vec![whole];
        }
        let aggregate = format!("{} {}", self.spell(whole.ty), whole.name);
        let mut leaves = Vec::new();
        for LeafPath { ty, indices, offset } in self.leaf_paths(whole.ty, ", ") {
            if param.uses(offset, self.types.store_size(ty).max(1)) {
                leaves.push(Operand {
                    ty,
                    name: self.value(format_args!("extractvalue {aggregate}{indices}")),
                });
            }
        }
        leaves
    }

    /// Reads the `ty` that a `byval` or `byref` parameter called `name` points to.
    pub fn load_leaves(&mut self, ty: Ty, param: &Param, name: &str) -> Vec<Operand> {
        let whole = self.spell(ty);
        let space = self.address_space(param.ty);
        let base = format!("{whole}, {} {name}", self.pointer(&whole, space));
        let leaves = flatten::leaves(self.types, ty, &(0..self.types.size(ty)));
        let mut loaded = Vec::new();
        for (leaf, path) in leaves.into_iter().zip(self.leaf_paths(ty, ", i32 ")) {
            if leaf.is_padding || !param.uses(leaf.offset, self.types.store_size(leaf.ty)) {
                continue;
            }
            let address = self.value(format_args!("getelementptr inbounds {base}, i32 0{}", path.indices));
            let part = self.spell(leaf.ty);
            let align = param
                .read_align(leaf.offset)
                .map_or(String::new(), |align| format!(", align {}", align.bytes()));
            let name =
                self.value(format_args!("load {part}, {} {address}{align}", self.pointer(&part, space)));
            loaded.push(Operand { ty: leaf.ty, name });
        }
        loaded
    }

    /// Uses each leaf, in a way that no pass can drop.
    pub fn keep(&mut self, leaves: Vec<Operand>) {
        for leaf in leaves {
            let ty = ValueType::of(self.types, leaf.ty);
            let spelled = self.spell(leaf.ty);
            // Stored lane by lane, AMDGPU would load it lane by lane.
            if self.is_amd && matches!(ty.lane_bits, 8 | 16) && ty.bytes().is_multiple_of(4) {
                let dwords =
                    if ty.bytes() == 4 { "i32".to_owned() } else { format!("<{} x i32>", ty.bytes() / 4) };
                let cast = self.value(format_args!("bitcast {spelled} {} to {dwords}", leaf.name));
                self.store_volatile(&dwords, &cast);
            } else {
                self.store_volatile(&spelled, &leaf.name);
            }
        }
    }

    pub fn store_volatile(&mut self, ty: &str, value: &str) {
        self.line(format_args!("  store volatile {ty} {value}, {} null", self.pointer(ty, GLOBAL)));
    }

    /// A value of which no pass knows anything.
    pub fn make(&mut self, ty: Ty) -> String {
        let whole = self.spell(ty);
        let mut built = "undef".to_owned();
        for LeafPath { ty, indices, .. } in self.leaf_paths(ty, ", ") {
            let part = self.spell(ty);
            let leaf = self.value(format_args!("load volatile {part}, {} null", self.pointer(&part, GLOBAL)));
            built = if indices.is_empty() {
                leaf
            } else {
                self.value(format_args!("insertvalue {whole} {built}, {part} {leaf}{indices}"))
            };
        }
        built
    }
}
