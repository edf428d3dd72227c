//! Seeded random C++ and Rust declarations.

use fastrand::Rng;

/// Some structs, with a kernel `k<n>` and a device function `d<n>` that take them.
pub struct Case {
    pub number: usize,
    pub text: String,
    /// The kernel's first parameter's type, and the members of it that `offsetof` accepts.
    pub record: String,
    pub members: Vec<String>,
}

const INTEGERS: [(&str, u32); 5] =
    [("char", 8), ("unsigned char", 8), ("short", 16), ("int", 32), ("long long", 64)];
const OTHERS: [&str; 10] = [
    "bool",
    "float",
    "float",
    "double",
    "long",
    "float *",
    "_Float16",
    "__int128",
    "unsigned short",
    "wchar_t",
];

pub(crate) fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.u32(0..choices.len() as u32) as usize].clone()
}

pub(crate) fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(0..100) < percent
}

fn any_type(rng: &mut Rng, earlier: &[String], percent: u32) -> String {
    match () {
        () if !earlier.is_empty() && chance(rng, percent) => pick(rng, earlier),
        () if chance(rng, 40) => pick(rng, &INTEGERS).0.to_owned(),
        () => pick(rng, &OTHERS).to_owned(),
    }
}

/// Unions, bases, empty structs, bit-fields, packing and alignment, in CUDA or HIP.
pub fn cpp(seed: u64, number: usize) -> Case {
    let rng = &mut Rng::with_seed(seed << 32 | number as u64);
    let (mut text, mut records, mut bases, mut members) = (String::new(), Vec::new(), Vec::new(), Vec::new());
    for index in 0..rng.u32(1..=4) {
        let (name, is_union) = (format!("S{number}_{index}"), chance(rng, 12));
        let mut body = String::new();
        members.clear();
        for field in (0..pick(rng, &[0, 1, 1, 2, 2, 3, 4, 6]).max(is_union.into()))
            .map(|field: u32| format!("m{index}{field}"))
        {
            let (integer, bits) = pick(rng, &INTEGERS);
            body += &match rng.u32(0..100) {
                0..3 if !is_union => format!(" {integer} : {};", pick(rng, &[0, 3])),
                0..16 => format!(" {integer} {field} : {};", rng.u32(1..=bits)),
                roll => {
                    members.push(field.clone());
                    let suffix = [
                        (28, format!("[{}]", rng.u32(1..=5))),
                        (31, " __attribute__((aligned(8)))".to_owned()),
                    ];
                    let suffix =
                        suffix.into_iter().find(|own| roll < own.0).map(|own| own.1).unwrap_or_default();
                    format!(" {} {field}{suffix};", any_type(rng, &records, 25))
                }
            };
        }
        let base = if !is_union && !bases.is_empty() && chance(rng, 25) {
            format!(" : {}", pick(rng, &bases))
        } else {
            String::new()
        };
        let attribute = pick(
            rng,
            &[&[""; 10][..], &["__attribute__((packed)) ", "__attribute__((aligned(16))) "]].concat(),
        );
        let constructor =
            if chance(rng, 10) { format!(" __device__ {name}(int = 0);") } else { String::new() };
        let definition = format!(
            "{} {attribute}{name}{base} {{{body}{constructor} }};\n",
            if is_union { "union" } else { "struct" }
        );
        text += &if chance(rng, 8) {
            format!("#pragma pack(push, 2)\n{definition}#pragma pack(pop)\n")
        } else {
            definition
        };
        bases.extend((!is_union).then(|| name.clone()));
        records.push(name);
    }
    let record = records.last().cloned().unwrap_or_default();
    let list = |rng: &mut Rng, most| {
        (0..rng.u32(0..=most)).map(|n| format!(", {} p{n}", any_type(rng, &records, 55))).collect::<String>()
    };
    text += &format!("extern \"C\" __global__ void k{number}({record} first{}) {{}}\n", list(rng, 3));
    let result = any_type(rng, &records, 70);
    text += &format!(
        "extern \"C\" __device__ {result} d{number}({result} first{}) {{ return first; }}\n",
        list(rng, 7)
    );
    Case { number, text, record, members }
}

/// `#[repr]` structs, unions and enums. There are no functions.
pub fn rust(seed: u64, number: usize) -> Case {
    const PLAIN: [&str; 11] = [
        "u8",
        "i16",
        "f32",
        "u64",
        "bool",
        "u128",
        "*const f32",
        "Option<&'static u8>",
        "()",
        "[u16; 3]",
        "usize",
    ];
    let rng = &mut Rng::with_seed(seed << 32 | number as u64);
    let (mut text, mut earlier, mut members, mut record) =
        (String::new(), Vec::new(), Vec::new(), String::new());
    let count = rng.u32(1..=4);
    for index in 1..=count {
        record = format!("S{number}_{index}");
        let ty = |rng: &mut Rng| {
            if !earlier.is_empty() && chance(rng, 35) {
                pick(rng, &earlier)
            } else {
                pick(rng, &PLAIN).to_owned()
            }
        };
        members = (0..rng.u32(1..=5)).map(|field| format!("m{field}")).collect();
        let fields: String = members.iter().map(|member| format!(" {member}: {},", ty(rng))).collect();
        // A packed type cannot hold an aligned one, so only the last is aligned.
        let definition = match rng.u32(0..10) {
            0..2 if index < count => format!(
                "#[repr({})] enum {record} {{ A, B({}), C {{{fields} }} }}",
                pick(rng, &["u8", "C", "C, u16"]),
                ty(rng)
            ),
            2 if index < count => format!("#[repr(transparent)] struct {record}({});", ty(rng)),
            3 => format!("#[repr(C)] union {record} {{{fields} }}"),
            4 | 5 => {
                format!("#[repr(C, {})] struct {record} {{{fields} }}", pick(rng, &["packed", "packed(2)"]))
            }
            6 if index == count => format!("#[repr(C, align(32))] struct {record} {{{fields} }}"),
            _ => format!("#[repr(C)] struct {record} {{{fields} }}"),
        };
        text += &format!("#[derive(Clone, Copy)] {definition}\n");
        earlier.push(record.clone());
    }
    Case { number, text, record, members }
}
