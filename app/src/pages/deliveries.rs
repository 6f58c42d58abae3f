//! Push notifications or alerts, each with its attempts.

use std::time::Duration;

use leptos::prelude::*;
use types::{
    Page, Timestamp,
    deliveries::{Attempt, Delivery, DeliveryState},
};

use crate::{islands::Poll, query::Query, ui::*};

/// The page follows a delivery whose next attempt is this near, or under way.
const SOON: Duration = Duration::from_secs(20);
/// More attempts than this are folded away.
const FEW: usize = 3;

pub fn list(query: &Query, Page { items, next_cursor }: Page<Delivery>) -> AnyView {
    let is_moving =
        items.iter().any(|delivery| delivery.next_attempt_at.is_some_and(|at| at < Timestamp::now() + SOON));
    let sending = is_moving.then(|| view! { <div class="row hint"><Poll />"Sending"</div> });
    let items = items.into_iter().map(item).collect_view();
    view! {
        <ul class="steps deliveries">{items}</ul>
        {sending}
        {pager(query, next_cursor)}
    }
    .into_any()
}

fn item(delivery: Delivery) -> AnyView {
    let mark = match delivery.state {
        DeliveryState::Waiting => badge(Tone::Warn, "Waiting"),
        DeliveryState::Delivered => badge(Tone::Good, "Delivered"),
        DeliveryState::Failed => badge(Tone::Bad, "Given up"),
        DeliveryState::Dropped => badge(Tone::Plain, "Dropped"),
    };
    let title = delivery.text.unwrap_or_else(|| format!("Task {}", delivery.event.replace('_', " ")));
    let count = delivery.attempts.len();
    let is_between_attempts = delivery.attempts.last().is_some_and(|last| last.millis.is_some());
    let next = delivery.next_attempt_at.filter(|_| is_between_attempts).map(|at| view! { ". Next attempt "{when(at)} });
    let attempts = view! { <ol class="hint">{delivery.attempts.into_iter().map(attempt).collect_view()}</ol> };
    let attempts = match count {
        0 => None,
        1..=FEW => Some(attempts.into_any()),
        _ => Some(
            view! { <details><summary>{words::count(count as i64, "attempt")}</summary>{attempts}</details> }
                .into_any(),
        ),
    };
    view! {
        <li data-key=delivery.id.to_string()>
            <div class="subject">
                <p class="words"><bdi>{title}</bdi></p>
                <p class="words hint">{format!("To {}, ", delivery.origin)}{when(delivery.created_at)}{next}</p>
                {attempts}
            </div>
            {mark}
        </li>
    }
    .into_any()
}

fn attempt(Attempt { began_at, millis, status, error }: Attempt) -> AnyView {
    let result = match (status.zip(millis), error) {
        (Some((status, millis)), _) => format!("HTTP {status} after {}", words::millis(millis)),
        (None, Some(error)) => error,
        (None, None) => "No result is recorded.".into(),
    };
    view! { <li class="words">{when(began_at)}": "{result}</li> }.into_any()
}
