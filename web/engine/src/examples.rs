//! The gallery. The first example is what a new visitor sees.

use argscope_core::permalink::{Document, Side};
use argscope_core::{Compiler, File, Host, Offsets, Options};

use crate::document;

pub struct Example {
    pub group: &'static str,
    pub title: &'static str,
    pub tag: &'static str,
    files: &'static [ExampleFile],
    set_up: fn(&mut Document),
}

struct ExampleFile {
    name: &'static str,
    text: &'static str,
}

macro_rules! files {
    ($($name:literal),*) => {
        &[$(ExampleFile { name: $name, text: include_str!(concat!("../../../examples/", $name)) }),*]
    };
}

impl Example {
    pub fn document(&self) -> Document {
        let mut document = Document::default();
        document.main = side_of(self.files);
        (self.set_up)(&mut document);
        document
    }
}

/// The example whose text side A still starts with.
pub fn behind(document: &Document) -> Option<Document> {
    let candidates = ALL.iter().filter(|example| example.files[0].text == document.main.request.text);
    let documents: Vec<Document> = candidates.map(Example::document).collect();
    // Examples that share a text differ in whether they compare it, or in their other files.
    let same_kind =
        documents.into_iter().filter(|example| example.other.is_some() == document.other.is_some());
    same_kind.min_by_key(|example| example.main.request.files != document.main.request.files)
}

fn side_of(files: &[ExampleFile]) -> Side {
    let file = |file: &ExampleFile| File::new(document::base_name(file.name), file.text);
    document::side_of_files(files.iter().map(file).collect())
}

fn as_it_is(_: &mut Document) {}

/// The oldest release knows this GPU too.
fn on_amd(document: &mut Document) {
    document.main.request.options.target = Some("gfx900".to_owned());
}

/// Compares the text with itself under other options.
fn against(document: &mut Document, change: fn(&mut Options)) {
    let mut other = Side::default();
    change(&mut other.request.options);
    document.other = Some(other);
    document.shares_text = true;
}

const START: &str = "Start here";
const OWN_CODE: &str = "Your own compiled code";
const GARBAGE: &str = "My kernel reads garbage";
const BACK_ENDS: &str = "Inside the back ends";

pub const ALL: &[Example] = &[
    Example {
        group: START,
        title: "From arguments to loads",
        tag: "CUDA",
        files: files!["first.cu"],
        set_up: as_it_is,
    },
    Example {
        group: START,
        title: "A struct and its padding",
        tag: "CUDA",
        files: files!["particles.cu"],
        set_up: as_it_is,
    },
    Example {
        group: START,
        title: "Which loads merge, and why",
        tag: "LLVM IR",
        files: files!["vectorize.ll"],
        set_up: as_it_is,
    },
    Example {
        group: START,
        title: "The kernarg segment",
        tag: "HIP",
        files: files!["kernarg.hip"],
        set_up: as_it_is,
    },
    Example {
        group: START,
        title: "Read a launch buffer",
        tag: "CUDA",
        files: files!["fade.cu"],
        set_up: |document| {
            document.buffer = "00 00 20 4c 3a 7f 00 00  00 00 c0 3f  02".to_owned();
            document.tab = Some("decode".to_owned());
        },
    },
    Example {
        group: OWN_CODE,
        title: "What is c[0x0][0x224]?",
        tag: "SASS",
        files: files!["annotate/step.cu", "annotate/step.sass"],
        set_up: |document| document.main.request.options.offsets = Offsets::Address,
    },
    Example {
        group: OWN_CODE,
        title: "What each s_load brings",
        tag: "GCN",
        files: files!["annotate/step.cu", "annotate/step.s"],
        set_up: as_it_is,
    },
    Example {
        group: GARBAGE,
        title: "A CuPy script sends the wrong bytes",
        tag: "Python",
        files: files!["launches/simulate.py"],
        set_up: as_it_is,
    },
    Example {
        group: GARBAGE,
        title: "clSetKernelArg sends another struct",
        tag: "C",
        files: files!["launches/host.c", "launches/light.cl"],
        set_up: as_it_is,
    },
    Example {
        group: GARBAGE,
        title: "The launcher sends a double",
        tag: "Rust",
        files: files!["fade.cu"],
        set_up: |document| document.other = Some(side_of(files!["launcher.rs"])),
    },
    Example {
        group: GARBAGE,
        title: "nvcc and clang pack differently",
        tag: "CUDA",
        files: files!["packed.cu"],
        set_up: |document| against(document, |other| other.compiler = Some(Compiler::Clang)),
    },
    Example {
        group: GARBAGE,
        title: "Windows lays it out differently",
        tag: "CUDA",
        files: files!["windows.cu"],
        set_up: |document| against(document, |other| other.host = Host::Windows),
    },
    Example {
        group: GARBAGE,
        title: "The offset depends on the GPU",
        tag: "CUDA",
        files: files!["tensor_map.cu"],
        set_up: |document| against(document, |other| other.target = Some("sm_100".to_owned())),
    },
    Example {
        group: GARBAGE,
        title: "The host sees another struct",
        tag: "CUDA",
        files: files!["arch_member.cu"],
        set_up: as_it_is,
    },
    Example {
        group: GARBAGE,
        title: "float3 takes 16 bytes",
        tag: "OpenCL",
        files: files!["float3.cl"],
        set_up: as_it_is,
    },
    Example {
        group: BACK_ENDS,
        title: "Templates and bit-fields",
        tag: "CUDA",
        files: files!["templates.cu"],
        set_up: as_it_is,
    },
    Example {
        group: BACK_ENDS,
        title: "Sixteen registers for arguments",
        tag: "HIP",
        files: files!["registers.hip"],
        set_up: as_it_is,
    },
    Example {
        group: BACK_ENDS,
        title: "Kernarg preload",
        tag: "HIP",
        files: files!["preload.hip"],
        set_up: |document| document.main.request.options.preload = 8,
    },
    Example {
        group: BACK_ENDS,
        title: "Out-argument rewriting",
        tag: "LLVM IR",
        files: files!["out_arguments.ll"],
        set_up: on_amd,
    },
    Example {
        group: BACK_ENDS,
        title: "Each kind of PTX argument",
        tag: "LLVM IR",
        files: files!["formal_arguments.ll"],
        set_up: as_it_is,
    },
    Example {
        group: BACK_ENDS,
        title: "128-bit values",
        tag: "LLVM IR",
        files: files!["wide_values.ll"],
        set_up: as_it_is,
    },
    Example {
        group: BACK_ENDS,
        title: "Padded and packed arguments",
        tag: "LLVM IR",
        files: files!["padding.ll"],
        set_up: as_it_is,
    },
    Example {
        group: BACK_ENDS,
        title: "A million bytes",
        tag: "LLVM IR",
        files: files!["million.ll"],
        set_up: on_amd,
    },
];
