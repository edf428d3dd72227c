//! Where an `#include` looks for its file.

/// The search that one `#include` asks for. An [`Includes`](crate::Includes) gets it in place of the including
/// file's name: for quotes it is that name, and otherwise a name in a folder that does not exist. So a function
/// that looks beside the name and then in its own folders does what a compiler does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Search<'a> {
    /// `#include "x.h"`: beside the including file, and then in the include folders.
    Quoted {
        /// The including file.
        from: &'a str,
    },
    /// `#include <x.h>`: in the include folders.
    Angled {
        /// The including file.
        from: &'a str,
    },
    /// `#include <math.h>`: as `Angled`, but it is the toolchain's header unless an include folder has one.
    Toolchain,
    /// `#include_next`: in the include folders after the one that holds the including file.
    Next {
        /// The including file.
        from: &'a str,
    },
}

const ANGLED: &str = "<angled>/";
const TOOLCHAIN: &str = "<toolchain>/header";
const NEXT: &str = "<next>/";

impl<'a> Search<'a> {
    /// The search that an [`Includes`](crate::Includes) was asked for, from its first argument.
    pub fn of(includer: &'a str) -> Self {
        if let Some(from) = includer.strip_prefix(ANGLED) {
            Self::Angled { from }
        } else if let Some(from) = includer.strip_prefix(NEXT) {
            Self::Next { from }
        } else if includer == TOOLCHAIN {
            Self::Toolchain
        } else {
            Self::Quoted { from: includer }
        }
    }

    pub(crate) fn to_includer(self) -> String {
        match self {
            Self::Quoted { from } => from.to_owned(),
            Self::Angled { from } => format!("{ANGLED}{from}"),
            Self::Toolchain => TOOLCHAIN.to_owned(),
            Self::Next { from } => format!("{NEXT}{from}"),
        }
    }

    /// The folders that a compiler tries, in order (clang's `HeaderSearch::LookupFile`). Paths use `/`, and are
    /// without `.` and `..` but at their start.
    pub fn folders<'f>(self, name: &str, include_folders: &'f [String]) -> Vec<&'f str>
    where
        'a: 'f,
    {
        let mut folders: Vec<&str> = Vec::new();
        for folder in include_folders {
            let folder = if folder == "." { "" } else { folder.as_str() };
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        match self {
            Self::Quoted { from } => {
                folders.insert(0, from.rsplit_once('/').map_or("", |(folder, _)| folder))
            }
            Self::Angled { .. } | Self::Toolchain => {}
            Self::Next { from } => {
                // Folders can nest, so the one in which it has the name that it asks for comes first.
                let as_namesake = folders.iter().position(|folder| within(folder, from) == Some(name));
                let holder = as_namesake.or(folders.iter().position(|folder| within(folder, from).is_some()));
                folders.drain(..holder.map_or(0, |position| position + 1));
            }
        }
        folders
    }
}

/// The rest of `path`, if it lies in `folder`.
fn within<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    if folder.is_empty() {
        let is_outside = path.starts_with('/') || path.starts_with("../");
        return (!is_outside).then_some(path);
    }
    path.strip_prefix(folder)?.strip_prefix('/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_search_has_its_folders() {
        let given = ["a", "b", "a", "c"].map(str::to_owned);
        let folders = |search: Search<'_>| Search::of(&search.to_includer()).folders("x.h", &given).join(" ");
        assert_eq!(folders(Search::Quoted { from: "src/k.cu" }), "src a b c");
        assert_eq!(folders(Search::Angled { from: "src/k.cu" }), "a b c");
        assert_eq!(folders(Search::Toolchain), "a b c");
        assert_eq!(folders(Search::Next { from: "b/x.h" }), "c");
        assert_eq!(folders(Search::Next { from: "src/x.h" }), "a b c");
    }
}
