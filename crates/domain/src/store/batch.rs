//! One database round trip for all the requests that are waiting at the moment.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

use crate::{Error, Result};

/// Ends the wait on a connection that went silent without closing.
const ROUND_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) struct Batcher<Question, Answer> {
    queue: mpsc::UnboundedSender<(Question, oneshot::Sender<Result<Answer>>)>,
}

impl<Question: Send + 'static, Answer: Send + 'static> Batcher<Question, Answer> {
    /// `round` gets up to `most` questions and answers them in order. One round runs at a time, so a question is
    /// always answered by a round that began after it was asked.
    pub fn start<Round>(most: usize, round: impl Fn(Vec<Question>) -> Round + Send + 'static) -> Self
    where
        Round: Future<Output = Result<Vec<Result<Answer>>>> + Send,
    {
        let (queue, mut waiting) = mpsc::unbounded_channel::<(Question, oneshot::Sender<Result<Answer>>)>();
        tokio::spawn(async move {
            while let Some(first) = waiting.recv().await {
                // Requests that have already reached this process get to join the round.
                until_quiet(|| waiting.len()).await;
                let rest = std::iter::from_fn(|| waiting.try_recv().ok());
                let (questions, askers): (Vec<_>, Vec<_>) = std::iter::once(first).chain(rest).take(most).unzip();
                let outcome = tokio::time::timeout(ROUND_TIMEOUT, round(questions)).await;
                match outcome.unwrap_or_else(|_| Err(Error::unavailable())) {
                    Ok(answers) => askers.into_iter().zip(answers).for_each(|(asker, answer)| drop(asker.send(answer))),
                    Err(error) => askers.into_iter().for_each(|asker| drop(asker.send(Err(error.clone())))),
                }
            }
        });
        Self { queue }
    }

    /// The question is queued at once, and stays queued if the future is dropped.
    pub fn ask(&self, question: Question) -> impl Future<Output = Result<Answer>> + use<Question, Answer> {
        let (asker, answer) = oneshot::channel();
        drop(self.queue.send((question, asker)));
        async { answer.await.unwrap_or_else(|_| Err(Error::unavailable())) }
    }
}

/// Lets other tasks run for as long as that adds to `gathered`, a few times at most. It never waits for a clock, so an idle
/// server loses no time, and a busy one handles more in one go.
async fn until_quiet(gathered: impl Fn() -> usize) {
    const MOST_PASSES: usize = 4;
    for _ in 0..MOST_PASSES {
        let before = gathered();
        tokio::task::yield_now().await;
        if gathered() == before {
            break;
        }
    }
}
