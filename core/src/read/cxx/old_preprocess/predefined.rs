//! The macros that each toolchain, and the headers that it always includes, define.

use crate::abi::layout::Dialect;
use crate::base::options::{Compiler, Host, Language, Toolkit};

const COMMON: &str = "__CHAR_BIT__=8 CHAR_BIT=8 __SIZEOF_POINTER__=8 __SIZEOF_INT__=4 __LITTLE_ENDIAN__=1 \
    __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __BYTE_ORDER__=1234 __has_include=__has_include \
    INT_MAX=2147483647 UINT_MAX=4294967295u INT32_MAX=2147483647 UINT32_MAX=4294967295u UINT16_MAX=65535 UINT8_MAX=255";
const CPP: &str = "__cplusplus=201703L __align__(n)=__attribute__((aligned(n))) \
    __builtin_align__(n)=__attribute__((aligned(n))) __SIZE_TYPE__=size_t __PTRDIFF_TYPE__=ptrdiff_t \
    __INT8_TYPE__=int8_t __UINT8_TYPE__=uint8_t __INT16_TYPE__=int16_t __UINT16_TYPE__=uint16_t \
    __INT32_TYPE__=int32_t __UINT32_TYPE__=uint32_t __INT64_TYPE__=int64_t __UINT64_TYPE__=uint64_t";
const CLANG: &str = "__clang__=1 __clang_major__=22 __clang_minor__=1";

/// Macros that only the device pass defines, so that asking about one makes the passes differ.
pub(super) fn is_device_only(name: &str) -> bool {
    ["__CUDA_ARCH", "__HIP_DEVICE_COMPILE__", "__gfx", "__GFX", "__AMDGCN", "__AMDGPU__", "__NVPTX__"]
        .iter()
        .any(|start| name.starts_with(start))
}

/// As `NAME=VALUE`, separated by spaces.
pub(super) fn definitions(dialect: &Dialect) -> String {
    let Dialect { language, target, is_host, .. } = *dialect;
    let is_nvidia = target.gpu.is_nvidia();
    let mut all = vec![COMMON.to_owned()];
    let mut add = |applies: bool, text: &str| all.extend(applies.then(|| text.to_owned()));
    add(target.compiler == Compiler::Clang, CLANG);
    add(!is_host && is_nvidia && target.compiler == Compiler::Clang, "__NVPTX__=1");
    add(
        !is_host && !is_nvidia,
        &format!(
            "__AMDGCN__=1 __AMDGPU__=1 __gfx{:x}__=1 __GFX{:x}__=1",
            target.gpu.gfx(),
            target.gpu.gfx() >> 8
        ),
    );
    if language == Language::OpenCl {
        add(
            true,
            "__OPENCL_VERSION__=200 __OPENCL_C_VERSION__=200 CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120",
        );
        add(
            true,
            "CL_VERSION_2_0=200 CL_VERSION_3_0=300 __ENDIAN_LITTLE__=1 cl_khr_fp64=1 __IMAGE_SUPPORT__=1",
        );
        add(!is_nvidia, "cl_khr_fp16=1");
        return all.join(" ");
    }
    add(true, CPP);
    add(
        target.host == Host::Windows,
        "_WIN32=1 _WIN64=1 _M_X64=100 _M_AMD64=100 _MSC_VER=1933 __SIZEOF_LONG__=4",
    );
    add(
        target.host != Host::Windows,
        "__linux__=1 __unix__=1 __LP64__=1 _LP64=1 __SIZEOF_LONG__=8 __SIZEOF_INT128__=16",
    );
    add(
        target.host != Host::Windows,
        if target.compiler == Compiler::Nvcc { "__GNUC__=12" } else { "__GNUC__=4" },
    );
    add(target.host == Host::Linux, "__x86_64__=1");
    add(target.host == Host::LinuxArm64, "__aarch64__=1");
    if is_nvidia {
        let (major, minor) = if target.toolkit == Toolkit::Cuda12 { (12, 9) } else { (13, 0) };
        add(true, &format!("__CUDACC__=1 CUDA_VERSION={0} CUDART_VERSION={0}", major * 1000 + minor * 10));
        add(
            target.compiler == Compiler::Nvcc,
            &format!("__NVCC__=1 __CUDACC_VER_MAJOR__={major} __CUDACC_VER_MINOR__={minor}"),
        );
        add(target.compiler == Compiler::Clang, "__CUDA__=1");
        add(!is_host, &format!("__CUDA_ARCH__={}0", target.gpu.sm()));
        add(language == Language::Hip, "__HIP_PLATFORM_NVIDIA__=1");
    } else {
        add(
            true,
            "__HIP__=1 __HIPCC__=1 __HIP_PLATFORM_AMD__=1 HIP_VERSION_MAJOR=6 HIP_VERSION_MINOR=3 HIP_VERSION=60300000",
        );
        add(!is_host, "__HIP_DEVICE_COMPILE__=1");
    }
    all.join(" ")
}
