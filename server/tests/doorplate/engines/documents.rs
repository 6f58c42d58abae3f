//! Files without a SKILL.md become the documents of one skill.

use reqwest::Method;
use serde_json::{Value, json};

use super::{
    Scene,
    skill_files::{HOURS, first, import, paths_in, zip_of},
    skill_import::import_with,
};
use crate::harness::{Owner, Reply, TestApp};

const CANCEL: &str =
    "<nav>Home</nav><h1>Cancel a plan</h1><p>Open Settings and choose Cancel.</p><footer>Acme</footer>";

async fn import_form(owner: &Owner, files: &[(&str, &str)]) -> Reply {
    import_form_with(owner, "", files).await
}

async fn import_form_with(owner: &Owner, query: &str, files: &[(&str, &str)]) -> Reply {
    let part = |(path, text): &(&str, &str)| {
        format!("--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{path}\"\r\n\r\n{text}\r\n")
    };
    let request = owner
        .request(Method::POST, &format!("/skills/import?{query}"))
        .header("content-type", "multipart/form-data; boundary=edge");
    Reply::to(request.body(String::from_iter(files.iter().map(part)) + "--edge--\r\n")).await
}

/// What happened to which skill, such as "added Help".
fn outcome(imported: &Value) -> String {
    let change = &imported["changes"][0];
    format!("{} {}", change["outcome"].as_str().unwrap(), change["name"].as_str().unwrap())
}

async fn titles(owner: &Owner, imported: &Value) -> Value {
    let files = owner.items(&format!("{}/files", first(imported).path())).await;
    files.iter().map(|file| (file["path"].as_str().unwrap(), file["title"].clone())).collect()
}

#[tokio::test]
async fn a_zipped_folder_becomes_one_skill_that_answers_and_what_is_left_out_is_named() {
    let scene = Scene::new(&[]).await;
    let zip = zip_of([
        ("Help centre/billing/cancel.html", CANCEL),
        ("Help centre/start.mdx", "---\ntitle: First steps\n---\nSign up."),
        ("Help centre/Prices.CSV", "Plan;Price\nSmall;4\n"),
        ("Help centre/logo.png", "\0"),
        ("Help centre/terms.pdf", "Not found"),
        ("Help centre/.git/HEAD", "main"),
        ("Help centre/.git/notes.md", "Private."),
        ("__MACOSX/Help centre/._start.mdx", "\0"),
    ]);

    let imported = import(&scene.owner, zip).await.ok();

    assert_eq!([&imported["items"][0]["name"], &imported["items"][0]["slug"]], ["Help centre", "help-centre"]);
    assert_eq!(
        titles(&scene.owner, &imported).await,
        json!({"Prices.CSV": "Prices", "billing/cancel.html": "Cancel a plan", "start.mdx": "First steps"})
    );
    assert_eq!(
        imported["warnings"],
        json!([
            "Left out: terms.pdf. It is damaged, or is not what its name says.",
            "Left out: logo.png. It is an image."
        ])
    );
    let skipped = Vec::from_iter(imported["skipped"].as_array().unwrap().iter().map(|file| &file["path"]));
    assert_eq!(skipped, ["Help centre/.git/", "Help centre/logo.png", "Help centre/terms.pdf"]);
    scene.owner.attach(&scene.agent, &first(&imported)).await;
    let answer = scene.ask("What do I choose in Settings?").await.answer().to_owned();
    assert!(answer.contains("Open Settings and choose Cancel."), "{answer}");
}

#[tokio::test]
async fn importing_again_says_first_what_it_replaces_and_drops_and_keeps_what_was_written() {
    let (_app, owner) = TestApp::with_owner().await;
    let zip = zip_of([("help/same.html", CANCEL), ("help/changed.md", "Old."), ("help/gone.txt", "Gone.")]);
    let skill = first(&import(&owner, zip).await.ok());
    owner.patch(&skill.path(), json!({"name": "Support", "description": "Ours.", "body": "Be kind."})).await.ok();
    let zip = zip_of([("help/same.html", CANCEL), ("help/changed.md", "New."), ("help/new.md", "# Fresh")]);

    let preview = import_with(&owner, "dry_run=true", zip.clone()).await.ok();
    assert_eq!(
        preview["changes"][0]["files"],
        json!({"added": ["new.md"], "replaced": ["changed.md"], "deleted": ["gone.txt"]})
    );
    let imported =
        import_with(&owner, &format!("token={}", preview["token"].as_str().unwrap()), zip.clone()).await.ok();

    assert_eq!(
        ["name", "description", "body"].map(|field| &imported["items"][0][field]),
        ["Support", "Ours.", "Be kind."]
    );
    let paths = paths_in(&owner.get(&format!("{}/export", skill.path())).await);
    assert_eq!(paths, ["help/SKILL.md", "help/changed.md", "help/new.md", "help/same.html.doorplate.md"]);
    assert_eq!(import(&owner, zip).await.ok()["changes"][0]["outcome"], "unchanged");
}

#[tokio::test]
async fn an_export_of_documents_imports_as_the_same_skill_whatever_their_paths() {
    let (app, owner) = TestApp::with_owner().await;
    let outsider = app.other_team().await;
    let long = format!("{}.html", "a".repeat(500));
    let paths = ["a.html", "a.html.md", "b.csv", "scripts/run.md", "assets/c.html", "SKILL.md", "d/skill.md", &long];
    let imported = import_with(&owner, "name=Help", zip_of(paths.map(|path| (path, CANCEL)))).await.ok();
    assert_eq!(imported["changes"][0]["files"]["added"].as_array().unwrap().len(), paths.len());

    let exported = owner.get("/skills/export").await.body;
    let moved = import(&outsider, exported.clone()).await.ok();

    assert_eq!((&moved["warnings"], &moved["skipped"]), (&json!([]), &json!([])));
    assert_eq!(titles(&outsider, &moved).await, titles(&owner, &imported).await);
    assert_eq!(outsider.get("/skills/export").await.body, exported);
    assert_eq!(import(&owner, exported).await.ok()["changes"][0]["outcome"], "unchanged");
}

#[tokio::test]
async fn loose_files_replace_those_that_they_share_most_paths_with_and_no_others() {
    let (_app, owner) = TestApp::with_owner().await;
    let mut done = Vec::new();
    for files in [
        &[("a.md", "One."), ("b.md", "Two.")][..],
        &[("c.md", "Three."), ("退货.md", "Four.")],
        &[("c.md", "Three."), ("退货.md", "Five."), ("e.md", "Six.")],
        &[("Price list.csv", "Plan,Price\nSmall,4")],
        &[("saved.md", HOURS)],
    ] {
        done.push(outcome(&import_form(&owner, files).await.ok()));
    }

    assert_eq!(
        done,
        ["added Documents", "added Documents 2", "replaced Documents 2", "added Price list", "added hours"]
    );
}

#[tokio::test]
async fn pages_beside_a_skill_md_are_converted_but_not_its_templates_or_data() {
    let (_app, owner) = TestApp::with_owner().await;
    let files = [("SKILL.md", HOURS), ("cancel.html", CANCEL), ("assets/mail.html", CANCEL), ("days.csv", "a,b\n1,2")];

    let imported = import(&owner, zip_of(files)).await.ok();

    assert_eq!(imported["skipped"][0]["path"], "assets/mail.html");
    let paths = paths_in(&owner.get(&format!("{}/export", first(&imported).path())).await);
    assert_eq!(paths, ["hours/SKILL.md", "hours/cancel.html.doorplate.md", "hours/days.csv"]);
}

#[tokio::test]
async fn more_documents_than_one_statement_takes_are_stored() {
    let (_app, owner) = TestApp::with_owner().await;
    let paths = Vec::from_iter((0..12_000).map(|number| format!("{number}.md")));

    let imported = import(&owner, zip_of(paths.iter().map(|path| (path.as_str(), "Text.")))).await.ok();

    assert_eq!(owner.items(&format!("{}/files", first(&imported).path())).await.len(), paths.len());
}

#[tokio::test]
async fn an_inferred_name_is_numbered_beside_an_unrelated_skill_and_finds_its_own_again() {
    let (_app, owner) = TestApp::with_owner().await;
    let hours = import(&owner, zip_of([("hours/SKILL.md", HOURS), ("hours/a.md", "# A")])).await.ok();
    let mut done = vec![outcome(&import_form(&owner, &[("hours.md", "Unrelated.")]).await.ok())];
    for files in [
        &[("hours/SKIL.md", HOURS)][..],
        &[("docs/index.md", "One."), ("docs/a.md", "One.")],
        &[("docs/index.md", "Two."), ("docs/b.md", "Two.")],
        &[("docs/index.md", "Three."), ("docs/b.md", "Two.")],
        &[("docs/index.md", "One."), ("docs/a.md", "One.")],
    ] {
        done.push(outcome(&import(&owner, zip_of(files.iter().copied())).await.ok()));
    }

    assert_eq!(
        done,
        ["added hours 2", "added hours 3", "added docs", "added docs 2", "replaced docs 2", "unchanged docs"]
    );
    assert_eq!(titles(&owner, &hours).await, json!({"a.md": "A"}));
}

#[tokio::test]
async fn a_skill_md_in_a_hidden_folder_counts_only_without_visible_documents() {
    let (_app, owner) = TestApp::with_owner().await;
    let hidden = ("site/.claude/skills/hours/SKILL.md", HOURS);

    let site =
        import(&owner, zip_of([("site/a.md", "A."), hidden, ("site/node_modules/x/SKILL.md", HOURS)])).await.ok();
    let alone = import(&owner, zip_of([hidden, ("site/logo.png", "\0")])).await.ok();

    assert_eq!([outcome(&site), outcome(&alone)], ["added site", "added hours"]);
    assert_eq!([&site["skipped"][0]["path"], &site["skipped"][1]["path"]], ["site/.claude/", "site/node_modules/"]);
}

#[tokio::test]
async fn an_export_that_is_sent_with_a_name_is_that_skill_and_not_its_document() {
    let (_app, owner) = TestApp::with_owner().await;
    let hours = import(&owner, zip_of([("hours/SKILL.md", HOURS), ("hours/a.md", "# A")])).await.ok();
    let exported = owner.get(&format!("{}/export", first(&hours).path())).await.body;

    let same = import_with(&owner, "name=hours", exported.clone()).await.ok();
    let lone = import_form_with(&owner, "name=hours", &[("SKILL.md", &HOURS.replace("five", "six"))]).await.ok();
    let copy = import_with(&owner, "name=Copy", exported).await.ok();

    assert_eq!([&same, &lone, &copy].map(outcome), ["unchanged hours", "replaced hours", "added Copy"]);
    assert_eq!(lone["items"][0]["body"], "Nine to six.");
    assert_eq!(titles(&owner, &hours).await, json!({"a.md": "A"}));
}

#[tokio::test]
async fn importing_again_keeps_a_file_that_cannot_be_read_and_deletes_a_draft() {
    for beside in [("help/a.md", "# A"), ("help/SKILL.md", HOURS)] {
        let (_app, owner) = TestApp::with_owner().await;
        let before = import(&owner, zip_of([beside, ("help/b.md", "# B"), ("help/c.md", "# C")])).await.ok();

        let zip = zip_of([beside, ("help/b.md", "\0"), ("help/c.md", "---\ndraft: true\n---\n# C")]);
        let after = import(&owner, zip).await.ok();

        assert_eq!(after["changes"][0]["files"], json!({"added": [], "replaced": [], "deleted": ["c.md"]}));
        assert_eq!(titles(&owner, &before).await["b.md"], "B");
        assert_eq!(
            after["skipped"][1],
            json!({"path": "help/c.md", "cause": "Its front matter says that it is a draft."})
        );
        assert!(after["warnings"].to_string().contains("keeps the earlier text of b.md."), "{after}");
    }
}

#[tokio::test]
async fn a_quotation_mark_in_a_files_name_survives_the_form() {
    let (_app, owner) = TestApp::with_owner().await;

    let imported = import_form(&owner, &[("The %22Pro%22 plan, 50%25.md", "Text.")]).await.ok();

    assert_eq!(imported["changes"][0]["files"]["added"], json!(["The \"Pro\" plan, 50%25.md"]));
}

#[tokio::test]
async fn a_listing_has_the_stored_titles_and_finds_those_of_files_from_before() {
    let (app, owner) = TestApp::with_owner().await;
    let imported = import_form(&owner, &[("a.md", "# Hours\n\nNine."), ("b.md", "# Prices\n\nFour.")]).await.ok();

    let untitle = "UPDATE skill_references SET title = NULL WHERE title = $1";
    app.sql.run_with(untitle, vec!["Hours".into()]).await;
    app.sql.run_with("UPDATE skill_references SET title = 'Stored' WHERE title = $1", vec!["Prices".into()]).await;

    assert_eq!(titles(&owner, &imported).await, json!({"a.md": "Hours", "b.md": "Stored"}));
}
