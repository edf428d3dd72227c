//! The layouts that `#[repr]` promises for structs, unions and enums.

use std::sync::Arc;

use syn::{Attribute, Data, DataEnum, DeriveInput, Field};

use super::items::Definition;
use super::span_of;
use super::types::Resolver;
use crate::base::diagnostics::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::base::units::Align;
use crate::base::units::{Bits, Size};
use crate::model::shape::{Class, Extent, Form, Member, Shape};

#[derive(Default, Clone)]
struct Repr {
    is_c: bool,
    is_transparent: bool,
    integer: Option<String>,
    packed: Option<Align>,
    align: Align,
}

impl Repr {
    /// None if the attribute is not valid.
    fn of(attributes: &[Attribute]) -> Option<Self> {
        let mut repr = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("repr")) {
            let read = attribute.parse_nested_meta(|meta| {
                let argument = || {
                    let inner;
                    syn::parenthesized!(inner in meta.input);
                    Align::new(inner.parse::<syn::LitInt>()?.base10_parse()?)
                        .ok_or_else(|| meta.error("not a power of two"))
                };
                match meta.path.require_ident()?.to_string().as_str() {
                    "C" => repr.is_c = true,
                    "transparent" => repr.is_transparent = true,
                    "packed" if meta.input.peek(syn::token::Paren) => repr.packed = Some(argument()?),
                    "packed" => repr.packed = Some(Align::ONE),
                    "align" => repr.align = repr.align.max(argument()?),
                    word => repr.integer = Some(word.to_owned()),
                }
                Ok(())
            });
            read.ok()?;
        }
        Some(repr)
    }
}

type Named = (Option<String>, Arc<Shape>, Span);

impl Resolver<'_> {
    pub(super) fn lay_out(&mut self, item: &Definition, name: &str) -> Arc<Shape> {
        let DeriveInput { attrs: attributes, ident, data, .. } = match item {
            Definition::Data(data) => data,
            Definition::Alias(_, ty) => return self.shape(ty),
        };
        let span = span_of(ident);
        let Some(repr) = Repr::of(attributes) else {
            return self.unknown(
                name,
                Diagnostic::error(Code::Syntax, span, format!("the #[repr] of `{name}` is not valid")),
            );
        };
        let shape = match data {
            Data::Enum(item) => self.enumeration(item, &repr, name),
            _ if !repr.is_c && !repr.is_transparent => None,
            Data::Struct(item) => Some(record(name, self.fields(&item.fields), &repr, false)),
            Data::Union(item) => Some(record(name, self.fields(&item.fields.named), &repr, true)),
        };
        match shape {
            Some(shape) if shape.size().map(Size::bytes) > Some(limits::OBJECT_BYTES) => {
                self.unknown(name, Diagnostic::error(Code::Limit, span, limits::too_large()))
            }
            Some(shape) => shape,
            None => self.unspecified(name, span, "add #[repr(C)]"),
        }
    }

    fn fields<'f>(&mut self, fields: impl IntoIterator<Item = &'f Field>) -> Vec<Named> {
        let named = |(index, field): (usize, &Field)| {
            let name = field
                .ident
                .as_ref()
                .map_or_else(|| index.to_string(), |ident| ident.to_string().replace("r#", ""));
            let shape = match field.attrs.iter().find(|attribute| attribute.path().is_ident("cfg")) {
                Some(cfg) => self.unknown(
                    &name,
                    Diagnostic::error(
                        Code::Unsupported,
                        span_of(cfg),
                        format!("whether `{name}` exists depends on #[cfg]"),
                    ),
                ),
                None => self.shape(&field.ty),
            };
            (Some(name), shape, span_of(field))
        };
        fields.into_iter().enumerate().map(named).collect()
    }

    fn enumeration(&mut self, item: &DataEnum, repr: &Repr, name: &str) -> Option<Arc<Shape>> {
        let (class, size) = match &repr.integer {
            Some(word) => self.primitive(word)?,
            None if repr.is_c => {
                let values = item.variants.iter().filter_map(|variant| variant.discriminant.as_ref());
                let values: Vec<i128> =
                    values.map(|(_, value)| self.constant(value)).collect::<Option<_>>()?;
                let fits = values.iter().all(|&value| i32::try_from(value).is_ok())
                    || values.iter().all(|&value| u32::try_from(value).is_ok());
                (Class::Signed, if fits { 4 } else { 8 })
            }
            None => return None,
        };
        if item.variants.iter().all(|variant| variant.fields.is_empty()) && repr.align == Align::ONE {
            return Some(Shape::scalar(name, class, size));
        }
        // With `C` the tag comes before a union of the variants; without it, each variant starts with the tag.
        let tag: Named =
            (Some("tag".to_owned()), Shape::scalar(format!("u{}", size * 8), class, size), Span::NOWHERE);
        let variant = |variant: &syn::Variant| {
            let fields =
                (!repr.is_c).then(|| tag.clone()).into_iter().chain(self.fields(&variant.fields)).collect();
            let name = variant.ident.to_string();
            (Some(name.clone()), record(&name, fields, &Repr::default(), false), span_of(variant))
        };
        let variants = item.variants.iter().map(variant).collect();
        Some(match repr.is_c {
            true => record(
                name,
                vec![tag, (None, record(name, variants, &Repr::default(), true), Span::NOWHERE)],
                repr,
                false,
            ),
            false => record(name, variants, repr, true),
        })
    }
}

fn record(name: &str, fields: Vec<Named>, repr: &Repr, is_union: bool) -> Arc<Shape> {
    let (mut end, mut widest) = (Some(0), repr.align);
    let place = |(name, shape, span): Named| {
        let align = shape.extent.map(|extent| extent.align.min(repr.packed.unwrap_or(extent.align)));
        let offset = if is_union { Some(0) } else { end.zip(align).map(|(end, align)| align.align_up(end)) };
        end = end
            .zip(offset)
            .zip(shape.size().map(Size::bytes))
            .map(|((end, offset), size)| end.max(offset + size).min(limits::OBJECT_BYTES + 1));
        widest = widest.max(align.unwrap_or_default());
        Member {
            name,
            shape,
            bit_offset: (offset.map(|offset| offset * 8)).map(Bits::new),
            bit_width: (None).map(Bits::new),
            span,
            is_movable: true,
        }
    };
    let members = fields.into_iter().map(place).collect();
    Shape::new(
        name,
        end.map(|end| Extent { size: Size::from_bytes(widest.align_up(end)), align: widest }),
        Form::Record { members, is_union },
    )
}
