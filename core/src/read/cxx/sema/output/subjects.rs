//! The structs that can be viewed on their own: those that the text defines or gives a name, those that reach a
//! kernel behind a pointer or as a constant, and those that an option names.

use rustc_hash::FxHashSet;

use crate::base::limits;
use crate::base::options::Language;
use crate::model::shape;
use crate::model::source::{Reached, TypeId, TypeKind};
use crate::model::unit::Route;
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::declarations::functions::InstanceId;
use crate::read::cxx::sema::declarations::variables::VariableId;
use crate::read::cxx::sema::names::Meaning;
use crate::read::cxx::sema::outcome::Memo;
use crate::read::cxx::sema::scopes::{Entity, Env, Wanted};
use crate::read::cxx::sema::types::{Kind, Ty};
use crate::read::cxx::syntax::{Expr, ExprKind, TypeOrExpr};

impl<'a> Sema<'a> {
    /// The user's own records. In host code, or without functions, those of the headers too.
    pub(crate) fn list_records(&mut self) {
        let is_host_code = matches!(self.dialect.language, Language::C | Language::Cxx);
        let wants_all = self.model.functions.is_empty() || is_host_code;
        let mut listed = Vec::new();
        for class in self.listing.classes.clone() {
            let Some(definition) = self[class].definition else { continue };
            let is_named = definition.record.name.is_some() || self[class].typedef.is_some();
            let was_needed = !matches!(self[class].lowered, Memo::Pending);
            if !is_named || !(self[class].span.is_in_main_file() || wants_all || was_needed) {
                continue;
            }
            self.renew_steps();
            let ty =
                self[class].typedef.and_then(|alias| self.isolated(|sema| sema.alias_type(alias)).0.ok());
            listed.push(self.isolated(|sema| sema.lower(ty.unwrap_or(sema[class].ty))).0);
        }
        let mut others: Vec<TypeId> = self
            .model
            .functions
            .iter()
            .flat_map(|function| &function.reached)
            .map(|reached| reached.ty)
            .collect();
        for alias in std::mem::take(&mut self.listing.aliases) {
            self.renew_steps();
            let ty = self.isolated(|sema| sema.alias_type(alias)).0;
            others.extend(ty.ok().and_then(|ty| self.sized_record(ty)));
        }
        for constant in self.listing.variables.clone() {
            self.renew_steps();
            if self[constant].span().is_in_main_file() {
                others.extend(self.constant_type(constant).and_then(|ty| self.sized_record(ty)));
            }
        }
        let asked = self.model.asked.clone();
        let mut names: FxHashSet<String> = asked.iter().map(|&id| self.model[id].name.clone()).collect();
        listed.retain(|&id| !names.contains(&self.model[id].name));
        names.extend(listed.iter().map(|&id| self.model[id].name.clone()));
        others.retain(|&id| names.insert(self.model[id].name.clone()));
        self.model.viewable = [others, listed, asked].concat();
    }

    /// Lists the type, or the type of the constant, that `text` names, under that name. False if it names neither.
    pub(crate) fn list_asked_type(&mut self, text: &str) -> bool {
        let written = self.parse_option(text);
        let name = match written {
            TypeOrExpr::Expr(Expr { kind: ExprKind::Name(name), .. })
            | TypeOrExpr::Either(_, Expr { kind: ExprKind::Name(name), .. }) => Some(*name),
            _ => None,
        };
        let (ty, _) =
            self.isolated(|sema| match (name.map(|name| sema.resolve_name(name, Env::GLOBAL)), written) {
                (Some(Ok(Meaning::Variable(variable))), _) => sema.constant_type(variable),
                (Some(Ok(Meaning::Type(ty))), _) => Some(ty),
                (None, TypeOrExpr::Type(ty) | TypeOrExpr::Either(ty, _)) => {
                    sema.resolve_type(ty, Env::GLOBAL).ok()
                }
                _ => None,
            });
        let Some(ty) = ty.filter(|&ty| {
            !matches!(self.kind(ty), Kind::Unknown(_) | Kind::Function(_)) && !self.is_void(ty)
        }) else {
            return false;
        };
        let (target, doubts) = self.isolated(|sema| sema.lower(ty));
        let id = self.model.add_with_doubts(text, TypeKind::Alias { target, align: None }, doubts);
        self.model.asked.push(id);
        true
    }

    /// Of an array, that of its elements.
    fn constant_type(&mut self, constant: VariableId) -> Option<Ty> {
        let ty = self.isolated(|sema| sema.variable_type(constant)).0.ok()?;
        Some(self.unqualified_element(ty))
    }

    fn unqualified_element(&mut self, ty: Ty) -> Ty {
        let element = self.innermost_element(ty);
        self.unqualified(element)
    }

    /// `None` unless it is a class of the user's whose size is known.
    fn sized_record(&mut self, ty: Ty) -> Option<TypeId> {
        let class = self.as_class(ty)?;
        if self.contents(ty).unknown.is_some() {
            return None;
        }
        let (named, _) = self.isolated(|sema| sema.lower(ty));
        let (plain, _) = self.isolated(|sema| sema.lower(sema[class].ty));
        let layout = &self.layouts[named];
        if layout.extent.is_none() || layout.facts.is_empty || self.is_built_in(class) {
            return None;
        }
        // `typedef struct ray_s {..} ray_t;` is one struct. A typedef counts for a template's instance, or if it aligns.
        let is_synonym = self[class].origin.is_none() && layout.extent == self.layouts[plain].extent;
        Some(if is_synonym { plain } else { named })
    }

    /// The structs of the constants that a kernel's body names, and those behind its pointers and theirs.
    pub(crate) fn reached_by(&mut self, kernel: InstanceId) -> Vec<Reached> {
        let mut reached = Vec::new();
        let slots = self[kernel].list.slots;
        let mut roots: Vec<(String, Ty)> = Vec::new();
        for (position, slot) in slots.iter().enumerate() {
            roots.push((
                slot.written.name.map_or(position.to_string(), |name| name.text().to_owned()),
                slot.ty,
            ));
        }
        for constant in self.named_constants(kernel) {
            let Some(ty) = self.constant_type(constant) else { continue };
            let path = self[constant].name.to_owned();
            reached.extend(self.sized_record(ty).map(|ty| Reached {
                path: path.clone(),
                route: Route::Constant,
                ty,
            }));
            roots.push((path, ty));
        }
        let mut next = 0;
        while next < limits::FIELDS
            && let Some((path, ty)) = roots.get(next).cloned()
        {
            next += 1;
            let ty = self.unqualified_element(ty);
            if let Kind::Pointer(pointee) = self.desugared(ty) {
                let pointee = self.unqualified_element(pointee);
                reached.extend(self.sized_record(pointee).map(|ty| Reached {
                    path,
                    route: Route::Pointer,
                    ty,
                }));
            } else if let Some(class) =
                self.as_class(ty).filter(|&class| self.is_open(class) && !self.is_built_in(class))
            {
                roots.extend(self[class].bases.iter().map(|base| (path.clone(), base.ty)));
                for field in self[class].fields.clone() {
                    if let Memo::Done(Ok(ty), _) = self[field].ty {
                        roots.push((shape::join(&path, self[field].name), ty));
                    }
                }
            }
        }
        reached
    }

    fn named_constants(&mut self, kernel: InstanceId) -> Vec<VariableId> {
        let function = self[kernel].function;
        if self.listing.variables.is_empty() {
            return Vec::new();
        }
        let Some(body) = self[function].body() else {
            return Vec::new();
        };
        let env = self[kernel].list.env;
        let mut seen = FxHashSet::default();
        let mut named = Vec::new();
        for pair in body.tokens.0.windows(2) {
            let name = pair[1].text();
            if !pair[1].is_word() || matches!(pair[0].text(), "." | "->") || !seen.insert(name) {
                continue;
            }
            if let Ok(Some(Entity::Variable(variable))) =
                self.isolated(|sema| sema.look_up(name, env, Wanted::Any)).0
                && self.listing.variables.binary_search(&variable).is_ok()
            {
                named.push(variable);
            }
        }
        named
    }
}
