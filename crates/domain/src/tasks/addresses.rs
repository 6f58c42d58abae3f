//! What each address has drawn of a caller that many people share. It is kept in one replica's memory.

use std::{collections::HashMap, net::IpAddr, time::Duration};

use super::TaskError;
use crate::{
    base::{
        rate::{self, Bucket, Rate},
        time::DAY,
    },
    publishing::access::AddressLimits,
};

/// For one caller, so a flood at one agent pushes out none of another's.
const MOST_ADDRESSES: usize = 4_096;
const TASKS_AT_ONCE: usize = 3;
const REQUESTS_AT_ONCE: usize = 16;
const REQUESTS_PER_MESSAGE: i64 = 12;

/// Times are in nanoseconds since 1970.
#[derive(Default)]
pub(super) struct Addresses(HashMap<IpAddr, Drawn>);

#[derive(Default)]
struct Drawn {
    messages: Bucket,
    /// The rate at which `messages` was last drawn from.
    rate: Rate,
    requests: Bucket,
    /// The number of the day that `day_messages` and `day_tokens` count.
    day: i64,
    day_messages: i64,
    day_tokens: i64,
    running: usize,
    open: usize,
}

impl Addresses {
    pub fn open_request(&mut self, limits: &AddressLimits, now: i64) -> Result<(), TaskError> {
        let drawn = self.of(limits.network, now);
        if drawn.open >= REQUESTS_AT_ONCE {
            let limit = format!("Your address may have {REQUESTS_AT_ONCE} requests open at once");
            return Err(TaskError::limited(limit, Duration::ZERO));
        }
        let requests = limits.messages_per_minute * REQUESTS_PER_MESSAGE;
        let refusal = |wait| TaskError::limited(format!("Your address may make {requests} requests a minute"), wait);
        drawn.requests.draw(Rate::per_minute(requests), now).map_err(refusal)?;
        drawn.open += 1;
        Ok(())
    }

    pub fn close_request(&mut self, network: IpAddr) {
        self.0.entry(network).and_modify(|drawn| drawn.open -= 1);
    }

    pub fn start_turn(&mut self, limits: &AddressLimits, now: i64) -> Result<(), TaskError> {
        let AddressLimits { network, messages_per_minute, daily_messages, daily_tokens } = *limits;
        let drawn = self.of(network, now);
        if drawn.day != day_of(now) {
            (drawn.day, drawn.day_messages, drawn.day_tokens) = (day_of(now), 0, 0);
        }
        let until_tomorrow = DAY - Duration::from_nanos((now % rate::nanos(DAY)).unsigned_abs());
        if drawn.day_messages >= daily_messages {
            return Err(TaskError::limited(
                format!("Your address may send {daily_messages} messages a day"),
                until_tomorrow,
            ));
        }
        if drawn.day_tokens >= daily_tokens {
            return Err(TaskError::limited(
                format!("Your address has used its {daily_tokens} tokens for the day"),
                until_tomorrow,
            ));
        }
        if drawn.running >= TASKS_AT_ONCE {
            return Err(TaskError::limited(
                format!("Your address may run {TASKS_AT_ONCE} tasks at once"),
                Duration::ZERO,
            ));
        }
        let rate = Rate::per_minute(messages_per_minute);
        // A debt is kept as time, so a single message at a low rate would use up a whole minute of a higher one.
        if std::mem::replace(&mut drawn.rate, rate).cost > rate.cost {
            drawn.messages = Bucket::default();
        }
        let limit = || format!("Your address may send {messages_per_minute} messages a minute");
        drawn.messages.draw(rate, now).map_err(|wait| TaskError::limited(limit(), wait))?;
        drawn.day_messages += 1;
        drawn.running += 1;
        Ok(())
    }

    pub fn spend(&mut self, network: IpAddr, tokens: i64) {
        self.0.entry(network).and_modify(|drawn| drawn.day_tokens += tokens);
    }

    pub fn end_turn(&mut self, network: IpAddr) {
        self.0.entry(network).and_modify(|drawn| drawn.running -= 1);
    }

    /// For a message that started no turn after all.
    pub fn refund(&mut self, network: IpAddr) {
        if let Some(drawn) = self.0.get_mut(&network) {
            drawn.messages.give_back(drawn.rate);
            drawn.day_messages = (drawn.day_messages - 1).max(0);
        }
    }

    pub fn forget_idle(&mut self, now: i64) {
        self.0.retain(|_, drawn| drawn.is_in_use() || drawn.weight(now) > (0, 0, now));
        self.0.shrink_to_fit();
    }

    fn of(&mut self, network: IpAddr, now: i64) -> &mut Drawn {
        if self.0.len() >= MOST_ADDRESSES && !self.0.contains_key(&network) {
            self.forget_lightest(now);
        }
        self.0.entry(network).or_default()
    }

    /// Half at once, so that a flood of new addresses pays for one sort in thousands of requests. Those in use are few,
    /// since the caller's own limits bound them.
    fn forget_lightest(&mut self, now: i64) {
        let unused = self.0.iter().filter(|(_, drawn)| !drawn.is_in_use());
        let mut unused = Vec::from_iter(unused.map(|(network, drawn)| (drawn.weight(now), *network)));
        unused.sort_unstable();
        for (_, network) in unused.iter().take(MOST_ADDRESSES / 2) {
            self.0.remove(network);
        }
    }
}

impl Drawn {
    fn is_in_use(&self) -> bool {
        self.running > 0 || self.open > 0
    }

    /// What the address would gain by being forgotten.
    fn weight(&self, now: i64) -> (i64, i64, i64) {
        let (tokens, messages) = if self.day == day_of(now) { (self.day_tokens, self.day_messages) } else { (0, 0) };
        (tokens, messages, self.messages.full_at.max(self.requests.full_at))
    }
}

fn day_of(now: i64) -> i64 {
    now / rate::nanos(DAY)
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    const NOON: i64 = (20_000 * 24 + 12) * 3_600 * 1_000_000_000;

    fn address(number: u32) -> AddressLimits {
        AddressLimits {
            network: Ipv4Addr::from_bits(number).into(),
            messages_per_minute: 10,
            daily_messages: 1,
            daily_tokens: 1,
        }
    }

    #[test]
    fn a_flood_of_addresses_stays_within_the_table_and_frees_none_that_has_used_up_its_day() {
        let (mut addresses, spent) = (Addresses::default(), address(0));
        addresses.start_turn(&spent, NOON).unwrap();
        addresses.end_turn(spent.network);

        for other in (1..50_000).map(address) {
            addresses.open_request(&other, NOON).unwrap();
            addresses.close_request(other.network);
            assert!(addresses.0.len() <= MOST_ADDRESSES);
        }
        addresses.forget_idle(NOON + rate::nanos(DAY / 4));

        assert_eq!(addresses.0.len(), 1);
        assert!(addresses.start_turn(&spent, NOON + rate::nanos(DAY / 4)).is_err());
        assert!(addresses.start_turn(&spent, NOON + rate::nanos(DAY / 2)).is_ok());
    }

    #[test]
    fn an_address_that_has_used_up_its_tokens_outlasts_those_with_more_messages() {
        let limits = |number| AddressLimits { daily_messages: 50, daily_tokens: 1_000, ..address(number) };
        let mut addresses = Addresses::default();
        let mut ask = |limits: &AddressLimits, tokens| {
            addresses.start_turn(limits, NOON)?;
            addresses.spend(limits.network, tokens);
            addresses.end_turn(limits.network);
            Ok::<_, TaskError>(())
        };
        ask(&limits(0), 1_000).unwrap();

        (2..20_000).for_each(|number| ask(&limits(number / 2), 10).unwrap());

        assert!(ask(&limits(0), 1).is_err());
    }

    #[test]
    fn an_address_has_only_so_many_requests_open() {
        let mut addresses = Addresses::default();
        assert_eq!((0..100).filter(|_| addresses.open_request(&address(1), NOON).is_ok()).count(), REQUESTS_AT_ONCE);
        assert!(addresses.open_request(&address(2), NOON).is_ok());
        addresses.close_request(address(1).network);
        assert!(addresses.open_request(&address(1), NOON).is_ok());
    }
}
