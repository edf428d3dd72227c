//! What the units that were read declare, by scope and name. Nothing is worked out here.
//!
//! Namespaces are shared by the whole project. Each declaration at their level is an *origin*, which a unit either
//! sees or does not.

use rustc_hash::FxHashMap;

use super::units::fingerprint;
use crate::host::engine::FunctionId;
use crate::read::cxx::syntax::{
    Attribute, Body, Declaration, DeclarationKind, Declarator, Definition, Enum, Error, ErrorKind, Flags,
    FunctionType, Initializer, Name, Record, Segment, SegmentKind, Simple, TemplateArgument, TemplateHeader,
    TemplateParameter, Tokens, Type, TypeKind,
};

macro_rules! table {
    ($id:ident, $field:ident, $item:ty) => {
        impl<'a> std::ops::Index<$id> for Index<'a> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }
    };
    (new $id:ident, $field:ident, $item:ty) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
        pub(super) struct $id(pub u32);
        table!($id, $field, $item);
    };
}

table!(new ScopeId, scopes, Scope<'a>);
table!(new ClassId, classes, Class<'a>);
table!(new EnumId, enums, Enumeration<'a>);
table!(new AliasId, aliases, Alias<'a>);
table!(new VariableId, variables, Variable<'a>);
table!(new OriginId, origins, UnitId);
table!(FunctionId, functions, Function<'a>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub(super) struct UnitId(pub u32);

impl ScopeId {
    pub const GLOBAL: Self = Self(0);
}

pub(super) struct Scope<'a> {
    pub name: &'a str,
    pub parent: Option<ScopeId>,
    pub class: Option<ClassId>,
    usings: Vec<(OriginId, &'a Name<'a>)>,
}

/// Where something is declared.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub scope: ScopeId,
    pub origin: OriginId,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Entity<'a> {
    Namespace(ScopeId),
    /// A `using` declaration or a namespace's alias.
    Other(&'a Name<'a>, ScopeId),
    Class(ClassId),
    Enum(EnumId),
    Enumerator(EnumId, usize),
    Alias(AliasId),
    Function(FunctionId),
    Variable(VariableId),
}

pub(super) struct Class<'a> {
    pub site: Site,
    /// Its own, or that of the typedef which names it.
    pub name: &'a str,
    pub record: &'a Record<'a>,
    pub members: ScopeId,
    pub parameters: &'a [TemplateParameter<'a>],
    pub fields: Vec<VariableId>,
    pub constructors: Vec<FunctionId>,
    pub conversions: Vec<FunctionId>,
}

impl<'a> Class<'a> {
    /// The arguments that a specialisation is for.
    pub fn pattern(&self) -> Option<&'a [TemplateArgument<'a>]> {
        self.record.name?.last().arguments
    }
}

pub(super) struct Enumeration<'a> {
    pub site: Site,
    pub name: &'a str,
    pub syntax: &'a Enum<'a>,
}

pub(super) struct Alias<'a> {
    pub site: Site,
    pub name: &'a str,
    pub ty: &'a Type<'a>,
    pub parameters: &'a [TemplateParameter<'a>],
    /// An attribute may change its layout.
    pub has_attributes: bool,
}

pub(super) struct Variable<'a> {
    pub site: Site,
    pub name: &'a str,
    pub flags: Flags,
    pub declarator: &'a Declarator<'a>,
    /// No other variable shares its specifiers.
    pub is_alone: bool,
    pub is_field: bool,
}

pub(super) struct Function<'a> {
    /// Its scope is that of its class, wherever it is defined.
    pub site: Site,
    /// A constructor has its class's, and an operator is `()`, `=` and so on.
    pub name: &'a str,
    pub role: Special<'a>,
    pub flags: Flags,
    pub signature: &'a FunctionType<'a>,
    /// Those of its class, as a definition outside the class names them.
    pub class_parameters: &'a [TemplateParameter<'a>],
    pub parameters: &'a [TemplateParameter<'a>],
    /// The arguments that an explicit specialisation is for.
    pub pattern: Option<&'a [TemplateArgument<'a>]>,
    pub body: Option<Body<'a>>,
    pub is_kernel: bool,
    pub is_defaulted: bool,
    pub is_const: bool,
    pub tokens: Tokens<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Special<'a> {
    Ordinary,
    Constructor,
    Operator,
    Conversion(&'a Type<'a>),
}

/// A namespace has no origin, since every unit sees it.
type Entry<'a> = (Entity<'a>, Option<OriginId>);

#[derive(Default)]
pub(super) struct Index<'a> {
    scopes: Vec<Scope<'a>>,
    pub classes: Vec<Class<'a>>,
    enums: Vec<Enumeration<'a>>,
    aliases: Vec<Alias<'a>>,
    variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    /// The unit that first had each.
    origins: Vec<UnitId>,
    known_origins: FxHashMap<u64, OriginId>,
    /// For each unit, one bit for each origin.
    seen: Vec<Vec<u64>>,
    names: FxHashMap<(ScopeId, &'a str), Vec<Entry<'a>>>,
    pub records: FxHashMap<*const Record<'a>, ClassId>,
    pub enumerations: FxHashMap<*const Enum<'a>, EnumId>,
    /// The functions with a body and the variables with a value, by their last names.
    pub bodies: FxHashMap<&'a str, Vec<FunctionId>>,
    pub values: FxHashMap<&'a str, Vec<VariableId>>,
    /// The functions whose definitions hold each word.
    pub mentions: FxHashMap<&'a str, Vec<FunctionId>>,
    /// The aliases, fields, variables and classes that are declared with each word in their type or their bases.
    pub declared_with: FxHashMap<&'a str, Vec<&'a str>>,
    /// Declarations that were not understood.
    pub errors: Vec<&'a Error<'a>>,
}

/// Where the declarations at hand stand.
#[derive(Clone, Copy)]
struct Within<'a> {
    unit: UnitId,
    site: Site,
    outer_header: Option<&'a TemplateHeader<'a>>,
    header: Option<&'a TemplateHeader<'a>>,
}

impl<'a> Within<'a> {
    fn parameters(&self) -> &'a [TemplateParameter<'a>] {
        self.header.map_or(&[], |header| header.parameters)
    }
}

const NO_PARAMETERS: FunctionType<'static> = FunctionType {
    result: &Type {
        kind: TypeKind::Absent,
        qualifiers: crate::read::cxx::syntax::Qualifiers::NONE,
        attributes: &[],
        tokens: Tokens(&[]),
    },
    has_trailing_result: false,
    parameters: &[],
    is_variadic: false,
    reference: None,
    exceptions: crate::read::cxx::syntax::Exceptions::MayThrow,
};

impl<'a> Index<'a> {
    pub fn new() -> Self {
        let global = Scope { name: "", parent: None, class: None, usings: Vec::new() };
        Self { scopes: vec![global], ..Self::default() }
    }

    pub fn add_unit(&mut self) -> UnitId {
        self.seen.push(Vec::new());
        UnitId(self.seen.len() as u32 - 1)
    }

    pub fn show(&mut self, unit: UnitId, origins: &[OriginId]) {
        let bits = &mut self.seen[unit.0 as usize];
        for origin in origins {
            let word = origin.0 as usize / 64;
            bits.resize(bits.len().max(word + 1), 0);
            bits[word] |= 1 << (origin.0 % 64);
        }
    }

    pub fn sees(&self, unit: UnitId, origin: OriginId) -> bool {
        let word = self.seen.get(unit.0 as usize).and_then(|bits| bits.get(origin.0 as usize / 64));
        word.is_some_and(|word| word >> (origin.0 % 64) & 1 == 1)
    }

    /// What one scope declares under a name. Whoever has a class sees all its members.
    pub fn declared(&self, unit: UnitId, scope: ScopeId, name: &'a str) -> Vec<Entity<'a>> {
        let is_class = self[scope].class.is_some();
        let all = self.names.get(&(scope, name)).into_iter().flatten();
        let seen = all.filter(|(_, origin)| is_class || origin.is_none_or(|origin| self.sees(unit, origin)));
        seen.map(|(entity, _)| *entity).collect()
    }

    pub fn functions_in(&self, unit: UnitId, scope: ScopeId, name: &'a str) -> Vec<FunctionId> {
        let function = |entity| if let Entity::Function(function) = entity { Some(function) } else { None };
        self.declared(unit, scope, name).into_iter().filter_map(function).collect()
    }

    /// The names in a scope's `using namespace` directives.
    pub fn directives(&self, unit: UnitId, scope: ScopeId) -> impl Iterator<Item = &'a Name<'a>> {
        self[scope].usings.iter().filter(move |(origin, _)| self.sees(unit, *origin)).map(|(_, name)| *name)
    }

    pub fn scopes_around(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The namespace or class that a qualifier names, without a look at bases or aliases.
    pub fn scope_named(
        &self,
        unit: UnitId,
        from: ScopeId,
        segments: &[Segment<'a>],
        is_directive: bool,
    ) -> Option<ScopeId> {
        let inside = |scope, segment: &Segment<'a>| {
            self.declared(unit, scope, segment.identifier()?).into_iter().find_map(|entity| match entity {
                Entity::Namespace(scope) => Some(scope),
                Entity::Class(class) => Some(self[class].members),
                _ => None,
            })
        };
        let follow = |start| segments.iter().try_fold(start, inside);
        self.scopes_around(from).find_map(follow).or_else(|| {
            let around = self.scopes_around(from).filter(|_| !is_directive);
            let mut used =
                around.flat_map(|scope| self.directives(unit, scope).map(move |name| (scope, name)));
            used.find_map(|(scope, name)| follow(self.scope_named(unit, scope, name.segments, true)?))
        })
    }

    /// Enters declarations that no unit had in this form, and gives their origins.
    pub fn add(&mut self, unit: UnitId, is_cxx: bool, declarations: &'a [Declaration<'a>]) -> Vec<OriginId> {
        let mut origins = Vec::new();
        let mut pending: Vec<_> =
            declarations.iter().rev().map(|declaration| (ScopeId::GLOBAL, declaration)).collect();
        while let Some((scope, declaration)) = pending.pop() {
            let (inner, members) = match declaration.kind {
                DeclarationKind::Namespace { name: Some(name), is_inline: false, members } => {
                    (self.namespace(scope, name.text()), members)
                }
                DeclarationKind::Namespace { members, .. } | DeclarationKind::Linkage { members } => {
                    (scope, members)
                }
                _ => {
                    let key = fingerprint(declaration.tokens.0, is_cxx).wrapping_add(scope.0.into());
                    let next = OriginId(self.origins.len() as u32);
                    let origin = *self.known_origins.entry(key).or_insert(next);
                    self.show(unit, &[origin]);
                    origins.push(origin);
                    if origin == next {
                        self.origins.push(unit);
                        let site = Site { scope, origin };
                        self.declare(Within { unit, site, outer_header: None, header: None }, declaration);
                    }
                    continue;
                }
            };
            pending.extend(members.iter().rev().map(|member| (inner, member)));
        }
        origins
    }

    /// Enters the classes and enums that a declaration in a body defines, in a scope of their own.
    pub fn add_local(&mut self, site: Site, ty: &'a Type<'a>, name: Option<&'a str>) -> ScopeId {
        let scope = self.new_scope("", site.scope, None);
        let within = Within {
            unit: self[site.origin],
            site: Site { scope, ..site },
            outer_header: None,
            header: None,
        };
        self.define_type(within, ty, name);
        scope
    }

    fn new_scope(&mut self, name: &'a str, parent: ScopeId, class: Option<ClassId>) -> ScopeId {
        self.scopes.push(Scope { name, parent: Some(parent), class, usings: Vec::new() });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    fn namespace(&mut self, parent: ScopeId, name: &'a str) -> ScopeId {
        for (entity, _) in self.names.get(&(parent, name)).into_iter().flatten() {
            if let Entity::Namespace(scope) = entity {
                return *scope;
            }
        }
        let scope = self.new_scope(name, parent, None);
        self.names.entry((parent, name)).or_default().push((Entity::Namespace(scope), None));
        scope
    }

    fn enter(&mut self, site: Site, name: &'a str, entity: Entity<'a>) {
        self.names.entry((site.scope, name)).or_default().push((entity, Some(site.origin)));
    }

    fn declare(&mut self, within: Within<'a>, declaration: &'a Declaration<'a>) {
        let site = within.site;
        match declaration.kind {
            DeclarationKind::Simple(simple) => self.declare_simple(within, simple, declaration.tokens),
            DeclarationKind::Alias { name, attributes, ty } => {
                self.define_type(Within { header: None, ..within }, ty, Some(name.text()));
                self.add_alias(within, name.text(), ty, !attributes.is_empty(), declaration.tokens);
            }
            DeclarationKind::Using(names) => {
                for using in names {
                    if let Some(name) = using.name.last().identifier() {
                        self.enter(site, name, Entity::Other(using.name, site.scope));
                    }
                }
            }
            DeclarationKind::NamespaceAlias { name, target } => {
                self.enter(site, name.text(), Entity::Other(target, site.scope))
            }
            DeclarationKind::UsingNamespace(name) => {
                self.scopes[site.scope.0 as usize].usings.push((site.origin, name))
            }
            DeclarationKind::Template { header, declaration } => {
                self.declare(
                    Within { outer_header: within.header, header: Some(header), ..within },
                    declaration,
                );
            }
            DeclarationKind::Error(error) => match Body::after_macro(error.tokens) {
                Some(body) if error.kind == ErrorKind::UnknownMacro => self.add_function(Function {
                    site,
                    name: "",
                    role: Special::Ordinary,
                    flags: Flags::default(),
                    signature: &NO_PARAMETERS,
                    class_parameters: &[],
                    parameters: &[],
                    pattern: None,
                    body: Some(body),
                    is_kernel: false,
                    is_defaulted: false,
                    is_const: false,
                    tokens: error.tokens,
                }),
                _ => self.errors.push(error),
            },
            _ => {}
        }
    }

    fn declare_simple(&mut self, within: Within<'a>, simple: &'a Simple<'a>, tokens: Tokens<'a>) {
        let specifiers = &simple.specifiers;
        let names_type = |declarator: &&Declarator<'a>| {
            specifiers.flags.is_typedef && std::ptr::eq(declarator.ty, specifiers.ty)
        };
        let typedef = simple
            .declarators
            .iter()
            .find(names_type)
            .and_then(|declarator| declarator.name?.as_identifier());
        if let TypeKind::Record(Record { name: None, members: Some(members), .. }) = specifiers.ty.kind
            && simple.declarators.is_empty()
        {
            // The members of an anonymous struct or union count as its parent's.
            return members.iter().for_each(|member| self.declare(within, member));
        }
        self.define_type(within, specifiers.ty, typedef);
        for declarator in simple.declarators {
            let Some(name) = declarator.name else { continue };
            match (declarator.ty.kind, name.last().identifier()) {
                (_, Some(name)) if specifiers.flags.is_typedef => {
                    let has_attributes =
                        !specifiers.attributes.is_empty() || !declarator.attributes.is_empty();
                    self.add_alias(within, name, declarator.ty, has_attributes, tokens);
                }
                (TypeKind::Function(signature), _) => {
                    self.declare_function(within, simple, declarator, name, signature)
                }
                (_, Some(last)) => self.declare_variable(within, simple, declarator, name, last),
                _ => {}
            }
        }
    }

    fn note_use(&mut self, tokens: Tokens<'a>, name: &'a str) {
        /// A longer type defines a struct in place.
        const LONGEST: usize = 32;
        for token in tokens.0.iter().filter(|token| token.is_word() && tokens.0.len() <= LONGEST) {
            self.declared_with.entry(token.text()).or_default().push(name);
        }
    }

    fn add_alias(
        &mut self,
        within: Within<'a>,
        name: &'a str,
        ty: &'a Type<'a>,
        has_attributes: bool,
        tokens: Tokens<'a>,
    ) {
        self.aliases.push(Alias {
            site: within.site,
            name,
            ty,
            parameters: within.parameters(),
            has_attributes,
        });
        self.enter(within.site, name, Entity::Alias(AliasId(self.aliases.len() as u32 - 1)));
        self.note_use(tokens, name);
    }

    fn define_type(&mut self, within: Within<'a>, ty: &'a Type<'a>, typedef: Option<&'a str>) {
        let written = |name: Option<&'a Name<'a>>| name.and_then(|name| name.last().identifier());
        match ty.kind {
            TypeKind::Record(record @ Record { members: Some(members), .. }) => {
                let site = self.site_of(within, record.name).unwrap_or(within.site);
                let name = written(record.name).or(typedef).unwrap_or_default();
                let class = ClassId(self.classes.len() as u32);
                let scope = self.new_scope(name, site.scope, Some(class));
                self.classes.push(Class {
                    site,
                    name,
                    record,
                    members: scope,
                    parameters: within.parameters(),
                    fields: Vec::new(),
                    constructors: Vec::new(),
                    conversions: Vec::new(),
                });
                self.records.insert(record, class);
                if record.name.is_some() {
                    self.enter(site, name, Entity::Class(class));
                }
                for base in record.bases {
                    self.note_use(base.ty.tokens, name);
                }
                let inside =
                    Within { site: Site { scope, ..site }, outer_header: None, header: None, ..within };
                members.iter().for_each(|member| self.declare(inside, member));
            }
            TypeKind::Enum(syntax @ Enum { enumerators: Some(enumerators), .. }) => {
                let id = EnumId(self.enums.len() as u32);
                let name = written(syntax.name).or(typedef).unwrap_or_default();
                self.enums.push(Enumeration { site: within.site, name, syntax });
                self.enumerations.insert(syntax, id);
                if syntax.name.is_some() {
                    self.enter(within.site, name, Entity::Enum(id));
                }
                for (position, enumerator) in enumerators.iter().enumerate().filter(|_| !syntax.is_scoped) {
                    self.enter(within.site, enumerator.name.text(), Entity::Enumerator(id, position));
                }
            }
            _ => {}
        }
    }

    /// Where a name is declared that may have a qualifier. None if that is not known.
    fn site_of(&self, within: Within<'a>, name: Option<&'a Name<'a>>) -> Option<Site> {
        match name.map(Name::qualifier) {
            None | Some([]) => Some(within.site),
            Some(qualifier) => Some(Site {
                scope: self.scope_named(within.unit, within.site.scope, qualifier, false)?,
                ..within.site
            }),
        }
    }

    fn declare_variable(
        &mut self,
        within: Within<'a>,
        simple: &'a Simple<'a>,
        declarator: &'a Declarator<'a>,
        written: &'a Name<'a>,
        name: &'a str,
    ) {
        let site = self.site_of(within, Some(written)).unwrap_or(within.site);
        let flags = simple.specifiers.flags;
        let class = self[within.site.scope].class.filter(|_| !flags.is_static);
        let id = VariableId(self.variables.len() as u32);
        let is_alone = simple.declarators.len() == 1;
        self.variables.push(Variable { site, name, flags, declarator, is_alone, is_field: class.is_some() });
        if written.qualifier().is_empty() {
            self.enter(site, name, Entity::Variable(id));
        }
        self.note_use(simple.specifiers.ty.tokens, name);
        match (class, declarator.initializer) {
            (Some(class), _) => self.classes[class.0 as usize].fields.push(id),
            (None, Some(Initializer::Equals(_) | Initializer::Braced(_) | Initializer::Parenthesized(_))) => {
                self.values.entry(name).or_default().push(id);
            }
            (None, None) => {}
        }
    }

    fn declare_function(
        &mut self,
        within: Within<'a>,
        simple: &'a Simple<'a>,
        declarator: &'a Declarator<'a>,
        written: &'a Name<'a>,
        signature: &'a FunctionType<'a>,
    ) {
        let mut flags = simple.specifiers.flags;
        flags.is_virtual |= declarator.is_override;
        let (name, role) = match written.last().kind {
            SegmentKind::Identifier(name) if matches!(signature.result.kind, TypeKind::Absent) => {
                (name, Special::Constructor)
            }
            SegmentKind::Identifier(name) => (name, Special::Ordinary),
            SegmentKind::Operator(name) => (name, Special::Operator),
            SegmentKind::Conversion(ty) => ("operator", Special::Conversion(ty)),
            SegmentKind::Destructor | SegmentKind::Decltype(_) => ("~", Special::Operator),
        };
        let has = |word: &str| {
            let mut attributes = simple.specifiers.attributes.iter().chain(declarator.attributes);
            attributes.any(|attribute: &Attribute<'_>| attribute.name.trim_matches('_') == word)
        };
        let is_kernel = has("global");
        let is_host_code = !is_kernel && (has("host") || !has("device"));
        let body = match declarator.definition {
            Some(Definition::Body(body)) if is_host_code => Some(*body),
            Some(Definition::Deleted) => return,
            _ if flags.is_friend => return,
            _ => None,
        };
        let mut site = self.site_of(within, Some(written)).unwrap_or(within.site);
        if flags.is_friend {
            site.scope =
                self.scopes_around(site.scope).find(|&scope| self[scope].class.is_none()).unwrap_or_default();
        }
        let is_of_template = written.qualifier().iter().any(|segment| segment.arguments.is_some());
        let (class_header, header) = match within.outer_header {
            None if is_of_template => (within.header, None),
            outer => (outer, within.header),
        };
        let id = FunctionId(self.functions.len() as u32);
        let pattern = written.last().arguments;
        if written.qualifier().is_empty() && pattern.is_none() {
            match (self[site.scope].class, role) {
                (Some(class), Special::Constructor) => self.classes[class.0 as usize].constructors.push(id),
                (Some(class), Special::Conversion(_)) => self.classes[class.0 as usize].conversions.push(id),
                _ => self.enter(site, name, Entity::Function(id)),
            }
        }
        self.add_function(Function {
            site,
            name,
            role,
            flags,
            signature,
            class_parameters: class_header.map_or(&[], |header| header.parameters),
            parameters: header.map_or(&[], |header| header.parameters),
            pattern,
            body,
            is_kernel,
            is_defaulted: matches!(declarator.definition, Some(Definition::Defaulted)),
            is_const: declarator.ty.qualifiers.is_const,
            tokens: written.tokens,
        });
    }

    fn add_function(&mut self, function: Function<'a>) {
        let id = FunctionId(self.functions.len() as u32);
        if let Some(body) = function.body {
            self.bodies.entry(function.name).or_default().push(id);
            let parameters = function.signature.parameters.iter().flat_map(|parameter| parameter.tokens.0);
            for token in
                parameters.chain(body.initializers.0).chain(body.tokens.0).filter(|token| token.is_word())
            {
                let functions = self.mentions.entry(token.text()).or_default();
                if functions.last() != Some(&id) {
                    functions.push(id);
                }
            }
        }
        self.functions.push(function);
    }
}
