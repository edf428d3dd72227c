//! What a module's bodies say about the hidden arguments of its AMD kernels.
//!
//! It takes the module's outline and each function's body, and fills in the kernels' [`BodyFacts`].

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::header::Header;
use super::outline::Outline;
use super::uses;
use crate::model::ir::{BodyFacts, HiddenUse};

pub(super) fn apply(text: &str, outline: &Outline<'_>, headers: &mut [Header<'_>]) {
    let lds_users = dynamic_lds_users(text, outline, headers);
    for header in headers.iter_mut().filter(|header| header.signature.is_kernel) {
        let body = header.body.clone().map_or("", |body| &text[body]);
        let may_need_hidden = body.lines().any(may_need_hidden_arguments);
        header.signature.body = BodyFacts {
            hidden_use: if may_need_hidden { HiddenUse::Possible } else { HiddenUse::None },
            uses_dynamic_lds: lds_users.contains(&header.signature.symbol),
            module_has_printf: outline.has_printf_formats,
        };
    }
}

/// The names of the dynamic LDS variables, and of every function that reaches one.
fn dynamic_lds_users(text: &str, outline: &Outline<'_>, headers: &[Header<'_>]) -> FxHashSet<String> {
    let mut pending = Vec::new();
    for global in outline.globals.iter().filter(|global| is_dynamic_lds(&text[(*global).clone()])) {
        let defined = uses::mentions(text, global.clone(), b'@').next();
        pending.extend(defined.map(|mention| mention.name.into_owned()));
    }
    let mut found = FxHashSet::default();
    if pending.is_empty() {
        return found;
    }
    let mut users: FxHashMap<Cow<'_, str>, Vec<String>> = FxHashMap::default();
    for header in headers {
        for mention in uses::mentions(text, header.body.clone().unwrap_or_default(), b'@') {
            users.entry(mention.name).or_default().push(header.signature.symbol.clone());
        }
    }
    while let Some(name) = pending.pop() {
        pending.extend(users.remove(name.as_str()).unwrap_or_default());
        found.insert(name);
    }
    found
}

/// A variable in LDS that has no size. LLVM: `AMDGPU::isDynamicLDS`.
fn is_dynamic_lds(global: &str) -> bool {
    let squeezed: String = global.split_whitespace().take(16).collect();
    squeezed.contains("addrspace(3)global[0x")
}

/// Whether an instruction does anything that `AMDGPUAttributor` has to look into.
fn may_need_hidden_arguments(line: &str) -> bool {
    const INTRINSICS: [&str; 6] = ["implicitarg", "queue", "dispatch", "trap", "is.shared", "is.private"];
    let code = line.split(';').next().unwrap_or(line);
    if !code.split_whitespace().any(|word| word == "call" || word == "invoke") {
        return code.contains("addrspacecast");
    }
    let Some((_, rest)) = code.split_once("@llvm.") else { return true };
    let intrinsic = rest.split('(').next().unwrap_or(rest);
    INTRINSICS.iter().any(|word| intrinsic.contains(word))
}
