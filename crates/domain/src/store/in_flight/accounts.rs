//! Who holds how much, and whether there is room for more.

use std::{collections::HashMap, sync::Arc, thread::available_parallelism};

use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore};
use types::TeamId;
use uuid::Uuid;

use super::SMALL_BYTES;
use crate::{Error, ErrorKind, Result};

/// Of the budget, for a caller, a team and the process. With the least budget each step leaves room for a largest request.
const TENTHS: [usize; 3] = [4, 7, 10];
/// How many claims may be over the budget at once. Two that each wait for the other's bytes would otherwise never end, and
/// a task can be larger than a share.
const OVERDRAFTS: [usize; 3] = [1, 1, 2];
const LEAST_OPEN_IN_A_TEAM: usize = 2_000;
/// Room for one largest message without files.
const LIGHT_TEAM_BYTES: usize = 5 << 20;

/// A caller, its team and the process.
pub(super) struct Holders([Uuid; 3]);

impl Holders {
    pub fn of(caller: Uuid, team: TeamId) -> Self {
        Self([caller, team.0, Uuid::nil()])
    }
}

pub(super) struct Accounts {
    shares: [usize; 3],
    most_open_in_a_team: usize,
    by_holder: Mutex<HashMap<Uuid, Account>>,
    pub freed: Notify,
}

#[derive(Default)]
struct Account {
    bytes: usize,
    open: usize,
    overdrafts: usize,
    /// Made at the first need.
    lane: Option<Arc<Semaphore>>,
    members_turns: Option<Arc<Semaphore>>,
}

/// What one claim holds.
#[derive(Default)]
pub(super) struct Held {
    counted: usize,
    /// Beyond the budget. It counts against nobody's share.
    overdrawn: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Overdraft {
    /// Only for a claim that could never fit its caller's share.
    IfOversize,
    Allowed,
    /// As `IfOversize`, and without room it is counted all the same.
    Anyway,
}

impl Held {
    pub fn bytes(&self) -> usize {
        self.counted + self.overdrawn
    }
}

impl Accounts {
    pub fn new(budget: usize, max_connections: usize) -> Self {
        Self {
            shares: TENTHS.map(|tenths| budget / 10 * tenths),
            most_open_in_a_team: (max_connections / 10 * TENTHS[1]).max(LEAST_OPEN_IN_A_TEAM),
            by_holder: Mutex::default(),
            freed: Notify::new(),
        }
    }

    pub fn total_bytes(&self) -> usize {
        self.by_holder.lock().get(&Uuid::nil()).map_or(0, |process| process.bytes)
    }

    fn with<T>(&self, holders: &Holders, look: impl FnOnce([&mut Account; 3]) -> T) -> T {
        let mut by_holder = self.by_holder.lock();
        if let [Some(caller), Some(team), Some(process)] = by_holder.get_disjoint_mut(holders.0.each_ref()) {
            return look([caller, team, process]);
        }
        holders.0.iter().for_each(|holder| _ = by_holder.entry(*holder).or_default());
        look(by_holder.get_disjoint_mut(holders.0.each_ref()).map(|account| account.expect("just made")))
    }

    /// Never refuses without `most_open`.
    pub fn open(&self, holders: &Holders, most_open: Option<usize>) -> Result<()> {
        self.with(holders, |[caller, team, _]| {
            match most_open {
                Some(most) if caller.open >= most => {
                    let limit = format!("A caller may have {most} requests open at once. Try again shortly.");
                    return Err(Error::new(ErrorKind::Throttled, limit));
                }
                Some(_) if team.open >= self.most_open_in_a_team => return Err(busy()),
                _ => {}
            }
            (caller.open, team.open) = (caller.open + 1, team.open + 1);
            Ok(())
        })
    }

    pub fn open_for_visitors(&self, holders: &Holders, most_open: usize) -> Result<()> {
        self.with(holders, |[caller, team, _]| {
            if caller.open >= most_open || team.open >= self.most_open_in_a_team / 2 {
                return Err(busy());
            }
            (caller.open, team.open) = (caller.open + 1, team.open + 1);
            Ok(())
        })
    }

    pub fn take(&self, holders: &Holders, held: &mut Held, more: usize, overdraft: Overdraft) -> Result<()> {
        let total = held.bytes() + more;
        self.with(holders, |accounts| {
            let limits = self.limits(total, accounts[1].bytes + more);
            let full = accounts.iter().zip(limits).position(|(account, limit)| account.bytes + more > limit);
            let is_free =
                held.overdrawn > 0 || accounts.iter().zip(OVERDRAFTS).all(|(account, most)| account.overdrafts < most);
            let may_overdraw =
                is_free && (held.overdrawn > 0 || overdraft == Overdraft::Allowed || total > self.shares[0]);
            let Some(full) = full.filter(|_| may_overdraw || overdraft != Overdraft::Anyway) else {
                accounts.into_iter().for_each(|account| account.bytes += more);
                held.counted += more;
                return Ok(());
            };
            if !may_overdraw {
                return Err(if full == 0 { self.over_own_share() } else { busy() });
            }
            if held.overdrawn == 0 {
                accounts.into_iter().for_each(|account| account.overdrafts += 1);
            }
            held.overdrawn += more;
            Ok(())
        })
    }

    /// Small calls may pass each share, so large ones never keep them waiting. A team that holds little may pass the
    /// budget, so other teams' large ones do not keep it waiting either.
    fn limits(&self, claim_bytes: usize, team_bytes: usize) -> [usize; 3] {
        let is_small = usize::from(claim_bytes <= SMALL_BYTES);
        let eighths = [is_small, is_small, is_small + usize::from(team_bytes <= LIGHT_TEAM_BYTES)];
        std::array::from_fn(|level| self.shares[level] + self.shares[level] / 8 * eighths[level])
    }

    /// With `closes`, the claim is gone too.
    pub fn give_back(&self, holders: &Holders, held: &mut Held, bytes: usize, closes: bool) {
        let repaid = bytes.min(held.overdrawn);
        (held.overdrawn, held.counted) = (held.overdrawn - repaid, held.counted - (bytes - repaid));
        self.with(holders, |accounts| {
            for (level, account) in accounts.into_iter().enumerate() {
                account.bytes -= bytes - repaid;
                account.overdrafts -= usize::from(repaid > 0 && held.overdrawn == 0);
                account.open -= usize::from(closes && level < 2);
            }
        });
        // Waiting claims also look by themselves, so a stream of small calls need not wake them all.
        if bytes > SMALL_BYTES {
            self.freed.notify_waiters();
        }
    }

    /// A caller works on one core at a time, and all together leave one core to small calls.
    pub fn lanes(&self, holders: &Holders) -> [Arc<Semaphore>; 3] {
        let lane = |account: &mut Account, cores: fn() -> usize| {
            account.lane.get_or_insert_with(|| Arc::new(Semaphore::new(cores()))).clone()
        };
        let all_but_one = || available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
        self.with(holders, |[caller, team, process]| {
            [lane(caller, || 1), lane(team, all_but_one), lane(process, all_but_one)]
        })
    }

    /// How many of a team's members' requests are worked on at once.
    pub fn members_turns(&self, holders: &Holders) -> Arc<Semaphore> {
        let turns = || Arc::new(Semaphore::new(available_parallelism().map_or(1, |cores| cores.get().div_ceil(2))));
        self.with(holders, |[_, team, _]| team.members_turns.get_or_insert_with(turns).clone())
    }

    fn over_own_share(&self) -> Error {
        let share = self.shares[0] >> 20;
        let limit = format!(
            "A caller may have {share} MiB in requests, running tasks and unread replies at once. Try again shortly."
        );
        Error::new(ErrorKind::Throttled, limit)
    }
}

fn busy() -> Error {
    Error::new(ErrorKind::Unavailable, "The server is busy with other callers' requests. Try again shortly.")
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: usize = 1 << 20;

    fn holders(caller: u128, team: u128) -> Holders {
        Holders::of(Uuid::from_u128(caller), TeamId(Uuid::from_u128(team)))
    }

    fn take(accounts: &Accounts, holders: &Holders, bytes: usize, overdraft: Overdraft) -> Result<Held, ErrorKind> {
        let mut held = Held::default();
        accounts.take(holders, &mut held, bytes, overdraft).map(|()| held).map_err(|error| error.kind)
    }

    #[test]
    fn a_full_share_leaves_room_for_small_calls_and_for_everybody_else() {
        let accounts = Accounts::new(160 * MIB, 0);
        let refusal = |holders, bytes| take(&accounts, &holders, bytes, Overdraft::IfOversize).err();

        assert_eq!(refusal(holders(1, 100), 64 * MIB), None);
        assert_eq!(refusal(holders(1, 100), MIB), Some(ErrorKind::Throttled));
        assert_eq!(refusal(holders(2, 100), 48 * MIB), None);
        assert_eq!(refusal(holders(3, 100), MIB), Some(ErrorKind::Unavailable));
        assert_eq!(refusal(holders(4, 200), 48 * MIB), None);
        assert_eq!(refusal(holders(5, 300), 8 * MIB), Some(ErrorKind::Unavailable));
        assert_eq!(refusal(holders(5, 300), 4 * MIB), None);
        assert_eq!([holders(1, 100), holders(6, 400)].map(|holders| refusal(holders, 1_000)), [None, None]);
    }

    #[test]
    fn the_visitors_of_all_of_a_teams_agents_leave_its_partners_room() {
        let accounts = Accounts::new(160 * MIB, 0);
        let opened =
            |agent| (0..1_000).filter(|_| accounts.open_for_visitors(&holders(agent, 100), 400).is_ok()).count();

        assert_eq!([1, 2, 3, 4].map(opened), [400, 400, 200, 0]);
        assert!(accounts.open(&holders(5, 100), Some(1)).is_ok());
        assert!(accounts.open_for_visitors(&holders(6, 200), 400).is_ok());
    }

    #[test]
    fn one_claim_of_a_team_at_a_time_is_over_the_budget() {
        let (accounts, first) = (Accounts::new(160 * MIB, 0), holders(1, 100));
        let mut oversize = take(&accounts, &first, 100 * MIB, Overdraft::IfOversize).unwrap();
        assert_eq!(accounts.total_bytes(), 0);

        assert!(take(&accounts, &holders(2, 100), 100 * MIB, Overdraft::Allowed).is_err());
        assert!(take(&accounts, &holders(3, 200), 100 * MIB, Overdraft::Allowed).is_ok());
        accounts.give_back(&first, &mut oversize, 100 * MIB, false);
        assert!(take(&accounts, &holders(2, 100), 100 * MIB, Overdraft::Allowed).is_ok());
    }
}
