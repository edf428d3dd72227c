//! OpenCL and its C++ binding, by `cl.h`, `cl_ext.h` and `opencl.hpp` 79f2100.

use super::*;
use crate::model::launch::Api::OpenCl;

pub(super) const ENQUEUE: Effect = Effect::Launch { kernel: Slot::At(1), arguments: Carrier::Set };
pub(super) const CREATE_KERNEL: Effect = Effect::GetKernel {
    program: Some(Slot::At(0)),
    name: Slot::At(1),
    name_field: None,
    kernel: Slot::Result,
};
const SET_POINTER: Effect = Effect::SetArgument {
    kernel: Slot::At(0),
    index: Some(Slot::At(1)),
    size: None,
    value: Slot::At(2),
    passing: Passing::Shared,
};

/// `(kernel, index, size, pointer)`
pub(super) const SET_ARGUMENT: Effect = Effect::SetArgument {
    kernel: Slot::At(0),
    index: Some(Slot::At(1)),
    size: Some(Slot::At(2)),
    value: Slot::At(3),
    passing: Passing::Pointer,
};

pub(super) const MODELS: &[Model] = &[
    row("clCreateProgramWithSource", OpenCl, compile(Slot::Result, Lines::counted(2, 1))),
    row("clCreateProgramWithBinary", OpenCl, compile(Slot::Result, Lines::counted(4, 1))),
    row("clCreateProgramWithIL", OpenCl, compile(Slot::Result, Lines::at(1))),
    row("clBuildProgram", OpenCl, Effect::Build { program: Slot::At(0), options: Lines::at(3) }),
    row("clCompileProgram", OpenCl, Effect::Build { program: Slot::At(0), options: Lines::at(3) }),
    row("clCreateKernel", OpenCl, CREATE_KERNEL),
    row("clCloneKernel", OpenCl, Effect::Same { from: Slot::At(0), to: Slot::Result }),
    row("clSetKernelArg", OpenCl, SET_ARGUMENT),
    row("clSetKernelArgSVMPointer", OpenCl, SET_POINTER),
    row("clSetKernelArgMemPointerINTEL", OpenCl, SET_POINTER),
    row("clEnqueueNDRangeKernel", OpenCl, ENQUEUE),
    row("clEnqueueTask", OpenCl, ENQUEUE),
    row("clCommandNDRangeKernelKHR", OpenCl, Effect::Launch { kernel: Slot::At(3), arguments: Carrier::Set }),
];

/// A constructor has its class's name. Of the rows with one path, the first that a call fits counts.
pub(crate) const BINDING: &[Model] = &[
    row("Program::Program", OpenCl, compile(Slot::Result, Lines::at(1))),
    row("Program::Program", OpenCl, compile(Slot::Result, Lines::at(0))),
    row("Kernel::Kernel", OpenCl, CREATE_KERNEL),
    row(
        "Kernel::setArg",
        OpenCl,
        Effect::SetArgument {
            kernel: Slot::Receiver,
            index: Some(Slot::At(0)),
            size: Some(Slot::At(1)),
            value: Slot::At(2),
            passing: Passing::Pointer,
        },
    ),
    row(
        "Kernel::setArg",
        OpenCl,
        Effect::SetArgument {
            kernel: Slot::Receiver,
            index: Some(Slot::At(0)),
            size: None,
            value: Slot::At(1),
            passing: Passing::Value,
        },
    ),
    row(
        "CommandQueue::enqueueNDRangeKernel",
        OpenCl,
        Effect::Launch { kernel: Slot::At(0), arguments: Carrier::Set },
    ),
    row("CommandQueue::enqueueTask", OpenCl, Effect::Launch { kernel: Slot::At(0), arguments: Carrier::Set }),
    row(
        "KernelFunctor::operator()",
        OpenCl,
        Effect::Launch {
            kernel: Slot::Receiver,
            arguments: Carrier::Values { first: 1, transport: Transport::OpenCl },
        },
    ),
];
