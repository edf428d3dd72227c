//! What every fuzz target does with a text.

use argscope_core::compare::{Input, compare};
use argscope_core::pack::{HostLanguage, pack};
use argscope_core::{Choice, Host, Language, Release, Request, analyze, decode, query};

/// Analyses the text and runs every consumer. Its length picks the toolchain, so any file is a valid seed.
pub fn exercise(text: &str, languages: &[Language]) {
    let (mut request, pick) = (Request::new(text), text.len());
    request.options.lang = Some(languages[pick % languages.len()]);
    request.options.target = [None, Some("gfx900"), None, Some("sm_70"), None][pick % 5].map(str::to_owned);
    request.options.host = Host::ALL[pick / 7 % Host::ALL.len()];
    request.options.llvm = Release::ALL[pick / 21 % Release::ALL.len()];
    let report = analyze(&request);
    for function in report.functions.iter().chain(&report.records).take(2) {
        query::diagram(&report, function, Default::default());
        query::listings(&report, function);
        decode::decode(function, &text.as_bytes()[..pick.min(64)]);
        _ = pack(&report, [function], HostLanguage::ALL[pick % HostLanguage::ALL.len()]);
    }
    compare(Input::new("", &report, None), Input::new("", &report, None));
}
