//! Seeded random functions whose bodies read a known part of their parameters.

use fastrand::Rng;

/// A function `k<n>` in CUDA or HIP, with the structs that it takes.
pub struct Function {
    pub name: String,
    pub text: String,
    /// Every scalar or array of scalars in its parameters, as a path.
    pub leaves: Vec<String>,
    /// Those that its body reads. Where there are none, it has no body.
    pub used: Vec<String>,
}

#[derive(Clone)]
struct Type {
    name: String,
    /// Each starts with a dot. A scalar has one, which is empty.
    leaves: Vec<String>,
}

const SCALARS: [&str; 10] =
    ["char", "short", "int", "int", "float", "float", "double", "long long", "bool", "float *"];

fn index(rng: &mut Rng, count: usize) -> usize {
    // The same on every platform, which `usize` is not.
    rng.u32(0..count as u32) as usize
}

fn any_type(rng: &mut Rng, structs: &[Type], percent: u32) -> Type {
    if !structs.is_empty() && rng.u32(0..100) < percent {
        return structs[index(rng, structs.len())].clone();
    }
    Type { name: SCALARS[index(rng, SCALARS.len())].to_owned(), leaves: vec![String::new()] }
}

/// A kernel, or for one number in four a device function.
pub fn function(seed: u64, number: usize) -> Function {
    let rng = &mut Rng::with_seed(seed << 32 | number as u64);
    let mut text = String::new();
    let mut structs: Vec<Type> = Vec::new();
    for position in 0..rng.u32(1..=2) {
        let name = format!("S{number}_{position}");
        let attribute = ["", "", "", "", "", "__attribute__((packed)) ", "alignas(16) "][index(rng, 7)];
        let mut leaves = Vec::new();
        text += &format!("struct {attribute}{name} {{");
        for member in 0..rng.u32(1..=6) {
            let ty = any_type(rng, &structs, 15);
            let is_array = ty.leaves == [""] && rng.u32(0..4) == 0;
            let suffix = if is_array { format!("[{}]", rng.u32(2..=5)) } else { String::new() };
            text += &format!(" {} m{member}{suffix};", ty.name);
            let element = if is_array { "[1]" } else { "" };
            leaves.extend(ty.leaves.iter().map(|leaf| format!(".m{member}{element}{leaf}")));
        }
        text += " };\n";
        structs.push(Type { name, leaves });
    }

    let mut params = Vec::new();
    let mut leaves = Vec::new();
    for position in 0..rng.u32(1..=4) {
        let ty = any_type(rng, &structs, 55);
        params.push(format!("{} p{position}", ty.name));
        leaves.extend(ty.leaves.iter().map(|leaf| format!("p{position}{leaf}")));
    }
    let percent = [0, 30, 50, 80][index(rng, 4)];
    let used: Vec<String> = leaves.iter().filter(|_| rng.u32(0..100) < percent).cloned().collect();
    let body: String = used.iter().map(|leaf| format!(" keep({leaf});")).collect();
    let kind = if number % 4 == 3 { "__device__" } else { "__global__" };
    text += &format!("{kind} void k{number}({}) {{{body} }}\n", params.join(", "));
    Function { name: format!("k{number}"), text, leaves, used }
}
