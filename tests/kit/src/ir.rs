//! Reads a function's signature out of LLVM IR, whoever printed it.

use std::collections::BTreeMap;

use crate::SEPARATOR;

/// Linkage, and attributes that do not change how a value travels.
const IGNORED: [&str; 12] = [
    "define",
    "dso_local",
    "hidden",
    "protected",
    "noundef",
    "nonnull",
    "noalias",
    "writable",
    "dead_on",
    "dereferenceable",
    "ptx_kernel",
    "amdgpu_kernel",
];

/// The definition of `name` without its parameters' names, then the named types that it depends on.
pub fn signature(module: &str, name: &str) -> Option<String> {
    let line =
        module.lines().find(|line| line.starts_with("define") && line.contains(&format!(" @{name}(")))?;
    let line = line[..line.rfind(')')?].replace(&format!("@{name}("), "@ ").replace(',', " ,");
    let is_type = |word: &str| word.starts_with("%struct") || word.starts_with("%union");
    let is_kept = |word: &&str| {
        !IGNORED.iter().any(|start| word.starts_with(start)) && (!word.starts_with('%') || is_type(word))
    };
    let mut parts =
        vec![line.split_whitespace().filter(is_kept).collect::<Vec<_>>().join(" ").replace(" ,", ",")];
    let bodies: BTreeMap<&str, &str> =
        module.lines().filter_map(|line| line.split_once(" = type ")).collect();
    let mut next = 0;
    while let Some(text) = parts.get(next).cloned() {
        for used in text.split(|c: char| " ,()[]".contains(c)).filter(|word| is_type(word)) {
            let definition = format!("{used} = {}", bodies.get(used)?);
            parts.extend((!parts.contains(&definition)).then_some(definition));
        }
        next += 1;
    }
    Some(parts.join(SEPARATOR))
}
