//! A turn's tokens: the provider's counts where it gives them, and estimates until and unless it does.

use genai::chat::{ChatMessage, ChatRequest, Tool};

use crate::engines::Usage;

/// US dollars per million tokens, which is also millionths of a dollar per token.
#[derive(Clone, Copy)]
pub(super) struct Prices {
    pub input: f64,
    pub output: f64,
}

/// Near the mean of English, and of Chinese at three bytes a character.
const BYTES_PER_TOKEN: usize = 4;

pub(super) struct Meter {
    prices: Prices,
    earlier_calls: Usage,
    sent_bytes: usize,
    received_bytes: usize,
}

impl Meter {
    pub fn new(prices: Prices) -> Self {
        Self { prices, earlier_calls: Usage::default(), sent_bytes: 0, received_bytes: 0 }
    }

    pub fn send(&mut self, request: &ChatRequest) {
        let messages = request.messages.iter().map(ChatMessage::size);
        let tools = request.tools.iter().flatten().map(Tool::size);
        self.sent_bytes = request.system.iter().map(String::len).chain(messages).chain(tools).sum();
    }

    pub fn receive(&mut self, bytes: usize) {
        self.received_bytes += bytes;
    }

    /// Forgets the open call.
    pub fn withdraw(&mut self) {
        (self.sent_bytes, self.received_bytes) = (0, 0);
    }

    /// Closes the open call with the provider's counts.
    pub fn settle(&mut self, reported: &genai::chat::Usage) {
        self.earlier_calls = self.total(reported.prompt_tokens, reported.completion_tokens);
        self.withdraw();
    }

    pub fn reading(&self) -> Usage {
        self.total(None, None)
    }

    fn total(&self, input: Option<i32>, output: Option<i32>) -> Usage {
        let mut usage = self.earlier_calls;
        for (sum, reported, bytes) in
            [(&mut usage.input_tokens, input, self.sent_bytes), (&mut usage.output_tokens, output, self.received_bytes)]
        {
            // Servers that do not count say zero.
            let reported = reported.filter(|&tokens| tokens > 0);
            *sum += reported.map_or(bytes.div_ceil(BYTES_PER_TOKEN) as i64, i64::from);
            usage.estimated |= reported.is_none() && bytes > 0;
        }
        let cost = usage.input_tokens as f64 * self.prices.input + usage.output_tokens as f64 * self.prices.output;
        Usage { cost: cost.round() as i64, ..usage }
    }
}
