//! What a launch sends for a value, or through a pointer.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Cxx;
use super::terms::{Held, Native, Pointee, PointerForm, Term, Written};
use super::types::{Kind, Library, Ty};
use crate::base::units::Size;
use crate::host::apis::Passing;
use crate::host::engine::{
    Address, Cause, Key, Machine, Operand, Piece, Sent, Sort, Symbol, Text, Value, Walk,
};
use crate::model::launch::{self, Api, Argument, Contents, Location, Transport, Typing};
use crate::read::cxx::syntax::Tokens;

/// Where memory comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Heap {
        size: Option<i128>,
    },
    /// By the calls that lead to its allocation.
    Buffer(u64),
    Image,
    Shared,
}

#[derive(Default)]
pub(super) struct Memory {
    pub sources: FxHashMap<Symbol, Source>,
    /// The host types that are copied to or from each buffer, with the unit that has them.
    contents: FxHashMap<u64, Vec<(Ty, super::index::UnitId, Location)>>,
}

impl<'a> Cxx<'a> {
    pub(super) fn new_buffer(&mut self, tokens: Tokens<'a>) -> Value {
        let span = tokens.span();
        let site = self.frame.chain.rotate_left(7) ^ (u64::from(span.file.0) << 32 | u64::from(span.start));
        self.new_memory(Source::Buffer(site))
    }

    pub(super) fn note_copy(&mut self, buffer: &Value, host: &Term<'a>, tokens: Tokens<'a>) {
        let buffer = self.unerased(buffer);
        let Some(Source::Buffer(site)) = self.source_of(&buffer) else { return };
        let pointer = self.initial_value(Ty::VOID_POINTER, host);
        let Value::Address(address) = pointer else { return };
        let Pointee { ty, form, .. } = self.pointees[address.pointee.0 as usize];
        let mut element = if ty == Ty::UNKNOWN {
            self.types.pointee(host.ty)
        } else if form == PointerForm::Taken {
            Some(ty)
        } else {
            self.types.pointee(ty)
        };
        while let Some(Kind::Array(inner, _)) = element.map(|element| self.types.kind(element)) {
            element = Some(inner);
        }
        let original = self.unerased(&pointer);
        let is_device = matches!(self.source_of(&original), Some(Source::Buffer(_)));
        let Some(element) = element
            .filter(|&element| !self.types.is_unknown(element) && !is_device && !self.is_byte(element))
        else {
            return;
        };
        let copy = (element, self.frame.env.unit, self.locate(tokens));
        let copies = self.memory.contents.entry(site).or_default();
        if !copies.contains(&copy) {
            copies.push(copy);
        }
    }

    /// Where all that a value may be comes from, but for null.
    fn source_of(&self, value: &Value) -> Option<Source> {
        let mut sources = value.possibilities().filter(|one| !one.is_null()).map(|one| match one {
            Value::Unknown(symbol) => self.memory.sources.get(symbol).copied(),
            _ => None,
        });
        let first = sources.next()??;
        sources.all(|other| other == Some(first)).then_some(first)
    }

    fn allocation(&mut self, site: u64) -> launch::Value {
        let mut contents = Vec::new();
        for (ty, unit, location) in self.memory.contents.get(&site).cloned().unwrap_or_default() {
            let mut env = self.frame.env.clone();
            env.unit = unit;
            contents.push(Contents { element: self.within(env, |walk| walk.shape_of(ty)), location });
        }
        launch::Value::Allocation { contents }
    }

    fn is_host_address(&mut self, value: &Value) -> bool {
        let may_be_registered = ["cudaHostRegister", "hipHostRegister", "cuMemHostRegister"]
            .iter()
            .any(|word| !self.survey.mentioning(word).is_empty());
        let is_host = |one: &Value| match one {
            // An object that is only pointed at is put in a temporary when its address is taken.
            Value::Address(address) => {
                let is_pointed_at = address.cell.key == Key::Variable(0)
                    && self.machine.peek(address.cell) != Some(&Value::Null);
                self.machine.is_fresh(address.cell.object) && !is_pointed_at
            }
            Value::Unknown(symbol) => matches!(self.memory.sources.get(symbol), Some(Source::Heap { .. })),
            _ => false,
        };
        !may_be_registered && value.possibilities().next().is_some() && value.possibilities().all(is_host)
    }

    /// One of OpenCL's objects, or a class that is nothing but one.
    fn opencl_object(&mut self, ty: Ty) -> Option<launch::Value> {
        match self.types.library(ty) {
            _ if self.is_named(ty, &["cl_mem"]) => Some(launch::Value::Buffer { element: None }),
            _ if self.is_named(ty, &["cl_sampler"]) => Some(launch::Value::Sampler),
            Some(Library::Buffer) => Some(launch::Value::Buffer { element: None }),
            Some(Library::Image) => Some(launch::Value::Image),
            Some(Library::Sampler) => Some(launch::Value::Sampler),
            Some(Library::LocalSpace) => Some(launch::Value::LocalMemory),
            _ => match (&self.fields_of(ty)[..], self.bases(ty)) {
                ([only], []) if self.types.class(only.ty).is_none() => self.opencl_object(only.ty),
                ([], [base]) if self.types.class(*base).is_none() => self.opencl_object(*base),
                _ => None,
            },
        }
    }

    /// A macro's tokens are not in the text where they stand, so no fix can edit them.
    pub(super) fn is_as_written(&self, tokens: Tokens<'a>) -> bool {
        let location = self.locate(tokens);
        let text = self.project.file(&location.file).and_then(|file| file.text.get(location.range()));
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        !tokens.0.is_empty() && text.is_some_and(|text| squeezed(text) == squeezed(&tokens.spell()))
    }

    fn argument(&mut self, written: &Written<'a>, value: launch::Value) -> Sent {
        let mut argument = Argument::new(self.locate(written.tokens), written.tokens.spell(), value);
        if let Some((tokens, kind)) = written.typing.filter(|(tokens, _)| self.is_as_written(*tokens)) {
            argument.typing = Some(Typing { location: self.locate(tokens), kind });
        }
        Sent { argument, time: written.time, lost: None }
    }

    fn lost(&mut self, written: &Written<'a>, why: Option<Symbol>) -> Sent {
        self.move_to(written.tokens);
        let lost = why.unwrap_or_else(|| self.machine.symbol(Cause::Expression, Sort::Any));
        Sent { lost: Some(lost), ..self.argument(written, launch::Value::Unknown) }
    }

    /// The bytes of a value of this type.
    pub(super) fn sent(&mut self, ty: Ty, value: &Value, written: &Written<'a>) -> Sent {
        if self.types.is_unknown(ty) {
            self.move_to(written.tokens);
            let why = if self.types.bare(ty) == Ty::OPEN {
                self.open_value(&written.tokens.spell())
            } else {
                value.clone()
            };
            return self.lost(written, why.first_unknown());
        }
        let value = &self.unerased(value);
        let object = self.opencl_object(ty);
        let is_pointer = matches!(self.types.kind(ty), Kind::Pointer(_));
        let sent = match (self.source_of(value), object) {
            (Some(Source::Image), _) => launch::Value::Image,
            (Some(Source::Buffer(site)), object)
                if object.is_some() || !is_pointer || self.types.is_void_pointer(ty) =>
            {
                self.allocation(site)
            }
            (_, Some(object)) => object,
            (Some(Source::Shared), _) => launch::Value::SvmAsBuffer,
            _ if is_pointer && self.is_host_address(value) => launch::Value::HostAddress,
            _ => {
                let shape = self.shape_sent(ty, written);
                let is_integer = self.scalar(ty).is_some_and(|scalar| !scalar.is_float());
                match value {
                    Value::Integer(value)
                        if is_integer
                            && (written.is_constant || (*value == 0 && self.machine.call_depth() == 1)) =>
                    {
                        launch::Value::Integer { shape, value: *value }
                    }
                    Value::Unknown(symbol) if is_integer && self.counts.contains(symbol) => {
                        launch::Value::Count(shape)
                    }
                    // No address is known before the program runs.
                    Value::Integer(1..) if is_integer && self.machine.call_depth() == 1 => {
                        launch::Value::Count(shape)
                    }
                    _ => launch::Value::Typed(shape),
                }
            }
        };
        let is_narrow = matches!(sent, launch::Value::Allocation { .. })
            && self.scalar(ty).is_some_and(|scalar| scalar.bytes != 8);
        let sent = if is_narrow { launch::Value::Typed(self.shape_sent(ty, written)) } else { sent };
        self.argument(written, sent)
    }

    /// `given` is the operand in which the pointer was found.
    pub(super) fn sent_through(
        &mut self,
        pointer: &Value,
        given: &Term<'a>,
        transport: Transport,
        stated: Option<Size>,
    ) -> Sent {
        let Value::Address(Address { cell, pointee }) = *pointer else {
            return match pointer.is_null() {
                true => self.argument(&given.written, launch::Value::Null),
                false => self.lost(&given.written, pointer.first_unknown()),
            };
        };
        let Pointee { ty, mut written, form } = self.pointees[pointee.0 as usize];
        if written.tokens.0.is_empty() {
            written.tokens = given.written.tokens;
        }
        let held = self.machine.read_element(cell);
        if let Some(copied) = self.copied_argument(&held)
            && form != PointerForm::Erased
        {
            return copied;
        }
        let (element, held) = match (form, self.types.pointee(ty)) {
            (PointerForm::Taken, _) => (ty, held),
            (_, None) => return self.argument(&written, launch::Value::DeviceAddress),
            (PointerForm::Erased, Some(element)) => {
                written.typing = None;
                if transport == Transport::PointerArray
                    && !matches!(held, Value::Object(_))
                    && !self.is_named(element, &["CUdeviceptr"])
                {
                    let shape = self.shape_sent(element, &written);
                    return self.argument(&written, launch::Value::Pointee(shape));
                }
                (element, self.machine.derive_anew(&held))
            }
            (_, Some(element)) => (element, held),
        };
        let is_among_others = form != PointerForm::Taken || written.is_element;
        if is_among_others && self.is_byte(element) && stated != Some(Size::from_bytes(1)) {
            return self.lost(&written, None);
        }
        match transport {
            Transport::OpenCl if self.opencl_object(element).is_none() => {
                match (self.size_of(element), stated) {
                    (Some(_), None) => return self.lost(&written, None),
                    // `sizeof(cl_float4), floats` takes four of them.
                    (Some(each), Some(stated)) if is_among_others && each != stated => {
                        if each.bytes() == 0
                            || stated.bytes() % each.bytes() != 0
                            || form == PointerForm::Erased
                        {
                            return self.lost(&written, None);
                        }
                        let several = self
                            .types
                            .intern(Kind::Array(element, Some((stated.bytes() / each.bytes()) as i64)));
                        return self.sent(several, &Value::Null, &written);
                    }
                    _ => {}
                }
            }
            Transport::OpenCl => {}
            _ if form == PointerForm::Decayed => return self.sent(ty, &Value::Null, &written),
            _ if is_among_others
                && !self.frame.is_copying
                && cell.key == Key::Index(0)
                && self.scalar(element).is_some_and(|scalar| scalar.is_float()) =>
            {
                return self.lost(&written, None);
            }
            _ => {}
        }
        self.sent(element, &held, &written)
    }

    /// What `memcpy` left in a cell.
    fn copied_argument(&mut self, held: &Value) -> Option<Sent> {
        let mut copies = held
            .possibilities()
            .filter_map(|one| if let Value::Sent(sent) = one { Some(sent) } else { None });
        let mut first = Sent::clone(copies.next()?);
        let others: Vec<launch::Value> = copies.map(|other| other.argument.value.clone()).collect();
        if !others.is_empty() {
            first.argument.value = launch::Value::OneOf([&[first.argument.value], &others[..]].concat());
        }
        Some(first)
    }

    fn element_shape(&mut self, pointer: Ty) -> Option<Arc<crate::model::shape::Shape>> {
        let element = self.element_type(pointer);
        Some(self.shape_of(element)).filter(|shape| shape.size().is_some())
    }

    /// The name of a kernel that is given by its address, as the file could spell it anywhere.
    fn kernel_name(&mut self, native: &Native<'a>) -> Option<Value> {
        let Native::Functions { functions, arguments, .. } = native else { return None };
        let function = &self.index[*functions.first()?];
        let mut names: Vec<&str> =
            self.index.scopes_around(function.site.scope).map(|scope| self.index[scope].name).collect();
        names.retain(|name| !name.is_empty());
        names.reverse();
        names.push(function.name);
        let mut pieces = vec![Value::text(&names.join("::"))];
        for (position, &argument) in arguments.iter().enumerate() {
            pieces.push(Value::text(if position == 0 { "<" } else { ", " }));
            pieces.push(match self.spell(argument, true) {
                Some(spelled) => Value::text(&spelled),
                None if argument == Ty::OPEN => self.open_value("the template's arguments"),
                None => {
                    Value::Text(Text::of([Piece::Hole(self.machine.symbol(Cause::Expression, Sort::Any))]))
                }
            });
        }
        pieces.extend((!arguments.is_empty()).then(|| Value::text(">")));
        Some(self.machine.concatenate(&pieces))
    }
}

impl Walk for Cxx<'_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.machine
    }

    fn pointee(
        &mut self,
        pointer: &Value,
        operand: &Operand,
        transport: Transport,
        stated: Option<Size>,
    ) -> Sent {
        let given = self.operands[operand.tag.0 as usize].clone();
        self.sent_through(pointer, &given, transport, stated)
    }

    fn by_value(&mut self, operand: &Operand, api: Api, passing: Passing) -> Value {
        let Term { ty, held, written } = self.operands[operand.tag.0 as usize].clone();
        if let Held::Several(why) = held {
            return why;
        }
        let pointee =
            if matches!(self.types.kind(ty), Kind::Pointer(_)) { self.types.pointee(ty) } else { None };
        let value = match pointee {
            // Only a device with fine-grained system SVM takes ordinary memory, and a program has to ask for that.
            _ if passing == Passing::Shared
                && self.is_host_address(&operand.value)
                && self.survey.mentioning("CL_DEVICE_SVM_FINE_GRAIN_SYSTEM").is_empty() =>
            {
                launch::Value::HostAddress
            }
            _ if passing == Passing::Shared => launch::Value::Svm { element: self.element_shape(ty) },
            // `cl.hpp` sends it as a buffer, and `opencl.hpp` as shared virtual memory.
            _ if api == Api::OpenCl && self.is_named(ty, &["cl_mem"]) && self.rows.own.is_empty() => {
                launch::Value::OneOf(vec![
                    launch::Value::Buffer { element: None },
                    launch::Value::Wrapper { type_name: "cl_mem".to_owned() },
                ])
            }
            Some(pointee) if api == Api::OpenCl && self.opencl_object(ty).is_none() => {
                match self.opencl_object(pointee) {
                    Some(_) => launch::Value::Wrapper { type_name: self.shape_of(ty).name.clone() },
                    None => launch::Value::Svm { element: self.element_shape(ty) },
                }
            }
            // A class that cannot be copied byte by byte is turned into its memory by the wrapper that takes it.
            _ if !self.rows.own.is_empty() && self.types.class(ty).is_some() && !self.is_plain_data(ty) => {
                launch::Value::Buffer { element: None }
            }
            _ if ty == Ty::NULL || self.is_named(ty, &["vector"]) => return self.lost(&written, None).into(),
            _ => {
                let mut sent = self.sent(ty, &operand.value, &written);
                if matches!(sent.argument.value, launch::Value::LocalMemory) {
                    sent.argument.stated_size = operand
                        .value
                        .as_integer()
                        .and_then(|bytes| u64::try_from(bytes).ok())
                        .map(Size::from_bytes);
                }
                return sent.into();
            }
        };
        self.argument(&written, value).into()
    }

    fn as_handle(&mut self, value: &Value, api: Api) -> Value {
        let value = self.unerased(value);
        let mut alternatives = self.machine.alternatives(&value);
        for one in &mut alternatives {
            let Value::Native(tag) = one.value else { continue };
            if let Some(name) = self.kernel_name(&self.natives[tag.0 as usize].clone()) {
                one.value =
                    self.machine.kernel_by_address(api, &name, &self.units[self.frame.env.unit].file.name);
            }
        }
        self.machine.choose(alternatives)
    }
}
