//! The layouts of the walk's types. Each is spelled out and put to the C++ reader, which alone knows the ABI.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Cxx;
use super::index::{ClassId, OriginId, ScopeId, Site, UnitId};
use super::names::Meaning;
use super::terms::Written;
use super::types::{Kind, Ty};
use crate::base::limits;
use crate::base::options::Request;
use crate::base::units::Size;
use crate::model::assumption::Assumption;
use crate::model::shape::{Class, Extent, Form, Shape};
use crate::model::source::Doubts;
use crate::read::cxx::host_pass::{self, Question};
use crate::read::cxx::syntax::{Builtin, RecordKey, Tokens};

#[derive(Default)]
pub(super) struct Shapes {
    known: FxHashMap<(UnitId, Ty), Arc<Shape>>,
    /// Those that need no header of the project, by the text that stands for a unit, its options and the type.
    built_in: FxHashMap<(&'static str, *const (), String), Arc<Shape>>,
    /// What each [`Kind::Doubted`] takes for granted.
    doubts: Vec<Rc<[Assumption]>>,
    doubt_numbers: FxHashMap<(UnitId, Doubts), u32>,
    /// The text of each struct that a body defines, with the body's own types and constants put in.
    pub local_texts: FxHashMap<ClassId, String>,
}

fn builtin_name(builtin: Builtin) -> &'static str {
    match builtin {
        Builtin::Void => "void",
        Builtin::Bool => "bool",
        Builtin::Char => "char",
        Builtin::SignedChar => "signed char",
        Builtin::UnsignedChar => "unsigned char",
        Builtin::Char8 => "char8_t",
        Builtin::Char16 => "char16_t",
        Builtin::Char32 => "char32_t",
        Builtin::WideChar => "wchar_t",
        Builtin::Short => "short",
        Builtin::UnsignedShort => "unsigned short",
        Builtin::Int => "int",
        Builtin::UnsignedInt => "unsigned int",
        Builtin::Long => "long",
        Builtin::UnsignedLong => "unsigned long",
        Builtin::LongLong => "long long",
        Builtin::UnsignedLongLong => "unsigned long long",
        Builtin::Int128 => "__int128",
        Builtin::UnsignedInt128 => "unsigned __int128",
        Builtin::Half | Builtin::Float16 => "_Float16",
        Builtin::Fp16 => "__fp16",
        Builtin::BFloat16 => "__bf16",
        Builtin::Float => "float",
        Builtin::Double => "double",
        Builtin::LongDouble => "long double",
        Builtin::Float128 => "__float128",
    }
}

/// The numbers of GLib's `gtypes.h`, which is a system header and so is seldom among the inputs.
fn glib_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "gint" | "gboolean" | "gint32" => "int",
        "guint" | "guint32" => "unsigned int",
        "glong" => "long",
        "gulong" => "unsigned long",
        "gsize" => "size_t",
        "gfloat" => "float",
        "gdouble" => "double",
        _ => return None,
    })
}

impl<'a> Cxx<'a> {
    /// The number of what these tokens take for granted, if they take anything.
    fn doubts_of(&mut self, origin: OriginId, tokens: Tokens<'a>) -> Option<u32> {
        let mut doubted =
            tokens.0.iter().map(|token| token.doubts()).filter(|doubts| !doubts.is_empty()).peekable();
        doubted.peek()?;
        let unit = self.index[origin];
        let table = &self.units[unit].doubts;
        let doubts = doubted.fold(Doubts::NONE, |all, one| table.union(all, one));
        let all = &mut self.shapes.doubts;
        let number = *self.shapes.doubt_numbers.entry((unit, doubts)).or_insert_with(|| {
            all.push(table.members(doubts).iter().filter_map(|doubt| doubt.assumption()).collect());
            all.len() as u32 - 1
        });
        (!all[number as usize].is_empty()).then_some(number)
    }

    pub(super) fn with_doubts(&mut self, ty: Ty, tokens: Tokens<'a>) -> Ty {
        // A struct's own doubts come with its layout.
        let first = Tokens(tokens.0.get(..1).unwrap_or_default());
        let tokens = if self.types.class(ty).is_some() { first } else { tokens };
        match self.doubts_of(self.frame.env.site.origin, tokens) {
            Some(number) if !self.types.is_unknown(ty) && ty != Ty::INVALID => {
                self.types.intern(Kind::Doubted(ty, number))
            }
            _ => ty,
        }
    }

    /// The conditions around an argument decide whether the launch exists, and not what it sends.
    pub(super) fn shape_sent(&mut self, ty: Ty, written: &Written<'a>) -> Arc<Shape> {
        let shape = self.shape_of(ty);
        if shape.assumptions.is_empty() {
            return shape;
        }
        let around = self.doubts_of(written.origin, written.tokens);
        let Some(around) = around.map(|number| self.shapes.doubts[number as usize].clone()) else {
            return shape;
        };
        let mut shape = Shape::clone(&shape);
        shape.assumptions.retain(|assumption| !around.contains(assumption));
        Arc::new(shape)
    }

    pub(super) fn size_of(&mut self, ty: Ty) -> Option<Size> {
        match self.types.kind(ty) {
            Kind::Pointer(_) => Some(Size::from_bytes(8)),
            Kind::Array(element, length) => Some(Size::from_bytes(
                self.size_of(element)?.bytes().checked_mul(u64::try_from(length?).ok()?)?,
            )),
            _ => self.shape_of(ty).size(),
        }
    }

    pub(super) fn shape_of(&mut self, ty: Ty) -> Arc<Shape> {
        let key = (self.frame.env.unit, ty);
        if let Some(known) = self.shapes.known.get(&key) {
            return known.clone();
        }
        let shape = self.new_shape(ty);
        self.shapes.known.insert(key, shape.clone());
        shape
    }

    fn new_shape(&mut self, ty: Ty) -> Arc<Shape> {
        let name = self.spell(ty, false).unwrap_or_else(|| "…".to_owned());
        match self.types.written_kind(ty) {
            Kind::Reference(inner) => self.shape_of(inner),
            Kind::Doubted(inner, number) => {
                let assumptions = self.shapes.doubts[number as usize].clone();
                Arc::new(Shape::clone(&self.shape_of(inner)).with_assumptions(assumptions.iter()))
            }
            Kind::Alias(alias, _) if self.index[alias].has_attributes => self.ask(ty, self.index[alias].site),
            Kind::Alias(_, inner) => {
                let mut shape = Shape::clone(&self.shape_of(inner));
                shape.name = name;
                Arc::new(shape)
            }
            Kind::Pointer(pointee) => {
                let pointee = (!self.types.is_unknown(pointee)).then(|| self.shape_of(pointee));
                Arc::new(Shape::clone(&Shape::scalar(name, Class::Pointer, 8)).with_pointee(pointee))
            }
            Kind::Array(element, Some(count @ 0..)) => {
                let size = self.size_of(ty);
                let element = self.shape_of(element);
                let extent =
                    size.zip(element.extent).map(|(size, extent)| Extent { size, align: extent.align });
                Shape::new(name, extent, Form::Array { element, count: count as u64 })
            }
            Kind::Class { class, .. } => self.ask(ty, self.index[class].site),
            Kind::Enum(id) => self.ask(ty, self.index[id].site),
            Kind::Library(_, arguments) if arguments.iter().any(|&one| self.is_declared(one)) => {
                self.ask(ty, Site { scope: ScopeId::GLOBAL, ..self.frame.env.site })
            }
            Kind::Builtin(Builtin::Void) => Shape::unknown(name),
            Kind::Library(word, []) if let Some(meant) = glib_type(word) => {
                let mut shape = Shape::clone(&self.built_in_shape(meant.to_owned()));
                shape.name = name;
                Arc::new(shape)
            }
            Kind::Builtin(_) | Kind::Library(..) => self.built_in_shape(name),
            _ => Shape::unknown(name),
        }
    }

    fn is_declared(&self, ty: Ty) -> bool {
        !matches!(self.types.written_kind(ty), Kind::Builtin(_) | Kind::Constant(_) | Kind::Library(_, []))
    }

    fn built_in_shape(&mut self, name: String) -> Arc<Shape> {
        let unit = &self.units[self.frame.env.unit];
        let options = self.project.options(&unit.file.name);
        let stand_in = match unit.stand_in {
            _ if name.starts_with("CU") || name.starts_with("cuda") => "#include <cuda_runtime.h>\n",
            _ if name.starts_with("hip") => "#include <hip/hip_runtime.h>\n",
            own => own,
        };
        let key = (stand_in, std::ptr::from_ref(options).cast(), name);
        let ask = |(_, _, name): &(_, _, String)| {
            let mut options = options.clone();
            options.include.clear();
            let request = Request {
                text: stand_in.to_owned(),
                name: "types.cpp".to_owned(),
                options,
                ..Request::default()
            };
            let question = Question { scopes: Vec::new(), text: name.clone(), pack: None };
            host_pass::shapes(request, &|_, _| None, &[question]).remove(0)
        };
        self.shapes.built_in.entry(key).or_insert_with_key(ask).clone()
    }

    fn question(&self, ty: Ty, site: Site) -> Option<Question<'a>> {
        let mut scopes: Vec<&str> =
            self.index.scopes_around(site.scope).map(|scope| self.index[scope].name).collect();
        scopes.retain(|name| !name.is_empty());
        scopes.reverse();
        let class = self.types.class(ty).map(|class| self.index[class].record.tokens);
        let pack = class.and_then(|tokens| tokens.0.first()?.pack()).map(|align| align.bytes() as u8);
        Some(Question { scopes, text: self.spell(ty, true)?, pack })
    }

    /// Reading a unit again takes long, so the other structs of the same file are asked for too.
    fn ask(&mut self, ty: Ty, site: Site) -> Arc<Shape> {
        let Some(question) = self.question(ty, site) else { return Shape::unknown("…") };
        let unit = self.unit_for(site.origin);
        if let Some(known) = self.shapes.known.get(&(unit, ty)) {
            return known.clone();
        }
        let mut types = vec![ty];
        let mut questions = vec![question];
        if let Some(own) = self.types.class(ty) {
            let file = self.index[own].record.tokens.span().file;
            let first = own.0.saturating_sub(limits::cxx::NEIGHBOURING_STRUCTS as u32 / 2);
            for class in
                (first..self.index.classes.len() as u32).take(limits::cxx::NEIGHBOURING_STRUCTS).map(ClassId)
            {
                let neighbour = &self.index[class];
                let site = neighbour.site;
                let is_plain = neighbour.parameters.is_empty() && self.index[site.scope].class.is_none();
                if class != own
                    && is_plain
                    && neighbour.record.tokens.span().file == file
                    && self.index.sees(unit, site.origin)
                {
                    let ty = self.open_instance(class);
                    if let Some(question) = self.question(ty, site) {
                        types.push(ty);
                        questions.push(question);
                    }
                }
            }
        }
        let shapes = self.units.shapes(unit, &questions);
        self.shapes.known.extend(types.into_iter().map(|ty| (unit, ty)).zip(shapes.iter().cloned()));
        shapes[0].clone()
    }

    fn qualifier(&self, scope: ScopeId, outer: Option<Ty>) -> Option<String> {
        if let Some(outer) = outer
            && self.index[scope].class.is_some()
        {
            return Some(format!("{}::", self.spell(outer, true)?.trim_start_matches("struct ")));
        }
        let mut names: Vec<&str> =
            self.index.scopes_around(scope).map(|scope| self.index[scope].name).collect();
        names.retain(|name| !name.is_empty());
        Some(names.iter().rev().map(|name| format!("{name}::")).collect())
    }

    /// With `is_exact`, as the unit's compiler would take it anywhere. None if a part of it is not known.
    pub(super) fn spell(&self, ty: Ty, is_exact: bool) -> Option<String> {
        let list = |types: &[Ty]| {
            let spelled: Option<Vec<String>> = types.iter().map(|&ty| self.spell(ty, is_exact)).collect();
            Some(spelled?.into_iter().filter(|one| !one.is_empty()).collect::<Vec<_>>().join(", "))
        };
        let bracketed = |types: &[Ty]| {
            if types.is_empty() { Some(String::new()) } else { Some(format!("<{}>", list(types)?)) }
        };
        let qualified = |site: Site, outer, name: &str| {
            let is_cxx = self.units[self.index[site.origin]].is_cxx;
            Some(if is_exact && is_cxx {
                format!("{}{name}", self.qualifier(site.scope, outer)?)
            } else {
                name.to_owned()
            })
        };
        match self.types.written_kind(ty) {
            Kind::Builtin(builtin) => Some(builtin_name(builtin).to_owned()),
            Kind::Pointer(inner) => {
                let inner = self.spell(inner, is_exact).unwrap_or_else(|| "void".to_owned());
                Some(if inner.ends_with('*') { format!("{inner}*") } else { format!("{inner} *") })
            }
            Kind::Reference(inner) | Kind::Doubted(inner, _) => self.spell(inner, is_exact),
            Kind::Array(element, length) => Some(format!("{}[{}]", self.spell(element, is_exact)?, length?)),
            Kind::Library(name, arguments) => Some(format!("{name}{}", bracketed(arguments)?)),
            Kind::Alias(alias, inner) if is_exact && !self.index[alias].has_attributes => {
                self.spell(inner, is_exact)
            }
            Kind::Alias(alias, _) => qualified(self.index[alias].site, None, self.index[alias].name),
            Kind::Constant(value) => Some(value.to_string()),
            Kind::Pack(types) => list(types),
            Kind::Enum(id) => {
                let found = &self.index[id];
                let is_local =
                    self.index[found.site.scope].name.is_empty() && found.site.scope != ScopeId::GLOBAL;
                match found.syntax.name {
                    _ if is_exact && (found.name.is_empty() || is_local) => Some(found.syntax.tokens.spell()),
                    Some(_) if is_exact => Some(format!("enum {}", qualified(found.site, None, found.name)?)),
                    _ => qualified(found.site, None, found.name),
                }
            }
            Kind::Class { class, arguments, outer } => {
                let found = &self.index[class];
                match self.shapes.local_texts.get(&class) {
                    Some(text) if is_exact => return Some(text.clone()),
                    _ if found.name.is_empty() => {
                        return Some(if is_exact {
                            found.record.tokens.spell()
                        } else {
                            "struct".to_owned()
                        });
                    }
                    _ if !found.parameters.is_empty()
                        && (arguments.is_empty() || found.pattern().is_some()) =>
                    {
                        return None;
                    }
                    _ => {}
                }
                let is_tagged =
                    found.record.name.is_some() && !self.units[self.index[found.site.origin]].is_cxx;
                let key = match found.record.key {
                    _ if !is_tagged => "",
                    RecordKey::Union => "union ",
                    _ => "struct ",
                };
                let name = match found.record.name {
                    Some(name) if found.pattern().is_some() => Some(name.tokens.spell()),
                    _ => None,
                };
                let name = qualified(found.site, outer, name.as_deref().unwrap_or(found.name))?;
                Some(format!("{key}{name}{}", bracketed(arguments)?))
            }
            _ => None,
        }
    }

    /// A definition in a body, with the body's types and constants spelled out, so that it can stand alone.
    pub(super) fn standalone_text(&mut self, tokens: Tokens<'a>) -> String {
        let mut words = Vec::new();
        for (position, token) in tokens.0.iter().enumerate() {
            let is_length = position > 0 && tokens.0[position - 1].is("[");
            let word = match self.frame.env.local(token.text()).cloned() {
                Some(Meaning::Type(ty)) => {
                    Some(self.spell(ty, true).unwrap_or_else(|| crate::model::launch::HOLE.to_owned()))
                }
                Some(Meaning::Term(term)) if is_length => {
                    self.stored(&term).as_integer().map(|value| value.to_string())
                }
                _ => None,
            };
            let space = if token.follows_space() { " " } else { "" };
            words.push(format!("{space}{}", word.as_deref().unwrap_or(token.text())));
        }
        words.concat()
    }
}
