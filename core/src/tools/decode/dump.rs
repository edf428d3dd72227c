//! Bytes from the text that people have them in.

use crate::base::diagnostics::excerpt;

/// Reads plain hex, a list such as `0x01, 0x02`, or the output of `xxd`, `hexdump -C` or gdb's `x`.
///
/// Bare digits are bytes in memory order. A `0x` word is one little-endian number, as wide as it is written.
pub fn parse_dump(text: &str) -> Result<Vec<u8>, String> {
    let is_hexdump = text.lines().any(|line| line.trim_end().ends_with('|'));
    let mut bytes = Vec::new();
    for (number, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let complain = |problem: String| format!("line {}: {problem}", number + 1);
        if line.trim() == "*" {
            return Err(complain(
                "`*` stands for repeated lines; dump again with `hexdump -v` or plain `xxd`".to_owned(),
            ));
        }
        let (data, needs_prefix) = data_of(line.trim(), is_hexdump);
        for word in
            data.split(|c: char| c.is_whitespace() || ",[]{}:".contains(c)).filter(|word| !word.is_empty())
        {
            let prefixed = word.strip_prefix("0x").or(word.strip_prefix("0X"));
            if needs_prefix && prefixed.is_none() {
                return Err(complain(format!("`{}` is not hexadecimal; use gdb's `x/64xb`", excerpt(word))));
            }
            let digits = prefixed.map_or_else(|| word.replace("\\x", ""), |digits| format!("{digits:0>2}"));
            let mut read = hex::decode(&digits)
                .map_err(|_| complain(format!("`{}` is not whole bytes in hexadecimal", excerpt(word))))?;
            if prefixed.is_some() {
                read.reverse();
            }
            bytes.append(&mut read);
        }
    }
    Ok(bytes)
}

/// A line without its address and text columns, and whether it is gdb's, which may be decimal.
fn data_of(line: &str, is_hexdump: bool) -> (&str, bool) {
    if line.starts_with("(gdb)") || line.starts_with("(cuda-gdb)") || line.starts_with("$ ") {
        return ("", false);
    }
    if is_hexdump {
        let without_text = line.split('|').next().unwrap_or_default();
        return (without_text.split_once(char::is_whitespace).map_or("", |(_, data)| data), false);
    }
    match line.split_once(">:").or(line.split_once(':')) {
        Some((address, data)) if address.starts_with("0x") => (data, true),
        // Two spaces set xxd's text column apart.
        Some((address, data)) if address.len() >= 4 => {
            (data.trim_start().split("  ").next().unwrap_or_default(), false)
        }
        _ => (line, false),
    }
}
