//! The open connections, and which of them give way when there are too many.
//!
//! A connection is safe while it carries a partner's request. Any other can be closed, and the address that has the most
//! loses its idlest first. So whoever has no key can crowd out only itself.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
};

use tokio::task::{AbortHandle, Id, JoinSet};

/// Of one network's connections that have sent something and carry no partner's request. Each can hold a buffer of 64 KiB.
const MOST_UNKEYED: usize = 2_048;
/// Finding the idlest looks at all of a network's connections, so a part of them is closed at once.
const CLOSED_AT_ONCE: usize = 32;

/// What the listener knows of one connection. Its requests to the door carry it as an extension.
#[derive(Clone, Default)]
pub struct Presence(Arc<PresenceState>);

#[derive(Default)]
struct PresenceState {
    /// The number of connections that had been accepted at its last request.
    active_at: AtomicU64,
    has_spoken: AtomicBool,
    keyed_requests: AtomicUsize,
    accepted: Arc<AtomicU64>,
}

/// Keeps a connection from being closed to make room.
pub struct Keyed(Presence);

impl Presence {
    pub fn note_activity(&self) {
        self.0.has_spoken.store(true, Relaxed);
        self.0.active_at.store(self.0.accepted.load(Relaxed), Relaxed);
    }

    pub fn keyed(self) -> Keyed {
        self.0.keyed_requests.fetch_add(1, Relaxed);
        Keyed(self)
    }
}

impl Drop for Keyed {
    fn drop(&mut self) {
        self.0.note_activity();
        self.0.0.keyed_requests.fetch_sub(1, Relaxed);
    }
}

/// Dropping it cuts off the connections that are still open.
#[derive(Default)]
pub(crate) struct Connections {
    tasks: JoinSet<()>,
    by_network: HashMap<IpAddr, HashMap<Id, Open>>,
    networks: HashMap<Id, IpAddr>,
    accepted: Arc<AtomicU64>,
}

struct Open {
    presence: Presence,
    task: AbortHandle,
}

impl Connections {
    /// Without those that have ended.
    pub fn count(&mut self) -> usize {
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.forget(ended.map_or_else(|error| error.id(), |(id, ())| id));
        }
        self.networks.len()
    }

    pub fn add<Serving: Future<Output = ()> + Send + 'static>(
        &mut self,
        network: IpAddr,
        serve: impl FnOnce(Presence) -> Serving,
    ) {
        let (active_at, accepted) = (AtomicU64::new(self.accepted.fetch_add(1, Relaxed)), self.accepted.clone());
        let presence = Presence(Arc::new(PresenceState { active_at, accepted, ..PresenceState::default() }));
        let task = self.tasks.spawn(serve(presence.clone()));
        self.networks.insert(task.id(), network);
        self.by_network.entry(network).or_default().insert(task.id(), Open { presence, task });
    }

    /// False if every connection carries a partner's request.
    pub fn make_room(&mut self) -> bool {
        let unkeyed = self.by_network.values().map(|open| unkeyed(open, false));
        let Some(most) = unkeyed.max_by_key(Vec::len).filter(|most| !most.is_empty()) else { return false };
        let count = most.len().div_ceil(CLOSED_AT_ONCE);
        self.close_idlest(most, count);
        true
    }

    /// `is_exempt` says which networks speak for many clients.
    pub fn trim_crowds(&mut self, is_exempt: impl Fn(IpAddr) -> bool) {
        if self.count() <= MOST_UNKEYED {
            return;
        }
        let large = self.by_network.iter().filter(|(network, open)| open.len() > MOST_UNKEYED && !is_exempt(**network));
        for crowd in Vec::from_iter(large.map(|(_, open)| unkeyed(open, true))) {
            let excess = crowd.len().saturating_sub(MOST_UNKEYED);
            self.close_idlest(crowd, excess);
        }
    }

    fn close_idlest(&mut self, mut candidates: Vec<(u64, Id)>, count: usize) {
        candidates.sort_unstable_by_key(|(active_at, _)| *active_at);
        candidates.into_iter().take(count).filter_map(|(_, id)| self.forget(id)).for_each(|open| open.task.abort());
    }

    fn forget(&mut self, id: Id) -> Option<Open> {
        let network = self.networks.remove(&id)?;
        let open = self.by_network.get_mut(&network)?;
        let forgotten = open.remove(&id);
        if open.is_empty() {
            self.by_network.remove(&network);
        }
        forgotten
    }
}

/// Each with its last activity.
fn unkeyed(open: &HashMap<Id, Open>, must_have_spoken: bool) -> Vec<(u64, Id)> {
    let states = open.iter().map(|(id, open)| (&*open.presence.0, *id));
    let closable = states.filter(|(state, _)| {
        state.keyed_requests.load(Relaxed) == 0 && (!must_have_spoken || state.has_spoken.load(Relaxed))
    });
    closable.map(|(state, id)| (state.active_at.load(Relaxed), id)).collect()
}
