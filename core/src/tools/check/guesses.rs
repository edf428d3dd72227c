//! Headers that were found only by their name, in a folder that the build is not known to search.
//!
//! Most are the right ones. But a build may generate a `config.h`, while a library in the tree has one too.

use crate::base::search::Search;
use crate::read::project::{Project, ends_with_path, shared_folders};
use crate::read::survey::{self, Survey};

#[derive(Clone, PartialEq, Debug)]
pub(super) struct GuessedHeader {
    /// As `#include` writes it.
    pub name: String,
    pub file: String,
}

/// Those of the headers that `from` includes itself. `unit` is the file that is compiled.
pub(super) fn guesses(
    project: &Project<'_>,
    survey: &Survey<'_>,
    unit: &str,
    from: &str,
) -> Vec<GuessedHeader> {
    let Some(index) = survey.index_of(from) else { return Vec::new() };
    let mut found = Vec::new();
    // A name with a folder in it is seldom shared.
    for include in survey[index].outline.includes.iter().filter(|include| !include.name.contains('/')) {
        let search = if include.is_quoted { Search::Quoted { from } } else { Search::Angled { from } };
        if let Some(file) = project.guessed_include(unit, search, include.name)
            && is_unrelated(&file.name, from)
            && is_unrelated(&file.name, unit)
        {
            found.push(GuessedHeader { name: include.name.to_owned(), file: file.name.clone() });
        }
    }
    found
}

/// A build usually searches the folders above a file, and those directly within them, such as `common` and
/// `common/include`. It is two folders further down that a tree keeps other people's code.
fn is_unrelated(header: &str, includer: &str) -> bool {
    let folder = header.rsplit_once('/').map_or("", |(folder, _)| folder);
    let depth = header.matches('/').count().saturating_sub(shared_folders(header, includer));
    let is_for_headers = ends_with_path(folder, "include") || ends_with_path(folder, "inc");
    depth > 1 + usize::from(is_for_headers)
}

impl GuessedHeader {
    /// Whether the header may be where one of these types is from.
    pub fn may_declare<'t>(&self, survey: &Survey<'_>, type_names: impl Iterator<Item = &'t str>) -> bool {
        const BUILT_IN: &str =
            "bool char const double enum float int long short signed struct union unsigned void";
        let Some(header) = survey.index_of(&self.file) else { return false };
        let mut words = type_names.flat_map(survey::words);
        words.any(|word| {
            let is_standard = word.ends_with("_t") && (word.contains("int") || word == "size_t");
            !is_standard
                && BUILT_IN.split(' ').all(|known| known != word)
                && survey.mentioning(word).contains(&header)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::is_unrelated;

    #[test]
    fn a_library_of_the_tree_is_unrelated() {
        for header in ["config.h", "include/config.h", "common/inc/config.h", "src/util/config.h"] {
            assert!(!is_unrelated(header, "src/gpu/k.cu"), "{header}");
        }
        for header in ["third_party/zlib/config.h", "deps/zlib/include/config.h"] {
            assert!(is_unrelated(header, "src/gpu/k.cu"), "{header}");
        }
    }
}
