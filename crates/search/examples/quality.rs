//! The benchmark of answers: `quality MODEL SET…`, where a set is a folder with `pages/` and `questions.jsonl`.
//!
//! A question's `pages` are those that answer it.
//! Vectors are kept in the set's `vectors.json`; without that file the run also times the indexing.

use std::{
    collections::HashMap,
    error::Error,
    fs,
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use search::{Library, Model, Reference, Skill, SkillIndex, Vector, Verdict};
use serde::Deserialize;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct Question {
    question: String,
    pages: Vec<String>,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (model, sets) = arguments.split_first().ok_or("usage: quality MODEL SET…")?;
    let model = Model::load(Path::new(model))?;
    let mut timings = Vec::new();
    println!("| Set | Search | Answerable | Right | Wrong | Unsure, names it | Unanswerable | Declined |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    for set in sets.iter().map(Path::new) {
        let name = set.file_name().unwrap_or_default().display();
        let lines = fs::read_to_string(set.join("questions.jsonl"))?;
        let questions: Vec<Question> = lines.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>()?;
        let started = Instant::now();
        let (index, is_fresh) = index(set, &model)?;
        if is_fresh {
            timings.push(format!("{name}: {} passages indexed in {:.0?}", index.passages(), started.elapsed()));
        }
        let library = Library::new(vec![index.clone()]);
        for (search, model) in [("words and meaning", Some(&model)), ("words", None)] {
            let counts = score(&library, model, &questions)?;
            println!("| {name} | {search} | {} |", counts.map(|count| count.to_string()).join(" | "));
        }
        for passages in [5_000usize, 100_000].into_iter().filter(|_| index.passages() >= 5_000) {
            let copies = Library::new(vec![index.clone(); passages.div_ceil(index.passages())]);
            let [median, longest] = times(&copies, &model, &questions)?;
            timings.push(format!(
                "{name}: a question on {} passages takes {median:.1?}, at most {longest:.1?}",
                copies.passages()
            ));
        }
    }
    println!("\n{}", timings.join("\n"));
    Ok(())
}

fn documents(root: &Path, folder: &Path, found: &mut Vec<Reference>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            folder if folder.is_dir() => documents(root, &folder, found)?,
            file => found.push(Reference {
                path: file.strip_prefix(root)?.display().to_string(),
                text: fs::read_to_string(file)?,
            }),
        }
    }
    Ok(())
}

/// Also says whether every vector had to be made.
fn index(set: &Path, model: &Model) -> Result<(Arc<SkillIndex>, bool)> {
    let (pages, cache, mut references) = (set.join("pages"), set.join("vectors.json"), Vec::new());
    documents(&pages, &pages, &mut references)?;
    references.sort_by(|a, b| a.path.cmp(&b.path));
    let skill =
        Skill { name: "Help".into(), description: String::new(), body: String::new(), references, address: None };
    let index = SkillIndex::build(skill);

    let known: HashMap<String, Vec<u8>> =
        fs::read(&cache).map_or(Ok(HashMap::new()), |json| serde_json::from_slice(&json))?;
    let cores = thread::available_parallelism()?.get();
    let embed = |first| {
        for text in (first..index.texts()).step_by(cores) {
            let wording = index.wording(text);
            let kept = known.get(&wording).map(|bytes| Vector::from_bytes(bytes));
            index.set_vector(text, kept.unwrap_or_else(|| model.embed(&wording).expect("the model has loaded")));
        }
    };
    thread::scope(|scope| (0..cores).for_each(|first| drop(scope.spawn(move || embed(first)))));
    let all = (0..index.texts()).filter_map(|text| Some((index.wording(text), index.vector(text)?.to_bytes())));
    fs::write(cache, serde_json::to_vec(&HashMap::<_, _>::from_iter(all))?)?;
    Ok((Arc::new(index), known.is_empty()))
}

/// The table's six columns.
fn score(library: &Library, model: Option<&Model>, questions: &[Question]) -> Result<[u32; 6]> {
    let [mut answerable, mut right, mut wrong, mut named, mut unanswerable, mut declined] = [0; 6];
    for Question { question, pages } in questions {
        let matches = library.search_with(model, question, 3)?;
        let place =
            matches.found.iter().position(|found| found.reference().is_some_and(|file| pages.contains(&file.path)));
        *if pages.is_empty() { &mut unanswerable } else { &mut answerable } += 1;
        match (matches.verdict, place) {
            (Verdict::Answer, _) if pages.is_empty() => {}
            _ if pages.is_empty() => declined += 1,
            (Verdict::Answer, Some(0)) => right += 1,
            (Verdict::Answer, _) => wrong += 1,
            (Verdict::Unsure, Some(_)) => named += 1,
            _ => {}
        }
    }
    Ok([answerable, right, wrong, named, unanswerable, declined])
}

/// The median and the longest.
fn times(library: &Library, model: &Model, questions: &[Question]) -> Result<[Duration; 2]> {
    let mut times = Vec::new();
    for Question { question, .. } in questions {
        let started = Instant::now();
        library.search(question, None, 3);
        library.search(question, Some(&model.embed(question)?), 3);
        times.push(started.elapsed());
    }
    times.sort();
    Ok([times[times.len() / 2], times[times.len() - 1]])
}
