//! The command line's grammar.

use std::path::PathBuf;

use argscope_core::check::{Pairing, gpu_named, standard_named};
use argscope_core::compare::{Side, Transport};
use argscope_core::pack::HostLanguage;
use argscope_core::{
    Choice, CodeObject, Compiler, Host, KernargLowering, Language, Offsets, Options, Os, Pointers, Release,
    Standard, Toolkit,
};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

/// Shows where each byte of a GPU function's arguments goes, and which instructions move it.
#[derive(Parser)]
#[command(name = "argscope", version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(
    after_help = "Exit status: 0 with no error; 1 if the input has an error or the sides differ; 2 for wrong usage or an unreadable file."
)]
pub struct Flags {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub show: ShowFlags,
}

#[derive(Args)]
pub struct ShowFlags {
    /// LLVM IR, CUDA, HIP, OpenCL, Rust, PTX or a compiled file; `-` for standard input. Several files or a
    /// folder give one line for each kernel
    #[arg(required = true, value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// In text and Markdown, list each access with its reason
    #[arg(long)]
    pub explain: bool,
    /// Exit with 1 on a warning too
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub toolchain: Toolchain,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// A byte map and a table
    #[default]
    Text,
    /// The whole report
    Json,
    /// PTX or GCN, in llc's form
    Asm,
    /// The probe that makes llc print that listing
    Ir,
    /// The diagram as an image
    Svg,
    /// The table, for a bug report
    Markdown,
    /// The kernels' offsets and sizes, to commit and to compare against
    Layout,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Output {
    #[default]
    Text,
    Json,
}

// Only the flags of the subcommand that is run are built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find the launches in C, C++, Python and Rust, and hold each against its kernel
    #[command(after_help = "A comment on a launch, or on the line above it, speaks for that launch:
  argscope: ignore
  argscope: kernel NAME

Exit status: 1 on a mismatch, or for a comment or pairing that matches nothing; 2 for wrong usage; else 0.")]
    Check(CheckFlags),
    /// Name each access to a parameter in PTX, SASS, AMD assembly or LLVM IR
    #[command(after_help = "Examples:
  argscope annotate kernel.ptx kernel.cu
  cuobjdump -sass kernel.cubin | argscope annotate - kernel.cubin kernel.cu
  llvm-objdump -d kernel.co | argscope annotate - kernel.co kernel.hip")]
    Annotate(AnnotateFlags),
    /// Find where two argument lists disagree: two files, or one file under two toolchains
    #[command(after_help = "Examples:
  argscope compare launcher.rs kernel.cubin
  argscope compare kernel.cu --vs --host windows
  argscope compare kernel.cu --function wanted --vs --function sent")]
    Compare(CompareFlags),
    /// Write each kernel's argument block as host code
    Pack {
        /// The kernels
        file: PathBuf,
        /// The host's language
        #[arg(long, value_name = "LANGUAGE", value_parser = choice::<HostLanguage>())]
        to: HostLanguage,
        /// What to print; JSON has the code, and its records as data
        #[arg(long, value_enum, default_value_t)]
        format: Output,
        #[command(flatten)]
        toolchain: Toolchain,
    },
    /// Show what an argument buffer holds, field by field
    Decode {
        /// The kernel
        file: PathBuf,
        /// Plain hex, or the output of xxd, hexdump -C, od -t x1 or gdb; or a file that holds it; or `-`
        hex: String,
        /// What to print
        #[arg(long, value_enum, default_value_t)]
        format: Output,
        #[command(flatten)]
        toolchain: Toolchain,
    },
    /// Show which LLVM releases agree on each function, and what changed between them
    Releases {
        /// The functions
        file: PathBuf,
        /// What to print
        #[arg(long, value_enum, default_value_t)]
        format: Output,
        #[command(flatten)]
        toolchain: Toolchain,
    },
    /// Print the permalink that opens the input in the page
    Link {
        /// The input
        file: PathBuf,
        /// Where the page is served; `cargo xtask serve` uses the default
        #[arg(long, value_name = "URL", env = "ARGSCOPE_SITE", default_value = "http://127.0.0.1:8080/")]
        site: String,
        #[command(flatten)]
        toolchain: Toolchain,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct AnnotateFlags {
    /// A compiler's or a disassembler's output, or one kernel of it; `-` for standard input
    pub code: PathBuf,
    /// The sources that give the names, and the binary that the code was printed from
    #[arg(value_name = "SOURCE")]
    pub beside: Vec<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    pub format: Output,
    /// Exit with 1 on a warning too
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub toolchain: Toolchain,
}

#[derive(Args)]
pub struct CheckFlags {
    /// Files and folders, with both the host code and the kernels [default: .]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    pub format: CheckFormat,
    /// Exit with 1 unless there are launches and all match
    #[arg(long)]
    pub strict: bool,
    /// Make the fixes that are mechanical, then check again
    #[arg(long)]
    pub fix: bool,
    /// Print those fixes as a patch, and change nothing
    #[arg(long, conflicts_with_all = ["fix", "format"])]
    pub diff: bool,
    /// Fail only for what is worse than in this file: a new finding, or a launch that is no longer judged
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write that file from this run
    #[arg(long)]
    pub update_baseline: bool,
    /// A compile_commands.json, or its folder [default: in PATH or PATH/build]
    #[arg(short = 'p', long, value_name = "FILE")]
    pub compile_commands: Option<PathBuf>,
    /// Name the kernel of one launch
    #[arg(long, value_name = "FILE:LINE=KERNEL", value_parser = pairing)]
    pub pair: Vec<Pairing>,
    /// Skip what matches, as a line of .gitignore would
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
    /// The file of settings [default: argscope.toml]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub toolchain: Toolchain,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum CheckFormat {
    /// Each finding with its source lines
    #[default]
    Text,
    /// Every launch
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

#[derive(Args)]
pub struct CompareFlags {
    /// The first side: a file or a folder
    pub left: PathBuf,
    /// The second side [default: the same]
    pub right: Option<PathBuf>,
    #[command(flatten)]
    pub common: ComparisonFlags,
    /// Flags for the second side alone, up to the end of the line. Those before it apply to both
    #[arg(long, value_name = "FLAGS", num_args = 1.., allow_hyphen_values = true)]
    pub vs: Vec<String>,
    #[command(flatten)]
    pub toolchain: Toolchain,
}

// What belongs to neither side, and so may stand before or after `--vs`. A doc comment would become the command's help.
#[derive(Args)]
pub struct ComparisonFlags {
    /// What to print [default: text]
    #[arg(long, value_enum)]
    pub format: Option<Output>,
    /// How the arguments travel [default: every size and offset must agree]
    #[arg(long, value_parser = choice::<Transport>())]
    pub transport: Option<Transport>,
    /// Which side is the host's [default: by language, else left with --transport]
    #[arg(long, value_name = "SIDE", value_parser = choice::<Side>())]
    pub launcher: Option<Side>,
    /// Exit with 1 on a warning too
    #[arg(long)]
    pub strict: bool,
}

/// What follows `--vs`.
#[derive(Parser)]
#[command(name = "argscope compare A [B] --vs", no_binary_name = true)]
pub struct RightSide {
    #[command(flatten)]
    pub common: ComparisonFlags,
    #[command(flatten)]
    pub toolchain: Toolchain,
}

fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let values = T::ALL.iter().map(|value| PossibleValue::new(value.name()));
    PossibleValuesParser::new(values).try_map(|name| T::named(&name).ok_or("no such value"))
}

#[derive(Args, Clone)]
pub struct Toolchain {
    /// Only this function, struct, typedef, template instance or constant
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// [default: from the extension, else the content]
    #[arg(long, value_parser = choice::<Language>())]
    lang: Option<Language>,
    /// A GPU, such as sm_90 or gfx942 [default: from the input, else by language]
    #[arg(long, value_name = "GPU", value_parser = gpu, overrides_with = "target")]
    #[arg(visible_alias = "arch", aliases = ["offload-arch", "gpu-architecture", "cuda-gpu-arch"])]
    target: Option<String>,
    /// The LLVM release [default: 22]
    #[arg(long, value_name = "RELEASE", value_parser = choice::<Release>())]
    llvm: Option<Release>,
    /// Treat a parameter or a field as dead: NAME, NAME.FIELD, POSITION or FUNCTION:NAME
    #[arg(long, value_name = "PARAM")]
    unused: Vec<String>,
    /// List the loads of every field, and not only of those that the body may read
    #[arg(long)]
    every_field: bool,
    /// How to write offsets; `address` gives c[0x0][0x218] on NVIDIA [default: decimal]
    #[arg(long, value_name = "STYLE", value_parser = choice::<Offsets>())]
    offsets: Option<Offsets>,

    /// [default: nvcc for CUDA, clang otherwise]
    #[arg(long, value_parser = choice::<Compiler>(), help_heading = "Source languages")]
    compiler: Option<Compiler>,
    /// [default: linux]
    #[arg(long, value_parser = choice::<Host>(), help_heading = "Source languages")]
    host: Option<Host>,
    /// The CUDA toolkit [default: 12]
    #[arg(long, value_name = "RELEASE", value_parser = choice::<Toolkit>(), help_heading = "Source languages")]
    cuda: Option<Toolkit>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = "Source languages")]
    defines: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME", help_heading = "Source languages")]
    undefines: Vec<String>,
    /// Read a header before the text
    #[arg(long, value_name = "HEADER", help_heading = "Source languages")]
    include: Vec<String>,
    /// The language's edition [default: c++17, c17 or cl2.0]
    #[arg(long, alias = "cl-std", value_name = "EDITION", value_parser = standard, help_heading = "Source languages")]
    std: Option<Standard>,
    /// Look for included files here too
    #[arg(short = 'I', value_name = "DIR", help_heading = "Source languages")]
    include_folders: Vec<PathBuf>,
    /// The same, after those of -I
    #[arg(long, alias = "iquote", value_name = "DIR", help_heading = "Source languages")]
    isystem: Vec<PathBuf>,
    /// Supply a missing type: NAME=SIZE:ALIGN or NAME=TYPE
    #[arg(long, value_name = "TYPE", help_heading = "Source languages")]
    assume: Vec<String>,
    /// Give a template its arguments: 'name<float, 4>'
    #[arg(long, value_name = "NAME<ARGS>", help_heading = "Source languages")]
    instantiate: Vec<String>,

    /// The width of pointers [default: from the module, else 64]
    #[arg(long, value_parser = choice::<Pointers>(), help_heading = "NVIDIA")]
    pointers: Option<Pointers>,

    /// [default: from the module, else amdhsa]
    #[arg(long, value_parser = choice::<Os>(), help_heading = "AMD")]
    os: Option<Os>,
    /// [default: from the module, else the release's own]
    #[arg(long, value_name = "VERSION", value_parser = choice::<CodeObject>(), help_heading = "AMD")]
    code_object: Option<CodeObject>,
    /// The hidden arguments [default: from the function's attributes]
    #[arg(long, value_name = "all|none|BYTES", value_parser = hidden, help_heading = "AMD")]
    hidden: Option<String>,
    /// Which pass turns kernel arguments into loads [default: ir]
    #[arg(long, value_name = "PATH", value_parser = choice::<KernargLowering>(), help_heading = "AMD")]
    kernarg_lowering: Option<KernargLowering>,
    /// Preload this many kernel arguments into SGPRs
    #[arg(long, value_name = "COUNT", help_heading = "AMD")]
    preload: Option<u32>,
    /// Treat a pointer as an out-argument; TYPE is what is stored, in LLVM's spelling
    #[arg(long, value_name = "PARAM[=TYPE]", help_heading = "AMD")]
    out: Vec<String>,
}

fn gpu(name: &str) -> Result<String, String> {
    gpu_named(name).ok_or_else(|| format!("expected one of {}", argscope_core::targets().join(", ")))
}

fn standard(name: &str) -> Result<Standard, String> {
    let known: Vec<_> = Standard::ALL.iter().map(|standard| standard.name()).collect();
    standard_named(name).ok_or_else(|| format!("expected one of {}", known.join(", ")))
}

fn pairing(text: &str) -> Result<Pairing, &'static str> {
    let parse = || {
        let (place, kernel) = text.split_once('=')?;
        let (file, line) = place.rsplit_once(':')?;
        Some(Pairing::new(file, line.parse().ok()?, kernel))
    };
    parse().ok_or("expected FILE:LINE=KERNEL")
}

fn hidden(value: &str) -> Result<String, &'static str> {
    let is_valid = ["all", "none"].contains(&value) || value.parse::<u32>().is_ok();
    is_valid.then(|| value.to_owned()).ok_or("expected all, none or a number of bytes")
}

impl Toolchain {
    /// In the order that they are searched.
    pub fn include_folders(&self) -> Vec<PathBuf> {
        [&self.include_folders[..], &self.isystem].concat()
    }

    /// Lays these flags over `options`.
    pub fn apply(&self, options: &mut Options) {
        let flags = self.clone();
        // A binary has already been read to a text of its own kind.
        options.lang =
            options.lang.filter(|language| *language == Language::Layout).or(flags.lang).or(options.lang);
        options.target = flags.target.or(options.target.take());
        options.llvm = flags.llvm.unwrap_or(options.llvm);
        options.compiler = flags.compiler.or(options.compiler);
        options.host = flags.host.unwrap_or(options.host);
        options.cuda = flags.cuda.unwrap_or(options.cuda);
        options.pointers = flags.pointers.or(options.pointers);
        options.os = flags.os.or(options.os);
        options.code_object = flags.code_object.or(options.code_object);
        options.hidden = flags.hidden.or(options.hidden.take());
        options.kernarg_lowering = flags.kernarg_lowering.unwrap_or(options.kernarg_lowering);
        options.every_field |= flags.every_field;
        options.offsets = flags.offsets.unwrap_or(options.offsets);
        options.preload = flags.preload.unwrap_or(options.preload);
        options.defines.extend(flags.defines);
        options.undefines.extend(flags.undefines);
        options.include.extend(flags.include);
        options.std = flags.std.or(options.std);
        options.assume.extend(flags.assume);
        options.instantiate.extend(flags.instantiate);
        options.unused.extend(flags.unused);
        options.out.extend(flags.out);
    }
}
