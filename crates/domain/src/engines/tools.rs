//! All that an engine can reach during a turn.

use std::sync::Arc;

use super::Library;
use crate::notes::Notebook;

pub(super) const SEARCH_SKILLS: &str = "search_skills";

pub struct Tools(Reach);

enum Reach {
    /// Text in memory and nothing else: there is no database behind it, and so no notes.
    Partner(Arc<Library>),
    Member(Arc<Library>, Box<Notebook>),
}

impl Tools {
    pub fn for_partner(library: Arc<Library>) -> Self {
        Self(Reach::Partner(library))
    }

    pub fn for_member(library: Arc<Library>, notebook: Notebook) -> Self {
        Self(Reach::Member(library, Box::new(notebook)))
    }

    pub fn library(&self) -> &Library {
        let (Reach::Partner(library) | Reach::Member(library, _)) = &self.0;
        library
    }

    pub fn notebook(&self) -> Option<&Notebook> {
        match &self.0 {
            Reach::Partner(_) => None,
            Reach::Member(_, notebook) => Some(notebook),
        }
    }
}
