//! OptiX, by `optix_host.h`. A launch copies a buffer to the variable that the pipeline's options name.

use super::*;
use crate::model::launch::Api::OptiX;

pub(super) const MODELS: &[Model] = &[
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
