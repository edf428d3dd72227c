//! Turns the texts that a host compiles into kernel sources, and its handles into references to kernels.
//!
//! A gap in a source reads as an unknown type where it stands among other words, and as a missing header
//! where it has a line to itself. Either way, only what depends on it is in doubt.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::object::{GAP, Kernel, Macros, Program, ProgramSource, Text};
use crate::base::options::Language;
use crate::model::launch::{Api, EmbeddedSource, HOLE, KernelName, KernelRef, Origin};

const KERNEL_WORDS: [&str; 4] = ["__global__", "__kernel", "kernel void", ".entry"];
/// Words of a parameter that are neither its type nor its name.
const QUALIFIERS: [&str; 10] = [
    "const",
    "volatile",
    "restrict",
    "__restrict",
    "__restrict__",
    "global",
    "__global",
    "local",
    "__local",
    "__constant",
];

pub(super) fn has_kernel(text: &str) -> bool {
    KERNEL_WORDS.iter().any(|word| text.contains(word))
}

/// Every source so far, each once, in the order in which they were met.
#[derive(Default)]
pub(super) struct Sources {
    pub all: Vec<Arc<EmbeddedSource>>,
    known: FxHashSet<Arc<EmbeddedSource>>,
}

impl Sources {
    fn add(&mut self, text: &Text, program: &Program) -> Option<Arc<EmbeddedSource>> {
        let language = match program.api {
            Some(Api::PyOpenCl) => Some(Language::OpenCl),
            _ => text.value.contains("__global__").then_some(Language::Cuda),
        };
        let source = Arc::new(EmbeddedSource {
            parts: Vec::new(),
            location: (**text.location.as_ref()?).clone(),
            text: fill_gaps(&text.value),
            language,
            defines: defines(&text.value, &program.macros),
            instantiate: program.instantiate.clone(),
        });
        if self.known.insert(source.clone()) {
            self.all.push(source.clone());
        }
        self.known.get(&source).cloned()
    }

    /// Adds the sources of programs that no launch was traced to, and then strings that nothing was seen to compile.
    pub fn add_unlaunched(&mut self, programs: &[Rc<Program>], texts: &[Text]) {
        let mut places: FxHashSet<_> = self.all.iter().map(|source| source.location.clone()).collect();
        let plain = Program::default();
        // A program is met again once it is built, and then has its options.
        let compiled =
            programs.iter().rev().flat_map(|program| code_of(program).map(move |text| (text, &**program)));
        let is_template = |text: &Text| ["{{", "%(", "%s", "$"].iter().any(|mark| text.value.contains(mark));
        let loose = texts.iter().filter(|text| !is_template(text)).map(|text| (text, &plain));
        for (text, program) in compiled.chain(loose) {
            let Some(location) = &text.location else { continue };
            // A file of the project is read as it stands anyway.
            let is_string = matches!(crate::read::project::extension(&location.file), "py" | "ipynb" | "");
            let is_new = is_string && !places.contains(&**location);
            if is_new && has_kernel(&text.value) && !has_doubtful_parameters(&text.value, None) {
                places.insert((**location).clone());
                self.add(text, program);
            }
        }
    }

    pub fn refer_to(&mut self, kernel: &Kernel, written: &str) -> KernelRef {
        let name = match kernel.name.exact() {
            Some(name) => KernelName::Exact(name.to_owned()),
            None if kernel.name.is_all_gaps() => KernelName::Untraced(written.to_owned()),
            None => KernelName::Pattern(kernel.name.value.split(GAP).map(str::to_owned).collect()),
        };
        let origin = |source: &ProgramSource| match source {
            ProgramSource::Path(path) => Some(Origin::File(path.to_string())),
            ProgramSource::Code(text) => {
                let is_in_gap = text.exact().is_none() && !has_kernel(&text.value);
                if is_in_gap { None } else { self.add(text, &kernel.program).map(Origin::Embedded) }
            }
        };
        let origins: Option<Vec<Origin>> = kernel.program.sources.iter().map(origin).collect();
        KernelRef { build: Default::default(), api: None, name, origins: origins.unwrap_or_default() }
    }
}

fn code_of(program: &Program) -> impl Iterator<Item = &Text> {
    program.sources.iter().filter_map(|source| match source {
        ProgramSource::Code(text) => Some(text),
        ProgramSource::Path(_) => None,
    })
}

/// Options that are not known may replace any default that the source gives with `#ifndef` and `#define`.
fn defines(source: &str, macros: &Macros) -> Vec<String> {
    let mut defines = macros.defines.clone();
    if !macros.is_open {
        return defines;
    }
    let known: FxHashSet<&str> =
        macros.defines.iter().filter_map(|define| define.split('=').next()).collect();
    let mut tested = None;
    for line in source.lines().filter(|line| !line.trim().is_empty()) {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
        let words: Vec<&str> = directive.split_whitespace().take(3).collect();
        // An include guard has no value.
        if let ["define", name, _] = words[..]
            && tested == Some(name)
            && !known.contains(name)
        {
            defines.push(format!("{name}={HOLE}"));
        }
        tested = if let ["ifndef", name, ..] = words[..] { Some(name) } else { None };
    }
    defines
}

fn fill_gaps(text: &str) -> String {
    let mut filled = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim();
        if !content.is_empty()
            && content.chars().all(|character| character == GAP || character.is_whitespace())
        {
            filled += &format!("#include \"{HOLE}\"\n");
        } else {
            filled += &line.replace(GAP, HOLE);
        }
    }
    filled
}

/// Whether a gap may hide how many parameters this kernel has.
pub(super) fn hides_parameters(kernel: &Kernel) -> bool {
    let name = kernel.name.exact().and_then(|name| name.split('<').next()?.rsplit("::").next());
    code_of(&kernel.program).any(|text| has_doubtful_parameters(&text.value, name))
}

/// Looks at the kernels that may have this name, or at all.
fn has_doubtful_parameters(source: &str, name: Option<&str>) -> bool {
    if !source.contains(GAP) {
        return false;
    }
    // A head has no `{` or `;` in it.
    let heads = source.split(['{', ';']).filter(|head| head.contains(GAP) && has_kernel(head));
    heads.into_iter().any(|head| {
        let start = KERNEL_WORDS.iter().filter_map(|word| head.find(word)).min().unwrap_or(0);
        let Some((before, parameters)) = head[start..].rsplit_once('(') else { return true };
        let may_be_meant = before.contains(GAP) || name.is_none_or(|name| before.contains(name));
        may_be_meant
            && parameters.split(',').any(|parameter| parameter.contains(GAP) && !is_one_parameter(parameter))
    })
}

/// Whether this is a type with a gap in it, and then a name.
fn is_one_parameter(parameter: &str) -> bool {
    let is_separator = |character: char| character.is_whitespace() || "*&)".contains(character);
    let words: Vec<&str> =
        parameter.split(is_separator).filter(|word| !word.is_empty() && !QUALIFIERS.contains(word)).collect();
    matches!(words[..], [_, name] if !name.contains(GAP))
}
