//! The operator: the one account that decides for the whole server. The role is passed on, and never lost.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, sea_query::Expr};
use types::{
    audit::Via,
    team::{Operator, Role},
};

use crate::{
    Error, Result,
    people::{Member, People, accounts, members},
    store::{
        change::{Actor, AuditEntry, Change},
        db::Db,
        rows::user,
    },
};

/// To a member of the team that the operator acts in.
pub async fn pass_on(app: &People, member: &Member, to: Operator) -> Result<Operator> {
    member.require_operator()?;
    let change = member.begin_change(app).await?;
    // Of two requests at once, the later comes from a former operator.
    if !members::find(change.db(), member, member.user()).await?.1.is_operator {
        return Err(Error::forbidden("The operator's role has been passed on already."));
    }
    if !members::is_in(change.db(), member.team(), to.member).await? {
        return Err(Error::invalid("member", "The new operator must be a member of this team."));
    }
    let (membership, account) = members::find(change.db(), member, to.member).await?;
    if membership.role == Role::Viewer {
        return Err(Error::invalid("member", "The new operator cannot be a viewer, who changes nothing."));
    }
    appoint(change, &account).await.map(|()| to)
}

/// For the command line, when the operator cannot do it.
pub async fn appoint_by_email(db: &Db, email: &str) -> Result<()> {
    let account = accounts::named(&db.read, email).await?;
    let powerless = || Error::conflict("This account is in no team, or only a viewer, so it could change nothing.");
    let team = members::above_viewer(&account).one(&db.read).await?.ok_or_else(powerless)?.team_id;
    appoint(Change::begin_as(db, Actor::without_account(team, Via::Cli)).await?, &account).await
}

async fn appoint(change: Change, account: &user::Model) -> Result<()> {
    use user::Column::{Id, IsOperator};
    if account.is_operator {
        return Ok(());
    }
    let affected = user::Entity::update_many().filter(sea_orm::ExprTrait::or(Expr::col(IsOperator), Id.eq(account.id)));
    affected.col_expr(IsOperator, Id.eq(account.id)).exec(change.db()).await?;
    change.commit(AuditEntry::new("account.made_operator", account.id.0, &account.email)).await
}
