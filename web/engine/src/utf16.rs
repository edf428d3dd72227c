//! Turns core's byte offsets into the editor's, which count UTF-16 units, and back.

pub struct Utf16Index {
    /// One for each character that is not ASCII, in order.
    steps: Vec<Step>,
}

struct Step {
    /// Where the character ends, in bytes.
    end: u32,
    /// How many more bytes than units the text has up to there.
    excess: u32,
}

impl Utf16Index {
    pub fn of(text: &str) -> Self {
        let mut steps = Vec::new();
        if text.is_ascii() {
            return Self { steps };
        }
        let mut excess = 0;
        for (start, character) in text.char_indices().filter(|(_, character)| !character.is_ascii()) {
            excess += (character.len_utf8() - character.len_utf16()) as u32;
            steps.push(Step { end: (start + character.len_utf8()) as u32, excess });
        }
        Self { steps }
    }

    pub fn byte(&self, units: u32) -> usize {
        let passed = self.steps.partition_point(|step| step.end - step.excess <= units);
        (units + self.steps[..passed].last().map_or(0, |step| step.excess)) as usize
    }

    pub fn units(&self, byte: usize) -> u32 {
        let byte = byte as u32;
        let passed = self.steps.partition_point(|step| step.end <= byte);
        byte - self.steps[..passed].last().map_or(0, |step| step.excess)
    }
}
