//! What a name means where it is written ([basic.lookup]).

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Cxx;
use super::index::{ClassId, Entity, EnumId, OriginId, ScopeId, Site, UnitId, VariableId};
use super::terms::Term;
use super::types::{Kind, Ty};
use crate::base::limits;
use crate::host::engine::{self, FunctionId};
use crate::read::cxx::syntax::{Name, Segment, SegmentKind, TemplateParameter, Tokens};

/// The point at which something is written.
#[derive(Clone)]
pub(super) struct Env<'a> {
    pub unit: UnitId,
    pub site: Site,
    /// The innermost class around it.
    pub class: Option<Ty>,
    locals: Option<Rc<Binding<'a>>>,
}

impl Default for Env<'_> {
    fn default() -> Self {
        let site = Site { scope: ScopeId::GLOBAL, origin: OriginId::default() };
        Self { unit: UnitId::default(), site, class: None, locals: None }
    }
}

struct Binding<'a> {
    name: &'a str,
    meaning: Meaning<'a>,
    outer: Option<Rc<Binding<'a>>>,
}

/// A long list would otherwise be dropped by recursion.
impl Drop for Binding<'_> {
    fn drop(&mut self) {
        let mut next = self.outer.take();
        while let Some(mut binding) = next.and_then(Rc::into_inner) {
            next = binding.outer.take();
        }
    }
}

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    Namespace(ScopeId),
    /// Also a template's argument that is a constant or a pack.
    Type(Ty),
    Term(Term<'a>),
    Pack(Rc<[Term<'a>]>),
    /// With the class that they were found through.
    Functions(Rc<[FunctionId]>, Option<Ty>),
    Variable(VariableId, Option<Ty>),
    Enumerator(EnumId, usize),
    /// With its qualifier.
    Undeclared(&'a str),
    /// A member of a type that is not known, which is that type again.
    Dependent(Ty),
}

/// The name under which a body's `using namespace` is bound.
const DIRECTIVE: &str = "using";

/// A scope, and those that its directives lead to.
#[derive(Default)]
struct UsedNamespaces {
    in_order: Vec<ScopeId>,
    positions: FxHashMap<ScopeId, usize>,
}

impl UsedNamespaces {
    fn add(&mut self, scope: ScopeId) {
        self.positions.entry(scope).or_insert_with(|| {
            self.in_order.push(scope);
            self.in_order.len() - 1
        });
    }

    /// In order, at least those that are among `declaring`. It goes through the shorter of the two lists.
    fn among(&self, declaring: &[ScopeId]) -> Vec<ScopeId> {
        if self.in_order.len() <= declaring.len() {
            return self.in_order.clone();
        }
        let mut found: Vec<ScopeId> =
            declaring.iter().copied().filter(|scope| self.positions.contains_key(scope)).collect();
        found.sort_unstable_by_key(|scope| self.positions[scope]);
        found
    }
}

#[derive(Default)]
pub(super) struct Lookups<'a> {
    in_namespaces: FxHashMap<(UnitId, ScopeId, &'a str), Rc<[Entity<'a>]>>,
    used_namespaces: FxHashMap<(UnitId, ScopeId), Rc<UsedNamespaces>>,
    bases: FxHashMap<(UnitId, Ty), &'a [Ty]>,
    class_keys: FxHashMap<ClassId, engine::Name>,
    /// Of the classes that are defined in bodies.
    pub local_envs: FxHashMap<ClassId, Env<'a>>,
    pub local_classes: FxHashMap<(*const (), String), (ScopeId, Option<ClassId>)>,
    pub enumerators: FxHashMap<EnumId, Vec<Option<i64>>>,
    pub aliases: FxHashMap<(UnitId, super::index::AliasId, Option<Ty>), Ty>,
    pub variables: FxHashMap<(UnitId, VariableId, Option<Ty>), Ty>,
    pub depth: usize,
}

impl<'a> Env<'a> {
    pub fn new(unit: UnitId, site: Site) -> Self {
        Self { unit, site, class: None, locals: None }
    }

    pub fn bind(&mut self, name: &'a str, meaning: Meaning<'a>) {
        self.locals = Some(Rc::new(Binding { name, meaning, outer: self.locals.take() }));
    }

    pub fn bind_directive(&mut self, namespace: Meaning<'a>) {
        self.bind(DIRECTIVE, namespace);
    }

    /// Parameters that have no argument are open.
    pub fn bind_parameters(&mut self, parameters: &[TemplateParameter<'a>], arguments: &[Ty]) {
        for (position, parameter) in parameters.iter().enumerate() {
            if let Some(name) = parameter.name {
                self.bind(name.text(), Meaning::Type(arguments.get(position).copied().unwrap_or(Ty::OPEN)));
            }
        }
    }

    fn bindings(&self) -> impl Iterator<Item = &Binding<'a>> {
        std::iter::successors(self.locals.as_deref(), |binding| binding.outer.as_deref())
    }

    pub fn local(&self, name: &str) -> Option<&Meaning<'a>> {
        self.bindings().find(|binding| binding.name == name).map(|binding| &binding.meaning)
    }

    fn directives(&self) -> impl Iterator<Item = &Meaning<'a>> {
        self.bindings().filter(|binding| binding.name == DIRECTIVE).map(|binding| &binding.meaning)
    }
}

impl<'a> Cxx<'a> {
    /// The unit in which a declaration is read: the one at hand, if that has it.
    pub(super) fn unit_for(&self, origin: OriginId) -> UnitId {
        let unit = self.frame.env.unit;
        if self.index.sees(unit, origin) { unit } else { self.index[origin] }
    }

    /// The point of a declaration. `owner` is the instance of the class that it is a member of.
    pub(super) fn env_at(&mut self, site: Site, owner: Option<Ty>) -> Env<'a> {
        let owner = owner.or_else(|| Some(self.open_instance(self.index[site.scope].class?)));
        let mut env = owner.map_or_else(|| Env::new(UnitId::default(), site), |owner| self.class_env(owner));
        // A definition outside its class is in a unit that the class's header does not decide.
        (env.unit, env.site) = (self.unit_for(site.origin), site);
        env
    }

    pub(super) fn class_env(&mut self, ty: Ty) -> Env<'a> {
        let Kind::Class { class, arguments, outer } = self.types.kind(ty) else {
            return self.frame.env.clone();
        };
        let site = Site { scope: self.index[class].members, ..self.index[class].site };
        let mut env = match (self.lookups.local_envs.get(&class), outer) {
            (Some(env), _) => env.clone(),
            (None, Some(outer)) => self.class_env(outer),
            (None, None) => Env::new(UnitId::default(), site),
        };
        (env.unit, env.site, env.class) = (self.unit_for(site.origin), site, Some(self.types.bare(ty)));
        env.bind_parameters(self.index[class].parameters, arguments);
        env
    }

    /// A class whose template arguments, if it has any, are not known.
    pub(super) fn open_instance(&mut self, class: ClassId) -> Ty {
        let outer = self.index[self.index[class].site.scope].class.map(|outer| self.open_instance(outer));
        self.types.intern(Kind::Class { class, arguments: &[], outer })
    }

    /// The same for the copies of one class that different macros make.
    pub(super) fn class_key(&mut self, class: ClassId) -> engine::Name {
        if let Some(&key) = self.lookups.class_keys.get(&class) {
            return key;
        }
        let span = self.index[class].record.tokens.span();
        let key =
            self.machine.private_name(self.index[class].name, &format!("{}:{}", span.file.0, span.start));
        self.lookups.class_keys.insert(class, key);
        let open = self.open_instance(class);
        for &base in self.bases(open) {
            if let Some(base) = self.types.class(base).map(|base| self.class_key(base)) {
                self.machine.add_base(key, base);
            }
        }
        key
    }

    pub(super) fn bases(&mut self, ty: Ty) -> &'a [Ty] {
        let Some(class) = self.types.class(ty) else { return &[] };
        let written = self.index[class].record.bases;
        if written.is_empty() {
            return &[];
        }
        let key = (self.unit_for(self.index[class].site.origin), self.types.bare(ty));
        if let Some(known) = self.lookups.bases.get(&key) {
            return known;
        }
        self.lookups.bases.insert(key, &[]);
        let mut env = self.class_env(ty);
        env.site.scope = self.index[class].site.scope;
        let bases: Vec<Ty> =
            self.within(env, |walk| written.iter().map(|base| walk.resolve(base.ty)).collect());
        let bases = &*self.arena.alloc_slice_copy(&bases);
        self.lookups.bases.insert(key, bases);
        bases
    }

    /// The class and its bases, the nearest first.
    pub(super) fn ancestry(&mut self, ty: Ty) -> Vec<Ty> {
        let mut found = vec![self.types.bare(ty)];
        let mut next = 0;
        while let Some(&current) = found.get(next)
            && next < limits::cxx::TYPE_DEPTH
        {
            for &base in self.bases(current) {
                if !found.contains(&self.types.bare(base)) {
                    found.push(self.types.bare(base));
                }
            }
            next += 1;
        }
        found
    }

    /// The instance of `base` that a class is or derives from.
    pub(super) fn as_base(&mut self, ty: Ty, base: ClassId) -> Option<Ty> {
        if self.types.class(ty)? == base {
            return Some(self.types.bare(ty));
        }
        let key = self.class_key(base);
        self.ancestry(ty)
            .into_iter()
            .find(|&one| self.types.class(one).is_some_and(|class| self.class_key(class) == key))
    }

    pub(super) fn meaning(&mut self, name: &'a Name<'a>) -> Meaning<'a> {
        if self.lookups.depth >= limits::cxx::TYPE_DEPTH || self.is_too_deep() {
            return Meaning::Dependent(Ty::UNKNOWN);
        }
        self.lookups.depth += 1;
        self.machine.spend(1);
        let first = &name.segments[0];
        let is_qualifier = name.segments.len() > 1;
        let mut meaning = match name.is_global {
            true => self.member(Meaning::Namespace(ScopeId::GLOBAL), first, is_qualifier),
            false => self.unqualified(first, is_qualifier),
        };
        for (position, segment) in name.segments.iter().enumerate().skip(1) {
            let outer = self.with_arguments(meaning, &name.segments[position - 1]);
            meaning = self.member(outer, segment, position + 1 < name.segments.len());
        }
        self.lookups.depth -= 1;
        meaning
    }

    /// A library's template is a type once it has its arguments.
    fn with_arguments(&mut self, meaning: Meaning<'a>, segment: &'a Segment<'a>) -> Meaning<'a> {
        match (meaning, segment.arguments) {
            (Meaning::Undeclared(name), Some(_)) => Meaning::Type(self.library_type(name, segment)),
            (meaning, _) => meaning,
        }
    }

    fn word_of(segment: &Segment<'a>) -> &'a str {
        match segment.kind {
            SegmentKind::Identifier(word) | SegmentKind::Operator(word) => word,
            _ => "~",
        }
    }

    /// With `wants_type`, a value of that name hides nothing.
    pub(super) fn unqualified(&mut self, segment: &'a Segment<'a>, wants_type: bool) -> Meaning<'a> {
        if let SegmentKind::Decltype(operand) = segment.kind {
            return Meaning::Type(self.type_of(operand));
        }
        let word = Self::word_of(segment);
        let env = self.frame.env.clone();
        match env.local(word) {
            Some(&Meaning::Type(ty)) => return Meaning::Type(self.bound_type(ty, segment)),
            Some(Meaning::Term(_) | Meaning::Pack(_)) if wants_type => {}
            Some(Meaning::Pack(terms))
                if let Some(term) = self.frame.pack_index.and_then(|index| terms.get(index)) =>
            {
                return Meaning::Term(term.clone());
            }
            Some(meaning) => return meaning.clone(),
            None => {}
        }
        let mut instance = env.class;
        let mut next = Some(env.site.scope);
        while let Some(scope) = next {
            next = self.index[scope].parent;
            let found = match self.index[scope].class {
                Some(class) => {
                    let ty = instance.filter(|&ty| self.types.class(ty) == Some(class));
                    let ty = ty.unwrap_or_else(|| self.open_instance(class));
                    instance = if let Kind::Class { outer, .. } = self.types.kind(ty) { outer } else { None };
                    self.in_class(ty, segment, wants_type)
                }
                None => self.in_namespace(scope, segment, wants_type),
            };
            if let Some(found) = found {
                return found;
            }
        }
        for directive in env.directives() {
            if let Meaning::Namespace(scope) = directive
                && let Some(found) = self.in_namespace(*scope, segment, wants_type)
            {
                return found;
            }
        }
        Meaning::Undeclared(if self.is_of_binding(word, &env) { self.joined("cl", word) } else { word })
    }

    /// Whether `using namespace cl` makes a word the name of one of the C++ binding's classes.
    fn is_of_binding(&mut self, word: &'a str, env: &Env<'a>) -> bool {
        let is_class = ["Kernel", "Program", "Buffer", "Image", "Sampler", "Local", "Memory", "make_kernel"]
            .iter()
            .any(|start| word.starts_with(start));
        let is_binding = |name: &Name<'_>| name.as_identifier() == Some("cl");
        is_class
            && (env.directives().any(|directive| matches!(directive, Meaning::Undeclared("cl")))
                || self
                    .index
                    .scopes_around(env.site.scope)
                    .any(|scope| self.index.directives(env.unit, scope).any(is_binding)))
    }

    fn joined(&self, qualifier: &str, word: &'a str) -> &'a str {
        if qualifier.is_empty() {
            word
        } else {
            self.units.interner.word(&format!("{qualifier}::{word}")).as_str()
        }
    }

    /// What a template's parameter stands for: a pack's element, or an instance of a template.
    fn bound_type(&mut self, ty: Ty, segment: &'a Segment<'a>) -> Ty {
        match (self.types.kind(ty), segment.arguments) {
            (Kind::Pack(types), _) if let Some(index) = self.frame.pack_index => {
                types.get(index).copied().unwrap_or_default()
            }
            (Kind::Class { class, outer, .. }, Some(_)) => self.instance(&[class], segment, outer),
            (Kind::Library(name, _), Some(_)) => self.library_type(name, segment),
            _ => ty,
        }
    }

    pub(super) fn member(
        &mut self,
        outer: Meaning<'a>,
        segment: &'a Segment<'a>,
        wants_type: bool,
    ) -> Meaning<'a> {
        let word = Self::word_of(segment);
        match outer {
            Meaning::Namespace(scope) => self
                .in_namespace(scope, segment, wants_type)
                .unwrap_or_else(|| Meaning::Undeclared(self.joined(self.index[scope].name, word))),
            Meaning::Undeclared(qualifier) => Meaning::Undeclared(self.joined(qualifier, word)),
            Meaning::Type(ty) | Meaning::Dependent(ty) => match self.types.kind(ty) {
                Kind::Class { .. } => {
                    self.in_class(ty, segment, wants_type).unwrap_or(Meaning::Dependent(Ty::UNKNOWN))
                }
                Kind::Enum(id) => {
                    let enumerators = self.index[id].syntax.enumerators.unwrap_or_default();
                    let position = enumerators.iter().position(|enumerator| enumerator.name.is(word));
                    position
                        .map_or(Meaning::Dependent(Ty::UNKNOWN), |position| Meaning::Enumerator(id, position))
                }
                Kind::Library(name, []) => Meaning::Undeclared(self.joined(name, word)),
                Kind::Library(..) => Meaning::Dependent(self.library_member(ty, word)),
                Kind::Open | Kind::Constant(_) => Meaning::Dependent(self.types.bare(ty)),
                _ => Meaning::Dependent(Ty::UNKNOWN),
            },
            _ => Meaning::Dependent(Ty::UNKNOWN),
        }
    }

    pub(super) fn in_class(
        &mut self,
        ty: Ty,
        segment: &'a Segment<'a>,
        wants_type: bool,
    ) -> Option<Meaning<'a>> {
        let word = Self::word_of(segment);
        for owner in self.ancestry(ty) {
            let Some(class) = self.types.class(owner) else { continue };
            let entities = self.index.declared(self.frame.env.unit, self.index[class].members, word);
            if let Some(found) = self.pick(&entities, segment, Some(owner), wants_type) {
                return Some(found);
            }
            if self.index[class].name == word && segment.arguments.is_none() {
                return Some(Meaning::Type(owner));
            }
        }
        None
    }

    /// The methods of this name, for a name that is not written: an operator's.
    pub(super) fn methods_named(&mut self, ty: Ty, word: &'a str) -> Option<Rc<[FunctionId]>> {
        self.types.class(ty)?;
        let segment = self.arena.alloc(Segment { kind: SegmentKind::Operator(word), arguments: None });
        if let Meaning::Functions(functions, _) = self.in_class(ty, segment, false)? {
            Some(functions)
        } else {
            None
        }
    }

    fn in_namespace(
        &mut self,
        scope: ScopeId,
        segment: &'a Segment<'a>,
        wants_type: bool,
    ) -> Option<Meaning<'a>> {
        let (unit, word) = (self.frame.env.unit, Self::word_of(segment));
        let entities = match self.lookups.in_namespaces.get(&(unit, scope, word)) {
            Some(known) => known.clone(),
            None => {
                let used = self.used_namespaces(scope);
                let scopes = used.among(self.index.declaring_scopes.get(word).map_or(&[], Vec::as_slice));
                let all: Rc<[Entity<'a>]> =
                    scopes.iter().flat_map(|&scope| self.index.declared(unit, scope, word)).collect();
                self.lookups.in_namespaces.insert((unit, scope, word), all.clone());
                all
            }
        };
        self.pick(&entities, segment, None, wants_type)
    }

    fn used_namespaces(&mut self, scope: ScopeId) -> Rc<UsedNamespaces> {
        let (unit, index) = (self.frame.env.unit, &self.index);
        let find = || {
            let mut found = UsedNamespaces::default();
            found.add(scope);
            let mut next = 0;
            while let Some(&current) = found.in_order.get(next) {
                for name in index.directives(unit, current) {
                    let seen_from = |from: &ScopeId| index.scope_named(unit, *from, name.segments, true);
                    if let Some(used) =
                        seen_from(&current).or_else(|| found.in_order.iter().find_map(seen_from))
                    {
                        found.add(used);
                    }
                }
                next += 1;
            }
            Rc::new(found)
        };
        self.lookups.used_namespaces.entry((unit, scope)).or_insert_with(find).clone()
    }

    /// The meaning of all that one scope declares under a name.
    pub(super) fn pick(
        &mut self,
        entities: &[Entity<'a>],
        segment: &'a Segment<'a>,
        owner: Option<Ty>,
        wants_type: bool,
    ) -> Option<Meaning<'a>> {
        let mut functions = Vec::new();
        let mut classes = Vec::new();
        let mut other = None;
        for entity in entities {
            match *entity {
                Entity::Function(function) if !wants_type => functions.push(function),
                Entity::Variable(variable) if !wants_type => return Some(Meaning::Variable(variable, owner)),
                Entity::Enumerator(id, position) if !wants_type => {
                    return Some(Meaning::Enumerator(id, position));
                }
                Entity::Class(class) => classes.push(class),
                Entity::Other(name, scope) => match self.used_name(name, scope, owner, segment) {
                    Meaning::Functions(more, _) => functions.extend(more.iter()),
                    meaning => other = other.or(Some(meaning)),
                },
                Entity::Namespace(scope) => other = other.or(Some(Meaning::Namespace(scope))),
                Entity::Enum(id) => other = Some(Meaning::Type(self.types.intern(Kind::Enum(id)))),
                Entity::Alias(alias) if other.is_none() && classes.is_empty() => {
                    other = Some(Meaning::Type(self.alias_type(alias, segment, owner)));
                }
                _ => {}
            }
        }
        if !functions.is_empty() {
            return Some(Meaning::Functions(functions.into(), owner));
        }
        if !classes.is_empty() {
            return Some(Meaning::Type(self.instance(&classes, segment, owner)));
        }
        other
    }

    /// What `using a::b` brings in, with the template arguments that `b` is used with.
    fn used_name(
        &mut self,
        name: &'a Name<'a>,
        scope: ScopeId,
        owner: Option<Ty>,
        used: &'a Segment<'a>,
    ) -> Meaning<'a> {
        let mut env = self.frame.env.clone();
        let mut name = name;
        if used.arguments.is_some() {
            let segments = self.arena.alloc_slice_copy(name.segments);
            segments[name.segments.len() - 1].arguments = used.arguments;
            name = self.arena.alloc(Name { segments, is_global: name.is_global, tokens: Tokens::default() });
            // The arguments are the user's to resolve, and a qualified name is seldom hidden there.
            return self.meaning(name);
        }
        match owner {
            Some(owner) => env = self.class_env(owner),
            None => env = Env::new(env.unit, Site { scope, ..env.site }),
        }
        self.within(env, |walk| walk.meaning(name))
    }
}
