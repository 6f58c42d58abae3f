//! What a partner reads of its own: agents, cards and tasks. Each is a read, and shows no more than the door would.

use std::{cmp::Reverse, collections::HashMap};

use sea_orm::{ColumnTrait, QueryFilter, QueryOrder, QuerySelect};
use types::{
    Page,
    chat::ChatTurn,
    partner_page::{OwnAgent, OwnCard, OwnTask},
    tasks::ConversationKind,
};

use super::{ConversationKey, TaskRecord, Tasks, read, scan};
use crate::{
    Claim, Result,
    engines::Usage,
    publishing::{
        access::{Caller, KeyHolder, Partner},
        partners::own_agents,
    },
    store::{
        rows::{conversation, task},
        scoped::Scoped,
    },
};

const RECENT_TASKS: usize = 25;
const TASKS_OF_THREAD: usize = 30;
const SHOWN_CHARACTERS: usize = 200;

pub async fn agents(app: &Tasks, holder: &KeyHolder, cursor: Option<&str>) -> Result<Page<OwnAgent>> {
    admit_read(app, holder)?;
    own_agents::list(app, holder, cursor).await
}

pub async fn card(app: &Tasks, partner: &Partner, claim: &Claim) -> Result<OwnCard> {
    read::admit(app, &partner.into())?;
    own_agents::card(app, partner, claim).await
}

/// The latest at all the agents that answer the partner. A list of very large tasks is cut short.
pub async fn recent(app: &Tasks, holder: &KeyHolder, claim: &Claim) -> Result<Vec<OwnTask>> {
    use conversation::Column::{CallerId, Kind, LastActiveAt};
    admit_read(app, holder)?;
    let (db, partner) = (&app.db.read, &holder.known.row);
    let own = conversation::Entity::owned_by(partner.team_id).filter(CallerId.eq(partner.id.0));
    let latest = own.filter(Kind.eq(ConversationKind::Partner)).order_by_desc(LastActiveAt).limit(RECENT_TASKS as u64);
    let (mut heads, mut agents) = (Vec::new(), HashMap::new());
    for conversation in latest.all(db).await? {
        let Some(snapshot) = own_agents::answering(app, holder, conversation.agent_id).await? else { continue };
        let tasks = scan::latest_first(task::Entity::owned_by(conversation.id), None);
        heads.extend(scan::heads(db, tasks, None, RECENT_TASKS).await?.0);
        agents.insert(conversation.id, snapshot);
    }
    heads.sort_unstable_by_key(|head| Reverse((head.updated_at, head.id)));
    let mut room = scan::STEP_BYTES;
    heads.retain(|head| {
        let has_room = room > 0;
        room -= head.text_bytes;
        has_room
    });
    heads.truncate(RECENT_TASKS);

    let records = scan::records_with_room(app, &heads, async |bytes| claim.add(bytes).await).await?;
    let summary = |record: TaskRecord| {
        let agent = &agents.get(&record.conversation)?.agent;
        Some(OwnTask {
            id: record.id,
            agent: agent.id,
            agent_name: agent.name.clone(),
            asked: record.asked().chars().take(SHOWN_CHARACTERS).collect(),
            thread: record.context_id,
            state: record.state,
            updated_at: record.updated_at,
        })
    };
    Ok(records.into_iter().filter_map(summary).collect())
}

/// The thread's latest tasks, oldest first.
pub async fn thread(app: &Tasks, partner: &Partner, claim: &Claim, thread: &str) -> Result<Vec<ChatTurn>> {
    let caller = Caller::from(partner);
    read::admit(app, &caller)?;
    let tasks = task::Entity::owned_by(ConversationKey::of(&caller).id).filter(scan::in_thread(thread)?);
    let (heads, _) = scan::heads(&app.db.read, tasks.order_by_desc(task::Column::Id), None, TASKS_OF_THREAD).await?;
    let stored = scan::records_with_room(app, &heads, async |bytes| claim.add(bytes).await).await?;
    let mut turns = Vec::with_capacity(stored.len());
    for record in stored.into_iter().rev() {
        let running = read::running_here(app, &record).map_or(0, |live| live.progress().answer_text_bytes());
        claim.add(running).await?;
        turns.push(for_partner(read::current(app, record)));
    }
    Ok(turns)
}

/// Draws on the partner's allowance of reads.
pub(crate) fn admit_read(app: &Tasks, holder: &KeyHolder) -> Result<()> {
    Ok(app.meters.of(holder.known.row.id.0).admit_read(&holder.known.limits())?)
}

/// Remarks are left out even while visibility is open, since it may have been closed during the turn.
fn for_partner(record: TaskRecord) -> ChatTurn {
    let record =
        TaskRecord { remarks: Vec::new(), cause: None, usage: Usage::default(), model_details: None, ..record };
    ChatTurn { task: record.id, asked: record.asked(), view: record.into_view() }
}
