//! From a function's instance to a function of the source model, with its names, spans and doubts.

use crate::base::diagnostics::excerpt;
use crate::model::source::{Doubts, Function, FunctionKind, Param, UnknownCause};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::attributes::{
    has_attribute, unknown_macro, unmodelled_of_parameter,
};
use crate::read::cxx::sema::declarations::functions::{self, FunctionId, InstanceId, Slot};
use crate::read::cxx::sema::types::resolve::is_indirect;
use crate::read::cxx::sema::types::{Kind, Ty};
use crate::read::cxx::syntax::{Attribute, Builtin, Tokens, TypeKind};
use crate::read::cxx::token::{GapKind, Token};

impl<'a> Sema<'a> {
    /// `doubts` are those of its template arguments.
    pub(crate) fn lower_function(&mut self, instance: InstanceId, doubts: Doubts) -> Function {
        let functions::Instance { function, arguments, list, .. } = self[instance];
        let kind = self.listed_kind(function).unwrap_or(FunctionKind::Kernel);
        let ((params, result), doubts) = self.isolated(|sema| {
            let mut params = Vec::new();
            for &slot in list.slots {
                let (param, doubts) = sema.isolated(|sema| sema.lower_parameter(slot, kind));
                sema.doubt(doubts);
                let ty = sema.unless_undecided(param.ty, doubts, sema[function].doubts);
                params.push(Param { ty, ..param });
            }
            if list.slots.iter().any(|slot| !is_indirect(slot.written.ty)) {
                sema.doubt(doubts);
            }
            sema.doubt_parameter_list(function);
            sema.renew_steps();
            let result = if kind == FunctionKind::Kernel {
                Ok(sema.builtin(Builtin::Void))
            } else {
                sema.result_type(instance)
            };
            let result = sema.or_unknown(result, sema[function].written.result.tokens);
            (params, sema.lower(result))
        });
        let params = self.with_missing_parameters(function, params);
        let mut name = self[function].name.to_owned();
        if !arguments.is_empty() {
            name += &self.arguments_name(arguments);
        }
        let scope = self.scope_prefix(self[function].home);
        let types: Vec<_> = list.slots.iter().map(|slot| self.full_type_name(self.bare(slot.ty))).collect();
        let this = self.object_type(function).map(|class| self.intern(Kind::Pointer(self.bare(class))));
        let is_const = self.object_type(function).is_some_and(|class| self.qualifiers(class).is_const);
        let open_class = self[function].class.and_then(|class| self.contents(self[class].ty).unknown);
        let reached = if kind == FunctionKind::Kernel { self.reached_by(instance) } else { Vec::new() };
        Function {
            reached,
            body: self.body_reads(instance, &params, this.is_some()),
            signature: format!("{scope}{name}({}){}", types.join(", "), if is_const { " const" } else { "" }),
            has_c_linkage: self.listing.with_c_linkage.contains(name.as_str()),
            name,
            scope,
            kind,
            span: self[function].span,
            this: this.map(|this| self.lower(this)),
            params,
            result,
            variadic: list.is_variadic,
            has_body: self[function].body().is_some(),
            is_generic: open_class.is_some(),
            has_open_pack: list.slots.iter().any(|slot| slot.is_open),
            template_note: None,
            template_parameters: None,
            doubts,
        }
    }

    /// The same for each declaration of a template, whatever it calls its parameters.
    pub(crate) fn generic_signature(&mut self, function: FunctionId) -> String {
        let parameters = self[function].template_parameters();
        let mut types = Vec::new();
        for written in self[function].written.parameters {
            let is_name = |token: &&Token<'a>| written.name.is_some_and(|name| std::ptr::eq(name, *token));
            let words = written
                .tokens
                .0
                .iter()
                .take_while(|token| !token.is("="))
                .filter(|token| !is_name(token) && !token.text().contains("restrict"));
            let words = words.map(|token| {
                match parameters
                    .iter()
                    .position(|parameter| parameter.name.is_some_and(|name| name.symbol == token.symbol))
                {
                    Some(index) => format!("T{index}"),
                    None => token.text().to_owned(),
                }
            });
            types.push(words.collect::<Vec<_>>().join(" "));
        }
        let parameters: Vec<_> = (0..parameters.len()).map(|index| format!("T{index}")).collect();
        format!(
            "{}{}<{}>({})",
            self.scope_prefix(self[function].home),
            self[function].name,
            parameters.join(", "),
            types.join(", ")
        )
    }

    /// Takes on the doubts of parameters that an `#if` adds or removes, but not those that the whole kernel is in.
    fn doubt_parameter_list(&mut self, function: FunctionId) {
        let stream = self.stream;
        let functions::Function { declarator, written, doubts: around, .. } = self[function];
        for gap in stream.gaps_in(declarator.tokens.0) {
            if let GapKind::Skipped(doubts) = gap.kind {
                self.doubt(doubts);
            }
        }
        for parameter in written.parameters {
            let deciding = if is_indirect(parameter.ty) { parameter.ty.tokens } else { parameter.tokens };
            for token in deciding.0.iter().filter(|token| token.doubts() != around) {
                self.doubt(token.doubts());
            }
        }
        if self[function].is_kernel {
            self.doubt(around);
        }
    }

    /// A missing header within the parameter list may hold any number of them.
    fn with_missing_parameters(&mut self, function: FunctionId, mut params: Vec<Param>) -> Vec<Param> {
        let tokens = self[function].declarator.tokens;
        if let (Err(failure), _) = self.isolated(|sema| sema.depend_on(tokens)) {
            let ty = self.or_unknown(Err(failure), tokens);
            let ty = self.lower(ty);
            let span = self.model.span_of(ty);
            let position = params.partition_point(|param| param.span.start < span.start);
            params.insert(
                position,
                Param { name: None, ty, span, grid_constant: false, is_restrict: false, is_const: false },
            );
        }
        params
    }

    fn lower_parameter(&mut self, slot: Slot<'a>, kind: FunctionKind) -> Param {
        let written = slot.written;
        self.renew_steps();
        let mut ty = self.parameter_type(slot);
        // An unknown type has the name of what was not known, which may be none.
        if matches!(self.written(ty), Kind::Unknown(unknown) if self[unknown].name.is_empty()) {
            let name = self.arena.alloc_str(&excerpt(&written.ty.tokens.spell()));
            ty = self.intern(Kind::Alias { name, target: ty, align: None });
        }
        if !is_indirect(written.ty) && !matches!(written.ty.kind, TypeKind::Array { .. }) {
            self.doubt(slot.doubts);
        }
        // `EXTRA_ARGS float *p` may be several parameters, and `float VECTOR(4) v` another type.
        if let Some(marker) = unknown_macro(written.attributes)
            && (self.contents(ty).unknown.is_none() || is_indirect(written.ty))
        {
            self.doubt_macro(marker.name, marker.tokens.span(), None);
        }
        if kind == FunctionKind::Kernel {
            self.doubt_names_of_parameter(written);
        }
        // A struct behind a kernel's pointer can be compared with the host's.
        if let (Kind::Pointer(pointee), FunctionKind::Kernel) = (self.kind(ty), kind)
            && self.as_class(pointee).is_some_and(|class| self[class].origin.is_none() || self.is_open(class))
        {
            _ = self.isolated(|sema| sema.lower(pointee));
        }
        let name = written.name.map(|name| match slot.pack_index {
            Some(index) if !slot.is_open => format!("{}{index}", name.text()),
            _ => name.text().to_owned(),
        });
        let before_default = written.tokens.0.split(|token| token.is("=")).next().unwrap_or_default();
        Param {
            name,
            ty: self.lower(ty),
            span: Tokens(if written.default.is_some() { before_default } else { written.tokens.0 }).span(),
            grid_constant: has_attribute(written.attributes, "grid_constant"),
            is_restrict: written.ty.qualifiers.is_restrict,
            is_const: self.qualifiers(ty).is_const,
        }
    }

    fn parameter_type(&mut self, slot: Slot<'a>) -> Ty {
        let written = slot.written;
        let after_name = unknown_macro(written.attributes).filter(|marker| {
            written.name.is_some_and(|name| marker.tokens.0.as_ptr() > std::ptr::from_ref(name))
        });
        // `unsigned INT64 n` has a macro for part of its type.
        let is_in_type = |marker: &&Attribute<'a>| {
            marker.tokens.0.as_ptr() > written.ty.tokens.0.as_ptr() && !is_indirect(written.ty)
        };
        let cause =
            match (after_name.or(unknown_macro(written.attributes).filter(is_in_type)), written.ty.kind) {
                _ if slot.is_open => UnknownCause::TemplateParameter,
                (Some(marker), _) => UnknownCause::UndefinedName(marker.name.to_owned()),
                _ if let Some(attribute) = unmodelled_of_parameter(written.attributes) => {
                    UnknownCause::UnknownAttribute(attribute.name.to_owned())
                }
                // `TENSOR(x)` and `float *WITH_LENGTH(x)` read as functions that take an `x`, and are macros.
                (None, TypeKind::Function(function)) if self.contents(slot.ty).unknown.is_some() => {
                    UnknownCause::UndefinedName(
                        written
                            .name
                            .map_or_else(|| function.result.tokens.spell(), |name| name.text().to_owned()),
                    )
                }
                _ => return slot.ty,
            };
        let name =
            if slot.is_open { format!("{}...", self.type_name(slot.ty)) } else { written.tokens.spell() };
        let unknown = self.new_unknown(&name, written.tokens.span(), cause);
        self.intern(Kind::Unknown(unknown))
    }
}
