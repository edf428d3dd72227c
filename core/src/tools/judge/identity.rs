//! A function's name taken apart, so that a source, a binary and a host's string can be compared with each other.

use crate::read;
use crate::report::Function;

/// Of `void ns::scale<int64_t>(long*, int)`.
#[derive(Clone, Debug)]
pub(crate) struct Identity {
    /// `scale`
    pub plain: String,
    /// `ns::scale`
    pub qualified: String,
    /// `<long>`, or empty.
    pub template_arguments: String,
    /// `(long*,int)`, or empty if not known.
    pub parameters: String,
}

impl Identity {
    pub fn of(function: &Function) -> Self {
        let mut identity = Self::parse(function.demangled.as_deref().unwrap_or(&function.name));
        if identity.parameters.is_empty() {
            let types: Vec<_> = function.params.iter().map(|param| param.type_name.as_str()).collect();
            identity.parameters = canonical(&format!("({})", types.join(",")));
        }
        identity
    }

    /// Of a symbol, mangled or not, or of a C++ name.
    pub fn of_name(name: &str) -> Self {
        Self::parse(read::demangle(name).as_deref().unwrap_or(name))
    }

    fn parse(full: &str) -> Self {
        let full = full.trim().trim_start_matches("void ").replace("(anonymous namespace)::", "");
        let mut depth = 0_usize;
        let mut plain_start = 0;
        let mut arguments_start = None;
        let mut name_end = full.len();
        for (index, character) in full.char_indices() {
            match character {
                '<' => {
                    arguments_start = arguments_start.or(Some(index));
                    depth += 1;
                }
                '>' => depth = depth.saturating_sub(1),
                ':' if depth == 0 => {
                    plain_start = index + 1;
                    arguments_start = None;
                }
                '(' if depth == 0 => {
                    name_end = index;
                    break;
                }
                _ => {}
            }
        }
        let arguments_start = arguments_start.unwrap_or(name_end);
        Self {
            plain: full[plain_start..arguments_start].trim().to_owned(),
            qualified: canonical(full[..arguments_start].trim_start_matches("::")),
            template_arguments: canonical(&full[arguments_start..name_end]),
            parameters: canonical(&full[name_end..]),
        }
    }
}

/// Spells types as a demangler does on a Linux host, without spaces, `const` or the suffixes of numbers.
fn canonical(text: &str) -> String {
    let is_word_part = |character: char| character.is_alphanumeric() || character == '_';
    let mut spelled = String::new();
    let mut rest = text;
    let mut previous = "";
    while let Some(first) = rest.chars().next() {
        let length = if is_word_part(first) {
            rest.find(|character| !is_word_part(character)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        // A demangler writes a constant with its type, as in `(char)98`, where a source need not.
        if let Some((cast, value)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'))
            && matches!(previous, "<" | ",")
            && !cast.contains('(')
            && value.starts_with(|first: char| first.is_ascii_digit() || first == '-')
        {
            rest = value;
            continue;
        }
        let (token, after) = rest.split_at(length);
        rest = after;
        spelled += match token {
            " " => continue,
            "const" | "struct" | "__restrict__" | "__restrict" | "restrict" => "",
            "int" if matches!(previous, "unsigned" | "long" | "short") => "",
            "int8_t" => "signedchar",
            "uint8_t" => "unsignedchar",
            "int16_t" => "short",
            "uint16_t" => "unsignedshort",
            "int32_t" => "int",
            "uint32_t" | "uint" => "unsigned",
            "int64_t" | "ptrdiff_t" | "intptr_t" => "long",
            "uint64_t" | "size_t" | "uintptr_t" => "unsignedlong",
            "true" => "1",
            "false" => "0",
            "half" => "__half",
            _ if first.is_ascii_digit() => token.trim_end_matches(['u', 'U', 'l', 'L']),
            _ => token,
        };
        previous = token;
    }
    spelled
}

#[cfg(test)]
mod tests {
    use super::Identity;

    fn parts(name: &str) -> [String; 4] {
        let identity = Identity::of_name(name);
        [identity.plain, identity.qualified, identity.template_arguments, identity.parameters]
    }

    #[test]
    fn a_symbol_and_its_source_have_one_identity() {
        assert_eq!(parts("_ZN2ns5scaleIlEEvPT_j"), ["scale", "ns::scale", "<long>", "(long*,unsigned)"]);
        assert_eq!(parts("ns::scale<int64_t>(const int64_t *, uint32_t)"), parts("_ZN2ns5scaleIlEEvPT_j"));
    }

    #[test]
    fn scopes_within_arguments_are_not_the_name() {
        assert_eq!(parts("a<int>::k<b::c, 4u>"), ["k", "a<int>::k", "<b::c,4>", ""]);
    }
}
