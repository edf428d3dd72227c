//! Bytes from the text that people have them in: plain hex, a list, or a debugger's or a dump tool's output.
//!
//! Each line is told apart by its own form. Where a tool's text column follows the data, it is found by its
//! position, since it can hold any printable character.

use super::DumpError;

/// Reads plain hex, a list such as `0x01, 0x02`, or the output of `xxd`, `hexdump -C`, `od -t x1` or gdb's `x`.
///
/// Bare digits are bytes in memory order, and so are those of a whole dump with one `0x` before it. Otherwise a `0x`
/// word is one little-endian number, as wide as it is written.
/// `xxd -e` is told from plain `xxd` by its text column, and refused where that cannot tell them apart.
pub fn parse_dump(text: &str) -> Result<Vec<u8>, DumpError> {
    let text = without_leading_prefix(text.trim_start_matches('\u{feff}'))?;
    if let Some(bytes) = od_bytes(text)? {
        return Ok(bytes);
    }
    let mut lines: Vec<(usize, Line<'_>)> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let follows_hexdump = matches!(lines.last(), Some((_, Line::Hexdump(_))));
        lines.push((index + 1, Line::classify(line, follows_hexdump)));
    }
    let order = xxd_order(lines.iter().map(|(_, line)| line))?;
    let mut bytes = Vec::new();
    for (number, line) in &lines {
        bytes.append(&mut line.bytes(*number, order)?);
    }
    Ok(bytes)
}

/// Takes the `0x` off a dump that has only one, unless that is a number of 1, 2 or 4 bytes.
fn without_leading_prefix(text: &str) -> Result<&str, DumpError> {
    let Some(rest) = without_prefix(text.trim()).filter(|rest| rest.split_whitespace().all(is_hex)) else {
        return Ok(text);
    };
    let is_palindrome = || hex::decode(rest).is_ok_and(|bytes| bytes.iter().eq(bytes.iter().rev()));
    match rest.len() {
        _ if rest.contains(char::is_whitespace) => Ok(rest),
        ..=2 | 4 | 8 => Ok(text),
        16 if !is_palindrome() => Err(DumpError::NumberOrBytes),
        _ => Ok(rest),
    }
}

/// The bytes of `od`'s output, or of plain `hexdump`'s. `None` if the text is neither.
fn od_bytes(text: &str) -> Result<Option<Vec<u8>>, DumpError> {
    let lines: Vec<&str> =
        text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("$ ")).collect();
    let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return Ok(None) };
    let Some((address, data)) = first.split_once(' ') else { return Ok(None) };
    if address.is_empty() {
        // With `-An`, each line starts with one space, and words of 2, 4 or 8 bytes are little-endian.
        let has_words = data.split(' ').all(|word| is_hex(word) && matches!(word.len(), 4 | 6 | 8 | 16));
        let is_od =
            has_words && lines.iter().all(|line| line.starts_with(' ') && line.len() <= " 000000".len() * 8);
        return if is_od { Err(DumpError::OdWords) } else { Ok(None) };
    }
    // An address has 7 octal or decimal digits, or 6 hexadecimal ones. The last line is the length alone.
    let is_address = |word: &str| word.len() == address.len() && matches!(word.len(), 6 | 7) && is_hex(word);
    let has_other_width = words(data).next().is_some_and(|word| word.len() != address.len());
    let ends_in_length = has_other_width && lines.len() > 1 && is_address(last.trim());
    if !is_address(address) || !(ends_in_length || address.bytes().all(|digit| digit == b'0')) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if line.trim() == "*" {
            return Err(DumpError::OdRepeats { line: index + 1 });
        }
        // `-t x1z` adds a column of text. Decimal bytes have more than one space between them.
        let data = line.split("  >").next().unwrap_or(line).trim_end();
        let mut words = data.split(' ');
        if !words.next().is_some_and(is_address) || !words.all(|word| word.len() == 2 && is_hex(word)) {
            return Err(DumpError::OdWords);
        }
        let read = read_words(&data[address.len()..], Order::AsInMemory);
        bytes.append(&mut read.map_err(|bad| bad.on_line(index + 1))?);
    }
    Ok(Some(bytes))
}

enum Line<'a> {
    /// A prompt, or the length that ends `hexdump`'s output.
    NoData,
    /// `*`, for lines that repeat the one above.
    Repeats,
    Plain(&'a str),
    /// The words after gdb's address, which may be decimal.
    Gdb(&'a str),
    Hexdump(&'a str),
    Xxd {
        groups: &'a str,
        text_column: &'a str,
    },
}

/// The order of the bytes within each group of digits.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    AsInMemory,
    LittleEndian,
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl<'a> Line<'a> {
    fn classify(untrimmed: &'a str, follows_hexdump: bool) -> Self {
        let line = untrimmed.trim();
        if ["(gdb)", "(cuda-gdb)", "(rocgdb)", "$ "].iter().any(|prompt| line.starts_with(prompt)) {
            return Self::NoData;
        }
        if line == "*" {
            return Self::Repeats;
        }
        if follows_hexdump && line.len() >= 7 && is_hex(line) {
            return Self::NoData;
        }
        if line.starts_with("0x")
            && let Some((_, words)) = line.split_once(">:").or(line.split_once(':'))
        {
            return Self::Gdb(words);
        }
        let Some((address, rest)) = untrimmed.trim_start().split_once(char::is_whitespace) else {
            return Self::Plain(line);
        };
        if address.strip_suffix(':').is_some_and(|digits| digits.len() >= 4 && is_hex(digits)) {
            return Self::xxd(rest);
        }
        match rest.split_once('|') {
            Some((data, _)) if is_hex(address) => Self::Hexdump(data),
            _ => Self::Plain(line),
        }
    }

    /// The text column has a character for each byte, and two or more spaces before it.
    fn xxd(rest: &'a str) -> Self {
        // `xxd -e` pads a last, short group on its left, so two spaces can also stand within the data.
        for (gap, _) in rest.rmatch_indices("  ") {
            let groups = &rest[..gap];
            let digits = groups.bytes().filter(u8::is_ascii_hexdigit).count();
            let is_data = digits > 0 && groups.split(' ').all(is_hex);
            let column_start = rest.len().saturating_sub(digits / 2);
            if is_data
                && rest
                    .get(gap..column_start)
                    .is_some_and(|blank| blank.len() >= 2 && blank.trim().is_empty())
            {
                return Self::Xxd { groups, text_column: &rest[column_start..] };
            }
        }
        // The column was cut off, or lost the spaces at its end.
        let rest = rest.trim_start();
        match rest.split_once("  ") {
            Some((groups, text_column)) => Self::Xxd { groups, text_column: text_column.trim_start() },
            None => Self::Xxd { groups: rest, text_column: "" },
        }
    }

    fn bytes(&self, line: usize, xxd_order: Order) -> Result<Vec<u8>, DumpError> {
        let read = match self {
            Self::NoData => return Ok(Vec::new()),
            Self::Repeats => return Err(DumpError::Repeats { line }),
            Self::Gdb(data) => match words(data).find(|word| without_prefix(word).is_none()) {
                Some(word) => return Err(DumpError::NotHexadecimal { line, word: word.to_owned() }),
                None => read_words(data, Order::AsInMemory),
            },
            Self::Plain(data) | Self::Hexdump(data) => read_words(data, Order::AsInMemory),
            Self::Xxd { groups, .. } => read_words(groups, xxd_order),
        };
        read.map_err(|bad| bad.on_line(line))
    }
}

/// The one order that all of xxd's text columns allow.
fn xxd_order<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> Result<Order, DumpError> {
    let mut possible = vec![Order::AsInMemory, Order::LittleEndian];
    let mut has_wide_groups = false;
    let mut order_matters = false;
    for line in lines {
        let Line::Xxd { groups, text_column } = line else { continue };
        has_wide_groups |= words(groups).any(|group| group.len() > 4);
        order_matters |= read_words(groups, Order::AsInMemory) != read_words(groups, Order::LittleEndian);
        if !text_column.trim().is_empty() {
            let fits = |order| {
                read_words(groups, order).is_ok_and(|bytes| printable(&bytes).trim() == text_column.trim())
            };
            possible.retain(|&order| fits(order));
        }
    }
    match possible[..] {
        [order] => Ok(order),
        // Plain xxd groups two bytes, and `xxd -e` four.
        _ if has_wide_groups && order_matters => Err(DumpError::UnknownOrder),
        _ => Ok(Order::AsInMemory),
    }
}

/// As xxd's text column shows them.
fn printable(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| if (b' '..=b'~').contains(&byte) { char::from(byte) } else { '.' }).collect()
}

fn words(data: &str) -> impl Iterator<Item = &str> {
    let is_separator = |character: char| character.is_whitespace() || ",[]{}:".contains(character);
    data.split(is_separator).filter(|word| !word.is_empty())
}

fn without_prefix(word: &str) -> Option<&str> {
    word.strip_prefix("0x").or(word.strip_prefix("0X"))
}

/// A word that is not whole bytes in hexadecimal.
#[derive(PartialEq)]
struct BadWord<'a>(&'a str);

impl BadWord<'_> {
    fn on_line(self, line: usize) -> DumpError {
        DumpError::NotBytes { line, word: self.0.to_owned() }
    }
}

/// `bare_order` is for the words without `0x`.
fn read_words(data: &str, bare_order: Order) -> Result<Vec<u8>, BadWord<'_>> {
    let mut bytes = Vec::new();
    for word in words(data) {
        let (digits, order) = match without_prefix(word) {
            Some(digits) => (format!("{digits:0>2}"), Order::LittleEndian),
            None => (word.replace("\\x", ""), bare_order),
        };
        let Ok(mut group) = hex::decode(digits) else {
            return Err(BadWord(word));
        };
        if order == Order::LittleEndian {
            group.reverse();
        }
        bytes.append(&mut group);
    }
    Ok(bytes)
}
