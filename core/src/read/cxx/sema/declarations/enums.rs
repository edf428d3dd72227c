//! Enumerations: the values and types of their enumerators ([dcl.enum]).

use super::Site;
use super::attributes::Placement;
use crate::model::assumption::NameRole;
use crate::model::source::{self, UnknownCause};
use crate::read::cxx::conventions;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::expressions::values::{Operand, Value};
use crate::read::cxx::sema::outcome::{Failure, Memo, Outcome};
use crate::read::cxx::sema::scopes::{Entity, Env, ScopeId, ScopeKind};
use crate::read::cxx::sema::types::{Kind, Ty};
use crate::read::cxx::syntax::{self, Builtin, ExprKind, Tokens};

table!(EnumId, enums, Enum<'a>);
table!(EnumeratorId, enumerators, Enumerator<'a>);

pub(crate) struct Enum<'a> {
    pub(crate) name: &'a str,
    pub(crate) ty: Option<Ty>,
    pub(crate) written: &'a syntax::Enum<'a>,
    pub(crate) env: Env,
    /// That of its enumerators.
    pub(crate) scope: ScopeId,
    enumerators: Vec<EnumeratorId>,
    range: Memo<Range>,
}

pub(crate) struct Enumerator<'a> {
    owner: EnumId,
    index: usize,
    written: &'a syntax::Enumerator<'a>,
    env: Env,
    /// With the type that it has before the closing brace.
    value: Memo<(Ty, i128)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub min: i128,
    pub max: i128,
}

impl<'a> Sema<'a> {
    pub(crate) fn declare_enum(&mut self, written: &'a syntax::Enum<'a>, site: Site<'a>) -> Ty {
        let name = written.name.and_then(|name| name.last().identifier());
        let site = Site { env: Env { scope: self.home_of_tags(site.env.scope), ..site.env }, ..site };
        let earlier =
            name.and_then(|name| self.declared_tag(name, site)).and_then(|ty| match self.kind(ty) {
                Kind::Enum(earlier)
                    if self[earlier].written.enumerators.is_none() || written.enumerators.is_none() =>
                {
                    Some(earlier)
                }
                _ => None,
            });
        let env = self.here(site.env);
        let id = earlier.unwrap_or_else(|| {
            let name = name.unwrap_or("unnamed enum");
            let enumeration = Enum {
                name,
                ty: None,
                written,
                env,
                scope: env.scope,
                enumerators: Vec::new(),
                range: Memo::Pending,
            };
            EnumId::push(self, enumeration)
        });
        let ty = self.intern(Kind::Enum(id));
        if let (Some(name), None) = (name, earlier) {
            self.bind_at(site, name, Entity::Tag(ty));
        }
        if earlier.is_some() && written.enumerators.is_none() {
            return ty;
        }
        let env = self.here(site.env);
        let inside = self.enter(ScopeKind::Enum, env);
        self[id].ty = Some(ty);
        self[id].written = written;
        self[id].scope = inside.scope;
        for (index, written) in written.enumerators.unwrap_or_default().iter().enumerate() {
            let env = self.here(inside);
            let enumerator =
                EnumeratorId::push(self, Enumerator { owner: id, index, written, env, value: Memo::Pending });
            self[id].enumerators.push(enumerator);
            self.bind(inside.scope, written.name.text(), Entity::Enumerator(enumerator));
        }
        if !written.is_scoped {
            self.bind_enumerators(id, site);
        }
        ty
    }

    pub(crate) fn bind_enumerators(&mut self, enumeration: EnumId, site: Site<'a>) {
        for enumerator in self[enumeration].enumerators.clone() {
            self.bind_at(site, self[enumerator].written.name.text(), Entity::Enumerator(enumerator));
        }
    }

    /// The underlying type, where the declaration fixes it.
    pub(crate) fn fixed_type(&mut self, enumeration: EnumId) -> Outcome<Option<Ty>> {
        let Enum { written, env, .. } = self[enumeration];
        let Some(underlying) = written.underlying else {
            return Ok(written.is_scoped.then(|| self.builtin(Builtin::Int)));
        };
        self.depend_on(underlying.tokens)?;
        let ty = self.within(Default::default(), |sema| sema.type_or_unknown(underlying, env));
        Ok(Some(self.unqualified(ty)))
    }

    pub(crate) fn underlying_type(&mut self, enumeration: EnumId) -> Outcome<Ty> {
        let ty = match self.fixed_type(enumeration)? {
            Some(fixed) => fixed,
            None => {
                let Range { min, max } = self.enum_range(enumeration)?;
                let packed = self.enum_placement(enumeration)?.packed;
                let size = self.dialect.size(self.dialect.fitted_enum_scalar(min, max, packed));
                let is_signed = min < 0 || self.dialect.is_microsoft();
                self.integer_of_size(size.bytes(), is_signed).unwrap_or_else(|| self.builtin(Builtin::Int))
            }
        };
        match self.integer_type(ty) {
            Some(_) => Ok(self.bare(ty)),
            None => self.not_an_integer(ty),
        }
    }

    fn not_an_integer<T>(&mut self, ty: Ty) -> Outcome<T> {
        match self.contents(ty).unknown {
            Some(unknown) => Err(Failure::Unknown(unknown)),
            None => self.unsupported("an enum whose underlying type is no integer"),
        }
    }

    /// As the source model has it.
    pub(crate) fn enum_definition(&mut self, enumeration: EnumId) -> Outcome<source::Enum> {
        if let Some(fixed) = self.fixed_type(enumeration)? {
            return Ok(source::Enum::Fixed(self.lower(fixed)));
        }
        let Range { min, max } = self.enum_range(enumeration)?;
        let packed = self.enum_placement(enumeration)?.packed;
        Ok(source::Enum::Fitted { min, max, packed })
    }

    pub(crate) fn enum_placement(&mut self, enumeration: EnumId) -> Outcome<Placement> {
        let Enum { written, env, .. } = self[enumeration];
        self.reject_attributes_elsewhere(self[enumeration].name, &[written.attributes])?;
        let mut placement = Placement::default();
        self.add_tag_placement(written.attributes, env, &mut placement)?;
        Ok(placement)
    }

    pub(crate) fn enum_range(&mut self, enumeration: EnumId) -> Outcome<Range> {
        self.memoized(
            |sema| &mut sema[enumeration].range,
            |sema| {
                let written = sema[enumeration].written;
                if let Some(header) = sema.stream.missing_header_in(written.tokens.0) {
                    return sema.unknown(
                        written.name.map_or(Tokens::default(), |name| name.tokens),
                        UnknownCause::MissingHeader(header.clone()),
                    );
                }
                if written.enumerators.is_none() {
                    return sema.unknown(written.tokens, UnknownCause::Undefined);
                }
                // Enumerators that an `#if` hides do not count: they would have to pass 32 bits to matter.
                let is_packed = sema.enum_placement(enumeration)?.packed;
                let outer_doubts = sema.doubts;
                let mut range = Range { min: 0, max: 0 };
                for enumerator in sema[enumeration].enumerators.clone() {
                    let (_, value) = sema.enumerator_value(enumerator)?;
                    range = Range { min: range.min.min(value), max: range.max.max(value) };
                }
                if !is_packed && i32::try_from(range.min).and(i32::try_from(range.max)).is_ok() {
                    sema.doubts = outer_doubts;
                }
                Ok(range)
            },
        )
    }

    pub(crate) fn enumerator_operand(&mut self, enumerator: EnumeratorId, env: Env) -> Outcome<Operand<'a>> {
        let owner = self[enumerator].owner;
        let is_inside = self.enclosing(env.scope).take(2).any(|scope| scope == self[owner].scope);
        let enum_type = self.intern(Kind::Enum(owner));
        if !is_inside && !self.is_c() && !self.context.is_evaluating {
            return Ok(Operand::prvalue(enum_type, Value::Runtime));
        }
        let (ty, value) = self.enumerator_value(enumerator)?;
        let ty = match self.is_c() && i32::try_from(value).is_ok() {
            true => self.builtin(Builtin::Int),
            false if is_inside => ty,
            false => enum_type,
        };
        Ok(Operand::prvalue(ty, Value::Integer(value)))
    }

    fn enumerator_value(&mut self, enumerator: EnumeratorId) -> Outcome<(Ty, i128)> {
        // Each counts on from the one before, so go forwards rather than recurse through a long list.
        let Enumerator { owner, index, .. } = self[enumerator];
        let list = &self[owner].enumerators;
        let is_start = |&earlier: &EnumeratorId| {
            self[earlier].written.value.is_some() || !matches!(self[earlier].value, Memo::Pending)
        };
        let start = list[..=index].iter().rposition(is_start).unwrap_or(0);
        for earlier in start..index {
            let earlier = self[owner].enumerators[earlier];
            _ = self.isolated(|sema| sema.remembered_value(earlier));
        }
        self.remembered_value(enumerator)
    }

    fn remembered_value(&mut self, enumerator: EnumeratorId) -> Outcome<(Ty, i128)> {
        self.memoized(
            |sema| &mut sema[enumerator].value,
            |sema| {
                let value = sema.compute_enumerator(enumerator);
                sema.must(value, sema[enumerator].written.tokens.span())
            },
        )
    }

    fn compute_enumerator(&mut self, enumerator: EnumeratorId) -> Outcome<(Ty, i128)> {
        let Enumerator { owner, index, written, env, .. } = self[enumerator];
        self.depend_on(written.tokens)?;
        let (ty, value) = match (written.value, index.checked_sub(1)) {
            (Some(expr), _) => self.evaluating(true, |sema| {
                if let ExprKind::Error(error) = expr.kind {
                    return Err(Failure::Unknown(sema.syntax_error(error)));
                }
                let operand = sema.evaluate(expr, env)?;
                let operand = sema.as_scalar(operand)?;
                let ty = match sema.kind(operand.ty) {
                    Kind::Enum(other) => sema.underlying_type(other)?,
                    _ => operand.ty,
                };
                Ok((ty, sema.integer_value(operand, expr.tokens)?))
            })?,
            (None, previous) => {
                self.depend_on_gap_before(written.tokens)?;
                match previous {
                    Some(previous) => self.successor(self[owner].enumerators[previous])?,
                    None => (self.builtin(Builtin::Int), 0),
                }
            }
        };
        let Some(fixed) = self.fixed_type(owner)? else { return Ok((ty, value)) };
        match self.integer_type(fixed) {
            Some(integer) => Ok((fixed, integer.wrap(value))),
            None => self.not_an_integer(fixed),
        }
    }

    fn successor(&mut self, previous: EnumeratorId) -> Outcome<(Ty, i128)> {
        let written = self[previous].written;
        if written.value.is_none()
            && conventions::may_be_list(written.name.text())
            && !self.missing_headers.is_empty()
        {
            self.doubt_if_lone(written.name, NameRole::Enumerator);
        }
        let (ty, value) = self.remembered_value(previous)?;
        let next = value.saturating_add(1);
        let fits = self.integer_type(ty).is_some_and(|integer| integer.wrap(next) == next);
        Ok((if fits { ty } else { self.builtin(Builtin::LongLong) }, next))
    }

    /// What is missing just before an enumerator may have been more of them.
    fn depend_on_gap_before(&mut self, tokens: Tokens<'a>) -> Outcome<()> {
        let Some(index) = tokens.0.first().and_then(|first| self.stream.list.element_offset(first)) else {
            return Ok(());
        };
        // The comma before it may be on either side of the gap.
        self.depend_on(Tokens(&self.stream.list[index.saturating_sub(2)..=index]))
    }
}
