//! LLVM's liboffload, by `OffloadAPI.h`. It hands its buffer to the driver as CUDA's `extra` does.

use super::*;
use crate::model::launch::Api::Offload;

const fn get_kernel(position: usize) -> Effect {
    Effect::GetKernel {
        program: Some(Slot::At(0)),
        name: Slot::At(1),
        name_field: None,
        kernel: Slot::Through(position),
    }
}

pub(super) const MODELS: &[Model] = &[
    row("olCreateProgram", Offload, compile(Slot::Through(3), Lines::at(1))),
    row("olGetKernel", Offload, get_kernel(2)),
    row("olGetSymbol", Offload, get_kernel(3)),
    row(
        "olLaunchKernel",
        Offload,
        Effect::Launch {
            kernel: Slot::At(2),
            arguments: Carrier::Block {
                buffer: Slot::At(3),
                size: Slot::At(4),
                destination: Destination::Arguments,
            },
        },
    ),
];
