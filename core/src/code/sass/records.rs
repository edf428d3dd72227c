//! The `.nv.info` records that nvdisasm prints before the code, which state each kernel's parameters.
//!
//! ```text
//! .section .nv.info.step,"",@"SHT_CUDA_INFO"
//! //----- nvinfo : EIATTR_PARAM_CBANK
//!     /*0080*/ .byte 0x04, 0x0a
//!     ...
//! ```

use rustc_hash::FxHashMap;

use crate::base::units::Size;
use crate::code::{integer, operands, split_word};
use crate::read::compiled::Argument;

#[derive(Default)]
pub(super) struct Parameters {
    /// Each with its position in the list.
    pub arguments: Vec<(u64, Argument)>,
    pub base: Option<u64>,
    pub size: Option<Size>,
}

#[derive(Default)]
pub(super) struct Records<'a> {
    pub by_kernel: FxHashMap<&'a str, Parameters>,
    kernel: Option<&'a str>,
    attribute: &'a str,
    bytes: Vec<u8>,
}

impl<'a> Records<'a> {
    pub fn start_section(&mut self, name: &'a str) {
        self.start_record("");
        self.kernel = name.strip_prefix(".nv.info.");
    }

    /// Takes a line of a section that holds no code.
    pub fn add_line(&mut self, line: &'a str) {
        if self.kernel.is_none() {
            return;
        }
        if let Some((_, attribute)) = line.split_once("nvinfo : ") {
            self.start_record(attribute);
        } else if let Some((_, data)) = line.split_once("*/") {
            let (directive, values) = split_word(data.trim_start());
            let size = match directive {
                ".byte" => 1,
                ".short" => 2,
                ".word" => 4,
                _ => return,
            };
            // Lengths and symbols are printed as expressions, and neither is needed.
            for value in operands(values) {
                self.bytes.extend(&integer(value).unwrap_or(0).to_le_bytes()[..size]);
            }
        }
    }

    fn start_record(&mut self, attribute: &'a str) {
        self.finish_record();
        self.attribute = attribute;
        self.bytes.clear();
    }

    /// The fields are those that `read::binary` takes from a cubin, after four bytes of header.
    fn finish_record(&mut self) -> Option<()> {
        let short =
            |offset: usize| Some(u64::from(u16::from_le_bytes(*self.bytes.get(offset..)?.first_chunk()?)));
        let size = match self.attribute {
            "EIATTR_KPARAM_INFO" => short(14)? >> 2,
            "EIATTR_KPARAM_INFO_V2" => short(12)?,
            "EIATTR_PARAM_CBANK" => {
                let parameters = self.by_kernel.entry(self.kernel?).or_default();
                parameters.base = short(8);
                parameters.size = short(10).map(Size::from_bytes);
                return Some(());
            }
            _ => return None,
        };
        let offset = Some(short(10)?).filter(|&offset| offset != u64::from(u16::MAX)).map(Size::from_bytes);
        let argument = Argument { offset, size: Size::from_bytes(size), ..Argument::default() };
        self.by_kernel.entry(self.kernel?).or_default().arguments.push((short(8)?, argument));
        Some(())
    }
}
