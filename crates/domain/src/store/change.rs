//! The one way to change settings.
//!
//! ```text
//! let change = member.begin_change(app).await?;
//! let agent = member.find(change.db(), id).await?;
//! …write through change.db()…
//! change.commit(AuditEntry::new("agent.updated", agent.id.0, &agent.name)).await
//! ```
//!
//! The audit entry and the rise of the generation counter commit with the change or not at all. The counter's row is
//! locked first, so changes run one at a time and what a change reads stays true until it commits. Dropping a change
//! undoes it. Keep slow work (hashing a password, calling out) outside of one.
//!
//! An entry's subject must be the row that changed (agent, skill, account, connection …), or else the team: the card
//! history finds the cards to look at from it.

use parking_lot::Mutex;
use sea_orm::{
    ActiveModelTrait, EntityTrait, IntoActiveModel,
    sea_query::{Expr, ExprTrait},
};
use types::{AuditId, TeamId, Timestamp, UserId, audit::Via};
use uuid::Uuid;

use crate::{
    Result,
    store::{
        db::{ChangeHook, Db, Transaction, counter},
        generations::note_touched,
        precondition::Precondition,
        rows::{audit, installation, partner},
    },
};

/// Who is changing things, and in which team's audit that is written.
#[derive(Clone, Debug)]
pub(crate) struct Actor {
    pub team: TeamId,
    pub user: Option<UserId>,
    pub name: String,
    pub via: Via,
}

impl Actor {
    /// Someone who becomes a member by this very change.
    pub(crate) fn in_cabinet(team: TeamId, user: UserId, email: &str) -> Self {
        Self { team, user: Some(user), name: email.into(), via: Via::Cabinet }
    }

    /// A partner at its own page.
    pub fn partner(partner: &partner::Model) -> Self {
        Self { team: partner.team_id, user: None, name: partner.name.clone(), via: Via::Partner }
    }

    /// Someone at the server's command line, or a background job.
    pub fn without_account(team: TeamId, via: Via) -> Self {
        let name = if via == Via::Cli { "command line" } else { "Doorplate" };
        Self { team, user: None, name: name.into(), via }
    }
}

/// What was done to which thing. It must hold no secret.
pub(crate) struct AuditEntry {
    action: &'static str,
    subject_id: Uuid,
    subject: String,
    detail: String,
}

impl AuditEntry {
    /// `action` reads `thing.verb`, such as `link.revoked`.
    pub fn new(action: &'static str, subject_id: Uuid, subject: &str) -> Self {
        Self { action, subject_id, subject: subject.into(), detail: String::new() }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// For an event that changes no setting. It is in no generation, so it moves no version and no cache reloads.
    pub async fn record_without_change(self, db: &Transaction, actor: &Actor) -> Result<()> {
        self.row(actor, actor.team, 0).into_active_model().insert(db).await?;
        Ok(())
    }

    fn row(self, actor: &Actor, team: TeamId, generation: i64) -> audit::Model {
        audit::Model {
            id: AuditId::generate(),
            team_id: team,
            at: Timestamp::now(),
            actor_id: actor.user,
            actor: actor.name.clone(),
            via: actor.via,
            action: self.action.into(),
            subject_id: self.subject_id,
            subject: self.subject,
            detail: self.detail,
            generation,
        }
    }
}

pub(crate) struct Change {
    transaction: Transaction,
    hook: ChangeHook,
    actor: Actor,
    generation: i64,
    precondition: Precondition,
    entries: Mutex<Vec<audit::Model>>,
}

/// A transaction that has raised the counter and holds its lock. Used alone by a server at its start, which has no audit.
/// Committing it makes every replica forget all that it has cached.
pub(crate) async fn next_generation(db: &Db) -> Result<Transaction> {
    let transaction = db.begin_write().await?;
    let counter = installation::Column::Generation;
    installation::Entity::update_many().col_expr(counter, Expr::col(counter).add(1)).exec(&transaction).await?;
    Ok(transaction)
}

impl Change {
    /// It checks no permission. A member begins a change with `Member::begin_change`.
    pub async fn begin_as(db: &Db, actor: Actor) -> Result<Self> {
        let transaction = next_generation(db).await?;
        let generation = counter::read_in(&transaction).await?;
        let (precondition, entries) = Default::default();
        Ok(Self { transaction, hook: db.change_hook, actor, generation, precondition, entries })
    }

    pub async fn provided(self, precondition: Precondition) -> Result<Self> {
        precondition.check_at_start(self.db(), self.actor.team).await?;
        Ok(Self { precondition, ..self })
    }

    pub fn db(&self) -> &Transaction {
        &self.transaction
    }

    /// The team in whose audit [`Self::commit`] writes.
    pub fn team(&self) -> TeamId {
        self.actor.team
    }

    /// A further entry, for a change that touches several things or several teams.
    pub async fn record(&self, team: TeamId, entry: AuditEntry) -> Result<()> {
        let row = entry.row(&self.actor, team, self.generation).into_active_model().insert(self.db()).await?;
        self.entries.lock().push(row);
        Ok(())
    }

    pub async fn commit(self, entry: AuditEntry) -> Result<()> {
        self.record(self.actor.team, entry).await?;
        let entries = self.entries.into_inner();
        self.precondition.check_at_commit(&self.transaction, &entries).await?;
        (self.hook)(&self.transaction, &entries).await?;
        if let Some(touched) = entries.iter().map(touched_by).collect::<Option<Vec<_>>>() {
            note_touched(&self.transaction, self.generation, touched).await?;
        }
        self.transaction.commit().await?;
        self.precondition.note_committed(&entries);
        Ok(())
    }

    /// With no entry, nothing has changed and nothing is committed.
    pub async fn commit_all(self, mut entries: Vec<AuditEntry>) -> Result<()> {
        let Some(last) = entries.pop() else { return Ok(()) };
        for entry in entries {
            self.record(self.actor.team, entry).await?;
        }
        self.commit(last).await
    }

    /// Only where there is no audit: for deleting a team, and for an account that is in none.
    pub async fn commit_without_audit(self) -> Result<()> {
        commit_within_team(self.transaction, self.actor.team).await
    }
}

/// For a transaction of [`next_generation`] that has changed only one team's settings.
pub(crate) async fn commit_within_team(transaction: Transaction, team: TeamId) -> Result<()> {
    note_touched(&transaction, counter::read_in(&transaction).await?, [(team, team.0)]).await?;
    Ok(transaction.commit().await?)
}

/// The team, and the one row or else the team again, that replicas must forget. None for everything.
fn touched_by(entry: &audit::Model) -> Option<(TeamId, Uuid)> {
    match entry.action.split('.').next() {
        Some("signing_key") => None,
        Some("partner" | "note" | "token" | "invitation" | "conversation" | "task" | "question") => {
            Some((entry.team_id, entry.subject_id))
        }
        _ => Some((entry.team_id, entry.team_id.0)),
    }
}
