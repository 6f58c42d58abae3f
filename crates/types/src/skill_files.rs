use serde::{Deserialize, Serialize};

use crate::{SkillId, skills::Skill};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct ImportOptions {
    /// Says what the import would do, and stores nothing.
    pub dry_run: Option<bool>,
    /// The `token` of a dry run. The import is then refused unless it does just what that said.
    pub token: Option<String>,
    /// Sends all files to the skill with this name or slug, which is added if there is none.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Imported {
    /// The skills of the file as they are now stored. Empty after a dry run.
    pub items: Vec<Skill>,
    /// What the import does with each skill of the file, in the order of `items`.
    pub changes: Vec<SkillChange>,
    /// What was left out or departs from the format.
    pub warnings: Vec<String>,
    /// Every file that was left out. A hidden folder is named once.
    pub skipped: Vec<SkippedFile>,
    /// After a dry run, names this file with these changes.
    pub token: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SkillChange {
    pub outcome: ImportOutcome,
    /// Null for a skill that a dry run would add.
    pub id: Option<SkillId>,
    pub slug: String,
    /// The skill's name after the import.
    pub name: String,
    /// Its name before, if the import changes that.
    pub earlier_name: Option<String>,
    /// What is replaced in a skill that was there.
    pub fields: Vec<ImportedField>,
    pub files: FileChanges,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ImportOutcome {
    Added,
    Replaced,
    Unchanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ImportedField {
    Name,
    Description,
    Body,
    Deprecated,
    PublishedUrl,
    /// The other fields of the front matter, which are kept for export only.
    FrontMatter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SkippedFile {
    /// As it was in the upload.
    pub path: String,
    pub cause: String,
}

/// The paths of reference files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct FileChanges {
    pub added: Vec<String>,
    pub replaced: Vec<String>,
    pub deleted: Vec<String>,
}

impl FileChanges {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// One of a skill's documents. The agent answers from it as from the body.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ReferenceFile {
    pub path: String,
    /// From its front matter or its opening heading, or else its file's name.
    pub title: String,
    pub characters: i64,
}
