//! One side's toolchain: three pickers, and a menu of the options that apply to it.

use std::rc::Rc;

use argscope_core::{Choice, Language, Options};
use leptos::prelude::*;

use super::widgets;
use crate::engine::Toolchain;
use crate::state::{State, side_of};

type Setter = Rc<dyn Fn(&mut Options, &str)>;

#[derive(Clone)]
struct Form {
    state: State,
    side: usize,
    options: Options,
}

pub fn pickers(state: State, side: usize) -> AnyView {
    let (options, toolchain) = (state.options(side), state.side(side, |view| view.toolchain.clone()));
    let with_form = move |draw: fn(&Form, &Toolchain) -> Vec<AnyView>| {
        move || {
            toolchain.get().map(|toolchain| draw(&Form { state, side, options: options.get() }, &toolchain))
        }
    };
    let files = Memo::new(move |_| {
        state.document.with(|document| {
            side_of(document, side).request.files.iter().map(|file| file.name.clone()).collect::<Vec<_>>()
        })
    });
    let file = move |name: String| {
        let label = name.clone();
        widgets::choice(
            label,
            "remove".to_owned(),
            false,
            Rc::new(move || state.edit_side(side, |own| own.request.files.retain(|file| file.name != name))),
        )
    };
    let included = move || {
        (!files.with(Vec::is_empty))
            .then(|| view! { <h2>"Files to include"</h2> {files.get().into_iter().map(file).collect_view()} })
    };
    let menu = widgets::menu(
        "menu",
        "Options".into_any(),
        view! { {with_form(Form::advanced)} {included} }.into_any(),
    );
    view! { <div class="pickers">{with_form(Form::basic)} {menu}</div> }.into_any()
}

fn has_listing(language: Language) -> bool {
    matches!(language, Language::Llvm | Language::Cuda | Language::Hip | Language::OpenCl)
}

impl Form {
    fn select(&self, name: &str, entries: Vec<(String, String)>, value: &str, set: Setter) -> AnyView {
        let Self { state, side, .. } = *self;
        let name = if side == 0 { name.to_owned() } else { format!("{name} of side B") };
        widgets::select(
            name,
            entries,
            value,
            Rc::new(move |value| state.edit_options(side, |options| set(options, &value))),
        )
    }

    /// `automatic` labels an entry for leaving it to the text.
    fn choice<T: Choice>(
        &self,
        name: &str,
        automatic: Option<String>,
        value: Option<T>,
        set: fn(&mut Options, Option<T>),
    ) -> AnyView {
        let entries = T::ALL.iter().map(|choice| (choice.name().to_owned(), choice.label().to_owned()));
        let entries = automatic.map(|label| (String::new(), label)).into_iter().chain(entries).collect();
        self.select(
            name,
            entries,
            value.map_or("", T::name),
            Rc::new(move |options, name| set(options, T::named(name))),
        )
    }

    fn basic(&self, toolchain: &Toolchain) -> Vec<AnyView> {
        let Options { lang, target, llvm, .. } = &self.options;
        let automatic = |is_automatic: bool, found: &str| {
            if is_automatic { format!("{found} (auto)") } else { "Automatic".to_owned() }
        };
        let mut gpus = toolchain.available_targets.clone();
        if gpus.is_empty() || toolchain.language == Language::Ptx {
            gpus = argscope_core::targets().into_iter().map(str::to_owned).collect();
        }
        gpus.extend(target.clone().filter(|own| !gpus.contains(own)));
        let gpus = [(String::new(), automatic(target.is_none(), &toolchain.target))]
            .into_iter()
            .chain(gpus.into_iter().map(|gpu| (gpu.clone(), gpu)));
        let set_target = |options: &mut Options, gpu: &str| {
            options.target = Some(gpu.to_owned()).filter(|gpu| !gpu.is_empty())
        };
        let mut pickers = vec![
            self.choice(
                "Language",
                Some(automatic(lang.is_none(), toolchain.language.label())),
                *lang,
                |options, lang| options.lang = lang,
            ),
            self.select("Target", gpus.collect(), target.as_deref().unwrap_or_default(), Rc::new(set_target)),
        ];
        pickers.extend(has_listing(toolchain.language).then(|| {
            self.choice("LLVM release", None, Some(*llvm), |options, llvm| {
                options.llvm = llvm.unwrap_or_default()
            })
        }));
        pickers
    }

    fn advanced(&self, toolchain: &Toolchain) -> Vec<AnyView> {
        let (options, language, is_nvidia) =
            (&self.options, toolchain.language, toolchain.target.starts_with("sm_"));
        let (is_cpp, automatic) =
            (matches!(language, Language::Cuda | Language::Hip), || Some("Automatic".to_owned()));
        let mut rows = Vec::new();
        let mut add = |label: &'static str, applies: bool, control: &dyn Fn(&str) -> AnyView| {
            rows.extend(applies.then(|| {
                view! { <label class="setting"><span>{label}</span> {control(label)}</label> }.into_any()
            }));
        };
        add("Compiler", is_cpp && is_nvidia, &|name| {
            self.choice(name, None, Some(toolchain.compiler), |own, value| own.compiler = value)
        });
        add("Host", is_cpp || language == Language::Rust, &|name| {
            self.choice(name, None, Some(options.host), |own, value| own.host = value.unwrap_or_default())
        });
        add("Toolkit", is_cpp && is_nvidia, &|name| {
            self.choice(name, None, Some(options.cuda), |own, value| own.cuda = value.unwrap_or_default())
        });
        add("Pointers", language == Language::Llvm && is_nvidia, &|name| {
            self.choice(name, automatic(), options.pointers, |own, value| own.pointers = value)
        });
        let is_amd = !is_nvidia && has_listing(language);
        add("OS", is_amd, &|name| self.choice(name, automatic(), options.os, |own, value| own.os = value));
        add("Code object", is_amd, &|name| {
            self.choice(name, automatic(), options.code_object, |own, value| own.code_object = value)
        });
        add("Kernarg lowering", is_amd, &|name| {
            self.choice(name, None, Some(options.kernarg_lowering), |own, value| {
                own.kernarg_lowering = value.unwrap_or_default()
            })
        });
        add("Hidden arguments", is_amd, &|_| {
            self.lines("all, none or bytes", options.hidden.as_slice(), |own, mut lines| {
                own.hidden = lines.pop()
            })
        });
        add("Preload count", is_amd, &|_| {
            self.lines("0", &[options.preload.to_string()], |own, lines| {
                own.preload = lines.concat().parse().unwrap_or(0)
            })
        });
        let is_c = is_cpp || language == Language::OpenCl;
        add("Macros", is_c, &|_| {
            self.lines("NAME=VALUE", &options.defines, |own, lines| own.defines = lines)
        });
        add("Missing types", is_c || language == Language::Rust, &|_| {
            self.lines("Name=SIZE:ALIGN", &options.assume, |own, lines| own.assume = lines)
        });
        add("Template kernels", is_cpp, &|_| {
            self.lines("kernel<float, 4>", &options.instantiate, |own, lines| own.instantiate = lines)
        });
        add("Unused", !options.unused.is_empty(), &|_| {
            self.lines("", &options.unused, |own, lines| own.unused = lines)
        });
        add("Out-arguments", !options.out.is_empty(), &|_| {
            self.lines("", &options.out, |own, lines| own.out = lines)
        });
        if rows.is_empty() {
            rows.push(widgets::paragraph("setting faint", "None apply."));
        }
        rows
    }

    /// A list with one entry to a line.
    fn lines(
        &self,
        placeholder: &'static str,
        lines: &[String],
        set: fn(&mut Options, Vec<String>),
    ) -> AnyView {
        let Self { state, side, .. } = *self;
        let change = move |event| {
            let lines = event_target_value(&event)
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .map(str::to_owned)
                .collect();
            state.edit_options(side, |options| set(options, lines));
        };
        view! {
            <textarea
                rows=lines.len().max(1)
                spellcheck="false"
                placeholder=placeholder
                prop:value=lines.join("\n")
                on:change=change
            ></textarea>
        }
        .into_any()
    }
}
