//! ocl 0.19 and ocl-core, with the names for arguments that they have deprecated.

use super::*;
use crate::model::launch::Api::Ocl;

const BEGIN: Effect = Effect::Begin { parts: &[] };
const SOURCE: Effect = Effect::Give { parts: &[(Part::Source, Slot::At(0))] };
const SOURCE_FILE: Effect = Effect::Give { parts: &[(Part::SourceFile, Slot::At(0))] };
const ENQUEUE: Effect = Effect::Launch { kernel: Slot::Receiver, arguments: Carrier::Set };
const SET: Effect = set_on_receiver(Passing::Value);

const fn append_named(passing: Passing) -> Effect {
    Effect::Append { name: Some(Slot::At(0)), value: Slot::At(1), passing }
}

pub(super) const CRATE: Crate = Crate {
    names: &["ocl", "ocl_core"],
    models: &[
        row("Program::builder", Ocl, BEGIN),
        row("ProgramBuilder::new", Ocl, BEGIN),
        row("ProgramBuilder::src", Ocl, SOURCE),
        row("ProgramBuilder::source", Ocl, SOURCE),
        row("ProgramBuilder::src_file", Ocl, SOURCE_FILE),
        row("ProgramBuilder::source_file", Ocl, SOURCE_FILE),
        row("ProgramBuilder::cmplr_opt", Ocl, Effect::Give { parts: &[(Part::Option, Slot::At(0))] }),
        // A `BuildOpt` is not read, so it leaves the options open.
        row("ProgramBuilder::bo", Ocl, Effect::Give { parts: &[(Part::Option, Slot::At(0))] }),
        row(
            "ProgramBuilder::cmplr_def",
            Ocl,
            Effect::Give { parts: &[(Part::MacroName, Slot::At(0)), (Part::MacroValue, Slot::At(1))] },
        ),
        row("ProgramBuilder::build", Ocl, Effect::Finish(Product::Program)),
        row(
            "Program::with_source",
            Ocl,
            Effect::Compile { source: Lines::at(1), options: Some(Lines::at(3)), program: Slot::Result },
        ),
        row("ProQue::builder", Ocl, BEGIN),
        row("ProQueBuilder::new", Ocl, BEGIN),
        row("ProQueBuilder::src", Ocl, SOURCE),
        row("ProQueBuilder::prog_bldr", Ocl, Effect::Give { parts: &[(Part::Builder, Slot::At(0))] }),
        row("ProQueBuilder::build", Ocl, Effect::Finish(Product::Program)),
        row("ProQue::new", Ocl, Effect::Same { from: Slot::At(2), to: Slot::Result }),
        row("ProQue::program", Ocl, SAME_AS_RECEIVER),
        row(
            "ProQue::kernel_builder",
            Ocl,
            Effect::Begin { parts: &[(Part::Program, Slot::Receiver), (Part::Name, Slot::At(0))] },
        ),
        row("Kernel::builder", Ocl, BEGIN),
        row("KernelBuilder::new", Ocl, BEGIN),
        row("KernelBuilder::name", Ocl, Effect::Give { parts: &[(Part::Name, Slot::At(0))] }),
        row("KernelBuilder::program", Ocl, Effect::Give { parts: &[(Part::Program, Slot::At(0))] }),
        row("KernelBuilder::arg", Ocl, append(Passing::Value)),
        row("KernelBuilder::arg_buf", Ocl, append(Passing::Value)),
        row("KernelBuilder::arg_img", Ocl, append(Passing::Value)),
        row("KernelBuilder::arg_scl", Ocl, append(Passing::Value)),
        row("KernelBuilder::arg_vec", Ocl, append(Passing::Value)),
        row("KernelBuilder::arg_local", Ocl, append(Passing::LocalSize)),
        row("KernelBuilder::arg_loc", Ocl, append(Passing::LocalSize)),
        row("KernelBuilder::arg_sampler", Ocl, append(Passing::Sampler)),
        row("KernelBuilder::arg_smp", Ocl, append(Passing::Sampler)),
        row("KernelBuilder::arg_named", Ocl, append_named(Passing::Value)),
        row("KernelBuilder::arg_buf_named", Ocl, append_named(Passing::Value)),
        row("KernelBuilder::arg_img_named", Ocl, append_named(Passing::Value)),
        row("KernelBuilder::arg_scl_named", Ocl, append_named(Passing::Value)),
        row("KernelBuilder::arg_vec_named", Ocl, append_named(Passing::Value)),
        row("KernelBuilder::arg_sampler_named", Ocl, append_named(Passing::Sampler)),
        row("KernelBuilder::arg_smp_named", Ocl, append_named(Passing::Sampler)),
        row("KernelBuilder::build", Ocl, Effect::Finish(Product::Kernel)),
        row("Kernel::set_arg", Ocl, SET),
        row("Kernel::set_arg_buf_named", Ocl, SET),
        row("Kernel::set_arg_img_named", Ocl, SET),
        row("Kernel::set_arg_scl_named", Ocl, SET),
        row("Kernel::set_arg_vec_named", Ocl, SET),
        row("Kernel::cmd", Ocl, SAME_AS_RECEIVER),
        row("Kernel::enq", Ocl, ENQUEUE),
        row("KernelCmd::enq", Ocl, ENQUEUE),
        // ocl-core
        row("create_program_with_source", Ocl, compile(Slot::Result, Lines::at(1))),
        row("build_program", Ocl, Effect::Build { program: Slot::At(0), options: Lines::at(2) }),
        row("create_kernel", Ocl, opencl::CREATE_KERNEL),
        row(
            "set_kernel_arg",
            Ocl,
            Effect::SetArgument {
                kernel: Slot::At(0),
                index: Some(Slot::At(1)),
                size: None,
                value: Slot::At(2),
                passing: Passing::Value,
            },
        ),
        row("enqueue_kernel", Ocl, opencl::ENQUEUE),
    ],
};
