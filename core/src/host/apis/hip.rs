//! HIP and hipRTC, by `hip_runtime_api.h`, `hip_ext.h` and `hiprtc.h`.

use super::*;
use crate::model::launch::Api::Hip;

/// `hipKernelNodeParams` has its members in the order of the alphabet.
const NODE: Effect = node([2, 4, 1]);

pub(super) const MODELS: &[Model] = &[
    row("hiprtcCreateProgram", Hip, LOAD_DATA),
    row("hiprtcCompileProgram", Hip, COMPILE_PROGRAM),
    row("hiprtcAddNameExpression", Hip, ADD_NAME),
    row("hiprtcGetLoweredName", Hip, LOWER_NAME),
    row("hiprtcGetCode", Hip, GET_CODE),
    row("hipModuleLoad", Hip, LOAD_FILE),
    row("hipModuleLoadData", Hip, LOAD_DATA),
    row("hipModuleLoadDataEx", Hip, LOAD_DATA),
    row("hipLibraryLoadFromFile", Hip, LOAD_FILE),
    row("hipLibraryLoadData", Hip, LOAD_DATA),
    row("hipModuleGetFunction", Hip, GET_FUNCTION),
    row("hipLibraryGetKernel", Hip, GET_FUNCTION),
    row("hipGetFuncBySymbol", Hip, CONVERT),
    row("hipModuleLaunchKernel", Hip, launch_with_extra(0, 9)),
    row("hipExtModuleLaunchKernel", Hip, launch_with_extra(0, 9)),
    row("hipHccModuleLaunchKernel", Hip, launch_with_extra(0, 9)),
    row("hipDrvLaunchKernelEx", Hip, launch_with_extra(1, 2)),
    row("hipModuleLaunchCooperativeKernel", Hip, launch(0, 9)),
    row("hipLaunchKernel", Hip, launch(0, 3)),
    row("hipLaunchCooperativeKernel", Hip, launch(0, 3)),
    row("hipExtLaunchKernel", Hip, launch(0, 3)),
    row("hipLaunchKernelExC", Hip, launch(1, 2)),
    row("hipLaunchCooperativeKernelMultiDevice", Hip, LAUNCH_LIST),
    row("hipModuleLaunchCooperativeKernelMultiDevice", Hip, LAUNCH_LIST),
    row("hipExtLaunchMultiKernelMultiDevice", Hip, LAUNCH_LIST),
    row("hipGraphAddKernelNode", Hip, NODE),
    row("hipGraphKernelNodeSetParams", Hip, NODE),
    row("hipGraphExecKernelNodeSetParams", Hip, NODE),
    row("hipGraphAddNode", Hip, ANY_NODE),
];
