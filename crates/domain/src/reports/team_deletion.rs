//! Deleting a team with all that it holds. Its agents and other members go first, each with a warning of its own.

use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, EntityTrait, PaginatorTrait, QueryFilter, QuerySelect, Statement,
    sea_query::Expr,
};
use types::{ConversationId, team::TeamDeletion};

use super::conversations::erase;
use crate::{
    Error, Result,
    people::{Member, accounts, members, sessions, teams},
    store::{
        db::Scrub,
        rows::{agent, audit, connection, conversation, counterparty, membership, partner, skill},
    },
    tasks::Tasks,
};

const OF_TEAM: &str = "team_id = $1";
const OF_AGENTS: &str = "agent_id IN (SELECT id FROM agents WHERE team_id = $1)";
const OF_CALLERS: &str =
    "partner_id IN (SELECT id FROM partners WHERE team_id = $1 UNION SELECT id FROM agents WHERE team_id = $1)";
const OF_CONVERSATIONS: &str = "conversation_id IN (SELECT id FROM conversations WHERE team_id = $1)";
const SERVER_WIDE: [&str; 5] = [
    "signing_key.rotated",
    "signing_key.withdrawn",
    "origin_card.chosen",
    "origin_card.cleared",
    "account.made_operator",
];
/// Each table before those that it refers to. The others follow their foreign keys, or went with their agent.
const ROWS: [(&[&str], &str); 6] = [
    (&["tasks", "erasures"], OF_CONVERSATIONS),
    (&["meters"], OF_CALLERS),
    (&["card_readers", "card_fetches", "card_sources", "card_versions", "links"], OF_AGENTS),
    (&["usage", "conversations", "partners", "agents", "skills", "connections", "counterparties"], OF_TEAM),
    (&["audit", "memberships"], OF_TEAM),
    (&["teams"], "id = $1"),
];

/// What [`delete`] would erase, to be shown before it is done.
pub async fn preview(app: &Tasks, member: &Member) -> Result<TeamDeletion> {
    member.require_admin()?;
    let db = &app.db.read;
    let tasks = member.rows::<conversation::Entity>().select_only();
    let tasks = tasks.expr(sea_orm::ExprTrait::cast_as(conversation::Column::Tasks.sum(), "bigint"));
    Ok(TeamDeletion {
        obstacle: obstacle(db, member).await?,
        skills: member.rows::<skill::Entity>().count(db).await?.cast_signed(),
        partners: member.rows::<partner::Entity>().count(db).await?.cast_signed(),
        connections: member.rows::<connection::Entity>().count(db).await?.cast_signed(),
        counterparties: member.rows::<counterparty::Entity>().count(db).await?.cast_signed(),
        tasks: tasks.into_tuple::<Option<i64>>().one(db).await?.flatten().unwrap_or(0),
    })
}

pub async fn delete(app: &Tasks, member: &Member) -> Result<Scrub> {
    member.require_admin()?;
    require_no_obstacle(member.begin_change(app).await?.db(), member).await?;
    // A few at a time, since other teams' messages wait for the same writer.
    let conversations = member.rows::<conversation::Entity>().select_only().column(conversation::Column::Id);
    for id in conversations.into_tuple::<ConversationId>().all(&app.db.read).await? {
        erase::delete(app, id, Condition::all()).await?;
    }

    let change = member.begin_change(app).await?;
    let (db, team) = (change.db(), member.team());
    require_no_obstacle(db, member).await?;
    sessions::move_off_team(db, member.user(), team).await?;
    keep_server_wide_entries(db, member).await?;
    for (tables, condition) in ROWS {
        for table in tables {
            let sql = format!("DELETE FROM {table} WHERE {condition}");
            db.execute_raw(Statement::from_sql_and_values(db.get_database_backend(), sql, [team.into()])).await?;
        }
    }
    change.commit_without_audit().await?;
    tracing::info!(%team, by = %member.user(), "a team was deleted");
    Ok(app.db.scrub().await?)
}

/// What was done to the whole server from this team stays on record, in another team of the member's.
async fn keep_server_wide_entries(db: &impl ConnectionTrait, member: &Member) -> Result<()> {
    use audit::Column::{Action, TeamId};
    let teams = teams::of_account(db, member.user()).await?;
    let Some(other) = teams.iter().find(|other| other.id != member.team()) else { return Ok(()) };
    let entries = audit::Entity::update_many().filter(TeamId.eq(member.team())).filter(Action.is_in(SERVER_WIDE));
    entries.col_expr(TeamId, Expr::value(other.id)).exec(db).await?;
    Ok(())
}

async fn require_no_obstacle(db: &impl ConnectionTrait, member: &Member) -> Result<()> {
    obstacle(db, member).await?.map_or(Ok(()), |obstacle| Err(Error::conflict(obstacle)))
}

async fn obstacle(db: &impl ConnectionTrait, member: &Member) -> Result<Option<String>> {
    let members = membership::Entity::find().filter(membership::Column::TeamId.eq(member.team())).count(db).await?;
    let agents = member.rows::<agent::Entity>().count(db).await?;
    let account = accounts::read(db, member.user()).await?;
    let is_needed = members::is_operators_last_team(db, &account, member.team()).await?;
    Ok(match teams::of_account(db, member.user()).await?.len() {
        ..=1 => Some("This is your only team, and an account needs one.".into()),
        _ if is_needed => Some("You are the server's operator, and only a viewer in your other teams.".into()),
        _ if members > 1 => Some(format!("Remove the team's other members first. It has {members} in all.")),
        _ if agents > 0 => Some(format!("Delete the team's agents first, archived ones too. It has {agents}.")),
        _ => None,
    })
}
