//! Launches through OpenCL's C API and its C++ binding.

use fastrand::Rng;

use super::plan::{Data, Number, Plan, Quirk, Value};
use crate::sources::{chance, pick};

pub(super) const C_PREAMBLE: &str = r#"#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdlib.h>

#define SET(kernel, index, size, value) clSetKernelArg((kernel), (index), (size), (value))

static cl_int set_next(cl_kernel kernel, cl_uint *index, size_t size, const void *value) {
    return clSetKernelArg(kernel, (*index)++, size, value);
}

static cl_mem make_image(cl_context context, float first) {
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, 1, 1};
    float pixel[4] = {first};
    return clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &description, pixel, NULL);
}
"#;

pub(super) const CPP_PREAMBLE: &str = r#"#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <vector>

template <typename... Arguments> void set_all(cl::Kernel &kernel, const Arguments &...arguments) {
    cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
}
"#;

fn scalar_type(rng: &mut Rng, number: &Number) -> String {
    if chance(rng, 50) { format!("cl_{}", number.scalar.opencl) } else { number.scalar.c.to_owned() }
}

/// A variable that is passed by value.
struct Variable {
    type_name: String,
    declaration: String,
}

/// `types` gets the definition of a struct. None for memory.
fn variable(rng: &mut Rng, plan: &Plan, value: &Value, types: &mut String) -> Option<Variable> {
    let Value { name, data, quirk } = value;
    let literals = data.literals();
    let (type_name, initializer) = match data {
        Data::Number(number) => (scalar_type(rng, number), literals),
        Data::Vector(lanes) if *quirk == Some(Quirk::Array) => {
            let declaration = format!("{} {name}[{}] = {{{literals}}};", lanes[0].scalar.c, lanes.len());
            return Some(Variable { type_name: (*name).to_owned(), declaration });
        }
        Data::Vector(lanes) => {
            (format!("cl_{}{}", lanes[0].scalar.opencl, lanes.len()), format!("{{{{{literals}}}}}"))
        }
        Data::Struct { members, is_packed } => {
            let type_name = plan.struct_name(value);
            let body: String = members
                .iter()
                .map(|member| format!(" {} {};", scalar_type(rng, member), member.name))
                .collect();
            let attribute = if *is_packed { " __attribute__((packed))" } else { "" };
            *types += &format!("typedef struct{attribute} {{{body} }} {type_name};\n");
            (type_name, format!("{{{literals}}}"))
        }
        Data::Buffer(_) | Data::Local | Data::Image(_) => return None,
    };
    Some(Variable { declaration: format!("{type_name} {name} = {initializer};"), type_name })
}

/// The size and the value that `clSetKernelArg` is given. Without a size, it is a pointer to shared memory.
struct Setting {
    size: Option<String>,
    value: String,
}

impl Setting {
    fn new(size: impl Into<String>, value: impl Into<String>) -> Self {
        Self { size: Some(size.into()), value: value.into() }
    }
}

fn c_memory(rng: &mut Rng, value: &Value, lines: &mut Vec<String>) -> Setting {
    let Value { name, data, quirk } = value;
    let handle = Setting::new("sizeof(cl_mem)", format!("&{name}"));
    let element = match (data, quirk) {
        (Data::Buffer(_), Some(Quirk::Null)) => return Setting::new("sizeof(cl_mem)", "NULL"),
        (Data::Buffer(element), _) => element,
        (Data::Image(first), _) => {
            lines.push(format!("cl_mem {name} = make_image(context, {first});"));
            return handle;
        }
        (_, Some(Quirk::Empty)) => return Setting::new("0", "NULL"),
        _ => return Setting::new("16 * sizeof(float)", "NULL"),
    };
    let element_type = scalar_type(rng, element);
    if let Some(quirk @ (Quirk::HostMemory | Quirk::Svm | Quirk::SvmAsBuffer)) = quirk {
        let allocation = if *quirk == Quirk::HostMemory {
            "calloc(64, 8)"
        } else {
            "clSVMAlloc(context, CL_MEM_READ_WRITE, 512, 0)"
        };
        lines.push(format!("{element_type} *{name} = {allocation};"));
        lines.push(format!("{name}[1] = {};", element.value));
        return if *quirk == Quirk::Svm { Setting { size: None, value: (*name).to_owned() } } else { handle };
    }
    lines.push(format!("{element_type} {name}_host[2] = {{0, {}}};", element.value));
    if chance(rng, 50) {
        lines.push(format!("cl_mem {name} = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof {name}_host, {name}_host, NULL);"));
    } else {
        lines.push(format!(
            "cl_mem {name} = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof {name}_host, NULL, NULL);"
        ));
        lines.push(format!(
            "clEnqueueWriteBuffer(queue, {name}, CL_TRUE, 0, sizeof {name}_host, {name}_host, 0, NULL, NULL);"
        ));
    }
    if *quirk == Some(Quirk::NoAddressOf) { Setting::new("sizeof(cl_mem)", *name) } else { handle }
}

pub(super) fn c(rng: &mut Rng, plan: &Plan) -> String {
    let mut types = String::new();
    let mut lines = vec![format!("cl_kernel kernel = clCreateKernel(program, \"k{}\", NULL);", plan.number)];
    let mut settings = vec![Setting::new("sizeof(cl_mem)", "&out")];
    for (index, argument) in plan.arguments.iter().enumerate() {
        let Some(Variable { type_name, declaration }) = variable(rng, plan, argument, &mut types) else {
            settings.push(c_memory(rng, argument, &mut lines));
            continue;
        };
        lines.push(declaration);
        let measured = match argument.quirk {
            Some(Quirk::ParameterSize) => scalar_type(rng, &plan.params[index].data.numbers()[0]),
            _ if chance(rng, 50) => type_name,
            _ => argument.name.to_owned(),
        };
        settings.push(Setting::new(format!("sizeof({measured})"), format!("&{}", argument.name)));
    }
    lines.push("cl_int error = CL_SUCCESS;".to_owned());
    lines.push("cl_uint index = 0;".to_owned());
    let call = pick(
        rng,
        &[
            "clSetKernelArg(kernel, N",
            "clSetKernelArg(kernel, index++",
            "SET(kernel, N",
            "set_next(kernel, &index",
        ],
    );
    for (index, Setting { size, value }) in settings.into_iter().enumerate() {
        let position = if call.ends_with('N') { index.to_string() } else { "index++".to_owned() };
        lines.push(match size {
            Some(size) => format!("error |= {}, {size}, {value});", call.replace('N', &position)),
            None => format!("error |= clSetKernelArgSVMPointer(kernel, {position}, {value});"),
        });
    }
    lines.push("size_t one = 1;".to_owned());
    lines.push(
        "return error ? error : clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);"
            .to_owned(),
    );
    let parameters = "cl_context context, cl_command_queue queue, cl_program program, cl_mem out";
    format!("{types}cl_int case{}({parameters}) {{\n    {}\n}}\n", plan.number, lines.join("\n    "))
}

/// An argument of the C++ binding.
struct Typed {
    type_name: String,
    expression: String,
}

fn cpp_memory(rng: &mut Rng, value: &Value, lines: &mut Vec<String>) -> Typed {
    let Value { name, data, quirk } = value;
    let typed = |type_name: &str, expression: &str| Typed {
        type_name: type_name.to_owned(),
        expression: expression.to_owned(),
    };
    match (data, quirk) {
        (Data::Buffer(_), Some(Quirk::Null)) => typed("cl::Buffer", "cl::Buffer()"),
        (Data::Buffer(element), _) => {
            let element_type = scalar_type(rng, element);
            lines.push(format!("std::vector<{element_type}> {name}_host = {{0, {}}};", element.value));
            lines.push(format!("cl::Buffer {name}(context, CL_MEM_COPY_HOST_PTR, 2 * sizeof({element_type}), {name}_host.data());"));
            match quirk {
                Some(Quirk::Wrapper) => typed("cl::Buffer *", &format!("&{name}")),
                Some(Quirk::Handle) => typed("cl_mem", &format!("{name}()")),
                Some(Quirk::Count) => typed("size_t", &format!("{name}_host.size()")),
                _ => typed("cl::Buffer", name),
            }
        }
        (Data::Image(first), _) => {
            lines.push(format!("float {name}_host[4] = {{{first}}};"));
            lines.push(format!("cl::Image2D {name}(context, CL_MEM_COPY_HOST_PTR, cl::ImageFormat(CL_RGBA, CL_FLOAT), 1, 1, 0, {name}_host);"));
            typed("cl::Image2D", name)
        }
        (_, Some(Quirk::Empty)) => typed("cl::LocalSpaceArg", "cl::Local(0)"),
        _ => typed("cl::LocalSpaceArg", "cl::Local(64)"),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    SetArg,
    /// `setArg<T>`, which converts.
    SetArgAs,
    Variadic,
    Functor,
}

pub(super) fn cpp(rng: &mut Rng, plan: &Plan) -> String {
    let style = pick(rng, &[Style::SetArg, Style::SetArg, Style::SetArgAs, Style::Variadic, Style::Functor]);
    let mut types = String::new();
    let mut lines = Vec::new();
    let mut arguments = vec![Typed { type_name: "cl::Buffer".to_owned(), expression: "out".to_owned() }];
    let mut conversions = vec![String::new()];
    for argument in &plan.arguments {
        let is_number = matches!(argument.data, Data::Number(_));
        let is_converted = is_number && matches!(style, Style::SetArgAs | Style::Functor);
        let typed = match variable(rng, plan, argument, &mut types) {
            None => cpp_memory(rng, argument, &mut lines),
            Some(Variable { type_name, .. }) if argument.quirk == Some(Quirk::Bare) => {
                Typed { type_name, expression: argument.data.literals() }
            }
            Some(Variable { type_name, declaration }) => {
                let other_type = format!(
                    "{} {} = {};",
                    pick(rng, &["int", "long", "double"]),
                    argument.name,
                    argument.data.literals()
                );
                lines.push(if is_converted { other_type } else { declaration });
                Typed { type_name, expression: argument.name.to_owned() }
            }
        };
        conversions.push(if is_converted { format!("<{}>", typed.type_name) } else { String::new() });
        arguments.push(typed);
    }
    let list = |part: fn(&Typed) -> &str| arguments.iter().map(part).collect::<Vec<_>>().join(", ");
    let name = format!("program, \"k{}\"", plan.number);
    if style == Style::Functor {
        lines.push(format!("cl::KernelFunctor<{}> kernel({name});", list(|typed| &typed.type_name)));
        lines.push(format!(
            "kernel(cl::EnqueueArgs(queue, cl::NDRange(1)), {});",
            list(|typed| &typed.expression)
        ));
    } else {
        lines.push(format!("cl::Kernel kernel({name});"));
        if style == Style::Variadic {
            lines.push(format!("set_all(kernel, {});", list(|typed| &typed.expression)));
        } else {
            for (index, (argument, conversion)) in arguments.iter().zip(conversions).enumerate() {
                lines.push(format!("kernel.setArg{conversion}({index}, {});", argument.expression));
            }
        }
        lines.push("queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));".to_owned());
    }
    let parameters = "cl::Context &context, cl::CommandQueue &queue, cl::Program &program, cl::Buffer &out";
    format!("{types}void case{}({parameters}) {{\n    {}\n}}\n", plan.number, lines.join("\n    "))
}
