use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;

const CLEAN: &str = "---\nname: hours\ndescription: When we are open.\n---\n# Hours\n\nNine to five.\n";

fn skill(text: &str) -> SkillMd {
    read(text.as_bytes(), None).unwrap().0
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    for text in [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        format!("\u{feff}\n\n{CLEAN}\n\n"),
        CLEAN.replace("---\n", "---  \n\n"),
        CLEAN.replace("name:", "# A comment: ignored\nName:"),
        CLEAN.replace("name: ", "name:"),
        CLEAN.replace("description: When we ", "description: >\n  When we\n  "),
        CLEAN.replace("description: When we ", "description: >\n\tWhen we\n\t"),
        CLEAN.replace("name: hours", "name: other\n\"name\": 'hours'"),
    ] {
        assert_eq!(skill(&text), skill(CLEAN), "{text:?}");
    }
}

#[test]
fn an_unquoted_colon_is_read_as_text_with_a_warning() {
    let (skill, warnings) = read(b"---\nname: 2024\ndescription: Use when: it rains\n  or snows\n---", None).unwrap();
    assert_eq!((skill.name.as_str(), skill.description.as_str()), ("2024", "Use when: it rains or snows"));
    assert_eq!(warnings, ["`description` is not valid YAML there, so it was read as plain text."]);
}

#[test]
fn fields_of_no_use_here_are_written_back_as_they_came() {
    let extras = "version: 1.10\nallowed-tools:\n- Read\nmetadata: {owner: sales}\n";
    let written = skill(&CLEAN.replace("---\n#", &format!("{extras}---\n#"))).write().unwrap();
    assert!(written.contains(extras), "{written}");
}

#[test]
fn an_unquoted_text_keeps_what_yaml_takes_for_a_comment_or_an_anchor() {
    let described = |typed: &str| read(CLEAN.replace("When we are open.", typed).as_bytes(), None).unwrap();
    for whole in ["Posts the count to the #yard channel.", "#1 in parcels.", "Press # to go on.", "&c and more."] {
        let (skill, warnings) = described(whole);
        assert_eq!((skill.description.as_str(), warnings.len()), (whole, 1));
    }
    assert_eq!(described("Posts to\n  #yard at noon.\n# A comment").0.description, "Posts to #yard at noon.");
    for typed in ["Knows C#.", "\"Knows C#.\" # A comment", "Knows C#.\n# A comment", ">\n  Knows C#."] {
        let (skill, warnings) = described(typed);
        assert_eq!((skill.description.as_str(), warnings), ("Knows C#.", vec![]), "{typed}");
    }
    assert_eq!(skill(&CLEAN.replace("name: hours", "name: hours # A comment")), skill(CLEAN));
}

#[test]
fn metadata_keeps_its_spelling_beside_our_own_keys() {
    for extras in [
        "metadata:\n  version: 1.10\n  code: 007\nlicense: MIT\n",
        "metadata: # Ours\n    # A comment\n    tool:\n      version: 1.10\n    code: 007\n",
        "metadata: {version: 1.10, code: 007}\n",
        "metadata:\n  {\"tool\": {\"version\": 1.10}, \"code\": 007}\n",
    ] {
        let imported = skill(&CLEAN.replace("---\n#", &format!("{extras}---\n#")));
        let renamed = SkillMd { title: Some("Hours: \"new\"".into()), deprecated: true, ..imported };
        let written = renamed.write().unwrap();
        assert!(written.contains(": 1.10") && written.contains(": 007"), "{written}");
        assert_eq!((skill(&written), renamed.extras.as_str()), (renamed.clone(), extras));
    }
}

#[test]
fn our_keys_are_found_in_metadata_that_another_tool_has_laid_out() {
    let read = skill(&CLEAN.replace("---\n#", "metadata: {version: 1.10, doorplate-title: Hours}\n---\n#"));
    assert_eq!((read.title.as_deref(), read.extras.as_str()), (Some("Hours"), "metadata:\n  \"version\": \"1.10\"\n"));
}

#[test]
fn a_description_that_the_format_forbids_is_written_validly_and_read_back_whole() {
    for description in ["Parcels. ".repeat(200).trim(), &"字".repeat(1_025), "Before --- after", ""] {
        let original = SkillMd { description: description.into(), ..skill(CLEAN) };
        let written = original.write().unwrap();

        let front_matter = written.split("---").nth(1).unwrap();
        let field = fields(front_matter).into_iter().find(|field| field.key == "description").unwrap();
        assert!((1..=1_024).contains(&value_of::<String>(field.source).unwrap().chars().count()), "{written}");
        assert_eq!(read(written.as_bytes(), None).unwrap(), (original, vec![]));
    }
}

#[test]
fn a_shortened_description_that_was_edited_since_counts_as_edited() {
    let written = SkillMd { description: "a".repeat(2_000), ..skill(CLEAN) }.write().unwrap();
    let (edited, warnings) = read(written.replace("a…", "b").as_bytes(), None).unwrap();
    assert_eq!((edited.description, warnings.len()), ("a".repeat(1_022) + "b", 1));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_written_reads_back_the_same(
        name in "[a-z0-9]{1,4}(-[a-z0-9]{1,4})?|true|null|no|1e3",
        title in proptest::option::of("[a-zA-Z0-9:#'\"{*&!é字 -]{0,9}[a-z]"),
        description in "(---|\\.\\.\\.|name: |\n| |\t|[a-z:#'\"|>\\\\字\u{85}\u{2028}]|a long run of words ){0,20}",
        repeats in prop_oneof![Just(1), Just(40)],
        deprecated: bool,
        published_url in proptest::option::of("https://example\\.com/[a-z%:,]{0,9}"),
        extras in "(license: MIT\n)?(metadata:\n  version: 1\\.10\n|metadata: \\{code: 007\\}\n)?(x: y\n)?",
        body in "(---|name: x|\n|#| |a){0,12}",
    ) {
        let (description, body) = (description.repeat(repeats).trim().into(), body.trim().into());
        let original = SkillMd { name, title, description, deprecated, published_url, extras, body };
        prop_assert_eq!(skill(&original.write().unwrap()), original);
    }

    #[test]
    fn whatever_is_accepted_can_be_written_and_read_again(
        noise in "(metadata:|x:|y: |\n|\n  |\n- |\\[|\\]|\\{|&a |\\*a|\"|'|\\||!|%|#|字|\t|\r){0,16}",
    ) {
        let text = format!("---\n{noise}\nname: hours\ndescription: Open.\n---\nBody");
        let first = skill(&text);
        prop_assert_eq!((first.name.as_str(), first.description.as_str()), ("hours", "Open."));
        prop_assert_eq!(&skill(&first.write().unwrap()), &first);

        let renamed = SkillMd { title: Some("Hours".into()), ..first };
        let again = skill(&renamed.write().unwrap());
        prop_assert!(again.title == renamed.title && again.has_extras(renamed.extras.clone()), "{again:?}");
    }
}
