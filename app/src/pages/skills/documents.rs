//! A skill's documents, on its page.

use domain::catalog::skill_files;
use leptos::prelude::*;
use types::{Page, Result, SkillId, skill_files::ReferenceFile};

use super::files::ImportDialog;
use crate::{query::Query, request::MemberRequest, ui::*};

const ON_A_PAGE: usize = 25;
/// The query parameter that holds the path of the document to show.
const OPENED: &str = "document";
const MOST_BYTES_SHOWN: usize = 200_000;

pub(super) struct Documents {
    slug: String,
    query: Query,
    count: usize,
    found: Page<ReferenceFile>,
    /// With its text.
    opened: Option<(ReferenceFile, String)>,
}

impl Documents {
    pub async fn read(
        MemberRequest { app, member, query, .. }: &MemberRequest,
        id: SkillId,
        slug: &str,
    ) -> Result<Self> {
        let mut files = skill_files::references(app, member, id).await?;
        let opened = match files.iter().find(|file| query.get(OPENED) == Some(&file.path)) {
            Some(file) => Some((file.clone(), skill_files::reference_text(app, member, id, &file.path).await?)),
            None => None,
        };
        let (count, wanted) = (files.len(), query.get("search").unwrap_or_default().to_lowercase());
        files.retain(|file| {
            let searched = format!("{} {}", file.title, file.path).to_lowercase();
            wanted.split_whitespace().all(|word| searched.contains(word))
        });
        files.sort_by_cached_key(|file| file.title.to_lowercase());
        let start = query.number::<usize>("cursor")?.unwrap_or(0).min(files.len());
        let next_cursor = (start + ON_A_PAGE < files.len()).then(|| (start + ON_A_PAGE).to_string());
        let found = Page { items: files.into_iter().skip(start).take(ON_A_PAGE).collect(), next_cursor };
        Ok(Self { slug: slug.into(), query: query.with(OPENED, None), count, found, opened })
    }

    pub fn panel(self) -> AnyView {
        let Self { slug, query, count, found, opened } = self;
        let lead = match count {
            0 if is_for_viewer() => "None yet.".into(),
            0 => {
                "None yet. Drop a folder, a zip or some files on this page, and the agent answers from them too.".into()
            }
            _ => format!(
                "The agent answers from {} as from the body. Importing again replaces what changed and drops what is \
                 gone.",
                words::count(count as i64, "document")
            ),
        };
        let row = |file: ReferenceFile| {
            let address = format!("{}#document", query.with(OPENED, Some(&file.path)));
            let name = view! {
                <div class="subject">
                    <a class="clip" href=address>
                        <bdi>{file.title}</bdi>
                    </a>
                    <span class="clip hint">
                        <bdi>{file.path.clone()}</bdi>
                    </span>
                </div>
            };
            Row::new(file.path, [name.into_any(), words::number(file.characters).into_any()])
        };
        let (columns, empty) = (&["Document", "Characters"], ().into_any());
        let list = (count > 0).then(|| Listing { query: &query, of: "documents", columns, filters: vec![], empty });
        let list = list.map(|list| list.show(found, row));
        let aside = view! { <ImportDialog skill=slug /> }.into_any();
        view! {
            <Panel title="Documents" lead aside>
                {list}
            </Panel>
            {opened.map(|(file, text)| stored_text(file, text))}
        }
        .into_any()
    }
}

fn stored_text(file: ReferenceFile, mut text: String) -> AnyView {
    let cut = if text.len() > MOST_BYTES_SHOWN { " This is its beginning, and an export has all of it." } else { "" };
    text.truncate(text.floor_char_boundary(MOST_BYTES_SHOWN));
    view! {
        <Panel title="Document" lead=format!("The text that is stored for “{}”.{cut}", file.path)>
            <div class="wrapped">
                <Copyable what="text" text=text + "\n" />
            </div>
        </Panel>
    }
    .into_any()
}
