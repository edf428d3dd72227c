//! The headers that come with a toolchain, by name.
//!
//! Their macros are recorded, so their absence casts no doubt on a condition. What a parameter list may need from
//! them is in the prelude.

use super::predefined::HeaderSet;
use crate::abi::layout::Dialect;
use crate::base::options::Language;
use crate::base::text::lists;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Library {
    /// ISO C's.
    C,
    /// ISO C++'s, up to C++17.
    Cxx,
    /// Those of later standards, of the operating system and of the processor, which one host has and another
    /// lacks.
    Platform,
    CudaRuntime,
    HipRuntime,
    OpenCl,
    /// `cuda::std`.
    LibCuCxx,
    Thrust,
    Cub,
    Cutlass,
    Optix,
    /// `cupy/complex.cuh`.
    CuPy,
    /// `pycuda-complex.hpp`.
    PyCuda,
}

const C: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal \
    stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string tgmath time uchar wchar wctype";

const CXX: &str = "algorithm any array atomic bitset charconv chrono codecvt complex condition_variable deque \
    exception execution filesystem forward_list fstream functional future initializer_list iomanip ios iosfwd \
    iostream istream iterator limits list locale map memory memory_resource mutex new numeric optional ostream \
    queue random ratio regex scoped_allocator set shared_mutex sstream stack stdexcept streambuf string \
    string_view system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility \
    valarray variant vector barrier bit compare concepts coroutine latch numbers ranges semaphore \
    source_location span stop_token syncstream version";

const PLATFORM: &str = "expected format mdspan print stdfloat alloca.h arm_fp16.h arm_neon.h cpuid.h cxxabi.h \
    direct.h dirent.h dlfcn.h endian.h execinfo.h fcntl.h features.h getopt.h intrin.h io.h libgen.h malloc.h \
    memory.h omp.h process.h pthread.h sched.h semaphore.h strings.h threads.h unistd.h windows.h Windows.h";

const CUDA_RUNTIME: &str = "builtin_types.h cooperative_groups.h cuComplex.h cuda.h cudaTypedefs.h \
    cuda_awbarrier.h cuda_awbarrier_primitives.h cuda_bf16.h cuda_device_runtime_api.h cuda_fp16.h cuda_fp4.h \
    cuda_fp6.h cuda_fp8.h cuda_gl_interop.h cuda_occupancy.h cuda_pipeline.h cuda_pipeline_primitives.h \
    cuda_profiler_api.h cuda_runtime.h cuda_runtime_api.h curand_kernel.h device_atomic_functions.h \
    device_functions.h device_launch_parameters.h device_types.h driver_functions.h driver_types.h \
    library_types.h math_constants.h math_functions.h mma.h surface_types.h texture_types.h vector_functions.h \
    vector_types.h";

impl Library {
    pub fn of(header: &str) -> Option<Self> {
        if let Some((folder, _)) = header.split_once('/') {
            return match folder {
                "sys" | "bits" => Some(Self::Platform),
                "cooperative_groups" | "crt" => Some(Self::CudaRuntime),
                "hip" => Some(Self::HipRuntime),
                "CL" | "OpenCL" => Some(Self::OpenCl),
                "cuda" | "nv" if !header.contains('.') || header.contains("/__") => Some(Self::LibCuCxx),
                "thrust" => Some(Self::Thrust),
                "cupy" if header == "cupy/complex.cuh" => Some(Self::CuPy),
                "cub" => Some(Self::Cub),
                "cutlass" | "cute" => Some(Self::Cutlass),
                _ => None,
            };
        }
        if lists("optix.h optix_device.h optix_host.h optix_stubs.h optix_types.h", header) {
            Some(Self::Optix)
        } else if header == "pycuda-complex.hpp" {
            Some(Self::PyCuda)
        } else if header.strip_suffix(".h").is_some_and(|stem| lists(C, stem)) {
            Some(Self::C)
        } else if lists(CXX, header) || header.strip_prefix('c').is_some_and(|stem| lists(C, stem)) {
            Some(Self::Cxx)
        } else if lists(PLATFORM, header) || header.ends_with("mmintrin.h") || header == "x86intrin.h" {
            Some(Self::Platform)
        } else {
            lists(CUDA_RUNTIME, header).then_some(Self::CudaRuntime)
        }
    }

    /// The library whose macros have such names.
    pub(super) fn of_macro(name: &str) -> Option<Self> {
        match name.trim_start_matches('_').split('_').next()? {
            "CCCL" | "LIBCUDACXX" | "NV" => Some(Self::LibCuCxx),
            "THRUST" => Some(Self::Thrust),
            "OPTIX" => Some(Self::Optix),
            "CUPY" => Some(Self::CuPy),
            "PYCUDA" => Some(Self::PyCuda),
            "CUB" => Some(Self::Cub),
            "CUTLASS" | "CUTE" => Some(Self::Cutlass),
            _ => None,
        }
    }

    /// Whether it comes with the host's compiler or its operating system.
    pub(super) fn is_systems(self) -> bool {
        matches!(self, Self::C | Self::Cxx | Self::Platform)
    }

    /// Whether its absence is not worth a word. The template libraries have far more types than the prelude.
    pub(super) fn is_built_in(self) -> bool {
        self.is_systems() || matches!(self, Self::CudaRuntime | Self::HipRuntime | Self::OpenCl)
    }

    /// Whether the compiler would find its headers. `None` where that depends on the machine.
    pub(super) fn is_installed(self, dialect: &Dialect) -> Option<bool> {
        let is_cuda = dialect.language == Language::Cuda;
        match self {
            Self::C if !dialect.is_opencl() => Some(true),
            Self::Cxx => Some(dialect.is_cxx()),
            Self::CudaRuntime | Self::LibCuCxx | Self::Thrust | Self::Cub if is_cuda => Some(true),
            Self::HipRuntime if dialect.language == Language::Hip => Some(true),
            _ => None,
        }
    }
}

/// Projects have folders and files called like a toolchain's, such as `"hip/config.h"` or `"features.h"`. In
/// quotes, only a name that no project would choose is taken for the toolchain's.
pub(super) fn is_likelier_a_projects(header: &str) -> bool {
    const COMMON_NAMES: &str = "direct.h endian.h features.h format intrin.h io.h memory.h print process.h sched.h \
        semaphore.h strings.h threads.h";
    const SYSTEM_FILES: &str = "ioctl.h mman.h param.h resource.h stat.h syscall.h time.h types.h wait.h";
    match header.split_once('/') {
        Some(("sys" | "bits", file)) => !lists(SYSTEM_FILES, file),
        Some(("hip", file)) => {
            !(file.starts_with("hip") || file.starts_with("amd_detail/") || lists(CUDA_RUNTIME, file))
        }
        Some(("CL" | "OpenCL", file)) => !(file.starts_with("cl") || file.starts_with("opencl.")),
        Some(_) => false,
        None => lists(COMMON_NAMES, header),
    }
}

/// Whether defining this macro asks the system's headers for more (feature_test_macros(7)). C++ always has `_GNU_SOURCE`.
pub(super) fn is_feature_test(name: &str, is_cxx: bool) -> bool {
    name.starts_with("__STDC_WANT_") || (!is_cxx && name.starts_with('_') && name.ends_with("_SOURCE"))
}

/// The macros that the annexes of ISO C add under a `__STDC_WANT_` macro, and that no recording has.
pub(super) fn is_reserved_for_extensions(name: &str) -> bool {
    const PREFIXES: [&str; 9] = ["CR_", "DBL_", "DEC", "FE_", "FLT", "FP_", "LDBL_", "RSIZE_", "SNAN"];
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether it declares classes that the prelude lays out, and that no toolchain has included already.
pub(super) fn has_built_in_classes(header: &str) -> bool {
    lists("array complex curand_kernel.h optional span tuple", header)
}

/// Whether a header that was not read may have brought in a set of macros.
pub(super) fn may_include(header: &str, set: HeaderSet) -> bool {
    let Some(library) = Library::of(header) else { return set != HeaderSet::OpenClHost };
    match set {
        HeaderSet::Standard => true,
        HeaderSet::CudaDriver => {
            matches!(header, "cuda.h" | "cudaTypedefs.h")
                || matches!(library, Library::Cub | Library::Cutlass)
        }
        HeaderSet::CudaHalf => header.starts_with("cuda_fp") || matches!(header, "cuda_bf16.h" | "mma.h"),
        HeaderSet::CudaRuntime => library == Library::CudaRuntime || !library.is_built_in(),
        HeaderSet::OpenClHost => library == Library::OpenCl,
    }
}
