//! What a launch is meant to send, and what it sends after at most one slip.
//!
//! A slip may be harmless; only running the launch tells. But no slip may arrive right by luck, so none narrows an
//! integer unless its value is negative: the zeros that happen to lie after it would hide the fault.

use fastrand::Rng;

use super::Library;
use super::scalar::{Class, DOUBLE, FLOAT, INT, LONG, SCALARS, Scalar, UINT};
use crate::sources::{chance, pick};

#[derive(Clone, Copy)]
pub(super) struct Number {
    pub name: &'static str,
    pub scalar: Scalar,
    pub value: i32,
}

#[derive(Clone)]
pub(super) enum Data {
    Number(Number),
    Vector(Vec<Number>),
    Struct {
        members: Vec<Number>,
        is_packed: bool,
    },
    /// Of two elements. The first is zero.
    Buffer(Number),
    Local,
    /// Of one pixel, whose first channel has this value.
    Image(i32),
}

/// A way of handing a value over, other than the usual one.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Quirk {
    /// A number with its language's default type.
    Bare,
    /// The call states the parameter's size, whatever the variable's is.
    ParameterSize,
    /// A NumPy type where a ctypes type belongs.
    NumPyType,
    /// A plain array for a vector.
    Array,
    Null,
    HostMemory,
    Svm,
    SvmAsBuffer,
    NoAddressOf,
    /// One `&` too many, or an object that holds the handle.
    Wrapper,
    /// The handle that an object holds.
    Handle,
    /// The number of elements, for the buffer.
    Count,
    /// Local memory of no size.
    Empty,
}

#[derive(Clone)]
pub(super) struct Value {
    pub name: &'static str,
    pub data: Data,
    pub quirk: Option<Quirk>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Slip {
    None,
    Retyped,
    /// An integer zero for a floating one.
    Zero,
    Dropped,
    Added,
    Swapped,
    OtherLanes,
    MemberDropped,
    MemberAdded,
    MembersSwapped,
    Packed,
    BufferForOther,
    Quirk(Quirk),
}

pub(super) struct Plan {
    pub number: usize,
    pub params: Vec<Value>,
    pub arguments: Vec<Value>,
    pub slip: Slip,
}

const NAMES: [&str; 8] = ["gain", "width", "offset", "limit", "source", "weights", "scale", "steps"];
const MEMBERS: [&str; 5] = ["rate", "depth", "bias", "rows", "seed"];

impl Data {
    /// Of a value that is passed by value, as C lays it out.
    pub fn size(&self) -> Option<usize> {
        match self {
            Self::Number(number) => Some(number.scalar.bytes),
            Self::Vector(lanes) => Some(lanes.len().next_power_of_two() * lanes[0].scalar.bytes),
            Self::Struct { members, is_packed } => {
                let align = |member: &Number| if *is_packed { 1 } else { member.scalar.bytes };
                let end = members
                    .iter()
                    .fold(0, |end: usize, member| end.next_multiple_of(align(member)) + member.scalar.bytes);
                Some(end.next_multiple_of(members.iter().map(align).max()?))
            }
            Self::Buffer(_) | Self::Local | Self::Image(_) => None,
        }
    }

    pub fn numbers(&self) -> &[Number] {
        match self {
            Self::Number(number) | Self::Buffer(number) => std::slice::from_ref(number),
            Self::Vector(numbers) | Self::Struct { members: numbers, .. } => numbers,
            Self::Local | Self::Image(_) => &[],
        }
    }

    fn numbers_mut(&mut self) -> &mut [Number] {
        match self {
            Self::Number(number) | Self::Buffer(number) => std::slice::from_mut(number),
            Self::Vector(numbers) | Self::Struct { members: numbers, .. } => numbers,
            Self::Local | Self::Image(_) => &mut [],
        }
    }

    /// Its numbers' literals, with commas.
    pub fn literals(&self) -> String {
        let literals: Vec<String> =
            self.numbers().iter().map(|number| number.scalar.literal(number.value)).collect();
        literals.join(", ")
    }
}

struct Drawer<'a> {
    rng: &'a mut Rng,
    library: Library,
    /// No two numbers of a launch are equal, and all fit a `char`.
    last_value: i32,
}

pub(super) fn draw(rng: &mut Rng, library: Library, number: usize) -> Plan {
    let mut drawer = Drawer { rng, library, last_value: 2 };
    let first_name = drawer.below(3);
    let count = 1 + drawer.below(4);
    let params: Vec<Value> = NAMES[first_name..][..count].iter().map(|name| drawer.value(name)).collect();
    let plan = || Plan { number, params: params.clone(), arguments: params.clone(), slip: Slip::None };
    if chance(drawer.rng, 25) {
        return plan();
    }
    // Not every slip applies to every launch.
    loop {
        let mut slipped = plan();
        if let Some(slip) = drawer.slip(&mut slipped) {
            return Plan { slip, ..slipped };
        }
    }
}

impl Drawer<'_> {
    /// By `u32`, so that wasm draws the same.
    fn below(&mut self, end: usize) -> usize {
        self.rng.u32(0..end as u32) as usize
    }

    fn number(&mut self, name: &'static str, scalars: &[Scalar]) -> Number {
        self.last_value += 1;
        Number { name, scalar: pick(self.rng, scalars), value: self.last_value }
    }

    fn value(&mut self, name: &'static str) -> Value {
        let is_opencl = self.library.is_opencl();
        let data = match self.below(20) {
            0..5 => Data::Buffer(self.number(name, &[FLOAT, FLOAT, DOUBLE, INT, UINT])),
            5..8 => {
                let count = 2 + self.below(3);
                let members = MEMBERS[..count].iter().map(|name| self.number(name, &SCALARS)).collect();
                Data::Struct { members, is_packed: false }
            }
            8..10 if is_opencl => {
                let scalar = pick(self.rng, &[FLOAT, FLOAT, INT, DOUBLE]);
                let count = 2 + self.below(3);
                Data::Vector(
                    ["x", "y", "z", "w"][..count].iter().map(|name| self.number(name, &[scalar])).collect(),
                )
            }
            10 if is_opencl => Data::Local,
            11 if self.library.has_images() => Data::Image(self.number(name, &[FLOAT]).value),
            _ => Data::Number(self.number(name, &SCALARS)),
        };
        Value { name, data, quirk: None }
    }

    fn slip(&mut self, plan: &mut Plan) -> Option<Slip> {
        let index = self.below(plan.params.len());
        let other = self.below(plan.params.len());
        let roll = self.below(40);
        let [read, sent] = [&mut plan.params[index].data, &mut plan.arguments[index].data];
        Some(match (roll, &mut *sent) {
            (0..12, _) => self.retype(read, sent)?,
            (12, Data::Number(number)) if number.scalar.class == Class::Float => {
                *number =
                    Number { scalar: if number.scalar == FLOAT { INT } else { LONG }, value: 0, ..*number };
                read.numbers_mut()[0].value = 0;
                Slip::Zero
            }
            (13, _) => {
                plan.arguments.remove(index);
                Slip::Dropped
            }
            (14, _) => {
                let extra = self.value(NAMES[7]);
                plan.arguments.insert(if chance(self.rng, 50) { index } else { plan.params.len() }, extra);
                Slip::Added
            }
            (15..17, _) if index != other => {
                plan.arguments.swap(index, other);
                Slip::Swapped
            }
            // Three lanes for four would be no slip in the types, since hosts store three as four.
            (17..22, Data::Vector(lanes)) => {
                let count = if lanes.len() == 4 { 2 } else { 4 };
                lanes.resize(count, Number { value: 1, ..lanes[0] });
                Slip::OtherLanes
            }
            (17..19, Data::Struct { members, .. }) => {
                members.remove(self.below(members.len()));
                Slip::MemberDropped
            }
            (19..22, Data::Struct { members, .. }) => {
                let position = self.below(members.len() + 1);
                members.insert(position, self.number(MEMBERS[4], &SCALARS));
                Slip::MemberAdded
            }
            (22..24, Data::Struct { members, .. }) => {
                members.swap(0, 1);
                Slip::MembersSwapped
            }
            (24..27, Data::Struct { is_packed, .. }) => {
                *is_packed = true;
                Slip::Packed
            }
            (22..27, Data::Local | Data::Image(_)) | (22, Data::Number(_)) => {
                *sent = Data::Buffer(self.number("", &[FLOAT]));
                Slip::BufferForOther
            }
            (27.., _) => {
                let quirks = self.library.quirks(sent);
                let quirk = *quirks.get(self.below(quirks.len().max(1)))?;
                if quirk == Quirk::ParameterSize || (quirk == Quirk::Bare && chance(self.rng, 40)) {
                    self.retype(read, sent)?;
                }
                plan.arguments[index].quirk = Some(quirk);
                Slip::Quirk(quirk)
            }
            _ => return None,
        })
    }

    fn retype(&mut self, read: &mut Data, sent: &mut Data) -> Option<Slip> {
        let count = sent.numbers().len();
        let changed = match sent {
            Data::Local | Data::Image(_) => return None,
            // The packers of CUDA's libraries never see a buffer's elements.
            Data::Buffer(_) if !self.library.is_opencl() => return None,
            Data::Vector(_) => 0..count,
            _ => {
                let index = self.below(count);
                index..index + 1
            }
        };
        let old = sent.numbers()[changed.start].scalar;
        let new = pick(
            self.rng,
            if matches!(sent, Data::Vector(_)) { &[FLOAT, INT, UINT, DOUBLE] } else { &SCALARS },
        );
        let are_integers = old.class != Class::Float && new.class != Class::Float;
        let is_narrowed = are_integers && new.bytes < old.bytes;
        if new == old || (is_narrowed && (old.class, new.class) != (Class::Signed, Class::Signed)) {
            return None;
        }
        for index in changed {
            sent.numbers_mut()[index].scalar = new;
            if is_narrowed {
                read.numbers_mut()[index].value *= -1;
                sent.numbers_mut()[index].value *= -1;
            }
        }
        Some(Slip::Retyped)
    }
}

impl Plan {
    /// The name of a struct, on either side.
    pub fn struct_name(&self, value: &Value) -> String {
        format!("{}{}{}", value.name[..1].to_uppercase(), &value.name[1..], self.number)
    }

    /// Whether values may be written in the call. Two of one type that have changed places show only by their names.
    pub fn may_inline(&self) -> bool {
        self.slip != Slip::Swapped
    }

    /// The buffer whose elements were retyped, if on either side they are bytes or unsigned.
    pub fn raw_buffer(&self) -> Option<&'static str> {
        let is_raw = |scalar: Scalar| scalar.bytes == 1 || scalar.class == Class::Unsigned;
        self.params.iter().zip(&self.arguments).find_map(|(param, argument)| {
            match (&param.data, &argument.data) {
                (Data::Buffer(read), Data::Buffer(sent))
                    if self.slip == Slip::Retyped && read.scalar != sent.scalar =>
                {
                    (is_raw(read.scalar) || is_raw(sent.scalar)).then_some(param.name)
                }
                _ => None,
            }
        })
    }

    /// Whether a value is sent at another size than its parameter's.
    pub fn has_other_size(&self) -> bool {
        self.params.iter().zip(&self.arguments).any(|(param, argument)| {
            let sent = match (argument.quirk, &argument.data) {
                (Some(Quirk::ParameterSize), _) => param.data.size(),
                (Some(Quirk::Bare), Data::Number(number)) => {
                    Some(if number.scalar.class == Class::Float { 8 } else { 4 })
                }
                (Some(Quirk::Array), Data::Vector(lanes)) => Some(lanes.len() * lanes[0].scalar.bytes),
                _ => argument.data.size(),
            };
            param.data.size().zip(sent).is_some_and(|(read, sent)| read != sent)
        })
    }
}
