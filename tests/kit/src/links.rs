//! Seeded random pairs of a device function's declaration and its definition, for nvlink to judge.

use fastrand::Rng;

use crate::sources::{chance, pick};

/// Two files' views of the function `f<number>`.
pub struct Link {
    pub name: String,
    /// nvcc compiles it. It ends with the function's declaration.
    pub caller: String,
    /// It ends with the function's definition.
    pub callee: String,
    /// `nvcc` or `clang`.
    pub callee_compiler: &'static str,
    /// A statement that calls the function as it is declared, with values that it takes from `char *from`.
    pub call: String,
}

const SCALARS: [&str; 12] = [
    "bool",
    "char",
    "unsigned char",
    "short",
    "int",
    "unsigned",
    "long long",
    "float",
    "double",
    "float *",
    "const void *",
    "__int128",
];

#[derive(Clone)]
struct Struct {
    members: Vec<&'static str>,
    align: Option<u32>,
    /// Like `__half2`, it has a copy constructor of its own.
    is_copied_by_code: bool,
}

#[derive(Clone)]
enum Type {
    Scalar(&'static str),
    Struct(Struct),
}

#[derive(Clone)]
struct Signature {
    result: Option<Type>,
    params: Vec<Type>,
}

fn any_struct(rng: &mut Rng) -> Struct {
    Struct {
        members: (0..pick(rng, &[0, 1, 1, 2, 2, 3, 4, 9])).map(|_| pick(rng, &SCALARS[..10])).collect(),
        align: chance(rng, 20).then(|| pick(rng, &[8, 16])),
        is_copied_by_code: chance(rng, 20),
    }
}

fn any_type(rng: &mut Rng) -> Type {
    if chance(rng, 45) { Type::Struct(any_struct(rng)) } else { Type::Scalar(pick(rng, &SCALARS)) }
}

/// One slip of the kind that a stale header makes. Some leave the declarations as they were.
fn change(rng: &mut Rng, signature: &mut Signature) {
    let index = rng.u32(0..signature.params.len() as u32) as usize;
    match (rng.u32(0..10), &mut signature.params[index]) {
        (0, _) => signature.result = chance(rng, 70).then(|| any_type(rng)),
        (1, _) => _ = signature.params.remove(index),
        (2, _) => signature.params.insert(index, any_type(rng)),
        (3, _) => signature.params.swap(0, index),
        (4, param) => *param = any_type(rng),
        (_, Type::Scalar(name)) => *name = pick(rng, &SCALARS),
        (5, Type::Struct(record)) => record.members.push(pick(rng, &SCALARS[..10])),
        (6, Type::Struct(record)) => record.members.reverse(),
        (7, Type::Struct(record)) => record.is_copied_by_code = !record.is_copied_by_code,
        (_, Type::Struct(record)) => record.align = if record.align.is_some() { None } else { Some(8) },
    }
}

/// A signature as C++.
struct Spelled {
    /// Its structs, then the function up to its body.
    head: String,
    result: String,
    params: Vec<String>,
}

fn spell(signature: &Signature, function: &str) -> Spelled {
    let mut head = String::new();
    let mut name_of = |ty: &Type, tag: String| match ty {
        Type::Scalar(name) => (*name).to_owned(),
        Type::Struct(record) => {
            let name = format!("{function}_{tag}");
            let align = record.align.map(|align| format!("alignas({align}) ")).unwrap_or_default();
            head += &format!("struct {align}{name} {{");
            for (index, member) in record.members.iter().enumerate() {
                head += &format!(" {member} m{index};");
            }
            if record.is_copied_by_code {
                head += &format!(" {name}() = default; __device__ {name}(const {name} &) {{}}");
            }
            head += " };\n";
            name
        }
    };
    let result = signature.result.as_ref().map_or("void".to_owned(), |ty| name_of(ty, "r".to_owned()));
    let params: Vec<String> =
        signature.params.iter().enumerate().map(|(index, ty)| name_of(ty, index.to_string())).collect();
    let named: Vec<String> = params.iter().enumerate().map(|(index, ty)| format!("{ty} p{index}")).collect();
    head += &format!("extern \"C\" __device__ {result} {function}({})", named.join(", "));
    Spelled { head, result, params }
}

pub fn link(seed: u64, number: usize) -> Link {
    let rng = &mut Rng::with_seed(seed << 32 | number as u64);
    let name = format!("f{number}");
    let declared = Signature {
        result: chance(rng, 60).then(|| any_type(rng)),
        params: (0..rng.u32(1..=4)).map(|_| any_type(rng)).collect(),
    };
    let mut defined = declared.clone();
    if chance(rng, 60) {
        change(rng, &mut defined);
    }
    let [caller, callee] = [declared, defined].map(|signature| spell(&signature, &name));
    let arguments: Vec<String> = caller.params.iter().map(|ty| format!("*({ty} *)from")).collect();
    Link {
        caller: format!("{};\n", caller.head),
        callee: format!(
            "{} {{ {} }}\n",
            callee.head,
            if callee.result == "void" { "" } else { "return {};" }
        ),
        callee_compiler: if chance(rng, 40) { "clang" } else { "nvcc" },
        call: format!("{name}({});", arguments.join(", ")),
        name,
    }
}
