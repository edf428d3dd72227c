//! OpenCL's C++ binding. A `cl::Kernel` or a `cl::Program` is held as its handle.

use super::Cxx;
use super::calls::Call;
use super::rows::Rows;
use super::sending::Source;
use super::terms::{Held, Term};
use super::types::{Kind, Library, Ty};
use crate::host::engine::Value;
use crate::model::launch::TypingKind;
use crate::read::cxx::syntax::{Tokens, TypeOrExpr};

impl<'a> Cxx<'a> {
    fn call_binding_row(&mut self, path: &str, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        Rows::of_binding(path).find_map(|model| self.call_row(model, call))
    }

    pub(super) fn construct_binding(
        &mut self,
        ty: Ty,
        operands: &[Term<'a>],
        tokens: Tokens<'a>,
    ) -> Option<Value> {
        let call = |operands| Call { word: "", receiver: None, explicit: &[], operands, tokens };
        let is_flag = |term: &Term<'a>| self.types.bare(term.ty) == Ty::BOOL;
        match (self.types.library(ty)?, operands) {
            (Library::Kernel | Library::Functor, [_, name, ..])
                if !is_flag(name) && self.types.pointee(name.ty) != Some(Ty::INT) =>
            {
                let kernel = self.call_binding_row("Kernel::Kernel", &call(operands))?;
                Some(self.stored(&kernel))
            }
            (Library::Program, [first, ..]) if !self.is_handle(first.ty) => {
                let is_built =
                    operands.iter().any(|operand| matches!(operand.held, Held::Value(Value::Bool(true))));
                let has_context = !self.types.is_textual(first.ty) && operands.len() > 1;
                let is_binary =
                    operands.get(2).is_some_and(|third| self.types.library(third.ty) == Some(Library::List));
                let source = operands.get(usize::from(has_context) + usize::from(is_binary))?;
                let source = [source.with_value(self.source_lines(source))];
                let program = self.call_binding_row("Program::Program", &call(&source))?;
                let program = self.stored(&program);
                if is_built {
                    self.machine.build_program(&program, &Value::Null);
                }
                Some(program)
            }
            (Library::Kernel | Library::Functor | Library::Program, [handle, ..]) => {
                Some(self.scalar_value(handle))
            }
            (Library::Buffer, [_, second, _, ..]) => {
                let buffer = self.new_buffer(tokens);
                // `(context, flags, size, pointer)`, or a range with or without a context or a queue before it.
                let position = if self.types.pointee(second.ty).is_some() {
                    usize::from(operands.get(2).is_some_and(|third| self.types.pointee(third.ty).is_some()))
                } else {
                    3
                };
                if let Some(host) = operands.get(position) {
                    self.note_copy(&buffer, host, tokens);
                }
                Some(buffer)
            }
            (Library::Image, [_, _, _, ..]) => Some(self.new_memory(Source::Image)),
            _ => None,
        }
    }

    /// One text. Older releases have a list of pairs, each of a string and its length.
    fn source_lines(&mut self, source: &Term<'a>) -> Value {
        let value = self.text_value(source);
        let Value::Object(list) = value else { return value };
        let mut lines = Vec::new();
        let items = self.machine.items(list);
        for item in items.known {
            let line = self.place(Ty::UNKNOWN, super::terms::address(item.cell), source.written.tokens);
            let line = match self.stored(&line) {
                Value::Object(pair) if self.machine.kind(pair) == crate::host::engine::Kind::List => {
                    self.machine.element(pair, &Value::Integer(0))
                }
                Value::Object(_) => {
                    let first = self.tuple_element(&line, 0, source.written.tokens);
                    self.stored(&first)
                }
                text => text,
            };
            let line = self.machine.text_at(&line);
            lines.push(self.machine.either(item.guard, line, Value::text("")));
        }
        lines.extend(items.rest.map(|rest| self.machine.derive_anew(&rest)));
        self.machine.concatenate(&lines)
    }

    /// A method is the binding's by its name where the object's class is not known to be another.
    pub(super) fn call_binding_method(&mut self, object: &Term<'a>, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        let library = self.types.library(object.ty);
        match (library, call.word, call.operands) {
            (Some(Library::Kernel | Library::Program | Library::Buffer | Library::Image), "get", [])
            | (Some(Library::Functor), "getKernel", []) => {
                self.call_binding_object(object, call).or_else(|| Some(object.clone()))
            }
            (Some(Library::Program), "build" | "compile", operands) => {
                let options = operands.iter().find(|operand| {
                    self.types.is_textual(operand.ty)
                        || operand.ty == Ty::UNKNOWN && !matches!(operand.held, Held::Braces(_))
                });
                let (program, options) =
                    (self.stored(object), options.map_or(Value::Null, |options| self.text_value(options)));
                self.machine.build_program(&program, &options);
                Some(self.term(Ty::INT, Value::Integer(0), call.tokens))
            }
            (
                None | Some(Library::Other),
                "enqueueWriteBuffer" | "enqueueReadBuffer",
                [buffer, blocks, offset, size, host, ..],
            ) => {
                let operands = [object, buffer, blocks, offset, size, host].map(Term::clone);
                let word = if call.word == "enqueueReadBuffer" {
                    "clEnqueueReadBuffer"
                } else {
                    "clEnqueueWriteBuffer"
                };
                self.call_gpu_library(word, &Call { word, operands: &operands, ..*call })
            }
            (None | Some(Library::Kernel | Library::Other), word, _) => {
                let path = &Rows::binding_method(word)?.path;
                self.call_binding_row(path, call)
            }
            _ => None,
        }
    }

    /// `object()` gives the handle, and `functor(EnqueueArgs(..), ..)` launches.
    pub(super) fn call_binding_object(&mut self, object: &Term<'a>, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        let handle = match (self.types.library(object.ty)?, call.operands) {
            (Library::Kernel, []) => "cl_kernel",
            (Library::Program, []) => "cl_program",
            (Library::Buffer | Library::Image, []) => "cl_mem",
            (Library::Functor, [first, values @ ..]) => {
                let mut operands = vec![first.clone()];
                for (position, value) in values.iter().enumerate() {
                    let ty = self.types.referent(self.types.argument(object.ty, position));
                    let converted = self.initial_value(ty, value);
                    let written = super::terms::Written { typing: None, ..value.written };
                    let held = if matches!(value.held, Held::Several(_)) {
                        value.held.clone()
                    } else {
                        Held::Value(converted)
                    };
                    operands.push(Term { ty, held, written });
                }
                let call = Call { receiver: Some(object), operands: &operands, ..*call };
                return self.call_binding_row("KernelFunctor::operator()", &call);
            }
            _ => return None,
        };
        Some(Term { ty: self.types.intern(Kind::Library(handle, &[])), ..object.clone() })
    }

    /// The operand of `setArg<T>`.
    pub(super) fn converted_to(&mut self, ty: Ty, operand: &Term<'a>, written: TypeOrExpr<'a>) -> Term<'a> {
        let value = self.initial_value(ty, operand);
        let mut term = Term { ty: self.types.referent(ty), ..operand.with_value(value) };
        if let TypeOrExpr::Type(written) | TypeOrExpr::Either(written, _) = written {
            term.written.typing = Some((written.tokens, TypingKind::Cast));
        }
        term
    }
}
