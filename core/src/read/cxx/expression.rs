//! Integer constant expressions, for `#if` and for declarations alike.

use super::old_token::{Kind, Token};

/// An integer with its C type.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct Int {
    pub value: i128,
    bits: u32,
    is_signed: bool,
}

impl Int {
    /// Converts as a cast does, then promotes.
    pub fn new(value: i128, bits: u32, is_signed: bool) -> Self {
        let spare = 128 - bits.clamp(1, 128);
        let value =
            if is_signed { value << spare >> spare } else { ((value as u128) << spare >> spare) as i128 };
        Self { value, bits: bits.max(32), is_signed: is_signed || bits < 32 }
    }

    /// With the first of `int`, `long` and `unsigned long` that holds it.
    pub fn fitted(value: i128) -> Self {
        Self::new(value, if i32::try_from(value).is_ok() { 32 } else { 64 }, i64::try_from(value).is_ok())
    }

    pub fn size(bytes: u64) -> Self {
        Self::new(bytes.into(), 64, false)
    }

    /// An integer or character literal. `long_bits` is the width of `long`.
    pub fn literal(token: &Token<'_>, long_bits: u32) -> Option<Self> {
        if token.kind == Kind::Character {
            let code = match token.text.split('\'').nth(1)?.as_bytes() {
                [plain] => *plain,
                [b'\\', escape] => {
                    [(b'n', 10), (b't', 9), (b'r', 13), (b'0', 0), (b'\\', 92)]
                        .iter()
                        .find(|own| own.0 == *escape)?
                        .1
                }
                _ => return None,
            };
            return Some(Self::fitted(code.into()));
        }
        let text = token.text.replace('\'', "").to_ascii_lowercase();
        let digits = text.trim_end_matches(['u', 'l', 'z']);
        let (suffix, is_decimal) = (&text[digits.len()..], !digits.starts_with('0'));
        let prefixed = [("0x", 16), ("0b", 2), ("0", 8), ("", 10)]
            .into_iter()
            .find(|(prefix, _)| digits.starts_with(prefix) && digits != *prefix)?;
        let value = i128::from(u64::from_str_radix(&digits[prefixed.0.len()..], prefixed.1).ok()?);
        let least = if suffix.contains("ll") || suffix.contains('z') {
            64
        } else if suffix.contains('l') {
            long_bits
        } else {
            32
        };
        let is_allowed = |&(bits, is_signed): &(u32, bool)| {
            bits >= least
                && if is_signed {
                    !suffix.contains('u')
                } else {
                    suffix.contains('u') || !is_decimal || bits == 64
                }
        };
        let types = [(32, true), (32, false), (64, true), (64, false)].into_iter().filter(is_allowed);
        types.map(|(bits, is_signed)| Self::new(value, bits, is_signed)).find(|int| int.value == value)
    }

    fn apply(self, operator: &str, other: Self) -> Option<Self> {
        let bits = self.bits.max(other.bits);
        let is_signed = [self, other].iter().all(|int| int.is_signed || int.bits < bits);
        let (a, b) =
            (Self::new(self.value, bits, is_signed).value, Self::new(other.value, bits, is_signed).value);
        let truth = |holds: bool| Some(Self::fitted(holds.into()));
        let value = match operator {
            "<<" | ">>" => {
                let count = u32::try_from(other.value).ok().filter(|&count| count < self.bits)?;
                return Some(Self::new(
                    if operator == "<<" { self.value << count } else { self.value >> count },
                    self.bits,
                    self.is_signed,
                ));
            }
            "*" => a.wrapping_mul(b),
            "/" => a.checked_div(b)?,
            "%" => a.checked_rem(b)?,
            "+" => a.wrapping_add(b),
            "-" => a.wrapping_sub(b),
            "&" => a & b,
            "^" => a ^ b,
            "|" => a | b,
            "<" => return truth(a < b),
            ">" => return truth(a > b),
            "<=" => return truth(a <= b),
            ">=" => return truth(a >= b),
            "==" => return truth(a == b),
            _ => return truth(a != b),
        };
        Some(Self::new(value, bits, is_signed))
    }
}

/// The tokens are not an expression that is understood.
pub(super) struct NotUnderstood;

/// `Ok(None)` is an expression that was read to its end, but whose value is not known.
pub(super) type Outcome = Result<Option<Int>, NotUnderstood>;

#[derive(Clone, Copy)]
pub(super) struct Mode {
    /// `>` ends the expression.
    pub in_angles: bool,
    /// The value matters. It does not on the untaken side of `?:`, `&&` or `||`.
    pub is_live: bool,
}

impl Mode {
    pub const PLAIN: Self = Self { in_angles: false, is_live: true };

    fn live_if(self, is_live: bool) -> Self {
        Self { is_live: self.is_live && is_live, ..self }
    }
}

const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// A run of tokens that knows what its operands mean.
pub(super) trait Evaluator<'a>: Sized {
    fn peek(&self, ahead: usize) -> Token<'a>;
    fn advance(&mut self, count: usize);
    /// A literal, a name, or something in parentheses.
    fn operand(&mut self, mode: Mode) -> Outcome;
    /// Runs `inner` one level down, unless that is too deep.
    fn descend(&mut self, inner: impl FnOnce(&mut Self) -> Outcome) -> Outcome;

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0).text == text;
        self.advance(is_next.into());
        is_next
    }

    fn require(&mut self, text: &str) -> Result<(), NotUnderstood> {
        if self.eat(text) { Ok(()) } else { Err(NotUnderstood) }
    }

    fn expression(&mut self, mode: Mode) -> Outcome {
        self.descend(|this| {
            let condition = this.binary(0, mode)?;
            if !this.eat("?") {
                return Ok(condition);
            }
            let holds = condition.map(|int| int.value != 0);
            let first = this.expression(Mode { in_angles: false, ..mode.live_if(holds == Some(true)) })?;
            this.require(":")?;
            let second = this.expression(mode.live_if(holds == Some(false)))?;
            Ok(holds.and_then(|holds| if holds { first } else { second }))
        })
    }

    fn binary(&mut self, lowest: usize, mode: Mode) -> Outcome {
        let mut left = self.unary(mode)?;
        loop {
            let second = self.peek(1);
            let (operator, length) =
                match (self.peek(0).text, if second.follows_space { "" } else { second.text }) {
                    (">", _) if mode.in_angles => return Ok(left),
                    (">", ">") => (">>", 2),
                    (">", "=") => (">=", 2),
                    (other, _) => (other, 1),
                };
            let Some(level) =
                LEVELS.iter().position(|level| level.contains(&operator)).filter(|&level| level >= lowest)
            else {
                return Ok(left);
            };
            self.advance(length);
            // `||` is settled by a true operand, and `&&` by a false one.
            let settles = |operand: Option<Int>| {
                level < 2 && operand.is_some_and(|int| (int.value != 0) == (level == 0))
            };
            let right = self.binary(level + 1, mode.live_if(!settles(left)))?;
            left = match level {
                0 | 1 if settles(left) || settles(right) => Some(Int::fitted((level == 0).into())),
                0 | 1 => left.and(right).map(|_| Int::fitted((level == 1).into())),
                _ => left.zip(right).and_then(|(left, right)| left.apply(operator, right)),
            };
        }
    }

    fn unary(&mut self, mode: Mode) -> Outcome {
        let operator = self.peek(0).text;
        if !matches!(operator, "-" | "+" | "~" | "!") {
            return self.operand(mode);
        }
        self.advance(1);
        Ok(self.descend(|this| this.unary(mode))?.map(|int| match operator {
            "-" => Int::new(int.value.wrapping_neg(), int.bits, int.is_signed),
            "~" => Int::new(!int.value, int.bits, int.is_signed),
            "!" => Int::fitted((int.value == 0).into()),
            _ => int,
        }))
    }
}
