/// How a provider is spoken to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// Chat completions.
    Openai,
    Anthropic,
    Gemini,
    Ollama,
}
