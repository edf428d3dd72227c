//! What the two sides of a comparison are called, and which of them is the launcher.

use super::{Input, Settings, Side};
use crate::base::options::{Choice, Language};
use crate::model::launch::Transport;
use crate::model::unit::Kind;
use crate::report::{Function, Report};
use crate::tools::judge::words::{Wording, source_language};
use crate::tools::pack::HostLanguage;

pub(super) const UNNAMED: [&str; 2] = ["the left side", "the right side"];

/// One input of each side.
pub(super) struct Sides<'a> {
    pub inputs: [Input<'a>; 2],
    pub settings: Settings,
    pub labels: [String; 2],
    /// The flags that make one text differ from itself. None unless the sides are known to be one text.
    causing_settings: Option<Vec<String>>,
}

#[derive(Clone, Copy)]
pub(super) struct Roles {
    pub is_host_known: bool,
    is_host_right: bool,
}

impl Roles {
    /// From left and right to host and kernel, and back.
    pub fn host_first<T>(self, [left, right]: [T; 2]) -> [T; 2] {
        if self.is_host_right { [right, left] } else { [left, right] }
    }
}

/// A setting that a report shows.
struct Setting {
    flag: &'static str,
    values: [String; 2],
}

fn differing_settings(reports: [&Report; 2]) -> Vec<Setting> {
    let setting = |flag, value: fn(&Report) -> &str| Setting {
        flag,
        values: reports.map(|report| value(report).to_owned()),
    };
    let mut settings = vec![
        setting("--target", |report| &report.target),
        setting("--compiler", |report| report.compiler.label()),
        setting("--host", |report| report.host.label()),
        setting("--llvm", |report| report.llvm.label()),
        setting("--lang", |report| report.language.label()),
    ];
    settings.retain(|setting| setting.values[0] != setting.values[1]);
    settings
}

/// How surely a language is the host's. Compiled code never is.
pub(super) fn host_rank(language: Language) -> u8 {
    match source_language(language) {
        None => 0,
        Some(HostLanguage::C) if !matches!(language, Language::C | Language::Cxx) => 1,
        Some(HostLanguage::C) => 2,
        Some(HostLanguage::Rust) => 3,
        Some(_) => 4,
    }
}

impl<'a> Sides<'a> {
    pub fn new(inputs: [Input<'a>; 2], settings: Settings) -> Self {
        let differing = differing_settings(inputs.map(|input| input.report));
        let causing_settings = match &differing[..] {
            [only] if inputs[0].name == inputs[1].name && only.flag != "--lang" => {
                Some(vec![only.flag.to_owned()])
            }
            _ => None,
        };
        Self { inputs, settings, labels: labels(inputs, differing), causing_settings }
    }

    /// For one text under two sets of options. `values` are those of the first flag.
    pub fn caused_by(mut self, flags: Vec<String>, values: Option<[String; 2]>) -> Self {
        let mut shown = differing_settings(self.inputs.map(|input| input.report)).into_iter();
        let named = shown.find(|setting| flags.first().is_some_and(|flag| flag == setting.flag));
        self.labels = named.map(|setting| setting.values).or(values).unwrap_or(self.labels);
        Self { causing_settings: Some(flags), ..self }
    }

    pub fn causing_settings(&self) -> &[String] {
        self.causing_settings.as_deref().unwrap_or_default()
    }

    /// As far as the settings and the languages say.
    pub fn launcher(&self) -> Option<Side> {
        let [left, right] = self.inputs.map(|input| host_rank(input.report.language));
        let by_language = (left != right).then_some(if left > right { Side::Left } else { Side::Right });
        let has_no_function = self.inputs.map(|input| input.report.functions.is_empty());
        let by_content = match has_no_function {
            [true, false] => Some(Side::Left),
            [false, true] => Some(Side::Right),
            _ => None,
        };
        self.settings.launcher.or(by_language).or(by_content).or(self.settings.transport.map(|_| Side::Left))
    }

    pub fn roles(&self, functions: [&Function; 2]) -> Roles {
        let by_kind = match functions.map(|function| function.kind == Kind::Record) {
            [true, false] => Some(Side::Left),
            [false, true] => Some(Side::Right),
            _ => None,
        };
        let host = self.settings.launcher.or(by_kind).or(self.launcher());
        Roles { is_host_known: host.is_some(), is_host_right: host == Some(Side::Right) }
    }

    pub fn wording(&self, functions: [&Function; 2]) -> Wording<'_> {
        let roles = self.roles(functions);
        let reports = self.inputs.map(|input| input.report);
        let is_block = functions.iter().any(|function| function.kind == Kind::Record);
        Wording {
            labels: roles.host_first(self.labels.each_ref().map(String::as_str)),
            languages: roles.host_first(reports.map(|report| source_language(report.language))),
            is_host_known: roles.is_host_known,
            is_one_text: self.causing_settings.is_some() && functions[0].span == functions[1].span,
            is_block,
            is_packed: matches!(self.settings.transport, Some(Transport::Packed | Transport::Hsa)),
            has_constant_bank: reports.iter().any(|report| report.is_nvidia()),
        }
    }
}

/// What tells the sides apart: their files, else their settings, else their functions.
fn labels(inputs: [Input<'_>; 2], differing: Vec<Setting>) -> [String; 2] {
    let [left, right] = inputs;
    let files = inputs.map(|input| input.name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned());
    let are_named = !left.name.is_empty() && !right.name.is_empty();
    if are_named && files[0] != files[1] {
        return files;
    }
    if are_named && left.name != right.name {
        return inputs.map(|input| input.name.to_owned());
    }
    if left.report.language != right.report.language {
        return inputs.map(|input| input.report.language.label().to_owned());
    }
    if let Some(setting) = differing.into_iter().next() {
        return setting.values;
    }
    match left.function.zip(right.function) {
        Some((first, second)) if first != second => [first.to_owned(), second.to_owned()],
        _ => UNNAMED.map(str::to_owned),
    }
}
