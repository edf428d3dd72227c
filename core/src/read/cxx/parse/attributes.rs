//! The many spellings of alignment and packing.

use super::Parser;
use super::cursor::WITH_OPERAND;
use crate::base::units::Align;
use crate::model::source::AddressSpace;
use crate::read::cxx::expression::Evaluator;

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub align: Option<u64>,
    pub packed: bool,
    pub no_unique_address: bool,
    pub msvc_no_unique_address: bool,
    pub empty_bases: bool,
    pub trivial_abi: bool,
    pub grid_constant: bool,
    pub vector_lanes: Option<u64>,
    pub vector_bytes: Option<u64>,
    pub space: Option<AddressSpace>,
    /// Something here may change a layout in a way that is not known, as a clause after "because".
    pub doubt: Option<String>,
}

/// These change a layout by rules that are not modelled.
const UNMODELLED: [&str; 5] = ["ms_struct", "gcc_struct", "mode", "matrix_type", "randomize_layout"];

impl Parser<'_> {
    /// Takes every attribute that is next, and says whether there was one.
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> bool {
        let start = self.at;
        loop {
            let (word, open) = (self.next(), self.at + 1);
            let has_operand = self.peek(1).text == "(";
            let end = match word {
                "[" if self.peek(1).text == "[" => self.after(self.at),
                "decltype" | "sizeof" | "alignof" | "typeof" | "__typeof__" => return self.at > start,
                _ if has_operand && WITH_OPERAND.contains(&word) => self.after(open),
                _ => return self.at > start,
            };
            match word {
                "alignas" | "_Alignas" => {
                    self.take();
                    self.attribute("aligned", into);
                }
                "[" | "__attribute__" | "__attribute" | "__declspec" => self.attribute_list(end, into),
                _ => {}
            }
            self.at = end;
        }
    }

    fn attribute_list(&mut self, end: usize, into: &mut Attributes) {
        self.take();
        while self.at < end && !self.next().is_empty() {
            let token = self.take();
            if token.is_word() {
                let is_microsoft = self.at >= 3 && self.tokens[self.at - 3].text == "msvc";
                let after = if self.next() == "(" { self.after(self.at) } else { self.at };
                self.attribute(
                    if is_microsoft { "msvc_no_unique_address" } else { token.text.trim_matches('_') },
                    into,
                );
                self.at = after;
            }
        }
    }

    fn attribute(&mut self, name: &str, into: &mut Attributes) {
        /// What `aligned` without a number means.
        const LARGEST_USEFUL: u64 = 16;
        let start = self.at;
        let mut number = |this: &mut Self| {
            let value = this.eat("(").then(|| this.size_operand()).flatten();
            if value.is_none() {
                this.at = this.after(start);
                into.doubt = Some(format!("the value of `{name}{}` is not known", this.spelled_from(start)));
            }
            value
        };
        match name {
            "aligned" if self.next() != "(" => into.align = into.align.max(Some(LARGEST_USEFUL)),
            "aligned" | "align" => match number(self) {
                Some(bytes) if bytes > 0 && Align::new(bytes).is_none() => {
                    into.doubt = Some(format!("{bytes} is not a valid alignment"))
                }
                bytes => into.align = into.align.max(bytes.filter(|&bytes| bytes > 0)),
            },
            "ext_vector_type" => into.vector_lanes = number(self),
            "vector_size" => into.vector_bytes = number(self),
            "address_space" => into.space = number(self).map(|space| AddressSpace::Numbered(space as u32)),
            "packed" => into.packed = true,
            "no_unique_address" => into.no_unique_address = true,
            "msvc_no_unique_address" => into.msvc_no_unique_address = true,
            "empty_bases" => into.empty_bases = true,
            "trivial_abi" => into.trivial_abi = true,
            "grid_constant" => into.grid_constant = true,
            _ if UNMODELLED.contains(&name) => {
                into.doubt = Some(format!("the attribute `{name}` is not modelled"))
            }
            _ => {}
        }
    }

    /// A number, or a type that stands for its alignment, up to a `)`.
    fn size_operand(&mut self) -> Option<u64> {
        match self.try_type(&[")"]) {
            Some(ty) => self.extent_of(ty).map(|extent| extent.align.bytes()),
            None => self.constant(&[")"]).and_then(|int| int.value.try_into().ok()),
        }
    }
}
