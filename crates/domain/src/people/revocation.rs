//! Ends a reply that is still open when its member's token, sign-in or membership ends, or no longer allows it.

use futures::{Stream, StreamExt};
use sea_orm::EntityTrait;

use crate::{
    Error, ErrorKind, Result,
    base::retry,
    people::{Member, People, member::Proof},
    store::rows::{session, token},
};

pub fn while_allowed<S: Stream>(app: &People, member: &Member, stream: S) -> impl Stream<Item = S::Item> + use<S> {
    stream.take_until(refusal(app.clone(), member.clone()))
}

/// The result of `wait`, unless the member's access ends first.
pub async fn if_still_allowed<T>(app: &People, member: &Member, wait: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        result = wait => result,
        refusal = refusal(app.clone(), member.clone()) => Err(refusal),
    }
}

/// Returns once the member has lost access, or can no longer be checked.
async fn refusal(app: People, member: Member) -> Error {
    loop {
        match retry::while_unavailable(retry::RECHECK_PATIENCE, |_| allowed_in(&app, &member)).await {
            Ok(generation) => app.generations.changed_since(generation).await,
            Err(refusal) => return refusal,
        }
    }
}

/// A generation in which the member still had access.
async fn allowed_in(app: &People, member: &Member) -> Result<i64> {
    let (generation, db) = (app.generations.current().await?, &app.db.read);
    let has_proof = match member.proof.clone() {
        Proof::Token { id, .. } => token::Entity::find_by_id(id).one(db).await?.is_some(),
        Proof::SignIn { id_hash, .. } => session::Entity::find_by_id(id_hash).one(db).await?.is_some(),
    };
    let now = Member::of(db, member.user(), member.team(), member.proof.clone()).await?.filter(|_| has_proof);
    let now = now.ok_or_else(|| Error::new(ErrorKind::Unauthenticated, "Your access has ended."))?;
    // Whatever stays open is a conversation.
    now.admitted(db).await?.require_more_than_viewer().map(|()| generation)
}
