//! Counting fetches in memory, which costs a read one short lock. Everything counted is `Copy`, so nothing is
//! allocated for a fetch like one seen since the last flush.

use std::{collections::HashMap, fmt, net::IpAddr};

use parking_lot::Mutex;
use types::{AgentId, PartnerId, Timestamp};

use crate::{base::ClientAddress, publishing::signed_cards::Version};

/// Distinct tallies between two flushes. Past either bound, a new anonymous fetch is counted without its reader.
const MOST_TALLIES_PER_CARD: usize = 256;
const MOST_DETAILED_TALLIES: usize = 4_096;
/// Past this, which takes thousands of cards or partners at once, a new kind of fetch goes uncounted.
const MOST_TALLIES: usize = 16_384;
const SOFTWARE_BYTES: usize = 40;

/// What a request for a card says about its sender.
pub struct CardRequest<'a> {
    pub address: ClientAddress,
    pub user_agent: &'a [u8],
    pub if_none_match: Option<&'a [u8]>,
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
    Anonymous(IpAddr, Software),
    /// Anonymous readers for whom there was no room.
    Others,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FetchKind {
    pub reader: Reader,
    pub served: Version,
    pub presented: Presented,
}

impl FetchKind {
    /// Without whatever a sender can vary at will.
    fn coarse(self) -> Self {
        let reader = if let Reader::Anonymous(..) = self.reader { Reader::Others } else { self.reader };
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
    pub last_sequence: u64,
    pub software: Software,
}

pub(super) type Tallies = HashMap<FetchKind, Tally>;

#[derive(Default)]
struct Counted {
    cards: HashMap<AgentId, Tallies>,
    tallies: usize,
    sequence: u64,
}

impl Counted {
    fn add(&mut self, agent: AgentId, kind: FetchKind, tally: Tally) {
        let of_card = self.cards.get_mut(&agent);
        let has_room =
            self.tallies < MOST_DETAILED_TALLIES && of_card.as_ref().is_none_or(|n| n.len() < MOST_TALLIES_PER_CARD);
        if let Some(known) = of_card.and_then(|tallies| tallies.get_mut(&kind)) {
            let later = if tally.last_sequence > known.last_sequence { tally } else { *known };
            *known =
                Tally { fetches: known.fetches + tally.fetches, first_at: known.first_at.min(tally.first_at), ..later };
        } else if !has_room && kind != kind.coarse() {
            self.add(agent, kind.coarse(), tally);
        } else if self.tallies < MOST_TALLIES {
            self.cards.entry(agent).or_default().insert(kind, tally);
            self.tallies += 1;
        }
    }
}

#[derive(Default)]
pub(crate) struct Fetches(Mutex<Counted>);

impl Fetches {
    pub fn count(
        &self,
        agent: AgentId,
        partner: Option<PartnerId>,
        served: Version,
        request: &CardRequest,
        at: Timestamp,
    ) {
        let software = Software::named(request.user_agent);
        let reader = partner.map_or_else(|| Reader::Anonymous(request.address.network(), software), Reader::Partner);
        let kind = FetchKind { reader, served, presented: Presented::in_header(request.if_none_match) };
        let mut counted = self.0.lock();
        counted.sequence += 1;
        let tally = Tally { fetches: 1, first_at: at, last_at: at, last_sequence: counted.sequence, software };
        counted.add(agent, kind, tally);
    }

    pub(super) fn take(&self) -> HashMap<AgentId, Tallies> {
        let mut counted = self.0.lock();
        counted.tallies = 0;
        std::mem::take(&mut counted.cards)
    }

    /// For tallies that could not be written.
    pub(super) fn put_back(&self, agent: AgentId, tallies: &Tallies) {
        let mut counted = self.0.lock();
        tallies.iter().for_each(|(kind, tally)| counted.add(agent, *kind, *tally));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flood(fetches: &Fetches, agent: AgentId, readers: u32) {
        for reader in 0..readers {
            let tag = format!("W/\"{reader:016x}\"");
            let address = ClientAddress(IpAddr::V4(reader.into()));
            let request = CardRequest { address, user_agent: b"crawler/1", if_none_match: Some(tag.as_bytes()) };
            fetches.count(agent, None, Version(u64::MAX), &request, Timestamp(0));
        }
    }

    #[test]
    fn a_flood_at_one_card_is_counted_in_bounded_memory_and_leaves_room_for_other_cards() {
        let (fetches, flooded, quiet) = (Fetches::default(), AgentId::generate(), AgentId::generate());
        flood(&fetches, flooded, 20_000);
        flood(&fetches, quiet, 3);

        let counted = fetches.take();
        assert_eq!(counted[&flooded].len(), MOST_TALLIES_PER_CARD + 1);
        assert_eq!(counted[&flooded].values().map(|tally| tally.fetches).sum::<i64>(), 20_000);
        assert_eq!(counted[&quiet].len(), 3);
    }

    #[test]
    fn a_flood_at_every_card_meets_a_hard_bound() {
        let fetches = Fetches::default();
        (0..MOST_TALLIES).for_each(|_| flood(&fetches, AgentId::generate(), 2));
        assert_eq!(fetches.take().values().map(HashMap::len).sum::<usize>(), MOST_TALLIES);
    }
}
