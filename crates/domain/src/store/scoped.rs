//! Finding rows by their owner, so that an id from a request never reaches another owner's row.
//!
//! ```text
//! let note = scoped::find(db, agent.id, note_id).await?;      // the id's type picks the table
//! let notes = note::Entity::owned_by(agent.id);
//! ```

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, Select, Value, sea_query::Expr};
use types::{
    AgentId, AuditId, ConnectionId, ConversationId, CounterpartyId, InvitationId, LinkId, NoteId, PartnerId, SkillId,
    TaskId, TeamId, TokenId,
};

use super::rows::{
    agent, audit, connection, conversation, counterparty, invitation, link, note, partner, skill, task, token,
};
use crate::{Error, Result};

/// A table whose rows each belong to one team, agent or conversation.
pub(crate) trait Scoped: EntityTrait {
    type Owner: Into<Value>;
    /// What an error calls one row.
    const NAME: &'static str;
    const ID: Self::Column;
    const OWNER: Self::Column;
    /// Set in a row that is kept after its deletion. Such a row is not found.
    const DELETED_AT: Option<Self::Column>;

    fn owned_by(owner: Self::Owner) -> Select<Self> {
        let conditions = [Some(Self::OWNER.eq(owner)), Self::DELETED_AT.map(|column| column.is_null())];
        conditions.into_iter().flatten().fold(Self::find(), Select::filter::<Expr>)
    }
}

/// The id of a row of a [`Scoped`] table.
pub(crate) trait RowId: Into<Value> + Sized {
    type Entity: Scoped;
}

pub(crate) type Row<Id> = <<Id as RowId>::Entity as EntityTrait>::Model;
type Owner<Id> = <<Id as RowId>::Entity as Scoped>::Owner;

/// Another owner's row is one that does not exist.
pub(crate) async fn find<Id: RowId>(db: &impl ConnectionTrait, owner: Owner<Id>, id: Id) -> Result<Row<Id>> {
    find_among(db, Id::Entity::owned_by(owner), id).await
}

/// As [`find`], where `rows` narrows [`Scoped::owned_by`] further.
pub(crate) async fn find_among<Id: RowId>(
    db: &impl ConnectionTrait,
    rows: Select<Id::Entity>,
    id: Id,
) -> Result<Row<Id>> {
    rows.filter(Id::Entity::ID.eq(id)).one(db).await?.ok_or_else(|| Error::not_found(Id::Entity::NAME))
}

macro_rules! scoped {
    ($($table:ident: $id:ident in $owner:ident $(, unless $deleted_at:ident)?;)*) => {$(
        impl RowId for $id {
            type Entity = $table::Entity;
        }

        impl Scoped for $table::Entity {
            type Owner = $owner;
            const NAME: &'static str = stringify!($table);
            const ID: Self::Column = $table::Column::Id;
            const OWNER: Self::Column = $table::Column::$owner;
            const DELETED_AT: Option<Self::Column> = [$($table::Column::$deleted_at)?].first().copied();
        }
    )*};
}

scoped! {
    agent: AgentId in TeamId, unless DeletedAt;
    audit: AuditId in TeamId;
    connection: ConnectionId in TeamId;
    conversation: ConversationId in TeamId;
    counterparty: CounterpartyId in TeamId;
    invitation: InvitationId in TeamId;
    link: LinkId in AgentId;
    note: NoteId in AgentId;
    partner: PartnerId in TeamId;
    skill: SkillId in TeamId;
    task: TaskId in ConversationId;
    token: TokenId in TeamId;
}
