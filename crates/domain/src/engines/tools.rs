//! All that an engine can reach during a turn.

use std::sync::Arc;

use search::Library;

use crate::catalog::notes::Notebook;

pub(super) const SEARCH_SKILLS: &str = "search_skills";

pub struct Tools(Scope);

enum Scope {
    /// Text in memory and nothing else: there is no database behind it, and so no notes.
    Partner(Arc<Library>),
    Member(Arc<Library>, Box<Notebook>),
}

impl Tools {
    pub fn for_partner(library: Arc<Library>) -> Self {
        Self(Scope::Partner(library))
    }

    pub fn for_member(library: Arc<Library>, notebook: Notebook) -> Self {
        Self(Scope::Member(library, Box::new(notebook)))
    }

    pub fn library(&self) -> &Library {
        let (Scope::Partner(library) | Scope::Member(library, _)) = &self.0;
        library
    }

    pub fn notebook(&self) -> Option<&Notebook> {
        match &self.0 {
            Scope::Partner(_) => None,
            Scope::Member(_, notebook) => Some(notebook),
        }
    }
}
