//! Counts the listings that differ from llc's with no mark. It records nothing: a failure stops the task.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use argscope_testkit::signatures::{self, Signature, Tier, Vendor};

use super::Job;
use super::llc::Llc;

/// At most one everyday signature in so many may be marked, or marking would be a way to pass.
const SIGNATURES_PER_MARK: usize = 100;

pub fn check(job: &mut Job) -> Result<()> {
    let mut unmarked_in_all = 0;
    for release in [22, 23] {
        for gpu in ["sm_90", "sm_100", "gfx942", "gfx1200"] {
            let vendor = if gpu.starts_with("sm_") { Vendor::Nvidia } else { Vendor::Amd };
            let way = Llc::new(gpu, release);
            for tier in Tier::ALL {
                let drawn = signatures::random(job.seed, job.count(500), tier, vendor, release);
                let Tally { marked, unmarked } = tally(job, &way, &drawn)?;
                eprintln!(
                    "{} {tier:?}: of {}, {marked} are marked and {unmarked} differ unmarked",
                    way.setting,
                    drawn.len()
                );
                ensure!(
                    tier != Tier::Everyday || marked * SIGNATURES_PER_MARK <= drawn.len(),
                    "too many are marked"
                );
                unmarked_in_all += unmarked;
            }
        }
    }
    ensure!(unmarked_in_all == 0, "{unmarked_in_all} listings differ from llc's with no mark");
    Ok(())
}

struct Tally {
    marked: usize,
    /// Differences in a listing that has no mark, or in any layout.
    unmarked: usize,
}

fn tally(job: &mut Job, way: &Llc, drawn: &[Signature]) -> Result<Tally> {
    let expected = way.answers(job, drawn)?;
    let declarations: String = drawn.iter().map(|signature| signature.text.as_str()).collect();
    let ours = way.read(&way.argscope(&job.cli()?, "asm", &declarations)?);
    let report: serde_json::Value =
        serde_json::from_str(&way.argscope(&job.cli()?, "json", &declarations)?)?;
    let functions = report["functions"].as_array().into_iter().flatten();
    let marked: BTreeSet<&str> = functions
        .filter(|function| !function["approximate"].is_null())
        .filter_map(|function| function["name"].as_str())
        .collect();

    let mut unmarked = 0;
    for signature in drawn {
        let Some(facts) = expected.get(&signature.name) else { continue };
        let is_excused =
            |key: &str| matches!(key, "sequence" | "halves") && marked.contains(signature.name.as_str());
        let our_fact = |key: &str| ours.get(&signature.name)?.get(key);
        if facts.iter().any(|(key, value)| !is_excused(key) && our_fact(key) != Some(value)) {
            eprint!("  {}", signature.text);
            unmarked += 1;
        }
    }
    Ok(Tally { marked: marked.len(), unmarked })
}
