//! What a partner's task costs, on the General tab.

use leptos::{prelude::*, server_fn::ServerFn};
use types::{AgentId, agents::AgentPatch};

use super::general::patch;
use crate::{action::*, typed, ui::*};

#[component]
pub fn PricePanel(id: AgentId, price: Option<f64>) -> impl IntoView {
    view! {
        <Panel title="Price" lead="Counted in a partner's spend, on top of what the tokens cost.">
            <Form action=SetTaskPrice::PATH submit="Save price">
                <Hidden name="id" value=id />
                <Input
                    label="Price per task"
                    name="task_price"
                    value=price.map(|price| price.to_string()).unwrap_or_default()
                    placeholder="No price"
                    inputmode="decimal"
                    hint="In US dollars, charged once when a partner's task completes. Other endings and members' \
                    chats are not charged, and a new price leaves past tasks as they are."
                />
            </Form>
        </Panel>
    }
}

#[server(prefix = "", endpoint = "agents/price")]
async fn set_task_price(id: AgentId, task_price: String) -> ActionResult {
    let task_price = Some(typed::price("task_price", &task_price)?);
    patch(id, AgentPatch { task_price, ..AgentPatch::default() }, "Price saved").await
}
