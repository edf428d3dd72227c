//! Level Zero, by `ze_api.h`. Like OpenCL it sets one argument at a time, with its size.

use super::*;
use crate::model::launch::Api::LevelZero;

const APPEND_LAUNCH: Effect = Effect::Launch { kernel: Slot::At(1), arguments: Carrier::Set };

pub(super) const MODELS: &[Model] = &[
    // `ze_kernel_desc_t` is `{stype, pNext, flags, pKernelName}`.
    row(
        "zeKernelCreate",
        LevelZero,
        Effect::GetKernel {
            program: Some(Slot::At(0)),
            name: Slot::At(1),
            name_field: Some(("pKernelName", 3)),
            kernel: Slot::Through(2),
        },
    ),
    row("zeKernelSetArgumentValue", LevelZero, opencl::SET_ARGUMENT),
    row("zeCommandListAppendLaunchKernel", LevelZero, APPEND_LAUNCH),
    row("zeCommandListAppendLaunchCooperativeKernel", LevelZero, APPEND_LAUNCH),
    row("zeCommandListAppendLaunchKernelIndirect", LevelZero, APPEND_LAUNCH),
];
