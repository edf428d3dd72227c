//! `cfg` and `cfg_attr`, for the chosen host or GPU.
//!
//! What the platform decides is as `rustc --print cfg` gives it. Anything else, such as a Cargo feature, is a
//! *switch*: on if the `defines` option names it (`feature=f64`), and otherwise as the caller chooses.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Meta, Token};

use super::{last_name, name_of};
use crate::base::options::Host;
use crate::base::text::lists;

/// In this order, `all` is the minimum and `any` the maximum.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Truth {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

/// What the crate is compiled for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Platform {
    Host(Host),
    Nvptx,
    Amdgpu,
}

pub(crate) struct Config {
    platform: Platform,
    /// As `name` or `name=value`, without quotes.
    given: FxHashSet<String>,
    /// What a switch that is not given counts as.
    unset: Truth,
    /// The switches that were tested and not given, and where each was first tested.
    switches: RefCell<FxHashMap<String, proc_macro2::Span>>,
}

/// The attributes of something, once `cfg_attr` is worked out.
pub(crate) struct Configured {
    pub exists: Truth,
    /// Each with whether it applies, which is never `No`.
    pub attributes: Vec<(Meta, Truth)>,
}

impl Configured {
    pub fn find(&self, name: &str) -> Option<&Meta> {
        self.attributes.iter().map(|(meta, _)| meta).find(|meta| last_name(meta.path()) == name)
    }
}

impl Config {
    pub fn new(platform: Platform, defines: &[String], unset: Truth) -> Self {
        let given = defines.iter().map(|define| define.replace(['"', ' '], "")).collect();
        Self { platform, given, unset, switches: RefCell::default() }
    }

    pub fn is_given(&self, switch: &str) -> bool {
        self.given.contains(switch)
    }

    pub fn take_switches(&self) -> FxHashMap<String, proc_macro2::Span> {
        self.switches.take()
    }

    pub fn exists(&self, attributes: &[Attribute]) -> Truth {
        self.apply(attributes).exists
    }

    pub fn apply(&self, attributes: &[Attribute]) -> Configured {
        let mut configured = Configured { exists: Truth::Yes, attributes: Vec::new() };
        for attribute in attributes {
            self.add(&attribute.meta, Truth::Yes, &mut configured);
        }
        configured
    }

    fn add(&self, meta: &Meta, applies: Truth, configured: &mut Configured) {
        match last_name(meta.path()).as_str() {
            "cfg" => {
                let holds = operands(meta).first().map_or(Truth::Maybe, |predicate| self.holds(predicate));
                configured.exists = configured.exists.min(holds.max(not(applies)));
            }
            "cfg_attr" => {
                let operands = operands(meta);
                let Some((predicate, guarded)) = operands.split_first() else { return };
                for operand in guarded {
                    if let Operand::Meta(inner) = operand
                        && matters(inner)
                    {
                        let applies = applies.min(self.holds(predicate));
                        if applies != Truth::No {
                            self.add(inner, applies, configured);
                        }
                    }
                }
            }
            _ if matters(meta) => configured.attributes.push((meta.clone(), applies)),
            _ => {}
        }
    }

    fn holds(&self, predicate: &Operand) -> Truth {
        let meta = match predicate {
            Operand::Literal(holds) => return (*holds).into(),
            Operand::Meta(meta) => &**meta,
        };
        let name = last_name(meta.path());
        match meta {
            Meta::List(_) => {
                let operands = operands(meta);
                let mut truths = operands.iter().map(|operand| self.holds(operand));
                match name.as_str() {
                    "all" => truths.min().unwrap_or(Truth::Yes),
                    "any" => truths.max().unwrap_or(Truth::No),
                    "not" => truths.next().map_or(Truth::Maybe, not),
                    _ => Truth::Maybe,
                }
            }
            Meta::Path(_) => match name.as_str() {
                "unix" | "windows" => {
                    self.values_of("target_family").unwrap_or_default().contains(&name.as_str()).into()
                }
                "test" if !self.is_given(&name) => self.unset,
                "doc" | "doctest" | "miri" => self.is_given(&name).into(),
                // rustc and Cargo turn it on unless they optimise.
                "debug_assertions" if self.is_given("debug_assertions=off") => Truth::No,
                "debug_assertions" => not(self.switch("debug_assertions=off".to_owned(), meta)),
                _ => self.switch(name, meta),
            },
            Meta::NameValue(_) => {
                let Some(value) = string_value(meta) else { return Truth::Maybe };
                match self.values_of(&name) {
                    Some(values) if values.contains(&value.as_str()) => Truth::Yes,
                    Some(_) if name != "target_feature" => Truth::No,
                    _ => self.switch(format!("{name}={value}"), meta),
                }
            }
        }
    }

    fn switch(&self, name: String, tested: &Meta) -> Truth {
        if self.is_given(&name) {
            return Truth::Yes;
        }
        self.switches.borrow_mut().entry(name).or_insert_with(|| tested.span());
        self.unset
    }

    fn values_of(&self, key: &str) -> Option<&'static [&'static str]> {
        use Platform::{Amdgpu, Nvptx};
        const LINUX: Platform = Platform::Host(Host::Linux);
        const ARM: Platform = Platform::Host(Host::LinuxArm64);
        const WINDOWS: Platform = Platform::Host(Host::Windows);
        Some(match (key, self.platform) {
            ("target_os" | "target_family", WINDOWS) => &["windows"],
            ("target_os", Nvptx) => &["cuda"],
            ("target_os", Amdgpu) => &["amdhsa"],
            ("target_os", _) => &["linux"],
            ("target_family" | "target_feature", Nvptx | Amdgpu) => &[],
            ("target_family", _) => &["unix"],
            ("target_env", WINDOWS) => &["msvc"],
            ("target_env", Nvptx | Amdgpu) => &[""],
            ("target_env", _) => &["gnu"],
            ("target_vendor", WINDOWS) => &["pc"],
            ("target_vendor", Nvptx) => &["nvidia"],
            ("target_vendor", Amdgpu) => &["amd"],
            ("target_vendor", _) => &["unknown"],
            ("target_arch", ARM) => &["aarch64"],
            ("target_arch", Nvptx) => &["nvptx64"],
            ("target_arch", Amdgpu) => &["amdgpu"],
            ("target_arch", _) => &["x86_64"],
            ("target_feature", ARM) => &["neon"],
            ("target_feature", WINDOWS) => &["cmpxchg16b", "fxsr", "sse", "sse2", "sse3"],
            ("target_feature", _) => &["fxsr", "sse", "sse2"],
            ("target_has_atomic", LINUX | Nvptx | Amdgpu) => &["8", "16", "32", "64", "ptr"],
            ("target_has_atomic", _) => &["8", "16", "32", "64", "128", "ptr"],
            ("target_pointer_width", _) => &["64"],
            ("target_endian", _) => &["little"],
            ("target_abi", _) => &[""],
            ("panic", Nvptx | Amdgpu) => &["abort"],
            ("panic", _) => &["unwind"],
            _ => return None,
        })
    }

    /// The first attribute of a type that can only be a macro, and so may rewrite it. After a `derive` of another
    /// crate, an attribute without a path may be the derive's own, which changes nothing.
    pub fn attribute_macro(&self, attributes: &[Attribute]) -> Option<String> {
        let mut may_be_helper = false;
        let mut pending: Vec<Meta> =
            attributes.iter().rev().map(|attribute| attribute.meta.clone()).collect();
        while let Some(meta) = pending.pop() {
            let segments = &meta.path().segments;
            let name = last_name(meta.path());
            let is_tool = segments.len() > 1 && lists(TOOLS, &name_of(&segments[0].ident));
            if name == "cfg_attr" {
                let operands = operands(&meta);
                // Asking would make a switch of every `cfg_attr(feature = "serde", derive(..))`.
                let quiet = Self { given: self.given.clone(), switches: RefCell::default(), ..*self };
                if operands.first().is_some_and(|predicate| quiet.holds(predicate) != Truth::No) {
                    pending.extend(operands.into_iter().skip(1).rev().filter_map(Operand::into_meta));
                }
            } else if name == "derive" {
                let mut derived = operands(&meta).into_iter().filter_map(Operand::into_meta);
                may_be_helper |= derived.any(|derived| !lists(BUILT_IN_DERIVES, &last_name(derived.path())));
            } else if !is_tool
                && !matters(&meta)
                && !lists(INERT, &name)
                && (segments.len() > 1 || !may_be_helper)
            {
                return Some(name);
            }
        }
        None
    }
}

/// The Rust Reference, "Built-in attributes index": those that a type may have.
const INERT: &str = "allow deny deprecated doc expect forbid must_use non_exhaustive warn";
const TOOLS: &str = "clippy diagnostic miri rust_analyzer rustfmt";
const BUILT_IN_DERIVES: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";

fn not(truth: Truth) -> Truth {
    match truth {
        Truth::No => Truth::Yes,
        Truth::Maybe => Truth::Maybe,
        Truth::Yes => Truth::No,
    }
}

/// Whether the reader acts on this attribute. The last two appear only in the built-in library.
fn matters(meta: &Meta) -> bool {
    let known = [
        "cfg",
        "cfg_attr",
        "repr",
        "path",
        "kernel",
        "macro_export",
        "macro_use",
        "never_null",
        "assumes_off",
    ];
    known.contains(&last_name(meta.path()).as_str())
}

/// The string of `name = "string"`.
pub(crate) fn string_value(meta: &Meta) -> Option<String> {
    match &meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

enum Operand {
    Literal(bool),
    Meta(Box<Meta>),
}

impl Operand {
    fn into_meta(self) -> Option<Meta> {
        match self {
            Self::Meta(meta) => Some(*meta),
            Self::Literal(_) => None,
        }
    }
}

impl syn::parse::Parse for Operand {
    fn parse(input: syn::parse::ParseStream<'_>) -> syn::Result<Self> {
        if input.peek(syn::LitBool) {
            return Ok(Self::Literal(input.parse::<syn::LitBool>()?.value));
        }
        input.parse().map(Self::Meta)
    }
}

/// What is between the parentheses. Empty if that is not valid.
fn operands(meta: &Meta) -> Vec<Operand> {
    let parsed = meta
        .require_list()
        .and_then(|list| list.parse_args_with(Punctuated::<_, Token![,]>::parse_terminated));
    parsed.into_iter().flatten().collect()
}
