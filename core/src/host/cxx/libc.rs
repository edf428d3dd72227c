//! The C library: strings, memory, files, `va_list` and `dlsym`.

use super::Cxx;
use super::calls::Call;
use super::sending::Source;
use super::terms::{Native, PointerForm, Term};
use super::types::{Kind, Ty};
use crate::host::engine::{Address, Cause, Cell, Key, Sort, Value};
use crate::model::launch::Transport;
use crate::read::cxx::syntax::{Expr, ExprKind, UnaryOperator};

/// They change nothing that a launch depends on.
const HARMLESS: [&str; 18] = [
    "printf",
    "fprintf",
    "puts",
    "fputs",
    "perror",
    "assert",
    "free",
    "fclose",
    "fflush",
    "fseek",
    "ftell",
    "rewind",
    "fwrite",
    "memset",
    "memcmp",
    "strstr",
    "va_end",
    "__builtin_va_end",
];

impl<'a> Cxx<'a> {
    pub(super) fn call_c_library(&mut self, call: &Call<'_, 'a>) -> Option<Term<'a>> {
        let (ty, value) = match (call.word.trim_start_matches("__builtin_"), call.operands) {
            ("exit" | "_exit" | "abort" | "unreachable" | "terminate", _) => {
                self.machine.abort();
                (Ty::VOID, Value::Never)
            }
            ("expect", [first, _]) => return Some(first.clone()),
            ("malloc" | "alloca" | "calloc", sizes) => (Ty::VOID_POINTER, self.heap_block(sizes)),
            ("strdup" | "strndup", [text, ..]) => (Ty::TEXT, self.text_value(text)),
            ("strcpy" | "strncpy" | "strlcpy", [buffer, text, ..]) => {
                let text = self.text_value(text);
                self.fill_buffer(buffer, &text);
                return Some(buffer.clone());
            }
            ("strcat" | "strncat" | "strlcat", [buffer, more, ..]) => {
                let parts = [self.text_value(buffer), self.text_value(more)];
                let text = self.machine.concatenate(&parts);
                self.fill_buffer(buffer, &text);
                return Some(buffer.clone());
            }
            ("sprintf" | "asprintf", [buffer, format, operands @ ..])
            | ("snprintf" | "_snprintf" | "sprintf_s", [buffer, _, format, operands @ ..]) => {
                let text = self.formatted(format, operands);
                self.print_into(buffer, text);
                (Ty::INT, self.machine.unknown(Cause::Expression))
            }
            ("strlen", [text]) => match &self.text_value(text) {
                Value::Text(text) if let Some(exact) = text.exact() => {
                    (Ty::SIZE, Value::Integer(exact.len() as i128))
                }
                other => (Ty::SIZE, self.derived("strlen", std::slice::from_ref(other))),
            },
            ("strcmp", [left, right]) => {
                let (left, right) = (self.text_value(left), self.text_value(right));
                let is_equal = self.machine.equals(&left, &right);
                let order = self.machine.unknown(Cause::Expression);
                let is_zero = self.machine.equals(&order, &Value::Null);
                let differs = self.machine.either(is_zero, Value::Integer(1), Value::Integer(-1));
                (Ty::INT, self.machine.either(is_equal, Value::Integer(0), differs))
            }
            ("fopen", [path, _]) => {
                let path = self.text_value(path);
                (Ty::UNKNOWN, self.machine.file_contents(&path))
            }
            ("fread", [buffer, _, _, file]) => {
                let text = self.stored(file);
                self.fill_buffer(buffer, &text);
                (Ty::SIZE, self.machine.unknown(Cause::Expression))
            }
            ("memcpy" | "memmove", [target, source, size]) => {
                self.copy_bytes(target, source, size);
                return Some(target.clone());
            }
            ("va_start", [list, ..]) => {
                let rest = match self.frame.variadic.clone() {
                    Some(rest) => self.native(Native::Variadic(rest)),
                    None => self.open_value("..."),
                };
                self.store(list, &rest);
                (Ty::VOID, Value::Null)
            }
            ("va_copy", [target, source]) => {
                let rest = self.stored(source);
                self.store(target, &rest);
                (Ty::VOID, Value::Null)
            }
            ("dlsym" | "GetProcAddress", [_, name]) => {
                let Value::Text(name) = self.text_value(name) else { return None };
                let model = self.rows.named(&name.exact()?)?;
                (Ty::FUNCTION, self.native(Native::Row(model)))
            }
            _ if HARMLESS.contains(&call.word) => (Ty::UNKNOWN, self.machine.unknown(Cause::Expression)),
            _ => return None,
        };
        Some(self.term(ty, value, call.tokens))
    }

    /// `sprintf(buffer + strlen(buffer), ..)` appends, and a place within a buffer is taken to be its end.
    fn print_into(&mut self, buffer: &Term<'a>, text: Value) {
        let pointer = self.load(buffer);
        if let Value::Address(Address {
            cell: Cell { object, key: Key::Index(1..) | Key::Unknown(_) }, ..
        }) = pointer
        {
            let start = Cell { object, key: Key::Index(0) };
            let parts = [self.machine.read(start), text];
            let whole = self.machine.concatenate(&parts);
            return self.machine.write(start, whole);
        }
        self.fill_buffer(buffer, &text);
    }

    /// It has no cells until it is given a type.
    fn heap_block(&mut self, factors: &[Term<'a>]) -> Value {
        let mut size = Some(1i128);
        for factor in factors {
            size =
                size.zip(self.load(factor).as_integer()).and_then(|(size, factor)| size.checked_mul(factor));
        }
        let symbol = self.machine.symbol(Cause::Expression, Sort::Any);
        self.memory.sources.insert(symbol, Source::Heap { size });
        Value::Unknown(symbol)
    }

    /// A pointer that is converted to `pointee *`.
    pub(super) fn typed_memory(&mut self, pointee: Ty, pointer: &Value) -> Value {
        let Value::Unknown(symbol) = pointer else { return pointer.clone() };
        let Some(&Source::Heap { size }) = self.memory.sources.get(symbol) else { return pointer.clone() };
        let is_record = self.types.class(pointee).is_some();
        if !is_record
            && self.types.pointee(pointee).is_none()
            && !self.is_handle(pointee)
            && !self.is_byte(pointee)
        {
            return pointer.clone();
        }
        if is_record {
            // Asking for a struct's size would read its unit again.
            let record = self.machine.new_object(crate::host::engine::Kind::Record, None);
            self.machine.leave_open(record, Cause::Expression);
            let array = self.machine.new_list(vec![Value::Object(record)], None);
            self.machine.leave_open(array, Cause::Expression);
            self.search.heap_records.push((record, pointee));
            return super::terms::address(Cell { object: array, key: Key::Index(0) });
        }
        let each = self.size_of(pointee).map(|each| i128::from(each.bytes()));
        let count = size.zip(each).and_then(|(size, each)| i64::try_from(size.checked_div(each)?).ok());
        let ty = self.types.intern(Kind::Array(pointee, count));
        let array = self.blank(ty);
        self.load(&self.term(ty, array, Default::default()))
    }

    pub(super) fn note_heap_record(&mut self, value: &Value) {
        if let Value::Object(object) = *value
            && let Some(tag) = self.machine.tag(object)
        {
            self.search.heap_records.push((object, Ty(tag.0)));
        }
    }

    fn copy_bytes(&mut self, target: &Term<'a>, source: &Term<'a>, size: &Term<'a>) {
        if self.types.is_textual(source.ty) {
            let text = self.text_value(source);
            return self.print_into(target, text);
        }
        let [to, from] = [target, source].map(|term| self.types.pointee(term.ty).unwrap_or_default());
        let size = self.load(size).as_integer().and_then(|size| u64::try_from(size).ok());
        let is_one = !matches!(self.types.kind(source.ty), Kind::Array(..))
            && (self.types.class(from).is_some() || self.size_of(from).map(|one| one.bytes()) == size);
        if self.is_same(to, from) == Some(true) && is_one && self.types.bare(to) != Ty::VOID {
            let [to, from] =
                [target, source].map(|pointer| self.dereference(pointer, "*", pointer.written.tokens));
            return self.assign(&to, &from, source.written.tokens);
        }
        let pointer = self.load(target);
        let pointer = self.unerased(&pointer);
        if self.types.is_void_pointer(to) || self.is_handle(to) {
            for one in pointer.possibilities() {
                if let Value::Address(address) = one {
                    self.machine.forget(address.cell.object, Cause::Expression);
                }
            }
            return;
        }
        // Bytes that are gathered may be an argument later.
        let source_value = self.initial_value(Ty::VOID_POINTER, source);
        let is_whole = !self.is_byte(to) && (self.scalar(to).is_some() || self.types.pointee(to).is_some());
        let is_one_value = |one: &Value| matches!(one, Value::Address(found) if self.pointees[found.pointee.0 as usize].form == PointerForm::Taken);
        let value = if !is_whole && source_value.possibilities().all(is_one_value) {
            let stated = size.map(crate::base::units::Size::from_bytes);
            let mut alternatives = self.machine.alternatives(&source_value);
            for one in &mut alternatives {
                one.value = self.sent_through(&one.value, source, Transport::OpenCl, stated).into();
            }
            self.machine.choose(alternatives)
        } else {
            self.machine.derive_anew(&source_value)
        };
        self.machine.store_through(&pointer, &value);
    }

    /// `*(T *)&buffer[offset] = value` leaves an argument at that offset of a buffer of bytes.
    pub(super) fn pack_into_bytes(
        &mut self,
        target: &'a Expr<'a>,
        place: &Term<'a>,
        value: &Term<'a>,
    ) -> bool {
        let ExprKind::Unary { operator: UnaryOperator::Dereference, operand } = target.kind else {
            return false;
        };
        let is_cast = matches!(
            operand.kind,
            ExprKind::Cast { .. } | ExprKind::Paren(Expr { kind: ExprKind::Cast { .. }, .. })
        );
        let super::terms::Held::Place(pointer @ Value::Address(found)) = &place.held else { return false };
        let buffer = self.pointees[found.pointee.0 as usize].ty;
        let element = if let Kind::Array(element, _) = self.types.kind(buffer) { element } else { buffer };
        if !is_cast || !self.is_byte(element) {
            return false;
        }
        let known = self.initial_value(place.ty, value);
        let sent = self.sent(place.ty, &known, &super::terms::Written { typing: None, ..value.written });
        self.machine.store_through(pointer, &sent.into());
        true
    }
}
