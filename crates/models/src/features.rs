use reqwest::StatusCode;

/// What a call asks for beyond a plain answer. Not every server has all of it.
#[derive(Clone, Copy)]
pub struct RequestFeatures {
    pub tools: bool,
    /// The tools stay declared, since earlier messages name them, and may not be called.
    pub answer_now: bool,
    pub(crate) usage: bool,
    pub(crate) reasoning: bool,
    pub(crate) token_cap: bool,
}

impl RequestFeatures {
    pub const ALL: Self = Self { tools: true, answer_now: false, usage: true, reasoning: true, token_cap: true };

    /// Stops asking for what a refusal complains of. False if it names nothing that is still asked for.
    pub fn leave_out(&mut self, status: StatusCode, complaint: &str) -> bool {
        // llama.cpp refuses tools with a 500, and OpenRouter with a 404.
        if !matches!(status.as_u16(), 400 | 404 | 422 | 500 | 501) {
            return false;
        }
        let complaint = complaint.to_lowercase();
        let extras: [(&mut bool, &[&str]); 4] = [
            (&mut self.usage, &["stream_options"]),
            (&mut self.token_cap, &["max_tokens", "max_completion_tokens", "maxoutputtokens", "context length"]),
            (&mut self.reasoning, &["thinking", "thought", "reasoning_content"]),
            (&mut self.tools, &["tool", "function"]),
        ];
        extras
            .into_iter()
            .any(|(asked, words)| words.iter().any(|word| complaint.contains(word)) && std::mem::take(asked))
    }
}
