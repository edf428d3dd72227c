//! The two builds of the engine.
//!
//! The lean one comes with the page. It draws one side's C-family text, and asks for the full one for all else.
//! Both run the same code or none, so they cannot disagree.

/// The lean build cannot answer.
pub struct NeedsFullBuild;

/// Always fails in the lean build, so the linker drops whatever only follows a call of this.
#[inline(always)]
pub fn require_full() -> Result<(), NeedsFullBuild> {
    if cfg!(feature = "full") { Ok(()) } else { Err(NeedsFullBuild) }
}
