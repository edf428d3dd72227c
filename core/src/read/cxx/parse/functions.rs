//! Kernels and device functions. They are noted as they are met and read at the end, when every type is.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Parser;
use super::cursor::Glance;
use super::names::{Entity, ScopeId};
use super::records::ClassId;
use super::templates::{Argument, Pattern};
use super::terms::{Term, TermId};
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt, fail};
use crate::base::limits;
use crate::model::source::{AddressSpace, Function, FunctionKind, Indirection, Param, UnknownCause};
use crate::read::cxx::expression::Evaluator;
use crate::read::cxx::old_token::{self as token, Token};

#[derive(Default)]
pub(super) struct Functions<'a> {
    noted: Vec<Noted<'a>>,
    /// How many class templates are being instantiated.
    pub instantiating: usize,
}

#[derive(Clone)]
struct Noted<'a> {
    /// Its parameters are a template's; none for a plain function or an explicit instance.
    pattern: Pattern<'a>,
    /// The index of its name, and of the `(` after it.
    name: usize,
    open: usize,
    kind: Option<FunctionKind>,
    class: Option<ClassId>,
    is_instance: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn note_function(&mut self, glance: Glance, class: Option<ClassId>) {
        self.note(glance, Pattern { parameters: Vec::new(), scope: self.scope, at: self.at }, class, false);
    }

    pub(super) fn note_function_template(&mut self, glance: Glance, pattern: Pattern<'a>) {
        let is_instance = pattern.parameters.is_empty();
        self.note(glance, pattern, None, is_instance);
    }

    pub(super) fn note_instance(&mut self, glance: Glance) {
        self.note(glance, Pattern { parameters: Vec::new(), scope: self.scope, at: self.at }, None, true);
    }

    fn note(&mut self, glance: Glance, pattern: Pattern<'a>, class: Option<ClassId>, is_instance: bool) {
        let Some(open) = glance.parameters else { return };
        let mut angles = 0;
        let is_name = |index: &usize| {
            let text = self.tokens[*index].text;
            let is_outside = angles == 0 && text != ">";
            angles += i32::from(text == ">") - i32::from(text == "<");
            is_outside
        };
        let Some(name) = (pattern.at..open).rev().find(is_name).filter(|&name| self.tokens[name].is_word())
        else {
            return;
        };
        let head = &self.tokens[pattern.at..name];
        let has = |word: &str| head.iter().any(|token| token.text == word);
        // Members that are defined outside their class are listed where the class declares them.
        let is_listed = !has("operator")
            && !head.is_empty()
            && (is_instance || glance.is_kernel || self.tokens[name - 1].text != "::");
        let is_device = glance.is_device || (self.is_opencl() && self.tokens[self.after(open)].text == "{");
        let kind = if glance.is_kernel {
            Some(FunctionKind::Kernel)
        } else {
            is_device.then_some(FunctionKind::Device)
        };
        let class = class.filter(|_| !has("static"));
        if has("constexpr") {
            self.note_formula(name, open, !pattern.parameters.is_empty());
        }
        if is_listed && (kind.is_some() || is_instance) && self.is_viewable(self.tokens[name].span) {
            self.functions.noted.push(Noted { pattern, name, open, kind, class, is_instance });
        }
    }

    /// A `constexpr` function that is one `return` can be called in a constant. An overloaded one cannot.
    fn note_formula(&mut self, name: usize, open: usize, is_template: bool) {
        let (start, name, close) = (self.at, self.tokens[name].text, self.after(open));
        self.at = close;
        self.skip_until(&["{"]);
        let is_simple =
            self.eat("{") && self.eat("return") && !self.scopes[self.scope.0].names.contains_key(name);
        let list = self.tokens[open + 1..close.max(open + 2) - 1].split(|token| token.text == ",");
        let params: Vec<_> = list
            .filter_map(|param| param.last().map(|last| last.text))
            .filter(|last| *last != "void")
            .collect();
        // A template's own parameters are not bound, so only one that takes its values as arguments will do.
        let is_usable = is_simple && !(is_template && params.is_empty());
        self.declare(
            name,
            if is_usable {
                Entity::Formula(Rc::new((params, self.lazy())))
            } else {
                Entity::Pack(Vec::new())
            },
        );
        self.at = start;
    }

    pub(super) fn finish_functions(&mut self) {
        let noted = std::mem::take(&mut self.functions.noted);
        let name = |this: &Self, noted: &Noted<'a>| this.tokens[noted.name].text;
        let templates: FxHashMap<&str, &Noted<'a>> = noted
            .iter()
            .filter(|own| !own.pattern.parameters.is_empty())
            .map(|own| (name(self, own), own))
            .collect();
        let instantiated: FxHashSet<&str> =
            noted.iter().filter(|own| own.is_instance).map(|own| name(self, own)).collect();
        let (mut asked, mut seen) = (
            self.options.instantiate.iter().map(|text| (text, false)).collect::<Vec<_>>(),
            FxHashMap::default(),
        );
        for own in &noted {
            // The limit is on what one function takes, so that a long file is not refused for its length.
            self.budget += if self.budget > 0 { 2 * (self.after(own.open) - own.pattern.at) + 64 } else { 0 };
            let (word, mut read) = (name(self, own), Vec::new());
            let template = templates.get(word).copied().filter(|_| own.is_instance);
            let Some(kind) = own.kind.or_else(|| template?.kind) else { continue };
            if own.pattern.parameters.is_empty() {
                let spelled = excerpt(&token::spell(&self.tokens[own.name..own.open]));
                read.extend(self.read_function(own, kind, own.pattern.scope, spelled, template));
            } else {
                for (text, is_met) in asked.iter_mut().filter(|(text, _)| {
                    text.split('<').next().and_then(|path| path.rsplit("::").next()).map(str::trim)
                        == Some(word)
                }) {
                    let instance = self.asked_instance(own, kind, text);
                    *is_met |= instance.is_some();
                    read.extend(instance);
                }
                let is_answered = !read.is_empty() || instantiated.contains(word);
                read.extend(
                    self.generic(own, kind)
                        .filter(|(function, _)| !is_answered || function.template_note.is_some()),
                );
            }
            // A prototype and its definition are one function, and the later one has the better names.
            for (function, types) in read {
                let next = self.model.functions.len();
                match *seen.entry((function.scope.clone(), function.name.clone(), types)).or_insert(next) {
                    index if index < next => self.model.functions[index] = function,
                    _ => self.model.functions.push(function),
                }
            }
        }
        for (text, _) in asked.into_iter().filter(|(_, is_met)| !is_met) {
            let message = format!(
                "`{}` names no template kernel or device function with valid arguments",
                excerpt(text)
            );
            self.diagnostics.push(Diagnostic::error(Code::BadInstance, Span::NOWHERE, message));
        }
    }

    fn asked_instance(
        &mut self,
        own: &Noted<'a>,
        kind: FunctionKind,
        text: &str,
    ) -> Option<(Function, Vec<TermId>)> {
        let at = self.append_text(&text[text.find('<')?..]);
        let arguments = self.revisit(at, own.pattern.scope, |this| this.arguments(&own.pattern))??;
        let (scope, name) = (
            self.bind(&own.pattern, &arguments),
            self.spell_instance(self.tokens[own.name].text, &arguments),
        );
        self.read_function(own, kind, scope, name, None)
    }

    /// A template with its arguments left open. It gets a note if none of them matters.
    fn generic(&mut self, own: &Noted<'a>, kind: FunctionKind) -> Option<(Function, Vec<TermId>)> {
        let open = |parameter: &super::templates::Parameter<'a>| match parameter.is_type {
            true => Argument::Type(self.assumed(parameter.name).unwrap_or_else(|| {
                self.unknown(parameter.name, parameter.span, UnknownCause::TemplateParameter)
            })),
            false => Argument::Value(None, parameter.name.to_owned()),
        };
        let arguments: Vec<_> = own.pattern.parameters.iter().map(open).collect();
        let scope = self.bind(&own.pattern, &arguments);
        let (mut function, _) =
            self.read_function(own, kind, scope, self.tokens[own.name].text.to_owned(), None)?;
        self.layouts.catch_up(&self.model);
        let is_known = function.params.iter().all(|param| self.layouts[param.ty].extent.is_some());
        let is_assumed = arguments.iter().any(|argument| !self.is_open_argument(argument));
        function.is_generic = true;
        function.template_note = is_known.then(|| match is_assumed {
            true => "This holds for the template arguments that were assumed.".to_owned(),
            false => "This holds for every instance: the layout does not depend on the template's arguments."
                .to_owned(),
        });
        let spelled = function
            .params
            .iter()
            .map(|param| self.model[param.ty].name.clone())
            .collect::<Vec<_>>()
            .join(",");
        let key = self.unknown(&spelled, Span::NOWHERE, UnknownCause::TemplateParameter);
        Some((function, vec![key]))
    }

    /// The function, and the types that tell it from its overloads. An instance takes names from `template`.
    fn read_function(
        &mut self,
        own: &Noted<'a>,
        kind: FunctionKind,
        scope: ScopeId,
        name: String,
        template: Option<&Noted<'a>>,
    ) -> Option<(Function, Vec<TermId>)> {
        let span = self.tokens[own.name].span;
        let result = self.revisit(own.pattern.at, scope, |this| this.result_type(own))?;
        let (mut params, types, variadic) = match self.revisit(own.open + 1, scope, Self::parameters)? {
            Ok(read) => read,
            Err(error) => {
                self.diagnostics.extend((kind == FunctionKind::Kernel).then_some(*error));
                return None;
            }
        };
        let named =
            template.and_then(|template| self.generic(template, kind)).map(|(function, _)| function.params);
        for (param, named) in
            params.iter_mut().zip(named.filter(|named| named.len() == types.len()).into_iter().flatten())
        {
            param.name = param.name.take().or(named.name);
        }
        let this = own.class.map(|class| {
            let to = self.term(Term::Class(class));
            let pointer =
                self.term(Term::Pointer { to, kind: Indirection::Pointer, space: AddressSpace::Unqualified });
            self.complete(pointer)
        });
        let (result, scope) = (self.complete(result), self.scopes[scope.0].prefix.clone());
        Some((
            Function {
                template_parameters: None,
                doubts: crate::model::source::Doubts::NONE,
                name,
                scope,
                kind,
                span,
                this,
                params,
                result,
                variadic,
                signature: String::new(),
                has_open_pack: false,
                is_generic: false,
                template_note: None,
            },
            types,
        ))
    }

    fn result_type(&mut self, own: &Noted<'a>) -> TermId {
        let is_deduced = self.tokens[self.at..own.name].iter().any(|token| token.text == "auto");
        let read = self
            .specifiers()
            .and_then(|specifiers| self.declarator(&specifiers))
            .ok()
            .map(|declarator| declarator.ty);
        self.at = self.after(own.open);
        self.skip_until(&["->", "{"]);
        match read {
            _ if self.eat("->") => self.type_or_unknown(),
            Some(ty) if !is_deduced => ty,
            _ => {
                self.not_understood("auto", self.tokens[own.name].span, "the result's type is not worked out")
            }
        }
    }

    fn parameters(&mut self) -> Fallible<(Vec<Param>, Vec<TermId>, bool)> {
        let (mut params, mut types) = (Vec::new(), Vec::new());
        if self.next() == "void" && self.peek(1).text == ")" {
            self.take();
        }
        while !matches!(self.next(), ")" | "...") {
            let start = self.at;
            self.skip_until(&[","]);
            let (end, words) = (self.at, self.tokens[start..self.at].to_vec());
            if words.is_empty() || !matches!(self.next(), "," | ")") {
                return self.unexpected(if words.is_empty() { "a parameter" } else { "`,` or `)`" });
            }
            for (index, scope) in self.expansions(&words).into_iter().enumerate() {
                if params.len() >= limits::PARAMETERS {
                    return fail(
                        Code::Limit,
                        self.span(),
                        limits::exceeded("the number of parameters", limits::PARAMETERS),
                    );
                }
                let outer = std::mem::replace(&mut self.scope, scope);
                self.at = start;
                let (mut param, ty) = self.parameter(end);
                param.name =
                    param.name.map(|name| if scope == outer { name } else { format!("{name}{index}") });
                self.scope = outer;
                params.push(param);
                types.push(self.terms.canonical(ty));
            }
            self.at = end;
            if self.eat(",") && self.next() == ")" {
                return self.unexpected("a parameter");
            }
        }
        Ok((params, types, self.next() == "..."))
    }

    /// One scope for each element of the pack that a parameter expands; the present one if there is none.
    fn expansions(&mut self, words: &[Token<'a>]) -> Vec<ScopeId> {
        let is_expansion = words.iter().any(|token| token.text == "...")
            && words.iter().rposition(|token| token.text == "...")
                > words.iter().rposition(|token| token.text == ">");
        let pack = words.iter().filter(|token| is_expansion && token.is_word()).find_map(|token| match self
            .look_up(token.text)?
        {
            Entity::Pack(arguments) => Some((token.text, arguments)),
            _ => None,
        });
        let Some((name, arguments)) =
            pack.filter(|(_, arguments)| !arguments.iter().any(|argument| self.is_open_argument(argument)))
        else {
            return vec![self.scope];
        };
        let bind = |argument: &Argument| {
            let scope = self.new_scope(self.scope, None);
            self.scopes[scope.0].names.insert(name, argument.entity());
            scope
        };
        arguments.iter().map(bind).collect()
    }

    fn parameter(&mut self, end: usize) -> (Param, TermId) {
        let start = self.at;
        let is_open_pack = self.tokens[start..end].iter().any(|token| token.text == "...")
            && self.tokens[start..end].iter().any(|token| self.is_pack(token.text));
        let read = self.specifiers().and_then(|specifiers| self.declarator(&specifiers)).ok().map(
            |mut declarator| {
                if self.next() == "(" && declarator.name.is_some() {
                    self.skip();
                    declarator.ty = self.term(Term::Function);
                }
                declarator
            },
        );
        let read = read.filter(|_| self.at == end || self.next() == "=");
        self.at = end;
        let (span, text) = (self.span_from(start), self.spelled_from(start));
        let ty = match read.as_ref().map(|declarator| (self.terms.bare(declarator.ty).clone(), declarator)) {
            _ if is_open_pack && !text.contains('>') => {
                self.not_understood(&text, span, "the length of a parameter pack is not known")
            }
            Some((Term::Array { element: to, .. }, declarator)) => {
                self.decayed(to, declarator.attributes.space)
            }
            Some((Term::Unknown { name, .. }, declarator)) if name.ends_with(']') && text.ends_with(']') => {
                self.decayed(declarator.ty, declarator.attributes.space)
            }
            Some((Term::Function, declarator)) => self.decayed(declarator.ty, None),
            Some((Term::Void, _)) | None => {
                self.not_understood(&text, span, format!("the parameter `{text}` is not understood"))
            }
            Some((_, declarator)) => declarator.ty,
        };
        let name = read.as_ref().and_then(|declarator| declarator.name).map(|name| name.text.to_owned());
        let (is_restrict, grid_constant) = read.map_or((false, false), |declarator| {
            (declarator.is_restrict, declarator.attributes.grid_constant)
        });
        (
            Param {
                name,
                ty: self.complete(ty),
                span,
                grid_constant,
                is_restrict,
                is_const: self.terms.is_const(ty),
            },
            ty,
        )
    }

    fn decayed(&mut self, to: TermId, space: Option<AddressSpace>) -> TermId {
        self.term(Term::Pointer {
            to,
            kind: Indirection::Pointer,
            space: space.unwrap_or(AddressSpace::Unqualified),
        })
    }
}
