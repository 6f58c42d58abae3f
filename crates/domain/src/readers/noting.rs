//! The part that a read pays for: one short lock and a count. Everything noted is `Copy`, so nothing is allocated
//! for a fetch like one seen since the last flush.

use std::{
    collections::HashMap,
    fmt,
    net::{IpAddr, Ipv6Addr},
};

use parking_lot::Mutex;
use types::{AgentId, PartnerId, Timestamp};

use crate::access::ClientAddress;

/// Distinct notes between two flushes. Past either bound, a new stranger's fetch is counted without its reader.
const MOST_NOTES_PER_CARD: usize = 256;
const MOST_DETAILED_NOTES: usize = 4_096;
/// Past this, which takes thousands of cards or partners at once, a new kind of fetch goes uncounted.
const MOST_NOTES: usize = 16_384;
const SOFTWARE_BYTES: usize = 40;

/// What a request for a card says about its sender.
pub struct Visit<'a> {
    pub address: ClientAddress,
    pub user_agent: &'a [u8],
    pub if_none_match: Option<&'a [u8]>,
}

/// A card's `version`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Version(u64);

impl Version {
    pub fn leading(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; 8];
        hex::decode_to_slice(text.get(..16)?, &mut bytes).ok()?;
        Some(Self(u64::from_be_bytes(bytes)))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Presented {
    Nothing,
    Version(Version),
    Unknown,
}

impl Presented {
    /// Of several tags, the first.
    fn in_header(tags: Option<&[u8]>) -> Self {
        let Some(tags) = tags else { return Self::Nothing };
        let opaque = tags.split(|byte| *byte == b'"').nth(1).unwrap_or(tags);
        Version::leading(opaque).map_or(Self::Unknown, Self::Version)
    }
}

impl fmt::Display for Presented {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("none"),
            Self::Version(version) => version.fmt(f),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

/// The first word of a `User-Agent`, in printable ASCII.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Software([u8; SOFTWARE_BYTES]);

impl Software {
    fn named(user_agent: &[u8]) -> Self {
        let mut name = [0; SOFTWARE_BYTES];
        name.iter_mut()
            .zip(user_agent.iter().take_while(|byte| byte.is_ascii_graphic()))
            .for_each(|(to, from)| *to = *from);
        Self(name)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reader {
    Partner(PartnerId),
    Stranger(IpAddr, Software),
    /// Strangers for whom there was no room.
    Crowd,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Note {
    pub reader: Reader,
    pub served: Version,
    pub presented: Presented,
}

impl Note {
    /// Without whatever a sender can vary at will.
    fn coarse(self) -> Self {
        let reader = if let Reader::Stranger(..) = self.reader { Reader::Crowd } else { self.reader };
        let presented = match self.presented {
            Presented::Version(version) if version != self.served => Presented::Unknown,
            presented => presented,
        };
        Self { reader, presented, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tally {
    pub fetches: i64,
    pub first_at: Timestamp,
    pub last_at: Timestamp,
    /// Orders the fetches of one millisecond.
    pub last_turn: u64,
    pub software: Software,
}

pub(super) type Notes = HashMap<Note, Tally>;

#[derive(Default)]
struct Noted {
    cards: HashMap<AgentId, Notes>,
    notes: usize,
    turns: u64,
}

impl Noted {
    fn add(&mut self, agent: AgentId, note: Note, tally: Tally) {
        let of_card = self.cards.get_mut(&agent);
        let has_room =
            self.notes < MOST_DETAILED_NOTES && of_card.as_ref().is_none_or(|n| n.len() < MOST_NOTES_PER_CARD);
        if let Some(known) = of_card.and_then(|notes| notes.get_mut(&note)) {
            let later = if tally.last_turn > known.last_turn { tally } else { *known };
            *known =
                Tally { fetches: known.fetches + tally.fetches, first_at: known.first_at.min(tally.first_at), ..later };
        } else if !has_room && note != note.coarse() {
            self.add(agent, note.coarse(), tally);
        } else if self.notes < MOST_NOTES {
            self.cards.entry(agent).or_default().insert(note, tally);
            self.notes += 1;
        }
    }
}

#[derive(Default)]
pub(crate) struct Fetches(Mutex<Noted>);

impl Fetches {
    pub fn note(&self, agent: AgentId, partner: Option<PartnerId>, served: Version, visit: &Visit, at: Timestamp) {
        let software = Software::named(visit.user_agent);
        let reader = partner.map_or_else(|| Reader::Stranger(household(visit.address.0), software), Reader::Partner);
        let note = Note { reader, served, presented: Presented::in_header(visit.if_none_match) };
        let mut noted = self.0.lock();
        noted.turns += 1;
        let tally = Tally { fetches: 1, first_at: at, last_at: at, last_turn: noted.turns, software };
        noted.add(agent, note, tally);
    }

    pub(super) fn take(&self) -> HashMap<AgentId, Notes> {
        let mut noted = self.0.lock();
        noted.notes = 0;
        std::mem::take(&mut noted.cards)
    }

    /// For notes that could not be written.
    pub(super) fn put_back(&self, agent: AgentId, notes: &Notes) {
        let mut noted = self.0.lock();
        notes.iter().for_each(|(note, tally)| noted.add(agent, *note, *tally));
    }
}

/// An IPv6 host changes the lower half of its address from day to day.
fn household(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flood(fetches: &Fetches, agent: AgentId, readers: u32) {
        for reader in 0..readers {
            let tag = format!("W/\"{reader:016x}\"");
            let address = ClientAddress(IpAddr::V4(reader.into()));
            let visit = Visit { address, user_agent: b"crawler/1", if_none_match: Some(tag.as_bytes()) };
            fetches.note(agent, None, Version(u64::MAX), &visit, Timestamp(0));
        }
    }

    #[test]
    fn a_flood_at_one_card_is_counted_in_bounded_memory_and_leaves_room_for_other_cards() {
        let (fetches, flooded, quiet) = (Fetches::default(), AgentId::generate(), AgentId::generate());
        flood(&fetches, flooded, 20_000);
        flood(&fetches, quiet, 3);

        let noted = fetches.take();
        assert_eq!(noted[&flooded].len(), MOST_NOTES_PER_CARD + 1);
        assert_eq!(noted[&flooded].values().map(|tally| tally.fetches).sum::<i64>(), 20_000);
        assert_eq!(noted[&quiet].len(), 3);
    }

    #[test]
    fn a_flood_at_every_card_meets_a_hard_bound() {
        let fetches = Fetches::default();
        (0..MOST_NOTES).for_each(|_| flood(&fetches, AgentId::generate(), 2));
        assert_eq!(fetches.take().values().map(HashMap::len).sum::<usize>(), MOST_NOTES);
    }
}
