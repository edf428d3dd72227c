//! opencl3 0.12, and cl3, on which it is built.

use super::*;
use crate::model::launch::Api::OpenCl3;

const CREATE: Effect = compile(Slot::Result, Lines::at(1));
const CREATE_AND_BUILD: Effect =
    Effect::Compile { source: Lines::at(1), options: Some(Lines::at(2)), program: Slot::Result };

pub(super) const CRATE: Crate = Crate {
    names: &["opencl3", "cl3"],
    models: &[
        row("Program::create_from_source", OpenCl3, CREATE),
        row("Program::create_from_sources", OpenCl3, CREATE),
        row("Program::create_and_build_from_source", OpenCl3, CREATE_AND_BUILD),
        row("Program::create_and_build_from_sources", OpenCl3, CREATE_AND_BUILD),
        row("Program::create_and_build_from_binary", OpenCl3, CREATE),
        row("Program::create_and_build_from_il", OpenCl3, CREATE),
        row("Program::build", OpenCl3, Effect::Build { program: Slot::Receiver, options: Lines::at(1) }),
        row("Program::get", OpenCl3, SAME_AS_RECEIVER),
        row("Kernel::create", OpenCl3, opencl::CREATE_KERNEL),
        row("Kernel::new", OpenCl3, Effect::Same { from: Slot::At(0), to: Slot::Result }),
        row("Kernel::get", OpenCl3, SAME_AS_RECEIVER),
        row("Kernel::set_arg", OpenCl3, set_on_receiver(Passing::Value)),
        row("Kernel::set_arg_local_buffer", OpenCl3, set_on_receiver(Passing::LocalSize)),
        row("Kernel::set_arg_svm_pointer", OpenCl3, set_on_receiver(Passing::Shared)),
        row(
            "CommandQueue::enqueue_nd_range_kernel",
            OpenCl3,
            Effect::Launch { kernel: Slot::At(0), arguments: Carrier::Set },
        ),
        row("ExecuteKernel::new", OpenCl3, Effect::Begin { parts: &[(Part::Kernel, Slot::At(0))] }),
        row("ExecuteKernel::set_arg", OpenCl3, append(Passing::Value)),
        row("ExecuteKernel::set_arg_local_buffer", OpenCl3, append(Passing::LocalSize)),
        row("ExecuteKernel::set_arg_svm", OpenCl3, append(Passing::Shared)),
        row("ExecuteKernel::enqueue_nd_range", OpenCl3, launch_builder(true)),
        // cl3
        row("create_program_with_source", OpenCl3, CREATE),
        row("build_program", OpenCl3, Effect::Build { program: Slot::At(0), options: Lines::at(2) }),
        row("create_kernel", OpenCl3, opencl::CREATE_KERNEL),
        row("set_kernel_arg", OpenCl3, opencl::SET_ARGUMENT),
        row("enqueue_nd_range_kernel", OpenCl3, opencl::ENQUEUE),
    ],
};
