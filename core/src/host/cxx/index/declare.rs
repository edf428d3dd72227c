//! Enters declarations into the index.

use super::{
    Alias, AliasId, Class, ClassId, Entity, EnumId, Enumeration, Function, Index, OriginId, Scope, ScopeId,
    Site, Special, UnitId, Variable, VariableId,
};
use crate::base::limits;
use crate::host::cxx::units::fingerprint;
use crate::host::engine::FunctionId;
use crate::read::cxx::syntax::{
    Attribute, Body, Declaration, DeclarationKind, Declarator, Definition, Enum, ErrorKind, Flags,
    FunctionType, Initializer, Name, Record, SegmentKind, Simple, TemplateHeader, TemplateParameter, Tokens,
    Type, TypeKind,
};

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
        self.entries(parent, name).push((Entity::Namespace(scope), None));
        scope
    }

    fn enter(&mut self, site: Site, name: &'a str, entity: Entity<'a>) {
        self.entries(site.scope, name).push((entity, Some(site.origin)));
    }

    fn entries(&mut self, scope: ScopeId, name: &'a str) -> &mut Vec<super::Entry<'a>> {
        self.names.entry((scope, name)).or_insert_with(|| {
            self.declaring_scopes.entry(name).or_default().push(scope);
            Vec::new()
        })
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
        // A longer type defines a struct in place.
        for token in
            tokens.0.iter().filter(|token| token.is_word() && tokens.0.len() <= limits::cxx::DECLARING_TOKENS)
        {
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
                if !syntax.is_scoped {
                    for (position, enumerator) in enumerators.iter().enumerate() {
                        self.enter(within.site, enumerator.name.text(), Entity::Enumerator(id, position));
                    }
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
        let class = if flags.is_static { None } else { self[within.site.scope].class };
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
