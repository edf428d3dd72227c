//! The options, described once for the pickers, the Options menu and the chips.
//!
//! A setting reads as a list of strings: empty at its default, else one value, or several for a list.

use argscope_core::permalink::{Document, Side};
use argscope_core::{
    Choice, CodeObject, Compiler, Host, KernargLowering, Language, Offsets, Options, Os, Pointers, Release,
    Standard, Toolkit,
};
use argscope_web_engine::{SideId, Toolchain};

use crate::document;

/// The one value of [`Setting::EveryField`].
pub const EVERY_FIELD: &str = "every field";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Language,
    Target,
    Release,
    Compiler,
    Host,
    Toolkit,
    Pointers,
    Os,
    CodeObject,
    KernargLowering,
    Hidden,
    Preload,
    Standard,
    Defines,
    Undefines,
    Include,
    Assume,
    Instantiate,
    Unused,
    Out,
    EveryField,
    Offsets,
}

pub struct Alternative {
    pub value: &'static str,
    pub label: &'static str,
}

pub enum Control {
    /// One of these. If the option can be left to the text, the empty value does that.
    Select { alternatives: Vec<Alternative>, default: Option<&'static str> },
    /// A value that is typed, and that replaces the last or joins the list.
    Field { placeholder: &'static str },
}

fn select<T: Choice>(default: Option<T>) -> Control {
    let alternative = |choice: &T| Alternative { value: choice.name(), label: choice.label() };
    Control::Select { alternatives: T::ALL.iter().map(alternative).collect(), default: default.map(T::name) }
}

fn chosen<T: Choice>(value: Option<T>) -> Vec<String> {
    value.into_iter().map(|value| value.name().to_owned()).collect()
}

fn unless_default<T: Choice + Default + PartialEq>(value: T) -> Vec<String> {
    chosen(Some(value).filter(|value| *value != T::default()))
}

impl Setting {
    pub const ALL: [Self; 22] = [
        Self::Language,
        Self::Target,
        Self::Release,
        Self::Compiler,
        Self::Host,
        Self::Toolkit,
        Self::Pointers,
        Self::Os,
        Self::CodeObject,
        Self::KernargLowering,
        Self::Hidden,
        Self::Preload,
        Self::Standard,
        Self::Defines,
        Self::Undefines,
        Self::Include,
        Self::Assume,
        Self::Instantiate,
        Self::Unused,
        Self::Out,
        Self::EveryField,
        Self::Offsets,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Language => "Language",
            Self::Target => "Target",
            Self::Release => "LLVM release",
            Self::Compiler => "Compiler",
            Self::Host => "Host",
            Self::Toolkit => "Toolkit",
            Self::Pointers => "Pointers",
            Self::Os => "OS",
            Self::CodeObject => "Code object",
            Self::KernargLowering => "Kernarg lowering",
            Self::Hidden => "Hidden arguments",
            Self::Preload => "Preload count",
            Self::Standard => "Standard",
            Self::Defines => "Macro",
            Self::Undefines => "Undefined macro",
            Self::Include => "Included first",
            Self::Assume => "Assumed type",
            Self::Instantiate => "Instance or type",
            Self::Unused => "Unused",
            Self::Out => "Out-argument",
            Self::EveryField => "Listing",
            Self::Offsets => "Offsets",
        }
    }

    pub fn control(self) -> Control {
        match self {
            Self::Language => select::<Language>(None),
            Self::Target => {
                let alternative = |gpu| Alternative { value: gpu, label: gpu };
                let alternatives = argscope_core::targets().into_iter().map(alternative).collect();
                Control::Select { alternatives, default: None }
            }
            Self::Release => select(Some(Release::default())),
            Self::Compiler => select::<Compiler>(None),
            Self::Host => select(Some(Host::default())),
            Self::Toolkit => select(Some(Toolkit::default())),
            Self::Pointers => select::<Pointers>(None),
            Self::Os => select::<Os>(None),
            Self::CodeObject => select::<CodeObject>(None),
            Self::KernargLowering => select(Some(KernargLowering::default())),
            Self::Hidden => Control::Field { placeholder: "all, none or bytes" },
            Self::Preload => Control::Field { placeholder: "0" },
            Self::Defines => Control::Field { placeholder: "NAME=VALUE" },
            Self::Standard => select::<Standard>(None),
            Self::Undefines => Control::Field { placeholder: "NAME" },
            Self::Include => Control::Field { placeholder: "config.h" },
            Self::Assume => Control::Field { placeholder: "Name=SIZE:ALIGN" },
            Self::Instantiate => Control::Field { placeholder: "kernel<float, 4>" },
            Self::Unused | Self::Out => Control::Field { placeholder: "kernel:parameter" },
            Self::EveryField => Control::Field { placeholder: EVERY_FIELD },
            Self::Offsets => select(Some(Offsets::default())),
        }
    }

    pub fn is_list(self) -> bool {
        matches!(
            self,
            Self::Defines
                | Self::Undefines
                | Self::Include
                | Self::Assume
                | Self::Instantiate
                | Self::Unused
                | Self::Out
        )
    }

    /// It says what the text means, as opposed to which toolchain builds it.
    fn describes_the_text(self) -> bool {
        self.is_list() || self == Self::Language
    }

    /// Whether the Options menu offers it. The others have pickers, or are set in the legend or above the listing.
    pub fn is_in_menu(self, toolchain: &Toolchain) -> bool {
        let language = toolchain.language;
        let is_nvidia = toolchain.target.starts_with("sm_");
        let is_compiled = matches!(language, Language::Ptx | Language::Metadata | Language::Layout);
        let is_source = !is_compiled && language != Language::Llvm;
        let is_host_dependent = is_source && language != Language::OpenCl;
        let is_cuda_or_hip = matches!(language, Language::Cuda | Language::Hip);
        match self {
            Self::Language | Self::Target | Self::Release | Self::Unused | Self::Out | Self::EveryField => {
                false
            }
            Self::Offsets => true,
            Self::Compiler | Self::Toolkit => is_cuda_or_hip && is_nvidia,
            Self::Host | Self::Instantiate => is_host_dependent,
            Self::Pointers => language == Language::Llvm && is_nvidia,
            Self::Os | Self::CodeObject | Self::KernargLowering | Self::Hidden | Self::Preload => {
                !is_nvidia && has_listing(language)
            }
            Self::Defines | Self::Assume => is_source,
            Self::Standard | Self::Undefines | Self::Include => {
                is_cuda_or_hip || matches!(language, Language::OpenCl | Language::C | Language::Cxx)
            }
        }
    }

    pub fn values(self, options: &Options) -> Vec<String> {
        match self {
            Self::Language => chosen(options.lang),
            Self::Target => options.target.iter().cloned().collect(),
            Self::Release => unless_default(options.llvm),
            Self::Compiler => chosen(options.compiler),
            Self::Host => unless_default(options.host),
            Self::Toolkit => unless_default(options.cuda),
            Self::Pointers => chosen(options.pointers),
            Self::Os => chosen(options.os),
            Self::CodeObject => chosen(options.code_object),
            Self::KernargLowering => unless_default(options.kernarg_lowering),
            Self::Hidden => options.hidden.iter().cloned().collect(),
            Self::Preload => (options.preload > 0).then(|| options.preload.to_string()).into_iter().collect(),
            Self::Defines => options.defines.clone(),
            Self::Standard => chosen(options.std),
            Self::Undefines => options.undefines.clone(),
            Self::Include => options.include.clone(),
            Self::Assume => options.assume.clone(),
            Self::Instantiate => options.instantiate.clone(),
            Self::Unused => options.unused.clone(),
            Self::Out => options.out.clone(),
            Self::EveryField => options.every_field.then(|| EVERY_FIELD.to_owned()).into_iter().collect(),
            Self::Offsets => unless_default(options.offsets),
        }
    }

    pub fn set_values(self, options: &mut Options, values: Vec<String>) {
        let last = values.last().cloned();
        let name = last.as_deref().unwrap_or_default();
        match self {
            Self::Language => options.lang = Choice::named(name),
            Self::Target => options.target = last,
            Self::Release => options.llvm = Choice::named(name).unwrap_or_default(),
            Self::Compiler => options.compiler = Choice::named(name),
            Self::Host => options.host = Choice::named(name).unwrap_or_default(),
            Self::Toolkit => options.cuda = Choice::named(name).unwrap_or_default(),
            Self::Pointers => options.pointers = Choice::named(name),
            Self::Os => options.os = Choice::named(name),
            Self::CodeObject => options.code_object = Choice::named(name),
            Self::KernargLowering => options.kernarg_lowering = Choice::named(name).unwrap_or_default(),
            Self::Hidden => options.hidden = last,
            Self::Preload => options.preload = name.parse().unwrap_or(0),
            Self::Defines => options.defines = values,
            Self::Standard => options.std = Choice::named(name),
            Self::Undefines => options.undefines = values,
            Self::Include => options.include = values,
            Self::Assume => options.assume = values,
            Self::Instantiate => options.instantiate = values,
            Self::Unused => options.unused = values,
            Self::Out => options.out = values,
            Self::EveryField => options.every_field = last.is_some(),
            Self::Offsets => options.offsets = Choice::named(name).unwrap_or_default(),
        }
    }

    /// A value as people read it.
    pub fn describe(self, value: &str) -> String {
        let Control::Select { alternatives, .. } = self.control() else { return value.to_owned() };
        let alternative = alternatives.iter().find(|alternative| alternative.value == value);
        alternative.map_or(value, |alternative| alternative.label).to_owned()
    }

    /// Whether a typed value has the right form. The error is a sentence to show at the field.
    pub fn check(self, value: &str) -> Result<(), String> {
        let require =
            |is_right: bool, sentence: &str| if is_right { Ok(()) } else { Err(sentence.to_owned()) };
        match self {
            Self::Hidden => require(
                matches!(value, "all" | "none") || value.parse::<u32>().is_ok(),
                "Give `all`, `none` or a number of bytes.",
            ),
            Self::Preload => require(value.parse::<u32>().is_ok(), "Give a number of arguments, such as 4."),
            Self::Defines => {
                let name = value.split(['=', '(']).next().unwrap_or(value);
                require(is_identifier(name), "Give `NAME` or `NAME=VALUE`, without `-D` or `#define`.")
            }
            Self::Undefines => require(is_identifier(value), "Give the name of a macro."),
            Self::Include => require(!value.is_empty(), "Give the name of one of the files."),
            Self::Assume => check_assumption(value),
            Self::Instantiate => {
                let (name, arguments) = value.split_once('<').unwrap_or((value, ">"));
                let is_whole = !name.is_empty() && arguments.contains('>');
                require(is_whole, "Give it as `kernel<float, 4>`, `Record<HitData>` or a type's name.")
            }
            _ => Ok(()),
        }
    }

    /// Whether only the text can tell if a value is right.
    pub fn names_types(self) -> bool {
        matches!(self, Self::Instantiate | Self::Assume)
    }

    /// Sets a value, or adds it to a list in place of an entry for the same name.
    pub fn add(self, document: &mut Document, side: SideId, value: &str) {
        self.change(document, side, |values| {
            let is_replaced = |old: &String| match self {
                Self::Defines | Self::Assume | Self::Out => old.split('=').next() == value.split('=').next(),
                _ => old == value || !self.is_list(),
            };
            values.retain(|old| !is_replaced(old));
            if !value.is_empty() {
                values.push(value.to_owned());
            }
        });
    }

    pub fn remove(self, document: &mut Document, side: SideId, value: &str) {
        self.change(document, side, |values| values.retain(|old| old != value));
    }

    pub fn clear(self, document: &mut Document, side: SideId) {
        self.change(document, side, Vec::clear);
    }

    /// Where both sides read one text, what is said of that text on side A is said on side B too.
    fn change(self, document: &mut Document, side: SideId, change: impl Fn(&mut Vec<String>)) {
        let reaches_b = side == SideId::A
            && document.other.is_some()
            && document.shares_text
            && self.describes_the_text();
        let sides = if reaches_b { &[SideId::A, SideId::B][..] } else { &[side][..] };
        for &side in sides {
            let side = document::side_mut(document, side);
            let mut values = self.values(&side.request.options);
            change(&mut values);
            self.set_values(&mut side.request.options, values);
            match self {
                Self::Target => side.displaced_target = None,
                Self::Release => return_to_displaced_target(side),
                _ => {}
            }
        }
    }
}

/// Moves to a release that may not know the GPU. Its stand-in lasts only until a release does.
pub fn show_release(document: &mut Document, id: SideId, release: Release, stand_in: Option<&str>) {
    Setting::Release.add(document, id, release.name());
    let side = document::side_mut(document, id);
    if let Some(gpu) = stand_in
        && side.displaced_target.is_none()
    {
        side.displaced_target = Some(side.request.options.target.replace(gpu.to_owned()).unwrap_or_default());
        if side.displaced_target.as_deref() != Some("") {
            return_to_displaced_target(side);
        }
    }
}

fn return_to_displaced_target(side: &mut Side) {
    let Some(wanted) = side.displaced_target.take() else { return };
    let options = &mut side.request.options;
    let nearest = argscope_core::nearest_gpu(options.llvm, &wanted).to_owned();
    side.displaced_target = (nearest != wanted).then_some(wanted);
    options.target = Some(nearest).filter(|gpu| !gpu.is_empty());
}

/// Gives side B what side A says of its text, for when B starts to read that text.
pub fn share_text_settings(document: &mut Document) {
    let Some(other) = &mut document.other else { return };
    for setting in Setting::ALL.into_iter().filter(|setting| setting.describes_the_text()) {
        setting.set_values(&mut other.request.options, setting.values(&document.main.request.options));
    }
}

pub fn has_listing(language: Language) -> bool {
    matches!(language, Language::Llvm | Language::Cuda | Language::Hip | Language::OpenCl)
}

fn is_identifier(name: &str) -> bool {
    let is_part = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_part)
}

/// `NAME=SIZE:ALIGN`, or `NAME=OTHER_TYPE`.
fn check_assumption(entry: &str) -> Result<(), String> {
    let usage = || "Give `Name=SIZE:ALIGN` in bytes, or `Name=OtherType`.".to_owned();
    let (name, meaning) = entry.split_once('=').ok_or_else(usage)?;
    let meaning = meaning.trim();
    if name.trim().is_empty() || meaning.is_empty() {
        return Err(usage());
    }
    if meaning.starts_with(|first: char| first.is_alphabetic() || first == '_') || meaning.starts_with("::") {
        return Ok(());
    }
    let (size, align) = meaning.split_once(':').ok_or_else(usage)?;
    let (Ok(size), Ok(align)) = (size.trim().parse::<u64>(), align.trim().parse::<u64>()) else {
        return Err("The size and the alignment are whole numbers of bytes.".to_owned());
    };
    if !align.is_power_of_two() {
        return Err(format!("An alignment is a power of two, and {align} is not."));
    }
    if !size.is_multiple_of(align) {
        return Err(format!(
            "A size is a multiple of its alignment, and {size} is not a multiple of {align}."
        ));
    }
    Ok(())
}
