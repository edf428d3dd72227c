//! How a function's offsets are written for people.

use super::Function;
use crate::base::options::Offsets;
use crate::code;
use crate::model::unit::Kind;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum OffsetStyle {
    #[default]
    Decimal,
    Hexadecimal,
    /// As SASS addresses constant bank 0, where the block starts at this address.
    Bank(u64),
}

impl OffsetStyle {
    /// AMD's loads give the offset itself, in hexadecimal. Only a kernel has an address, once its size is known.
    pub(crate) fn of(offsets: Offsets, gpu: &str, function: &Function) -> Self {
        let size = if function.kind == Kind::Kernel { function.size } else { None };
        match (offsets, size.and_then(|size| code::bank_base(gpu, size))) {
            (Offsets::Decimal, _) => Self::Decimal,
            (Offsets::Address, Some(base)) => Self::Bank(base),
            _ => Self::Hexadecimal,
        }
    }

    /// With `?` where it is not known.
    pub(crate) fn spell(self, offset: Option<u64>) -> String {
        match (self, offset) {
            (_, None) => "?".to_owned(),
            (Self::Decimal, Some(offset)) => offset.to_string(),
            (Self::Hexadecimal, Some(offset)) => format!("{offset:#x}"),
            (Self::Bank(base), Some(offset)) => format!("c[0x0][{:#x}]", base + offset),
        }
    }

    /// What the rows of a diagram count from.
    pub(crate) fn origin(self) -> u64 {
        if let Self::Bank(base) = self { base } else { 0 }
    }
}
