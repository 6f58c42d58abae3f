//! An authenticator app as the second factor of a password: setting it up, signing in with it, and taking it away.

use base64::prelude::{BASE64_STANDARD, Engine};
use qrcode::{QrCode, render::svg};
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, EntityTrait, IntoActiveModel, PaginatorTrait, QueryFilter,
};
use tower_sessions::Session;
use types::{
    Timestamp,
    accounts::{AuthenticatorKey, AuthenticatorState},
    audit::Via,
};

use crate::{
    Error, ErrorKind, Result,
    base::ClientAddress,
    people::{
        Member, People, accounts,
        accounts::{codes, throttle},
        invitations,
        pending::Pending,
        sessions,
        sessions::CodeChallenge,
    },
    store::{
        db::Db,
        rows::{authenticator, recovery_code, user},
    },
};

pub async fn state(app: &People, member: &Member) -> Result<AuthenticatorState> {
    let (db, id) = (&app.db.read, member.user());
    Ok(match authenticator::Entity::find_by_id(id).one(db).await?.map(|row| row.confirmed_at) {
        _ if !accounts::read(db, id).await?.has_password() => AuthenticatorState::NoPassword,
        None => AuthenticatorState::Off,
        Some(None) => AuthenticatorState::Unconfirmed,
        Some(Some(_)) => {
            let left = recovery_code::Entity::find().filter(recovery_code::Column::UserId.eq(id));
            AuthenticatorState::On { recovery_codes: left.count(db).await?.cast_signed() }
        }
    })
}

/// Makes the key for the app. Nothing depends on it until [`confirm`].
pub async fn begin(app: &People, member: &Member, from: ClientAddress, password: String) -> Result<AuthenticatorKey> {
    let account = throttle::confirm(app, from, member, "password", password).await?;
    let secret = rand::random::<[u8; 20]>().to_vec();
    let sealed_secret = app.vault.seal(account.id.0, &secret)?;
    let generator = codes::generator(secret, &account.email)?;
    let picture = QrCode::new(generator.to_url().map_err(Error::internal)?).map_err(Error::internal)?;
    let picture = BASE64_STANDARD.encode(picture.render::<svg::Color>().build());

    let change = member.begin_own_change(app).await?;
    if codes::confirmed(change.db(), account.id).await?.is_some() {
        return Err(Error::conflict("An authenticator is on already. Turn it off first."));
    }
    authenticator::Entity::delete_by_id(account.id).exec(change.db()).await?;
    let row = authenticator::Model { user_id: account.id, sealed_secret, last_step: 0, confirmed_at: None };
    authenticator::Entity::insert(row.into_active_model()).exec_without_returning(change.db()).await?;
    accounts::commit_in_every_team(change, &account, "account.authenticator_key_issued").await?;
    Ok(AuthenticatorKey {
        key: generator.secret().to_base32(),
        qr_code: format!("data:image/svg+xml;base64,{picture}"),
    })
}

/// Turns the authenticator on, ends the account's other sign-ins, and returns the recovery codes.
pub async fn confirm(app: &People, session: &Session, member: &Member, code: &str) -> Result<Vec<String>> {
    let account = accounts::read(&app.db.read, member.user()).await?;
    let unconfirmed =
        authenticator::Entity::find_by_id(account.id).filter(authenticator::Column::ConfirmedAt.is_null());
    let not_begun = || Error::conflict("No authenticator is being set up. Reload the page.");
    let checked = unconfirmed.clone().one(&app.db.read).await?.ok_or_else(not_begun)?;
    codes::spend_app_code(app, &account, &checked, code).await?;

    let change = member.begin_own_change(app).await?;
    let row = unconfirmed.one(change.db()).await?.filter(|row| row.sealed_secret == checked.sealed_secret);
    let row = row.ok_or_else(not_begun)?.into_active_model();
    authenticator::ActiveModel { confirmed_at: Set(Some(Timestamp::now())), ..row }.update(change.db()).await?;
    let recovery_codes = codes::issue_recovery_codes(change.db(), account.id).await?;
    accounts::end_sessions(change.db(), account.id).await?;
    accounts::commit_in_every_team(change, &account, "account.authenticator_turned_on").await?;
    sessions::renew(app, session, member, &account).await?;
    Ok(recovery_codes)
}

/// The earlier codes stop working.
pub async fn renew_recovery_codes(
    app: &People,
    member: &Member,
    from: ClientAddress,
    password: String,
    code: &str,
) -> Result<Vec<String>> {
    let account = confirm_both(app, member, from, password, code).await?;
    let change = member.begin_own_change(app).await?;
    codes::confirmed(change.db(), account.id).await?.ok_or_else(not_on)?;
    let recovery_codes = codes::issue_recovery_codes(change.db(), account.id).await?;
    accounts::commit_in_every_team(change, &account, "account.recovery_codes_renewed").await?;
    Ok(recovery_codes)
}

pub async fn turn_off(app: &People, member: &Member, from: ClientAddress, password: String, code: &str) -> Result<()> {
    let account = confirm_both(app, member, from, password, code).await?;
    let change = member.begin_own_change(app).await?;
    authenticator::Entity::delete_by_id(account.id).exec(change.db()).await?;
    accounts::commit_in_every_team(change, &account, "account.authenticator_turned_off").await
}

/// For the command line, when both the device and the recovery codes are lost. It ends the account's sign-ins.
pub async fn reset(db: &Db, email: &str) -> Result<()> {
    let account = accounts::named(&db.read, email).await?;
    let change = accounts::begin_change(db, &account, Via::Cli).await?;
    if authenticator::Entity::delete_by_id(account.id).exec(change.db()).await?.rows_affected == 0 {
        return Err(not_on());
    }
    accounts::end_sessions(change.db(), account.id).await?;
    accounts::commit_in_every_team(change, &account, "account.authenticator_reset").await
}

/// Whether the cookie is that of a right password which waits for its code.
pub fn is_asked_for(app: &People, cookie: &str) -> bool {
    CodeChallenge::open(app, cookie).is_some()
}

/// The second step of a sign-in, or of accepting an invitation.
pub async fn sign_in(app: &People, session: &Session, cookie: &str, code: &str) -> Result<()> {
    let expired =
        || Error::new(ErrorKind::Unauthenticated, "This sign-in has expired. Begin again with your password.");
    let challenge = CodeChallenge::open(app, cookie).ok_or_else(expired)?;
    let account = challenge.account(&app.db.read).await?.ok_or_else(expired)?;
    let row = codes::confirmed(&app.db.read, account.id).await?.ok_or_else(expired)?;
    // First, so that a recovery code is not lost on a sign-in that would be refused anyway.
    if let Some(token) = &challenge.invitation {
        invitations::open_to(&app.db.read, token, account.id).await?;
    }
    codes::spend(app, &account, &row, code).await?;
    let team = match &challenge.invitation {
        Some(token) => invitations::join(app, token, &account).await?,
        None => sessions::start_team(app, account.id, false).await?,
    };
    sessions::begin(app, session, &account, team).await
}

/// A sign-in that was left open is not enough to weaken the account.
async fn confirm_both(
    app: &People,
    member: &Member,
    from: ClientAddress,
    password: String,
    code: &str,
) -> Result<user::Model> {
    let account = throttle::confirm(app, from, member, "password", password).await?;
    let row = codes::confirmed(&app.db.read, account.id).await?.ok_or_else(not_on)?;
    codes::spend(app, &account, &row, code).await.map(|()| account)
}

fn not_on() -> Error {
    Error::conflict("This account has no authenticator.")
}
