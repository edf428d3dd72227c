//! `using namespace`: which of a scope's directives can lead to a name ([namespace.udir]).
//!
//! A text may have thousands of directives in one scope, and each name that it uses is in few namespaces. So a lookup
//! starts from whichever are fewer.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Sema;
use super::scopes::ScopeId;
use crate::base::sort;
use crate::model::source::Doubts;

/// `using namespace`, or what an inline or unnamed namespace implies.
#[derive(Clone, Copy)]
pub(crate) struct Directive {
    pub target: ScopeId,
    pub position: u32,
    pub doubts: Doubts,
}

/// It leaves out the global namespace, which no directive can name.
#[derive(Default)]
pub(super) struct Index<'a> {
    /// The namespaces that declare each name.
    declaring: FxHashMap<&'a str, Vec<ScopeId>>,
    /// The namespaces that have directives of their own.
    nominating: Vec<ScopeId>,
    /// Where among a scope's directives the one for a target is.
    places: FxHashMap<(ScopeId, ScopeId), usize>,
}

impl<'a> Sema<'a> {
    fn can_be_nominated(&self, scope: ScopeId) -> bool {
        scope != ScopeId::GLOBAL && self.is_namespace(scope)
    }

    /// For the first binding of a name in a scope.
    pub(super) fn index_name(&mut self, scope: ScopeId, name: &'a str) {
        if self.can_be_nominated(scope) {
            self.directive_index.declaring.entry(name).or_default().push(scope);
        }
    }

    pub(super) fn has_directive(&self, scope: ScopeId, target: ScopeId) -> bool {
        self.directive_index.places.contains_key(&(scope, target))
    }

    pub(super) fn add_directive(&mut self, scope: ScopeId, directive: Directive) {
        let place = self[scope].directives.len();
        if place == 0 && self.can_be_nominated(scope) {
            self.directive_index.nominating.push(scope);
        }
        self.directive_index.places.insert((scope, directive.target), place);
        self[scope].directives.push(directive);
    }

    /// The directives of `scope` in their order, perhaps without those whose targets have neither `name` nor directives.
    pub(super) fn directives_towards(&self, scope: ScopeId, name: &str) -> Cow<'_, [Directive]> {
        let all = &self[scope].directives[..];
        let Index { declaring, nominating, places } = &self.directive_index;
        if all.len() <= nominating.len() {
            return all.into();
        }
        let declaring = declaring.get(name).map_or(&[][..], Vec::as_slice);
        if all.len() <= nominating.len() + declaring.len() {
            return all.into();
        }
        let targets = declaring.iter().chain(nominating);
        let mut useful: Vec<usize> =
            targets.filter_map(|&target| places.get(&(scope, target)).copied()).collect();
        sort::by_key(&mut useful, |&place| [place as u64]);
        useful.dedup();
        useful.into_iter().map(|place| all[place]).collect()
    }
}
