//! Puts an issue in words that a newcomer understands: what is wrong, and a change that ends it.

use super::spelling::Vocabulary;
use super::{HOST, Issue, KERNEL, Problem, launch_words};
use crate::base::diagnostics::{Span, excerpt};
use crate::base::options::Language;
use crate::base::units::{Align, Bits, plural};
use crate::model::diff::{Finding, FindingKind, Item};
use crate::model::shape::{Class, Form, Nature};
use crate::tools::pack::HostLanguage;

/// What the sentences need to know about the two sides. The host comes first.
pub(crate) struct Wording<'a> {
    pub labels: [&'a str; 2],
    /// What each side's source is written in. None for compiled code, which cannot be edited.
    pub languages: [Option<HostLanguage>; 2],
    pub is_host_known: bool,
    /// Both sides are one text, so a change applies to both.
    pub is_one_text: bool,
    /// One side is a struct that stands for the whole argument block.
    pub is_block: bool,
    /// The values are in one buffer, where padding can be written out.
    pub is_packed: bool,
    /// A side is for an NVIDIA GPU.
    pub has_constant_bank: bool,
}

pub(crate) struct Sentences {
    pub message: String,
    pub fix: String,
}

/// What a side's fixes are spelled in. None for compiled code.
pub(crate) fn source_language(language: Language) -> Option<HostLanguage> {
    match language {
        Language::Ptx | Language::Metadata | Language::Layout => None,
        Language::Rust => Some(HostLanguage::Rust),
        Language::Python => Some(HostLanguage::Python),
        Language::Llvm | Language::Cuda | Language::Hip | Language::OpenCl | Language::C | Language::Cxx => {
            Some(HostLanguage::C)
        }
    }
}

pub(super) fn amount(bits: Bits) -> String {
    if bits.is_whole_bytes() {
        plural(bits.floor_bytes().bytes(), "byte")
    } else {
        plural(bits.count(), "bit")
    }
}

fn position(bit: Bits) -> String {
    if bit.is_whole_bytes() {
        format!("byte {}", bit.floor_bytes())
    } else {
        format!("bit {} of byte {}", bit.within_byte(), bit.floor_bytes())
    }
}

pub(super) fn name(item: &Item) -> String {
    match item.path.parse::<usize>() {
        // A parameter without a name goes by its position.
        Ok(position) if position == item.root_index && item.span != Span::NOWHERE => {
            format!("parameter {}", position + 1)
        }
        _ if item.path.is_empty() => format!("argument {}", item.root_index + 1),
        _ => format!("`{}`", excerpt(&item.path)),
    }
}

/// Its name, type and size.
pub(super) fn described(item: &Item) -> String {
    if item.is_sized() {
        format!("{} ({}, {})", name(item), excerpt(&item.shape.name), amount(item.bits.width()))
    } else {
        name(item)
    }
}

fn sentence(text: String) -> String {
    match text.strip_prefix("the ") {
        Some(rest) => format!("The {rest}"),
        None => text,
    }
}

impl Wording<'_> {
    pub fn describe(&self, issue: &Issue) -> Sentences {
        let mut finding = issue.finding.clone();
        // Unless a struct stands for the whole block, a member's offset counts from its own struct's start.
        let mut is_counted_apart = false;
        for item in finding.sides.iter_mut().flatten().filter(|item| !item.is_root && !self.is_block) {
            is_counted_apart |= item.bits.start != item.offset_in_root;
            *item = item.moved_to(item.offset_in_root);
        }
        let finding = &finding;
        let (message, fix) = match (&finding.sides, finding.lone_item()) {
            _ if let Problem::BlockSize { stated, wanted } = issue.problem => {
                let effect = if self.has_constant_bank {
                    "CUDA refuses any other size, even for a struct's tail padding."
                } else {
                    "HIP sends zero for each parameter past that size."
                };
                (
                    format!(
                        "the buffer is passed as {stated} bytes, but the kernel's parameters end at byte {wanted}. {effect}"
                    ),
                    format!("Pass {wanted} as its size."),
                )
            }
            _ if let Problem::Rejected { fault, .. } = &issue.problem => launch_words::rejected(fault),
            _ if let Problem::Mangled { name } = &issue.problem => launch_words::mangled(name),
            (_, Some((side, _))) if let Problem::Counts { counts, paths } = &issue.problem => {
                launch_words::counts(side, *counts, paths)
            }
            ([Some(host), Some(kernel)], _) if issue.problem == Problem::Layout => {
                self.layout(finding.kind, host, kernel)
            }
            ([Some(host), Some(kernel)], _) => self.argument(&issue.problem, host, kernel),
            (_, Some((side, item))) => self.one_sided(finding, side, item),
            _ => Default::default(),
        };
        let mut message = match &finding.pointers {
            Some(pointers) => format!("Behind the pointer {}, {message}", name(&pointers[KERNEL])),
            None => sentence(message),
        };
        let names_a_position = matches!(
            finding.kind,
            FindingKind::Moved | FindingKind::Swapped | FindingKind::OverPadding | FindingKind::OverFiller
        );
        if names_a_position && finding.pointers.is_some() {
            message += " Bytes count from the start of one element.";
        } else if names_a_position && is_counted_apart {
            message += " Bytes count from the start of this argument, not of the block.";
        }
        Sentences { message, fix }
    }

    fn verb(&self, side: usize) -> &'static str {
        match side {
            _ if !self.is_host_known => "has",
            HOST => "sends",
            _ => "reads",
        }
    }

    /// "the launch sends `n` (long, 8 bytes), but the kernel reads `n` (int, 4 bytes)"
    pub(super) fn contrast(&self, host: &Item, kernel: &Item) -> String {
        let clause =
            |side: usize, item| format!("{} {} {}", self.labels[side], self.verb(side), described(item));
        format!("{}, but {}", clause(HOST, host), clause(KERNEL, kernel))
    }

    fn language(&self, side: usize) -> HostLanguage {
        self.languages[side].unwrap_or(HostLanguage::C)
    }

    /// The kernel's type, in the words of the library that the host's type is from.
    pub(super) fn spell_for(&self, host: &Item, kernel: &Item) -> Option<String> {
        let vocabulary = match self.language(HOST) {
            HostLanguage::C => Vocabulary::FixedWidthC,
            HostLanguage::Rust => Vocabulary::Rust,
            _ if host.shape.nature == Nature::Ctypes => Vocabulary::Ctypes,
            HostLanguage::Python | HostLanguage::NumPy => Vocabulary::NumPy,
        };
        vocabulary.spell_in_full(&kernel.shape)
    }

    fn one_sided(&self, finding: &Finding, side: usize, item: &Item) -> (String, String) {
        let owner = self.labels[side];
        let other = self.labels[1 - side];
        let names: Vec<_> =
            finding.alternatives.iter().take(8).map(|path| format!("`{}`", excerpt(path))).collect();
        let (subject, object) = if names.is_empty() {
            (described(item), name(item))
        } else {
            (format!("one of {}", names.join(", ")), "it".to_owned())
        };
        let place = if item.is_root {
            format!("as argument {}", item.root_index + 1)
        } else {
            format!("at {}", position(item.bits.start))
        };
        let what = format!("{owner} {} {subject}", self.verb(side));
        let is_unwritten = self.is_host_known && side == KERNEL;
        let message = match finding.kind {
            FindingKind::Missing => {
                format!("{what}, which {other} lacks, so everything after it is in the wrong place.")
            }
            FindingKind::Trailing if is_unwritten => {
                format!("{what}, after {other} has ended, so it reads bytes that were never written.")
            }
            FindingKind::Trailing => format!("{what}, after {other} has ended."),
            FindingKind::OverFiller => format!("{what} {place}, where {other} has only filler."),
            _ => format!("{what} {place}, where {other} has only padding."),
        };
        let place = if names.is_empty() { format!(" {place}") } else { String::new() };
        // Triton appends pointers to scratch memory.
        let may_be_appended =
            item.is_root && item.bits.width() == Bits::new(64) && item.bits.start > Bits::ZERO;
        let fix = if self.is_one_text {
            format!("Declare {object} under both settings, or under neither.")
        } else if self.is_host_known && side == HOST {
            format!("Remove {object} from {owner}.")
        } else if self.languages[side].is_none() && finding.kind == FindingKind::Trailing && may_be_appended {
            format!(
                "Add {object} to {other}{place}. Compilers such as Triton append arguments that the source does not show."
            )
        } else {
            format!("Add {object} to {other}{place}.")
        };
        (message, fix)
    }

    fn layout(&self, kind: FindingKind, host: &Item, kernel: &Item) -> (String, String) {
        let [host_label, kernel_label] = self.labels;
        let contrast = self.contrast(host, kernel);
        match kind {
            FindingKind::Moved => self.moved(host, kernel),
            // `__half` and `__nv_bfloat16` both keep their bits in an `unsigned short`.
            FindingKind::Class
                if host.shape.name == kernel.shape.name
                    && let (Some(Class::Float(sent)), Some(Class::Float(read))) =
                        (host.class(), kernel.class()) =>
            {
                let message = format!(
                    "{} holds a `{}` in {host_label}, but {} holds a `{}` in {kernel_label}. The same bits mean different numbers.",
                    name(host),
                    sent.name(),
                    name(kernel),
                    read.name()
                );
                (message, format!("Use the same floating-point type in {host_label}."))
            }
            FindingKind::Class => (
                format!("{contrast}. The sizes match, but the same bits mean different numbers."),
                self.retype(host, kernel),
            ),
            FindingKind::Swapped => {
                let place = |item: &Item| {
                    if item.is_root {
                        format!("as argument {}", item.root_index + 1)
                    } else {
                        format!("at {}", position(item.bits.start))
                    }
                };
                (
                    format!(
                        "{host_label} has {} {}, but {kernel_label} has it {}. The types agree, so nothing will notice.",
                        name(host),
                        place(host),
                        place(kernel)
                    ),
                    format!("If they are the same value, use the order of {kernel_label}."),
                )
            }
            FindingKind::Pointee => {
                let element = |item: &Item| {
                    item.shape.pointee.as_ref().map(|shape| excerpt(&shape.name)).unwrap_or_default()
                };
                (
                    format!(
                        "{} points at {} in {host_label}, but {} points at {} in {kernel_label}.",
                        name(host),
                        element(host),
                        name(kernel),
                        element(kernel)
                    ),
                    format!(
                        "Unless the bytes are meant to be reinterpreted, make the elements {} in {host_label}.",
                        element(kernel)
                    ),
                )
            }
            _ => (format!("{contrast}."), self.retype(host, kernel)),
        }
    }

    /// How to give the host's value the kernel's type.
    pub(super) fn retype(&self, host: &Item, kernel: &Item) -> String {
        let label = self.labels[HOST];
        let subject = name(host);
        let language = self.language(HOST);
        if self.is_one_text {
            return format!(
                "Give {subject} a type that is the same under both settings: a fixed-width one such as `int64_t`, with no bit-fields."
            );
        }
        if kernel.is_bit_field {
            return format!(
                "Make {subject} a bit-field of {} in {label}.",
                plural(kernel.bits.width().count(), "bit")
            );
        }
        if let Some(spelled) = self.spell_for(host, kernel) {
            let may_be_enum = host.is_integer()
                && host.shape.nature != Nature::Length
                && kernel.is_integer()
                && self.spell_for(host, host).as_ref() != Some(&host.shape.name);
            return match language {
                HostLanguage::Python if host.is_root && kernel.class() == Some(Class::Pointer) => {
                    format!("Pass device memory for {}.", name(kernel))
                }
                HostLanguage::Python if host.is_root => format!("Pass {subject} as `{spelled}`."),
                HostLanguage::Rust if may_be_enum => format!(
                    "Give {subject} the type `{spelled}` in {label}, or its enum `#[repr({spelled})]`."
                ),
                _ => format!("Give {subject} the type `{spelled}` in {label}."),
            };
        }
        let size = amount(kernel.bits.width());
        match (&host.shape.form, &kernel.shape.form) {
            (Form::Array { count: sent, .. }, Form::Array { count, .. }) if sent != count => {
                format!("Give {subject} {} in {label}.", plural(*count, "element"))
            }
            (Form::Record { .. } | Form::Array { .. }, _) if host.bits.width() < kernel.bits.width() => {
                let padding = amount(kernel.bits.width() - host.bits.width());
                format!(
                    "Add {padding} of padding to the end of {subject} in {label}, so that it takes {size}."
                )
            }
            (_, Form::Opaque | Form::Scalar { .. }) => format!("Give {subject} a type of {size} in {label}."),
            _ => format!(
                "Give {subject} the members of `{}` in {label}, so that it takes {size}.",
                excerpt(&kernel.shape.name)
            ),
        }
    }

    fn moved(&self, host: &Item, kernel: &Item) -> (String, String) {
        let [host_label, kernel_label] = self.labels;
        let starts = format!(
            "{} ({}) starts at {} with {host_label}, but {} ({}) starts at {} with {kernel_label}.",
            name(host),
            excerpt(&host.shape.name),
            position(host.bits.start),
            name(kernel),
            excerpt(&kernel.shape.name),
            position(kernel.bits.start),
        );
        let items = [host, kernel];
        let earlier = if host.bits.start < kernel.bits.start { HOST } else { KERNEL };
        let early = items[earlier];
        let late = items[1 - earlier];
        let is_explained_by = |align: &Align| early.bits.start.align_to(*align) == late.bits.start;
        let aligns = host.align.zip(kernel.align).filter(|(sent, read)| sent != read);
        let reason = match aligns {
            Some((sent, read)) => format!(
                "A value starts at a multiple of its alignment, which is {} with {host_label} and {} with {kernel_label}.",
                sent.bytes(),
                read.bytes()
            ),
            None if self.has_constant_bank
                && host.is_root
                && host.align.max(kernel.align) > Some(Align::SIXTEEN) =>
            {
                return (
                    format!("{starts} ptxas aligns the address in the constant bank, not the offset, and the bank starts at a different address on each GPU."),
                    "Pass a list of pointers (kernelParams), not a packed buffer; or pack for each GPU with `argscope pack`.".to_owned(),
                );
            }
            None => "The two sides leave different padding before it.".to_owned(),
        };
        let padding = amount(late.bits.start - early.bits.start);
        let can_pad = !early.is_root || self.is_packed || self.is_block;
        let target = if self.is_one_text {
            "on both sides".to_owned()
        } else {
            format!("in {}", self.labels[earlier])
        };
        // Machine code states no alignment, but the offset shows one that serves.
        let shown = Align::SIXTEEN.restrict_for_offset(late.bits.start.floor_bytes().bytes());
        let align = late.align.filter(is_explained_by).or(Some(shown).filter(is_explained_by));
        let is_whole_bytes = (late.bits.start - early.bits.start).is_whole_bytes();
        let fix = match (self.languages[earlier], align) {
            // Compilers differ on where a bit-field of another type starts, so padding would only move the fault.
            (Some(_), _) if !is_whole_bytes || early.is_bit_field => format!(
                "Declare the bit-fields up to {} with one type and the same widths on both sides, or replace them with masks on an integer.",
                name(early)
            ),
            (None, _) => format!(
                "Pack {} in {}, so that it starts at {}.",
                name(late),
                self.labels[1 - earlier],
                position(early.bits.start)
            ),
            (Some(HostLanguage::Python), _) if !early.is_root && early.shape.nature != Nature::Ctypes => {
                format!(
                    "Put {padding} of padding before {} {target}. A dtype has none without `align=True` or `offsets`.",
                    name(early)
                )
            }
            _ if can_pad && !self.is_one_text => {
                format!("Put {padding} of padding before {} {target}.", name(early))
            }
            _ if !early.is_root => {
                format!("Put {padding} of padding before {} {target}, as an array of `char`.", name(early))
            }
            // A wrapper does not help: clang's `AMDGPUABIInfo` passes a struct of one member as that member.
            _ if self.is_one_text
                || early.shape.extent.map(|extent| extent.align) >= align.or(Some(Align::SIXTEEN)) =>
            {
                format!(
                    "Put {padding} of padding before {} on both sides, as a parameter that is a struct of `char`.",
                    name(early)
                )
            }
            (Some(HostLanguage::Rust), Some(align)) => {
                format!(
                    "Wrap {} in a struct that is `#[repr(C, align({}))]` {target}.",
                    name(early),
                    align.bytes()
                )
            }
            (_, Some(align)) => format!(
                "Wrap {} in a struct that is `alignas({})` {target}, outside any packing.",
                name(early),
                align.bytes()
            ),
            (_, None) => format!("Make {} the first {target}, where nothing can move it.", name(early)),
        };
        (format!("{starts} {reason}"), fix)
    }
}
