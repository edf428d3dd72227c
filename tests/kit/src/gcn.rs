//! Reads the ABI facts out of AMDGPU assembly, whoever printed it.

use std::collections::BTreeMap;

use crate::{Functions, SEPARATOR, layout_and_sequence, squeeze};

#[derive(Default)]
struct Kernel {
    layout: Vec<String>,
    hidden: Vec<String>,
    sequence: Vec<String>,
    pointer: Option<String>,
    halves: usize,
}

/// For each kernel, `layout` is the kernarg segment's alignment and size and each explicit
/// argument's `offset size kind`; `hidden` is the same for the rest, counted from the first of them,
/// which makes it alike for most kernels; `sequence` is the loads without registers. `pointer` is the base
/// of the first scalar load that is run, and `halves` counts the loads that fill half a register.
pub fn read(text: &str) -> Functions {
    let mut kernels = BTreeMap::new();
    read_code(text, &mut kernels);
    read_metadata(text, &mut kernels);
    let settle = |(name, kernel): (&str, Kernel)| {
        let mut facts = layout_and_sequence(&kernel.layout, kernel.sequence);
        facts.insert("hidden".to_owned(), kernel.hidden.join(SEPARATOR));
        facts.extend(kernel.pointer.map(|pointer| ("pointer".to_owned(), pointer)));
        facts.insert("halves".to_owned(), kernel.halves.to_string());
        (name.to_owned(), facts)
    };
    kernels.into_iter().map(settle).collect()
}

fn read_code<'a>(text: &'a str, kernels: &mut BTreeMap<&'a str, Kernel>) {
    let mut open: Option<(&str, Kernel)> = None;
    for line in text.lines().map(|line| line.split(';').next().unwrap_or(line).trim_end()) {
        if let Some(name) = label(line) {
            open = Some((name, Kernel::default()));
        } else if line.trim_start().starts_with("s_endpgm") {
            kernels.extend(open.take());
        } else if let Some((_, kernel)) = &mut open {
            // For old firmware a kernel with preloaded arguments starts by loading them, then jumps over this.
            if line.split_whitespace().eq([".p2align", "8"]) {
                kernel.sequence.clear();
                kernel.pointer = None;
            }
            if line.contains("s_load_") && kernel.pointer.is_none() {
                kernel.pointer = line.split(',').nth(1).map(squeeze);
            }
            kernel.halves += usize::from(line.contains("_load_d16_"));
            kernel.sequence.extend(load(line));
            // Code object v2 and Mesa keep the segment in an amd_kernel_code_t block.
            kernel.layout.extend(line.trim_start().strip_prefix("kernarg_segment_").map(squeeze));
        }
    }
}

fn label(line: &str) -> Option<&str> {
    // LLVM 8 names basic blocks BB0_1, without the dot of later releases.
    let is_local = line.starts_with(['.', ' ', '\t']) || line.starts_with("BB") || line.contains("$local");
    line.strip_suffix(':').filter(|_| !is_local)
}

fn load(line: &str) -> Option<String> {
    let (opcode, operands) = line.trim_start().split_once(char::is_whitespace)?;
    let (family, width) = opcode.split_once("_load_")?;
    if !["s", "global", "flat"].contains(&family) {
        return None;
    }
    // Which half of a register a d16 load fills is the register allocator's business.
    let width = match width.replace("_hi", "").as_str() {
        "d16_b16" => "u16",
        "d16_u8" => "u8",
        "short_d16" => "ushort",
        "ubyte_d16" => "ubyte",
        _ => width,
    };
    let offset = match operands.split_once("offset:") {
        Some((_, rest)) => rest.split_whitespace().next(),
        // Modifiers such as `nv` can follow the offset.
        None => operands.rsplit(',').next().and_then(|last| last.split_whitespace().next()),
    };
    Some(format!("{family}_load_{width} +{}", offset.and_then(number).unwrap_or(0)))
}

fn number(text: &str) -> Option<i64> {
    match text.trim().strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => text.trim().parse().ok(),
    }
}

fn read_metadata<'a>(text: &'a str, kernels: &mut BTreeMap<&'a str, Kernel>) {
    let Some((_, list)) = text.split_once("amdhsa.kernels:") else { return };
    let list = list.split("\namdhsa.").next().unwrap_or(list);
    for entry in list.split("\n  - ").skip(1) {
        // An argument has a `.name` too, but further indented.
        let own: Vec<&str> = entry.lines().filter(|line| !line.starts_with("     ")).collect();
        let Some(name) = value(&own, ".name:") else { continue };
        let Kernel { layout, hidden, .. } = kernels.entry(name).or_default();
        let mut first_hidden = None;
        for key in ["align", "size"] {
            layout.extend(value(&own, &format!(".kernarg_segment_{key}:")).map(|n| format!("{key} {n}")));
        }
        for argument in entry.split("\n      - ").filter(|item| item.contains(".value_kind:")) {
            let lines: Vec<&str> = argument.lines().collect();
            let [offset, size, kind] =
                [".offset:", ".size:", ".value_kind:"].map(|key| value(&lines, key).unwrap_or("?"));
            match (number(offset), kind.strip_prefix("hidden_")) {
                (Some(offset), Some(kind)) => {
                    hidden.push(format!("{} {size} {kind}", offset - *first_hidden.get_or_insert(offset)))
                }
                _ => layout.push(format!("{offset} {size} {kind}")),
            }
        }
        layout.extend(first_hidden.map(|offset| format!("{offset} hidden")));
    }
}

fn value<'a>(lines: &[&'a str], key: &str) -> Option<&'a str> {
    lines.iter().find_map(|line| line.trim_start().strip_prefix(key)).map(str::trim)
}

#[cfg(test)]
mod tests {
    #[test]
    fn code_and_metadata_meet_by_name() {
        let text = "k: ; @k\n\ts_load_dwordx2 s[0:1], s[4:5], 0x10\n.LBB0_1:
\tglobal_load_short_d16_hi v1, v0, s[4:5] offset:2\n\ts_endpgm
amdhsa.kernels:
  - .args:
      - .name:           a
        .offset:         0
        .size:           4
        .value_kind:     by_value
      - .offset:         8
        .size:           4
        .value_kind:     hidden_block_count_x
    .kernarg_segment_align: 8
    .kernarg_segment_size: 24
    .name:           k
amdhsa.version:
  - 1";
        let functions = super::read(text);
        assert_eq!(functions.len(), 1);
        assert_eq!(functions["k"]["layout"], "align 8; size 24; 0 4 by_value; 8 hidden");
        assert_eq!(functions["k"]["hidden"], "0 4 block_count_x");
        assert_eq!(functions["k"]["sequence"], "global_load_ushort +2; s_load_dwordx2 +16");
    }
}
