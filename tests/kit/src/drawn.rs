//! For recordings that keep answers without their inputs, which a test draws again from the seed.

use crate::replay::Trial;

/// Stands where a recording has argscope's flags. The hash shows if a generator has changed since.
pub fn setting(seed: u64, number: usize, input: &str) -> String {
    // FNV-1a, since the standard library's hash may change between releases.
    let hash =
        input.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{seed} {number} {hash:08x}")
}

/// What a trial's case was drawn from.
pub fn seed(trial: &Trial) -> u64 {
    trial
        .setting
        .split(' ')
        .next()
        .and_then(|word| word.parse().ok())
        .expect("a setting starts with its seed")
}

/// The case that a trial is the answer to. `input` gives the text that was hashed.
#[track_caller]
pub fn again<T>(trial: &Trial, draw: impl Fn(u64, usize) -> T, input: impl Fn(&T) -> String) -> T {
    let seed = seed(trial);
    let number = trial.setting.split(' ').nth(1).and_then(|word| word.parse().ok());
    let number = number.expect("a number follows the seed");
    let case = draw(seed, number);
    assert_eq!(
        setting(seed, number, &input(&case)),
        trial.setting,
        "the generator has changed; record again"
    );
    case
}
