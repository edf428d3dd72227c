//! Seeded random launches, right and wrong, that the real libraries can run and `check` can read.
//!
//! Each is a function of the host, with a kernel of its own that echoes its arguments. Any number of one library's
//! launches make a [`Project`], so that the recorder builds few programs and the tests read few files.

mod c;
mod kernel;
mod options;
mod plan;
mod python;
mod rust;
mod scalar;

use std::ops::Range;

use fastrand::Rng;

use plan::{Data, Quirk};
pub use rust::MANIFEST;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Library {
    C,
    Cpp,
    PyOpenCl,
    Ocl,
    OpenCl3,
    CudaCore,
    CudaBindings,
    /// The options of NVRTC, through cuda.bindings.
    Nvrtc,
    /// The options of PoCL's compiler, through PyOpenCL.
    PoclOptions,
}

/// Each library, and how many of every 24 launches go through it.
pub const LIBRARIES: [(Library, usize); 9] = [
    (Library::C, 5),
    (Library::Cpp, 4),
    (Library::PyOpenCl, 4),
    (Library::Ocl, 2),
    (Library::OpenCl3, 2),
    (Library::CudaCore, 2),
    (Library::CudaBindings, 3),
    (Library::Nvrtc, 1),
    (Library::PoclOptions, 1),
];

impl Library {
    pub fn is_opencl(self) -> bool {
        !matches!(self, Self::CudaCore | Self::CudaBindings | Self::Nvrtc)
    }

    fn has_images(self) -> bool {
        matches!(self, Self::C | Self::Cpp | Self::PyOpenCl)
    }

    /// The C++ binding sends a host pointer as shared memory, which a CPU device can read, so PoCL cannot judge that.
    fn quirks(self, data: &Data) -> &'static [Quirk] {
        use Quirk::*;
        match (self, data) {
            (Self::C, Data::Number(_)) => &[ParameterSize],
            (Self::CudaBindings, Data::Number(_)) => &[Bare, NumPyType],
            (Self::OpenCl3, Data::Number(_)) => &[Bare, Bare, Wrapper],
            (_, Data::Number(_)) => &[Bare],
            (Self::C | Self::PyOpenCl | Self::OpenCl3, Data::Vector(_)) => &[Array],
            (Self::C, Data::Buffer(_)) => &[Null, HostMemory, Svm, SvmAsBuffer, NoAddressOf],
            (Self::Cpp, Data::Buffer(_)) => &[Null, Wrapper, Handle, Count],
            (Self::PyOpenCl, Data::Buffer(_)) => &[Null, HostMemory, Wrapper, Count],
            (Self::Ocl, Data::Buffer(_)) => &[Null, Count],
            (Self::OpenCl3, Data::Buffer(_)) => &[HostMemory, Wrapper],
            (Self::CudaCore, Data::Buffer(_)) => &[Null, HostMemory, Handle, Count],
            (Self::CudaBindings, Data::Buffer(_)) => &[Null, HostMemory, Handle, Wrapper, Count],
            (Self::PyOpenCl, Data::Local) => &[Empty, Null],
            (_, Data::Local) => &[Empty],
            _ => &[],
        }
    }

    pub fn host_file(self) -> &'static str {
        match self {
            Self::C => "host.c",
            Self::Cpp => "host.cpp",
            Self::Ocl | Self::OpenCl3 => "src/lib.rs",
            _ => "host.py",
        }
    }

    fn preamble(self) -> String {
        match self {
            Self::C => c::C_PREAMBLE.to_owned(),
            Self::Cpp => c::CPP_PREAMBLE.to_owned(),
            Self::PyOpenCl => [python::PYOPENCL_PREAMBLE, python::PYOPENCL_PROGRAM].concat(),
            Self::PoclOptions => python::PYOPENCL_PREAMBLE.to_owned(),
            Self::Ocl => rust::OCL_PREAMBLE.to_owned(),
            Self::OpenCl3 => rust::OPENCL3_PREAMBLE.to_owned(),
            Self::CudaCore => python::CORE_PREAMBLE.to_owned(),
            Self::CudaBindings => [python::BINDINGS_PREAMBLE, python::BINDINGS_MODULE].concat(),
            Self::Nvrtc => python::BINDINGS_PREAMBLE.to_owned(),
        }
    }
}

#[derive(Clone)]
pub struct Launch {
    pub number: usize,
    pub library: Library,
    /// The kernel `k<number>`. Empty where the host holds it in a string.
    pub kernel: String,
    /// The function `case<number>`, with its types. It has no empty line.
    pub host: String,
    /// What the kernel echoes if all arrives as it was meant.
    pub expected: Vec<i32>,
    /// What was changed, for messages.
    pub slip: String,
    /// It sends a value at another size than its parameter's. OpenCL's specification demands an error for that
    /// (`clSetKernelArg`, `CL_INVALID_ARG_SIZE`), but PoCL gives none for a struct, a vector of three or a typedef.
    pub breaks_specification: bool,
    /// The parameter whose buffer is filled with bytes or unsigned words in place of its own elements. That is how
    /// programs move raw data too, so `check` leaves it unchecked.
    pub raw_buffer: Option<&'static str>,
}

impl Launch {
    pub fn text(&self) -> String {
        format!("{}{}", self.kernel, self.host)
    }
}

pub fn launch(seed: u64, number: usize) -> Launch {
    let rng = &mut Rng::with_seed(seed << 32 | number as u64);
    let turns = LIBRARIES.iter().flat_map(|&(library, count)| std::iter::repeat_n(library, count));
    let library = turns.cycle().nth(number).expect("the cycle does not end");
    let write = match library {
        Library::C => c::c,
        Library::Cpp => c::cpp,
        Library::PyOpenCl => python::pyopencl,
        Library::Ocl => rust::ocl,
        Library::OpenCl3 => rust::opencl3,
        Library::CudaCore => python::cuda_core,
        Library::CudaBindings => python::cuda_bindings,
        Library::Nvrtc | Library::PoclOptions => {
            return Launch {
                number,
                library,
                kernel: String::new(),
                host: if library == Library::Nvrtc {
                    options::nvrtc(rng, number)
                } else {
                    options::pocl(rng, number)
                },
                expected: vec![options::VALUE],
                slip: "Options".to_owned(),
                breaks_specification: false,
                raw_buffer: None,
            };
        }
    };
    let plan = plan::draw(rng, library, number);
    let kernel = kernel::write(rng, &plan, library.is_opencl());
    Launch {
        number,
        library,
        kernel: kernel.text,
        host: write(rng, &plan),
        expected: kernel.expected,
        slip: format!("{:?}", plan.slip),
        breaks_specification: library.is_opencl() && plan.has_other_size(),
        raw_buffer: plan.raw_buffer(),
    }
}

/// The files of some launches through one library.
pub struct Project {
    /// Names and texts. The host's comes first.
    pub files: Vec<(&'static str, String)>,
    /// For each launch, its lines in the host's file, counted from 1.
    pub lines: Vec<Range<usize>>,
}

impl Project {
    /// How many launches `check` is given at once.
    pub const USUAL_SIZE: usize = 50;

    /// There is at least one launch.
    pub fn new(launches: &[Launch]) -> Self {
        let library = launches[0].library;
        let mut host = library.preamble();
        let mut next_line = host.lines().count() + 1;
        let mut lines = Vec::new();
        for launch in launches {
            host += &format!("\n{}", launch.host);
            lines.push(next_line + 1..next_line + 1 + launch.host.lines().count());
            next_line += 1 + launch.host.lines().count();
        }
        let kernels: String = launches.iter().map(|launch| launch.kernel.as_str()).collect();
        let mut files = vec![(library.host_file(), host)];
        match library {
            Library::Nvrtc | Library::PoclOptions => {}
            _ if library.is_opencl() => files.push(("kernels.cl", kernels)),
            _ => files.push(("kernels.cu", format!("__device__ double out[64];\n{kernels}"))),
        }
        if matches!(library, Library::Ocl | Library::OpenCl3) {
            files.push(("Cargo.toml", MANIFEST.to_owned()));
        }
        Self { files, lines }
    }

    /// The position of the launch that has this line of the host's file.
    pub fn launch_at(&self, line: usize) -> Option<usize> {
        self.lines.iter().position(|lines| lines.contains(&line))
    }
}

/// Those of a project's launches that are different in this text of its host's file, as they are there.
pub fn edited(launches: &[Launch], host: &str) -> Vec<Launch> {
    let mut parts = host.trim_end().rsplitn(launches.len() + 1, "\n\n");
    let mut changed = Vec::new();
    for (launch, part) in launches.iter().rev().zip(&mut parts) {
        if part != launch.host.trim_end() {
            changed.push(Launch { host: format!("{part}\n"), ..launch.clone() });
        }
    }
    let preamble = launches[0].library.preamble();
    assert_eq!(parts.next(), Some(preamble.trim_end()), "an edit changes what all the launches share");
    changed.reverse();
    changed
}
