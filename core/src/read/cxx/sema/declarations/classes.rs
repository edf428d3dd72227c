//! Structs, classes and unions: their definitions, their bases and the lookup of their members.
//!
//! A class is *opened* when a member is first looked up: its definition is chosen, its bases are resolved and
//! its members are declared. It gets a layout later still, in `lower`.

use super::Site;
use super::functions::FunctionId;
use super::variables::{AliasId, VariableId};
use crate::base::diagnostics::Span;
use crate::base::text::lists;
use crate::model::source::{Doubts, TypeId, UnknownCause};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::outcome::{Context, Failure, Memo, Outcome, UnknownId, if_valid, invalid};
use crate::read::cxx::sema::scopes::{Entity, Env, Found, Scope, ScopeId, ScopeKind, Wanted};
use crate::read::cxx::sema::templates::TemplateId;
use crate::read::cxx::sema::types::{Argument, Kind, Ty};
use crate::read::cxx::syntax::{self, Access, Name, Record, RecordKey, Simple, TypeKind};
use crate::read::cxx::token::Token;

table!(ClassId, classes, Class<'a>);

pub(crate) struct Class<'a> {
    /// Without its template arguments.
    pub(crate) name: &'a str,
    pub(crate) ty: Ty,
    pub(crate) span: Span,
    /// The scope that it is a member of.
    pub(crate) home: ScopeId,
    pub(crate) origin: Option<Origin<'a>>,
    pub(crate) definition: Option<Definition<'a>>,
    /// Earlier declarations, whose attributes count.
    pub(crate) declarations: Vec<Definition<'a>>,
    state: State,
    pub(crate) bases: Vec<Base>,
    pub(crate) fields: Vec<VariableId>,
    /// What was not understood among its members, with the number of fields before it.
    pub(crate) unreadable: Vec<(usize, UnknownId)>,
    /// Its member functions, of every kind.
    pub(crate) methods: Vec<FunctionId>,
    pub(crate) inherited_constructors: Vec<&'a Name<'a>>,
    /// The functions that only argument-dependent lookup finds.
    pub(crate) friend_functions: Vec<FunctionId>,
    friend_names: Vec<&'a str>,
    pub(crate) anonymous_members: Vec<ClassId>,
    /// The member of the enclosing class that it is the type of, if it is anonymous.
    pub(crate) anonymous_member: Option<VariableId>,
    /// The typedef that names it, if it has no name of its own.
    pub(crate) typedef: Option<AliasId>,
    pub(crate) closure: Option<&'a syntax::Lambda<'a>>,
    pub(crate) lowered: Memo<TypeId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub template: TemplateId,
    pub arguments: &'a [Argument<'a>],
}

#[derive(Clone, Copy)]
pub(crate) struct Definition<'a> {
    pub record: &'a Record<'a>,
    /// With the template's parameters bound.
    pub env: Env,
    pub macros_before: MacrosBefore<'a>,
}

/// The undefined macros before a class, any of which may hold a `#pragma pack` or an attribute.
#[derive(Clone, Copy, Default)]
pub(crate) struct MacrosBefore<'a> {
    /// Its name speaks of packing, so the class is unknown. The others make it assumed.
    pub packing: Option<&'a str>,
    /// It may begin something, which nothing has ended.
    pub opening: Option<&'a Token<'a>>,
    /// No declaration stands between it and the class.
    pub adjacent: Option<&'a Token<'a>>,
}

#[derive(Clone, Copy)]
enum State {
    Closed,
    /// Its definition is being chosen, or its bases resolved. It is incomplete.
    Opening,
    Open(Env, Doubts),
    Failed(Failure),
}

#[derive(Clone, Copy)]
pub(crate) struct Base {
    pub ty: Ty,
    pub span: Span,
    pub is_virtual: bool,
    pub is_public: bool,
    /// Unqualified lookup does not search it ([temp.dep]).
    pub is_dependent: bool,
}

#[derive(Default)]
pub(crate) struct Search<'a> {
    pub found: Option<Found<'a>>,
    /// Something that we could not search may declare the name.
    pub unseen: Option<UnknownId>,
}

/// Members that the real library classes have and the prelude may leave out.
const LIBRARY_MEMBERS: &str = "at back begin capacity cbegin cend const_iterator const_pointer const_reference data \
    difference_type element_type emplace empty end extent fill first_type front has_value imag iterator \
    iterator_category max_size pointer rbegin real reference rend reset second_type size size_type swap value_or \
    value_type x y z w";

impl<'a> Sema<'a> {
    pub(crate) fn new_class(
        &mut self,
        name: &'a str,
        span: Span,
        home: ScopeId,
        origin: Option<Origin<'a>>,
    ) -> ClassId {
        let placeholder = self.intern(Kind::Dependent);
        let class = Class {
            name,
            ty: placeholder,
            span,
            home,
            origin,
            definition: None,
            declarations: Vec::new(),
            state: State::Closed,
            bases: Vec::new(),
            fields: Vec::new(),
            unreadable: Vec::new(),
            methods: Vec::new(),
            inherited_constructors: Vec::new(),
            friend_functions: Vec::new(),
            friend_names: Vec::new(),
            anonymous_members: Vec::new(),
            anonymous_member: None,
            typedef: None,
            closure: None,
            lowered: Memo::Pending,
        };
        let class = ClassId::push(self, class);
        self[class].ty = self.intern(Kind::Class(class));
        class
    }

    /// In C, a tag within a struct belongs to the scope around the struct.
    pub(crate) fn home_of_tags(&self, scope: ScopeId) -> ScopeId {
        let is_home = |&scope: &ScopeId| !self.is_c() || self.class_of_scope(scope).is_none();
        self.enclosing(scope).find(is_home).unwrap_or(scope)
    }

    /// The class or enum that `site`'s scope already declares under this name.
    pub(crate) fn declared_tag(&self, name: &'a str, site: Site<'a>) -> Option<Ty> {
        let scope = match self[site.env.scope] {
            Scope { kind: ScopeKind::Template { .. }, parent: Some(class), .. } => class,
            _ => self.home_of_tags(site.env.scope),
        };
        self.bindings_of(scope, name).find_map(|binding| match binding.entity {
            Entity::Tag(ty) => Some(ty),
            _ => None,
        })
    }

    pub(crate) fn declare_class(&mut self, record: &'a Record<'a>, site: Site<'a>) -> Ty {
        let name = record.name.and_then(|name| name.last().identifier());
        let span = record.name.map_or(record.tokens, |name| name.tokens).span();
        let earlier = name.and_then(|name| self.declared_tag(name, site)).and_then(|ty| self.as_class(ty));
        let class = match earlier
            .filter(|&class| record.members.is_none() || self[class].definition.is_none())
        {
            Some(class) => class,
            None => {
                let home = self.home_of_tags(site.env.scope);
                let unnamed = if record.key == RecordKey::Union { "unnamed union" } else { "unnamed struct" };
                let class = self.new_class(name.unwrap_or(unnamed), span, home, None);
                if let Some(name) = name {
                    self.bind_at(
                        Site { env: Env { scope: home, ..site.env }, ..site },
                        name,
                        Entity::Tag(self[class].ty),
                    );
                }
                class
            }
        };
        let definition =
            Definition { record, env: self.here(site.env), macros_before: self.macros_before(site) };
        if record.members.is_none() {
            if self[class].definition.is_none() {
                self[class].declarations.push(definition);
            }
            return self[class].ty;
        }
        self[class].definition = Some(definition);
        self[class].span = span;
        if !site.is_built_in()
            && !self[site.env.scope].is_templated
            && self.is_declared_for_good(site.env.scope)
        {
            self.listing.classes.push(class);
        }
        if self.is_c() {
            // A failure is remembered, and reported where the class is used.
            _ = self.isolated(|sema| sema.open_class(class));
        }
        self[class].ty
    }

    /// A class's members are declared late, so a nested class has those of the class around it.
    pub(crate) fn macros_before(&self, site: Site<'a>) -> MacrosBefore<'a> {
        if self.is_namespace(site.env.scope) {
            return self.macros_before;
        }
        let outer = self.enclosing(site.env.scope).find_map(|scope| self.class_of_scope(scope));
        outer.and_then(|class| self[class].definition).map(|outer| outer.macros_before).unwrap_or_default()
    }

    /// Makes room for an explicit specialisation of a member class.
    pub(crate) fn forget_definition(&mut self, scope: ScopeId, name: &'a Name<'a>) {
        let Some(name) = name.last().identifier() else { return };
        let declared = self.bindings_of(scope, name).next().map(|binding| binding.entity);
        if let Some(Entity::Tag(ty)) = declared
            && let Some(class) = self.as_class(ty)
        {
            self[class].definition = None;
        }
    }

    /// `typedef struct {..} Name;`
    pub(crate) fn name_for_linkage(&mut self, tag: Ty, alias: AliasId) {
        match self.kind(tag) {
            Kind::Class(class)
                if self[class].typedef.is_none()
                    && self[class].definition.is_some_and(|definition| definition.record.name.is_none()) =>
            {
                self[class].typedef = Some(alias);
                self[class].name = self[alias].name;
            }
            Kind::Enum(enumeration) if self[enumeration].written.name.is_none() => {
                self[enumeration].name = self[alias].name
            }
            _ => {}
        }
    }

    pub(crate) fn declare_friend(&mut self, class: ClassId, simple: &'a Simple<'a>, site: Site<'a>) {
        let name = match (simple.declarators.first(), simple.specifiers.ty.kind) {
            (Some(declarator), _) => declarator.name,
            (None, TypeKind::Record(record)) => record.name,
            (None, TypeKind::Named(name)) => Some(name),
            (None, _) => None,
        };
        self[class].friend_names.extend(name.and_then(|name| name.last().identifier()));
        if let ([declarator], Some(name)) = (simple.declarators, name)
            && let TypeKind::Function(function) = declarator.ty.kind
            && name.qualifier().is_empty()
            && name.last().arguments.is_none()
        {
            let friend = self.new_function(&simple.specifiers, declarator, function, site);
            self[class].friend_functions.push(friend);
        }
    }

    /// Friends are matched by name only. Where `class` has others, we cannot tell that they are not typedefs.
    pub(crate) fn is_befriended(&mut self, class: ClassId, askers: &[ClassId]) -> Outcome<bool> {
        let friends = &self[class].friend_names;
        if friends.is_empty() || askers.iter().any(|&asker| friends.contains(&self[asker].name)) {
            return Ok(!friends.is_empty());
        }
        self.unsupported("whether a private member may be named")
    }

    pub(crate) fn add_unreadable_member(&mut self, class: ClassId, unknown: UnknownId) {
        let position = self[class].fields.len();
        self[class].unreadable.push((position, unknown));
    }

    pub(crate) fn class_scope(&mut self, class: ClassId) -> Outcome<ScopeId> {
        Ok(self.open_class(class)?.scope)
    }

    pub(crate) fn is_open(&self, class: ClassId) -> bool {
        matches!(self[class].state, State::Open(..))
    }

    pub(crate) fn is_built_in(&self, class: ClassId) -> bool {
        self[class].span == Span::NOWHERE
    }

    /// The prelude says how this class is laid out, and not all that can be done with it.
    pub(crate) fn is_sketch(&self, class: ClassId) -> bool {
        self.is_built_in(class)
            && !(self[class].fields.is_empty()
                && self[class]
                    .bases
                    .iter()
                    .all(|base| self.as_class(base.ty).is_some_and(|base| !self.is_sketch(base))))
    }

    pub(crate) fn is_union(&self, class: ClassId) -> bool {
        self[class].definition.is_some_and(|definition| definition.record.key == RecordKey::Union)
    }

    /// The point after its last member.
    pub(crate) fn open_class(&mut self, class: ClassId) -> Outcome<Env> {
        match self[class].state {
            State::Open(env, doubts) => {
                self.doubt(doubts);
                Ok(env)
            }
            State::Failed(failure) => Err(failure),
            State::Opening => invalid("a class is used before it is complete"),
            State::Closed => {
                self[class].state = State::Opening;
                let (opened, doubts) = self.isolated(|sema| sema.nested(|sema| sema.declare_members(class)));
                self[class].state = match opened {
                    Ok(Some(env)) => State::Open(env, doubts),
                    // It may yet be defined.
                    Ok(None) => {
                        self[class].state = State::Closed;
                        return self.incomplete(class);
                    }
                    Err(failure) => State::Failed(Failure::Unknown(self.harden(failure, self[class].span))),
                };
                self.open_class(class)
            }
        }
    }

    /// Whether it is a template argument between its declaration and its definition. The compiler may have
    /// instantiated that template while the class was incomplete, and we would do so afterwards.
    pub(crate) fn may_be_probed_early(&mut self, class: ClassId) -> Outcome<bool> {
        let tokens = &self.stream.list;
        let start_of = |declared: &Definition<'a>| tokens.element_offset(declared.record.tokens.0.first()?);
        let declared = self[class].declarations.first().and_then(start_of);
        let defined = self[class].definition.as_ref().and_then(start_of);
        let between =
            declared.zip(defined).and_then(|(start, end)| tokens.get(start..end)).unwrap_or_default();
        self.spend(between.len() / 64)?;
        let is_argument = |window: &[Token<'a>]| {
            window[1].is(self[class].name)
                && matches!((window[0].text(), window[2].text()), ("<" | ",", ">" | ","))
        };
        Ok(between.windows(3).any(is_argument))
    }

    /// A class that is never defined fails a substitution, unless a header that we lack may define it.
    fn incomplete<T>(&mut self, class: ClassId) -> Outcome<T> {
        let is_template = self[class].origin.is_some();
        if self.context.is_probing && (is_template || self.missing_headers.is_empty()) {
            return invalid("a class is not defined");
        }
        let name = self.type_name(self[class].ty);
        Err(Failure::Unknown(self.new_unknown(&name, self[class].span, UnknownCause::Undefined)))
    }

    fn declare_members(&mut self, class: ClassId) -> Outcome<Option<Env>> {
        let mut is_primary = false;
        if let Some(origin) = self[class].origin {
            let Some(choice) = self.choose_class_definition(origin)? else { return Ok(None) };
            self[class].definition = Some(choice.definition);
            self[class].span = choice.definition.record.name.map_or(Span::NOWHERE, |name| name.tokens.span());
            is_primary = choice.is_primary;
            self[class].declarations = choice.declarations;
        }
        let Some(Definition { record, env, .. }) = self[class].definition else { return Ok(None) };
        if let Some(key) = record.tokens.0.first() {
            self.doubt(key.doubts());
        }
        for base in record.bases {
            self.resolve_base(class, base, record.key, env)?;
        }
        let inside = self.enter(ScopeKind::Class(class), env);
        // Members are declared while lookups for their qualifiers may already come back here.
        self[class].state = State::Open(inside, self.doubts);
        if record.name.is_some() && !self.is_c() {
            self.bind(inside.scope, self[class].name, Entity::Injected(class));
        }
        let members = record.members.unwrap_or_default();
        self.spend(members.len() / 4)?;
        self.declare_all(members, inside, record.key != RecordKey::Class);
        if let Some(origin) = self[class].origin {
            self.declare_out_of_line_members(origin, is_primary, inside);
        }
        Ok(Some(inside))
    }

    /// Opens a closure's class, whose only member is its call operator.
    pub(crate) fn open_closure(&mut self, class: ClassId, env: Env) -> Env {
        let inside = self.enter(ScopeKind::Class(class), env);
        self[class].state = State::Open(inside, Doubts::NONE);
        inside
    }

    fn resolve_base(
        &mut self,
        class: ClassId,
        base: &'a syntax::Base<'a>,
        key: RecordKey,
        env: Env,
    ) -> Outcome<()> {
        self.depend_on(base.ty.tokens)?;
        let watching = Context { independent_scope: Some(env.scope), ..Context::default() };
        let (types, is_dependent) = self.within(watching, |sema| {
            let types = match base.is_expansion {
                true => sema.expand_closed(base.ty.tokens, env, |sema| sema.resolve_type(base.ty, env)),
                false => Ok(vec![sema.type_or_unknown(base.ty, env)]),
            };
            (types, sema.context.independent_scope.is_none())
        });
        for ty in types? {
            // The compiler completes a base here, so what the base asks about this class finds it incomplete.
            if let Some(base) = self.as_class(ty) {
                _ = self.isolated(|sema| sema.open_class(base));
            }
            let is_public = base.access.map_or(key != RecordKey::Class, |access| access == Access::Public);
            self[class].bases.push(Base {
                ty,
                span: base.ty.tokens.span(),
                is_virtual: base.is_virtual,
                is_public,
                is_dependent,
            });
        }
        Ok(())
    }

    /// The open class that a base stands for.
    pub(crate) fn base_class(&mut self, base: Base) -> Outcome<ClassId> {
        match self.kind(base.ty) {
            Kind::Class(class) => {
                let opened = self.open_class(class);
                self.must(opened, base.span).map(|_| class)
            }
            Kind::Unknown(unknown) => Err(Failure::Unknown(unknown)),
            _ => self.unsupported("the members of this base"),
        }
    }

    /// Qualified lookup ([class.member.lookup]). `None` is certain.
    pub(crate) fn find_member(
        &mut self,
        class: ClassId,
        name: &'a str,
        wanted: Wanted,
    ) -> Outcome<Option<Found<'a>>> {
        let search = self.search_class(class, name, u32::MAX, wanted, true)?;
        if let (None, Some(unseen)) = (search.found, search.unseen) {
            return Err(Failure::Unknown(unseen));
        }
        let may_be_left_out = |name: &str| {
            !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) || lists(LIBRARY_MEMBERS, name)
        };
        if search.found.is_none() && self.is_sketch(class) && name != "=" && may_be_left_out(name) {
            return self.unsupported("this member of a library's class");
        }
        Ok(search.found)
    }

    pub(crate) fn search_class(
        &mut self,
        class: ClassId,
        name: &'a str,
        horizon: u32,
        wanted: Wanted,
        is_qualified: bool,
    ) -> Outcome<Search<'a>> {
        let scope = self.class_scope(class)?;
        if let Some(found) = self.find_declared(scope, name, horizon, wanted)? {
            return Ok(Search { found: Some(found), unseen: None });
        }
        let mut search =
            Search { found: None, unseen: self[class].unreadable.first().map(|(_, unknown)| *unknown) };
        for inner in self[class].anonymous_members.clone() {
            let within = self.nested(|sema| sema.search_class(inner, name, u32::MAX, wanted, true))?;
            if within.found.is_some() {
                return Ok(within);
            }
        }
        for index in 0..self[class].bases.len() {
            let base = self[class].bases[index];
            if base.is_dependent && !is_qualified {
                continue;
            }
            let inherited = match self.base_class(base) {
                Ok(base) => self.nested(|sema| sema.search_class(base, name, u32::MAX, wanted, true))?,
                Err(failure) => Search { found: None, unseen: Some(self.harden(failure, base.span)) },
            };
            search.unseen = search.unseen.or(inherited.unseen);
            let Some(found) = inherited.found else { continue };
            match search.found {
                Some(earlier) if !self.is_same_member(earlier.entity, found.entity)? => {
                    if self[class].bases.iter().any(|base| base.is_virtual) {
                        return self.unsupported("a name that several virtual bases declare");
                    }
                    return invalid("a name is found in two bases");
                }
                Some(_) => {}
                None => search.found = Some(Found { is_public: found.is_public && base.is_public, ..found }),
            }
        }
        Ok(search)
    }

    fn is_same_member(&mut self, first: Entity<'a>, second: Entity<'a>) -> Outcome<bool> {
        Ok(match (first, second) {
            (Entity::Alias(first), Entity::Alias(second)) => {
                let first = self.alias_type(first)?;
                let second = self.alias_type(second)?;
                self.is_same_type(first, second)?
            }
            (Entity::Injected(first), Entity::Injected(second)) => {
                self[first].origin.map(|origin| origin.template)
                    == self[second].origin.map(|origin| origin.template)
            }
            _ => first == second,
        })
    }

    /// The indices of the bases that lead from `derived` to `target`. A class leads to itself by none.
    pub(crate) fn base_path(&mut self, derived: ClassId, target: ClassId) -> Outcome<Option<Vec<u32>>> {
        if derived == target {
            return Ok(Some(Vec::new()));
        }
        if if_valid(self.probing(|sema| sema.open_class(derived)))?.is_none() {
            return Ok(None);
        }
        for index in 0..self[derived].bases.len() {
            let base = self.base_class(self[derived].bases[index])?;
            if let Some(mut path) = self.nested(|sema| sema.base_path(base, target))? {
                path.insert(0, index as u32);
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Its direct and indirect bases, each once, the nearest first.
    pub(crate) fn all_bases(&mut self, class: ClassId) -> Outcome<Vec<ClassId>> {
        let mut all = vec![class];
        if if_valid(self.probing(|sema| sema.open_class(class)))?.is_some() {
            let mut next = 0;
            while let Some(&derived) = all.get(next) {
                next += 1;
                for index in 0..self[derived].bases.len() {
                    self.spend(1 + all.len() / 64)?;
                    let base = self.base_class(self[derived].bases[index])?;
                    if !all.contains(&base) {
                        all.push(base);
                    }
                }
            }
        }
        all.remove(0);
        Ok(all)
    }
}
