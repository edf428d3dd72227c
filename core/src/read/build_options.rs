//! The macros in the options that a host gives its run-time compiler: NVRTC, hipRTC or `clBuildProgram`.

use crate::model::launch::{Build, HOLE};

/// What these options define. [`HOLE`] stands for text that is not known: a value may hold one, and anywhere else it
/// may be further options.
pub(crate) fn read<'a>(options: impl Iterator<Item = &'a str>) -> Build {
    let mut build = Build { is_seen: true, is_closed: true, ..Build::default() };
    let mut options = options.map(str::trim);
    while let Some(option) = options.next() {
        // Unknown text before an option may end in a space.
        build.is_closed &= !option.starts_with(HOLE);
        let option = option.trim_start_matches(HOLE);
        let mut operand = |short: &str, long: &str| match option {
            _ if option == short || option == long => Some(options.next().unwrap_or(HOLE)),
            _ => option.strip_prefix(long).or_else(|| option.strip_prefix(short)),
        };
        if let Some(definition) = operand("-D", "--define-macro") {
            let definition = definition.trim_start_matches([' ', '=']);
            match has_known_name(definition) {
                true => build.defines.push(definition.to_owned()),
                false => build.is_closed = false,
            }
        } else if let Some(standard) = operand("-std", "--std").or_else(|| option.strip_prefix("-cl-std")) {
            build.standard = Some(standard.trim_start_matches([' ', '=']).to_owned());
        } else if operand("-I", "--include-path").is_none() {
            build.is_closed &= !option.ends_with(HOLE) || option.contains('=');
        }
    }
    build
}

/// Each as `NAME` or `NAME=VALUE`. In `options`, [`HOLE`] stands for text that is not known. A value may hold one,
/// and a macro whose name does is left out.
pub(crate) fn defines(options: &str) -> Vec<String> {
    let mut defines = Vec::new();
    let mut words = options.split_whitespace();
    while let Some(word) = words.next() {
        // Unknown text before an option may end in a space.
        let word = word.trim_start_matches(HOLE);
        let definition = match word {
            "-D" | "--define-macro" => words.next(),
            _ => word.strip_prefix("-D").or_else(|| word.strip_prefix("--define-macro=")),
        };
        defines.extend(definition.filter(|definition| has_known_name(definition)).map(str::to_owned));
    }
    defines
}

fn has_known_name(definition: &str) -> bool {
    let name = definition.split(['=', '(']).next().unwrap_or_default();
    let is_name_part = |character: char| character.is_ascii_alphanumeric() || character == '_';
    !name.is_empty() && name.chars().all(is_name_part) && !name.contains(HOLE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_is_read() {
        let options = "-O3 -DA -D B=2 --define-macro=C=float --define-macro D -DF(x)=x -I. -D";
        assert_eq!(defines(options), ["A", "B=2", "C=float", "D", "F(x)=x"]);
    }

    #[test]
    fn a_value_may_be_unknown_but_not_a_name() {
        let options = format!("{HOLE}-DA={HOLE} -D{HOLE}=1 -DUSE_{HOLE} -D {HOLE} -D {HOLE}_X -D%s");
        assert_eq!(defines(&options), [format!("A={HOLE}")]);
    }
}
