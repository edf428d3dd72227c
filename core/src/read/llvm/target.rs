//! What a module says about its own target: its triple, its data layout, `target-cpu` and the code object's version.
//!
//! This runs before the module is read, since the target decides how types are laid out. It only searches the text.

use crate::base::diagnostics::{Code, Diagnostic, Span, excerpt};
use crate::base::options::{Choice, CodeObject, Os, Pointers};
use crate::base::target::{Arch, Gpu, Target};
use crate::read::Hints;

/// The contents of a string in the text.
#[derive(Default, Clone, Copy)]
struct Quoted<'a> {
    text: &'a str,
    span: Span,
}

pub(crate) fn hints(text: &str) -> Hints {
    let triple = quoted_after(text, "target triple").unwrap_or_default();
    let data_layout = quoted_after(text, "target datalayout").unwrap_or_default().text;
    let architecture = triple.text.split('-').next().unwrap_or_default();
    let mut hints = Hints::default();
    match architecture {
        _ if architecture == "amdgcn" || architecture.starts_with("amdgpu") => {
            hints.gpu = gpu_of_architecture(architecture);
            hints.default_gpu = Some("gfx942");
            if triple.text.contains("mesa3d") {
                hints.os = Some(Os::Mesa3d);
            } else if !triple.text.contains("amdhsa") {
                hints.os = Some(Os::None);
            }
        }
        "r600" => hints.default_gpu = Some("cypress"),
        "nvptx" => hints.pointers = Some(Pointers::Narrow),
        "nvptx64" => hints.pointers = data_layout.contains("-p3:32:32").then_some(Pointers::Short),
        _ => {
            // Only AMDGPU allocates in address space 5.
            if data_layout.contains("-A5") || after(text, "amdgpu_kernel").is_some() {
                hints.default_gpu = Some("gfx942");
            }
            if !architecture.is_empty() {
                let message = format!(
                    "`{}` is not a GPU triple; its compiler passes arguments by other rules",
                    excerpt(triple.text)
                );
                hints.warning = Some(Diagnostic::warning(Code::ForeignTriple, triple.span, message));
            }
        }
    }
    if let Some(cpu) = quoted_after(text, "\"target-cpu\"=") {
        add_cpu(cpu, &mut hints);
    }
    let flag = after(text, "code_object_version\", i32 ");
    hints.code_object = flag.and_then(|hundredfold| CodeObject::named(hundredfold.get(..1)?));
    hints
}

/// A GPU that is not known is passed on, to be refused. A host's CPU is not.
fn add_cpu(cpu: Quoted<'_>, hints: &mut Hints) {
    let sm = cpu.text.strip_prefix("sm_").and_then(|sm| sm.parse::<u32>().ok());
    if sm.is_some_and(|sm| sm < 50) {
        let message =
            format!("{} is older than the GPUs that are modelled, so sm_50 is the default", cpu.text);
        hints.warning.get_or_insert(Diagnostic::note(Code::UnknownTarget, cpu.span, message));
        hints.gpu = Some("sm_50".to_owned());
    } else if cpu.text.starts_with("sm_") || cpu.text.starts_with("gfx") || Gpu::named(cpu.text).is_some() {
        hints.gpu = Some(cpu.text.to_owned());
    }
}

/// LLVM 23 can name the GPU in the triple. Measured with clang 23: `amdgpu9.0a` is gfx90a, `amdgpu10.3` is
/// gfx10-3-generic, and `amdgpu11` is gfx11-generic.
fn gpu_of_architecture(architecture: &str) -> Option<String> {
    let version = architecture.strip_prefix("amdgpu").filter(|version| !version.is_empty())?;
    Some(match version.split_once('.') {
        None if matches!(version, "6" | "7") => format!("gfx{version}00"),
        None if version == "8" => "gfx801".to_owned(),
        None => format!("gfx{version}-generic"),
        Some((major, minor)) if minor.len() == 1 => format!("gfx{major}-{minor}-generic"),
        Some((major, minor_and_stepping)) => format!("gfx{major}{minor_and_stepping}"),
    })
}

/// What `addrspace("A")` and `addrspace("G")` mean where the module states no data layout: llc takes the target's.
pub(super) fn default_address_spaces(target: &Target) -> &'static str {
    if matches!(target.gpu.arch, Arch::Nvidia(_)) { "" } else { "A5-G1" }
}

/// What follows the first `key`. The standard library's search is several times slower.
fn after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    Some(&text[memchr::memmem::find(text.as_bytes(), key.as_bytes())? + key.len()..])
}

/// The first string after the first `key` that is not on a line of comment.
fn quoted_after<'a>(text: &'a str, key: &str) -> Option<Quoted<'a>> {
    let is_in_comment = |offset: usize| {
        text[..offset].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with(';'))
    };
    let key_end =
        memchr::memmem::find_iter(text.as_bytes(), key).find(|&offset| !is_in_comment(offset))? + key.len();
    let start = key_end + text[key_end..].find('"')? + 1;
    let contents = text[start..].split(['"', '\n']).next()?;
    Some(Quoted { text: contents, span: Span::new(start..start + contents.len()) })
}
