//! From an upload to the settings in it, with every check that needs no database.

use std::collections::{BTreeMap, HashSet};

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::{
    format::{AgentFile, FORMAT, MarkerFile, PartnerFile},
    layout::{self, AGENTS, MARKER, PARTNERS, SKILLS, TOP_NAMES},
    yaml::{self, Parsed, Source},
};
use crate::{
    Error, Result,
    catalog::{
        skill_files::folders::{Files, SkillFolder},
        slug,
    },
};

const MOST_FAULTS_NAMED: usize = 20;

/// Each under its slug.
pub(super) struct Folder {
    pub agents: BTreeMap<String, Parsed<AgentFile>>,
    pub partners: BTreeMap<String, Parsed<PartnerFile>>,
    pub skills: BTreeMap<String, SkillFolder>,
    pub warnings: Vec<String>,
    /// Of what the files say, so it is the same however they were sent, and whatever their comments and line ends.
    pub digest: String,
}

impl Folder {
    pub fn read(mut files: Files) -> Result<Self> {
        check_top(&mut files)?;
        let agents = yaml_files(&mut files, AGENTS, "agent")?;
        let partners = yaml_files(&mut files, PARTNERS, "partner")?;
        let skills = files.skills(SKILLS)?;
        refuse(&files.faults)?;
        let digest =
            hex::encode(Sha256::digest(serde_json::to_vec(&(&agents, &partners, &skills)).map_err(Error::internal)?));
        let folder = Self { agents, partners, skills, warnings: files.warnings, digest };
        refuse(&folder.faults())?;
        Ok(folder)
    }

    /// A name must lead to a file. If a skill that only the server has would do, a renamed one would go on answering.
    fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        for Parsed { value, source } in self.agents.values() {
            let missing = value.skills.iter().filter(|skill| !self.skills.contains_key(*skill));
            faults.extend(
                missing.map(|skill| {
                    source.fault("skills", &format!("There is no {}SKILL.md.", layout::skill_folder(skill)))
                }),
            );
        }
        for Parsed { value, source } in self.partners.values() {
            let missing = value.agents.iter().filter(|agent| !self.agents.contains_key(*agent));
            faults.extend(
                missing.map(|agent| source.fault("agents", &format!("There is no {}.", layout::file(AGENTS, agent)))),
            );
        }
        faults.extend(renaming_faults(&self.agents, |file| &file.renamed_from));
        faults.extend(renaming_faults(&self.partners, |file| &file.renamed_from));
        faults
    }
}

fn check_top(files: &mut Files) -> Result<()> {
    let paths = files.paths();
    let tops = HashSet::<&str>::from_iter(paths.iter().filter_map(|path| path.split('/').next()));
    for name in TOP_NAMES {
        let misspelt = tops.iter().filter(|top| **top != name && top.eq_ignore_ascii_case(name));
        refuse(&Vec::from_iter(misspelt.map(|top| format!("{top}: Call it {name}."))))?;
    }
    // With `prune`, the wrong folder would delete everything.
    if !TOP_NAMES.iter().any(|name| tops.contains(name)) {
        let message = format!("There are no settings here: no {MARKER}, {AGENTS}/, {SKILLS}/ or {PARTNERS}/.");
        return Err(Error::invalid("files", message));
    }
    if !paths.iter().any(|path| path == MARKER) {
        return Ok(());
    }
    match yaml::read(MARKER, &files.bytes(MARKER)?) {
        Ok(Parsed { value: MarkerFile { format: FORMAT }, .. }) => Ok(()),
        Ok(other) => refuse(&[other.source.fault("format", &format!("This server reads only format {FORMAT}."))]),
        Err(fault) => refuse(&[fault]),
    }
}

/// A YAML file under a wrong name is a fault. Left out, what it describes would be pruned.
fn yaml_files<T: DeserializeOwned>(files: &mut Files, folder: &str, kind: &str) -> Result<BTreeMap<String, Parsed<T>>> {
    let mut parsed = BTreeMap::new();
    for path in files.paths() {
        let name = path.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')?.rsplit_once('.'));
        let is_yaml = |ending: &str| ["yaml", "yml"].iter().any(|known| ending.eq_ignore_ascii_case(known));
        let Some((stem, ending)) = name.filter(|(_, ending)| is_yaml(ending)) else { continue };
        if ending != "yaml" || !slug::is_slug(stem) {
            let proper = layout::file(folder, &slug::of(stem, kind));
            files.faults.push(format!("{path}: The file's name is the {kind}'s slug and .yaml, such as {proper}."));
            continue;
        }
        match yaml::read(&path, &files.bytes(&path)?) {
            Ok(file) => drop(parsed.insert(stem.to_owned(), file)),
            Err(fault) => files.faults.push(fault),
        }
    }
    Ok(parsed)
}

fn renaming_faults<T>(files: &BTreeMap<String, Parsed<T>>, earlier: fn(&T) -> &Option<String>) -> Vec<String> {
    let mut named = HashSet::new();
    let mut fault = |earlier: &String, source: &Source| {
        let cause = match () {
            () if !slug::is_slug(earlier) => "Give the file's earlier name, without its folder and .yaml.".into(),
            () if files.contains_key(earlier) => format!("{earlier}.yaml is still there."),
            () if !named.insert(earlier.clone()) => format!("Another file was renamed from `{earlier}` too."),
            () => return None,
        };
        Some(source.fault("renamed_from", &cause))
    };
    files.values().filter_map(|file| fault(earlier(&file.value).as_ref()?, &file.source)).collect()
}

/// One fault on each line.
fn refuse(faults: &[String]) -> Result<()> {
    let (named, rest) = faults.split_at(faults.len().min(MOST_FAULTS_NAMED));
    let more = if rest.is_empty() { String::new() } else { format!("\nAnd {} more.", rest.len()) };
    if faults.is_empty() { Ok(()) } else { Err(Error::invalid("files", named.join("\n") + &more)) }
}
