//! The libraries that launch from Python: CuPy 15, PyCUDA and PyOpenCL 2026.1, cuda.core 1.3, and the bindings that
//! mirror the C interfaces.
//!
//! Each row that a call fits is applied in turn, and what one makes is the receiver of the next.

use super::Slot::{At, Named, Receiver, Result};
use super::*;
use crate::model::launch::Api::{CuPy, CudaBindings, CudaCore, Hip, PyCuda, PyOpenCl};

pub(crate) struct Package {
    /// What is imported. A function is found under any of its modules.
    pub name: &'static str,
    /// Every file that imports it holds one of these.
    pub spellings: &'static [&'static str],
    pub api: Api,
    pub functions: &'static [Model],
    /// C functions, which return a status and then what they would write through their pointers.
    pub c_functions: &'static [Model],
    pub program_methods: &'static [Model],
    pub kernel_methods: &'static [Model],
    /// Of any other object, in a call that is given a kernel.
    pub other_methods: &'static [Model],
}

impl Package {
    const EMPTY: Self = Self {
        name: "",
        spellings: &[],
        api: CuPy,
        functions: &[],
        c_functions: &[],
        program_methods: &[],
        kernel_methods: &[],
        other_methods: &[],
    };

    pub fn rows(&self) -> impl Iterator<Item = &'static Model> + use<> {
        [self.functions, self.c_functions, self.program_methods, self.kernel_methods, self.other_methods]
            .into_iter()
            .flatten()
    }
}

/// No call has so many operands, so one at this position can only be given by keyword.
const KEYWORD: usize = usize::MAX;

const fn lines(text: Slot) -> Lines {
    Lines { text, count: None }
}

const fn built(source: Slot, options: Slot) -> Effect {
    Effect::Compile { source: lines(source), options: Some(lines(options)), program: Result }
}

const fn get_kernel(program: Slot, name: Slot) -> Effect {
    Effect::GetKernel { program: Some(program), name, name_field: None, kernel: Result }
}

const fn values(kernel: Slot, first: usize, transport: Transport) -> Effect {
    Effect::Launch { kernel, arguments: Carrier::Values { first, transport } }
}

const fn prepared(first: usize) -> Effect {
    Effect::Launch { kernel: Receiver, arguments: Carrier::Prepared { first } }
}

const fn instances(name: Slot) -> Effect {
    Effect::NameInstance { program: Receiver, name }
}

const KERNEL_BY_NAME: Effect = get_kernel(Receiver, Named(0, "name"));

const CUPY: Package = Package {
    name: "cupy",
    spellings: &["cupy"],
    api: CuPy,
    functions: &[
        row("RawKernel", CuPy, built(Named(0, "code"), Named(2, "options"))),
        row("RawKernel", CuPy, get_kernel(Receiver, Named(1, "name"))),
        row("RawModule", CuPy, built(Named(0, "code"), Named(KEYWORD, "options"))),
        row("RawModule", CuPy, Effect::Load { path: Named(KEYWORD, "path"), program: Result }),
        row("RawModule", CuPy, instances(Named(KEYWORD, "name_expressions"))),
        row("compile_with_cache", CuPy, built(Named(0, "source"), Named(1, "options"))),
    ],
    program_methods: &[row("get_function", CuPy, KERNEL_BY_NAME)],
    kernel_methods: &[row(
        "__call__",
        CuPy,
        Effect::Launch { kernel: Receiver, arguments: Carrier::Sequence { values: Named(2, "args") } },
    )],
    ..Package::EMPTY
};

const PYCUDA: Package = Package {
    name: "pycuda",
    spellings: &["pycuda", "SourceModule"],
    api: PyCuda,
    functions: &[
        row("SourceModule", PyCuda, built(Named(0, "source"), Named(2, "options"))),
        row("DynamicSourceModule", PyCuda, built(Named(0, "source"), Named(3, "options"))),
        row("compile", PyCuda, built(Named(0, "source"), Named(2, "options"))),
        row("module_from_file", PyCuda, Effect::Load { path: At(0), program: Result }),
        row("module_from_buffer", PyCuda, compile(Result, lines(Named(0, "buffer")))),
    ],
    program_methods: &[row("get_function", PyCuda, KERNEL_BY_NAME)],
    kernel_methods: &[
        row("__call__", PyCuda, values(Receiver, 0, Transport::Packed)),
        row("prepare", PyCuda, Effect::DeclareTypes { kernel: Receiver, types: Named(0, "arg_types") }),
        row("prepared_call", PyCuda, prepared(2)),
        row("prepared_timed_call", PyCuda, prepared(2)),
        row("prepared_async_call", PyCuda, prepared(3)),
    ],
    ..Package::EMPTY
};

const PYOPENCL: Package = Package {
    name: "pyopencl",
    spellings: &["pyopencl"],
    api: PyOpenCl,
    functions: &[
        row("Program", PyOpenCl, compile(Result, lines(Named(1, "arg2")))),
        row("Kernel", PyOpenCl, get_kernel(Named(0, "program"), Named(1, "name"))),
        row(
            "enqueue_nd_range_kernel",
            PyOpenCl,
            Effect::Launch { kernel: Named(1, "kernel"), arguments: Carrier::Set },
        ),
    ],
    program_methods: &[
        row("build", PyOpenCl, Effect::Build { program: Receiver, options: lines(Named(0, "options")) }),
        row("compile", PyOpenCl, Effect::Build { program: Receiver, options: lines(Named(0, "options")) }),
        row("__getattr__", PyOpenCl, KERNEL_BY_NAME),
    ],
    kernel_methods: &[
        row("__call__", PyOpenCl, values(Receiver, 3, Transport::OpenCl)),
        row(
            "set_scalar_arg_dtypes",
            PyOpenCl,
            Effect::DeclareTypes { kernel: Receiver, types: Named(0, "scalar_arg_dtypes") },
        ),
        row(
            "set_arg_types",
            PyOpenCl,
            Effect::DeclareTypes { kernel: Receiver, types: Named(0, "arg_types") },
        ),
        row("set_args", PyOpenCl, Effect::SetArguments { kernel: Receiver, first: 0 }),
        row(
            "set_arg",
            PyOpenCl,
            Effect::SetArgument {
                kernel: Receiver,
                index: Some(At(0)),
                size: None,
                value: At(1),
                passing: Passing::Value,
            },
        ),
    ],
    ..Package::EMPTY
};

const CUDA_CORE: Package = Package {
    name: "cuda",
    spellings: &["cuda.core", "cuda import core"],
    api: CudaCore,
    functions: &[
        row("Program", CudaCore, built(Named(0, "code"), Named(2, "options"))),
        row("from_cubin", CudaCore, compile(Result, lines(Named(0, "module")))),
        row("from_fatbin", CudaCore, compile(Result, lines(Named(0, "module")))),
        row("from_ptx", CudaCore, compile(Result, lines(Named(0, "module")))),
        row("launch", CudaCore, values(At(2), 3, Transport::PointerArray)),
    ],
    program_methods: &[
        row("compile", CudaCore, instances(Named(1, "name_expressions"))),
        row("get_kernel", CudaCore, KERNEL_BY_NAME),
    ],
    // Of a graph's definition, and of each of its nodes.
    other_methods: &[row("launch", CudaCore, values(At(1), 2, Transport::PointerArray))],
    ..Package::EMPTY
};

const CUDA_BINDINGS: Package = Package {
    name: "cuda",
    spellings: &["cuda.bindings", "from cuda import", "cuda.cuda"],
    api: CudaBindings,
    c_functions: cuda::MODELS,
    ..Package::EMPTY
};

const HIP_PYTHON: Package = Package {
    name: "hip",
    spellings: &["from hip import"],
    api: Hip,
    c_functions: hip::MODELS,
    ..Package::EMPTY
};

pub(crate) static PACKAGES: [Package; 6] = [CUPY, PYCUDA, PYOPENCL, CUDA_CORE, CUDA_BINDINGS, HIP_PYTHON];
