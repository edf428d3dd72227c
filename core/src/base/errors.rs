//! What the public error enums share.

/// Makes an error of a type whose `Display` is a sentence for the user. Where only that sentence is passed on, as
/// in the page's messages, `?` turns the error into it.
macro_rules! user_error {
    ($name:ident) => {
        impl std::error::Error for $name {}

        impl From<$name> for String {
            fn from(error: $name) -> Self {
                error.to_string()
            }
        }
    };
}
pub(crate) use user_error;
