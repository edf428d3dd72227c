//! CUDA's driver, its runtime and NVRTC, by `cuda.h`, `cuda_runtime.h` and `nvrtc.h` 12.9.

use super::*;
use crate::model::launch::Api::{CudaDriver, CudaRuntime};

const DRIVER_NODE: Effect = node([0, 8, 9]);
const RUNTIME_NODE: Effect = node([0, 4, 5]);

pub(super) const MODELS: &[Model] = &[
    row("nvrtcCreateProgram", CudaDriver, LOAD_DATA),
    row("nvrtcCompileProgram", CudaDriver, COMPILE_PROGRAM),
    row("nvrtcAddNameExpression", CudaDriver, ADD_NAME),
    row("nvrtcGetLoweredName", CudaDriver, LOWER_NAME),
    row("nvrtcGetPTX", CudaDriver, GET_CODE),
    row("nvrtcGetCUBIN", CudaDriver, GET_CODE),
    row("cuModuleLoad", CudaDriver, LOAD_FILE),
    row("cuModuleLoadData", CudaDriver, LOAD_DATA),
    row("cuModuleLoadDataEx", CudaDriver, LOAD_DATA),
    row("cuModuleLoadFatBinary", CudaDriver, LOAD_DATA),
    row("cuLibraryLoadFromFile", CudaDriver, LOAD_FILE),
    row("cuLibraryLoadData", CudaDriver, LOAD_DATA),
    row("cuLibraryGetModule", CudaDriver, CONVERT),
    row("cuModuleGetFunction", CudaDriver, GET_FUNCTION),
    row("cuLibraryGetKernel", CudaDriver, GET_FUNCTION),
    row("cuKernelGetFunction", CudaDriver, CONVERT),
    row("cuLaunchKernel", CudaDriver, launch_with_extra(0, 9)),
    row("cuLaunchKernelEx", CudaDriver, launch_with_extra(1, 2)),
    row("cuLaunchCooperativeKernel", CudaDriver, launch(0, 9)),
    row("cuLaunchCooperativeKernelMultiDevice", CudaDriver, LAUNCH_LIST),
    row("cuGraphAddKernelNode", CudaDriver, DRIVER_NODE),
    row("cuGraphKernelNodeSetParams", CudaDriver, DRIVER_NODE),
    row("cuGraphExecKernelNodeSetParams", CudaDriver, DRIVER_NODE),
    row("cuGraphAddNode", CudaDriver, ANY_NODE),
    row("cuGraphNodeSetParams", CudaDriver, ANY_NODE),
    row("cuGraphExecNodeSetParams", CudaDriver, ANY_NODE),
    row("cudaLibraryLoadFromFile", CudaRuntime, LOAD_FILE),
    row("cudaLibraryLoadData", CudaRuntime, LOAD_DATA),
    row("cudaLibraryGetKernel", CudaRuntime, GET_FUNCTION),
    row("cudaGetKernel", CudaRuntime, CONVERT),
    row("cudaGetFuncBySymbol", CudaRuntime, CONVERT),
    row("cudaLaunchKernel", CudaRuntime, launch(0, 3)),
    row("cudaLaunchCooperativeKernel", CudaRuntime, launch(0, 3)),
    row("cudaLaunchKernelExC", CudaRuntime, launch(1, 2)),
    // Given a function and not a handle it converts its arguments, and the compiler checks them.
    row(
        "cudaLaunchKernelEx",
        CudaRuntime,
        Effect::Launch {
            kernel: Slot::At(1),
            arguments: Carrier::Values { first: 2, transport: Transport::PointerArray },
        },
    ),
    row("cudaLaunchCooperativeKernelMultiDevice", CudaRuntime, LAUNCH_LIST),
    row("cudaGraphAddKernelNode", CudaRuntime, RUNTIME_NODE),
    row("cudaGraphKernelNodeSetParams", CudaRuntime, RUNTIME_NODE),
    row("cudaGraphExecKernelNodeSetParams", CudaRuntime, RUNTIME_NODE),
    row("cudaGraphAddNode", CudaRuntime, ANY_NODE),
    row("cudaGraphNodeSetParams", CudaRuntime, ANY_NODE),
    row("cudaGraphExecNodeSetParams", CudaRuntime, ANY_NODE),
];
