//! The gauge of doors that should answer and cannot, in all teams.

use std::{collections::HashSet, sync::Arc};

use sea_orm::{ColumnTrait, EntityTrait, Iterable, QueryFilter};
use tokio::sync::Mutex;
use types::{AgentId, agents::DoorState, channels::Channel};

use crate::{Result, catalog::door, store::rows::agent, tasks::Tasks};

/// It holds the doors that were silent at the last reading, whose values have to go back to zero.
#[derive(Clone, Default)]
pub struct SilentDoorGauge(Arc<Mutex<HashSet<(AgentId, Channel)>>>);

impl SilentDoorGauge {
    pub async fn update(&self, app: &Tasks) -> Result<()> {
        let mut earlier = self.0.lock().await;
        let agents = agent::Entity::find().filter(agent::Column::DeletedAt.is_null());
        let mut silent = HashSet::new();
        for (agent, doors) in door::expected_to_answer(&app.db.read, agents).await? {
            let channels = Channel::iter().filter(|channel| matches!(doors.state(*channel), DoorState::Silent { .. }));
            silent.extend(channels.map(|channel| (agent.id, channel)));
        }
        for door @ (agent, channel) in earlier.union(&silent) {
            let gauge =
                metrics::gauge!("doorplate_door_silent", "agent" => agent.to_string(), "channel" => channel.name());
            gauge.set(u8::from(silent.contains(door)));
        }
        *earlier = silent;
        Ok(())
    }
}
