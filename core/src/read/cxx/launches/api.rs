//! The functions of CUDA, HIP and OpenCL that make handles, set arguments and launch.
//!
//! Positions count from 0, and are those of `cuda.h` and `cuda_runtime_api.h` 12.9, `hip_runtime_api.h`,
//! `hip_ext.h`, `cl.h` and `opencl.hpp`.

use crate::base::options::File;
use crate::model::launch::Api;
use crate::read::project::base_name;

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Role {
    /// `(&handle, module, name)`
    GetFunction,
    /// `(&handle, other handle or address)`
    ConvertHandle,
    /// `(program, name, ..)`, which gives the handle.
    CreateKernel,
    CloneKernel,
    /// `(kernel, index, size, pointer)`
    SetArgument,
    /// `(kernel, index, pointer)`
    SetSharedPointer,
    /// `(queue, kernel, ..)`
    Enqueue,
    /// `kernel.setArg(index, value)` or `(index, size, pointer)`
    SetArgumentMethod,
    /// `queue.enqueueNDRangeKernel(kernel, ..)`
    EnqueueMethod,
    Launch {
        api: Api,
        kernel: usize,
        parameters: usize,
        extra: Option<usize>,
    },
    /// The kernel and its arguments are in the struct that the last argument points at.
    Node(Api),
    /// The same, for the first struct of the array that is the first argument.
    LaunchList(Api),
}

pub(super) fn role(name: &str) -> Option<Role> {
    let launch = |api, kernel, parameters, extra| Role::Launch { api, kernel, parameters, extra };
    Some(match name.trim_end_matches("_ptsz").trim_end_matches("_v2") {
        "cuModuleGetFunction"
        | "cuLibraryGetKernel"
        | "cudaLibraryGetKernel"
        | "hipModuleGetFunction"
        | "hipLibraryGetKernel" => Role::GetFunction,
        "cuKernelGetFunction" | "cudaGetKernel" | "cudaGetFuncBySymbol" | "hipGetFuncBySymbol" => {
            Role::ConvertHandle
        }
        "clCreateKernel" => Role::CreateKernel,
        "clCloneKernel" => Role::CloneKernel,
        "clSetKernelArg" => Role::SetArgument,
        "clSetKernelArgSVMPointer" | "clSetKernelArgMemPointerINTEL" => Role::SetSharedPointer,
        "clEnqueueNDRangeKernel" | "clEnqueueTask" => Role::Enqueue,
        "setArg" => Role::SetArgumentMethod,
        "enqueueNDRangeKernel" | "enqueueTask" => Role::EnqueueMethod,
        "cuLaunchKernel" => launch(Api::CudaDriver, 0, 9, Some(10)),
        "cuLaunchKernelEx" => launch(Api::CudaDriver, 1, 2, Some(3)),
        "cuLaunchCooperativeKernel" => launch(Api::CudaDriver, 0, 9, None),
        "cudaLaunchKernel" | "cudaLaunchCooperativeKernel" => launch(Api::CudaRuntime, 0, 3, None),
        "cudaLaunchKernelExC" => launch(Api::CudaRuntime, 1, 2, None),
        "hipModuleLaunchKernel" | "hipExtModuleLaunchKernel" | "hipHccModuleLaunchKernel" => {
            launch(Api::Hip, 0, 9, Some(10))
        }
        "hipDrvLaunchKernelEx" => launch(Api::Hip, 1, 2, Some(3)),
        "hipModuleLaunchCooperativeKernel" => launch(Api::Hip, 0, 9, None),
        "hipLaunchKernel" | "hipLaunchCooperativeKernel" | "hipExtLaunchKernel" => {
            launch(Api::Hip, 0, 3, None)
        }
        "hipLaunchKernelExC" => launch(Api::Hip, 1, 2, None),
        "cuGraphAddKernelNode" | "cuGraphKernelNodeSetParams" | "cuGraphExecKernelNodeSetParams" => {
            Role::Node(Api::CudaDriver)
        }
        "cudaGraphAddKernelNode" | "cudaGraphKernelNodeSetParams" | "cudaGraphExecKernelNodeSetParams" => {
            Role::Node(Api::CudaRuntime)
        }
        "hipGraphAddKernelNode" | "hipGraphKernelNodeSetParams" | "hipGraphExecKernelNodeSetParams" => {
            Role::Node(Api::Hip)
        }
        "cuLaunchCooperativeKernelMultiDevice" => Role::LaunchList(Api::CudaDriver),
        "cudaLaunchCooperativeKernelMultiDevice" => Role::LaunchList(Api::CudaRuntime),
        "hipLaunchCooperativeKernelMultiDevice" => Role::LaunchList(Api::Hip),
        _ => return None,
    })
}

/// Every name that [`role`] knows holds one of these, so a file with none of them calls none.
pub(super) const NAME_PARTS: [&str; 14] = [
    "LaunchKernel",
    "LaunchCooperativeKernel",
    "KernelNode",
    "GetFunc",
    "GetKernel",
    "clCreateKernel",
    "clCloneKernel",
    "clSetKernelArg",
    "NDRangeKernel",
    "nqueueTask",
    "setArg",
    "cl::Kernel",
    "KernelFunctor",
    "make_kernel",
];

/// Projects often hold a copy of OpenCL's C++ binding. Its classes are known by name, and are no wrappers to follow.
pub(super) fn is_opencl_binding(file: &File) -> bool {
    matches!(base_name(&file.name), "cl.hpp" | "cl2.hpp" | "opencl.hpp") && file.text.contains("Khronos")
}

/// Where `func`, `kernelParams` and `extra` are in a braced list for a kernel node.
pub(super) fn node_positions(api: Api) -> [i128; 3] {
    match api {
        Api::CudaDriver => [0, 8, 9],
        Api::Hip => [2, 4, 1],
        _ => [0, 4, 5],
    }
}

pub(super) const BUFFER_POINTER: i128 = 1;
pub(super) const BUFFER_SIZE: i128 = 2;

/// The constants that a launch needs, for when their header is missing.
pub(super) fn constant(name: &str) -> Option<i128> {
    match name {
        "NULL" | "CU_LAUNCH_PARAM_END" => Some(0),
        "CU_LAUNCH_PARAM_BUFFER_POINTER" | "HIP_LAUNCH_PARAM_BUFFER_POINTER" => Some(BUFFER_POINTER),
        "CU_LAUNCH_PARAM_BUFFER_SIZE" | "HIP_LAUNCH_PARAM_BUFFER_SIZE" => Some(BUFFER_SIZE),
        "HIP_LAUNCH_PARAM_END" => Some(3),
        _ => None,
    }
}

pub(super) fn is_kernel_type(word: &str) -> bool {
    matches!(
        word,
        "CUfunction"
            | "CUkernel"
            | "cudaKernel_t"
            | "cudaFunction_t"
            | "hipFunction_t"
            | "hipKernel_t"
            | "cl_kernel"
            | "Kernel"
    )
}

pub(super) fn is_functor_type(word: &str) -> bool {
    matches!(word, "KernelFunctor" | "make_kernel")
}

/// Whether it is one of the libraries' own functions, none of which sets an argument unless [`role`] says so.
pub(super) fn is_library_function(name: &str) -> bool {
    let has_prefix =
        |prefix| name.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(char::is_uppercase));
    ["cl", "cu", "cuda", "hip"].into_iter().any(has_prefix) && !name.starts_with("clSetKernelArg")
}

impl Role {
    pub fn is_method(self) -> bool {
        matches!(self, Self::SetArgumentMethod | Self::EnqueueMethod)
    }

    pub fn launches(self) -> bool {
        matches!(
            self,
            Self::Launch { .. } | Self::Node(_) | Self::LaunchList(_) | Self::Enqueue | Self::EnqueueMethod
        )
    }
}
