//! Kernels that echo their arguments: each number that they get, in order, as a `double`.

use fastrand::Rng;

use super::plan::{Data, Number, Plan, Quirk, Value};
use crate::sources::{chance, pick};

/// What a kernel echoes for a null pointer, and for what it can only see to be there.
const NULL: i32 = -1;
const PRESENT: i32 = 1;

pub(super) struct Kernel {
    pub text: String,
    pub expected: Vec<i32>,
}

/// An OpenCL kernel echoes to its first parameter, `out`. A CUDA kernel echoes to a variable of that name.
pub(super) fn write(rng: &mut Rng, plan: &Plan, is_opencl: bool) -> Kernel {
    let spell = |number: &Number| if is_opencl { number.scalar.opencl } else { number.scalar.c };
    let mut types = String::new();
    let mut params = Vec::from_iter(is_opencl.then(|| "__global double *out".to_owned()));
    let mut echoes: Vec<(String, i32)> = Vec::new();
    for param in &plan.params {
        let Value { name, data, .. } = param;
        let type_name = plan.struct_name(param);
        let is_null = plan.arguments.iter().any(|sent| sent.name == *name && sent.quirk == Some(Quirk::Null));
        let members = data.numbers().iter().map(|member| (format!("{name}.{}", member.name), member.value));
        match data {
            Data::Number(number) => {
                let is_aliased = chance(rng, 15);
                if is_aliased {
                    types += &format!("typedef {} {type_name};\n", spell(number));
                }
                params.push(format!("{} {name}", if is_aliased { &type_name } else { spell(number) }));
                echoes.push(((*name).to_owned(), number.value));
            }
            Data::Vector(lanes) => {
                params.push(format!("{}{} {name}", spell(&lanes[0]), lanes.len()));
                echoes.extend(members);
            }
            Data::Struct { .. } => {
                let body: String = data
                    .numbers()
                    .iter()
                    .map(|member| format!(" {} {};", spell(member), member.name))
                    .collect();
                types += &format!("typedef struct {{{body} }} {type_name};\n");
                params.push(format!("{type_name} {name}"));
                echoes.extend(members);
            }
            Data::Buffer(element) if is_opencl => {
                params.push(format!(
                    "{} {} *{name}",
                    pick(rng, &["__global", "__global const", "__constant"]),
                    spell(element)
                ));
                echoes.push((
                    format!("{name} ? (double){name}[1] : {NULL}"),
                    if is_null { NULL } else { element.value },
                ));
            }
            Data::Buffer(element) => {
                params.push(format!("{} *{name}", spell(element)));
                echoes.push((format!("{name} ? {PRESENT} : {NULL}"), if is_null { NULL } else { PRESENT }));
            }
            Data::Local => {
                params.push(format!("__local float *{name}"));
                echoes.push((format!("*(volatile __local float *){name} = {PRESENT}"), PRESENT));
            }
            Data::Image(value) => {
                params.push(format!("__read_only image2d_t {name}"));
                echoes.push((format!("read_imagef({name}, (int2)(0, 0)).x"), *value));
            }
        }
    }
    let body: String =
        echoes.iter().enumerate().map(|(index, (echo, _))| format!(" out[{index}] = {echo};")).collect();
    let marker = if is_opencl { "__kernel" } else { "extern \"C\" __global__" };
    Kernel {
        text: format!("{types}{marker} void k{}({}) {{{body} }}\n", plan.number, params.join(", ")),
        expected: echoes.into_iter().map(|(_, value)| value).collect(),
    }
}
