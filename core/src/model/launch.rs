//! What a host reader finds: launches, and the kernel sources that the host holds in strings.
//!
//! A reader states what is sent and which kernels may receive it. It compares nothing: `tools::check`
//! does. Hosts are assumed to be 64-bit and little-endian.
//!
//! ```text
//! Launch        one call, as the user wrote it, outside any wrapper
//!   Variant     one way through the branches that lead to it
//!     KernelRef   a name or a pattern, and where to look for it
//!     Arguments   a list of values, or one block of bytes
//! ```
//!
//! A launch is wrong only if every variant of one of its paths is wrong for every kernel that it may name, so a
//! reader in doubt adds a variant, an untraced name or an unknown value. It never drops one.

use std::ops::Range;
use std::sync::Arc;

use crate::base::diagnostics::Diagnostic;
use crate::base::options::{Language, choices};
use crate::base::units::Size;
use crate::model::shape::Shape;

/// Stands in a kernel source for a part of a format string that is not known. It reads as an unknown type.
pub(crate) const HOLE: &str = "__argscope_unknown";

/// Everything that one host reader finds in a project.
#[derive(Default, Debug)]
pub(crate) struct HostCode {
    pub launches: Vec<Launch>,
    /// Every string that holds kernels, whether or not a launch was traced to it.
    pub sources: Vec<Arc<EmbeddedSource>>,
    /// What stopped a file from being read. Each diagnostic's own span is ignored.
    pub problems: Vec<(Location, Diagnostic)>,
    /// The paths of the project's own rows that a call matched.
    pub used_rows: Vec<String>,
}

impl HostCode {
    pub fn append(&mut self, mut other: Self) {
        self.launches.append(&mut other.launches);
        self.sources.append(&mut other.sources);
        self.problems.append(&mut other.problems);
        self.used_rows.append(&mut other.used_rows);
    }
}

/// A range of bytes in a file of the project.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Location {
    /// The file's name in the project.
    pub file: Arc<str>,
    pub start: u32,
    pub end: u32,
}

impl Location {
    pub fn new(file: impl Into<Arc<str>>, range: Range<usize>) -> Self {
        Self { file: file.into(), start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

choices! {
    /// The library that a launch goes through.
    Api {
        CudaDriver = "cuda-driver", "CUDA driver API";
        CudaRuntime = "cuda-runtime", "CUDA runtime API";
        Hip = "hip", "HIP";
        OpenCl = "opencl", "OpenCL";
        CuPy = "cupy", "CuPy";
        PyCuda = "pycuda", "PyCUDA";
        PyOpenCl = "pyopencl", "PyOpenCL";
        CudaCore = "cuda-core", "cuda.core";
        CudaBindings = "cuda-bindings", "cuda.bindings";
        Cudarc = "cudarc", "cudarc";
        Cust = "cust", "cust";
        Ocl = "ocl", "ocl";
        OpenCl3 = "opencl3", "opencl3";
        LevelZero = "level-zero", "Level Zero";
        Offload = "offload", "liboffload";
        OptiX = "optix", "OptiX";
    }
}

choices! {
    /// How arguments travel from the host to the kernel, which decides what is harmless.
    Transport {
        PointerArray = "pointers", "An array of pointers, one to each argument";
        Packed = "packed", "One buffer, which the caller lays out";
        OpenCl = "opencl", "One call for each argument, with its size";
        Hsa = "hsa", "A raw HSA packet, whose buffer holds the hidden arguments too";
    }
}

impl Api {
    /// A CUDA or HIP wrapper that gathers arguments one by one ends in an array of pointers.
    pub(crate) fn usual_transport(self) -> Transport {
        match self {
            Self::OpenCl | Self::PyOpenCl | Self::Ocl | Self::OpenCl3 | Self::LevelZero => Transport::OpenCl,
            _ => Transport::PointerArray,
        }
    }
}

/// One call that launches. Launches with the same location are merged, as variants of one.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    /// For OpenCL, the enqueue. Where a wrapper launches what its callers give it, the call of the wrapper.
    pub location: Location,
    pub api: Api,
    pub variants: Vec<Variant>,
    /// For each path that the program can be seen to take, the variants that it may end in. With none, there is
    /// one, which may end in any.
    pub paths: Vec<Vec<usize>>,
}

impl Launch {
    pub fn new(location: Location, api: Api) -> Self {
        Self { location, api, variants: Vec::new(), paths: Vec::new() }
    }

    /// Adds another way of reaching the same call.
    pub fn append(&mut self, mut other: Self) {
        for launch in [&mut *self, &mut other] {
            if launch.paths.is_empty() && !launch.variants.is_empty() {
                launch.paths.push((0..launch.variants.len()).collect());
            }
        }
        let start = self.variants.len();
        self.variants.append(&mut other.variants);
        self.paths.extend(other.paths.iter().map(|path| path.iter().map(|index| start + index).collect()));
    }

    /// Adds variants that may be taken in place of these, so that no path is sure any longer.
    pub fn widen(&mut self, mut other: Self) {
        self.variants.append(&mut other.variants);
        self.paths.clear();
    }
}

/// Where a trail ends, and why.
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Lost {
    pub location: Location,
    pub loss: Loss,
}

#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Loss {
    /// Of a function that nothing in sight calls.
    Parameter {
        name: String,
    },
    /// The object of a method that nothing in sight calls.
    Receiver,
    /// A field or a global that nothing in sight sets.
    Stored {
        name: String,
    },
    /// A function that is not followed gives it, or is given it.
    Call {
        name: String,
        /// The limit that kept it from being followed, if one did.
        limit: Option<&'static str>,
    },
    Undeclared {
        name: String,
    },
    /// It changes in a loop whose count is not known.
    Loop,
    /// An expression of a kind that is not worked out.
    Expression,
    /// No path that was followed leads there.
    Unreached,
    Limit {
        limit: &'static str,
    },
}

/// Kernels and arguments that belong together, such as those of one branch of an `if`.
#[derive(Clone, Debug)]
pub(crate) struct Variant {
    /// Any one of these. Empty means the same as one untraced name.
    pub kernels: Vec<KernelRef>,
    pub transport: Transport,
    pub arguments: Arguments,
    /// Where the count is open, those that are known to come after all the others.
    pub last_arguments: Vec<Argument>,
    /// Why the kernel's name is not known in full.
    pub lost_kernel: Option<Lost>,
    /// Why the count is not exact.
    pub lost_arguments: Option<Lost>,
    /// The function whose callers might have said more, had a limit not kept them from being asked.
    pub unasked_callers: Option<Lost>,
}

impl Variant {
    pub fn new(kernels: Vec<KernelRef>, transport: Transport, arguments: Arguments) -> Self {
        Self {
            kernels,
            transport,
            arguments,
            last_arguments: Vec::new(),
            lost_kernel: None,
            lost_arguments: None,
            unasked_callers: None,
        }
    }
}

/// How a launch names its kernel.
#[derive(Clone, Debug)]
pub(crate) struct KernelRef {
    pub name: KernelName,
    /// The sources of its module or program, which may be several. Empty if they were not traced: then the
    /// whole project is searched, and the nearest files are preferred.
    pub origins: Vec<Origin>,
    pub build: Build,
    /// Where one call may go through several back ends, the one that loads this kernel.
    pub api: Option<Api>,
}

impl KernelRef {
    pub fn new(name: KernelName, origins: Vec<Origin>) -> Self {
        Self { name, origins, build: Build::default(), api: None }
    }
}

/// What the host tells its run-time compiler.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Build {
    /// The options were seen, at least in part. Otherwise the code may have been compiled ahead of time.
    pub is_seen: bool,
    /// They were seen in full, so nothing else is defined.
    pub is_closed: bool,
    /// As `NAME` or `NAME=VALUE`, with [`HOLE`] for a value that is not known.
    pub defines: Vec<String>,
    /// Those that are there on some paths only.
    pub possible_defines: Vec<String>,
    /// The names of `-U`, which also take back what earlier options defined.
    pub undefines: Vec<String>,
    /// Of `-arch=`.
    pub gpu: Option<String>,
    /// Of `-std=` or `-cl-std=`.
    pub standard: Option<String>,
    /// Template instances that the host asks for, as CuPy's `name_expressions` do.
    pub instances: Vec<String>,
}

/// `N` of `N=4`, of `N(x)=x` and of MSVC's `N#4`.
pub(crate) fn macro_name(definition: &str) -> &str {
    definition.split(['=', '(', '#']).next().unwrap_or_default()
}

impl Build {
    /// A build that is this one or the other.
    pub fn either(mut self, other: Self) -> Self {
        let all = [&self.defines[..], &other.defines, &other.possible_defines].concat();
        self.defines.retain(|define| other.defines.contains(define));
        for define in all {
            if !self.defines.contains(&define) && !self.possible_defines.contains(&define) {
                self.possible_defines.push(define);
            }
        }
        self.is_closed &= other.is_closed && self.undefines == other.undefines;
        self.undefines.retain(|name| other.undefines.contains(name));
        self.gpu = self.gpu.filter(|gpu| other.gpu.as_ref() == Some(gpu));
        self.standard = self.standard.filter(|standard| other.standard.as_ref() == Some(standard));
        self
    }

    /// Adds options that follow these.
    pub fn extend(&mut self, mut more: Self) {
        let stays = |define: &String| !more.undefines.iter().any(|name| name == macro_name(define));
        self.defines.retain(stays);
        self.possible_defines.retain(stays);
        self.undefines.append(&mut more.undefines);
        self.gpu = more.gpu.or(self.gpu.take());
        self.defines.append(&mut more.defines);
        self.possible_defines.append(&mut more.possible_defines);
        self.is_closed &= more.is_closed;
        self.standard = more.standard.or(self.standard.take());
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum KernelName {
    /// A symbol, mangled or not, or a C++ name: `ns::shift<double>`. A template is instantiated as named.
    Exact(String),
    /// The known parts of a format string, with any text between each and the next. `widths<{t}>` is
    /// `["widths<", ">"]`, and `{op}_f32` is `["", "_f32"]`.
    Pattern(Vec<String>),
    /// The handle could not be followed to a name. It holds the handle as written.
    Untraced(String),
}

/// Where a module's or a program's code comes from.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    /// A path as the host spells it. Its last components are matched, and failing that its stem, so that
    /// `build/scale.ptx` finds `scale.cu`. For a kernel named by its address, the file that launches it.
    File(String),
    /// A string, which `HostCode::sources` need not list again.
    Embedded(Arc<EmbeddedSource>),
}

/// Kernel source that the host holds in a string, or builds from strings and files.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct EmbeddedSource {
    /// The string in the host's file, or the file that it was read from. Includes are looked for from there.
    pub location: Location,
    /// Without escapes, and with [`HOLE`] for each part that is not known.
    pub text: String,
    /// By default from the content.
    pub language: Option<Language>,
    /// Where each piece of the text comes from.
    pub parts: Vec<SourcePart>,
}

impl EmbeddedSource {
    pub fn new(location: Location, text: String) -> Self {
        Self { location, text, language: None, parts: Vec::new() }
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct SourcePart {
    /// In the text.
    pub range: Range<usize>,
    /// The string or the file.
    pub location: Location,
}

#[derive(Clone, Debug)]
pub(crate) enum Arguments {
    /// One entry for each parameter, from the first.
    List { entries: Vec<Argument>, count: Count },
    /// One value that stands for the whole argument block, such as the struct that `extra` points at.
    Block(Box<Argument>),
    /// Of a launch with `<<< >>>`: the kernel's own parameters, as the compiler's host pass has them.
    HostPass(Vec<Argument>),
    /// One value that is copied to the start of a variable on the device. The variable stands for the kernel.
    Copy(Box<Argument>),
    /// The library rejects the call as a whole, whichever kernel it names. `location` is the part at fault.
    Rejected { location: Location, fault: Fault },
}

/// Why a library rejects a call as a whole.
#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Fault {
    /// Both `kernelParams` and `extra` are given.
    BothForms,
    /// HIP's `extra` is not the buffer's tag, the size's tag and the end, in that order.
    TagOrder,
    /// cuda.bindings is given its values or their types in a list.
    NotTuples,
    /// The size in `extra` is a variable of this type, which is narrower than the `size_t` that is read.
    NarrowSize { type_name: String },
    /// The types of `set_scalar_arg_dtypes`, `prepare` or a `(values, types)` pair are not as many as the values.
    TypeCount { types: usize, values: usize },
}

impl Arguments {
    pub fn as_slice(&self) -> &[Argument] {
        match self {
            Self::List { entries, .. } | Self::HostPass(entries) => entries,
            Self::Block(only) | Self::Copy(only) => std::slice::from_ref(only),
            Self::Rejected { .. } => &[],
        }
    }

    /// Neither the values nor their number could be followed.
    pub fn unknown() -> Self {
        Self::List { entries: Vec::new(), count: Count::AtLeast }
    }
}

/// Whether a list of arguments is all there is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Count {
    Exact,
    /// More may follow: after `*args` or a loop, or where an OpenCL handle reaches code that was not followed.
    AtLeast,
    /// Code that is not in sight could set more, but has no reason to once the kernel has all that it reads.
    UnlessTooFew,
}

#[derive(Clone, Debug)]
pub(crate) struct Argument {
    /// The expression; for OpenCL, the call that sets it.
    pub location: Location,
    /// The expression as written, such as `&s->count`. Its last name helps to line the lists up.
    pub text: String,
    pub value: Value,
    /// The bytes that the call says it has: `clSetKernelArg`'s size, the size in `extra`, or the size of
    /// [`Value::LocalMemory`]. Give it when it is zero too, which OpenCL refuses.
    pub stated_size: Option<Size>,
    /// The expression that gives `stated_size`, such as `sizeof(int)`, unless it is in a wrapper or a macro.
    pub size_location: Option<Location>,
    /// The byte at which the library puts it, in a list that travels as [`Transport::Packed`].
    pub offset: Option<Size>,
    /// The place that decides the value's type or, for memory, the type of its elements. A fix edits it.
    pub typing: Option<Typing>,
    /// For OpenCL, the other calls that set this index on this handle, and that may be the last before the launch.
    /// Only their names are looked at: `value` is [`Value::OneOf`] where their types differ.
    pub other_setters: Vec<Setter>,
    /// Why its type is not known.
    pub lost: Option<Lost>,
}

impl Argument {
    pub fn new(location: Location, text: impl Into<String>, value: Value) -> Self {
        Self {
            location,
            text: text.into(),
            value,
            stated_size: None,
            size_location: None,
            offset: None,
            typing: None,
            other_setters: Vec::new(),
            lost: None,
        }
    }

    /// Itself, and the others that set its index.
    pub fn setters(&self) -> Vec<Setter> {
        let own = Setter { location: self.location.clone(), text: self.text.clone() };
        [&[own], &self.other_setters[..]].concat()
    }
}

/// A call that sets an argument, with the fields of [`Argument`].
#[derive(Clone, PartialEq, Debug)]
pub(crate) struct Setter {
    pub location: Location,
    pub text: String,
}

/// The text that decides a type. The last conversion decides: for `k.prepared_call(.., np.int32(n))` it is the
/// letter in `prepare`. Give none where the text comes out of a macro, or is not in the project.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Typing {
    /// Exactly the text that a fix would replace, as each kind says.
    pub location: Location,
    pub kind: TypingKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum TypingKind {
    /// An expression for a NumPy type: `np.int32` of `np.int32(n)`, of `dtype=np.int32`, of `astype(np.int32)` or
    /// in a list of types, and the string `"i4"` with its quotes.
    NumPyType,
    /// An expression for a ctypes type: `ctypes.c_int` of `ctypes.c_int(n)`, in a tuple of types, or in `_fields_`.
    CtypesType,
    /// One letter of a `struct` format, as in `prepare("Pdi")`. With a count, as in `3i`, the count too.
    FormatLetter,
    /// A Rust literal with its suffix, if it has one, or a C literal that a template takes as it is: `2.0`, `8usize`.
    /// A Python number needs no typing, since the fix wraps the argument.
    Literal,
    /// The type in the declaration of the variable, parameter or field that is sent: `long` of `const long n`, and
    /// `i64` of `let n: i64`.
    Declaration,
    /// The type in a conversion: `int` of `(int)n`, `static_cast<int>(n)`, `setArg<int>` or `KernelFunctor<int>`,
    /// and `i32` of `n as i32`.
    Cast,
}

/// What one argument sends.
///
/// Where a value came from counts for more than its declared type: a `void *` that holds what `clCreateBuffer`
/// gave is a [`Self::Buffer`]. A pointer whose origin was not seen is [`Self::Typed`].
#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// The bytes of a value of this type, after any conversion that the library makes. A C pointer is one too, and
    /// so is a `CUdeviceptr`.
    Typed(Arc<Shape>),
    /// An integer whose value is known. Zero passes for a null pointer, and for a floating zero.
    Integer { shape: Arc<Shape>, value: i128 },
    /// An integer of unknown value that counts something, and so is no address: `a.size`, `len(a)`, `a.shape[0]`,
    /// `a.nbytes`, `v.size()`, `v.len()`, and casts and products of those.
    Count(Arc<Shape>),
    /// An entry of a pointer array that is a pointer variable without `&`, so that what it points at is sent.
    /// The shape is the pointee's, and unknown for `void`. The same for `clSetKernelArg`'s value.
    Pointee(Arc<Shape>),
    /// A `CUdeviceptr` without `&` in a pointer array, or a `cl_mem` without `&` in `clSetKernelArg`, so that the
    /// runtime reads from the handle as if it were a host address.
    DeviceAddress,
    /// Memory that the device can reach: a `cl_mem`, a `cl::Buffer`, a CuPy array, a `CudaSlice`, pinned or managed
    /// memory. Eight bytes. `element` is given only where the object has one: a dtype, or the `T` of `Buffer<T>`.
    /// A `cl_mem` whose origin was not seen is one too, and may be an image.
    Buffer { element: Option<Arc<Shape>> },
    /// A buffer that is known to be no image, since it was seen to be made: `clCreateBuffer`, `cl::Buffer`,
    /// `pyopencl.Buffer`, `cuMemAlloc`, `mem_alloc`. `contents` has each typed copy to or from its first byte:
    /// `clEnqueueWriteBuffer`, `CL_MEM_COPY_HOST_PTR`, `hostbuf=`, `cuMemcpyHtoD`, `to_device`. It may be empty.
    Allocation { contents: Vec<Contents> },
    /// An OpenCL image: from `clCreateImage`, a `cl::Image2D`, a `pyopencl.Image`, an `ocl::Image`.
    Image,
    /// A pointer that reaches OpenCL as shared virtual memory: by `clSetKernelArgSVMPointer`, `set_arg_svm`,
    /// `pyopencl.SVM`, or a raw pointer or a vector in the C++ binding's `setArg`.
    Svm { element: Option<Arc<Shape>> },
    /// What `clSVMAlloc` gave, sent by plain `clSetKernelArg` as if it were a `cl_mem`.
    SvmAsBuffer,
    /// The address of ordinary host memory: from `malloc`, `calloc` or `new`, of a local array or variable,
    /// `vector.data()`, `array.ctypes.data`, `vec.as_ptr()`, and `&&T` in opencl3. Not if it may have been
    /// registered (`cudaHostRegister`).
    HostAddress,
    /// A NumPy array or another host buffer given as an argument. CuPy, PyCUDA and PyOpenCL send its bytes, and
    /// never its address. Give `Refused` instead if the library is known to raise for it.
    HostArray { element: Option<Arc<Shape>>, count: Option<u64> },
    /// The host address of an object that holds the handle, in place of the handle: `setArg(i, &buffer)`, a
    /// `CUdeviceptr` object typed `c_void_p`, `&&Buffer<T>` in opencl3. Also a raw `cl_mem` in the C++ binding's
    /// `setArg`, which takes it for an SVM pointer.
    Wrapper { type_name: String },
    /// `None` in Python, or a null value in `clSetKernelArg`, which also fits a `local` pointer.
    Null,
    /// A size of OpenCL local memory: `cl::Local(n)`, `LocalMemory(n)`. [`Argument::stated_size`] has `n`.
    LocalMemory,
    /// An OpenCL sampler.
    Sampler,
    /// The library raises an error for a value of this type, as PyCUDA does for a Python `int`.
    Refused { type_name: String },
    /// Nothing sets this index, though a later one is set. Use `Unknown` unless all the setters were seen.
    Unset,
    /// Any one of these, by branches that do not decide the kernel.
    OneOf(Vec<Value>),
    /// Its type could not be followed.
    Unknown,
}

/// Host data that is copied to or from a buffer.
#[derive(Clone, Debug)]
pub(crate) struct Contents {
    /// Of one element: the struct of `&recipe`, or the `float` of `float *host`.
    pub element: Arc<Shape>,
    /// The call that copies it.
    pub location: Location,
}

impl Value {
    /// The type of the bytes that are sent, where the reader states one.
    pub fn shape(&self) -> Option<&Arc<Shape>> {
        match self {
            Self::Typed(shape) | Self::Integer { shape, .. } | Self::Count(shape) | Self::Pointee(shape) => {
                Some(shape)
            }
            _ => None,
        }
    }
}
