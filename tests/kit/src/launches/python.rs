//! Launches through PyOpenCL, cuda.core and cuda.bindings.

use fastrand::Rng;

use super::plan::{Data, Number, Plan, Quirk, Slip, Value};
use crate::sources::{chance, pick};

pub(super) const PYOPENCL_PREAMBLE: &str = r#"import numpy as np
import pyopencl as cl
import pyopencl.array
from pyopencl import cltypes

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 512)
COPY = cl.mem_flags.COPY_HOST_PTR
"#;
pub(super) const PYOPENCL_PROGRAM: &str =
    "program = cl.Program(context, open(\"kernels.cl\").read()).build()\n";

pub(super) const CORE_PREAMBLE: &str = r#"import ctypes

import numpy as np
from cuda.core import Device, LaunchConfig, ObjectCode, launch

device = Device()
stream = device.create_stream()
config = LaunchConfig(grid=1, block=1)
module = ObjectCode.from_cubin("kernels.cubin")
"#;

pub(super) const BINDINGS_PREAMBLE: &str = r#"import ctypes

import numpy as np
from cuda.bindings import driver, nvrtc
"#;
pub(super) const BINDINGS_MODULE: &str = "\nerror, module = driver.cuModuleLoad(b\"kernels.cubin\")\n";

pub(super) fn function(number: usize, lines: &[String]) -> String {
    format!("def case{number}():\n    {}\n", lines.join("\n    "))
}

/// The elements of a tuple, which needs a comma even for one.
fn tuple(items: &[String]) -> String {
    format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
}

/// What stands for a value in a call: the expression itself, or a variable that holds it.
fn hold(rng: &mut Rng, plan: &Plan, value: &Value, expression: String, lines: &mut Vec<String>) -> String {
    if plan.may_inline() && chance(rng, 50) {
        return expression;
    }
    lines.push(format!("{} = {expression}", value.name));
    value.name.to_owned()
}

fn numpy_array(element: &Number) -> String {
    format!("np.array([0, {}], dtype={})", element.value, element.scalar.numpy())
}

/// An array of one struct. `lines` gets its dtype.
fn numpy_struct(plan: &Plan, value: &Value, is_packed: bool, lines: &mut Vec<String>) -> String {
    let members = value.data.numbers().iter();
    let fields: Vec<String> =
        members.map(|member| format!("(\"{}\", {})", member.name, member.scalar.numpy())).collect();
    let name = plan.struct_name(value);
    lines.push(format!(
        "{name} = np.dtype([{}]{})",
        fields.join(", "),
        if is_packed { "" } else { ", align=True" }
    ));
    format!("np.array([({},)], dtype={name})", value.data.literals())
}

fn ctypes_struct(plan: &Plan, value: &Value, is_packed: bool, lines: &mut Vec<String>) -> String {
    let members = value.data.numbers().iter();
    let fields: Vec<String> =
        members.map(|member| format!("(\"{}\", ctypes.{})", member.name, member.scalar.ctypes)).collect();
    let name = plan.struct_name(value);
    lines.push(format!("class {name}(ctypes.Structure):"));
    lines.extend(is_packed.then(|| "    _pack_ = 1".to_owned()));
    lines.push(format!("    _fields_ = [{}]", fields.join(", ")));
    format!("{name}({})", value.data.literals())
}

fn pyopencl_value(
    rng: &mut Rng,
    plan: &Plan,
    value: &Value,
    is_converted: bool,
    lines: &mut Vec<String>,
) -> String {
    let Value { name, data, quirk } = value;
    let literals = data.literals();
    let expression = match (data, quirk) {
        (Data::Number(_), _) if is_converted || *quirk == Some(Quirk::Bare) => literals,
        (Data::Number(number), _) if chance(rng, 20) => {
            format!("cltypes.{}({literals})", number.scalar.opencl)
        }
        (Data::Number(number), _) => format!("{}({literals})", number.scalar.numpy()),
        (Data::Vector(lanes), Some(Quirk::Array)) => {
            format!("np.array([{literals}], dtype={})", lanes[0].scalar.numpy())
        }
        (Data::Vector(lanes), _) => {
            format!("cltypes.make_{}{}({literals})", lanes[0].scalar.opencl, lanes.len())
        }
        (Data::Struct { is_packed, .. }, _) => {
            numpy_struct(plan, value, *is_packed, lines) + pick(rng, &["", "[0]"])
        }
        (Data::Buffer(_), Some(Quirk::Null)) | (Data::Local, Some(Quirk::Null)) => "None".to_owned(),
        (Data::Buffer(element), Some(Quirk::HostMemory)) => numpy_array(element),
        (Data::Buffer(element), _) if quirk.is_some() || chance(rng, 40) => {
            lines.push(format!("{name} = pyopencl.array.to_device(queue, {})", numpy_array(element)));
            return match quirk {
                Some(Quirk::Wrapper) => (*name).to_owned(),
                Some(Quirk::Count) => format!("np.int64({name}.size)"),
                _ => format!("{name}.data"),
            };
        }
        (Data::Buffer(element), _) => {
            // A buffer that no variable holds would be freed before the launch.
            lines.push(format!("{name} = cl.Buffer(context, COPY, hostbuf={})", numpy_array(element)));
            return (*name).to_owned();
        }
        (Data::Local, Some(Quirk::Empty)) => "cl.LocalMemory(0)".to_owned(),
        (Data::Local, _) => "cl.LocalMemory(64)".to_owned(),
        (Data::Image(first), _) => {
            lines.push(format!(
                "{name} = cl.image_from_array(context, np.full((1, 1, 4), {first}, np.float32), 4)"
            ));
            return (*name).to_owned();
        }
    };
    hold(rng, plan, value, expression, lines)
}

pub(super) fn pyopencl(rng: &mut Rng, plan: &Plan) -> String {
    let has_dtypes = chance(rng, 30);
    let mut lines = Vec::new();
    let mut values = vec!["out".to_owned()];
    let mut dtypes = vec!["None".to_owned()];
    for argument in &plan.arguments {
        values.push(pyopencl_value(rng, plan, argument, has_dtypes, &mut lines));
        dtypes.push(match &argument.data {
            Data::Number(number) => number.scalar.numpy(),
            _ => "None".to_owned(),
        });
    }
    // Each `program.name` is a new kernel, so naming it twice is a slip of its own.
    let fresh = format!("program.k{}", plan.number);
    let kernel = if plan.slip == Slip::None && chance(rng, 15) {
        fresh
    } else {
        lines.push(format!(
            "kernel = {}",
            pick(rng, &[fresh, format!("cl.Kernel(program, \"k{}\")", plan.number)])
        ));
        "kernel".to_owned()
    };
    if has_dtypes {
        lines.push(format!("{kernel}.set_scalar_arg_dtypes([{}])", dtypes.join(", ")));
    }
    let enqueue = format!("cl.enqueue_nd_range_kernel(queue, {kernel}, (1,), None)");
    match rng.u32(0..6) {
        0 => lines.extend([format!("{kernel}.set_args({})", values.join(", ")), enqueue]),
        1 => {
            lines.extend(
                values.iter().enumerate().map(|(index, value)| format!("{kernel}.set_arg({index}, {value})")),
            );
            lines.push(enqueue);
        }
        2 => lines.extend([
            format!("arguments = [{}]", values.join(", ")),
            format!("{kernel}(queue, (1,), None, *arguments)"),
        ]),
        _ => lines.push(format!("{kernel}(queue, (1,), None, {})", values.join(", "))),
    }
    function(plan.number, &lines)
}

pub(super) fn cuda_core(rng: &mut Rng, plan: &Plan) -> String {
    let mut lines = vec![format!("kernel = module.get_kernel(\"k{}\")", plan.number)];
    let mut values = Vec::new();
    for argument in &plan.arguments {
        let literals = argument.data.literals();
        let expression = match (&argument.data, argument.quirk) {
            (Data::Number(_), Some(Quirk::Bare)) => literals,
            (Data::Number(number), _) if chance(rng, 30) => {
                format!("ctypes.{}({literals})", number.scalar.ctypes)
            }
            (Data::Number(number), _) => format!("{}({literals})", number.scalar.numpy()),
            (Data::Struct { is_packed, .. }, _) if chance(rng, 50) => {
                ctypes_struct(plan, argument, *is_packed, &mut lines)
            }
            (Data::Struct { is_packed, .. }, _) => {
                numpy_struct(plan, argument, *is_packed, &mut lines) + "[0]"
            }
            (Data::Buffer(_), Some(Quirk::Null)) => pick(rng, &["0", "None"]).to_owned(),
            (Data::Buffer(element), Some(Quirk::HostMemory)) => {
                numpy_array(element) + pick(rng, &["", ".ctypes.data"])
            }
            (Data::Buffer(element), Some(Quirk::Count)) => numpy_array(element) + ".size",
            (_, Some(Quirk::Handle)) => "int(device.allocate(64, stream=stream).handle)".to_owned(),
            _ => "device.allocate(64, stream=stream)".to_owned(),
        };
        values.push(hold(rng, plan, argument, expression, &mut lines));
    }
    if chance(rng, 30) {
        lines.push(format!("arguments = {}", tuple(&values)));
        values = vec!["*arguments".to_owned()];
    }
    lines.push(format!(
        "launch(stream, config, kernel{})",
        values.iter().map(|value| format!(", {value}")).collect::<String>()
    ));
    function(plan.number, &lines)
}

pub(super) fn launch_by_bindings(parameters: &str) -> String {
    format!("driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, {parameters}, 0)")
}

pub(super) fn cuda_bindings(rng: &mut Rng, plan: &Plan) -> String {
    let mut lines =
        vec![format!("error, kernel = driver.cuModuleGetFunction(module, b\"k{}\")", plan.number)];
    let mut values = Vec::new();
    let mut types = Vec::new();
    for argument in &plan.arguments {
        let Value { name, data, quirk } = argument;
        let address = "ctypes.c_void_p".to_owned();
        let (expression, type_name) = match (data, quirk) {
            (Data::Number(_), Some(Quirk::Bare)) => (data.literals(), "None".to_owned()),
            (Data::Number(number), Some(Quirk::NumPyType)) => (data.literals(), number.scalar.numpy()),
            (Data::Number(number), _) => (data.literals(), format!("ctypes.{}", number.scalar.ctypes)),
            (Data::Struct { is_packed, .. }, _) => {
                (ctypes_struct(plan, argument, *is_packed, &mut lines), "None".to_owned())
            }
            (Data::Buffer(_), Some(Quirk::Null)) => ("0".to_owned(), address),
            (Data::Buffer(element), Some(Quirk::HostMemory)) => {
                (numpy_array(element) + ".ctypes.data", address)
            }
            (Data::Buffer(element), Some(Quirk::Count)) => (numpy_array(element) + ".size", address),
            _ => {
                lines.push(format!("error, {name} = driver.cuMemAlloc(64)"));
                let is_integer = *quirk == Some(Quirk::Handle);
                values.push(if is_integer { format!("int({name})") } else { (*name).to_owned() });
                types.push(if quirk.is_some() { address } else { "None".to_owned() });
                continue;
            }
        };
        values.push(hold(rng, plan, argument, expression, &mut lines));
        types.push(type_name);
    }
    let parameters = match rng.u32(0..20) {
        0 if plan.slip == Slip::None => format!("([{}], [{}])", values.join(", "), types.join(", ")),
        1 if plan.slip == Slip::None => format!("({}, {})", tuple(&values), tuple(&types[1..])),
        2..10 => {
            lines.extend([format!("values = {}", tuple(&values)), format!("types = {}", tuple(&types))]);
            "(values, types)".to_owned()
        }
        _ => format!("({}, {})", tuple(&values), tuple(&types)),
    };
    lines.push(launch_by_bindings(&parameters));
    function(plan.number, &lines)
}
