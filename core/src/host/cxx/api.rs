//! Calls of the GPU libraries' C functions, and of the wrappers that a project declares.

use super::Cxx;
use super::calls::Call;
use super::rows;
use super::sending::Source;
use super::terms::{Held, Term};
use super::types::Ty;
use crate::host::apis::Stage;
use crate::host::apis::{Carrier, Destination, Effect, Model, Passing, Slot};
use crate::host::engine::{ApiCall, Cause, Cell, Key, Operand, Sort, Tag, Value, apply};
use crate::model::launch::Location;
use crate::model::source::Doubt;

impl<'a> Cxx<'a> {
    /// A call by a name that a row has. A function that the project defines is a row only by the row's very name.
    pub(super) fn call_row_named(&mut self, call: &Call<'_, 'a>, is_defined: bool) -> Option<Term<'a>> {
        if let Some(result) = self.call_own_row(call) {
            return Some(result);
        }
        let model = if is_defined { self.rows.named(call.word) } else { self.rows.named_after(call.word) }?;
        self.call_row(model, call)
    }

    pub(super) fn call_own_row(&mut self, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        let word = if call.word == "()" { "operator()" } else { call.word };
        for model in self.rows.own.iter().filter(|model| model.word() == word) {
            let is_meant = match (rows::class_of(model), call.receiver) {
                (Some(class), Some(receiver)) => self.has_class_named(receiver.ty, class),
                _ => true,
            };
            if let Some(result) = is_meant.then(|| self.call_row(model, call)).flatten() {
                return Some(result);
            }
        }
        None
    }

    pub(super) fn has_class_named(&mut self, ty: Ty, name: &str) -> bool {
        self.is_named(ty, &[name])
            || self
                .ancestry(ty)
                .into_iter()
                .any(|one| self.types.class(one).is_some_and(|class| self.index[class].name == name))
    }

    fn operand(&mut self, term: &Term<'a>, value: Value) -> Operand {
        self.operands.push(term.clone());
        Operand {
            value,
            location: self.locate(term.written.tokens),
            tag: Tag(self.operands.len() as u32 - 1),
        }
    }

    /// None if the call does not fit the row.
    pub(super) fn call_row(&mut self, model: &Model, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        let ty = match model.effect {
            Effect::Compile { program: Slot::Result, .. } => {
                self.types.intern(super::types::Kind::Library("cl_program", &[]))
            }
            Effect::GetKernel { kernel: Slot::Result, .. } | Effect::Same { to: Slot::Result, .. } => {
                self.types.intern(super::types::Kind::Library("cl_kernel", &[]))
            }
            _ => Ty::INT,
        };
        if !self.machine.is_reachable() {
            return Some(self.term(ty, Value::Never, call.tokens));
        }
        if self.call_unsure(model, call) {
            return Some(self.term(ty, Value::Integer(0), call.tokens));
        }
        if self.is_of_unchosen_version(model, call) {
            return Some(self.term(ty, Value::Integer(0), call.tokens));
        }
        if self.is_checked_by_compiler(model, call) {
            return None;
        }
        // `addArg()` keeps a place for an argument that is set later.
        if let (Effect::SetArgument { index: None, kernel: Slot::Receiver, .. }, [], Some(receiver)) =
            (model.effect, call.operands, call.receiver)
        {
            let handle = self.stored(receiver);
            self.move_to(call.tokens);
            self.machine.reserve_argument(&handle);
            return Some(Term::default());
        }
        let mut arguments = Vec::new();
        for (position, term) in call.operands.iter().enumerate() {
            let value = match model.effect {
                Effect::SetArgument { value: Slot::At(at), passing: Passing::Pointer, .. }
                | Effect::Launch { arguments: Carrier::Block { buffer: Slot::At(at), .. }, .. }
                    if at == position =>
                {
                    self.initial_value(Ty::VOID_POINTER, term)
                }
                Effect::SetArgument { value: Slot::At(at), .. } if at == position => self.load(term),
                Effect::Launch { arguments: Carrier::Values { first, .. }, .. } if position >= first => {
                    self.load(term)
                }
                Effect::GetKernel { name: Slot::At(at), name_field: None, .. } if at == position => {
                    self.kernel_name_in(term)
                }
                _ => {
                    let value = self.scalar_value(term);
                    self.unerased(&value)
                }
            };
            if let (Effect::SetArgument { size: Some(Slot::At(at)), .. }, Some(symbol)) =
                (model.effect, value.first_unknown())
                && at == position
                && call
                    .operands
                    .last()
                    .is_some_and(|pointer| pointer.ty != Ty::NULL && !pointer.written.is_constant)
            {
                self.machine.depend_softly(&Value::Unknown(symbol));
            }
            let mut operand = self.operand(term, value);
            let is_size = matches!(model.effect, Effect::SetArgument { size: Some(Slot::At(at)), .. } if at == position);
            if is_size && !self.is_as_written(term.written.tokens) {
                operand.location = Location::new("", 0..0);
            }
            arguments.push(operand);
        }
        let receiver = call.receiver.map(|term| {
            let value = self.stored(term);
            self.operand(term, value)
        });
        if let Some(Term { held: Held::Several(why), .. }) = call.operands.last()
            && let Some(symbol) = why.first_unknown()
        {
            self.machine.depend_on(symbol);
        }
        let api_call =
            ApiCall { location: self.locate(call.tokens), receiver, arguments, keywords: Vec::new() };
        self.frame.is_copying = match model.effect {
            Effect::Launch { arguments: Carrier::Block { destination, .. }, .. } => {
                destination != Destination::Arguments
            }
            _ => false,
        };
        let result = apply(self, model, &api_call);
        self.frame.is_copying = false;
        let Some(result) = result else {
            // A macro that is not defined may stand for several of the operands.
            if matches!(model.path, std::borrow::Cow::Borrowed(path) if !path.contains("::")) {
                self.lose_named(call.tokens);
            }
            return None;
        };
        if matches!(
            model.effect,
            Effect::Compile { program: Slot::Result, .. } | Effect::GetKernel { kernel: Slot::Result, .. }
        ) {
            self.report_success(call.operands.last());
        }
        self.search.has_touched_kernel |=
            matches!(model.effect, Effect::GetKernel { .. }) || model.effect.stage() == Stage::Launching;
        if model.effect.launches() {
            self.search.launchers.extend(&self.frame.functions);
        }
        // A call is taken to succeed.
        Some(self.term(ty, if result == Value::Never { Value::Integer(0) } else { result }, call.tokens))
    }

    /// Whether a wrapper's setter is here only because a macro that picks among versions is not defined. No build is
    /// known to have that setter, so the handle's arguments become unknown.
    ///
    /// ```text
    /// #if BUILD_VERSION == 120
    ///     clSetKernelArg(..)
    /// #else
    ///     clSetKernelArgSVMPointer(..)
    /// ```
    fn is_of_unchosen_version(&mut self, model: &Model, call: &Call<'_, 'a>) -> bool {
        let (Effect::SetArgument { kernel, .. }, [first, ..]) = (model.effect, call.tokens.0) else {
            return false;
        };
        if first.doubts().is_empty() || self.machine.call_depth() == 1 {
            return false;
        }
        let is_compared = |name: &str| {
            let tests = [format!("{name} =="), format!("{name}==")];
            let mut texts = self.survey.mentioning(name).iter().map(|&file| &self.survey[file].file.text);
            texts.any(|text| tests.iter().any(|test| text.contains(test)))
        };
        let doubts = self.units[self.index[self.frame.env.site.origin]].doubts.members(first.doubts());
        let picker = doubts.iter().find_map(|doubt| match &**doubt {
            Doubt::UndefinedMacro { name, .. } if is_compared(name) => Some(name.clone()),
            _ => None,
        });
        let handle =
            if let Slot::At(position) = kernel { call.operands.get(position) } else { call.receiver };
        let (Some(picker), Some(handle)) = (picker, handle) else { return false };
        let (handle, name) = (self.scalar_value(handle), self.machine.name(&picker));
        self.move_to(call.tokens);
        self.machine.escape(&[handle], Cause::Undeclared(name));
        true
    }

    /// What a table gives for a kernel's name is its mangled name, by which the same kernel is found.
    fn kernel_name_in(&mut self, term: &Term<'a>) -> Value {
        let name = self.text_value(term);
        let has_others = name.possibilities().count() > 1;
        self.machine.map(&name, |machine, one| match one {
            Value::Unknown(symbol)
                if let Some(Cell { key: key @ Key::Text(_), .. }) = machine.found_in(*symbol) =>
            {
                machine.key_value(key)
            }
            Value::Text(text) if has_others && text.exact().is_some_and(|exact| exact.is_empty()) => {
                Value::Null
            }
            other => other.clone(),
        })
    }

    /// `cudaLaunchKernelEx` converts its arguments for a function, and takes them as they are only for a handle.
    fn is_checked_by_compiler(&mut self, model: &Model, call: &Call<'_, 'a>) -> bool {
        let Effect::Launch { kernel: Slot::At(position), arguments: Carrier::Values { .. } } = model.effect
        else {
            return false;
        };
        matches!(model.path, std::borrow::Cow::Borrowed(_))
            && call.operands.get(position).is_none_or(|kernel| !self.is_handle(kernel.ty))
    }

    /// The calls that make and fill memory, which tell what kind an argument is.
    pub(super) fn call_gpu_library(&mut self, qualified: &str, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        if !self.machine.is_reachable() {
            return None;
        }
        if let ("cl::Local" | "cl::__local", [size]) = (qualified, call.operands) {
            let (ty, value) =
                (self.types.intern(super::types::Kind::Library("cl::LocalSpaceArg", &[])), self.load(size));
            return Some(self.term(ty, value, call.tokens));
        }
        let memory = self.types.intern(super::types::Kind::Library("cl_mem", &[]));
        let (ty, value) = match (call.word.trim_end_matches("_v2").trim_end_matches("Async"), call.operands) {
            ("clCreateBuffer", [_, _, _, host, ..]) => {
                let buffer = self.new_buffer(call.tokens);
                self.note_copy(&buffer, host, call.tokens);
                self.report_success(call.operands.get(4));
                (memory, buffer)
            }
            ("clCreateImage" | "clCreateImage2D" | "clCreateImage3D", [.., status]) => {
                self.report_success(Some(status));
                (memory, self.new_memory(Source::Image))
            }
            ("clSVMAlloc", _) => (Ty::VOID_POINTER, self.new_memory(Source::Shared)),
            ("cuMemAlloc" | "cudaMalloc" | "hipMalloc", [out, ..]) => {
                let (pointer, buffer) = (self.load(out), self.new_buffer(call.tokens));
                let pointer = self.unerased(&pointer);
                self.machine.store_through(&pointer, &buffer);
                (Ty::INT, Value::Integer(0))
            }
            ("clEnqueueWriteBuffer" | "clEnqueueReadBuffer", [_, buffer, _, offset, _, host, ..]) => {
                if self.load(offset).is_null() {
                    let buffer = self.scalar_value(buffer);
                    self.note_copy(&buffer, host, call.tokens);
                }
                self.after_reading(call.word == "clEnqueueReadBuffer", host);
                (Ty::INT, Value::Integer(0))
            }
            (
                "cuMemcpyHtoD" | "hipMemcpyHtoD" | "cuMemcpyDtoH" | "hipMemcpyDtoH" | "cudaMemcpy"
                | "hipMemcpy",
                [to, from, ..],
            ) => {
                for (buffer, host) in [(to, from), (from, to)] {
                    let buffer = self.scalar_value(buffer);
                    self.note_copy(&buffer, host, call.tokens);
                }
                self.after_reading(self.types.pointee(to.ty).is_some(), to);
                (Ty::INT, Value::Integer(0))
            }
            _ => return None,
        };
        Some(self.term(ty, value, call.tokens))
    }

    /// OpenCL's calls that make something give their status through their last operand.
    pub(super) fn report_success(&mut self, status: Option<&Term<'a>>) {
        let status = status.filter(|status| {
            self.types
                .pointee(status.ty)
                .is_some_and(|ty| self.types.bare(ty) == Ty::INT || self.is_named(ty, &["cl_int"]))
        });
        if let Some(pointer) = status.map(|status| self.load(status)) {
            self.machine.store_through(&pointer, &Value::Integer(0));
        }
    }

    /// What was read back from the device is not known.
    fn after_reading(&mut self, is_read: bool, host: &Term<'a>) {
        let pointer = self.load(host);
        if let (true, Value::Address(address)) = (is_read, self.unerased(&pointer)) {
            let held = self.machine.read(address.cell);
            match held {
                Value::Object(_) => self.forget_numbers(&held, 2),
                _ => {
                    let unknown = self.machine.unknown(Cause::Expression);
                    self.machine.write(address.cell, unknown);
                }
            }
        }
    }

    pub(super) fn new_memory(&mut self, source: Source) -> Value {
        let symbol = self.machine.symbol(Cause::Expression, Sort::Any);
        self.memory.sources.insert(symbol, source);
        Value::Unknown(symbol)
    }
}
