//! The libraries' calls, as data: one table for each library, and rows of a project's own for its wrappers.
//!
//! A row says which operands of a call are the source, the handle, the index and so on. `engine::apply` does the rest,
//! for any language. The words that pick the files and functions to read come from the same rows.

mod copies;
mod cuda;
mod cudarc;
mod cust;
mod declared;
mod hip;
mod level_zero;
mod ocl;
mod offload;
mod opencl;
mod opencl3;
#[cfg(feature = "python")]
pub(crate) mod python;

use std::borrow::Cow;

pub use declared::{Wrapper, WrapperOperand, WrapperRole};
pub(crate) use opencl::BINDING;

use crate::model::launch::{Api, Transport};

/// The libraries with a C interface, which Rust and Python can call too.
pub(crate) const C_LIBRARIES: [&[Model]; 6] =
    [cuda::MODELS, hip::MODELS, opencl::MODELS, level_zero::MODELS, offload::MODELS, copies::MODELS];

pub(crate) const RUST_CRATES: [Crate; 4] = [cudarc::CRATE, cust::CRATE, ocl::CRATE, opencl3::CRATE];

/// A library for Rust. A row's path is `function`, `Type::method` or `macro!`.
pub(crate) struct Crate {
    /// Its own, and those of the crates that have the same calls.
    pub names: &'static [&'static str],
    pub models: &'static [Model],
}

#[derive(Clone, Debug)]
pub(crate) struct Model {
    /// The function's name, after its class or module where that is needed to tell it from others.
    pub path: Cow<'static, str>,
    pub api: Api,
    pub effect: Effect,
}

pub(crate) const fn row(path: &'static str, api: Api, effect: Effect) -> Model {
    Model { path: Cow::Borrowed(path), api, effect }
}

/// Where a call has an operand, or leaves what it makes. Positions count from 0.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Slot {
    Receiver,
    At(usize),
    /// By keyword, or else by position.
    Named(usize, &'static str),
    Last,
    /// What the pointer at this position points at.
    Through(usize),
    Result,
}

/// A string or a list of strings. With a count it is a pointer to the first of so many.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lines {
    pub text: Slot,
    pub count: Option<Slot>,
}

impl Lines {
    pub const fn at(position: usize) -> Self {
        Self { text: Slot::At(position), count: None }
    }

    pub const fn counted(position: usize, count: usize) -> Self {
        Self { text: Slot::At(position), count: Some(Slot::At(count)) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Effect {
    /// Makes a program of source or of a binary in memory.
    Compile {
        source: Lines,
        options: Option<Lines>,
        program: Slot,
    },
    /// Makes a program of a file.
    Load {
        path: Slot,
        program: Slot,
    },
    Build {
        program: Slot,
        options: Lines,
    },
    NameInstance {
        program: Slot,
        name: Slot,
    },
    /// With `name_field`, the name is in that member, at that position, of a struct.
    GetKernel {
        program: Option<Slot>,
        name: Slot,
        name_field: Option<(&'static str, usize)>,
        kernel: Slot,
    },
    /// Gives another form of a program, a handle or a name, which stands for the same.
    Same {
        from: Slot,
        to: Slot,
    },
    /// Without an index it appends.
    SetArgument {
        kernel: Slot,
        index: Option<Slot>,
        size: Option<Slot>,
        value: Slot,
        passing: Passing,
    },
    /// Sets them all, from the call's own operands.
    SetArguments {
        kernel: Slot,
        first: usize,
    },
    /// Gives the types to which the kernel's arguments are converted from now on.
    DeclareTypes {
        kernel: Slot,
        types: Slot,
    },
    Launch {
        kernel: Slot,
        arguments: Carrier,
    },
    /// Gives this, in the build that is being checked.
    Constant(i64),
    /// A launch whose kernel and arguments are in a struct.
    Node {
        node: Slot,
        fields: NodeFields,
    },
    /// Keeps a program under a name of the host's choosing.
    Register {
        program: Slot,
        key: Slot,
    },
    /// Gives a kernel of such a program.
    GetRegistered {
        key: Slot,
        name: Slot,
    },
    /// Gives a new builder, which has these parts.
    Begin {
        parts: &'static [(Part, Slot)],
    },
    /// Adds to the builder that is the receiver, and gives it back.
    Give {
        parts: &'static [(Part, Slot)],
    },
    /// The same for an argument. With a name, it can be set again under that.
    Append {
        name: Option<Slot>,
        value: Slot,
        passing: Passing,
    },
    /// Gives what that builder describes.
    Finish(Product),
}

/// What a builder is given, other than arguments.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Kernel,
    Name,
    Program,
    Source,
    SourceFile,
    Option,
    MacroName,
    MacroValue,
    /// The sources and options of another builder.
    Builder,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Product {
    Program,
    Kernel,
}

/// How a call takes one argument for the kernel.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Passing {
    /// A pointer to its bytes.
    Pointer,
    Value,
    /// A pointer into shared virtual memory, which is itself the argument.
    Shared,
    /// The size of a `local` array.
    LocalSize,
    Sampler,
}

/// How a launch gets its arguments.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Carrier {
    /// They were set on the handle.
    Set,
    /// CUDA's `kernelParams` and `extra`.
    Pointers {
        parameters: Slot,
        extra: Option<Slot>,
    },
    Block {
        buffer: Slot,
        size: Slot,
        destination: Destination,
    },
    /// They are the call's own, from this position on.
    Values {
        first: usize,
        transport: Transport,
    },
    /// What stands for the kernel is a builder, which has gathered them.
    Builder {
        is_emptied: bool,
    },
    /// They are the items of a tuple or a list.
    Sequence {
        values: Slot,
    },
    /// They are the call's own, and are converted as [`Effect::DeclareTypes`] said.
    Prepared {
        first: usize,
    },
}

/// Where a block of bytes goes. For all but the first, a variable on the device takes the kernel's place.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Destination {
    Arguments,
    /// The variable that the call spells, from the byte at `offset` on.
    Symbol {
        offset: Slot,
    },
    /// Any address, which may have been asked for by a variable's name.
    Address,
    /// The variable that a pipeline names. The block has been uploaded before.
    Pipeline,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeFields {
    /// The member that holds the kernel's part, in a struct for any kind of node.
    pub within: Option<&'static str>,
    /// Where the function, `kernelParams` and `extra` are in a braced list.
    pub positions: Option<[usize; 3]>,
}

/// Which calls of the libraries the search starts from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Those that make programs and handles.
    Making,
    /// Those that set arguments and launch.
    Launching,
}

impl Effect {
    pub fn stage(&self) -> Stage {
        match self {
            Self::SetArgument { .. }
            | Self::Append { .. }
            | Self::SetArguments { .. }
            | Self::Launch { .. }
            | Self::Node { .. } => Stage::Launching,
            _ => Stage::Making,
        }
    }

    pub fn launches(&self) -> bool {
        matches!(self, Self::Launch { .. } | Self::Node { .. }) && !self.copies_to_address()
    }

    /// Most such copies fill a buffer, and are no launch.
    pub fn copies_to_address(&self) -> bool {
        matches!(
            self,
            Self::Launch { arguments: Carrier::Block { destination: Destination::Address, .. }, .. }
        )
    }
}

impl Model {
    /// The last part of its path, which every call of it holds.
    pub fn word(&self) -> &str {
        self.path.rsplit([':', '.']).next().unwrap_or(&self.path)
    }
}

const fn compile(program: Slot, source: Lines) -> Effect {
    Effect::Compile { source, options: None, program }
}

/// `(&handle, module, name)`
const GET_FUNCTION: Effect = Effect::GetKernel {
    program: Some(Slot::At(1)),
    name: Slot::At(2),
    name_field: None,
    kernel: Slot::Through(0),
};
/// `(&handle, other)`
const CONVERT: Effect = Effect::Same { from: Slot::At(1), to: Slot::Through(0) };
/// `(&module, path)`
const LOAD_FILE: Effect = Effect::Load { path: Slot::At(1), program: Slot::Through(0) };
/// `(&module, image, ..)`
const LOAD_DATA: Effect = compile(Slot::Through(0), Lines::at(1));
/// `(program, buffer)`
const GET_CODE: Effect = Effect::Same { from: Slot::At(0), to: Slot::Through(1) };
/// `(program, count, options)`
const COMPILE_PROGRAM: Effect = Effect::Build { program: Slot::At(0), options: Lines::counted(2, 1) };
/// `(program, name)`
const ADD_NAME: Effect = Effect::NameInstance { program: Slot::At(0), name: Slot::At(1) };
/// `(program, name, &lowered)`. A kernel is found by either name.
const LOWER_NAME: Effect = Effect::Same { from: Slot::At(1), to: Slot::Through(2) };

const fn launch(kernel: usize, parameters: usize) -> Effect {
    Effect::Launch {
        kernel: Slot::At(kernel),
        arguments: Carrier::Pointers { parameters: Slot::At(parameters), extra: None },
    }
}

/// `extra` follows `kernelParams`.
const fn launch_with_extra(kernel: usize, parameters: usize) -> Effect {
    let extra = Some(Slot::At(parameters + 1));
    Effect::Launch {
        kernel: Slot::At(kernel),
        arguments: Carrier::Pointers { parameters: Slot::At(parameters), extra },
    }
}

const fn node(positions: [usize; 3]) -> Effect {
    Effect::Node { node: Slot::Last, fields: NodeFields { within: None, positions: Some(positions) } }
}

/// The last operand points at a struct for any kind of node.
const ANY_NODE: Effect =
    Effect::Node { node: Slot::Last, fields: NodeFields { within: Some("kernel"), positions: None } };
/// The first operand is an array with a struct for each device.
const LAUNCH_LIST: Effect =
    Effect::Node { node: Slot::At(0), fields: NodeFields { within: None, positions: None } };

/// `Type::from_file(path)`
const LOAD_PATH: Effect = Effect::Load { path: Slot::At(0), program: Slot::Result };
/// `module.get(name)`
const GET_FROM_RECEIVER: Effect = Effect::GetKernel {
    program: Some(Slot::Receiver),
    name: Slot::At(0),
    name_field: None,
    kernel: Slot::Result,
};
const SAME_AS_RECEIVER: Effect = Effect::Same { from: Slot::Receiver, to: Slot::Result };

/// `builder.arg(value)`
const fn append(passing: Passing) -> Effect {
    Effect::Append { name: None, value: Slot::At(0), passing }
}

/// `kernel.set(index, value)`
const fn set_on_receiver(passing: Passing) -> Effect {
    let index = Some(Slot::At(0));
    Effect::SetArgument { kernel: Slot::Receiver, index, size: None, value: Slot::At(1), passing }
}

const fn launch_builder(is_emptied: bool) -> Effect {
    Effect::Launch { kernel: Slot::Receiver, arguments: Carrier::Builder { is_emptied } }
}
