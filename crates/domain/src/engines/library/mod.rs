//! An agent's skills, cut into passages and indexed.

mod passages;
mod sentences;
mod shelf;

use a2a::search::Index;
pub use passages::Passage;
pub(crate) use shelf::Libraries;

/// How many of the index's hits are ranked again together with their skill's own score.
const CANDIDATES: usize = 200;

pub struct Skill {
    pub name: String,
    pub description: String,
    pub body: String,
    pub references: Vec<Reference>,
}

/// A text file from the skill's folder.
pub struct Reference {
    pub path: String,
    pub text: String,
}

pub struct Library {
    skills: Vec<Skill>,
    entries: Vec<Entry>,
    /// For each skill, the entry that answers a question which matches only its name or description.
    openings: Vec<usize>,
    /// Its documents are the skills' names and descriptions, and then the entries.
    index: Index,
}

struct Entry {
    skill: usize,
    reference: Option<usize>,
    passage: Passage,
}

pub struct Found<'a> {
    pub skill: &'a Skill,
    /// None for a passage of the body.
    pub reference: Option<&'a Reference>,
    pub passage: &'a Passage,
}

impl Library {
    /// Takes long for large skills, so keep it off the async threads.
    pub fn build(skills: Vec<Skill>) -> Self {
        let (mut entries, mut openings) = (Vec::new(), Vec::new());
        for (position, skill) in skills.iter().enumerate() {
            openings.push(entries.len());
            let entry = |reference, passage| Entry { skill: position, reference, passage };
            let mut body = passages::cut(&skill.body);
            if body.is_empty() {
                let summary = if skill.description.is_empty() { &skill.name } else { &skill.description };
                body.push(Passage::new(Vec::new(), summary.clone()));
            }
            entries.extend(body.into_iter().map(|passage| entry(None, passage)));
            // A licence travels with its skill, and answers nobody's question.
            let is_licence = |reference: &Reference| {
                matches!(reference.path.to_lowercase().as_str(), "license" | "license.txt" | "license.md")
            };
            for (file, reference) in skill.references.iter().enumerate().filter(|(_, file)| !is_licence(file)) {
                entries.extend(passages::cut(&reference.text).into_iter().map(|passage| entry(Some(file), passage)));
            }
        }
        let heads = skills.iter().map(|skill| format!("{0}\n{0}\n{1}", skill.name, skill.description));
        let texts = entries.iter().map(|Entry { passage, .. }| {
            // The nearest heading says best what a passage is about, so it counts twice.
            let nearest = passage.headings.last().map_or("", String::as_str);
            format!("{}\n{nearest}\n{}", passage.headings.join("\n"), passage.text)
        });
        Self { index: Index::build(heads.chain(texts)), skills, entries, openings }
    }

    pub fn skills(&self) -> &[Skill] {
        &self.skills
    }

    /// The best passages, best first. A passage scores for its own words and for its skill's name and description.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Found<'_>> {
        let mut skill_scores = vec![0.0; self.skills.len()];
        let mut ranked = Vec::new();
        for hit in self.index.search(query, CANDIDATES) {
            match hit.document.checked_sub(self.skills.len()) {
                Some(entry) => ranked.push((entry, hit.score)),
                None => skill_scores[hit.document] = hit.score,
            }
        }
        for (&opening, &score) in self.openings.iter().zip(&skill_scores) {
            if score > 0.0 && ranked.iter().all(|&(entry, _)| entry != opening) {
                ranked.push((opening, 0.0));
            }
        }
        for (entry, score) in &mut ranked {
            *score += skill_scores[self.entries[*entry].skill];
        }
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        ranked.into_iter().take(limit).map(|(entry, _)| self.found(&self.entries[entry])).collect()
    }

    fn found<'a>(&'a self, entry: &'a Entry) -> Found<'a> {
        let skill = &self.skills[entry.skill];
        Found { skill, reference: entry.reference.map(|file| &skill.references[file]), passage: &entry.passage }
    }

    /// Roughly the memory it takes: each text is held whole, in passages, and in the index.
    fn bytes(&self) -> usize {
        self.entries.iter().map(|entry| 4 * entry.passage.text.len() + 256).sum()
    }
}
