//! What an AMD kernel's first SGPRs hold, from its descriptor (`AMDGPUUsage`, "Initial Kernel Execution State").

/// The user SGPRs in the order in which they are set up, each with its name in the assembler's directives and the
/// registers that it takes. Their positions are also their bits in `kernel_code_properties`.
const USER_SGPRS: [(&str, u32); 7] = [
    ("private_segment_buffer", 4),
    ("dispatch_ptr", 2),
    ("queue_ptr", 2),
    ("kernarg_segment_ptr", 2),
    ("dispatch_id", 2),
    ("flat_scratch_init", 2),
    ("private_segment_size", 1),
];
const POINTER_BIT: usize = 3;

/// The part of a kernel descriptor that decides the user SGPRs.
#[derive(Default)]
pub(crate) struct UserSgprs {
    pub properties: u16,
    /// Both count dwords.
    pub preload_length: u32,
    pub preload_offset: u32,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct EntryRegisters {
    /// The first of the two SGPRs with the kernarg segment's address. None if the kernel does without.
    pub pointer: Option<u32>,
    /// The SGPR that holds the first preloaded dword.
    pub preload_sgpr: u32,
    /// Both count dwords of the segment.
    pub preload_length: u32,
    pub preload_offset: u32,
}

impl UserSgprs {
    /// Takes the directive `.amdhsa_user_sgpr_NAME VALUE`.
    pub fn set(&mut self, name: &str, value: u8) {
        match name {
            "kernarg_preload_length" => self.preload_length = value.into(),
            "kernarg_preload_offset" => self.preload_offset = value.into(),
            _ => {
                if let Some(bit) = USER_SGPRS.iter().position(|(known, _)| *known == name) {
                    self.properties |= u16::from(value != 0) << bit;
                }
            }
        }
    }

    pub fn entry_registers(&self) -> EntryRegisters {
        let is_enabled = |bit: usize| self.properties >> bit & 1 == 1;
        let taken_before =
            |end: usize| (0..end).filter(|&bit| is_enabled(bit)).map(|bit| USER_SGPRS[bit].1).sum();
        EntryRegisters {
            pointer: is_enabled(POINTER_BIT).then(|| taken_before(POINTER_BIT)),
            preload_sgpr: taken_before(USER_SGPRS.len()),
            preload_length: self.preload_length,
            preload_offset: self.preload_offset,
        }
    }
}
