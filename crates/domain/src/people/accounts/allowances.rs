//! The allowances of wrong passwords and codes, in the database, so that they hold across replicas and restarts.
//!
//! Each is kept in one of a fixed number of slots, chosen by a keyed hash. That bounds the table without ever forgetting
//! a guess, and stores no address. Two allowances in one slot only run out sooner, and nobody can aim at another's slot.

use std::{
    collections::HashMap,
    net::IpAddr,
    time::{Duration, SystemTime},
};

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter,
    sea_query::{Expr, ExprTrait, OnConflict},
};

use crate::{
    Error, ErrorKind, Result,
    base::rate::{self, Bucket, Rate},
    store::{
        Store,
        rows::{
            sign_in_allowance::{Column, Entity, Model},
            user,
        },
    },
};

const SLOTS_OF_A_KIND: i64 = 100_000;

#[derive(Clone, Copy)]
pub(super) struct Allowance {
    slot: i64,
    rate: Rate,
    /// What is guessed, for the refusal.
    of: &'static str,
}

impl Allowance {
    /// In the order of their slots, which is that of locking: the network's, the account's, and the network's at it.
    pub fn all(app: &Store, network: IpAddr, account: &[u8]) -> [Self; 3] {
        let network = network.to_string().into_bytes();
        let of = |kind, owner: &[u8], rate| Self { slot: slot(app, kind, owner), rate, of: "passwords" };
        [
            of(0, &network, Rate::burst(50, 6)),
            of(1, account, Rate::burst(50, 20)),
            of(2, &[account, &network].concat(), Rate::burst(10, 60)),
        ]
    }

    /// One for all networks, since only whoever has the password can draw on it. A new password has a new one.
    pub fn of_codes(app: &Store, account: &user::Model) -> Self {
        Self { slot: slot(app, 3, account.password_hash.as_bytes()), rate: Rate::burst(10, 600), of: "codes" }
    }

    /// When it is full again after one more guess, or how long to wait for that guess.
    fn after_a_guess(self, full_at: i64, now: i64) -> Result<i64, Duration> {
        let mut bucket = Bucket { full_at, drawn_at: now };
        match bucket.draw(self.rate, now) {
            Ok(()) => Ok(bucket.full_at),
            // No wait is that long, unless a clock was far ahead at the last guess.
            Err(wait) if rate::nanos(wait) > 2 * self.rate.cost => Ok(now + self.rate.cost),
            Err(wait) => Err(wait),
        }
    }
}

fn slot(app: &Store, kind: i64, owner: &[u8]) -> i64 {
    let hash = app.vault.pseudonym(&[b"sign-in ", owner].concat());
    kind * SLOTS_OF_A_KIND + hash.bytes().fold(0, |place, digit| (place * 257 + i64::from(digit)) % SLOTS_OF_A_KIND)
}

/// Refuses as [`draw`] would, without a write.
pub(super) async fn check(app: &Store, allowances: &[Allowance]) -> Result<()> {
    after_a_guess(&app.db.read, allowances).await.map(drop)
}

/// Takes one guess from each allowance, or from none.
pub(super) async fn draw(app: &Store, allowances: &[Allowance]) -> Result<()> {
    let db = app.db.begin_write().await?;
    // Locks the rows, also those that are new.
    let full = allowances.iter().map(|allowance| Model { slot: allowance.slot, full_at: 0 });
    store(&db, full.collect(), Column::Slot).await?;
    store(&db, after_a_guess(&db, allowances).await?, Column::FullAt).await?;
    Ok(db.commit().await?)
}

pub(super) async fn give_back(app: &Store, allowances: &[Allowance]) -> Result<()> {
    let db = app.db.begin_write().await?;
    for Allowance { slot, rate, .. } in allowances {
        let refill = Entity::update_many().col_expr(Column::FullAt, Expr::col(Column::FullAt).sub(rate.cost));
        refill.filter(Column::Slot.eq(*slot)).exec(&db).await?;
    }
    Ok(db.commit().await?)
}

/// Removes the allowances that are full again.
pub(crate) async fn sweep(app: &Store) -> Result<()> {
    Entity::delete_many().filter(Column::FullAt.lte(now())).exec(&app.db.write).await?;
    Ok(())
}

async fn after_a_guess(db: &impl ConnectionTrait, allowances: &[Allowance]) -> Result<Vec<Model>> {
    let slots = Column::Slot.is_in(allowances.iter().map(|allowance| allowance.slot));
    let stored = Entity::find().filter(slots).all(db).await?;
    let stored: HashMap<i64, i64> = stored.into_iter().map(|row| (row.slot, row.full_at)).collect();
    let drawn = allowances.iter().map(|&allowance @ Allowance { slot, of, .. }| {
        let full_at = allowance.after_a_guess(stored.get(&slot).copied().unwrap_or(0), now());
        Ok(Model { slot, full_at: full_at.map_err(|wait| too_many(of, wait))? })
    });
    drawn.collect()
}

async fn store(db: &impl ConnectionTrait, rows: Vec<Model>, overwritten: Column) -> Result<()> {
    let merge = OnConflict::column(Column::Slot).update_column(overwritten).to_owned();
    let rows = rows.into_iter().map(IntoActiveModel::into_active_model);
    Entity::insert_many(rows).on_conflict(merge).exec_without_returning(db).await?;
    Ok(())
}

fn too_many(of: &str, wait: Duration) -> Error {
    let seconds = Ord::max(wait.as_secs(), 1) + 1;
    Error::new(ErrorKind::Throttled, format!("Too many wrong {of}. Try again in {seconds} seconds."))
}

fn now() -> i64 {
    rate::nanos(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_allowance_refills_and_one_that_a_wrong_clock_emptied_is_full() {
        let (allowance, minute) = (Allowance { slot: 0, rate: Rate::burst(10, 60), of: "passwords" }, 60_000_000_000);
        let full_at = (0..10).fold(0, |full_at, _| allowance.after_a_guess(full_at, 0).unwrap());
        assert_eq!(allowance.after_a_guess(full_at, 0), Err(Duration::from_secs(60)));
        assert_eq!(allowance.after_a_guess(full_at, minute), Ok(11 * minute));
        assert_eq!(allowance.after_a_guess(60 * minute, 0), Ok(minute));
    }
}
