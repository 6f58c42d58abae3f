//! Checks an account's second factor: a code of its authenticator app (RFC 6238), or a recovery code.

use rand::seq::IndexedRandom;
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, sea_query::Expr};
use totp_rs::{Builder, Totp};
use types::{Timestamp, UserId, audit::Via};

use super::allowances::{self, Allowance};
use crate::{
    Error, Result,
    store::{
        Store,
        rows::{authenticator, recovery_code, user},
        secrets::SecretHash,
    },
};

const RECOVERY_CODES: usize = 10;
/// 80 bits are too many to guess, so a fast hash protects them and no allowance has to.
const RECOVERY_LENGTH: usize = 16;
/// Without the letters that are read as digits.
const RECOVERY_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

/// The account's authenticator, if a sign-in has to ask for its code.
pub(crate) async fn confirmed(db: &impl ConnectionTrait, account: UserId) -> Result<Option<authenticator::Model>> {
    Ok(authenticator::Entity::find_by_id(account).one(db).await?.filter(|row| row.confirmed_at.is_some()))
}

/// Six digits of SHA-1 every 30 seconds, which is all that some apps can do. A clock may be off by one step.
pub(crate) fn generator(secret: Vec<u8>, email: &str) -> Result<Totp> {
    // The colon parts the issuer from the name in an app's address.
    let named = Builder::new().with_issuer(Some("Doorplate")).with_account_name(email.replace(':', "_"));
    named.with_secret(secret).build().map_err(Error::internal)
}

/// Uses up a code of either kind.
pub(crate) async fn spend(app: &Store, account: &user::Model, row: &authenticator::Model, typed: &str) -> Result<()> {
    match plain(typed) {
        code if code.len() == RECOVERY_LENGTH => spend_recovery_code(app, account, &code).await,
        _ => spend_app_code(app, account, row, typed).await,
    }
}

pub(crate) async fn spend_app_code(
    app: &Store,
    account: &user::Model,
    row: &authenticator::Model,
    typed: &str,
) -> Result<()> {
    use authenticator::Column;
    let allowance = [Allowance::of_codes(app, account)];
    allowances::check(app, &allowance).await?;
    allowances::draw(app, &allowance).await?;
    let generator = generator(app.vault.unseal(account.id.0, &row.sealed_secret)?, &account.email)?;
    let Some(step) = generator.check(&plain(typed), Timestamp::now().0.unsigned_abs() / 1000) else {
        tracing::info!(account = %account.id, "refused an authenticator code");
        return Err(Error::invalid("code", "This code is wrong. If that goes on, check the clock of your device."));
    };
    allowances::give_back(app, &allowance).await?;
    // Conditional, so that of two replicas that get one code only one takes it.
    let step = step.cast_signed();
    let unused = authenticator::Entity::update_many().filter(Column::UserId.eq(account.id));
    let spend = unused.filter(Column::LastStep.lt(step)).col_expr(Column::LastStep, Expr::value(step));
    match spend.exec(&app.db.write).await?.rows_affected {
        0 => Err(Error::invalid("code", "This code has been used. Wait for the next one.")),
        _ => Ok(()),
    }
}

async fn spend_recovery_code(app: &Store, account: &user::Model, code: &str) -> Result<()> {
    let wrong = || Error::invalid("code", "This recovery code is wrong, or has been used.");
    let key = (account.id, hash(account.id, code));
    // Read first, so that a guess takes no lock.
    recovery_code::Entity::find_by_id(key.clone()).one(&app.db.read).await?.ok_or_else(wrong)?;
    let change = super::begin_change(&app.db, account, Via::Cabinet).await?;
    if recovery_code::Entity::delete_by_id(key).exec(change.db()).await?.rows_affected == 0 {
        return Err(wrong());
    }
    super::commit_in_every_team(change, account, "account.recovery_code_used").await
}

/// Replaces the account's recovery codes, and returns the new ones.
pub(crate) async fn issue_recovery_codes(db: &impl ConnectionTrait, user_id: UserId) -> Result<Vec<String>> {
    let codes = Vec::from_iter(std::iter::repeat_with(new_recovery_code).take(RECOVERY_CODES));
    let row = |code: &String| recovery_code::Model { user_id, code_hash: hash(user_id, &plain(code)) };
    let rows = Vec::from_iter(codes.iter().map(|code| row(code).into_active_model()));
    recovery_code::Entity::delete_many().filter(recovery_code::Column::UserId.eq(user_id)).exec(db).await?;
    recovery_code::Entity::insert_many(rows).exec_without_returning(db).await?;
    Ok(codes)
}

fn new_recovery_code() -> String {
    let group =
        || String::from_iter((0..4).filter_map(|_| RECOVERY_ALPHABET.choose(&mut rand::rng())).map(|c| char::from(*c)));
    Vec::from_iter(std::iter::repeat_with(group).take(RECOVERY_LENGTH / 4)).join("-")
}

fn hash(account: UserId, code: &str) -> Vec<u8> {
    SecretHash::of(&format!("{account} {code}")).to_vec()
}

/// Without the blanks and dashes that codes are shown with.
fn plain(typed: &str) -> String {
    typed.replace(|c: char| c.is_whitespace() || c == '-', "").to_ascii_lowercase()
}
