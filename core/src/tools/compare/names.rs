//! Pairs the entries of two reports by name: from the strictest key to the loosest, and never by their order.

use rustc_hash::FxHashMap;

use super::pairing::{Agree, Partner};
use crate::base::limits;
use crate::tools::judge::identity::Identity;

/// What two functions must share, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Signature,
    /// With aliases, constants and default arguments worked out, as in a symbol.
    CanonicalSignature,
    Instance,
    CanonicalInstance,
    /// An instance, and the template that stands for it.
    Template,
    Qualified,
    Plain,
}

pub(super) struct Named<'a> {
    pub partners: [Partner<'a>; 2],
    pub key: Key,
}

struct Names {
    written: Identity,
    canonical: Identity,
}

impl Names {
    fn of(partner: &Partner<'_>) -> Self {
        let written = Identity::of(partner.function);
        let canonical =
            partner.function.linkage.signature.as_deref().map_or(written.clone(), Identity::of_name);
        Self { written, canonical }
    }

    fn under(&self, key: Key) -> [&str; 3] {
        let is_canonical = matches!(key, Key::CanonicalSignature | Key::CanonicalInstance);
        let identity = if is_canonical { &self.canonical } else { &self.written };
        match key {
            Key::Signature | Key::CanonicalSignature => {
                [&identity.qualified, &identity.template_arguments, &identity.parameters]
            }
            Key::Instance | Key::CanonicalInstance => [&identity.qualified, &identity.template_arguments, ""],
            Key::Template | Key::Qualified => [&identity.qualified, "", ""],
            Key::Plain => [&identity.plain, "", ""],
        }
    }
}

pub(super) fn pair_by_name<'a>(sides: [&[Partner<'a>]; 2], agree: Agree<'_>) -> Vec<Named<'a>> {
    let names = sides.map(|side| side.iter().map(Names::of).collect::<Vec<_>>());
    let mut is_paired = sides.map(|side| vec![false; side.len()]);
    let agree = |[left, right]: [usize; 2]| agree([sides[0][left], sides[1][right]]);
    let is_generic = |side: usize, index: usize| sides[side][index].function.linkage.is_generic;
    let mut pairs = Vec::new();
    let keys = [
        Key::Signature,
        Key::CanonicalSignature,
        Key::Instance,
        Key::CanonicalInstance,
        Key::Template,
        Key::Qualified,
        Key::Plain,
    ];
    for key in keys {
        let mut groups: FxHashMap<[&str; 3], [Vec<usize>; 2]> = FxHashMap::default();
        for side in 0..2 {
            for (index, names) in names[side].iter().enumerate() {
                if !is_paired[side][index] || (key == Key::Template && is_generic(side, index)) {
                    groups.entry(names.under(key)).or_default()[side].push(index);
                }
            }
        }
        for mut group in groups.into_values() {
            for side in 0..2 {
                group[side].sort_unstable_by_key(|&index| (names[side][index].under(Key::Signature), index));
            }
            let found = if key == Key::Template {
                let is_instance =
                    |side: usize, index: usize| !names[side][index].written.template_arguments.is_empty();
                pair_instances(&group, &is_generic, &is_instance, &agree)
            } else {
                pair_overloads(group, &agree)
            };
            for [left, right] in found {
                is_paired[0][left] = true;
                is_paired[1][right] = true;
                pairs.push(Named { partners: [sides[0][left], sides[1][right]], key });
            }
        }
    }
    pairs
}

/// Gives each instance a template of the other side: one that agrees with it, or else the only one.
fn pair_instances(
    group: &[Vec<usize>; 2],
    is_generic: &dyn Fn(usize, usize) -> bool,
    is_instance: &dyn Fn(usize, usize) -> bool,
    agree: &dyn Fn([usize; 2]) -> bool,
) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for side in 0..2 {
        let others = group[1 - side].iter().copied();
        let templates: Vec<usize> =
            others.filter(|&other| is_generic(1 - side, other)).take(limits::COMPARED_OVERLOADS).collect();
        for &instance in group[side].iter().filter(|&&index| is_instance(side, index)) {
            let with =
                |&template: &usize| if side == 0 { [instance, template] } else { [template, instance] };
            pairs.extend(templates.iter().map(with).find(|&pair| templates.len() == 1 || agree(pair)));
        }
    }
    pairs
}

/// Pairs those that agree, and then the last one of each side.
fn pair_overloads(
    [mut left, mut right]: [Vec<usize>; 2],
    agree: &dyn Fn([usize; 2]) -> bool,
) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    if left.len() + right.len() > 2 && left.len().max(right.len()) <= limits::COMPARED_OVERLOADS {
        left.retain(|&candidate| {
            let Some(found) = right.iter().position(|&other| agree([candidate, other])) else { return true };
            pairs.push([candidate, right.remove(found)]);
            false
        });
    }
    if let ([left], [right]) = (&left[..], &right[..]) {
        pairs.push([*left, *right]);
    }
    pairs
}
