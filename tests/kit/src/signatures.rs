//! Seeded random LLVM IR signatures.

use fastrand::Rng;

/// Which kinds of parameter are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tier {
    /// What front ends emit.
    Everyday,
    /// The same, with aggregates passed `byval` or `byref`.
    Memory,
    /// Adds packed structs, odd integers and odd vectors.
    Exotic,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Everyday, Self::Memory, Self::Exotic];
}

/// Whose calling conventions the signatures use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vendor {
    /// Kernels and device functions, alternately.
    Nvidia,
    /// Kernels.
    Amd,
}

/// One function, as the IR that declares it.
#[derive(Clone, Debug)]
pub struct Signature {
    pub name: String,
    pub text: String,
}

impl Signature {
    /// Wraps a piece of IR whose first `@name(` is the function of interest.
    pub fn written(text: &str) -> Self {
        let name = text.split('@').skip(1).find_map(|rest| Some(rest.split_once('(')?.0));
        Self { name: name.expect("a signature has a name").to_owned(), text: format!("{}\n", text.trim()) }
    }
}

/// `count` declarations that release `llvm` can read. All releases up to 16 get the same ones, with typed
/// pointers and no `bfloat`, and so do all later ones.
pub fn random(seed: u64, count: usize, tier: Tier, vendor: Vendor, llvm: u32) -> Vec<Signature> {
    let mut drawer = Drawer { rng: Rng::with_seed(seed ^ ((tier as u64) << 48)), tier, vendor, llvm };
    let prefix = format!("{tier:?}").to_lowercase();
    (0..count)
        .map(|n| drawer.signature(format!("{prefix}{n}"), vendor == Vendor::Amd || n % 2 == 0))
        .collect()
}

/// Keeps a type's recorded accesses to about a line.
const MAX_LEAVES: usize = 14;

#[derive(Clone)]
struct Type {
    text: String,
    align: usize,
    leaves: usize,
    is_aggregate: bool,
}

fn leaf(text: String, align: usize) -> Type {
    Type { text, align, leaves: 1, is_aggregate: false }
}

struct Drawer {
    rng: Rng,
    tier: Tier,
    vendor: Vendor,
    llvm: u32,
}

impl Drawer {
    fn signature(&mut self, name: String, is_kernel: bool) -> Signature {
        let count = self.rng.usize(1..=6);
        let params: Vec<String> = (0..count).map(|n| format!("{} %a{n}", self.param())).collect();
        let vendor = self.vendor;
        let head = match vendor {
            Vendor::Amd => "amdgpu_kernel void".to_owned(),
            Vendor::Nvidia if is_kernel => "ptx_kernel void".to_owned(),
            Vendor::Nvidia if self.percent(15) => "void".to_owned(),
            Vendor::Nvidia => self.any(2, MAX_LEAVES).text,
        };
        Signature { text: format!("declare {head} @{name}({})\n", params.join(", ")), name }
    }

    fn param(&mut self) -> String {
        let in_memory = self.tier == Tier::Memory && self.percent(50);
        let ty = if in_memory { self.aggregate(2, MAX_LEAVES) } else { self.any(2, MAX_LEAVES) };
        if self.tier == Tier::Memory && ty.is_aggregate {
            let (attribute, space) = if self.vendor == Vendor::Amd { ("byref", 4) } else { ("byval", 0) };
            let names_type = self.is_modern() || self.vendor == Vendor::Amd;
            let pointee = if names_type { format!("({})", ty.text) } else { String::new() };
            let align = ty.align.max(self.pick(&[1, 1, 4, 8, 16]));
            format!("{} {attribute}{pointee} align {align}", self.pointer(&ty.text, space))
        } else if ["i1", "i8", "i16"].contains(&ty.text.as_str()) {
            ty.text + self.pick(&["", " zeroext", " signext"])
        } else {
            ty.text
        }
    }

    fn any(&mut self, depth: u32, leaves: usize) -> Type {
        if depth > 0 && leaves > 1 && self.percent(35) {
            return self.aggregate(depth, leaves);
        }
        match self.rng.u32(0..10) {
            0 | 1 => self.vector(),
            2 | 3 => {
                let space = self.pick(&[0, 1, 1, 3]);
                leaf(self.pointer("i8", space), 8)
            }
            _ => self.scalar(),
        }
    }

    fn aggregate(&mut self, depth: u32, leaves: usize) -> Type {
        if self.percent(30) {
            let count = self.rng.usize(1..=leaves.min(6));
            let element = self.any(depth - 1, leaves / count);
            let text = format!("[{count} x {}]", element.text);
            return Type { text, leaves: count * element.leaves, is_aggregate: true, ..element };
        }
        let mut fields: Vec<Type> = Vec::new();
        let mut left = leaves;
        for _ in 0..self.rng.usize(1..=6) {
            // Runs of one type are what the back ends merge.
            let field = match fields.last().cloned() {
                _ if left == 0 => break,
                Some(last) if last.leaves <= left && self.percent(45) => last,
                _ => self.any(depth - 1, left),
            };
            left -= field.leaves;
            fields.push(field);
        }
        let list = fields.iter().map(|field| field.text.as_str()).collect::<Vec<_>>().join(", ");
        let (text, align) = if self.tier == Tier::Exotic && self.percent(35) {
            (format!("<{{{list}}}>"), 1)
        } else {
            (format!("{{{list}}}"), fields.iter().map(|field| field.align).max().unwrap_or(1))
        };
        Type { text, align, leaves: leaves - left, is_aggregate: true }
    }

    fn scalar(&mut self) -> Type {
        let bits: usize = match self.rng.u32(0..100) {
            0..30 if self.tier == Tier::Exotic => self.pick(&[2, 7, 24, 40, 48, 65, 96, 256]),
            30..37 if self.tier != Tier::Memory => 1,
            37..44 => 128,
            _ => return self.lane(),
        };
        leaf(format!("i{bits}"), bits.div_ceil(8).next_power_of_two())
    }

    fn lane(&mut self) -> Type {
        let brain = if self.is_modern() { "bfloat" } else { "half" };
        let narrow = [("i8", 1), ("i16", 2), ("half", 2), (brain, 2)];
        let wide = [("i32", 4), ("i32", 4), ("float", 4), ("float", 4), ("i64", 8), ("double", 8)];
        let (name, size) = self.pick(&[&narrow[..], &wide].concat());
        leaf(name.to_owned(), size)
    }

    fn vector(&mut self) -> Type {
        let is_odd = self.tier == Tier::Exotic && self.percent(45);
        let count: usize = if is_odd { self.pick(&[1, 5, 6, 7]) } else { self.pick(&[2, 2, 3, 4, 4, 8, 16]) };
        let lane = self.lane();
        leaf(format!("<{count} x {}>", lane.text), (count * lane.align).next_power_of_two())
    }

    fn pointer(&self, pointee: &str, space: u32) -> String {
        let space = if space == 0 { String::new() } else { format!(" addrspace({space})") };
        if self.is_modern() { format!("ptr{space}") } else { format!("{pointee}{space}*") }
    }

    fn is_modern(&self) -> bool {
        self.llvm >= 17
    }

    fn percent(&mut self, chance: u32) -> bool {
        self.rng.u32(0..100) < chance
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(0..choices.len() as u32) as usize]
    }
}
