//! A turn's tokens: the provider's counts where it gives them, and estimates until and unless it does.

use models::TokenCounts;

use crate::engines::Usage;

/// US dollars per million tokens, which is also millionths of a dollar per token.
#[derive(Clone, Copy)]
pub(super) struct Prices {
    pub input: f64,
    pub output: f64,
}

/// Near the mean of English, and of Chinese at three bytes a character.
const BYTES_PER_TOKEN: usize = 4;

pub(super) struct TokenCounter {
    prices: Prices,
    earlier_calls: Usage,
    sent_bytes: usize,
    received_bytes: usize,
}

impl TokenCounter {
    pub fn new(prices: Prices) -> Self {
        Self { prices, earlier_calls: Usage::default(), sent_bytes: 0, received_bytes: 0 }
    }

    pub fn begin_call(&mut self, sent_bytes: usize) {
        self.sent_bytes = sent_bytes;
    }

    pub fn receive(&mut self, bytes: usize) {
        self.received_bytes += bytes;
    }

    pub fn forget_call(&mut self) {
        (self.sent_bytes, self.received_bytes) = (0, 0);
    }

    pub fn end_call(&mut self, reported: TokenCounts) {
        self.earlier_calls = self.total(reported);
        self.forget_call();
    }

    pub fn usage(&self) -> Usage {
        self.total(TokenCounts::default())
    }

    fn total(&self, TokenCounts { input, output }: TokenCounts) -> Usage {
        let mut usage = self.earlier_calls;
        for (sum, reported, bytes) in
            [(&mut usage.input_tokens, input, self.sent_bytes), (&mut usage.output_tokens, output, self.received_bytes)]
        {
            *sum += reported.unwrap_or(bytes.div_ceil(BYTES_PER_TOKEN) as i64);
            usage.estimated |= reported.is_none() && bytes > 0;
        }
        let cost = usage.input_tokens as f64 * self.prices.input + usage.output_tokens as f64 * self.prices.output;
        Usage { cost: cost.round() as i64, ..usage }
    }
}
