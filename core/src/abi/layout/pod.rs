//! Whether a class is a POD in C++03's sense. If it is not, a derived class may reuse its tail padding
//! (Itanium C++ ABI, 2.2.1).
//!
//! The ABI is older than `= default`, moves and `[[no_unique_address]]`, and each compiler extends it in its own way.
//! Clang's rule is where `CXXRecordDecl::addedMember` and `setBases` clear `PlainOldData`. The others are measured:
//! the `pod` recording holds all but nvcc 13's, which is 13.5's. Up to 13.2 it has the rule of 12.

use super::Dialect;
use crate::base::options::{Standard, Toolkit};
use crate::model::source::{Declared, Field, Record};

/// By its own body. Its members and its virtual functions are the caller's to add.
pub(super) fn declares_non_pod(record: &Record, dialect: &Dialect) -> bool {
    is_non_pod_everywhere(record)
        || match dialect.target.toolkit {
            _ if !dialect.is_gcc() => false,
            _ if !dialect.is_nvcc_device() => is_non_pod_for_gcc(record, dialect),
            Toolkit::Cuda12 => is_non_pod_for_nvcc_12(record, dialect),
            Toolkit::Cuda13 => is_non_pod_for_nvcc_13(record, dialect),
        }
}

/// Whether only the condition of an `explicit(..)` could tell.
pub(super) fn is_undecided(record: &Record, dialect: &Dialect) -> bool {
    record.special.may_have_explicit_constructor && dialect.is_gcc() && !declares_non_pod(record, dialect)
}

fn constructors(record: &Record) -> [Declared; 3] {
    [record.special.constructor, record.special.copy_constructor, record.special.move_constructor]
}

fn declares_constructor(record: &Record) -> bool {
    constructors(record) != [Declared::No; 3]
}

/// From then on, a class that declares any constructor is no aggregate.
fn is_since_cxx20(dialect: &Dialect) -> bool {
    matches!(dialect.standard, Standard::Cxx20 | Standard::Cxx23)
}

fn has_overlapping_member(record: &Record) -> bool {
    record.fields.iter().any(|field| field.no_unique_address)
}

fn is_non_pod_everywhere(record: &Record) -> bool {
    let is_hidden = |field: &Field| field.non_public && !field.is_unnamed_bit_field();
    !record.bases.is_empty()
        || constructors(record).contains(&Declared::Provided)
        || record.special.copy_assignment == Declared::Provided
        || record.special.destructor == Declared::Provided
        || record.fields.iter().any(|field| field.has_initializer || is_hidden(field))
}

fn is_non_pod_for_gcc(record: &Record, dialect: &Dialect) -> bool {
    record.special.has_explicit_constructor
        || (declares_constructor(record) && is_since_cxx20(dialect))
        || has_overlapping_member(record)
        || record.fields.iter().any(|field| field.non_public)
}

fn is_non_pod_for_nvcc_12(record: &Record, dialect: &Dialect) -> bool {
    let special = record.special;
    special.has_explicit_constructor
        || special.move_assignment == Declared::Provided
        || (declares_constructor(record) && (is_since_cxx20(dialect) || !special.has_default_constructor))
}

fn is_non_pod_for_nvcc_13(record: &Record, dialect: &Dialect) -> bool {
    record.special.has_explicit_constructor
        || record.special.move_assignment == Declared::Provided
        || (constructors(record).contains(&Declared::Deleted) && is_since_cxx20(dialect))
        || has_overlapping_member(record)
}
