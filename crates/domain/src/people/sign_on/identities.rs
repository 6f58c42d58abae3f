//! The tie between an account and an issuer's subject.

use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter};
use tower_sessions::Session;
use types::{Timestamp, UserId, audit::Via};

use crate::{
    Error, Result,
    base::ClientAddress,
    people::{Member, People, accounts, accounts::throttle, sessions, teams},
    store::{
        change::Change,
        db::Db,
        rows::{identity, identity::Column, user},
    },
};

/// Whether the member's account is tied to the provider that the server has now.
pub async fn is_connected(app: &People, member: &Member) -> Result<bool> {
    let tie = identity::Entity::find_by_id(member.user()).one(&app.db.read).await?;
    Ok(tie.zip(app.provider.as_ref()).is_some_and(|(tie, provider)| tie.issuer == provider.issuer()))
}

/// It takes the password, which is the account's only way in afterwards. The account's other sign-ins end.
pub async fn disconnect(
    app: &People,
    session: &Session,
    member: &Member,
    from: ClientAddress,
    password: String,
) -> Result<()> {
    let account = throttle::confirm(app, from, member, "password", password).await?;
    let change = member.begin_own_change(app).await?;
    if let Some(team) = teams::of_account(change.db(), account.id).await?.iter().find(|team| team.requires_sign_on) {
        return Err(Error::conflict(format!("The team {} requires single sign-on.", team.name)));
    }
    untie(change, &account, "account.sign_on_disconnected").await?;
    sessions::begin(app, session, &account, member.team()).await
}

/// For the command line, when the provider or the person's subject there has changed. It ends the account's sign-ins.
pub async fn reset(db: &Db, email: &str) -> Result<()> {
    let account = accounts::named(&db.read, email).await?;
    untie(accounts::begin_change(db, &account, Via::Cli).await?, &account, "account.sign_on_reset").await
}

async fn untie(change: Change, account: &user::Model, action: &'static str) -> Result<()> {
    if identity::Entity::delete_by_id(account.id).exec(change.db()).await?.rows_affected == 0 {
        return Err(Error::conflict("This account is not connected to a sign-on provider."));
    }
    accounts::end_sessions(change.db(), account.id).await?;
    accounts::commit_in_every_team(change, account, action).await
}

pub(super) async fn account_of(db: &impl ConnectionTrait, issuer: &str, subject: &str) -> Result<Option<user::Model>> {
    let tie = identity::Entity::find().filter(Column::Issuer.eq(issuer)).filter(Column::Subject.eq(subject));
    match tie.one(db).await? {
        Some(tie) => accounts::read(db, tie.user_id).await.map(Some),
        None => Ok(None),
    }
}

/// Ties the account that has the person's verified email.
///
/// The email alone is not enough. Nobody has verified that of a password account, its second factor would be skipped,
/// and a provider can give an address to somebody new. So the account must be signed in, unless [`reset`] has left it
/// with no other way in.
pub(super) async fn connect(
    app: &People,
    account: &user::Model,
    is_signed_in: bool,
    issuer: &str,
    subject: &str,
) -> Result<()> {
    let change = accounts::begin_change(&app.db, account, Via::Cabinet).await?;
    let (email, earlier) = (&account.email, identity::Entity::find_by_id(account.id).one(change.db()).await?);
    if earlier.is_some_and(|earlier| earlier.issuer == issuer || !is_signed_in && !account.has_password()) {
        return Err(Error::forbidden(format!(
            "The account {email} is tied to another identity. The server's operator can release it with `doorplate \
             admin reset-sign-on`."
        )));
    }
    if account.has_password() && !is_signed_in {
        return Err(Error::forbidden(format!(
            "The account {email} has a password. Sign in with it once, and connect single sign-on under Your account."
        )));
    }
    identity::Entity::delete_by_id(account.id).exec(change.db()).await?;
    insert(&change, account.id, issuer, subject).await?;
    accounts::commit_in_every_team(change, account, "account.sign_on_connected").await
}

pub(super) async fn insert(change: &Change, user_id: UserId, issuer: &str, subject: &str) -> Result<()> {
    if account_of(change.db(), issuer, subject).await?.is_some() {
        return Err(Error::conflict("Another sign-on has just connected you. Sign on again."));
    }
    let row = identity::Model { user_id, issuer: issuer.into(), subject: subject.into(), created_at: Timestamp::now() };
    identity::Entity::insert(row.into_active_model()).exec_without_returning(change.db()).await?;
    Ok(())
}
