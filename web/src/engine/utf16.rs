//! Core counts bytes, and the editor counts UTF-16 units.

pub struct Utf16Index {
    /// After each character that is not ASCII: its end in bytes, and how many more bytes than units precede that.
    steps: Vec<(u32, u32)>,
}

impl Utf16Index {
    pub fn of(text: &str) -> Self {
        let mut excess = 0;
        let wide = text.char_indices().filter(|(_, c)| !c.is_ascii());
        let step = |(at, c): (usize, char)| {
            excess += (c.len_utf8() - c.len_utf16()) as u32;
            ((at + c.len_utf8()) as u32, excess)
        };
        Self { steps: if text.is_ascii() { Vec::new() } else { wide.map(step).collect() } }
    }

    pub fn range(&self, (start, end): (u32, u32)) -> (u32, u32) {
        let unit = |byte: u32| {
            let passed = self.steps.partition_point(|step| step.0 <= byte);
            byte - passed.checked_sub(1).map_or(0, |last| self.steps[last].1)
        };
        (unit(start), unit(end))
    }
}
