//! A checkbox for one value of a setting.

use std::rc::Rc;

use argscope_web_engine::SideId;
use leptos::prelude::*;

use super::widgets;
use crate::document;
use crate::settings::Setting;
use crate::state::State;

pub struct Toggle {
    pub setting: Setting,
    pub side: SideId,
    pub value: String,
}

impl Toggle {
    /// It can change while what it stands beside does not, so it follows the options themselves.
    pub fn checkbox(self, state: State, label: &'static str, name: String) -> AnyView {
        let Self { setting, side, value } = self;
        let wanted = value.clone();
        let is_set = state.watch(move |document| {
            setting.values(&document::side(document, side).request.options).contains(&wanted)
        });
        let flip = move || {
            if is_set.get_untracked() {
                state.remove_setting(setting, side, &value);
            } else {
                state.add_setting(setting, side, &value);
            }
        };
        widgets::checkbox(label, name, is_set.into(), Rc::new(flip))
    }
}
