//! Rows that a project declares for its own wrappers, in the terms of the built-in ones.

use std::borrow::Cow;

use serde::Deserialize;

use super::{Carrier, Effect, Lines, Model, Passing, Slot};
use crate::base::options::choices;
use crate::model::launch::Api;

choices! {
    /// What a wrapper's call does.
    WrapperRole {
        Compile = "compile", "Gives a program made of `source`, or of the file at `path`, with `options`";
        GetKernel = "get-kernel", "Gives the kernel `name`, of `program`";
        SetArgument = "set-argument", "Sets argument `index` of `kernel` to `value`, or to `size` bytes at `pointer`";
        Append = "append", "The same, for the argument after the last";
        Launch = "launch", "Launches `kernel` with the pointer array `arguments`, its own from `values` on, or those that are set";
        Returns = "returns", "Gives the integer `result`";
    }
}

/// One operand of a wrapper's call.
#[derive(Clone, Copy, PartialEq, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WrapperOperand {
    /// The object that a method is called on.
    #[serde(rename = "self")]
    Receiver,
    /// An argument, counted from 0.
    #[serde(untagged)]
    Position(usize),
}

/// What one function of the project does, for where following its code does not show that.
#[derive(Clone, PartialEq, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Wrapper {
    /// Its name, after its class if it has one: `Kernel::add` or `Kernel.add`.
    pub function: String,
    /// What it does. Each role's description names the operands that it takes.
    pub role: WrapperRole,
    /// The library behind it. By default OpenCL, or CUDA's driver for a launch that is given its arguments.
    pub api: Option<Api>,
    /// The handle.
    pub kernel: Option<WrapperOperand>,
    /// The program or module.
    pub program: Option<WrapperOperand>,
    /// The kernel's name.
    pub name: Option<WrapperOperand>,
    /// The kernels' text.
    pub source: Option<WrapperOperand>,
    /// The file that holds it.
    pub path: Option<WrapperOperand>,
    /// The build options.
    pub options: Option<WrapperOperand>,
    /// Of the argument.
    pub index: Option<WrapperOperand>,
    /// The argument itself.
    pub value: Option<WrapperOperand>,
    /// A pointer to the argument.
    pub pointer: Option<WrapperOperand>,
    /// The argument's size in bytes.
    pub size: Option<WrapperOperand>,
    /// An array of pointers to the arguments.
    pub arguments: Option<WrapperOperand>,
    /// The position from which the call's own arguments are the kernel's.
    pub values: Option<usize>,
    /// The position of a pointer through which a program or a kernel is given back, if it is not the result.
    pub out: Option<usize>,
    /// What it returns.
    pub result: Option<i64>,
}

fn slot(operand: WrapperOperand) -> Slot {
    match operand {
        WrapperOperand::Receiver => Slot::Receiver,
        WrapperOperand::Position(position) => Slot::At(position),
    }
}

impl Wrapper {
    /// The error is the key that its role needs and that it lacks.
    pub(crate) fn to_model(&self) -> Result<Model, &'static str> {
        let needed = |operand: Option<WrapperOperand>, key| operand.map(slot).ok_or(key);
        let lines = |operand| Lines { text: slot(operand), count: None };
        let made = self.out.map_or(Slot::Result, Slot::Through);
        let has_arguments = self.arguments.is_some() || self.values.is_some();
        let api = self.api.unwrap_or(if has_arguments { Api::CudaDriver } else { Api::OpenCl });
        let effect = match self.role {
            WrapperRole::Compile => match self.path {
                Some(path) => Effect::Load { path: slot(path), program: made },
                None => Effect::Compile {
                    source: lines(self.source.ok_or("source")?),
                    options: self.options.map(lines),
                    program: made,
                },
            },
            WrapperRole::GetKernel => Effect::GetKernel {
                program: self.program.map(slot),
                name: needed(self.name, "name")?,
                name_field: None,
                kernel: made,
            },
            WrapperRole::SetArgument | WrapperRole::Append => Effect::SetArgument {
                kernel: needed(self.kernel, "kernel")?,
                index: if self.role == WrapperRole::Append {
                    None
                } else {
                    Some(needed(self.index, "index")?)
                },
                size: self.size.map(slot),
                value: needed(self.value.or(self.pointer), "value")?,
                passing: if self.value.is_some() { Passing::Value } else { Passing::Pointer },
            },
            WrapperRole::Launch => {
                let arguments = match (self.arguments, self.values) {
                    (Some(array), _) => Carrier::Pointers { parameters: slot(array), extra: None },
                    (None, Some(first)) => Carrier::Values { first, transport: api.usual_transport() },
                    (None, None) => Carrier::Set,
                };
                Effect::Launch { kernel: needed(self.kernel, "kernel")?, arguments }
            }
            WrapperRole::Returns => Effect::Constant(self.result.ok_or("result")?),
        };
        Ok(Model { path: Cow::Owned(self.function.clone()), api, effect })
    }
}
