//! What the user asks: a text and the toolchain to answer for.

use serde::{Deserialize, Serialize};

/// Declares an option's values with their spelling, which flags, JSON and permalinks all share.
macro_rules! choices {
    ($(#[$meta:meta])* $name:ident { $($(#[$default:ident])? $variant:ident = $text:literal, $label:literal;)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        #[non_exhaustive]
        pub enum $name { $(#[doc = $label] $(#[$default])? #[serde(rename = $text)] $variant,)* }

        impl $crate::Choice for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            fn label(self) -> &'static str {
                match self { $(Self::$variant => $label,)* }
            }
        }
    };
}
pub(crate) use choices;

/// An option with a closed set of values.
pub trait Choice: Copy + 'static {
    /// Every value.
    const ALL: &'static [Self];

    /// Its spelling in flags and JSON.
    fn name(self) -> &'static str;

    /// Its spelling for people.
    fn label(self) -> &'static str;

    /// The value with this spelling.
    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|choice| choice.name() == name)
    }
}

choices! {
    /// What the text is written in.
    Language {
        Llvm = "llvm", "LLVM IR";
        Cuda = "cuda", "CUDA";
        Hip = "hip", "HIP";
        OpenCl = "opencl", "OpenCL";
        Rust = "rust", "Rust";
        Ptx = "ptx", "PTX";
        Metadata = "metadata", "AMDGPU metadata";
        Layout = "layout", "Compiled kernels";
        C = "c", "Host C";
        Cxx = "c++", "Host C++";
        Python = "python", "Python";
    }
}

choices! {
    /// The edition of C, C++ or OpenCL C.
    Standard {
        Cxx11 = "c++11", "C++11";
        Cxx14 = "c++14", "C++14";
        Cxx17 = "c++17", "C++17";
        Cxx20 = "c++20", "C++20";
        Cxx23 = "c++23", "C++23";
        C99 = "c99", "C99";
        C11 = "c11", "C11";
        C17 = "c17", "C17";
        C23 = "c23", "C23";
        OpenCl12 = "cl1.2", "OpenCL C 1.2";
        OpenCl20 = "cl2.0", "OpenCL C 2.0";
        OpenCl30 = "cl3.0", "OpenCL C 3.0";
    }
}

impl Language {
    /// Whether the C and C++ reader reads it.
    #[doc(hidden)]
    pub fn is_c_family(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip | Self::OpenCl | Self::C | Self::Cxx)
    }

    /// Whether it is a compiler's output, in which the layouts are already decided.
    pub(crate) fn is_compiled(self) -> bool {
        matches!(self, Self::Ptx | Self::Metadata | Self::Layout)
    }
}

choices! {
    /// The LLVM release whose back ends are modelled. The newest comes first.
    #[derive(Default)]
    Release {
        Llvm23 = "23", "LLVM 23";
        #[default] Llvm22 = "22", "LLVM 22";
        Llvm21 = "21", "LLVM 21";
        Llvm20 = "20", "LLVM 20";
        Llvm19 = "19", "LLVM 19";
        Llvm18 = "18", "LLVM 18";
        Llvm17 = "17", "LLVM 17";
        Llvm16 = "16", "LLVM 16";
        Llvm15 = "15", "LLVM 15";
        Llvm14 = "14", "LLVM 14";
        Llvm13 = "13", "LLVM 13";
        Llvm12 = "12", "LLVM 12";
        Llvm11 = "11", "LLVM 11";
        Llvm10 = "10", "LLVM 10";
        Llvm9 = "9", "LLVM 9";
        Llvm8 = "8", "LLVM 8";
    }
}

impl Release {
    /// The major version.
    pub(crate) fn number(self) -> u32 {
        self.name().parse().expect("a release is spelled as its number")
    }
}

choices! {
    /// The compiler of a source language.
    Compiler {
        Nvcc = "nvcc", "nvcc";
        Clang = "clang", "clang";
    }
}

choices! {
    /// The host, whose C++ ABI the device code follows.
    #[derive(Default)]
    Host {
        #[default] Linux = "linux", "Linux x86-64";
        LinuxArm64 = "linux-arm64", "Linux Arm64";
        Windows = "windows", "Windows";
    }
}

choices! {
    /// The CUDA toolkit, which decides some built-in types.
    #[derive(Default)]
    Toolkit {
        #[default] Cuda12 = "12", "CUDA 12";
        Cuda13 = "13", "CUDA 13";
    }
}

choices! {
    /// The width of NVPTX pointers.
    Pointers {
        Wide = "64", "64-bit";
        Short = "short", "64-bit, with 32-bit shared, constant and local";
        Narrow = "32", "32-bit";
    }
}

choices! {
    /// The operating system of an AMDGPU triple.
    Os {
        AmdHsa = "amdhsa", "HSA (ROCm)";
        Mesa3d = "mesa3d", "Mesa";
        None = "none", "No OS (Clover)";
    }
}

choices! {
    /// The version of an AMDGPU code object.
    CodeObject {
        V4 = "4", "Version 4";
        V5 = "5", "Version 5";
        V6 = "6", "Version 6";
    }
}

choices! {
    /// Which part of the AMDGPU back end turns kernel arguments into loads.
    #[derive(Default)]
    KernargLowering {
        #[default] Ir = "ir", "IR pass";
        Dag = "dag", "SelectionDAG";
    }
}

choices! {
    /// How offsets are written for people. JSON always has numbers.
    #[derive(Default)]
    Offsets {
        #[default] Decimal = "decimal", "Decimal";
        Hex = "hex", "Hexadecimal";
        Address = "address", "As machine code addresses them";
    }
}

/// The toolchain and the other settings. What is left out follows the text.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// By default from the file's extension, else from its content.
    pub lang: Option<Language>,
    /// A GPU such as `sm_90` or `gfx942`. By default from the module, else by language.
    pub target: Option<String>,
    /// The back ends' release.
    pub llvm: Release,
    /// By default nvcc for CUDA, and clang otherwise.
    pub compiler: Option<Compiler>,
    /// The host.
    pub host: Host,
    /// The CUDA toolkit.
    pub cuda: Toolkit,
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Macros to undefine, after `defines` and the toolchain's own.
    pub undefines: Vec<String>,
    /// Headers to read before the text.
    pub include: Vec<String>,
    /// By default C++17, C17 or OpenCL C 2.0. An edition of another language than the text's is ignored.
    pub std: Option<Standard>,
    /// Types that the text lacks, as `NAME=SIZE:ALIGN` in bytes or as `NAME=OTHER_TYPE`.
    pub assume: Vec<String>,
    /// Template functions to answer for, as `name<float, 4>`, and types or constants whose struct is wanted.
    pub instantiate: Vec<String>,
    /// Parameters that are never read: a name or a position from 0, after `FUNCTION:` to pick one function.
    /// A path such as `p.table` marks one field.
    pub unused: Vec<String>,
    /// The listing reads every field, and not only those that the body may read.
    pub every_field: bool,
    /// How offsets are written for people.
    pub offsets: Offsets,
    /// Pointer parameters that are only written, named as in `unused`. `=TYPE` gives what is stored.
    pub out: Vec<String>,
    /// By default from the module.
    pub pointers: Option<Pointers>,
    /// By default from the module, else HSA.
    pub os: Option<Os>,
    /// By default from the module, else the release's own.
    pub code_object: Option<CodeObject>,
    /// The hidden arguments: `all`, `none` or a number of bytes. By default from the function's attributes.
    pub hidden: Option<String>,
    /// How kernel arguments become loads.
    pub kernarg_lowering: KernargLowering,
    /// How many leading kernel arguments to preload into SGPRs.
    pub preload: u32,
}

/// Finds an included file, given the including file's name and the name in the `#include`. For `<x.h>` and
/// `#include_next` the first is one that nothing lies beside, and [`Search::of`](crate::Search::of) reads it.
pub type Includes<'a> = &'a dyn Fn(&str, &str) -> Option<File>;

/// A named text.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct File {
    /// Its name or path.
    pub name: String,
    /// Its content.
    pub text: String,
}

impl File {
    /// A file with this name and content.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

/// One question for [`analyze`](crate::analyze).
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// The text to read.
    pub text: String,
    /// Its file name, if it has one.
    pub name: String,
    /// Files that the text may include.
    pub files: Vec<File>,
    /// The toolchain and the other settings.
    pub options: Options,
    /// How much of the answer is worked out.
    #[serde(skip)]
    pub depth: Depth,
    /// How many threads may work at once, on the report and on its listing. With fewer than two, none is started.
    #[serde(skip)]
    pub threads: usize,
}

/// How much of a report is worked out.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[non_exhaustive]
pub enum Depth {
    /// Offsets, sizes, fields, errors and warnings: all that packing and decoding need. There is no listing or advice.
    Offsets,
    /// All that a listing, a probe and the advice need. Fields, pieces, hidden arguments, signatures, counts and the lines of
    /// parameters may be left out.
    Listing,
    /// All of it: fields, and each function's signature, pieces and accesses.
    #[default]
    Instructions,
}

impl Request {
    /// Asks about `text` with the default options.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}
