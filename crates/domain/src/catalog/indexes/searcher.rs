use std::sync::Arc;

use search::{Library, Matches, WordSearch};
use tokio::sync::Semaphore;

use super::in_memory::index_of;
use crate::{
    Error, Result,
    base::off_the_runtime,
    catalog::{
        Catalog,
        search_model::{SearchModel, cores},
        skills::SkillHead,
    },
};

/// In a larger library even a search by words is too long for an async thread.
const MOST_PASSAGES_INLINE: usize = 20_000;

/// Searches one agent's skills. It holds text and the search model, and has no way to the database.
pub(crate) struct Searcher {
    pub library: Library,
    model: Arc<SearchModel>,
    searches: Arc<Semaphore>,
    /// Taken first, so that one agent's questions do not fill the queue that all agents share.
    own_searches: Semaphore,
}

impl Searcher {
    pub async fn over(app: &Catalog, skills: &[SkillHead]) -> Result<Arc<Self>> {
        let mut indexes = Vec::with_capacity(skills.len());
        for skill in skills {
            indexes.extend(index_of(app, skill.id, skill.revision).await?);
        }
        let (model, searches) = (app.search_model.clone(), app.indexes.searches.clone());
        Ok(Arc::new(Self { library: Library::new(indexes), model, searches, own_searches: Semaphore::new(cores()) }))
    }

    /// Uses the model only if there is one and the words leave a doubt.
    pub async fn search(self: &Arc<Self>, question: &str, limit: usize) -> Result<Matches> {
        let is_inline = self.library.passages() <= MOST_PASSAGES_INLINE;
        let mut begun = is_inline.then(|| self.library.begin_search(question, limit));
        if let Some(begun) = begun.take_if(|begun| begun.matches.is_settled || self.model.usable().is_none()) {
            return self.library.finish_search(None, question, begun).map_err(Error::internal);
        }
        // Boxed, so that it takes no room in the future of a turn that words settle.
        Box::pin(self.clone().search_on_thread(question.into(), limit, begun)).await
    }

    async fn search_on_thread(
        self: Arc<Self>,
        question: String,
        limit: usize,
        begun: Option<WordSearch>,
    ) -> Result<Matches> {
        let _own = self.own_searches.acquire().await.map_err(Error::internal)?;
        let (permit, searcher) = (self.searches.clone().acquire_owned().await.map_err(Error::internal)?, self.clone());
        let search = move || {
            let model = searcher.model.usable().and_then(|model| model.load());
            let begun = begun.unwrap_or_else(|| searcher.library.begin_search(&question, limit));
            let matches = searcher.library.finish_search(model, &question, begun);
            drop(permit);
            matches.map_err(Error::internal)
        };
        off_the_runtime(search).await
    }
}
