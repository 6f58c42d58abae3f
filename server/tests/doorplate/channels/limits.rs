use super::{Limit, Published};
use crate::{door::seven_crates, harness::Script};

on_every_channel!(
    the_message_rate_holds_until_it_is_raised,
    tasks_at_once_are_counted_across_replicas,
    the_cap_on_tasks_holds_across_replicas_and_restarts,
    a_burst_does_not_pass_the_cap_on_tasks,
    spent_tokens_refuse_before_the_model_is_called,
    full_storage_refuses_until_tasks_are_erased,
);

async fn the_message_rate_holds_until_it_is_raised(on: Published) {
    on.set(Limit::MessagesPerMinute, 1).await;
    on.ask("bolts?").await;

    on.assert_limited(&on.depot.app, "1 messages a minute").await;

    on.set(Limit::MessagesPerMinute, 3).await;
    for _ in 0..3 {
        on.ask("bolts?").await;
    }
}

async fn tasks_at_once_are_counted_across_replicas(on: Published) {
    let (other, provider) = (on.depot.app.replica().await, on.depot.model().await);
    provider.will(seven_crates());
    on.set(Limit::TasksAtOnce, 1).await;
    let stream = on.stream_until("Sev").await;

    on.assert_limited(&other, "1 tasks at once").await;

    provider.release();
    stream.text().await.unwrap();
    on.ask("nuts?").await;
}

async fn the_cap_on_tasks_holds_across_replicas_and_restarts(mut on: Published) {
    on.set(Limit::Tasks, 2).await;
    on.ask("bolts?").await;
    on.depot.app.restart().await;
    on.ask("bolts?").await;

    on.assert_limited(&on.depot.app.replica().await, "its 2 tasks").await;
    on.depot.app.restart().await;
    on.assert_limited(&on.depot.app, "its 2 tasks").await;

    // Publishing anew does not begin the count anew.
    on.unpublish().await;
    on.publish().await;
    on.set(Limit::Tasks, 2).await;
    on.assert_limited(&on.depot.app, "its 2 tasks").await;
}

async fn a_burst_does_not_pass_the_cap_on_tasks(on: Published) {
    on.set(Limit::Tasks, 2).await;

    let replies = futures::future::join_all((0..8).map(|_| on.send(&on.depot.app, "bolts?"))).await;

    assert_eq!(replies.iter().filter(|reply| reply.status == 200 && on.wait_in(reply).is_none()).count(), 2);
    assert_eq!(on.tasks().await.len(), 2);
}

async fn spent_tokens_refuse_before_the_model_is_called(mut on: Published) {
    let provider = on.depot.model().await;
    provider.will(Script::says("Seven.").usage(800, 200));
    on.set(Limit::Tokens, 1_000).await;
    on.ask("bolts?").await;

    on.assert_limited(&on.depot.app.replica().await, "its 1000 tokens").await;
    on.depot.app.restart().await;
    on.assert_limited(&on.depot.app, "its 1000 tokens").await;
    assert_eq!(provider.requests().len(), 1);

    on.set(Limit::Tokens, 100_000).await;
    on.ask("nuts?").await;
}

async fn full_storage_refuses_until_tasks_are_erased(on: Published) {
    let provider = on.depot.model().await;
    on.set(Limit::StorageMib, 1).await;
    for _ in 0..3 {
        provider.will(Script::says(&"bolt ".repeat(80_000)).usage(10, 10));
        on.ask("bolts?").await;
    }

    on.assert_limited(&on.depot.app, "1 MiB of storage").await;

    on.depot.owner.delete(&on.conversation().await).await.ok();
    on.ask("bolts?").await;
}
