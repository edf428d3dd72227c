//! One entry of a report: a kernel, a device function or a struct.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::Param;
use super::code::ShownCode;
use super::offsets::OffsetStyle;
use super::plan::Plan;
use super::unread::Unread;
use crate::abi::plan::Lowering;
use crate::base::diagnostics::Span;
use crate::model::body::Body;
use crate::model::ir::Origin;
use crate::model::ir::Signature;
use crate::model::linkage::Linkage;
use crate::model::unit::{Kind, Reached};

/// A kernel, a device function or a struct. Sizes are bytes, and none where they cannot be known.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Function {
    /// As written; the symbol, for IR and binaries.
    pub name: String,
    /// A mangled name in readable form.
    pub demangled: Option<String>,
    /// What it is.
    pub kind: Kind,
    /// What a launcher passes: up to the last parameter's end on NVIDIA, the kernarg segment on AMD.
    pub size: Option<u64>,
    /// The alignment of that block.
    pub align: Option<u64>,
    /// On AMD, the segment's size if the kernel needs no hidden argument.
    pub size_without_hidden: Option<u64>,
    /// The parameters as written.
    pub params: Vec<Param>,
    /// The result, unless it is void.
    pub result: Option<Param>,
    /// The arguments that the launcher appends.
    pub hidden: Vec<HiddenArgument>,
    /// The LLVM signature that it lowers to.
    pub signature: Option<String>,
    /// The struct that out-argument rewriting returns, as LLVM spells it.
    pub rewritten_return: Option<String>,
    /// How many register-sized pieces the callee receives.
    pub piece_count: Option<u64>,
    /// How many loads read them.
    pub load_count: Option<u64>,
    /// The parameters and fields of which the body can read no byte; none without a body.
    pub unread: Option<Vec<String>>,
    /// Why llc's instructions may differ from the listing. Offsets and sizes hold regardless.
    pub approximate: Option<String>,
    /// Sentences on how far the answer can be taken.
    pub remarks: Vec<String>,
    /// What its numbers take for granted. They are certain where this is empty.
    pub assumptions: Vec<String>,
    /// The structs behind a kernel's pointers, and those of the constants that it names.
    pub reaches: Vec<Reached>,
    /// The included file that declares it; none for the request's own text.
    pub file: Option<String>,
    /// Of its declaration, counted from 1; none if it is built in.
    pub line: Option<u32>,
    /// Counted from 1, in characters.
    pub column: Option<u32>,
    #[serde(skip)]
    pub(crate) span: Span,
    /// The macros that nothing defines, and that its parameters turn on.
    #[serde(skip)]
    pub(crate) switches: Vec<String>,
    /// The last parameter is a pack of unknown length.
    #[serde(skip)]
    pub(crate) has_open_pack: bool,
    #[serde(skip)]
    pub(crate) linkage: Linkage,
    /// The bytes that the driver puts before the first argument.
    #[serde(skip)]
    pub(crate) header: u64,
    #[serde(skip)]
    pub(crate) lowered: Option<Arc<Lowered>>,
    #[serde(skip)]
    pub(crate) body: Option<Arc<Body>>,
    /// What `unread` names.
    #[serde(skip)]
    pub(crate) unread_parts: Vec<Unread>,
    /// The listing leaves out what the body does not read.
    #[serde(skip)]
    pub(crate) follows_body: bool,
    /// The options mark a part of it as unused.
    #[serde(skip)]
    pub(crate) has_marks: bool,
    #[serde(skip)]
    pub(crate) offset_style: OffsetStyle,
    /// The user's own code, which takes the listing's place.
    #[serde(skip)]
    pub(crate) code: Option<Arc<ShownCode>>,
}

/// The IR signature that a function stands for, and what a back end made of it.
pub(crate) struct Lowered {
    pub signature: Signature,
    pub lowering: Lowering,
}

impl fmt::Debug for Lowered {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Lowered").field("symbol", &self.signature.symbol).finish_non_exhaustive()
    }
}

impl Function {
    /// One of which nothing else is known yet.
    pub(crate) fn of_params(kind: Kind, params: Vec<Param>) -> Self {
        Self {
            name: String::new(),
            demangled: None,
            kind,
            size: None,
            align: None,
            size_without_hidden: None,
            params,
            result: None,
            hidden: Vec::new(),
            signature: None,
            rewritten_return: None,
            piece_count: None,
            load_count: None,
            unread: None,
            approximate: None,
            remarks: Vec::new(),
            assumptions: Vec::new(),
            file: None,
            line: None,
            column: None,
            span: Span::NOWHERE,
            has_open_pack: false,
            linkage: Linkage::default(),
            reaches: Vec::new(),
            switches: Default::default(),
            header: 0,
            lowered: None,
            body: None,
            unread_parts: Vec::new(),
            follows_body: true,
            has_marks: false,
            offset_style: OffsetStyle::default(),
            code: None,
        }
    }

    /// Keeps its layout, and drops all that comes from the probe.
    pub(crate) fn forget_listing(&mut self) {
        for param in self.params.iter_mut().chain(&mut self.result) {
            param.plan = Plan::default();
            param.registers.clear();
        }
        self.signature = None;
        self.rewritten_return = None;
        self.piece_count = None;
        self.load_count = None;
        self.approximate = None;
        self.lowered = None;
        self.body = None;
    }

    /// Whether the user's own compiled code is shown in place of its listing.
    #[doc(hidden)]
    pub fn has_code(&self) -> bool {
        self.code.is_some()
    }

    /// Whether its listing has a body to follow.
    #[doc(hidden)]
    pub fn has_body(&self) -> bool {
        self.body.is_some()
    }

    /// The name of what an IR parameter carries.
    pub(crate) fn name_of(&self, origin: Origin) -> &str {
        match origin {
            Origin::Param { index, .. } | Origin::AddressOf(Some(index)) => &self.params[index].name,
            Origin::Result | Origin::AddressOf(None) => "result",
            Origin::Variadic => "...",
        }
    }

    /// The most readable of its names.
    pub(crate) fn title(&self) -> &str {
        self.demangled.as_deref().unwrap_or(&self.name)
    }

    /// Its name without parameters, template arguments or scope.
    pub(crate) fn plain_name(&self) -> &str {
        let mut name = self.title().trim_start_matches("void ");
        // These brackets open no parameter list.
        if let Some((outer, rest)) = name.split_once("(anonymous namespace)::")
            && !outer.contains(['<', '('])
        {
            name = rest;
        }
        let qualified = name.split(['<', '(']).next().unwrap_or(name);
        qualified.rsplit("::").next().unwrap_or(qualified)
    }

    /// The parameters, then the result.
    pub(crate) fn values(&self) -> impl Iterator<Item = &Param> {
        self.params.iter().chain(&self.result)
    }

    /// Where its last parameter ends.
    pub(crate) fn explicit_end(&self) -> Option<u64> {
        let mut end = 0;
        for param in &self.params {
            end = end.max(param.bytes()?.end);
        }
        Some(end)
    }

    /// Where its whole block ends. That is `size`, unless LLVM left the driver's header out of `size`, as
    /// `AMDGPUSubtarget::getKernArgSegmentSize` does when there are hidden arguments.
    pub(crate) fn block_end(&self) -> Option<u64> {
        let has_hidden = !self.hidden.is_empty();
        Some(self.size? + if has_hidden { self.header } else { 0 })
    }

    /// The bytes between and within its parameters that hold no data.
    pub(crate) fn padding(&self) -> Option<u64> {
        let within: u64 = self.params.iter().map(|param| param.padding).sum::<Option<u64>>()?;
        if self.kind == Kind::Device {
            return Some(within);
        }
        let taken: u64 = self.params.iter().map(|param| param.size).sum::<Option<u64>>()?;
        Some(self.explicit_end()?.saturating_sub(self.header + taken) + within)
    }

    /// A sentence on the body that its listing stands for. None if it has no listing.
    pub fn listing_basis(&self) -> Option<String> {
        if let Some(code) = &self.code {
            return Some(code.basis.clone());
        }
        if self.lowered.as_ref()?.signature.is_partial {
            return None;
        }
        let subject = match self.body.as_deref() {
            None => "every field, as no body is in sight",
            Some(_) if !self.follows_body => "every field, whatever the body reads",
            Some(body) if body.is_open => "every field, as the body may hold a macro that is not in sight",
            Some(_) => "each field that the body may read",
        };
        let marks = if self.has_marks { ", less what is marked unused" } else { "" };
        Some(["The listing is for one use of ", subject, marks, "."].concat())
    }

    /// Where its name stands in the file that declares it.
    pub fn byte_range(&self) -> Option<Range<usize>> {
        self.line.map(|_| self.span.range())
    }

    pub(super) fn answers_to(&self, name: &str) -> bool {
        let unspaced = |text: &str| text.replace(' ', "");
        self.demangled.as_deref() == Some(name)
            || self.plain_name() == name
            || (self.kind == Kind::Record && unspaced(&self.name) == unspaced(name))
    }

    /// This entry of compiled code with the names and types of `source`, if that puts the same sizes in the same places.
    pub(super) fn described_by(&self, source: &Self) -> Option<Self> {
        let is_same = |(own, other): (&Param, &Param)| own.bytes().is_some() && own.bytes() == other.bytes();
        if self.params.len() != source.params.len() || !self.params.iter().zip(&source.params).all(is_same) {
            return None;
        }
        Some(Self { params: source.params.clone(), assumptions: source.assumptions.clone(), ..self.clone() })
    }
}

/// An argument that the launcher adds on AMD.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HiddenArgument {
    /// As the code object's metadata names it.
    pub kind: String,
    /// Within the kernarg segment.
    pub offset: u64,
    /// The bytes that it takes.
    pub size: u64,
}

impl HiddenArgument {
    /// What the launcher must put in it.
    pub fn meaning(&self) -> String {
        crate::abi::amdgpu::hidden::meaning(&self.kind)
    }
}
