//! The macros that a toolchain defines, and its answers to `__has_attribute` and the like.
//!
//! They come from `predefined.txt`, which `cargo xtask record macros` writes from the compilers' `-dM -E`.
//! A compiler pass is the sum of a few *layers*, such as `g++/linux/c++17`, `nvcc12/device` and
//! `nvcc12/sm_90`. The file numbers the layers, and then has each definition once, under the numbers of the
//! layers that hold it:
//!
//! ```text
//! = g++/linux/c++17 g++/linux-arm64/c++17 msvc/windows/c++17
//! @ 0-1
//! __SIZEOF_LONG__ 8
//! __has_attribute:aligned 1
//! ```

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::abi::layout::Dialect;
use crate::base::options::{Choice, Compiler, Language};
use crate::base::target::{Arch, Target};

/// Macros that a text has only once it includes a header.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum HeaderSet {
    /// `<limits.h>`, `<stdint.h>` and the others that nearly any header brings in.
    Standard,
    /// `<cuda_runtime.h>`, which a CUDA compiler includes unasked.
    CudaRuntime,
    /// `<cuda.h>`.
    CudaDriver,
    /// `<cuda_fp16.h>` and its relatives.
    CudaHalf,
    /// `<CL/cl.h>`.
    OpenClHost,
}

impl HeaderSet {
    pub const ALL: [Self; 5] =
        [Self::Standard, Self::CudaRuntime, Self::CudaDriver, Self::CudaHalf, Self::OpenClHost];
}

pub(super) struct Definition {
    /// What follows `#define`.
    pub text: Cow<'static, str>,
    pub header: Option<HeaderSet>,
}

/// The parsed file.
struct Recording {
    layers: FxHashMap<&'static str, usize>,
    definitions: Vec<Recorded>,
    /// A position in `definitions`.
    last_of_name: FxHashMap<&'static str, usize>,
}

struct Recorded {
    text: &'static str,
    /// As the file writes them: `0-3 7`.
    layers: &'static str,
    /// The position of the definition of its name that comes before it.
    earlier: Option<usize>,
}

/// Whether `layer` is in ranges such as `0-3 7`.
pub(super) fn is_among(layer: usize, ranges: &str) -> bool {
    ranges.split(' ').any(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        first.parse().is_ok_and(|first: usize| first <= layer) && last.parse().is_ok_and(|last| layer <= last)
    })
}

fn recording() -> &'static Recording {
    static RECORDING: OnceLock<Recording> = OnceLock::new();
    RECORDING.get_or_init(|| {
        let text = include_str!("predefined.txt");
        let line_count = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let mut recording = Recording {
            layers: FxHashMap::default(),
            definitions: Vec::with_capacity(line_count),
            last_of_name: FxHashMap::with_capacity_and_hasher(line_count, Default::default()),
        };
        let mut layers = "";
        for line in lines(text) {
            if let Some(names) = line.strip_prefix("= ") {
                for name in names.split(' ') {
                    recording.layers.insert(name, recording.layers.len());
                }
            } else if let Some(ranges) = line.strip_prefix("@ ") {
                layers = ranges;
            } else if !line.starts_with("# ") {
                let earlier = recording.last_of_name.insert(name_of(line), recording.definitions.len());
                recording.definitions.push(Recorded { text: line, layers, earlier });
            }
        }
        recording
    })
}

/// Of a recording. Every process reads them, and `str::lines` takes twice as long.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text.as_bytes())
        .map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}

pub(super) fn name_of(definition: &str) -> &str {
    &definition[..memchr::memchr2(b' ', b'(', definition.as_bytes()).unwrap_or(definition.len())]
}

#[derive(Clone, Copy)]
struct Layer {
    number: usize,
    header: Option<HeaderSet>,
}

/// The macros of one compiler pass.
pub(super) struct Predefined {
    dialect: Dialect,
    layers: Vec<Layer>,
    /// Those of the host pass, if this is a device pass that has one.
    host_layers: Option<Vec<Layer>>,
    /// Those that follow from a release's or a GPU's number. They take the place of recorded ones.
    derived: FxHashMap<String, String>,
}

/// Macros of platforms and tools that no option selects. A header does not define them.
const FOREIGN: &str = "__APPLE__ __MACH__ __ANDROID__ __CYGWIN__ __MINGW32__ __MINGW64__ __FreeBSD__ __OpenBSD__ \
    __NetBSD__ __QNX__ __sun __EMSCRIPTEN__ __wasm__ __i386__ __i386 _M_IX86 __arm__ _M_ARM _M_ARM64 __powerpc__ \
    __powerpc64__ __PPC64__ __riscv __s390x__ __mips__ __loongarch__ __BIG_ENDIAN__ __INTEL_COMPILER \
    __INTEL_LLVM_COMPILER __NVCOMPILER __NVCOMPILER_CUDA__ _NVHPC_CUDA __PGI __IBMCPP__ __ibmxl__ __BORLANDC__ \
    __CUDACC_RTC__ __HIPCC_RTC__ __CUDA_ARCH__ __CUDABE__ __METAL_VERSION__ __SYCL_DEVICE_ONLY__ __MUSACC__ \
    __MUSA_ARCH__ __INTELLISENSE__ __CDT_PARSER__ __CLION_IDE__ __clang_analyzer__ __DOXYGEN__ __OBJC__ \
    __HIP_PLATFORM_NVIDIA__ __HIP_PLATFORM_NVCC__ __HIP_PLATFORM_HCC__ __ASSEMBLER__ __OPENCL_CPP_VERSION__";

/// The CUDA and HIP headers define these as attributes.
const KEYWORDS: [&str; 10] = [
    "__global__",
    "__device__",
    "__host__",
    "__shared__",
    "__constant__",
    "__managed__",
    "__forceinline__",
    "__noinline__",
    "__launch_bounds__",
    "__grid_constant__",
];

impl Predefined {
    pub fn load(dialect: &Dialect) -> Self {
        let host_layers = dialect.host_pass().map(|host| layers(&host));
        Self { dialect: *dialect, layers: layers(dialect), host_layers, derived: derived(dialect) }
    }

    pub fn definition(&self, name: &str) -> Option<Definition> {
        if let Some(value) = self.derived.get(name) {
            return Some(Definition { text: format!("{name} {value}").into(), header: None });
        }
        find(name, &self.layers)
    }

    pub fn depends_on_pass(&self, name: &str) -> bool {
        let text = |layers: &[Layer]| find(name, layers).map(|definition| definition.text);
        self.host_layers
            .as_ref()
            .is_some_and(|host| name == "__CUDA_ARCH__" || text(host) != text(&self.layers))
    }

    /// Whether the preprocessor works out its value each time.
    pub fn is_query(&self, name: &str) -> bool {
        matches!(
            name,
            "__LINE__" | "__COUNTER__" | "__INCLUDE_LEVEL__" | "__has_include" | "__has_include_next"
        ) || (name.starts_with("__") && find(&format!("{name}:"), &self.layers).is_some())
    }

    pub fn is_keyword(&self, name: &str) -> bool {
        self.dialect.is_single_source() && KEYWORDS.contains(&name)
    }

    /// Whether `name`, which this toolchain does not define, is another toolchain's to define.
    pub fn belongs_to_other_toolchain(&self, name: &str) -> bool {
        static NAMES: OnceLock<FxHashSet<&str>> = OnceLock::new();
        let recorded = &recording().last_of_name;
        let is_recorded = recorded.contains_key(name) || recorded.contains_key(format!("{name}:").as_str());
        // A library's feature macros are only recorded for libstdc++.
        if name.starts_with("__cpp_lib_") {
            return false;
        }
        (is_recorded && self.definition(name).is_none())
            || ["__gfx", "__GFX", "__CUDA_ARCH_", "__cpp_"].iter().any(|prefix| name.starts_with(prefix))
            || NAMES.get_or_init(|| FOREIGN.split(' ').collect()).contains(name)
    }

    /// The value of `operator(feature)`, if it was recorded.
    pub fn feature(&self, operator: &str, feature: &str) -> Option<u64> {
        // Attributes and features may be written with two underscores on each side.
        let plain = feature.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(feature);
        let key = format!("{operator}:{plain}");
        let answer = find(&key, &self.layers)?;
        answer.text.split_once(' ')?.1.trim_end_matches('L').parse().ok()
    }
}

/// The definition in the first of `layers` that has one.
fn find(name: &str, layers: &[Layer]) -> Option<Definition> {
    let Recording { definitions, last_of_name, .. } = recording();
    let last = &definitions[*last_of_name.get(name)?];
    layers.iter().find_map(|layer| {
        let mut of_name = std::iter::successors(Some(last), |recorded| Some(&definitions[recorded.earlier?]));
        let recorded = of_name.find(|recorded| is_among(layer.number, recorded.layers))?;
        Some(Definition { text: recorded.text.into(), header: layer.header })
    })
}

/// As clang lists it.
pub(super) fn gpu_name(target: &Target) -> String {
    match target.gpu.arch {
        Arch::Gcn(number) if !target.gpu.name.starts_with("gfx") => format!("gfx{number:x}"),
        _ => target.gpu.name.to_owned(),
    }
}

fn layers(dialect: &Dialect) -> Vec<Layer> {
    let target = dialect.target;
    let host = target.host.name();
    let standard = dialect.standard.name();
    let pass = if dialect.is_host { "host" } else { "device" };
    let toolkit = target.toolkit.name();
    let gpu = gpu_name(&target);
    let mut layers = Vec::new();
    let mut add = |name: String, header: Option<HeaderSet>| {
        layers.extend(recording().layers.get(name.as_str()).map(|&number| Layer { number, header }));
    };

    if dialect.is_opencl() {
        let family = target.triple().split('-').next().unwrap_or_default().trim_end_matches("64");
        add(format!("opencl/{gpu}"), None);
        add(format!("opencl/{family}/{standard}"), None);
        return layers;
    }
    let is_nvidia = dialect.is_single_source() && target.gpu.is_nvidia();
    if !dialect.is_single_source() {
        add(format!("host/{host}/{standard}"), None);
    } else if target.compiler == Compiler::Nvcc {
        add(format!("nvcc{toolkit}/{pass}/{gpu}"), None);
        add(format!("nvcc{toolkit}/{pass}"), None);
        add(format!("host/{host}/{standard}"), None);
    } else {
        let language = if is_nvidia { "cuda" } else { "hip" };
        add(format!("{language}/{pass}/{gpu}"), None);
        add(format!("{language}/{pass}/{host}/{standard}"), None);
    }
    // A GPU compiler includes its runtime's header unasked, and that includes `<limits.h>`.
    let unless_implied = |set: HeaderSet| (!dialect.is_single_source()).then_some(set);
    if dialect.is_single_source() {
        add(format!("limits.h/{host}"), None);
    }
    add(format!("libc/{host}"), Some(HeaderSet::Standard));
    if dialect.is_cxx() {
        add(format!("version/{host}/{standard}"), Some(HeaderSet::Standard));
    }
    if dialect.is_single_source() && !is_nvidia {
        add("hip_runtime.h".to_owned(), None);
    } else {
        add(format!("cuda_runtime.h/{toolkit}"), unless_implied(HeaderSet::CudaRuntime));
        add(format!("cuda.h/{toolkit}"), Some(HeaderSet::CudaDriver));
        add(format!("cuda_fp16.h/{toolkit}"), Some(HeaderSet::CudaHalf));
    }
    if !dialect.is_single_source() {
        add("cl.h".to_owned(), Some(HeaderSet::OpenClHost));
    }
    layers
}

/// The recordings are of clang 22, and of the GPUs that it and nvcc know.
fn derived(dialect: &Dialect) -> FxHashMap<String, String> {
    let target = dialect.target;
    let mut macros = FxHashMap::default();
    let mut define = |name: &str, value: u32| macros.insert(name.to_owned(), value.to_string());
    let is_compiled_for_gpu = dialect.is_single_source() || dialect.is_opencl();
    if is_compiled_for_gpu && target.compiler == Compiler::Clang {
        let release = target.llvm.number();
        define("__clang_major__", release);
        // From LLVM 18 on, the first release of a series is x.1.
        define("__clang_minor__", u32::from(release >= 18));
    }
    match target.gpu.arch {
        _ if dialect.is_host => {}
        Arch::Nvidia(capability) if dialect.is_single_source() => {
            _ = define("__CUDA_ARCH__", capability * 10)
        }
        Arch::Gcn(number) if !target.gpu.name.contains("generic") => {
            define(&format!("__gfx{number:x}__"), 1);
            define(&format!("__GFX{:x}__", number >> 8), 1);
        }
        _ => {}
    }
    // hipcc and HIP's CMake package pass these with `-D`.
    if dialect.language == Language::Hip {
        define(if target.gpu.is_nvidia() { "__HIP_PLATFORM_NVIDIA__" } else { "__HIP_PLATFORM_AMD__" }, 1);
    }
    macros
}
