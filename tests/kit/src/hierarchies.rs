//! Seeded random class hierarchies: virtual, empty and repeated bases, and what else moves their members.

use fastrand::Rng;

const CLASSES: usize = 6;
const MEMBERS: [&str; 8] =
    ["char", "char", "short", "int", "double", "_Atomic(int)", "_BitInt(24)", "alignas(16) char"];

/// Classes `H<number>_0` and so on, and their names. Each data member is called `m` and a number.
pub fn hierarchy(seed: u64, number: usize) -> (String, Vec<String>) {
    let mut rng = Rng::with_seed(seed.wrapping_mul(1_000_003).wrapping_add(number as u64));
    let names: Vec<String> = (0..CLASSES).map(|index| format!("H{number}_{index}")).collect();
    let mut text = String::new();
    for (index, name) in names.iter().enumerate() {
        let mut earlier = names[..index].to_vec();
        rng.shuffle(&mut earlier);
        earlier.truncate(rng.usize(..4));
        let bases: Vec<String> = earlier
            .iter()
            .map(|base| if rng.bool() { format!("virtual {base}") } else { base.clone() })
            .collect();
        let mut body = String::new();
        if rng.usize(..6) == 0 {
            body += &format!(" virtual void f{index}();");
        }
        if index > 0 && rng.usize(..8) == 0 {
            body += &format!(" {} inner{index};", names[rng.usize(..index)]);
        }
        for member in 0..rng.usize(..3) * rng.usize(..2) {
            body += &format!(" {} m{index}{member};", MEMBERS[rng.usize(..MEMBERS.len())]);
        }
        let colon = if bases.is_empty() { "" } else { " : " };
        let class = format!("struct {name}{colon}{} {{{body} }};\n", bases.join(", "));
        text += &if rng.usize(..12) == 0 {
            format!("#pragma pack(push, 2)\n{class}#pragma pack(pop)\n")
        } else {
            class
        };
    }
    (text, names)
}
