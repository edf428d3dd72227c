//! One side's toolchain: pickers for the language, the GPU and the release, and a menu of the other options.

use std::rc::Rc;

use argscope_core::{Choice, Language, Options};
use argscope_web_engine::{SideId, Toolchain};
use leptos::prelude::*;

use super::widgets::{self, Field, SelectOption, SlowSubmit};
use crate::settings::{self, Control, Setting};
use crate::state::State;

#[derive(Clone, Copy)]
struct Pickers {
    state: State,
    side: SideId,
    options: Memo<Options>,
    toolchain: Memo<Option<Toolchain>>,
}

pub fn pickers(state: State, side: SideId) -> AnyView {
    let toolchain = state.side_view(side, |view| view.toolchain.clone());
    let pickers = Pickers { state, side, options: state.options(side), toolchain };
    let has_listing = state.side_view(side, |view| settings::has_listing(view.toolchain.language));
    let release = widgets::live(move || {
        if has_listing.get() == Some(true) { vec![pickers.select(Setting::Release)] } else { Vec::new() }
    });

    // The rows are drawn again only when the set of them changes, so a field keeps the focus after Enter.
    let in_menu = state.side_view(side, |view| {
        Setting::ALL.into_iter().filter(|setting| setting.is_in_menu(&view.toolchain)).collect::<Vec<_>>()
    });
    let rows = widgets::live(move || {
        in_menu.get().unwrap_or_default().into_iter().map(|setting| pickers.row(setting)).collect()
    });
    let menu = widgets::menu("menu options", "Options".into_any(), vec![rows], None);
    widgets::group(
        "pickers",
        vec![pickers.select(Setting::Language), pickers.select(Setting::Target), release, menu],
    )
}

impl Pickers {
    fn name(self, setting: Setting) -> String {
        match self.side {
            SideId::A => setting.label().to_owned(),
            SideId::B => format!("{} of side B", setting.label()),
        }
    }

    fn row(self, setting: Setting) -> AnyView {
        let control = match setting.control() {
            Control::Select { .. } => self.select(setting),
            Control::Field { placeholder } => self.field(setting, placeholder),
        };
        widgets::group("setting", vec![widgets::span("", setting.label()), control])
    }

    /// What is entered becomes a chip.
    fn field(self, setting: Setting, placeholder: &str) -> AnyView {
        let submit: SlowSubmit =
            Rc::new(move |values| Box::pin(self.state.enter_setting(setting, self.side, values[0].clone())));
        let field = Field { name: self.name(setting), placeholder: placeholder.to_owned() };
        widgets::slow_form(vec![field], if setting.is_list() { "Add" } else { "Set" }, submit)
    }

    fn select(self, setting: Setting) -> AnyView {
        widgets::live(move || {
            let (Control::Select { alternatives, default }, Some(toolchain)) =
                (setting.control(), self.toolchain.get())
            else {
                return Vec::new();
            };
            let chosen = setting.values(&self.options.read()).pop();
            let mut options = Vec::new();
            if default.is_none() {
                let label = match resolved(setting, &toolchain) {
                    Some(found) if chosen.is_none() => format!("{found} (auto)"),
                    _ => "Automatic".to_owned(),
                };
                options.push(SelectOption { value: String::new(), label });
            }
            let as_itself = |value: &String| SelectOption { value: value.clone(), label: value.clone() };
            // Machine code is for the GPUs that it names, while PTX can be compiled for later ones.
            let is_fixed = !toolchain.available_targets.is_empty() && toolchain.language != Language::Ptx;
            if setting == Setting::Target && is_fixed {
                options.extend(toolchain.available_targets.iter().map(as_itself));
            } else {
                for alternative in alternatives {
                    options.push(SelectOption {
                        value: alternative.value.to_owned(),
                        label: alternative.label.to_owned(),
                    });
                }
            }
            if let Some(chosen) =
                chosen.as_ref().filter(|chosen| options.iter().all(|option| option.value != **chosen))
            {
                options.push(as_itself(chosen));
            }
            // OpenCL launches and compiled code have GPUs of their own, whichever is chosen.
            let in_force = &toolchain.target;
            let is_overruled = |option: &&mut SelectOption| {
                Some(&option.value) == chosen.as_ref() && option.value != *in_force
            };
            if let Some(overruled) = options.iter_mut().find(is_overruled)
                && setting == Setting::Target
                && !in_force.is_empty()
            {
                overruled.label = format!("{in_force} (not {})", overruled.value);
            }
            let current = chosen.as_deref().or(default).unwrap_or_default();
            let pick = move |value: String| self.state.add_setting(setting, self.side, &value);
            vec![widgets::select(self.name(setting), options, current, Rc::new(pick))]
        })
    }
}

/// What the text led to, for the settings whose outcome the report states.
fn resolved(setting: Setting, toolchain: &Toolchain) -> Option<&str> {
    match setting {
        Setting::Language => Some(&toolchain.first_language),
        Setting::Target => Some(toolchain.target.as_str()).filter(|target| !target.is_empty()),
        Setting::Compiler => Some(toolchain.compiler.label()),
        _ => None,
    }
}
