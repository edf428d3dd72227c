//! How a parameter or a result is declared: as a scalar or as an array of bytes, and how aligned.
//!
//! LLVM: `NVPTXAsmPrinter::emitFunctionParamList` and `printReturnValStr`.

use crate::abi::plan::{Declaration, PtxClass, Remark, Slot};
use crate::abi::rules::{Rule, Rules};
use crate::base::units::Align;
use crate::model::ir::{Param, Passing, Ty, Type, Types};

/// The type of the bytes in parameter space.
pub(super) fn declared_type(param: &Param) -> Ty {
    match param.passing {
        Passing::ByVal(ty) => ty,
        _ => param.ty,
    }
}

pub(super) struct Declarer<'a> {
    pub types: &'a Types,
    pub rules: Rules,
    pub is_kernel: bool,
    /// llc sees every call to the function.
    pub has_known_callers: bool,
}

impl Declarer<'_> {
    /// A slot that has no pieces or accesses yet.
    pub fn slot(&self, param: &Param) -> Slot {
        let ty = declared_type(param);
        let size = self.types.size(ty);
        let type_align = self.types.align(ty);
        if let Some(declaration) = self.scalar_declaration(param) {
            return Slot::new(param.origin, size, type_align, declaration);
        }
        let mut slot = Slot::new(param.origin, size, self.alignment(param), Declaration::Bytes);
        if self.is_raised() && slot.align > type_align.max(param.align.unwrap_or_default()) {
            slot.remarks.push(Remark::RaisedAlignment);
        }
        slot
    }

    pub fn alignment(&self, param: &Param) -> Align {
        let stack_align = if self.rules.has(Rule::AlignStack) { param.stack_align } else { None };
        let Passing::ByVal(ty) = param.passing else {
            return stack_align.unwrap_or_else(|| self.optimized_align(param.ty));
        };
        let asked = match param.align {
            Some(align) if self.rules.has(Rule::ByValKeepsTypeAlignment) => {
                align.max(self.optimized_align(ty))
            }
            Some(align) => align,
            None => self.optimized_align(ty),
        };
        if param.is_align_exact {
            param.align.unwrap_or(asked)
        } else if self.is_kernel {
            stack_align.unwrap_or(asked)
        } else if self.rules.has(Rule::ByValAlignedToFour) {
            asked.max(Align::DWORD)
        } else {
            asked
        }
    }

    /// LLVM: `NVPTXTargetLowering::getFunctionParamOptimizedAlign`.
    fn optimized_align(&self, ty: Ty) -> Align {
        let mut align = self.types.align(ty);
        if self.rules.has(Rule::AlignmentCap) {
            align = align.min(Align::covering(128));
        }
        if self.is_raised() { align.max(Align::SIXTEEN) } else { align }
    }

    /// Whether llc sees every call, and so is free to choose the alignment.
    fn is_raised(&self) -> bool {
        self.rules.has(Rule::RaisedLocalAlignment) && self.has_known_callers
    }

    /// None where it is declared as an array of bytes.
    fn scalar_declaration(&self, param: &Param) -> Option<Declaration> {
        if matches!(param.passing, Passing::ByVal(_)) || self.is_passed_as_array(param.ty) {
            return None;
        }
        let bits = self.types.width(param.ty).count() as u32;
        let scalar = |class, bits| Declaration::Scalar { class, bits };
        if !self.is_kernel {
            let bits = if self.rules.has(Rule::RoundedScalars) { bits.next_power_of_two() } else { bits };
            return Some(scalar(PtxClass::Untyped, bits.max(32)));
        }
        Some(match self.types[param.ty] {
            Type::Float(_) if bits == 16 => scalar(PtxClass::Untyped, bits),
            Type::Float(_) => scalar(PtxClass::Float, bits),
            Type::Pointer(space) if self.rules.has(Rule::DescribedPointers) => {
                Declaration::Pointer { bits, space, align: param.align.unwrap_or_default() }
            }
            // A predicate cannot be a parameter.
            Type::Int(1) => scalar(PtxClass::Unsigned, 8),
            _ => scalar(PtxClass::Unsigned, bits),
        })
    }

    /// LLVM: `shouldPassAsArray`.
    fn is_passed_as_array(&self, ty: Ty) -> bool {
        match self.types[ty] {
            Type::Vector { .. } | Type::Array { .. } | Type::Struct { .. } => true,
            Type::Float(float) if float.bits() == 16 => self.rules.has(Rule::HalfAsBytes),
            Type::Int(129..) => self.rules.has(Rule::WideIntegersAsBytes),
            _ => self.types.width(ty).count() >= 128,
        }
    }
}
