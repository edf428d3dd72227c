//! Why a folder's settings cannot be used.

use std::fmt;

use crate::base::errors::user_error;

#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum SettingsError {
    /// The TOML parser's message, which draws the place.
    Toml(String),
    /// A `[[build]]` has no name, or another's.
    BuildName,
    /// Why a pattern to exclude is not valid.
    Pattern(String),
    /// The JSON parser's message on a compilation database.
    Database(String),
}

user_error!(SettingsError);

impl fmt::Display for SettingsError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Toml(message) | Self::Pattern(message) | Self::Database(message) => message,
            Self::BuildName => "each [[build]] needs a `name` of its own",
        })
    }
}
