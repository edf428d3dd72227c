//! The types of the standard libraries and the GPU runtimes, for a text that is read without their headers.
//!
//! They are C++ text in the files beside this one, which the same reader reads. Only what decides a layout, a
//! passing mode or a constant is written. A declaration with a constructor is no POD, which moves the members
//! of a derived class. `cargo xtask record prelude` holds the declarations to the real headers.
//!
//! A file is a preamble and then *parts*. Each starts with `//:` and the names that it declares, and is read
//! only if the text, or another part that is read, has one of them. A name also stands for its `_t`, `_v` and
//! `make_` forms, and `#` at its end for any number. Where a library's real headers were supplied, or the text
//! declares a name itself, those are used instead.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Findings;
use super::headers::Library;
use crate::abi::layout::Dialect;
use crate::base::options::{Options, Toolkit};
use crate::read::cxx::token::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    C,
    OpenCl,
    OpenClHost,
    Runtime,
    Traits,
    Containers,
    Thrust,
    Cutlass,
    Torch,
    Optix,
    CuPy,
    PyCuda,
}

/// In order of dependence.
const SOURCES: [(Source, &str); 12] = [
    (Source::C, include_str!("c.h")),
    (Source::OpenCl, include_str!("opencl.h")),
    (Source::OpenClHost, include_str!("opencl_host.h")),
    (Source::Runtime, include_str!("runtime.h")),
    (Source::Traits, include_str!("traits.h")),
    (Source::Containers, include_str!("containers.h")),
    (Source::Thrust, include_str!("thrust.h")),
    (Source::Cutlass, include_str!("cutlass.h")),
    (Source::Torch, include_str!("torch.h")),
    (Source::Optix, include_str!("optix.h")),
    (Source::CuPy, include_str!("cupy.h")),
    (Source::PyCuda, include_str!("pycuda.h")),
];

struct Part {
    source: Source,
    text: &'static str,
}

#[derive(Default)]
struct Index {
    parts: Vec<Part>,
    preambles: Vec<Part>,
    /// The parts that declare each name.
    by_name: FxHashMap<&'static str, Vec<usize>>,
    /// The same for names that end in a number, without it.
    by_stem: FxHashMap<&'static str, Vec<usize>>,
}

impl Index {
    fn get() -> &'static Self {
        static INDEX: OnceLock<Index> = OnceLock::new();
        INDEX.get_or_init(|| {
            let mut index = Self::default();
            for (source, text) in SOURCES {
                let mut pieces = text.split("\n//:");
                index.preambles.push(Part { source, text: pieces.next().unwrap_or_default() });
                pieces.for_each(|piece| index.add(source, piece));
            }
            index
        })
    }

    /// A piece with no text has more names for the next one.
    fn add(&mut self, source: Source, piece: &'static str) {
        let (names, text) = piece.split_once('\n').unwrap_or((piece, ""));
        for name in names.split_whitespace() {
            let parts = match name.strip_suffix('#') {
                Some(stem) => self.by_stem.entry(stem),
                None => self.by_name.entry(name),
            };
            parts.or_default().push(self.parts.len());
        }
        if !text.is_empty() {
            self.parts.push(Part { source, text });
        }
    }

    fn parts_for(&self, word: &str) -> impl Iterator<Item = usize> {
        let made = word.strip_prefix("make_").unwrap_or(word);
        let plain = word.strip_suffix("_t").or(word.strip_suffix("_v")).unwrap_or(made);
        let stem = made.trim_end_matches(|character: char| character.is_ascii_digit());
        let numbered = if stem.len() < made.len() { self.by_stem.get(stem) } else { None };
        [self.by_name.get(word), self.by_name.get(plain), numbered].into_iter().flatten().flatten().copied()
    }
}

/// What one text needs of the prelude, to be preprocessed.
pub(super) fn text_for(
    tokens: &[Token<'_>],
    findings: &Findings,
    dialect: &Dialect,
    options: &Options,
) -> String {
    let mut words = distinct_words(tokens);
    words.extend(options.assume.iter().chain(&options.instantiate).flat_map(|option| words_of(option)));
    let plan = Plan::new(&words, findings, dialect);
    let index = Index::get();
    let mut is_needed = vec![false; index.parts.len()];
    let mut pending: Vec<&str> = words.into_iter().collect();
    while let Some(word) = pending.pop() {
        for number in index.parts_for(word) {
            let part = &index.parts[number];
            if !is_needed[number] && plan.uses(part.source) {
                is_needed[number] = true;
                pending.extend(words_of(part.text));
            }
        }
    }

    let mut text = format!("#define AMD {}\n", u8::from(plan.is_amd));
    text += if dialect.target.toolkit == Toolkit::Cuda12 {
        "#define TOOLKIT 12\n"
    } else {
        "#define TOOLKIT 13\n"
    };
    for section in &plan.sections {
        text += section.opening;
        for &source in section.sources {
            let needed =
                index.parts.iter().zip(&is_needed).filter(|(part, needed)| **needed && part.source == source);
            let parts: Vec<&Part> = needed.map(|(part, _)| part).collect();
            let preamble = index.preambles.iter().filter(|part| part.source == source && !parts.is_empty());
            for part in preamble.chain(parts.iter().copied()) {
                text += "\n";
                text += part.text;
            }
        }
        text += "\n";
        text += section.closing;
    }
    text
}

fn distinct_words<'a>(tokens: &[Token<'a>]) -> FxHashSet<&'a str> {
    let mut is_seen = Vec::new();
    let mut words = FxHashSet::default();
    for token in tokens.iter().filter(|token| token.is_word()) {
        let number = token.symbol.index();
        is_seen.resize(is_seen.len().max(number + 1), false);
        if !is_seen[number] {
            is_seen[number] = true;
            words.insert(token.text());
        }
    }
    words
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.starts_with("//"));
    code.flat_map(|line| line.split(|character: char| !character.is_ascii_alphanumeric() && character != '_'))
        .filter(|word| !word.is_empty())
}

/// Sources that are read together, in a namespace or outside any.
struct Section {
    opening: &'static str,
    sources: &'static [Source],
    closing: &'static str,
}

struct Plan {
    sections: Vec<Section>,
    /// The runtime's types are HIP's on AMD, not CUDA's.
    is_amd: bool,
}

impl Plan {
    fn new(words: &FxHashSet<&str>, findings: &Findings, dialect: &Dialect) -> Self {
        let is_included = |library| findings.absent_libraries.contains(&library);
        let is_supplied = |library| findings.supplied_libraries.contains(&library);
        let is_host_code = !dialect.is_single_source() && !dialect.is_opencl();
        let is_amd = !dialect.target.gpu.is_nvidia() || (is_host_code && is_included(Library::HipRuntime));
        let mut sections = Vec::new();
        let mut add = |applies: bool, opening, sources, closing| {
            sections.extend(applies.then_some(Section { opening, sources, closing }));
        };
        add(true, "", &[Source::C], "");
        add(dialect.is_opencl(), "", &[Source::OpenCl], "");
        add(!dialect.is_opencl(), "", &[Source::OpenClHost], "");
        // In host code a `float3` may as well come from a missing header of the user's.
        let has_runtime = is_included(Library::CudaRuntime) || is_included(Library::HipRuntime);
        let is_runtime_certain = !is_host_code || has_runtime || findings.missing_headers.is_empty();
        add(!dialect.is_opencl() && is_runtime_certain, "", &[Source::Runtime], "");

        let needs = |name: &str, library| dialect.is_cxx() && words.contains(name) && !is_supplied(library);
        let standard = &[Source::Traits, Source::Containers];
        let needs_thrust = needs("thrust", Library::Thrust);
        add(needs("std", Library::Cxx), "namespace std {", standard, "}\n");
        add(
            (needs("cuda", Library::LibCuCxx) || needs_thrust) && !is_supplied(Library::LibCuCxx),
            "#define LIBCUDACXX\nnamespace cuda { namespace std {",
            standard,
            "} }\n",
        );
        add(needs_thrust, "namespace thrust {", &[Source::Thrust], "}\n");
        add(needs("cutlass", Library::Cutlass), "namespace cutlass {", &[Source::Cutlass], "}\n");
        add(dialect.is_cxx() && (words.contains("at") || words.contains("c10")), "", &[Source::Torch], "");
        add(!dialect.is_opencl(), "", &[Source::Optix], "");
        add(dialect.is_cxx() && is_included(Library::CuPy), "", &[Source::CuPy], "");
        add(needs("pycuda", Library::PyCuda), "", &[Source::PyCuda], "");
        Self { sections, is_amd }
    }

    fn uses(&self, source: Source) -> bool {
        self.sections.iter().any(|section| section.sources.contains(&source))
    }
}
