//! cudarc 0.19, and the calls of 0.13 that it has dropped.

use super::*;
use crate::model::launch::Api::Cudarc;

/// The options are absent from `compile_ptx`, which builds with none.
const COMPILE: Effect =
    Effect::Compile { source: Lines::at(0), options: Some(Lines::at(1)), program: Slot::Result };
const WRAP: Effect = compile(Slot::Result, Lines::at(0));

const fn launch_function(parameters: usize) -> Effect {
    Effect::Launch {
        kernel: Slot::Receiver,
        arguments: Carrier::Pointers { parameters: Slot::At(parameters), extra: None },
    }
}

pub(super) const CRATE: Crate = Crate {
    names: &["cudarc"],
    models: &[
        row("compile_ptx", Cudarc, COMPILE),
        row("compile_ptx_with_opts", Cudarc, COMPILE),
        row("Ptx::from_src", Cudarc, WRAP),
        row("Ptx::from_binary", Cudarc, WRAP),
        row("Ptx::from_file", Cudarc, LOAD_PATH),
        row("CudaContext::load_module", Cudarc, WRAP),
        row("CudaModule::load_function", Cudarc, GET_FROM_RECEIVER),
        row("CudaStream::launch_builder", Cudarc, Effect::Begin { parts: &[(Part::Kernel, Slot::At(0))] }),
        row("LaunchArgs::arg", Cudarc, append(Passing::Value)),
        row("LaunchArgs::launch", Cudarc, launch_builder(false)),
        row("LaunchArgs::launch_cooperative", Cudarc, launch_builder(false)),
        // 0.13
        row("CudaDevice::load_ptx", Cudarc, Effect::Register { program: Slot::At(0), key: Slot::At(1) }),
        row("CudaDevice::get_func", Cudarc, Effect::GetRegistered { key: Slot::At(0), name: Slot::At(1) }),
        row("CudaFunction::launch", Cudarc, launch_function(1)),
        row("CudaFunction::launch_cooperative", Cudarc, launch_function(1)),
        row("CudaFunction::launch_on_stream", Cudarc, launch_function(2)),
        // `driver::result` and `nvrtc::result`
        row("create_program", Cudarc, WRAP),
        row("compile_program", Cudarc, Effect::Build { program: Slot::At(0), options: Lines::at(1) }),
        row("get_ptx", Cudarc, Effect::Same { from: Slot::At(0), to: Slot::Result }),
        row("load_data", Cudarc, WRAP),
        row("get_function", Cudarc, opencl::CREATE_KERNEL),
        row("launch_kernel", Cudarc, launch(0, 5)),
        row("launch_cooperative_kernel", Cudarc, launch(0, 5)),
    ],
};
