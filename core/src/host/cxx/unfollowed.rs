//! What a call may have done that is not followed.

use super::Cxx;
use super::calls::Call;
use super::names::Meaning;
use super::overloads::Callee;
use super::resolve::is_read_only;
use super::rows;
use super::terms::{Held, Native, Term};
use super::types::{Kind as WalkKind, Library, Ty};

use crate::base::text::lists;
use crate::host::engine::{
    Cause, Cell, FunctionId, Key, Kind, LaunchCall, Piece, Role, Sort, Text, Value, Way,
};
use crate::read::cxx::syntax::{Error, Tokens, TypeKind};
use crate::read::file_kind::extension;
use crate::read::survey::has_keyword;

const CODE_EXTENSIONS: [&str; 10] =
    ["cl", "cu", "cuh", "hip", "ptx", "cubin", "fatbin", "co", "hsaco", "ocl"];

/// How much is known of the code that is given a value.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    /// It is a GPU library's, which sets no argument without a row.
    Library,
    /// It is in sight, and was not seen to touch a handle.
    Harmless,
    Unseen,
}

/// The functions of `std` that change nothing which their operands point at.
const STANDARD_READERS: &str = "accumulate all_of any_of none_of binary_search count count_if distance equal equal_range \
    find find_if find_if_not inner_product is_sorted lower_bound upper_bound max max_element min min_element \
    minmax_element mismatch next prev reduce search cbegin cend rbegin rend begin end size data empty get holds_alternative \
    lock_guard unique_lock scoped_lock runtime_error logic_error invalid_argument stoi stol stoul stof stod";
/// Those that only read the range which they are given first.
const STANDARD_COPIERS: &str =
    "copy copy_if copy_backward reverse_copy transform uninitialized_copy partial_sum";

impl<'a> Cxx<'a> {
    pub(super) fn cause_of(&mut self, call: &Call<'_, 'a>) -> Cause {
        self.move_to(call.tokens);
        Cause::Call(self.machine.name(call.word))
    }

    /// Whether the project seems to give a function of this name a body.
    pub(super) fn is_defined(&self, word: &str) -> bool {
        self.index.bodies.contains_key(word)
            || !self.survey.defining(word).is_empty()
            || !word.starts_with(|first: char| first.is_alphabetic() || first == '_')
    }

    /// A call of a function that is declared.
    pub(super) fn pass_by(&mut self, callee: Callee<'a>, call: &Call<'_, 'a>) -> Term<'a> {
        let ty = self.result_type(callee);
        let ty = if self.types.bare(self.types.referent(ty)) == Ty::AUTO { Ty::UNKNOWN } else { ty };
        let mut modelled = self.call_gpu_library(call.word, call);
        // A method may be named `abort` or `free`.
        if modelled.is_none() && callee.owner.is_none() {
            modelled = self.call_c_library(call);
        }
        if let Some(result) = modelled {
            return Term {
                ty: if result.ty == Ty::UNKNOWN { self.types.referent(ty) } else { result.ty },
                ..result
            };
        }
        let function = &self.index[callee.function];
        let (signature, is_const) = (function.signature, function.is_const);
        // `bool cuUseDouble();` is the project's own, though it is named like the driver's functions.
        let trust = if rows::is_library_function(call.word) && self.is_library_result(ty) {
            Trust::Library
        } else if function.is_kernel || function.is_defaulted || self.is_defined(function.name) {
            Trust::Harmless
        } else {
            Trust::Unseen
        };
        self.note_unlisted_launch(call);
        let cause = self.cause_of(call);
        for (position, operand) in call.operands.iter().enumerate() {
            let parameter = signature.parameters.get(position).filter(|parameter| !parameter.is_pack);
            let is_reference =
                parameter.is_some_and(|parameter| matches!(parameter.ty.kind, TypeKind::LvalueReference(_)));
            match parameter {
                Some(parameter) if is_read_only(parameter.ty) && !parameter.ty.qualifiers.is_const => {
                    self.run_lambdas_in(operand)
                }
                _ if is_reference => {
                    let place = self.place_of(operand);
                    self.change_through(&place, trust, cause, call);
                }
                _ => self.give_away(operand, trust, cause, call),
            }
        }
        if let Some(receiver) = call.receiver
            && !is_const
            && callee.owner.is_some()
        {
            let value = self.stored(receiver);
            self.loosen(&value, cause, call.word);
        }
        if trust == Trust::Unseen
            && let Some(result) = self.leave_sight(call, cause)
        {
            let result = self.as_requested_kernel(ty, result);
            return self.term(ty, result, call.tokens);
        }
        if trust == Trust::Library
            && !self.is_defined(call.word)
            && let Some(status) = self.status_of(call)
        {
            return self.term(ty, status, call.tokens);
        }
        let is_pure = is_const || self.types.is_reference(ty) || self.scalar(ty).is_some();
        let value = self
            .made_from_operands(ty, call)
            .unwrap_or_else(|| if is_pure { self.call_harmless(call) } else { self.machine.unknown(cause) });
        self.term(ty, value, call.tokens)
    }

    /// Whether a function that gives this type may be a GPU library's: it is a status, a handle or memory of theirs.
    fn is_library_result(&self, ty: Ty) -> bool {
        let is_of_library = |layer: Ty| match self.types.written_kind(layer) {
            WalkKind::Alias(alias, _) => rows::is_library_type(self.index[alias].name),
            WalkKind::Enum(id) => rows::is_library_type(self.index[id].name),
            WalkKind::Library(name, _) => rows::is_library_type(name),
            _ => false,
        };
        self.types.layers(ty).any(is_of_library) || self.types.is_void_pointer(ty)
    }

    /// A library's call that has `Launch` in its name and no row, such as `cuLaunchGrid`, is listed as unknown.
    fn note_unlisted_launch(&mut self, call: &Call<'_, 'a>) {
        let Some(api) = self.rows.unlisted_launch(call.word) else { return };
        let Some(handle) = call.operands.iter().find(|operand| self.is_handle(operand.ty)) else { return };
        let cause = self.cause_of(call);
        let why = self.machine.symbol(cause, Sort::Any);
        let launch = LaunchCall {
            api,
            location: self.locate(call.tokens),
            kernel: self.scalar_value(handle),
            kernel_location: self.locate(handle.written.tokens),
        };
        self.machine.launch(launch, vec![Way::unknown(api.usual_transport(), why)]);
    }

    /// A function of `std` that is not modelled. `std::reverse(args, args + 2)` leaves the elements unknown.
    pub(super) fn call_other_standard(&mut self, call: &Call<'_, 'a>) -> Value {
        let is_among = |words: &str| lists(words, call.word);
        let only_read = match call.word {
            _ if is_among(STANDARD_READERS) => call.operands.len(),
            _ if is_among(STANDARD_COPIERS) => 2,
            _ => 0,
        };
        let cause = self.cause_of(call);
        for operand in call.operands.iter().skip(only_read) {
            if call.word == "tie" {
                let unknown = self.machine.unknown(cause);
                self.store(operand, &unknown);
            } else if operand.ty != Ty::FUNCTION {
                self.give_away(operand, Trust::Unseen, cause, call);
            }
        }
        self.call_harmless(call)
    }

    /// No one overload could be chosen. If any of them concerns kernels, what it is given is lost.
    pub(super) fn call_unresolved(&mut self, functions: &[FunctionId], call: &Call<'_, 'a>) -> Term<'a> {
        let name = functions.first().map_or("", |&first| self.index[first].name);
        let matters = self
            .index
            .bodies
            .get(name)
            .into_iter()
            .flatten()
            .any(|&one| self.machine.role(one) == Role::Wrapper);
        if matters || !self.is_defined(name) {
            let cause = self.cause_of(call);
            self.escape(call, cause);
            // It may have counted an argument, so the indices of later ones are not known.
            if let Some(receiver) = call.receiver {
                let object = self.stored(receiver);
                self.loosen(&object, cause, "");
            }
        }
        if matters
            && call.operands.iter().any(|operand| operand.ty == Ty::OPEN)
            && let Some(open_type) = self.open_value(call.word).first_unknown()
        {
            self.machine.depend_on(open_type);
        }
        self.unseen_result(call)
    }

    /// A call of something that is not declared.
    pub(super) fn unseen_result(&mut self, call: &Call<'_, 'a>) -> Term<'a> {
        let value = self.call_unseen(call.word, call.receiver, call.operands, call.tokens);
        let is_open = call.receiver.into_iter().chain(call.operands).any(|term| term.ty == Ty::OPEN);
        self.term(if is_open { Ty::OPEN } else { Ty::UNKNOWN }, value, call.tokens)
    }

    pub(super) fn call_unseen(
        &mut self,
        word: &str,
        receiver: Option<&Term<'a>>,
        operands: &[Term<'a>],
        tokens: Tokens<'a>,
    ) -> Value {
        let word = self.units.interner.word(word).as_str();
        let call = &Call { word, receiver, explicit: &[], operands, tokens };
        let is_of_library =
            word.starts_with("cl::") || receiver.is_some_and(|term| self.types.library(term.ty).is_some());
        let has_open_pack = operands.iter().any(|operand| matches!(operand.held, Held::Several(_)));
        let is_wrapper = self.search.is_wrapper_word(word);
        let trust = if has_open_pack || is_wrapper {
            Trust::Unseen
        } else if rows::is_library_function(word) {
            Trust::Library
        } else if is_of_library || self.is_defined(word) {
            Trust::Harmless
        } else {
            Trust::Unseen
        };
        self.note_unlisted_launch(call);
        let cause = self.cause_of(call);
        for operand in operands {
            self.give_away(operand, trust, cause, call);
        }
        if trust == Trust::Unseen
            && let Some(result) = self.leave_sight(call, cause)
        {
            return result;
        }
        self.status_of(call).or_else(|| self.made_from_operands(Ty::UNKNOWN, call)).unwrap_or_else(|| {
            match operands {
                [] if receiver.is_some() => self.call_harmless(call),
                _ => self.machine.unknown(cause),
            }
        })
    }

    /// A library's call succeeds. None for one that gives something else than its status, or that is asked for it.
    fn status_of(&mut self, call: &Call<'_, 'a>) -> Option<Value> {
        // Nearly every call of theirs has an operand, and `cuUseDouble()` is likelier to be from a missing header.
        if !rows::is_library_function(call.word) || call.word.starts_with("ol") || call.operands.is_empty() {
            return None;
        }
        if call.word.starts_with("clCreate") || call.word.contains("EnqueueMap") {
            self.report_success(call.operands.last());
            return None;
        }
        // As `cuGetErrorName`, `cuStreamQuery`, `cuGetProcAddress` and `clLinkProgram` do.
        let gives_other = ["Error", "Query", "Address", "SVMAlloc", "Link", "ChannelDesc"]
            .iter()
            .any(|part| call.word.contains(part));
        (!gives_other).then_some(Value::Integer(0))
    }

    /// The result of a function that changes nothing: the same for the same operands.
    pub(super) fn call_harmless(&mut self, call: &Call<'_, 'a>) -> Value {
        let mut values = Vec::new();
        for term in call.receiver.into_iter().chain(call.operands) {
            self.run_lambdas_in(term);
            values.push(self.stored(term));
        }
        let cause = self.cause_of(call);
        self.machine.derive(call.word, &values, Some(cause), Sort::Any)
    }

    /// Gives the result of a function that is not in sight, where that may be a kernel.
    fn leave_sight(&mut self, call: &Call<'_, 'a>, cause: Cause) -> Option<Value> {
        if self.is_defined(call.word) || !self.enqueue_unseen(call, cause) {
            self.escape(call, cause);
        }
        let request = self.kernel_request(call)?;
        if self.is_defined(call.word) {
            return None;
        }
        let result = self.machine.symbol(cause, Sort::Any);
        self.kernel_requests.insert(result, request);
        Some(Value::Unknown(result))
    }

    fn escape(&mut self, call: &Call<'_, 'a>, cause: Cause) {
        let mut values = Vec::new();
        // Other people's code cannot look into a `void *`, as a hash table's value is. It can only hand it to a callback.
        let has_callback = call.operands.iter().any(|operand| operand.ty == Ty::FUNCTION);
        let is_foreign = !self.is_defined(call.word) && !has_callback;
        for term in call.receiver.into_iter().chain(call.operands) {
            let value = self.stored(term);
            let is_opaque = is_foreign
                && self.types.is_void_pointer(term.ty)
                && !self.unerased(&value).possibilities().any(|one| self.machine.is_kernel(one));
            if self.scalar(term.ty).is_none() && !is_opaque {
                values.push(value);
            }
        }
        self.machine.escape(&values, cause);
    }

    fn run_lambdas_in(&mut self, operand: &Term<'a>) {
        if operand.ty == Ty::FUNCTION
            && let Value::Native(tag) = self.stored(operand)
            && matches!(self.natives[tag.0 as usize], Native::Lambda { .. })
        {
            self.maybe_call_lambda(tag);
        }
    }

    /// An operand that is passed by value, which may be a pointer.
    fn give_away(&mut self, operand: &Term<'a>, trust: Trust, cause: Cause, call: &Call<'_, 'a>) {
        self.run_lambdas_in(operand);
        if self.types.pointee(operand.ty).is_some() || self.types.is_unknown(operand.ty) {
            let pointer = self.load(operand);
            let pointer = self.unerased(&pointer);
            self.change_through(&pointer, trust, cause, call);
        } else if matches!(self.types.library(operand.ty), Some(Library::String | Library::Stream)) {
            // One that is still empty is there to be filled, by reference.
            if self.stored(operand) == Value::text("") {
                let value =
                    self.made_from_operands(operand.ty, call).unwrap_or_else(|| self.machine.unknown(cause));
                self.store(operand, &value);
            }
        } else if trust == Trust::Unseen && self.types.library(operand.ty) == Some(Library::List) {
            // It may be taken by reference.
            let list = self.stored(operand);
            self.loosen(&list, cause, call.word);
        }
    }

    fn change_through(&mut self, pointer: &Value, trust: Trust, cause: Cause, call: &Call<'_, 'a>) {
        let is_library = trust == Trust::Library;
        for one in self.machine.alternatives(pointer) {
            let Value::Address(address) = one.value else {
                self.loosen(&one.value, cause, call.word);
                continue;
            };
            let pointee = self.pointees[address.pointee.0 as usize].ty;
            let held = self.machine.peek(address.cell).cloned().unwrap_or_default();
            let is_handle =
                held.possibilities().any(|one| self.machine.is_kernel(one) || self.machine.is_program(one));
            let is_object = held.possibilities().any(|one| matches!(one, Value::Object(_))) && !is_handle;
            if is_object || self.types.class(pointee).is_some() || (is_handle && trust != Trust::Unseen) {
                self.loosen(&held, cause, call.word);
            } else if self.machine.kind(address.cell.object) == Kind::List && !self.types.is_textual(pointee)
            {
                if !is_library {
                    self.machine.forget(address.cell.object, cause);
                }
            } else if !(is_library && matches!(held, Value::Text(_))) {
                let may_hold_code = self.types.is_textual(pointee)
                    || self.is_handle(pointee)
                    || self.types.is_void_pointer(pointee);
                let value = match self.made_from_operands(pointee, call) {
                    Some(made) if may_hold_code => made,
                    _ => self.machine.unknown(cause),
                };
                self.machine.store_through(&one.value, &value);
            }
        }
    }

    pub(super) fn leave_open(&mut self, value: &Value, cause: Cause) {
        for one in value.possibilities() {
            if let Value::Object(object) = one {
                self.machine.leave_open(*object, cause);
            }
        }
    }

    /// The function `word` may have set an object's numbers, and filled what was empty. Its handles stay.
    fn loosen(&mut self, value: &Value, cause: Cause, word: &str) {
        for one in value.possibilities() {
            let object = match *one {
                Value::Object(object) => object,
                Value::Unknown(symbol) => self.machine.object_of(symbol, None),
                _ => continue,
            };
            match self.machine.kind(object) {
                Kind::List | Kind::Map => self.machine.forget(object, cause),
                Kind::Record => {
                    if self.machine.is_fresh(object) {
                        self.machine.leave_open(object, cause);
                    }
                    for key in self.machine.written_keys(object) {
                        self.loosen_cell(Cell { object, key }, cause, word);
                    }
                }
                _ => {}
            }
        }
    }

    fn loosen_cell(&mut self, cell: Cell, cause: Cause, word: &str) {
        let is_plain =
            |value: &Value| value.possibilities().all(|one| one.is_null() || one.as_integer().is_some());
        let Key::Field(name) = cell.key else { return };
        // Where its one body is at hand, a field that it never names stays as it is.
        let bodies = self.index.bodies.get(word).map_or(&[][..], Vec::as_slice);
        let users = self.index.mentions.get(self.machine.plain_spelling(name)).map_or(&[][..], Vec::as_slice);
        let is_untouched = matches!(bodies, [only] if users.binary_search(only).is_err())
            && !self.machine.is_fresh(cell.object);
        if self.machine.peek(cell).is_some_and(is_plain) && !is_untouched {
            let unknown = self.machine.unknown(cause);
            self.machine.write(cell, unknown);
        }
    }

    /// Code that is given a path or a source is taken to give that source, or a program of it.
    fn made_from_operands(&mut self, result: Ty, call: &Call<'_, 'a>) -> Option<Value> {
        let result = self.types.referent(result);
        if self.scalar(result).is_some()
            || self.types.bare(result) == Ty::VOID
            || self.is_named(result, &["cl_kernel", "CUfunction", "hipFunction_t"])
        {
            return None;
        }
        let (mut source, mut options) = (None, None);
        for operand in call
            .operands
            .iter()
            .filter(|operand| self.types.is_textual(operand.ty) || operand.ty == Ty::UNKNOWN)
            .collect::<Vec<_>>()
        {
            let value = self.text_value(operand);
            let Some(Value::Text(text)) = value.possibilities().next() else { continue };
            let parts = text.parts();
            let last = parts.last().map_or("", String::as_str);
            if text.pieces().any(|piece| matches!(piece, Piece::File(_)))
                || parts.iter().any(|part| has_keyword(part))
            {
                source = Some(value);
            } else if !last.contains(char::is_whitespace) && CODE_EXTENSIONS.contains(&extension(last)) {
                source = source.or_else(|| Some(self.machine.file_contents(&value)));
            } else if parts.iter().any(|part| part.contains("-D")) {
                options = Some(value);
            }
        }
        let source = source?;
        let Some(options) = options else { return Some(source) };
        if self.types.is_textual(result) {
            return Some(source);
        }
        let cause = self.cause_of(call);
        let more = Value::Text(Text::of([Piece::Hole(self.machine.symbol(cause, Sort::Any))]));
        let options = self.machine.concatenate(&[options, Value::text(" "), more]);
        let program = self.machine.new_program(&source);
        self.machine.build_program(&program, &options);
        Some(program)
    }

    /// Code that is not understood may do anything with the variables that it names.
    pub(super) fn lose_named(&mut self, tokens: Tokens<'a>) {
        self.move_to(tokens);
        let mut values = Vec::new();
        if self.may_launch(tokens) {
            values.extend(self.frame.this.clone());
        }
        for token in tokens.0.iter().filter(|token| token.is_word()) {
            let Some(Meaning::Term(term)) = self.frame.env.local(token.text()).cloned() else { continue };
            let value = self.stored(&term);
            if !term.written.is_constant && value.possibilities().all(|one| one.as_integer().is_some()) {
                let unknown = self.machine.unknown(Cause::Expression);
                self.store(&term, &unknown);
            }
            values.push(value);
        }
        self.machine.escape(&values, Cause::Expression);
    }

    pub(super) fn pass_over(&mut self, error: &'a Error<'a>) {
        if self.machine.is_reachable() {
            self.lose_named(error.tokens);
            self.index.errors.push(error);
        }
    }
}
