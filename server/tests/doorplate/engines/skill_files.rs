use std::io::{Cursor, Write};

use reqwest::Method;
use serde_json::{Value, json};
use types::connections::ConnectionKind;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::Scene;
use crate::harness::{Owner, Reply, Script, Skill, TestApp};

pub(super) const HOURS: &str = "---\nname: hours\ndescription: When we are open.\nlicense: MIT\n---\n\nNine to five.\n";

pub(super) async fn import(owner: &Owner, file: impl Into<reqwest::Body>) -> Reply {
    Reply::to(owner.request(Method::POST, "/skills/import").body(file)).await
}

pub(super) fn zip_of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        let method = if text.len() > 100 { CompressionMethod::Deflated } else { CompressionMethod::Stored };
        zip.start_file(path, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub(super) fn paths_in(reply: &Reply) -> Vec<String> {
    ZipArchive::new(Cursor::new(&reply.body)).unwrap().file_names().map(|name| name.unwrap().into()).collect()
}

pub(super) fn first(imported: &Value) -> Skill {
    serde_json::from_value(imported["items"][0].clone()).unwrap()
}

#[tokio::test]
async fn a_skill_md_is_imported_exported_as_it_came_and_updated_by_importing_again() {
    let (_app, owner) = TestApp::with_owner().await;

    let imported = import(&owner, HOURS).await.ok();
    assert_eq!((&imported["items"][0]["body"], &imported["warnings"]), (&json!("Nine to five."), &json!([])));
    assert_eq!(owner.get(&format!("{}/export", first(&imported).path())).await.text(), HOURS);
    let again = import(&owner, format!("\u{feff}{}", HOURS.replace('\n', "\r\n"))).await.ok();
    assert_eq!((&again["items"], &again["warnings"]), (&imported["items"], &imported["warnings"]));
    assert_eq!([&imported["changes"][0]["outcome"], &again["changes"][0]["outcome"]], ["added", "unchanged"]);

    owner.patch(&first(&imported).path(), json!({"name": "Opening hours"})).await.ok();
    let updated = import(&owner, HOURS.replace("five", "six")).await.ok()["items"][0].take();
    assert_eq!((&updated["name"], &updated["body"]), (&json!("Opening hours"), &json!("Nine to six.")));
    assert_eq!(owner.items("/skills").await.len(), 1);
}

#[tokio::test]
async fn a_zip_brings_its_skills_and_their_documents_and_warns_of_the_rest() {
    let (_app, owner) = TestApp::with_owner().await;
    let zip = zip_of([
        ("repo/README.md", "Outside every skill."),
        ("repo/.claude/skills/hours/SKILL.md", HOURS),
        ("repo/.claude/skills/hours/references/holidays.md", "Closed at Easter."),
        ("repo/.claude/skills/hours/scripts/open.sh", "exit 1"),
        ("repo/.claude/skills/hours/.DS_Store", "\0"),
        ("__MACOSX/repo/hours/SKILL.md", "\0"),
        ("repo\\parking\\skill.md", "---\ndescription: Where to wait.\n---"),
        ("repo/broken/SKILL.md", "---\nname: broken\n---\nNo description."),
        ("repo/copy/SKILL.md", HOURS),
    ]);

    let imported = import(&owner, zip).await.ok();

    let names: Vec<&Value> = imported["items"].as_array().unwrap().iter().map(|skill| &skill["name"]).collect();
    assert_eq!(names, ["hours", "parking"]);
    assert_eq!(
        imported["warnings"],
        json!([
            "repo/.claude/skills/hours/SKILL.md: Left out, as only UTF-8 documents are kept beside it: scripts/open.sh.",
            "repo/broken/SKILL.md was not imported. Its front matter has no `description`.",
            "repo/copy/SKILL.md was not imported. An earlier skill in the zip has the same `name`.",
            "repo/parking/SKILL.md: It has no `name`, so it is named after its folder.",
        ])
    );
    let files = owner.items(&format!("{}/files", first(&imported).path())).await;
    assert_eq!(files, [json!({"path": "references/holidays.md", "title": "Holidays", "characters": 17})]);
    assert_eq!(imported["skipped"][1]["path"], "repo/README.md");
}

#[tokio::test]
async fn both_engines_answer_from_a_reference_file_as_last_imported() {
    let scene = Scene::new(&[]).await;
    let zip = |holidays| zip_of([("SKILL.md", HOURS), ("holidays.md", holidays), ("LICENSE", "Easter Easter")]);
    let skill = first(&import(&scene.owner, zip("Closed at Easter.")).await.ok());
    scene.owner.attach(&scene.agent, &skill).await;
    assert_eq!(scene.ask("And at Easter?").await.answer(), "Closed at Easter.\n\nSource: Holidays");

    import(&scene.owner, zip("Easter is a working day.")).await.ok();
    import(&scene.owner, HOURS).await.ok();
    assert_eq!(scene.ask("And at Easter?").await.answer(), "Easter is a working day.\n\nSource: Holidays");

    let provider = crate::harness::Provider::behind(&scene.owner, &scene.agent, ConnectionKind::Openai).await;
    provider.will(Script::new().call("read_skill", json!({"name": "hours", "file": "./holidays.md"})));
    scene.ask("Hello").await;
    assert!(provider.requests()[1].mentions("Easter is a working day."));

    import(&scene.owner, zip_of([("SKILL.md", HOURS)])).await.ok();
    assert_eq!(scene.owner.items(&format!("{}/files", skill.path())).await, [] as [Value; 0]);
}

#[tokio::test]
async fn a_library_moves_to_another_team_whole_and_importing_it_again_changes_nothing() {
    let (app, owner) = TestApp::with_owner().await;
    let outsider = app.other_team().await;
    import(&owner, zip_of([("hours/SKILL.md", HOURS), ("hours/faq.md", "Not on Sundays.")])).await.ok();
    for (name, body) in [("Returns: EU", "---\nFirst"), ("Returns: EU", "Second"), ("退货", "")] {
        let new = json!({"name": name, "description": "One line.\n---\nname: two", "body": body, "deprecated": true});
        owner.post("/skills", new).await.ok();
    }

    let exported = owner.get("/skills/export").await;
    let imported = import(&outsider, exported.body.clone()).await.ok();

    assert_eq!(exported.header("content-disposition"), "attachment; filename=\"skills.zip\"");
    assert_eq!(imported["warnings"], json!([]));
    assert_eq!(outsider.get("/skills/export").await.body, exported.body);
    let again = import(&outsider, exported.body).await.ok();
    assert_eq!((&again["items"], &again["warnings"]), (&imported["items"], &imported["warnings"]));
}

#[tokio::test]
async fn a_path_in_a_zip_is_only_a_name_and_leads_nowhere_on_export() {
    let (_app, owner) = TestApp::with_owner().await;

    let imported =
        import(&owner, zip_of([("SKILL.md", HOURS), ("../../up.md", "a"), ("/C:\\root.md", "b")])).await.ok();

    let mut paths = paths_in(&owner.get(&format!("{}/export", first(&imported).path())).await);
    paths.sort();
    assert_eq!(paths, ["hours/C_/root.md", "hours/SKILL.md", "hours/up.md"]);
}

#[tokio::test]
async fn a_zip_is_bounded_in_entries_and_in_what_it_unpacks_to() {
    let (_app, owner) = TestApp::with_owner().await;
    let names: Vec<String> = (0..=100_000).map(|number| number.to_string()).collect();
    let crowded = zip_of(names.iter().map(|name| (name.as_str(), "")));
    let mut one = ZipArchive::new(Cursor::new(zip_of([("0/SKILL.md", &*"a".repeat(1 << 20))]))).unwrap();
    let mut bomb = ZipWriter::new(Cursor::new(Vec::new()));
    for copy in 0..129 {
        bomb.raw_copy_file_rename(one.by_index_raw(0).unwrap(), format!("{copy}/SKILL.md")).unwrap();
    }

    assert!(import(&owner, crowded).await.refused(413).to_string().contains("100000 entries"));
    assert!(import(&owner, bomb.finish().unwrap().into_inner()).await.refused(413).to_string().contains("128 MiB"));
}

#[tokio::test]
async fn a_file_that_is_no_skill_is_refused_with_the_cause() {
    let (_app, owner) = TestApp::with_owner().await;
    let cases: [(Vec<u8>, &str); 9] = [
        (Vec::new(), "does not begin with front matter"),
        ("---\nname: hours\nNine to five.".into(), "not closed"),
        ("---\ndescription: Nameless.\n---".into(), "no `name`"),
        (HOURS.replace("Nine", "\0").into(), "NUL"),
        (HOURS.replace("hours", &"h".repeat(201)).into(), "at most 200 characters"),
        (b"\xff\xfe-\0-\0-\0".into(), "not UTF-8"),
        (zip_of([("logo.png", "")]), "logo.png. It is an image."),
        ("%PDF-1.7".into(), "in a zip, or with its name"),
        (zip_of([("SKILL.md", HOURS)])[..60].into(), "zip cannot be read"),
    ];
    for (file, cause) in cases {
        let problem = import(&owner, file).await.refused(422).to_string();
        assert!(problem.contains(cause), "{problem}");
    }
    assert_eq!(owner.items("/skills").await.len(), 0);
}

#[tokio::test]
async fn file_names_in_an_older_encoding_are_named_as_the_cause_of_their_garbling() {
    let (_app, owner) = TestApp::with_owner().await;
    let mut zip = zip_of([("SKILL.md", HOURS), ("NAME.md", "Closed."), ("退货.md", "Thirty days.")]);
    // The name is in the entry's header and in the zip's directory. These bytes are 假期 in GBK.
    while let Some(at) = zip.windows(4).position(|bytes| bytes == b"NAME") {
        zip[at..at + 4].copy_from_slice(b"\xbc\xd9\xc6\xda");
    }

    let imported = import(&owner, zip).await.ok();

    let warning = "The zip's file names are not UTF-8 but in an older encoding, such as GBK, so these may be garbled: \
        ╝┘╞┌.md. Make the zip again with UTF-8 names.";
    assert_eq!(imported["warnings"], json!([warning]));
    assert_eq!(imported["changes"][0]["files"]["added"], json!(["╝┘╞┌.md", "退货.md"]));
}

#[tokio::test]
async fn an_export_carries_the_published_address_and_a_file_without_one_leaves_it() {
    let (app, owner) = TestApp::with_owner().await;
    let (skill, address) = (first(&import(&owner, HOURS).await.ok()), "https://depot.example/hours");
    owner.patch(&skill.path(), json!({"published_url": address})).await.ok();
    let exported = owner.get(&format!("{}/export", skill.path())).await.text().to_owned();

    assert_eq!(import(&app.other_team().await, exported.clone()).await.ok()["items"][0]["published_url"], address);
    for file in [exported.clone(), HOURS.into()] {
        assert_eq!(import(&owner, file).await.ok()["changes"][0]["outcome"], "unchanged");
    }
    assert_eq!(import(&owner, HOURS.replace("five", "six")).await.ok()["items"][0]["published_url"], address);
    let moved = import(&owner, exported.replace("depot.example", "yard.example")).await.ok();
    assert_eq!(moved["changes"][0]["fields"], json!(["body", "published_url"]));
    assert_eq!(moved["items"][0]["published_url"], "https://yard.example/hours");
    import(&owner, exported.replace("https:", "javascript:")).await.refused(422);
}
