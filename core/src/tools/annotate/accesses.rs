//! Holds one read against a function's parameters: what it reads, or all that it may read.

use std::ops::Range;

use super::model::{AccessKind, CodeAccess, RegisterContent};
use super::names::{self, Named, Owner, Part};
use crate::base::limits;
use crate::base::units::first_few;
use crate::code::{Form, LaunchRead};
use crate::model::body::{Address, Base, Precision, Read};
use crate::read::compiled::EntryRegisters;
use crate::report::Function;

const SGPR_BYTES: u64 = 4;
/// The comment on a load of more registers than this says which gets what.
const REGISTERS_IN_PLAIN_ORDER: usize = 2;

pub(super) struct Namer<'a> {
    /// None where nothing describes the parameters.
    pub layout: Option<&'a Function>,
    pub is_device: bool,
    pub form: Form,
}

pub(super) fn of_launch(read: &LaunchRead, line: u32) -> CodeAccess {
    CodeAccess {
        size: Some(read.size),
        reads: read.names.iter().map(|&name| name.to_owned()).collect(),
        comment: read.names.join(", "),
        ..CodeAccess::new(line, AccessKind::Launch)
    }
}

impl CodeAccess {
    fn new(line: u32, kind: AccessKind) -> Self {
        Self {
            line,
            kind,
            offset: None,
            size: None,
            reads: Vec::new(),
            likely: None,
            registers: Vec::new(),
            comment: String::new(),
            parts: Vec::new(),
        }
    }
}

impl Namer<'_> {
    pub fn access(&self, read: &Read, line: u32) -> CodeAccess {
        let read = &Read { address: self.in_block_if_hidden(read.address), ..read.clone() };
        let mut access = match read.bytes().filter(|bytes| bytes.end <= limits::OBJECT_BYTES) {
            Some(bytes) => self.placed(read, &bytes, line),
            None => self.open(read, line),
        };
        access.size = read.size;
        access
    }

    fn in_block_if_hidden(&self, address: Address) -> Address {
        match self.layout.and_then(Function::explicit_end) {
            // LLVM: `AMDGPUSubtarget::getAlignmentForImplicitArgPtr`.
            Some(end) if address.base == Base::Hidden && !self.is_device => {
                Address { base: Base::Block, ..address.plus(end.next_multiple_of(8) as i64) }
            }
            _ => address,
        }
    }

    fn parts(&self, base: Base, bytes: &Range<u64>) -> Vec<Part> {
        match (self.layout, base) {
            (Some(function), Base::Block) => names::parts_of_block(function, bytes),
            (Some(function), Base::Param(index)) if index < function.params.len() => {
                vec![Part { owner: Owner::Param(index), bytes: bytes.clone() }]
            }
            _ => Vec::new(),
        }
    }

    fn fields(&self, parts: &[Part]) -> Vec<Named> {
        self.layout
            .iter()
            .flat_map(|function| parts.iter().flat_map(|part| names::fields(function, part)))
            .collect()
    }

    fn placed(&self, read: &Read, bytes: &Range<u64>, line: u32) -> CodeAccess {
        let base = read.address.base;
        let parts = self.parts(base, bytes);
        let fields = self.fields(&parts);
        let mut access = CodeAccess::new(line, AccessKind::Exact);
        access.offset = match base {
            Base::Block => Some(bytes.start),
            Base::Param(index) => {
                self.layout.and_then(|function| Some(function.params.get(index)?.offset? + bytes.start))
            }
            Base::Hidden | Base::Frame => None,
        };
        access.reads = paths(&fields);
        access.comment = if fields.is_empty() && !self.is_described(base, bytes) {
            let whose = match base {
                Base::Param(index) => format!("arg{index}"),
                Base::Hidden => "the hidden arguments".to_owned(),
                Base::Block | Base::Frame => "the arguments".to_owned(),
            };
            format!("bytes {} to {} of {whose}", bytes.start, bytes.end.saturating_sub(1))
        } else {
            names::phrase(&fields)
        };
        if read.registers.len() > 1 && !fields.is_empty() {
            self.name_registers(read, bytes, &mut access);
        }
        if read.address.precision == Precision::Possible {
            access.kind = AccessKind::Possible;
            access.offset = None;
            access.comment = format!("on some paths, {}", access.comment);
        }
        CodeAccess { parts, ..access }
    }

    /// Whether it is known what lies there, so that bytes with no name are padding.
    fn is_described(&self, base: Base, bytes: &Range<u64>) -> bool {
        self.layout.is_some_and(|function| match base {
            Base::Block => function.size.is_some_and(|size| bytes.start < size),
            Base::Param(index) => index < function.params.len(),
            Base::Hidden | Base::Frame => false,
        })
    }

    fn name_registers(&self, read: &Read, bytes: &Range<u64>, access: &mut CodeAccess) {
        let share = (bytes.end - bytes.start) / read.registers.len() as u64;
        let bytes_of = |registers: Range<usize>| {
            bytes.start + registers.start as u64 * share..bytes.start + registers.end as u64 * share
        };
        let fields_of = |registers| self.fields(&self.parts(read.address.base, &bytes_of(registers)));
        for (index, register) in read.registers.iter().enumerate() {
            access.registers.push(RegisterContent {
                register: register.clone(),
                reads: paths(&fields_of(index..index + 1)),
            });
        }
        // PTX lists a load's registers itself.
        if read.registers.len() <= REGISTERS_IN_PLAIN_ORDER || self.form == Form::Ptx {
            return;
        }
        let mut entries = Vec::new();
        let mut first = 0;
        for run in access.registers.chunk_by(|left, right| left.reads == right.reads) {
            let fields = fields_of(first..first + run.len());
            first += run.len();
            entries.push(format!("{} = {}", register_run(run), names::phrase(&fields)));
        }
        if entries.len() > 1 {
            access.comment = entries.join("; ");
        }
    }

    /// For an index or an escape, which leave the bytes open.
    fn open(&self, read: &Read, line: u32) -> CodeAccess {
        let is_escape = read.size.is_none();
        let mut access =
            CodeAccess::new(line, if is_escape { AccessKind::Escape } else { AccessKind::Indexed });
        let mut listed = "any argument".to_owned();
        if let Some(function) = self.layout {
            let owners = reachable(function, read.address, is_escape);
            access.reads = owners.iter().map(|&owner| names::name_of(function, owner).to_owned()).collect();
            access.parts = owners.iter().map(|&owner| names::whole(function, owner)).collect();
            if !is_escape {
                access.likely = likely_array(function, read.address);
            }
            if owners.iter().all(|owner| matches!(owner, Owner::Hidden(_))) {
                listed = "the hidden arguments".to_owned();
            } else if owners.len() == 1 || owners.len() < function.params.len() {
                listed = short_list(&access.reads);
            }
        } else if let Base::Param(index) = read.address.base {
            listed = format!("arg{index}");
        }
        access.comment = match &access.likely {
            _ if is_escape => format!("an address escapes: may read {listed}"),
            Some(array) => format!("likely {}[?]; the index may reach all of {listed}", names::label(array)),
            None => format!("at an index: may read {listed}"),
        };
        access
    }

    /// What each preloaded SGPR holds, and all of it as parts.
    pub fn preloaded(&self, entry: EntryRegisters) -> (Vec<RegisterContent>, Vec<Part>) {
        let mut registers = Vec::new();
        let mut all = Vec::new();
        for dword in 0..entry.preload_length {
            let start = u64::from(entry.preload_offset + dword) * SGPR_BYTES;
            let parts = self.parts(Base::Block, &(start..start + SGPR_BYTES));
            let register = format!("s{}", entry.preload_sgpr + dword);
            registers.push(RegisterContent { register, reads: paths(&self.fields(&parts)) });
            all.extend(parts);
        }
        (registers, all)
    }
}

fn paths(fields: &[Named]) -> Vec<String> {
    fields.iter().map(|field| field.path.clone()).collect()
}

/// `s4`, `s[4:5]` or `R4:R5`.
pub(super) fn register_run(run: &[RegisterContent]) -> String {
    let (first, last) = (&run[0].register, &run[run.len() - 1].register);
    match first.split_at(1) {
        _ if run.len() == 1 => first.clone(),
        (file @ ("s" | "v"), number) => format!("{file}[{number}:{}]", &last[1..]),
        _ => format!("{first}:{last}"),
    }
}

fn short_list(paths: &[String]) -> String {
    first_few(paths.iter().map(|path| names::label(path)), limits::shown::COMMENT_ARGUMENTS)
}

/// The argument that the constant part of an address points into, and where.
fn pointed_at(function: &Function, address: Address) -> Option<Part> {
    let offset = u64::try_from(address.offset).ok().filter(|&offset| offset < limits::OBJECT_BYTES)?;
    match address.base {
        Base::Param(index) if index < function.params.len() => {
            Some(Part { owner: Owner::Param(index), bytes: offset..offset + 1 })
        }
        Base::Block => names::parts_of_block(function, &(offset..offset + 1)).pop(),
        _ => None,
    }
}

fn likely_array(function: &Function, address: Address) -> Option<String> {
    let Part { owner: Owner::Param(index), bytes } = pointed_at(function, address)? else { return None };
    names::array_at(&function.params[index], bytes.start)
}

/// The arguments that can be read from an address, whatever is added to it.
///
/// A parameter's address reaches only that parameter. In machine code all addresses come from the block's, and a
/// compiler folds a part of the index into the constant, so `a[i - 20]` can start in a neighbour. But only an
/// aggregate can be indexed, and an address that is known exactly belongs to the aggregate that it points into.
fn reachable(function: &Function, address: Address, is_escape: bool) -> Vec<Owner> {
    let params = || (0..function.params.len()).map(Owner::Param);
    let hidden = || {
        names::arguments(function).map(|(owner, _)| owner).filter(|owner| matches!(owner, Owner::Hidden(_)))
    };
    let is_aggregate = |owner: &Owner| matches!(owner, Owner::Param(index) if names::may_be_aggregate(&function.params[*index]));
    match address.base {
        Base::Param(index) => return params().filter(|owner| *owner == Owner::Param(index)).collect(),
        Base::Hidden | Base::Frame => return hidden().collect(),
        Base::Block => {}
    }
    let pointed = pointed_at(function, address).map(|part| part.owner);
    let is_past_params = function.explicit_end().is_some_and(|end| address.offset >= end as i64);
    let is_known = address.precision != Precision::Indexed;
    if is_escape && is_known && is_past_params {
        hidden().collect()
    } else if is_escape && is_known && address.offset > 0 && pointed.as_ref().is_some_and(is_aggregate) {
        pointed.into_iter().collect()
    } else if is_escape || !params().any(|owner| is_aggregate(&owner)) {
        params().chain(hidden()).collect()
    } else {
        let indexable = params().filter(|owner| is_aggregate(owner) || Some(*owner) == pointed);
        if is_past_params { indexable.chain(hidden()).collect() } else { indexable.collect() }
    }
}
