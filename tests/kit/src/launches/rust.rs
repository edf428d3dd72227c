//! Launches through the crates ocl and opencl3.

use fastrand::Rng;

use super::plan::{Data, Plan, Quirk, Value};
use crate::sources::chance;

pub const MANIFEST: &str = r#"[package]
name = "launches"
edition = "2021"

[dependencies]
ocl = "=0.19.7"
opencl3 = "=0.12.4"

[workspace]
"#;

pub(super) const OCL_PREAMBLE: &str = "use ocl::{Buffer, Kernel, Program, Queue};\n";
pub(super) const OPENCL3_PREAMBLE: &str = "use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;
";

/// Declares a number or a struct. `types` gets the struct's definition.
fn declaration(rng: &mut Rng, plan: &Plan, value: &Value, types: &mut String) -> String {
    let Value { name, data, quirk } = value;
    let first = data.numbers()[0];
    let Data::Struct { members, is_packed } = data else {
        return match quirk {
            Some(Quirk::Bare) => format!("let {name} = {};", data.literals()),
            _ if chance(rng, 40) => format!("let {name} = {}{};", first.value, first.scalar.rust()),
            _ if chance(rng, 30) => format!("let {name} = {} as {};", first.value, first.scalar.rust()),
            _ => format!("let {name}: {} = {};", first.scalar.rust(), data.literals()),
        };
    };
    let type_name = plan.struct_name(value);
    let fields: Vec<String> =
        members.iter().map(|member| format!("{}: {}", member.name, member.scalar.rust())).collect();
    let values: Vec<String> =
        members.iter().map(|member| format!("{}: {} as _", member.name, member.value)).collect();
    *types += &format!(
        "#[derive(Clone, Copy, Debug, Default, PartialEq)]\n#[repr(C{})]\nstruct {type_name} {{ {} }}\n",
        if *is_packed { ", packed" } else { "" },
        fields.join(", ")
    );
    format!("let {name} = {type_name} {{ {} }};", values.join(", "))
}

pub(super) fn ocl(rng: &mut Rng, plan: &Plan) -> String {
    let mut types = String::new();
    let mut lines = Vec::new();
    let mut calls = ".arg(out)".to_owned();
    for argument in &plan.arguments {
        let Value { name, data, quirk } = argument;
        let call = match (data, quirk) {
            (Data::Buffer(element), Some(Quirk::Null)) => {
                format!("arg(None::<&Buffer<{}>>)", element.scalar.rust())
            }
            (Data::Buffer(element), _) => {
                let builder =
                    format!("Buffer::<{}>::builder().queue(queue.clone()).len(2)", element.scalar.rust());
                lines.push(format!(
                    "let {name} = {builder}.copy_host_slice(&[0 as _, {} as _]).build()?;",
                    element.value
                ));
                if *quirk == Some(Quirk::Count) {
                    format!("arg({name}.len() as u64)")
                } else {
                    format!("arg(&{name})")
                }
            }
            (Data::Vector(lanes), _) => {
                let element = lanes[0].scalar.opencl;
                let type_name = format!("{}{}{}", element[..1].to_uppercase(), &element[1..], lanes.len());
                lines.push(format!("let {name} = ocl::prm::{type_name}::new({});", data.literals()));
                format!("arg({name})")
            }
            (Data::Number(_) | Data::Struct { .. }, _) => {
                lines.push(declaration(rng, plan, argument, &mut types));
                if matches!(data, Data::Struct { .. }) {
                    types += &format!("unsafe impl ocl::OclPrm for {} {{}}\n", plan.struct_name(argument));
                }
                if chance(rng, 25) {
                    format!("arg_named(\"{name}\", {name})")
                } else {
                    format!("arg({name})")
                }
            }
            (_, Some(Quirk::Empty)) => "arg_local::<f32>(0)".to_owned(),
            _ => "arg_local::<f32>(16)".to_owned(),
        };
        calls += &format!(".{call}");
    }
    let builder = format!(
        "Kernel::builder().program(program).name(\"k{}\").queue(queue.clone()).global_work_size(1)",
        plan.number
    );
    lines.push(format!("let kernel = {builder}{calls}.build()?;"));
    lines.push("unsafe { kernel.enq()? };".to_owned());
    lines.push("queue.finish()".to_owned());
    let parameters = "queue: &Queue, program: &Program, out: &Buffer<f64>";
    format!(
        "{types}pub fn case{}({parameters}) -> ocl::Result<()> {{\n    {}\n}}\n",
        plan.number,
        lines.join("\n    ")
    )
}

pub(super) fn opencl3(rng: &mut Rng, plan: &Plan) -> String {
    let mut types = String::new();
    let mut lines = vec![format!("let kernel = Kernel::create(program, \"k{}\")?;", plan.number)];
    // The method, and what follows its index.
    let mut calls = vec![("set_arg", "out".to_owned())];
    for argument in &plan.arguments {
        let Value { name, data, quirk } = argument;
        match data {
            Data::Buffer(element) => {
                let element_type = element.scalar.rust();
                lines.push(format!(
                    "let mut {name}_host: [{element_type}; 2] = [0 as _, {} as _];",
                    element.value
                ));
                let creation = format!(
                    "Buffer::<{element_type}>::create(context, CL_MEM_COPY_HOST_PTR, 2, {name}_host.as_mut_ptr().cast())"
                );
                lines.push(match quirk {
                    Some(Quirk::HostMemory) => format!("let {name} = {name}_host.as_ptr();"),
                    _ => format!("let {name} = unsafe {{ {creation}? }};"),
                });
            }
            Data::Vector(lanes) => {
                let is_padded = lanes.len() == 3 && *quirk != Some(Quirk::Array);
                let (count, padding) = if is_padded { (4, ", 0 as _") } else { (lanes.len(), "") };
                lines.push(format!(
                    "let {name}: [{}; {count}] = [{}{padding}];",
                    lanes[0].scalar.rust(),
                    data.literals()
                ));
            }
            Data::Number(_) | Data::Struct { .. } => lines.push(declaration(rng, plan, argument, &mut types)),
            Data::Local | Data::Image(_) => {
                calls.push((
                    "set_arg_local_buffer",
                    if *quirk == Some(Quirk::Empty) { "0" } else { "64" }.to_owned(),
                ));
                continue;
            }
        }
        if *quirk == Some(Quirk::Wrapper) {
            lines.push(format!("let {name} = &{name};"));
        }
        calls.push(("set_arg", format!("&{name}")));
    }
    if chance(rng, 60) {
        let chain: String = calls.iter().map(|(method, value)| format!(".{method}({value})")).collect();
        lines.push(format!("unsafe {{ ExecuteKernel::new(&kernel){chain}.set_global_work_size(1).enqueue_nd_range(queue)? }};"));
    } else {
        for (index, (method, value)) in calls.iter().enumerate() {
            lines.push(format!("unsafe {{ kernel.{method}({index}, {value})? }};"));
        }
        lines.push("unsafe { queue.enqueue_nd_range_kernel(kernel.get(), 1, std::ptr::null(), &1, std::ptr::null(), &[])? };".to_owned());
    }
    lines.push("queue.finish()".to_owned());
    let parameters = "context: &Context, queue: &CommandQueue, program: &Program, out: &Buffer<f64>";
    format!(
        "{types}pub fn case{}({parameters}) -> opencl3::Result<()> {{\n    {}\n}}\n",
        plan.number,
        lines.join("\n    ")
    )
}
