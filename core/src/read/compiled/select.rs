//! Picks the GPU that a compiled input is answered for, and for each symbol, the code that this GPU would load.

use rustc_hash::{FxHashMap, FxHashSet};

use super::processor::{Fit, Processor};
use super::{Argument, Compiled, Format, Image, Routine};
use crate::base::diagnostics::{Code, Diagnostic, Fallible, Span, excerpt};
use crate::base::target::Gpu;
use crate::base::units::{Size, plural};

/// The GPU that the answer is for.
pub(crate) struct Selection {
    /// None where neither the options nor the input name one.
    pub name: Option<String>,
    /// `name` if that is known, and otherwise a known GPU of its vendor, which decides nothing.
    pub known: &'static str,
    is_requested: bool,
}

pub(super) struct Chosen<'a> {
    pub image: &'a Image,
    pub routine: &'a Routine,
    /// False for the kernel of an archive's member that was built only for other GPUs.
    pub runs: bool,
}

impl Selection {
    fn processor(&self) -> Processor<'_> {
        Processor::named(self.name.as_deref().unwrap_or(self.known))
    }

    /// The GPU's name, if it is not a known one.
    pub fn unknown_name(&self) -> Option<&str> {
        self.name.as_deref().filter(|name| Gpu::named(name).is_none())
    }
}

impl Compiled {
    /// The GPUs that the input names, in order.
    pub fn targets(&self) -> Vec<String> {
        let mut seen = FxHashSet::default();
        self.images
            .iter()
            .filter_map(|image| image.gpu.clone())
            .filter(|gpu| seen.insert(gpu.clone()))
            .collect()
    }

    /// Without a request: the last machine code, or else the last PTX, preferring a GPU that is known.
    pub fn select(&self, requested: Option<&str>) -> Fallible<Selection> {
        let preference = |image: &&Image| {
            let is_known = image.gpu.as_deref().and_then(Gpu::named).is_some();
            (is_known, image.gpu.is_some(), image.format == Format::MachineCode)
        };
        let preferred = self.images.iter().max_by_key(preference);
        let name = requested.or(preferred.and_then(|image| image.gpu.as_deref()));
        let is_nvidia = match name {
            Some(name) => Processor::named(name).is_nvidia(),
            None => preferred.is_none_or(|image| image.format == Format::Ptx),
        };
        let selection = Selection {
            name: name.map(str::to_owned),
            known: name
                .and_then(Gpu::named)
                .map_or(if is_nvidia { "sm_90" } else { "gfx942" }, |gpu| gpu.name),
            is_requested: requested.is_some(),
        };
        let Some(requested) = requested else { return Ok(selection) };
        let targets = self.targets();
        let message = if selection.unknown_name().is_some() && !targets.iter().any(|gpu| gpu == requested) {
            format!("`{}` is not a known GPU", excerpt(requested))
        } else if !self.images.is_empty() && self.images.iter().all(|image| fit(image, &selection).is_none())
        {
            format!("the input holds no code for {requested}")
        } else {
            return Ok(selection);
        };
        let help = match targets.as_slice() {
            [] => "name a GPU of the vendor that it was built for, or none".to_owned(),
            _ => format!("it holds code for {}", targets.join(", ")),
        };
        Err(Box::new(Diagnostic::error(Code::UnknownTarget, Span::NOWHERE, message).with_help(help)))
    }

    /// Each variable from the image that fits best.
    pub(super) fn choose_variables(&self, selection: &Selection) -> Vec<&Argument> {
        let mut images: Vec<&Image> =
            self.images.iter().filter(|image| fit(image, selection).is_some()).collect();
        images.sort_by_key(|image| std::cmp::Reverse(fit(image, selection)));
        let mut seen = FxHashSet::default();
        let variables = images.into_iter().flat_map(|image| &image.variables);
        variables.filter(|variable| seen.insert(&variable.name)).collect()
    }

    /// Each symbol from the images that fit best. The note counts the kernels that a requested GPU cannot run.
    pub(super) fn choose(&self, selection: &Selection) -> (Vec<Chosen<'_>>, Option<Diagnostic>) {
        // Of code that does not run, machine code is better, since it has offsets, and later code is newer.
        let ranks: Vec<_> = self
            .images
            .iter()
            .enumerate()
            .map(|(index, image)| match fit(image, selection) {
                Some(fit) => Rank::Runs(fit),
                None => Rank::ForAnotherGpu { is_machine_code: image.format == Format::MachineCode, index },
            })
            .collect();
        let ranked = || self.images.iter().zip(ranks.iter().copied());
        let mut best: FxHashMap<&str, Rank> = FxHashMap::default();
        for (image, rank) in ranked() {
            for routine in &image.routines {
                let entry = best.entry(&routine.symbol).or_insert(rank);
                *entry = rank.max(*entry);
            }
        }
        let mut chosen = Vec::new();
        let mut left_out = 0;
        // Two members may each have a local kernel of one name. They are the same only if their sizes are.
        let mut seen: FxHashSet<(&str, Vec<Size>)> = FxHashSet::default();
        for (image, rank) in ranked() {
            for routine in image.routines.iter().filter(|routine| best[routine.symbol.as_str()] == rank) {
                let runs = matches!(rank, Rank::Runs(_));
                if !runs && selection.is_requested {
                    left_out += u64::from(!routine.is_device);
                } else if seen.insert((
                    &routine.symbol,
                    routine.arguments.iter().map(|argument| argument.size).collect(),
                )) {
                    chosen.push(Chosen { image, routine, runs });
                }
            }
        }
        let note = (left_out > 0).then(|| {
            let message = format!("left out: {} with no code for this GPU", plural(left_out, "kernel"));
            Diagnostic::note(Code::UnknownTarget, Span::NOWHERE, message)
                .with_help("name no target to list them all")
        });
        (chosen, note)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    ForAnotherGpu { is_machine_code: bool, index: usize },
    Runs(Fit),
}

fn fit(image: &Image, selection: &Selection) -> Option<Fit> {
    selection.processor().fit(image.gpu.as_deref().map(Processor::named), image.format)
}
