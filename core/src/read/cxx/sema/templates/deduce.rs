//! Template argument deduction: matches a pattern with placeholders against a type ([temp.deduct.type]).
//!
//! A mismatch is a substitution failure. Where either side is unknown the match goes on, since a mismatch
//! elsewhere still decides; otherwise the result is *uncertain*.

use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::classes::ClassId;
use crate::read::cxx::sema::expressions::values::{Category, Operand, Value};
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::{Failure, Outcome, UnknownId, if_valid, invalid};
use crate::read::cxx::sema::scopes::Env;
use crate::read::cxx::sema::types::{Argument, Kind, Length, Placeholder, Qualifiers, Signature, Ty};
use crate::read::cxx::syntax::{ReferenceKind, TemplateParameter, Type};

#[derive(Clone)]
pub(crate) struct Deduction<'a> {
    pattern: u32,
    slots: Vec<Slot<'a>>,
    uncertain: Option<UnknownId>,
}

#[derive(Clone, Copy)]
struct Slot<'a> {
    is_pack: bool,
    value: Option<Argument<'a>>,
}

const MISMATCH: Failure = Failure::Substitution("template arguments cannot be deduced");

impl<'a> Deduction<'a> {
    /// For each parameter, whether it is a pack.
    pub fn new(pattern: u32, packs: impl Iterator<Item = bool>) -> Self {
        Self { pattern, slots: packs.map(|is_pack| Slot { is_pack, value: None }).collect(), uncertain: None }
    }

    pub fn result(&self, index: usize) -> Option<Argument<'a>> {
        self.slots[index].value
    }

    pub fn uncertain(&self) -> Option<UnknownId> {
        self.uncertain
    }

    pub fn require_certain(&self) -> Outcome<()> {
        self.uncertain.map_or(Ok(()), |unknown| Err(Failure::Unknown(unknown)))
    }

    fn owns(&self, placeholder: Placeholder) -> bool {
        placeholder.pattern == self.pattern
    }

    pub fn doubt(&mut self, unknown: UnknownId) -> Outcome<()> {
        self.uncertain = self.uncertain.or(Some(unknown));
        Ok(())
    }
}

fn require(condition: bool) -> Outcome<()> {
    if condition { Ok(()) } else { Err(MISMATCH) }
}

impl<'a> Sema<'a> {
    pub(crate) fn new_pattern(&mut self) -> u32 {
        self.pattern_count += 1;
        self.pattern_count
    }

    pub(crate) fn placeholder(
        &mut self,
        pattern: u32,
        index: usize,
        is_type: bool,
        is_pack: bool,
    ) -> Argument<'a> {
        let placeholder = Placeholder { pattern, index: index as u32 };
        let argument = match is_type {
            true => Argument::Type(self.intern(Kind::Placeholder(placeholder))),
            false => Argument::Placeholder(placeholder),
        };
        if is_pack { self.open_pack(&[], argument) } else { argument }
    }

    /// A pack of `first`, and then any number of `rest`.
    pub(crate) fn open_pack(&self, first: &[Argument<'a>], rest: Argument<'a>) -> Argument<'a> {
        let elements = [first, &[Argument::Expansion(self.arena.alloc(rest))]].concat();
        Argument::Pack(self.arena.alloc_slice_copy(&elements))
    }

    pub(crate) fn placeholders(
        &mut self,
        parameters: &'a [TemplateParameter<'a>],
        pattern: u32,
        env: Env,
    ) -> Vec<Argument<'a>> {
        let mut placeholders = Vec::with_capacity(parameters.len());
        for (index, parameter) in parameters.iter().enumerate() {
            let is_type = self.is_type_parameter(parameter, env);
            placeholders.push(self.placeholder(pattern, index, is_type, parameter.is_pack));
        }
        placeholders
    }

    /// Converts a deduced value, or each in a pack, to its parameter's type.
    pub(crate) fn coerce_deduced(
        &mut self,
        argument: Argument<'a>,
        parameters: &'a [TemplateParameter<'a>],
        earlier: &[Argument<'a>],
        env: Env,
    ) -> Outcome<Argument<'a>> {
        match argument {
            Argument::Value(..) => self.coerce(argument, parameters, earlier, env),
            Argument::Pack(elements) if matches!(elements.first(), Some(Argument::Value(..))) => {
                let mut coerced = Vec::with_capacity(elements.len());
                for element in elements {
                    coerced.push(self.coerce(*element, parameters, earlier, env)?);
                }
                Ok(Argument::Pack(self.arena.alloc_slice_copy(&coerced)))
            }
            _ => Ok(argument),
        }
    }

    /// It is unknown if they could be the same.
    pub(crate) fn are_same_arguments(
        &mut self,
        first: &[Argument<'a>],
        second: &[Argument<'a>],
    ) -> Outcome<bool> {
        if first == second {
            return Ok(true);
        }
        if self.contents_of(first).unknown.or(self.contents_of(second).unknown).is_none() {
            return Ok(false);
        }
        let mut comparison = Deduction::new(0, std::iter::empty());
        match if_valid(self.deduce_list(&mut comparison, first, second))? {
            Some(()) => comparison.require_certain().map(|()| true),
            None => Ok(false),
        }
    }

    pub(crate) fn is_same_type(&mut self, first: Ty, second: Ty) -> Outcome<bool> {
        self.are_same_arguments(
            &[Argument::Type(self.canonical(first))],
            &[Argument::Type(self.canonical(second))],
        )
    }

    fn record(&mut self, deduction: &mut Deduction<'a>, index: usize, argument: Argument<'a>) -> Outcome<()> {
        let Some(earlier) = deduction.slots[index].value else {
            deduction.slots[index].value = Some(argument);
            return Ok(());
        };
        let mut comparison = Deduction::new(0, std::iter::empty());
        if let (Argument::Value(_, first), Argument::Value(_, second)) = (earlier, argument) {
            return require(first == second);
        }
        if self.contents_of(&[earlier, argument]).unknown.is_none() {
            return require(earlier == argument);
        }
        self.deduce_argument(&mut comparison, earlier, argument)?;
        if self.contents_of(&[earlier]).unknown.is_some() {
            deduction.slots[index].value = Some(argument);
        }
        comparison.uncertain.map_or(Ok(()), |unknown| deduction.doubt(unknown))
    }

    pub(crate) fn deduce_list(
        &mut self,
        deduction: &mut Deduction<'a>,
        patterns: &[Argument<'a>],
        actual: &[Argument<'a>],
    ) -> Outcome<()> {
        for (index, pattern) in patterns.iter().enumerate() {
            match (*pattern, actual.get(index)) {
                // An expansion that is not last makes the whole list undeducible.
                (Argument::Expansion(_), _) if index + 1 < patterns.len() => return Ok(()),
                (Argument::Expansion(pattern), _) => {
                    let rest = &actual[index..];
                    return self.deduce_pack(
                        deduction,
                        rest.len(),
                        |sema, deduction, element| match rest[element] {
                            Argument::Expansion(inner) => {
                                sema.deduce_argument(deduction, *pattern, *inner).map(|()| true)
                            }
                            argument => sema.deduce_argument(deduction, *pattern, argument).map(|()| false),
                        },
                        *pattern,
                    );
                }
                (_, None | Some(Argument::Expansion(_))) => return Err(MISMATCH),
                (pattern, Some(argument)) => self.deduce_argument(deduction, pattern, *argument)?,
            }
        }
        // In partial ordering, an expansion that has no counterpart is ignored ([temp.deduct.type]/9).
        require(matches!(actual[patterns.len()..], [] | [Argument::Expansion(_)]))
    }

    /// Deduces the packs in `pattern` from `count` elements. `deduce_element` says if its element is an expansion.
    pub(crate) fn deduce_pack(
        &mut self,
        deduction: &mut Deduction<'a>,
        count: usize,
        mut deduce_element: impl FnMut(&mut Self, &mut Deduction<'a>, usize) -> Outcome<bool>,
        pattern: Argument<'a>,
    ) -> Outcome<()> {
        let mut packs = Vec::new();
        self.collect_placeholders(pattern, deduction.pattern, &mut packs);
        packs.retain(|&index| deduction.slots[index].is_pack);
        let earlier: Vec<_> = packs.iter().map(|&index| deduction.slots[index].value.take()).collect();
        let mut elements = vec![Vec::new(); packs.len()];
        for element in 0..count {
            let is_open = deduce_element(self, deduction, element)?;
            for (list, &index) in elements.iter_mut().zip(&packs) {
                let value = deduction.slots[index].value.take();
                list.extend(
                    value.map(
                        |value| if is_open { Argument::Expansion(self.arena.alloc(value)) } else { value },
                    ),
                );
            }
        }
        for ((list, index), earlier) in elements.into_iter().zip(packs).zip(earlier) {
            deduction.slots[index].value = earlier;
            if list.len() == count {
                self.record(deduction, index, Argument::Pack(self.arena.alloc_slice_copy(&list)))?;
            }
        }
        Ok(())
    }

    /// The indices of the placeholders of `pattern` that `argument` holds, outside any expansion within it.
    pub(crate) fn collect_placeholders(&self, argument: Argument<'a>, pattern: u32, found: &mut Vec<usize>) {
        let mut pending = vec![argument];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(argument) = pending.pop() {
            let ty = match argument {
                Argument::Placeholder(placeholder) => {
                    if placeholder.pattern == pattern && !found.contains(&(placeholder.index as usize)) {
                        found.push(placeholder.index as usize);
                    }
                    continue;
                }
                Argument::Type(ty) if self.contents(ty).is_pattern && seen.insert(ty) => ty,
                _ => continue,
            };
            match self.kind(ty) {
                Kind::Placeholder(placeholder) => pending.push(Argument::Placeholder(placeholder)),
                Kind::Array(element, Length::Placeholder(length)) => {
                    pending.extend([Argument::Type(element), Argument::Placeholder(length)])
                }
                Kind::Pointer(inner)
                | Kind::Reference(inner, _)
                | Kind::Array(inner, _)
                | Kind::Vector(inner, _) => {
                    pending.push(Argument::Type(inner));
                }
                Kind::MemberPointer { class, pointee } => {
                    pending.extend([Argument::Type(class), Argument::Type(pointee)])
                }
                Kind::Function(signature) => pending
                    .extend(signature.parameters.iter().copied().chain([Argument::Type(signature.result)])),
                Kind::Applied(template, arguments) => {
                    pending.extend(arguments.iter().copied().chain([Argument::Placeholder(template)]))
                }
                Kind::Class(class) => {
                    pending.extend(self[class].origin.iter().flat_map(|origin| origin.arguments))
                }
                _ => {}
            }
        }
    }

    pub(crate) fn deduce_argument(
        &mut self,
        deduction: &mut Deduction<'a>,
        pattern: Argument<'a>,
        actual: Argument<'a>,
    ) -> Outcome<()> {
        match (pattern, actual) {
            (Argument::Type(pattern), Argument::Type(actual)) => self.deduce_type(deduction, pattern, actual),
            (Argument::Placeholder(_), Argument::Type(_)) => Err(MISMATCH),
            (Argument::Placeholder(placeholder), _) if deduction.owns(placeholder) => {
                self.record(deduction, placeholder.index as usize, actual)
            }
            (Argument::Dependent, _) => Ok(()),
            _ if pattern == actual => Ok(()),
            (Argument::Unknown(unknown), _) | (_, Argument::Unknown(unknown)) => deduction.doubt(unknown),
            (Argument::Pack(patterns), Argument::Pack(actual)) => {
                self.deduce_list(deduction, patterns, actual)
            }
            // The pattern's value could not be converted, since its type is deduced too.
            (Argument::Value(_, pattern), Argument::Value(_, actual)) if pattern == actual => Ok(()),
            _ => Err(MISMATCH),
        }
    }

    pub(crate) fn deduce_type(
        &mut self,
        deduction: &mut Deduction<'a>,
        pattern: Ty,
        actual: Ty,
    ) -> Outcome<()> {
        let pattern = self.canonical(pattern);
        let actual = self.canonical(actual);
        let contents = self.contents(pattern);
        if !contents.is_pattern
            && (pattern == actual || contents.unknown.or(self.contents(actual).unknown).is_none())
        {
            return require(pattern == actual);
        }
        let pattern_qualifiers = self.qualifiers(pattern);
        let actual_qualifiers = self.qualifiers(actual);
        match (self.kind(pattern), self.kind(actual)) {
            (Kind::Dependent, _) => Ok(()),
            (Kind::Placeholder(placeholder), actual_kind) if deduction.owns(placeholder) => {
                match actual_kind {
                    _ if actual_qualifiers.includes(pattern_qualifiers) => {}
                    Kind::Unknown(unknown) => deduction.doubt(unknown)?,
                    _ => return Err(MISMATCH),
                }
                let deduced = self.qualify(self.bare(actual), actual_qualifiers.without(pattern_qualifiers));
                self.record(deduction, placeholder.index as usize, Argument::Type(self.canonical(deduced)))
            }
            (Kind::Unknown(unknown), _) | (_, Kind::Unknown(unknown)) => deduction.doubt(unknown),
            (Kind::Array(..), Kind::Array(..)) => {
                self.nested(|sema| sema.deduce_array(deduction, pattern, actual))
            }
            _ if pattern_qualifiers != actual_qualifiers => Err(MISMATCH),
            (pattern, actual) => self.nested(|sema| sema.deduce_kind(deduction, pattern, actual)),
        }
    }

    fn deduce_array(&mut self, deduction: &mut Deduction<'a>, pattern: Ty, actual: Ty) -> Outcome<()> {
        let (pattern, pattern_length) = self.as_array(pattern).ok_or(MISMATCH)?;
        let (actual, actual_length) = self.as_array(actual).ok_or(MISMATCH)?;
        self.deduce_type(deduction, pattern, actual)?;
        match (self.length_argument(pattern_length), self.length_argument(actual_length)) {
            (Some(pattern), Some(actual)) => self.deduce_argument(deduction, pattern, actual),
            (pattern, actual) => require(pattern == actual),
        }
    }

    fn length_argument(&mut self, length: Length) -> Option<Argument<'a>> {
        Some(match length {
            Length::Known(count) => {
                let size_type = self.size_type();
                self.value_argument(size_type, Value::Integer(count.into()))
            }
            Length::Unbounded => return None,
            Length::Unknown(unknown) => Argument::Unknown(unknown),
            Length::Placeholder(placeholder) => Argument::Placeholder(placeholder),
            Length::Dependent => Argument::Dependent,
        })
    }

    fn deduce_kind(
        &mut self,
        deduction: &mut Deduction<'a>,
        pattern: Kind<'a>,
        actual: Kind<'a>,
    ) -> Outcome<()> {
        match (pattern, actual) {
            (Kind::Pointer(pattern), Kind::Pointer(actual))
            | (Kind::Atomic(pattern), Kind::Atomic(actual)) => self.deduce_type(deduction, pattern, actual),
            (Kind::Reference(pattern, first), Kind::Reference(actual, second)) if first == second => {
                self.deduce_type(deduction, pattern, actual)
            }
            (Kind::Vector(pattern, first), Kind::Vector(actual, second)) if first == second => {
                self.deduce_type(deduction, pattern, actual)
            }
            (
                Kind::MemberPointer { class, pointee },
                Kind::MemberPointer { class: actual_class, pointee: actual_pointee },
            ) => {
                self.deduce_type(deduction, class, actual_class)?;
                self.deduce_type(deduction, pointee, actual_pointee)
            }
            (Kind::Function(pattern), Kind::Function(actual)) => {
                require(
                    Signature { result: actual.result, parameters: actual.parameters, ..*pattern } == *actual,
                )?;
                self.deduce_type(deduction, pattern.result, actual.result)?;
                self.deduce_list(deduction, pattern.parameters, actual.parameters)
            }
            (Kind::Class(first), Kind::Class(second)) if first != second => {
                let (pattern, actual) = self[first].origin.zip(self[second].origin).ok_or(MISMATCH)?;
                require(pattern.template == actual.template)?;
                self.deduce_list(deduction, pattern.arguments, actual.arguments)
            }
            (Kind::Applied(placeholder, patterns), Kind::Class(class)) => {
                let origin = self[class].origin.ok_or(MISMATCH)?;
                self.deduce_argument(
                    deduction,
                    Argument::Placeholder(placeholder),
                    Argument::Template(origin.template),
                )?;
                let is_fixed = !matches!(patterns.last(), Some(Argument::Expansion(_)));
                if is_fixed && patterns.len() < origin.arguments.len() {
                    // Since P0522, `TT<T>` matches an instance whose other arguments are the defaults.
                    let given = &origin.arguments[..patterns.len()];
                    let same = self.probing(|sema| sema.apply_template(origin.template, given))?;
                    require(matches!(same, Meaning::Type(ty) if ty == self[class].ty))?;
                    return self.deduce_list(deduction, patterns, given);
                }
                self.deduce_list(deduction, patterns, origin.arguments)
            }
            (Kind::Applied(placeholder, patterns), Kind::Applied(actual, arguments)) => {
                self.deduce_argument(
                    deduction,
                    Argument::Placeholder(placeholder),
                    Argument::Placeholder(actual),
                )?;
                self.deduce_list(deduction, patterns, arguments)
            }
            _ => require(pattern == actual),
        }
    }

    /// Deduces from one argument of a call ([temp.deduct.call]).
    pub(crate) fn deduce_from_operand(
        &mut self,
        deduction: &mut Deduction<'a>,
        parameter: Ty,
        operand: Operand<'a>,
    ) -> Outcome<()> {
        if !self.contents(parameter).is_pattern {
            return Ok(());
        }
        let mut pattern = self.without_reference(parameter);
        let mut actual = operand.ty;
        if let Value::List(elements) = operand.value {
            return self.deduce_from_list(deduction, pattern, elements);
        }
        match self.kind(parameter) {
            Kind::Reference(referred, ReferenceKind::Rvalue)
                if matches!(self.written(referred), Kind::Placeholder(_))
                    && operand.category == Category::Lvalue =>
            {
                actual = self.reference_to(actual, ReferenceKind::Lvalue)?;
            }
            Kind::Reference(..) => {
                // The parameter may be more qualified than the argument.
                let remaining = self.qualifiers(actual).without(self.qualifiers(pattern));
                pattern = self.bare(pattern);
                let is_deduced_whole = matches!(self.kind(pattern), Kind::Placeholder(_) | Kind::Array(..));
                actual = self.qualify(
                    self.bare(actual),
                    if is_deduced_whole { remaining } else { Qualifiers::default() },
                );
            }
            _ => {
                pattern = self.bare(pattern);
                actual = self.decayed(actual);
            }
        }
        if let (Kind::Pointer(pointee), Kind::Pointer(actual_pointee)) =
            (self.kind(pattern), self.kind(actual))
        {
            let remaining = self.qualifiers(actual_pointee).without(self.qualifiers(pointee));
            pattern = self.bare(pointee);
            actual = self.qualify(self.bare(actual_pointee), remaining);
        }
        self.deduce_from_class_or_bases(deduction, pattern, actual)
    }

    fn deduce_from_list(
        &mut self,
        deduction: &mut Deduction<'a>,
        pattern: Ty,
        elements: &[Operand<'a>],
    ) -> Outcome<()> {
        let Some((element, length)) = self.as_array(pattern) else { return Ok(()) };
        for operand in elements {
            self.deduce_from_operand(deduction, element, *operand)?;
        }
        match (self.length_argument(length), self.length_argument(Length::Known(elements.len() as u64))) {
            (Some(pattern @ Argument::Placeholder(_)), Some(count)) => {
                self.deduce_argument(deduction, pattern, count)
            }
            _ => Ok(()),
        }
    }

    fn deduce_from_class_or_bases(
        &mut self,
        deduction: &mut Deduction<'a>,
        pattern: Ty,
        actual: Ty,
    ) -> Outcome<()> {
        let (Kind::Class(_) | Kind::Applied(..), Some(class)) = (self.kind(pattern), self.as_class(actual))
        else {
            return self.deduce_type(deduction, pattern, actual);
        };
        let before = deduction.clone();
        if if_valid(self.deduce_type(deduction, pattern, actual))?.is_some() {
            return Ok(());
        }
        let mut best: Option<(ClassId, Deduction<'a>)> = None;
        for base in self.all_bases(class)? {
            let mut attempt = before.clone();
            if if_valid(self.deduce_type(&mut attempt, pattern, self[base].ty))?.is_none() {
                continue;
            }
            match &best {
                None => best = Some((base, attempt)),
                // A base of a base that matches does not count (CWG 2303).
                Some((nearer, _)) if self.base_path(*nearer, base)?.is_some() => {}
                Some(_) => return invalid("template arguments can be deduced from two bases"),
            }
        }
        *deduction = best.ok_or(MISMATCH)?.1;
        Ok(())
    }

    /// The type `written`, whose `auto` is deduced as a template's parameter would be.
    pub(crate) fn deduce_auto_from(
        &mut self,
        written: &'a Type<'a>,
        operand: Operand<'a>,
        env: Env,
    ) -> Outcome<Ty> {
        let pattern = self.new_pattern();
        let placeholder = self.intern(Kind::Placeholder(Placeholder { pattern, index: 0 }));
        let parameter = self.resolve_with_auto(written, env, Some(placeholder))?;
        if self.kind(operand.ty) != Kind::BracedList && parameter == placeholder {
            return Ok(self.decayed(operand.ty));
        }
        let mut deduction = Deduction::new(pattern, [false].into_iter());
        self.deduce_from_operand(&mut deduction, parameter, operand)?;
        match deduction.result(0) {
            Some(Argument::Type(deduced)) => self.resolve_with_auto(written, env, Some(deduced)),
            _ => {
                deduction.require_certain()?;
                self.unsupported("deducing `auto` from a list")
            }
        }
    }
}
