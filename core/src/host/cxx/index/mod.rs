//! What the units that were read declare, by scope and name. Nothing is worked out here.
//!
//! Namespaces are shared by the whole project. Each declaration at their level is an *origin*, which a unit either
//! sees or does not.

mod declare;

use rustc_hash::FxHashMap;

use crate::host::engine::FunctionId;
use crate::read::cxx::syntax::{
    Body, Declarator, Enum, Error, Flags, FunctionType, Name, Record, Segment, TemplateArgument,
    TemplateParameter, Tokens, Type,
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
    /// The scopes that have each name.
    pub declaring_scopes: FxHashMap<&'a str, Vec<ScopeId>>,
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
            if is_directive {
                return None;
            }
            let around = self.scopes_around(from);
            let mut used =
                around.flat_map(|scope| self.directives(unit, scope).map(move |name| (scope, name)));
            used.find_map(|(scope, name)| follow(self.scope_named(unit, scope, name.segments, true)?))
        })
    }
}
