//! Where values are stored: variables, fields and statics.
//!
//! A reference is not a value of its own. A variable that is bound to one shares the place that was borrowed.
//!
//! Methods are run with an unknown `self`, so a struct's literal also stores its handles and strings in a
//! *representative* of its type, where the engine lets other functions find them.

use super::patterns::Constructor;
use super::types::is_among;
use super::{Frame, Rust, Store, Typed};
use crate::host::engine::{self, Cause, Cell, Guard, Key, Kind, Name, ObjectId, Sort, Value};
use crate::read::rust::program::{ConstantId, DataId};
use crate::read::rust::resolver::{Context, given_arguments};
use crate::read::rust::syntax::name_of;
use crate::read::rust::types::{Type, TypeId};

/// The cells that an expression may name, each on some paths.
#[derive(Clone)]
pub(super) struct Place(pub Vec<(Guard, Cell)>);

impl Place {
    pub fn of(cell: Cell) -> Self {
        Self(vec![(Guard::ALWAYS, cell)])
    }

    pub fn cell(&self) -> Option<Cell> {
        if let [(_, only)] = self.0[..] { Some(only) } else { None }
    }
}

#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    /// All but its value, which is read from its place.
    pub typed: Typed,
}

pub(super) fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name_of(name),
        syn::Member::Unnamed(position) => position.index.to_string(),
    }
}

impl Rust<'_> {
    pub(super) fn new_cell(&mut self, value: Value) -> Cell {
        self.run.cell_count += 1;
        let cell = Cell { object: self.frame.cells, key: Key::Variable(self.run.cell_count) };
        self.machine.declare(cell, value);
        cell
    }

    pub(super) fn read(&mut self, place: &Place) -> Value {
        if let Some(cell) = place.cell() {
            return self.machine.read(cell);
        }
        let read = |&(guard, cell)| engine::Alternative { guard, value: self.machine.read(cell) };
        let alternatives = place.0.iter().map(read).collect();
        let value = self.machine.choose(alternatives);
        self.machine.narrowed(value)
    }

    pub(super) fn write(&mut self, place: &Place, value: &Value) {
        let outer = self.machine.path();
        for &(guard, cell) in &place.0 {
            let path = self.machine.guards.and(outer, guard);
            self.machine.set_path(path);
            self.machine.write(cell, value.clone());
            let is_many_numbers = |held: &Value| {
                held.possibilities().count() > crate::base::limits::rust::WAYS
                    && held.possibilities().all(|one| matches!(one, Value::Integer(_) | Value::Unknown(_)))
            };
            if self.machine.peek(cell).is_some_and(is_many_numbers) {
                let unknown = self.machine.unknown(Cause::Loop);
                self.machine.declare(cell, unknown);
            }
        }
        self.machine.set_path(outer);
        if place.0.iter().any(|(_, cell)| matches!(cell.key, Key::Field(name) if self.wanted.contains(&name)))
        {
            // A launch needs it, so if it is a parameter, the callers must say what it is.
            self.machine.depend_softly(value);
        }
    }

    /// Stores a value where `target` is, if that is known.
    pub(super) fn store(&mut self, target: &Typed, value: &Value) {
        if let Some(place) = &target.place {
            self.write(place, value);
        }
    }

    pub(super) fn add_variable(&mut self, name: String, is_mutable: bool, mut typed: Typed) {
        if self.has_literal(typed.ty)
            && self
                .frame
                .function
                .is_none_or(|function| self.index.has_other_uses(self.program, function, &name))
        {
            typed.ty = self.without_literals(typed.ty);
        }
        // `let mut r = &a;` may be made to refer to something else.
        let is_alias = typed.is_borrowed && typed.place.is_some() && !(is_mutable && typed.references > 0);
        if !is_alias {
            let mut value = std::mem::take(&mut typed.value);
            if is_mutable
                && typed.place.is_some()
                && typed.references == 0
                && self.array_length(typed.ty).is_some()
            {
                value = self.copy_of(&value);
            }
            typed.place = Some(Place::of(self.new_cell(value)));
        }
        typed.is_mutable = is_mutable || (typed.is_mutable && (typed.is_borrowed || typed.references > 0));
        typed.is_borrowed = is_alias;
        self.frame.variables.push(Variable { name, typed });
    }

    pub(super) fn value_of(&mut self, variable: &Variable) -> Typed {
        let mut typed = variable.typed.clone();
        if let Some(place) = &typed.place {
            typed.value = self.read(place);
        }
        typed
    }

    pub(super) fn variable(&mut self, name: &str) -> Option<Typed> {
        let variable = self.frame.variables.iter().rev().find(|variable| variable.name == name)?.clone();
        Some(self.value_of(&variable))
    }

    pub(super) fn assign(&mut self, target: &syn::Expr, new: Typed) {
        match target {
            syn::Expr::Tuple(tuple) => {
                for (position, element) in tuple.elems.iter().enumerate() {
                    let part = self.field(&new, &position.to_string());
                    self.assign(element, part);
                }
            }
            syn::Expr::Index(index) => {
                let (collection, key) = (self.evaluate(&index.expr), self.evaluate(&index.index));
                self.store_element(&collection, &key.value, &new.value);
            }
            _ => {
                let old = self.evaluate(target);
                self.store(&old, &new.value);
                self.retype(&old, &new);
            }
        }
    }

    /// In `let x; x = 1u32;` and `let mut x = None; x = Some(y);` the assignment shows the variable's type.
    pub(super) fn retype(&mut self, old: &Typed, new: &Typed) {
        let cell = old.place.as_ref().and_then(Place::cell);
        let is_it = |variable: &Variable| {
            cell.is_some() && variable.typed.place.as_ref().and_then(Place::cell) == cell
        };
        let Some(position) = self.frame.variables.iter().rposition(is_it) else { return };
        let ty = if self.is_empty(&new.value) { old.ty } else { self.merged(old.ty, new.ty) };
        let variable = &mut self.frame.variables[position].typed;
        (variable.ty, variable.typing, variable.origin) = (ty, None, None);
    }

    /// The name of a field's cell. It holds its struct's, so that one struct's `name` is not taken for another's.
    fn field_name(&mut self, owner: TypeId, name: &str, ty: TypeId) -> Name {
        // The libraries' own structs are `repr(C)`, and the engine knows their fields by their plain names.
        let Some(of) = self.own_data(owner) else { return self.machine.name(name) };
        let is_plain = self.program[of].configured.find("repr").is_some();
        let full =
            if is_plain { self.machine.name(name) } else { self.machine.name(&format!("{name}@{}", of.0)) };
        if !self.stores.contains_key(&full) {
            let holds_handle = self.holds_handle(ty);
            self.stores.insert(full, Store::Field { of, name: name.to_owned(), holds_handle });
        }
        full
    }

    fn class_name(&mut self, id: DataId) -> Name {
        self.machine.name(&format!("type {}", id.0))
    }

    /// Whether other functions may rely on what is stored in a field of this type. Any may change a number.
    fn is_kept(&mut self, ty: TypeId) -> bool {
        self.is_unknown(ty) || self.is_string(ty) || self.holds_handle(ty)
    }

    /// Without the alternatives that are only what an earlier pass through the same code left in a cache.
    pub(super) fn without_cached(&mut self, value: &Value) -> Vec<engine::Alternative> {
        let mut alternatives = self.machine.alternatives(value);
        if alternatives.iter().any(|one| matches!(one.value, Value::Object(_))) {
            alternatives
                .retain(|one| !matches!(one.value, Value::Unknown(symbol) if self.machine.is_cached(symbol)));
        }
        alternatives
    }

    /// `owner.name`, through `Deref` if need be.
    pub(super) fn field(&mut self, owner: &Typed, name: &str) -> Typed {
        let owner = self.payload(owner);
        let mut owner = self.with_object_type(owner);
        let mut declared = self.field_type(owner.ty, None, name);
        for _ in 0..crate::base::limits::rust::TYPE_LEVELS {
            if declared.is_some() || self.deref_target(owner.ty).is_none() {
                break;
            }
            owner = self.dereferenced(owner);
            declared = self.field_type(owner.ty, None, name);
        }
        if let Value::Object(object) = owner.value
            && let Some(element) =
                name.parse().ok().and_then(|position: usize| self.run.tuples.get(&object)?.get(position))
            && !owner.is_mutable
        {
            let element = element.clone();
            return Typed { ty: declared.unwrap_or(element.ty), ..element };
        }
        let ty = declared.unwrap_or(self.types.unknown);
        let mut cells = Vec::new();
        for alternative in self.without_cached(&owner.value) {
            cells.extend(
                self.field_cell(&alternative.value, owner.ty, name, ty).map(|cell| (alternative.guard, cell)),
            );
        }
        if cells.is_empty() {
            return Typed::new(self.machine.derive_anew(&owner.value), ty);
        }
        let place = Place(cells);
        let value = self.read(&place);
        // One type may be used for several kernels, and only a caller knows which of them its object holds.
        if let Value::Unknown(symbol) = owner.value
            && self.machine.names_several_kernels(&value)
        {
            self.machine.depend_on(symbol);
        }
        Typed { place: Some(place), is_mutable: owner.is_mutable, ..Typed::new(value, ty) }
    }

    fn field_cell(&mut self, owner: &Value, owner_type: TypeId, name: &str, ty: TypeId) -> Option<Cell> {
        let object = match *owner {
            Value::Object(object) => object,
            Value::Unknown(symbol) => {
                let class = self.own_data(owner_type).map(|id| self.class_name(id));
                self.machine.object_of(symbol, class)
            }
            _ => return None,
        };
        match self.machine.kind(object) {
            Kind::List => return Some(Cell { object, key: Key::Index(name.parse().ok()?) }),
            Kind::Record => {}
            _ => return None,
        }
        let owner_type = self.object_types.get(&object).copied().unwrap_or(owner_type);
        let key = Key::Field(self.field_name(owner_type, name, ty));
        if self.machine.is_fresh(object) || self.is_kept(ty) {
            return Some(Cell { object, key });
        }
        let shadow = match self.run.shadows.get(&object) {
            Some(&shadow) => shadow,
            None => {
                let shadow = self.for_all_paths(|walk| walk.machine.new_object(Kind::Record, None));
                *self.run.shadows.entry(object).or_insert(shadow)
            }
        };
        let cell = Cell { object: shadow, key };
        if self.machine.peek(cell).is_none() {
            let unknown = self.machine.derive_anew(owner);
            self.machine.declare(cell, unknown);
        }
        Some(cell)
    }

    /// For what is made once, and is the same on every path.
    pub(super) fn for_all_paths<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        engine::contain(self, |walk| {
            walk.machine.set_path(Guard::ALWAYS);
            work(walk)
        })
    }

    pub(super) fn variant_field(&mut self, owner: &Typed, variant: &str, name: &str) -> Typed {
        let ty = self.field_type(owner.ty, Some(variant), name).unwrap_or(self.types.unknown);
        let (tag, key) = (self.variant_tag(variant), Key::Field(self.machine.name(name)));
        let value = self.map(&owner.value, |walk, one| match *one {
            Value::Object(object) if walk.machine.tag(object) == Some(tag) => {
                walk.machine.read(Cell { object, key })
            }
            Value::Unknown(_) => walk.derived(&format!("{variant}.{name}"), one),
            _ => Value::Never,
        });
        if value == Value::Never {
            self.unknown_of(ty)
        } else {
            Typed { origin: owner.origin, ..Typed::new(value, ty) }
        }
    }

    /// A struct or a variant with these fields. `rest` is what follows `..`.
    pub(super) fn construct(
        &mut self,
        named: Constructor,
        fields: Vec<(String, Typed)>,
        rest: Option<&Value>,
    ) -> Typed {
        let ty = self.with_inferred_arguments(named.ty, named.variant.as_deref(), &fields);
        let tag = named.variant.as_ref().map(|name| self.variant_tag(name));
        let object = match rest {
            Some(&Value::Object(original)) if self.machine.is_fresh(original) => self.machine.copy(original),
            _ => self.machine.new_object(Kind::Record, tag),
        };
        if rest.is_some() {
            self.machine.leave_open(object, Cause::Expression);
        }
        self.object_types.insert(object, ty);
        for (name, field) in fields {
            let declared = self.field_type(ty, named.variant.as_deref(), &name).unwrap_or(self.types.unknown);
            let value = self.coerced(field, declared).value;
            let key =
                if tag.is_some() { self.machine.name(&name) } else { self.field_name(ty, &name, declared) };
            self.machine.declare(Cell { object, key: Key::Field(key) }, value.clone());
            if let Some(id) = self.own_data(ty)
                && tag.is_none()
                && self.is_kept(declared)
            {
                self.publish(id, key, &value);
            }
        }
        Typed::new(Value::Object(object), ty)
    }

    /// Lets the methods of a struct find what one of its literals has in a field.
    fn publish(&mut self, id: DataId, field: Name, value: &Value) {
        // A builder holds one launch's arguments, and means nothing to another function.
        if self.reaches_builder(std::slice::from_ref(value)) {
            return;
        }
        let is_text = value.possibilities().any(|one| matches!(one, Value::Text(_)));
        if self.wanted.contains(&field) {
            self.machine.depend_softly(value);
        } else if !is_text && !self.reaches_handle(std::slice::from_ref(value)) {
            return;
        }
        let class = self.class_name(id);
        let object: ObjectId = *self.run.representatives.entry(id).or_insert_with(|| {
            let symbol = self.machine.symbol(Cause::Stored(field), Sort::Any);
            self.machine.object_of(symbol, Some(class))
        });
        let cell = Cell { object, key: Key::Field(field) };
        let mut values: Vec<Value> = self.machine.peek(cell).into_iter().cloned().collect();
        values.push(value.clone());
        let any = self.machine.any_of(values);
        self.machine.declare(cell, any);
    }

    /// The arguments of a generic struct, as the values of its fields show them.
    fn with_inferred_arguments(
        &mut self,
        ty: TypeId,
        variant: Option<&str>,
        fields: &[(String, Typed)],
    ) -> TypeId {
        let Type::Data { id, arguments } = self.resolver.types[ty].clone() else { return ty };
        if !self.is_partial(ty) {
            return ty;
        }
        let variables: Vec<TypeId> =
            (0..arguments.len()).map(|index| self.intern(Type::Variable(index.to_string()))).collect();
        let open = self.intern(Type::Data { id, arguments: variables });
        let mut found = rustc_hash::FxHashMap::default();
        for (name, field) in fields {
            if let Some(pattern) = self.field_type(open, variant, name) {
                let actual = self.without_literals(field.ty);
                self.resolver.unify(pattern, actual, &mut found);
            }
        }
        let inferred = (0..arguments.len())
            .map(|index| found.get(&index.to_string()).copied().unwrap_or(self.types.unknown));
        let inferred = self.intern(Type::Data { id, arguments: inferred.collect() });
        self.merged(ty, inferred)
    }

    /// A `const` or a `static`.
    pub(super) fn constant(&mut self, id: ConstantId, context: Context) -> Typed {
        let constant = &self.program[id];
        let ty = self.written_type(&constant.ty, &context);
        let name = self.machine.name(&format!("{}@static {}", constant.name, id.0));
        if constant.is_static && (constant.is_mutable || has_interior_mutability(&constant.ty)) {
            if !self.is_kept(ty) {
                return Typed::new(self.machine.unknown(Cause::Stored(name)), ty);
            }
            self.stores.insert(name, Store::Static(id));
            let cell = self.machine.global(name);
            return Typed { place: Some(Place::of(cell)), ..Typed::new(self.machine.read(cell), ty) };
        }
        let key = (id, context.generic("Self"));
        let expression = match (self.run.constants.get(&key), &constant.value) {
            (Some(Some(known)), _) if constant.is_static || !matches!(known.value, Value::Object(_)) => {
                return known.clone();
            }
            (Some(None), _) | (_, None) => return Typed::new(self.machine.unknown(Cause::Stored(name)), ty),
            (_, Some(expression)) => expression,
        };
        self.run.constants.insert(key, None);
        let deadline = self.run.helper_deadline.take();
        let value = self.for_all_paths(|walk| {
            let cells = walk.machine.new_object(Kind::Variables, None);
            let outer = std::mem::replace(&mut walk.frame, Frame::new(None, context, cells));
            let value = walk.evaluate(expression);
            walk.frame = outer;
            value
        });
        self.run.helper_deadline = deadline;
        let typed = Typed::new(value.value, self.merged(ty, value.ty));
        self.run.constants.insert(key, Some(typed.clone()));
        typed
    }

    /// Code that is not followed may have changed this, though it has not put one handle in the place of another.
    pub(super) fn disturb(&mut self, typed: &Typed, cause: Cause) {
        let mut is_replaced = false;
        for alternative in self.machine.alternatives(&typed.value) {
            match alternative.value {
                Value::Object(object) => self.disturb_object(object, typed.ty, cause),
                Value::Unknown(_) => is_replaced |= self.is_number(typed.ty) || self.is_string(typed.ty),
                _ => is_replaced = true,
            }
        }
        if is_replaced && !self.reaches_handle(std::slice::from_ref(&typed.value)) {
            let unknown = self.machine.unknown(cause);
            self.store(typed, &unknown);
        }
    }

    /// The same for what a raw pointer points at: in `ptr::write(args.as_mut_ptr(), x)`, any element of `args`.
    pub(super) fn disturb_pointee(&mut self, pointer: &Value, cause: Cause) {
        for one in pointer.possibilities() {
            let Value::Address(address) = one else { continue };
            let Some(target) = self.natives.operand(address.pointee) else { continue };
            let value = match target.value {
                Value::Object(list) if list == address.cell.object => Value::Object(list),
                _ => self.machine.read(address.cell),
            };
            self.disturb(&Typed { value, ..Typed::clone(&target) }, cause);
        }
    }

    fn disturb_object(&mut self, object: ObjectId, ty: TypeId, cause: Cause) {
        if !matches!(self.machine.kind(object), Kind::List | Kind::Map | Kind::Record) {
            return;
        }
        self.machine.leave_open(object, cause);
        let has_fixed_length =
            matches!(self.resolver.types[ty], Type::Array { .. } | Type::Slice(_) | Type::Tuple(_));
        for key in self.machine.keys(object) {
            let old = [self.machine.read(Cell { object, key })];
            let is_safe = (key == Key::Length && has_fixed_length) || self.reaches_handle(&old);
            if !is_safe {
                let unknown = self.machine.unknown(cause);
                self.machine.write(Cell { object, key }, unknown);
            }
        }
    }
}

/// Whether a static of this type can change after it has got its first value.
fn has_interior_mutability(ty: &syn::Type) -> bool {
    let syn::Type::Path(path) = ty else { return false };
    let Some(last) = path.path.segments.last() else { return false };
    let name = name_of(&last.ident);
    let is_within = |argument: &syn::GenericArgument| match argument {
        syn::GenericArgument::Type(inner) => has_interior_mutability(inner),
        _ => false,
    };
    name.starts_with("Atomic")
        || is_among(&name, "Cell DashMap Mutex OnceCell OnceLock RefCell RwLock UnsafeCell")
        || given_arguments(&last.arguments).any(is_within)
}
