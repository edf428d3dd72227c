//! The functions, globals and classes that one translation unit defines, by their plain names.

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::api;
use crate::read::cxx::syntax::{
    Body, Declaration, DeclarationKind, Declarator, Definition, Error, ErrorKind, FunctionType, Name, Record,
    Segment, SegmentKind, Simple, TemplateHeader, Tokens, TypeKind,
};
use crate::read::cxx::token::Token;

/// What surrounds a declaration.
#[derive(Clone, Default)]
pub(super) struct Surroundings<'a> {
    /// Namespaces and classes, from the outermost.
    pub scopes: Vec<&'a str>,
    pub class: Option<&'a str>,
    pub headers: Vec<&'a TemplateHeader<'a>>,
    pub is_unnamed_namespace: bool,
}

pub(super) struct Function<'a> {
    pub name: &'a str,
    pub surroundings: Surroundings<'a>,
    /// `None` for the block after a macro that is not defined, such as `TEST(a, b) { .. }`.
    pub signature: Option<&'a FunctionType<'a>>,
    /// Its own template parameters, rather than its class's.
    pub header: Option<&'a TemplateHeader<'a>>,
    pub body: &'a Body<'a>,
    pub is_static: bool,
    /// Its parameters or its result have a kernel handle's type.
    pub passes_kernel: bool,
    pub returns_text: bool,
}

pub(super) struct Global<'a> {
    pub declarator: &'a Declarator<'a>,
    pub surroundings: Surroundings<'a>,
    pub is_static: bool,
    pub is_constant: bool,
}

#[derive(Default)]
pub(super) struct Class<'a> {
    pub fields: Vec<&'a Declarator<'a>>,
    pub bases: Vec<&'a str>,
}

pub(super) struct Outline<'a> {
    arena: &'a Bump,
    pub functions: Vec<Function<'a>>,
    pub functions_by_name: FxHashMap<&'a str, Vec<usize>>,
    /// With or without a body.
    pub function_names: FxHashSet<&'a str>,
    pub globals: FxHashMap<&'a str, Vec<Global<'a>>>,
    pub classes: FxHashMap<&'a str, Class<'a>>,
    /// The functions that are assigned to a field or variable of each name.
    pub pointer_targets: FxHashMap<&'a str, Vec<&'a str>>,
    /// What was not understood, and calls the API.
    pub unread: Vec<&'a Error<'a>>,
}

pub(super) fn plain_name<'a>(name: Option<&Name<'a>>) -> Option<&'a str> {
    name?.last().identifier()
}

pub(super) fn calls_api(tokens: &[Token<'_>]) -> bool {
    tokens.iter().any(|token| {
        token.is_word() && (api::role(token.text()).is_some() || api::is_functor_type(token.text()))
    })
}

impl<'a> Outline<'a> {
    pub fn new(declarations: &'a [Declaration<'a>], tokens: &[Token<'a>], arena: &'a Bump) -> Self {
        let mut outline = Self {
            arena,
            functions: Vec::new(),
            functions_by_name: FxHashMap::default(),
            function_names: FxHashSet::default(),
            globals: FxHashMap::default(),
            classes: FxHashMap::default(),
            pointer_targets: FxHashMap::default(),
            unread: Vec::new(),
        };
        outline.add_all(declarations, &Surroundings::default());
        for window in tokens.windows(4).filter(|window| window[1].is("=")) {
            let target = if window[2].is("&") { window[3] } else { window[2] };
            if !window[3].is("(") && outline.functions_by_name.contains_key(target.text()) {
                outline.pointer_targets.entry(window[0].text()).or_default().push(target.text());
            }
        }
        outline
    }

    fn add_all(&mut self, declarations: &'a [Declaration<'a>], surroundings: &Surroundings<'a>) {
        for declaration in declarations {
            self.add(declaration, surroundings, None);
        }
    }

    fn add(
        &mut self,
        declaration: &'a Declaration<'a>,
        surroundings: &Surroundings<'a>,
        header: Option<&'a TemplateHeader<'a>>,
    ) {
        match declaration.kind {
            DeclarationKind::Simple(simple) => self.add_simple(simple, surroundings, header),
            DeclarationKind::Linkage { members, .. } => self.add_all(members, surroundings),
            DeclarationKind::Namespace { name, members, .. } => {
                let mut inner = surroundings.clone();
                inner.scopes.push(name.map_or("", |name| name.text()));
                inner.is_unnamed_namespace |= name.is_none();
                self.add_all(members, &inner);
            }
            DeclarationKind::Template { header, declaration } => {
                let mut inner = surroundings.clone();
                inner.headers.push(header);
                self.add(declaration, &inner, Some(header));
            }
            DeclarationKind::Error(error) if calls_api(error.tokens.0) => {
                match Body::after_macro(error.tokens) {
                    Some(body) if error.kind == ErrorKind::UnknownMacro => self.functions.push(Function {
                        name: "",
                        surroundings: surroundings.clone(),
                        signature: None,
                        header: None,
                        body: self.arena.alloc(body),
                        is_static: true,
                        passes_kernel: false,
                        returns_text: false,
                    }),
                    _ => self.unread.push(error),
                }
            }
            _ => {}
        }
    }

    fn add_simple(
        &mut self,
        simple: &'a Simple<'a>,
        surroundings: &Surroundings<'a>,
        header: Option<&'a TemplateHeader<'a>>,
    ) {
        if let Some((name, record)) = self.add_class(simple) {
            let mut inner = surroundings.clone();
            inner.scopes.push(name);
            inner.class = Some(name);
            self.add_all(record.members.unwrap_or_default(), &inner);
        }
        let flags = simple.specifiers.flags;
        let is_static =
            surroundings.is_unnamed_namespace || (flags.is_static && surroundings.class.is_none());
        for declarator in simple.declarators.iter().filter(|_| !flags.is_typedef) {
            let Some(name) = declarator.name else { continue };
            let word = name.last().identifier().unwrap_or(if is_call_operator(name) {
                "operator()"
            } else {
                "operator"
            });
            let mut surroundings = surroundings.clone();
            let mut qualifier = name.qualifier().iter().filter_map(Segment::identifier);
            surroundings.scopes.extend(qualifier.clone());
            surroundings.class =
                qualifier.next_back().filter(|last| self.classes.contains_key(last)).or(surroundings.class);
            let TypeKind::Function(signature) = declarator.ty.kind else {
                if surroundings.class.is_none() || flags.is_static || !name.qualifier().is_empty() {
                    let is_constant = flags.is_constexpr || is_constant(declarator);
                    self.globals.entry(word).or_default().push(Global {
                        declarator,
                        surroundings,
                        is_static,
                        is_constant,
                    });
                }
                continue;
            };
            self.function_names.insert(word);
            let is_device_code =
                simple.specifiers.attributes.iter().any(|attribute| attribute.name == "global");
            let Some(Definition::Body(body)) = declarator.definition.filter(|_| !is_device_code) else {
                continue;
            };
            let mentions =
                |tokens: Tokens<'a>, test: fn(&str) -> bool| tokens.0.iter().any(|token| test(token.text()));
            let result = simple.specifiers.ty.tokens;
            self.functions_by_name.entry(word).or_default().push(self.functions.len());
            self.functions.push(Function {
                name: word,
                surroundings,
                signature: Some(signature),
                header,
                body,
                is_static,
                passes_kernel: mentions(result, api::is_kernel_type)
                    || mentions(declarator.tokens, api::is_kernel_type),
                returns_text: mentions(result, |word| matches!(word, "char" | "string" | "string_view")),
            });
        }
    }

    /// Lists the fields of the class that `simple` defines, if it defines one.
    pub fn add_class(&mut self, simple: &'a Simple<'a>) -> Option<(&'a str, &'a Record<'a>)> {
        let TypeKind::Record(record) = simple.specifiers.ty.kind else { return None };
        let typedef = simple.declarators.first().filter(|_| simple.specifiers.flags.is_typedef);
        let name = plain_name(record.name).or_else(|| plain_name(typedef?.name)).unwrap_or_default();
        let mut class = Class::default();
        for member in record.members? {
            if let DeclarationKind::Simple(Simple { specifiers, declarators }) = member.kind
                && !specifiers.flags.is_static
                && !specifiers.flags.is_typedef
            {
                class.fields.extend(
                    declarators.iter().filter(|field| !matches!(field.ty.kind, TypeKind::Function(_))),
                );
            }
        }
        for base in record.bases {
            if let TypeKind::Named(base) = base.ty.kind {
                class.bases.extend(base.last().identifier());
            }
        }
        self.classes.insert(name, class);
        Some((name, record))
    }

    /// `class` and its bases, the nearest first.
    pub fn lineage(&self, class: &'a str) -> Vec<&'a str> {
        let mut lineage = vec![class];
        let mut next = 0;
        while let Some(current) = lineage.get(next) {
            let bases = self.classes.get(current).map_or(&[][..], |class| &class.bases);
            let new: Vec<_> = bases.iter().copied().filter(|base| !lineage.contains(base)).collect();
            lineage.extend(new);
            next += 1;
        }
        lineage
    }

    pub fn field(&self, class: &'a str, name: &str) -> Option<Field<'a>> {
        self.lineage(class).into_iter().find_map(|owner| {
            let class = self.classes.get(owner)?;
            let position = class.fields.iter().position(|field| plain_name(field.name) == Some(name))?;
            Some(Field {
                owner,
                declarator: class.fields[position],
                position: class.bases.is_empty().then_some(position),
            })
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    /// The class that declares it.
    pub owner: &'a str,
    pub declarator: &'a Declarator<'a>,
    /// In a braced list.
    pub position: Option<usize>,
}

fn is_call_operator(name: &Name<'_>) -> bool {
    matches!(name.last().kind, SegmentKind::Operator("()"))
}

/// `const char *names[]` counts: such a table is not written to.
pub(super) fn is_constant(declarator: &Declarator<'_>) -> bool {
    let mut ty = declarator.ty;
    let mut is_array = false;
    loop {
        ty = match ty.kind {
            _ if ty.qualifiers.is_const => return true,
            TypeKind::Array { element, .. } => {
                is_array = true;
                element
            }
            TypeKind::Pointer(pointee) if is_array && declarator.initializer.is_some() => pointee,
            _ => return false,
        };
    }
}
