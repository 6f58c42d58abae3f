use domain::catalog::notes;
use leptos::{prelude::*, server_fn::ServerFn};
use types::{
    AgentId, NoteId, Result,
    notes::{Note, NoteText},
};

use super::{read, tab};
use crate::{action::*, page_update::PageUpdate, request::MemberRequest, screen::Screen, ui::*};

pub async fn page(request: MemberRequest, id: AgentId) -> Result<Screen> {
    let agent = read(&request, id).await?;
    let MemberRequest { app, member, team, query, .. } = request;
    let found = notes::list(&app, &member, id, &query.page()).await?;
    Ok(tab(team, &agent, "Notes", move || {
        let add = view! {
            <FormDialog button="New note" title="New note" action=CreateNote::PATH submit="Add note">
                <Hidden name="id" value=id />
                <TextArea label="Note" name="text" rows=5 />
            </FormDialog>
        };
        let empty = view! {
            <Empty
                glyph=Glyph::Note
                title="No notes yet"
                text="Write one, or ask an agent with a model to remember something in Chat."
            />
        };
        let columns = &["Note", "Written by", "Changed", ""];
        let listing = Listing { query: &query, of: "notes", columns, filters: vec![], empty: empty.into_any() };
        let list = listing.show(found, |note| row(id, note));
        view! {
            <Panel
                title="Notes"
                aside=add.into_any()
                lead="What the agent keeps in mind in your team's own chats. A partner's turn neither reads nor \
                writes them."
            >
                {list}
            </Panel>
        }
    }))
}

fn row(agent: AgentId, note: Note) -> Row {
    let (id, text) = (note.id, note.text.clone());
    let buttons = view! {
        <div class="row">
            <FormDialog button="Edit" look=Look::Plain title="Edit note" action=UpdateNote::PATH submit="Save note">
                <Hidden name="id" value=agent />
                <Hidden name="note" value=id />
                <TextArea label="Note" name="text" value=text rows=5 />
            </FormDialog>
            <Confirm button="Delete" title="Delete this note?" action=DeleteNote::PATH submit="Delete note">
                <Hidden name="id" value=agent />
                <Hidden name="note" value=id />
                <p>"The agent forgets it from its next turn. This cannot be undone."</p>
            </Confirm>
        </div>
    };
    let author = soft(if note.by_agent { "The agent" } else { "A member" });
    Row::new(
        id,
        [view! { <p class="words">{note.text}</p> }.into_any(), author, when(note.updated_at), buttons.into_any()],
    )
}

#[server(prefix = "", endpoint = "notes/create")]
async fn create_note(id: AgentId, text: String) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    notes::create(&app, &member, id, NoteText { text }).await?;
    Ok(PageUpdate::toast("Note added"))
}

#[server(prefix = "", endpoint = "notes/update")]
async fn update_note(id: AgentId, note: NoteId, text: String) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    notes::update(&app, &member, id, note, NoteText { text }).await?;
    Ok(PageUpdate::toast("Note saved"))
}

#[server(prefix = "", endpoint = "notes/delete")]
async fn delete_note(id: AgentId, note: NoteId) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    notes::delete(&app, &member, id, note).await?;
    Ok(PageUpdate::toast("Note deleted"))
}
