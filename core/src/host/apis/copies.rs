//! Copies to variables on the device, by `cuda.h`, `cuda_runtime.h`, `hip_runtime_api.h` and `optix_host.h`. An OptiX
//! launch copies a buffer to the variable that its pipeline's options name.

use super::*;
use crate::model::launch::Api::{CudaDriver, CudaRuntime, Hip, OptiX};

/// `(variable, .., buffer, size)`
const fn copy(buffer: usize, destination: Destination) -> Effect {
    let arguments = Carrier::Block { buffer: Slot::At(buffer), size: Slot::At(buffer + 1), destination };
    Effect::Launch { kernel: Slot::At(0), arguments }
}

/// `(symbol, buffer, size, offset)`
const COPY_TO_SYMBOL: Effect = copy(1, Destination::Symbol { offset: Slot::At(3) });
/// `(address, buffer, size)`. Most calls do not fit, and are no less understood for that, so its paths have a module.
const COPY_TO_ADDRESS: Effect = copy(1, Destination::Address);
/// `(&address, &size, module, name)`
const GET_VARIABLE: Effect = Effect::GetKernel {
    program: Some(Slot::At(2)),
    name: Slot::At(3),
    name_field: None,
    kernel: Slot::Through(0),
};

pub(super) const MODELS: &[Model] = &[
    row("cuModuleGetGlobal", CudaDriver, GET_VARIABLE),
    row("cuLibraryGetGlobal", CudaDriver, GET_VARIABLE),
    row("driver::cuMemcpyHtoD", CudaDriver, COPY_TO_ADDRESS),
    row("driver::cuMemcpyHtoDAsync", CudaDriver, COPY_TO_ADDRESS),
    row("cudaMemcpyToSymbol", CudaRuntime, COPY_TO_SYMBOL),
    row("cudaMemcpyToSymbolAsync", CudaRuntime, COPY_TO_SYMBOL),
    row("hipModuleGetGlobal", Hip, GET_VARIABLE),
    row("hip::hipMemcpyHtoD", Hip, COPY_TO_ADDRESS),
    row("hip::hipMemcpyHtoDAsync", Hip, COPY_TO_ADDRESS),
    row("hipMemcpyToSymbol", Hip, COPY_TO_SYMBOL),
    row("hipMemcpyToSymbolAsync", Hip, COPY_TO_SYMBOL),
    row(
        "optixPipelineCreate",
        OptiX,
        Effect::GetKernel {
            program: None,
            name: Slot::At(1),
            name_field: Some(("pipelineLaunchParamsVariableName", 5)),
            kernel: Slot::Through(7),
        },
    ),
    row("optixLaunch", OptiX, copy(2, Destination::Pipeline)),
];
