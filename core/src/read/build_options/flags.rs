//! The flags of GCC, clang, MSVC, nvcc, NVRTC and `clBuildProgram` that are understood, and those known to be harmless.
//!
//! A harmless flag changes no size, no offset and no macro that a layout is likely to test. A flag in neither table
//! is unknown, so one that is left out costs a `match`, and never gives a false one.

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Meaning {
    Define,
    Undefine,
    Include,
    Folder(FolderKind),
    Standard,
    Gpu,
    Triple,
    /// Its value is more flags, for a later stage whose macros reach the source.
    Forward,
    /// Its value is a file of more flags.
    File,
    /// It has a value, and is harmless.
    Skip,
}

/// In the order that they are searched.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) enum FolderKind {
    Quoted,
    Plain,
    System,
    Last,
}

use FolderKind::{Last, Plain, Quoted, System};
use Meaning::{Define, File, Folder, Forward, Gpu, Include, Skip, Standard, Triple, Undefine};

/// Flags whose value is the next word or follows `=`.
const WITH_VALUE: &[(Meaning, &str)] = &[
    (Define, "--define-macro"),
    (Undefine, "--undefine-macro"),
    (Include, "--pre-include --include -imacros"),
    (Folder(Plain), "--include-path --include-directory"),
    (Folder(System), "--system-include"),
    (Standard, "-std --std -cl-std"),
    (Gpu, "-arch --gpu-architecture --offload-arch --cuda-gpu-arch --amdgpu-target --generate-code -gencode"),
    (Triple, "-target --target"),
    (Forward, "-Xcompiler --compiler-options -Xpreprocessor -Xclang -Xarch_device -Xarch_host"),
    (File, "--options-file -optf"),
    (
        Skip,
        "-x --x -o --output-file -odir --output-directory -MF -MT -MQ -MJ -include-pch -isysroot --sysroot",
    ),
    (
        Skip,
        "-Xlinker --linker-options -Xptxas --ptxas-options -Xnvlink -Xfatbin -Xcudafe -Xassembler -mllvm --param",
    ),
    (
        Skip,
        "-ccbin --compiler-bindir -code --gpu-code -maxrregcount --maxrregcount -t --threads -cudart --cudart",
    ),
    (
        Skip,
        "-rdc --relocatable-device-code -default-stream --default-stream -ftz --ftz -fmad --fmad -dopt --dopt",
    ),
    (
        Skip,
        "-prec-div --prec-div -prec-sqrt --prec-sqrt -diag-suppress --diag-suppress --diag-warn --diag-error",
    ),
    (Skip, "--Werror --optimize --split-compile -split-compile -compress-mode --compress-mode --keep-dir"),
    (Skip, "--cuda-path --rocm-path --hip-path --gcc-toolchain --gcc-install-dir --serialize-diagnostics"),
    (
        Skip,
        "--driver-mode --gpu-max-threads-per-block -static-global-template-stub --static-global-template-stub",
    ),
];

/// Flags whose value may also be attached.
const WITH_ATTACHED_VALUE: &[(Meaning, &str)] = &[
    (Define, "-D"),
    (Undefine, "-U"),
    (Include, "-include"),
    (Folder(Quoted), "-iquote"),
    (Folder(Plain), "-I"),
    (Folder(System), "-isystem"),
    (Folder(Last), "-idirafter"),
    (Forward, "-Wp,"),
    (File, "@"),
    (Skip, "-L -B"),
];

/// The same for `cl` and `clang-cl`, which take `/` or `-` before each.
const MSVC_WITH_VALUE: &[(Meaning, &str)] = &[
    (Define, "D"),
    (Undefine, "U"),
    (Include, "FI"),
    (Folder(Plain), "I"),
    (Folder(System), "external:I imsvc"),
    (Standard, "std:"),
    (Forward, "clang:"),
];

/// A `*` at the end stands for any text.
const HARMLESS: &str = "
    -- -c -S -E -P -v -w -s -C -H -pipe -pthread -shared -static* -rdynamic -pg -pedantic* -ansi -nostdlib -stdlib=* --coverage
    -O* -g* -W* -l* -o* -M -MM -MD -MMD -MP -MF* -MT* -R* -xc -xc++ -xcu -xcuda -xhip -save-temps* --save-temps* -Qunused-arguments
    -m64 -march=* -mtune=* -mcpu=* -msse* -mssse3 -mavx* -mno-avx* -mno-sse* -mamx* -mfma* -mxop -mf16c -mbmi* -maes -msha -mpclmul
    -mpopcnt -mlzcnt -mfpmath=* -mcmodel=* -mmacosx-version-min=* -mno-omit-leaf-frame-pointer -mbranch-protection=*
    -munsafe-fp-atomics -mcode-object-version=* -mcumode
    -cl-mad-enable -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only
    -cl-denorms-are-zero -cl-single-precision-constant -cl-opt-disable -cl-strict-aliasing -cl-kernel-arg-info
    -cl-fp32-correctly-rounded-divide-sqrt -cl-uniform-work-group-size -cl-no-subgroup-ifp -cl-nv-* -cl-intel-*
    -G -dc -dw -dlink -dlto -ptx -cubin -fatbin -optix-ir -keep -res-usage -src-in-ptx -use_fast_math -extended-lambda
    --ptx --cubin --fatbin --optix-ir --keep --compile --device-c --device-w --device-debug --debug --shared --verbose
    --generate-line-info --lineinfo --resource-usage --source-in-ptx --use_fast_math --extended-lambda --restrict -restrict
    --expt-extended-lambda --expt-relaxed-constexpr -expt-extended-lambda -expt-relaxed-constexpr --disable-warnings
    -forward-unknown-to-host-* --forward-unknown-to-host-* -allow-unsupported-compiler --allow-unsupported-compiler
    --Wno-* --Wreorder --display-error-number --extra-device-vectorization --device-as-default-execution-space
    -default-device --device-int128 --dlink-time-opt --use-local-env --minimal --pch --no-source-include --builtin-*
    --genco --hip-link --offload-compress --cuda-device-only --cuda-host-only -nogpulib -nocudalib -emit-llvm -emit-pch";

/// What may follow `-f` or `-fno-`.
const HARMLESS_FEATURES: &str = "
    PIC PIE pic pie plt common lto* fat-lto-objects openmp* exceptions cxx-exceptions rtti permissive signed-char
    unsigned-char visibility* semantic-interposition omit-frame-pointer strict-* wrapv trapv builtin* inline* unroll*
    tree-* vectorize slp-vectorize function-sections data-sections stack-* cf-protection* asynchronous-unwind-tables
    unwind-tables sanitize* profile-* test-coverage coverage-* debug-* file-prefix-map=* macro-prefix-map=* diagnostics-*
    color-diagnostics message-length=* max-errors=* error-limit=* template-* constexpr-* fast-math finite-math-only
    math-errno trapping-math rounding-math signed-zeros unsafe-math-optimizations associative-math reciprocal-math
    fp-* excess-precision=* delete-null-pointer-checks sized-deallocation aligned-new threadsafe-statics coroutines
    modules-ts module-mapper=* deps-* pch-* use-ld=* gpu-* cuda-rdc cuda-flush-denormals-to-zero lifetime-dse
    trivial-auto-var-init=* input-charset=* exec-charset=* syntax-only time-trace optimize-sibling-calls";

const MSVC_HARMLESS: &str = "
    c nologo TP TC FS FC Fo* Fd* Fp* Fe* Fa* FA* FR* Yc* Yu* EH* MD MDd MT MTd MP* LD LDd O* W* w* Z7 Zi ZI Zf Zm* Zc:*
    GR* GS* GL* GF Gd Gy* Gw* Gm* RTC* JMC* fp:* arch:* favor:* guard:* sdl* bigobj utf-8 permissive* openmp* showIncludes
    external:W* external:anglebrackets diagnostics:* errorReport:* source-charset:* execution-charset:* analyze* Brepro";

/// A flag that takes a value.
pub(super) struct Flag<'a> {
    pub meaning: Meaning,
    /// None if it is the next word.
    pub value: Option<&'a str>,
}

fn spellings(table: &'static [(Meaning, &'static str)]) -> impl Iterator<Item = (Meaning, &'static str)> {
    table.iter().flat_map(|&(meaning, names)| names.split(' ').map(move |name| (meaning, name)))
}

fn with_attached_value<'a>(table: &'static [(Meaning, &'static str)], word: &'a str) -> Option<Flag<'a>> {
    let (meaning, rest) =
        spellings(table).find_map(|(meaning, name)| Some((meaning, word.strip_prefix(name)?)))?;
    let value = (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest));
    Some(Flag { meaning, value })
}

pub(super) fn with_value(word: &str, is_msvc: bool) -> Option<Flag<'_>> {
    let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    if let Some((meaning, _)) = spellings(WITH_VALUE).find(|(_, spelling)| *spelling == name) {
        return Some(Flag { meaning, value });
    }
    let for_msvc = msvc_name(word, is_msvc).and_then(|name| with_attached_value(MSVC_WITH_VALUE, name));
    for_msvc.or_else(|| with_attached_value(WITH_ATTACHED_VALUE, word))
}

pub(super) fn is_harmless(word: &str, is_msvc: bool) -> bool {
    let feature = word.strip_prefix("-fno-").or_else(|| word.strip_prefix("-f"));
    is_listed(HARMLESS, word)
        || feature.is_some_and(|feature| is_listed(HARMLESS_FEATURES, feature))
        || msvc_name(word, is_msvc).is_some_and(|name| is_listed(MSVC_HARMLESS, name))
}

fn msvc_name(word: &str, is_msvc: bool) -> Option<&str> {
    if is_msvc { word.strip_prefix(['/', '-']) } else { None }
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| match entry.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => word == entry,
    })
}
