//! Whatever an agent sends, and whenever a reader joins or reads, the reader ends up with the stored artifacts.

use std::sync::Arc;

use a2a::{Artifact, ArtifactUpdate, Content, Message, Part, Role};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;
use types::{ConversationId, tasks::TaskState};

use super::{Follower, LiveTask, Update};
use crate::Claim;
use crate::{engines::Output, tasks::TaskRecord};

#[derive(Clone, Debug)]
enum Step {
    Agent(ArtifactUpdate),
    Join,
    Read(usize),
    Checkpoint,
}

fn part() -> impl Strategy<Value = Part> {
    let content = prop_oneof![
        5 => "[aé]{0,3}".prop_map(Content::Text),
        1 => (0..2).prop_map(|number| Content::Data(json!({"n": number}).into())),
        1 => "[xy]".prop_map(|bytes| Content::Raw(bytes.into())),
    ];
    (content, prop::option::weighted(0.15, "text/(csv|html)"))
        .prop_map(|(content, media_type)| Part { media_type, ..Part::new(content) })
}

fn step() -> impl Strategy<Value = Step> {
    let metadata = prop::option::weighted(0.15, ("[kl]", 0..2).prop_map(|(key, number)| json!({key: number})));
    let head = ("[abc]", prop::option::weighted(0.2, "[NM]"), metadata);
    let update = (head, prop::collection::vec(part(), 0..3), any::<(bool, bool)>());
    prop_oneof![
        6 => update.prop_map(|((id, name, metadata), parts, (append, last_chunk))| {
            Step::Agent(ArtifactUpdate { artifact: Artifact { name, metadata: metadata.map(Into::into), ..Artifact::new(id, parts) }, append, last_chunk })
        }),
        1 => Just(Step::Join),
        3 => any::<usize>().prop_map(Step::Read),
        1 => Just(Step::Checkpoint),
    ]
}

/// Applies updates as the official SDKs do, and knows nothing of [`a2a::artifacts::apply`].
struct Reader(Follower, Vec<Artifact>);

impl Reader {
    fn new(mut follower: Follower) -> Self {
        let artifacts = follower.opening().artifacts;
        Self(follower, artifacts)
    }

    fn read(&mut self) -> bool {
        let held = &mut self.1;
        let apply = |update: Update| {
            let Update::Artifact(ArtifactUpdate { artifact, append, .. }) = update else { return };
            assert!(!artifact.parts.is_empty());
            match held.iter_mut().find(|held| held.artifact_id == artifact.artifact_id) {
                Some(held) if append => {
                    held.parts.extend(artifact.parts);
                    held.name = artifact.name.or(held.name.take());
                    a2a::merge_metadata(&mut held.metadata, artifact.metadata);
                }
                Some(held) => *held = artifact,
                None => {
                    assert!(!append, "an append to an artifact that the reader lacks");
                    held.push(artifact);
                }
            }
        };
        self.0.read(false, apply).unwrap()
    }
}

/// SDKs keep each chunk as a part, so text is compared without its seams.
fn seamless(artifacts: &[Artifact]) -> Vec<Artifact> {
    let pieces = |part: &Part| match part.as_text() {
        Some(text) => text.chars().map(|letter| part.with_content(Content::Text(letter.into()))).collect(),
        None => vec![part.clone()],
    };
    artifacts.iter().map(|artifact| artifact.with_parts(artifact.parts.iter().flat_map(pieces).collect())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_a_reader_is_streamed_adds_up_to_the_stored_task(steps in prop::collection::vec(step(), 0..30)) {
        let question = Message::new("m", Role::User, vec![Part::text("?")]);
        let record = TaskRecord::opening(ConversationId::NIL, "thread".into(), question, Default::default());
        let (here, elsewhere) = (Arc::new(LiveTask::new(record.clone(), Claim::alone())), Arc::new(LiveTask::replaying(record, Claim::alone())));
        let stored = || {
            let record = &here.progress().record;
            TaskRecord { files: record.files.clone(), ..record.row(None, None).unwrap().try_into().unwrap() }
        };
        let mut readers = Vec::from([&here, &elsewhere].map(|live| Reader::new(Follower::from_start(live.clone(), None))));
        for step in steps {
            match step {
                Step::Agent(update) => here.artifact(update),
                Step::Join => readers.extend([&here, &elsewhere].map(|live| Reader::new(Follower::from_now(live.clone(), None)))),
                Step::Read(choice) => {
                    let index = choice % readers.len();
                    readers[index].read();
                }
                Step::Checkpoint => elsewhere.catch_up(stored()),
            }
        }
        here.update(|progress| progress.record.end(TaskState::Completed, None));
        elsewhere.catch_up(stored());

        let task = stored().task();
        prop_assert_eq!(&elsewhere.progress().record.task().artifacts, &task.artifacts);
        for mut reader in readers {
            while !reader.read() {}
            prop_assert_eq!(seamless(&reader.1), seamless(&task.artifacts));
        }
    }
}
