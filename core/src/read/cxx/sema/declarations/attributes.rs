//! The many spellings of alignment, packing and vectors.

use rustc_hash::FxHashSet;

use crate::base::limits;
use crate::base::text::lists;
use crate::base::units::Align;
use crate::model::source::{AddressSpace, UnknownCause};
use crate::read::cxx::sema::Sema;
use crate::read::cxx::sema::expressions::values::TypeOrOperand;
use crate::read::cxx::sema::outcome::{Failure, Outcome, invalid};
use crate::read::cxx::sema::scopes::Env;
use crate::read::cxx::sema::types::{Kind, Qualifiers, Ty};
use crate::read::cxx::syntax::{Attribute, AttributeSyntax, Builtin, TemplateArgument, Tokens};

/// What attributes say about a class or a member.
#[derive(Clone, Copy, Default)]
pub(crate) struct Placement {
    /// In bytes.
    pub align: Option<u64>,
    /// Two attributes state different alignments.
    has_rival_alignments: bool,
    pub packed: bool,
    pub no_unique_address: bool,
    pub msvc_no_unique_address: bool,
    pub empty_bases: bool,
    pub trivial_abi: bool,
}

/// The attributes that `apply_type_attributes` follows.
const OF_TYPES: [&str; 6] =
    ["ext_vector_type", "vector_size", "address_space", "mode", "opencl_local", "opencl_private"];
/// The attributes of GCC, clang, MSVC and nvcc that change neither a type's layout nor a member's place.
const HARMLESS: &str = "abi_tag access alias align_value alloc_align alloc_size allocate always_inline annotate annotate_type \
    artificial asm assume_aligned availability btf_decl_tag btf_type_tag buffer_location capability cdecl cleanup code_seg cold common const \
    constant consumable counted_by cudart_builtin deprecated designated_init device device_builtin \
    device_builtin_surface_type device_builtin_texture_type diagnose_if dllexport dllimport endian enum_extensibility \
    exclude_from_explicit_instantiation fastcall flag_enum format global grid_constant guarded_by host hot internal_linkage \
    lifetimebound local_mem_size lockable lto_visibility_public malloc managed \
    max_constant_size may_alias maybe_undef maybe_unused ms_abi no_sanitize \
    no_specializations noalias nocommon nodebug noderef nodiscard noescape noinline nonnull nonstring noreturn nosvm nothrow \
    novtable nv_weak opencl_constant opencl_generic opencl_global opencl_unroll_hint \
    overloadable preferred_name preferred_type preserve_access_index pt_guarded_by pure \
    restrict retain returns_nonnull scoped_lockable section selectany shared sized_by standalone_debug stdcall sub_group_uniform sysv_abi \
    thiscall thread transparent_union type_visibility unavailable uninitialized unused used uuid vectorcall visibility \
    warn_if_not_aligned warn_unused warn_unused_result weak";
/// What `aligned` without a number means: `__BIGGEST_ALIGNMENT__`.
const BIGGEST_ALIGNMENT: u64 = 16;

pub(crate) fn has_attribute(attributes: &[Attribute<'_>], name: &str) -> bool {
    attributes
        .iter()
        .any(|attribute| attribute.name == name && attribute.syntax != AttributeSyntax::UnknownMacro)
}

pub(crate) fn unknown_macro<'a>(attributes: &'a [Attribute<'a>]) -> Option<&'a Attribute<'a>> {
    attributes.iter().find(|attribute| attribute.syntax == AttributeSyntax::UnknownMacro)
}

/// The compilers ignore `[[packed]]` and `[[mylib::packed]]`.
fn is_recognized(attribute: &Attribute<'_>) -> bool {
    attribute.syntax != AttributeSyntax::Standard
        || matches!(attribute.namespace.trim_matches('_'), "gnu" | "clang" | "msvc")
        || (attribute.namespace.is_empty() && attribute.name == "no_unique_address")
}

fn is_harmless(attribute: &Attribute<'_>) -> bool {
    !is_recognized(attribute)
        || (attribute.syntax != AttributeSyntax::UnknownMacro && lists(HARMLESS, attribute.name))
}

/// The first that is not known to leave a layout alone.
pub(crate) fn layout_attribute<'a>(attributes: &'a [Attribute<'a>]) -> Option<&'a Attribute<'a>> {
    attributes.iter().find(|attribute| !is_harmless(attribute))
}

/// The first on a parameter that may change the list, as `pass_object_size` does by adding a parameter.
pub(crate) fn unmodelled_of_parameter<'a>(attributes: &'a [Attribute<'a>]) -> Option<&'a Attribute<'a>> {
    attributes.iter().find(|attribute| {
        let is_followed =
            OF_TYPES.contains(&attribute.name) || matches!(attribute.name, "aligned" | "align" | "packed");
        !is_followed && !is_harmless(attribute) && attribute.syntax != AttributeSyntax::UnknownMacro
    })
}

impl<'a> Sema<'a> {
    /// The compilers differ on an attribute where a tag is only named: in a typedef, a friend, an explicit
    /// instantiation, or a declaration after the definition. It is safe where it repeats one that is `followed`.
    pub(crate) fn reject_attributes_elsewhere(
        &mut self,
        tag: &str,
        followed: &[&'a [Attribute<'a>]],
    ) -> Outcome<()> {
        let mentions = self.syntax.attributes_at_mentions(tag);
        self.spend(mentions.len())?;
        if mentions.is_empty() {
            return Ok(());
        }
        let known: FxHashSet<String> =
            followed.iter().copied().flatten().map(|attribute| attribute.tokens.spell()).collect();
        let is_new = |attribute: &&Attribute<'a>| {
            !is_harmless(attribute) && !known.contains(&attribute.tokens.spell())
        };
        match mentions.into_iter().flatten().find(is_new) {
            Some(attribute) => self.unknown_attribute(attribute),
            None => Ok(()),
        }
    }

    /// Like [`Self::add_placement`], for the definition of a class or an enum.
    pub(crate) fn add_tag_placement(
        &mut self,
        attributes: &'a [Attribute<'a>],
        env: Env,
        placement: &mut Placement,
    ) -> Outcome<()> {
        // As in `enum E {..} __attribute__((mode(QI)))`.
        if let Some(attribute) = attributes.iter().find(|attribute| OF_TYPES.contains(&attribute.name)) {
            return self.unknown_attribute(attribute);
        }
        self.add_type_placement(attributes, env, placement)
    }

    /// Like [`Self::add_placement`], for a type. GCC gives that the last alignment it meets, and not the largest.
    pub(crate) fn add_type_placement(
        &mut self,
        attributes: &'a [Attribute<'a>],
        env: Env,
        placement: &mut Placement,
    ) -> Outcome<()> {
        self.add_placement(attributes, env, placement)?;
        if placement.has_rival_alignments && self.dialect.is_gcc() && !self.dialect.is_opencl() {
            return self.unsupported("GCC's choice between two alignments of one type");
        }
        Ok(())
    }

    /// Adds what `attributes` say. An unknown macro among them could say anything.
    pub(crate) fn add_placement(
        &mut self,
        attributes: &'a [Attribute<'a>],
        env: Env,
        placement: &mut Placement,
    ) -> Outcome<()> {
        for attribute in attributes.iter().filter(|attribute| is_recognized(attribute)) {
            match attribute.name {
                _ if attribute.syntax == AttributeSyntax::UnknownMacro => {
                    return self.unknown_attribute(attribute);
                }
                // GNU has no `align`, and Microsoft no `aligned`.
                "align" if attribute.syntax == AttributeSyntax::Gnu => {
                    return self.unknown_attribute(attribute);
                }
                "aligned" | "align" | "builtin_align" | "alignas" => {
                    let align = self.alignment(attribute, env)?;
                    placement.has_rival_alignments |= attribute.name != "alignas"
                        && placement.align.is_some_and(|first| Some(first) != align);
                    placement.align = placement.align.max(align);
                }
                "packed" => placement.packed = true,
                "no_unique_address" if attribute.namespace == "msvc" => {
                    placement.msvc_no_unique_address = true
                }
                "no_unique_address" => placement.no_unique_address = true,
                "empty_bases" => placement.empty_bases = true,
                "trivial_abi" => placement.trivial_abi = true,
                name if OF_TYPES.contains(&name) || is_harmless(attribute) => {}
                _ => return self.unknown_attribute(attribute),
            }
        }
        Ok(())
    }

    pub(crate) fn unknown_attribute<T>(&mut self, attribute: &'a Attribute<'a>) -> Outcome<T> {
        self.unknown(attribute.tokens, UnknownCause::UnknownAttribute(attribute.name.to_owned()))
    }

    fn alignment(&mut self, attribute: &'a Attribute<'a>, env: Env) -> Outcome<Option<u64>> {
        let [argument] = attribute.arguments else { return Ok(Some(BIGGEST_ALIGNMENT)) };
        let operands = if argument.is_expansion {
            self.expand_closed(attribute.tokens, env, |sema| sema.attribute_number(argument, env))?
        } else {
            vec![self.attribute_number(argument, env)?]
        };
        match operands.into_iter().max() {
            None | Some(0) => Ok(None),
            Some(bytes) if Align::new(bytes).is_some() => Ok(Some(bytes)),
            Some(_) => invalid("an alignment is not a power of two"),
        }
    }

    /// A number, or a type that stands for its alignment.
    fn attribute_number(&mut self, argument: &'a TemplateArgument<'a>, env: Env) -> Outcome<u64> {
        match self.evaluating(true, |sema| sema.type_or_operand(argument.value, env))? {
            TypeOrOperand::Type(ty) => Ok(self.extent_of(ty)?.align.bytes()),
            TypeOrOperand::Operand(operand) => {
                let number = self.evaluating(true, |sema| sema.integer_value(operand, Tokens::default()))?;
                u64::try_from(number).or(invalid("an attribute's operand is negative"))
            }
        }
    }

    /// Applies the attributes that make another type of `ty`.
    pub(crate) fn apply_type_attributes(
        &mut self,
        mut ty: Ty,
        attributes: &'a [Attribute<'a>],
        env: Env,
    ) -> Outcome<Ty> {
        for attribute in attributes.iter().filter(|attribute| is_recognized(attribute)) {
            if OF_TYPES.contains(&attribute.name) {
                ty = self.replace_base(ty, &mut |sema, base| sema.attributed(base, attribute, env))?;
            }
        }
        Ok(ty)
    }

    /// Rebuilds the pointers and arrays of a declarator on another base type.
    fn replace_base(&mut self, ty: Ty, replace: &mut dyn FnMut(&mut Self, Ty) -> Outcome<Ty>) -> Outcome<Ty> {
        let kind = match self.written(ty) {
            Kind::Pointer(pointee) => Kind::Pointer(self.replace_base(pointee, replace)?),
            Kind::Reference(referred, reference) => {
                Kind::Reference(self.replace_base(referred, replace)?, reference)
            }
            Kind::Array(element, length) => Kind::Array(self.replace_base(element, replace)?, length),
            Kind::Qualified(inner, qualifiers) => {
                Kind::Qualified(self.replace_base(inner, replace)?, qualifiers)
            }
            _ => return replace(self, ty),
        };
        Ok(self.intern(kind))
    }

    fn attributed(&mut self, base: Ty, attribute: &'a Attribute<'a>, env: Env) -> Outcome<Ty> {
        let in_space = |sema: &mut Self, space| {
            Ok(sema.qualify(base, Qualifiers { space: Some(space), ..Qualifiers::default() }))
        };
        let argument = match (attribute.name, attribute.arguments) {
            ("mode", _) => return self.with_mode(base, attribute),
            ("opencl_local", []) => return in_space(self, AddressSpace::Local),
            ("opencl_private", []) => return in_space(self, AddressSpace::Private),
            (_, [argument]) => argument,
            _ => return self.unknown_attribute(attribute),
        };
        let number = self.attribute_number(argument, env)?;
        let lanes = match attribute.name {
            "address_space" => return in_space(self, AddressSpace::Numbered(number as u32)),
            "vector_size" => number.checked_div(self.extent_of(base)?.size.bytes()).unwrap_or(0),
            _ => number,
        };
        match self.kind(base) {
            _ if lanes == 0 => invalid("a vector has no lanes"),
            _ if lanes > limits::VECTOR_LANES => {
                self.over_limit("the number of lanes", limits::VECTOR_LANES as usize)
            }
            Kind::Builtin(Builtin::Bool) => self.unsupported("a vector of `bool`"),
            Kind::Unknown(unknown) => Err(Failure::Unknown(unknown)),
            _ => Ok(self.intern(Kind::Vector(base, lanes as u32))),
        }
    }

    /// GCC's machine modes for integers.
    fn with_mode(&mut self, base: Ty, attribute: &'a Attribute<'a>) -> Outcome<Ty> {
        let mode = attribute.tokens.0.iter().rfind(|token| token.is_word()).map_or("", |token| token.text());
        let bytes = match mode.trim_matches('_') {
            "QI" | "byte" => Some(1),
            "HI" => Some(2),
            "SI" => Some(4),
            "DI" | "word" | "pointer" => Some(8),
            "TI" => Some(16),
            _ => None,
        };
        let integer = self.integer_type(base).zip(bytes);
        match integer.and_then(|(integer, bytes)| self.integer_of_size(bytes, integer.is_signed)) {
            Some(ty) => Ok(ty),
            None => self.unknown_attribute(attribute),
        }
    }
}
