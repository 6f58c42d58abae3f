//! A turn's tokens: the provider's counts where it gives them, and estimates until and unless it does.

use models::{BYTES_PER_TOKEN, TokenCounts};

use crate::{engines::Usage, store::rows::connection};

/// US dollars per million tokens, which is also millionths of a dollar per token. Reasoning is priced as output.
#[derive(Clone, Copy)]
pub(super) struct Prices {
    input: f64,
    cached_input: f64,
    output: f64,
}

impl Prices {
    pub fn of(connection: &connection::Model) -> Self {
        let input = connection.input_price.unwrap_or_default();
        let output = connection.output_price.unwrap_or_default();
        Self { input, cached_input: connection.cached_input_price.unwrap_or(input), output }
    }

    pub fn cost(self, tokens: Tokens) -> i64 {
        let input = (tokens.input - tokens.cached) as f64 * self.input + tokens.cached as f64 * self.cached_input;
        (input + tokens.output as f64 * self.output).round() as i64
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tokens {
    pub input: i64,
    pub output: i64,
    /// Of `input`.
    pub cached: i64,
    /// Of `output`.
    pub reasoning: i64,
    pub estimated: bool,
}

pub(super) struct TokenCounter {
    prices: Prices,
    earlier_calls: Tokens,
    call: CallTokens,
}

#[derive(Default)]
struct CallTokens {
    likely_input: i64,
    reported: TokenCounts,
    /// What the model has written since the provider last counted its output.
    uncounted_bytes: usize,
}

impl TokenCounter {
    pub fn new(prices: Prices) -> Self {
        Self { prices, earlier_calls: Tokens::default(), call: CallTokens::default() }
    }

    pub fn begin_call(&mut self, likely_input: i64) {
        self.earlier_calls = self.tokens();
        self.call = CallTokens { likely_input, ..CallTokens::default() };
    }

    pub fn receive(&mut self, bytes: usize) {
        self.call.uncounted_bytes += bytes;
    }

    pub fn report(&mut self, counts: TokenCounts) {
        if counts.output != self.call.reported.output {
            self.call.uncounted_bytes = 0;
        }
        self.call.reported = counts;
    }

    pub fn assume_output(&mut self, at_least: i64) {
        self.call.uncounted_bytes += (at_least - self.output_tokens()).max(0) as usize * BYTES_PER_TOKEN;
    }

    /// For a call that no model read. What the provider has counted stays.
    pub fn drop_estimate(&mut self) {
        self.call.likely_input = 0;
    }

    /// Of the call that is under way.
    pub fn output_tokens(&self) -> i64 {
        self.call.reported.output.unwrap_or(0) + self.call.uncounted_bytes.div_ceil(BYTES_PER_TOKEN) as i64
    }

    /// Of the call that is under way.
    pub fn call_tokens(&self) -> Tokens {
        let CallTokens { likely_input, reported, uncounted_bytes } = &self.call;
        Tokens {
            input: reported.input.unwrap_or(*likely_input),
            output: self.output_tokens(),
            cached: reported.cached,
            reasoning: reported.reasoning,
            estimated: *uncounted_bytes > 0 || (reported.input.is_none() && *likely_input > 0),
        }
    }

    pub fn tokens(&self) -> Tokens {
        let (earlier, call) = (self.earlier_calls, self.call_tokens());
        Tokens {
            input: earlier.input + call.input,
            output: earlier.output + call.output,
            cached: earlier.cached + call.cached,
            reasoning: earlier.reasoning + call.reasoning,
            estimated: earlier.estimated || call.estimated,
        }
    }

    pub fn usage(&self) -> Usage {
        let tokens @ Tokens { input, output, estimated, .. } = self.tokens();
        Usage { input_tokens: input, output_tokens: output, cost: self.prices.cost(tokens), estimated }
    }
}
