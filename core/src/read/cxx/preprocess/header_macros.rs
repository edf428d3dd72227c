//! Every macro of the toolchains' headers, by header, and the builtins of each target.
//!
//! They come from `header_macros.txt`, which `cargo xtask record headers` writes. A *layer* is what one header
//! defines in one setting. Its line has the numbers of the layers that it holds whole, and starts with `=` for the
//! system's macros or `+` for a toolkit's. A *group* is a set of layers. After an empty line come the macros in the
//! order of their names, each with its group. Only integer arithmetic keeps its body. `?` marks a builtin.
//! The macros whose names start as `*` lists are in `header_macro_families.txt`, which the page seldom needs to fetch.
//!
//! ```text
//! = linux/c++/stdio.h 3 17
//! @ 20 31-33
//! * CL_ _GLIBCXX
//!
//! BUFSIZ 8192 0
//! M_PI 0
//! ```

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::predefined::{gpu_name, is_among, lines, name_of};
use crate::abi::layout::Dialect;
use crate::base::options::{Choice, Compiler, Host, Language, Release};
use crate::base::text::lists;

const TEXT: &str = include_str!("header_macros.txt");
const FAMILIES: &str = include_str!("header_macro_families.txt");

/// ISO C has these, so MSVC's headers do, though they were not recorded.
const ISO: &str = "BUFSIZ CLOCKS_PER_SEC EDOM EOF ERANGE EXIT_FAILURE EXIT_SUCCESS FILENAME_MAX HUGE_VAL INFINITY NAN \
    NULL RAND_MAX SEEK_CUR SEEK_END SEEK_SET assert errno stderr stdin stdout va_arg va_end va_start";

struct Layer {
    is_systems: bool,
    bases: &'static str,
}

#[derive(Default)]
struct Table {
    layers: Vec<Layer>,
    /// A toolkit's header has two layers: its own macros, and the system's that it brings in.
    by_name: FxHashMap<&'static str, Vec<usize>>,
    groups: Vec<&'static str>,
    family_starts: Vec<&'static str>,
    /// The sorted lines, but for those of the families.
    macros: &'static str,
}

fn table() -> &'static Table {
    static TABLE: OnceLock<Table> = OnceLock::new();
    TABLE.get_or_init(|| {
        let blank_line =
            memchr::memmem::find(TEXT.as_bytes(), b"\n\n").expect("the macros follow an empty line");
        let (head, macros) = (&TEXT[..=blank_line], &TEXT[blank_line + 2..]);
        let mut table = Table { macros, ..Table::default() };
        let line_count = lines(head).count();
        table.layers.reserve(line_count);
        table.by_name.reserve(line_count);
        for (marker, rest) in lines(head).filter_map(|line| line.split_at_checked(2)) {
            match marker {
                "= " | "+ " => {
                    let (name, bases) = rest.split_once(' ').unwrap_or((rest, ""));
                    table.by_name.entry(name).or_default().push(table.layers.len());
                    table.layers.push(Layer { is_systems: marker == "= ", bases });
                }
                "@ " => table.groups.push(rest),
                "* " => table.family_starts.extend(rest.split(' ')),
                _ => {}
            }
        }
        table
    })
}

/// The sorted lines from the first one for `name` on. A binary search needs no index to be built first.
fn lines_from(name: &str, text: &'static str) -> &'static str {
    let (mut low, mut high) = (0, text.len());
    while low < high {
        let bytes = text.as_bytes();
        let start =
            memchr::memrchr(b'\n', &bytes[low..(low + high) / 2]).map_or(low, |distance| low + distance + 1);
        let end = memchr::memchr(b'\n', &bytes[start..]).map_or(text.len(), |distance| start + distance + 1);
        if name_of(&text[start..end]) < name {
            low = end;
        } else {
            high = start;
        }
    }
    &text[low..]
}

/// `xtask/src/site/parts.rs` names it.
#[inline(never)]
fn family_lines_from(name: &str) -> &'static str {
    lines_from(name, FAMILIES)
}

impl Table {
    /// The definitions of `name`, each with its layers.
    fn definitions(&self, name: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
        let is_in_family = self.family_starts.iter().any(|start| name.starts_with(start));
        let lines = if is_in_family { family_lines_from(name) } else { lines_from(name, self.macros) };
        lines.lines().take_while(move |line| name_of(line) == name).filter_map(|line| {
            let (definition, group) = line.rsplit_once(' ')?;
            Some((definition, *self.groups.get(group.parse::<usize>().ok()?)?))
        })
    }

    /// Adds the layers of this name to `found`, with all their bases. False if there is none.
    fn add_layers(&self, name: &str, found: &mut Vec<usize>) -> bool {
        let Some(named) = self.by_name.get(name) else { return false };
        let mut pending = named.clone();
        while let Some(layer) = pending.pop() {
            if !found.contains(&layer) {
                found.push(layer);
                pending.extend(
                    self.layers[layer].bases.split(' ').filter_map(|base| base.parse::<usize>().ok()),
                );
            }
        }
        true
    }
}

/// What the headers that were included make of a name.
#[derive(Clone, Copy)]
pub(super) enum HeaderMacro {
    /// `text` follows `#define`. A toolkit's constant keeps its name outside conditions, since launches go by those.
    Arithmetic { text: &'static str, is_systems: bool },
    /// It is defined, as something that no layout needs.
    Other,
    /// Linux's header defines it, and the host is Windows, whose headers were not recorded.
    Unrecorded,
}

pub(super) struct HeaderMacros {
    dialect: Dialect,
    /// Those of the headers that have been included.
    layers: Vec<usize>,
}

impl HeaderMacros {
    /// With the headers that the compiler includes unasked.
    pub fn new(dialect: &Dialect) -> Self {
        let mut macros = Self { dialect: *dialect, layers: Vec::new() };
        if dialect.is_opencl() {
            table().add_layers(&format!("opencl/{}", dialect.standard.name()), &mut macros.layers);
        } else if dialect.is_single_source() && !dialect.target.gpu.is_nvidia() {
            macros.include("hip/hip_runtime.h");
        } else if dialect.is_single_source() {
            macros.include("cuda_runtime.h");
            // `__clang_cuda_runtime_wrapper.h`
            if dialect.target.compiler == Compiler::Clang {
                macros.include("cuda.h");
            }
        }
        macros
    }

    /// Whether any header defines it.
    pub fn is_recorded(name: &str) -> bool {
        table().definitions(name).next().is_some()
    }

    /// False if the header was not recorded.
    pub fn include(&mut self, header: &str) -> bool {
        let target = self.dialect.target;
        let host = if target.host == Host::Windows { Host::Linux } else { target.host }.name();
        let toolkit = target.toolkit.name();
        let settings = match self.dialect.language {
            Language::OpenCl => Vec::new(),
            Language::C => vec!["c".to_owned(), format!("c/{toolkit}")],
            Language::Cxx => vec!["c++".to_owned(), format!("c++/{toolkit}")],
            _ if target.gpu.is_nvidia() => vec![format!("cuda/{toolkit}"), "c++".to_owned()],
            _ => vec!["hip".to_owned(), "c++".to_owned()],
        };
        settings
            .iter()
            .any(|setting| table().add_layers(&format!("{host}/{setting}/{header}"), &mut self.layers))
    }

    pub fn find(&self, name: &str) -> Option<HeaderMacro> {
        let table = table();
        let (text, layer) = table.definitions(name).find_map(|(text, group)| {
            Some((text, *self.layers.iter().find(|&&layer| is_among(layer, group))?))
        })?;
        let is_systems = table.layers[layer].is_systems;
        if is_systems && self.dialect.is_microsoft() {
            let is_iso = lists(ISO, name);
            // The reserved names are glibc's and libstdc++'s own.
            return if is_iso {
                Some(HeaderMacro::Other)
            } else {
                (!name.starts_with('_')).then_some(HeaderMacro::Unrecorded)
            };
        }
        Some(if text == name { HeaderMacro::Other } else { HeaderMacro::Arithmetic { text, is_systems } })
    }

    /// The answer to `__has_builtin(name)`, if it was recorded for this compiler and target.
    pub fn has_builtin(&self, name: &str) -> Option<bool> {
        let Dialect { target, language, is_host, .. } = self.dialect;
        let is_gcc = self.dialect.is_gcc() && !self.dialect.is_opencl();
        let pass = match language {
            _ if is_gcc => "gcc".to_owned(),
            _ if target.compiler != Compiler::Clang || target.llvm != Release::Llvm22 => return None,
            _ if is_host => "clang".to_owned(),
            Language::OpenCl => format!("opencl/{}", gpu_name(&target)),
            _ => format!("{}/{}", if target.gpu.is_nvidia() { "cuda" } else { "hip" }, gpu_name(&target)),
        };
        let mut layers = Vec::new();
        if !table().add_layers(&format!("builtins/{pass}"), &mut layers) {
            return None;
        }
        let key = format!("?{name}");
        let is_of_gpu = name.starts_with("__builtin_amdgcn_") || name.starts_with("__nvvm_");
        match table().definitions(&key).next() {
            // A host pass knows the builtins of its device, and may or may not say so.
            _ if is_of_gpu && is_host && !is_gcc => None,
            Some((_, group)) => Some(layers.iter().any(|&layer| is_among(layer, group))),
            None => is_of_gpu.then_some(false),
        }
    }
}
