//! Reads which module of a crate names which other, from its source.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the crate's root.
pub type ModulePath = Vec<String>;

#[derive(Default)]
pub struct Imports {
    modules: BTreeSet<ModulePath>,
    /// Each path that a module writes, made absolute, and whether it stands in a `use`.
    paths: Vec<(ModulePath, ModulePath, bool)>,
}

impl Imports {
    pub fn of_crate(folder: &Path) -> Self {
        let mut sources = Vec::new();
        collect_sources(&folder.join("src"), Vec::new(), &mut sources);
        Self::of_sources(sources)
    }

    pub fn of_sources(sources: Vec<(ModulePath, String)>) -> Self {
        let mut imports =
            Self { modules: sources.iter().map(|(module, _)| module.clone()).collect(), paths: Vec::new() };
        for (module, source) in sources {
            imports.scan(&module, source.parse().unwrap());
        }
        imports
    }

    /// For each module directly under `parent`, the others there that it or anything in it uses.
    pub fn among_children(&self, parent: &[&str]) -> BTreeMap<String, BTreeSet<String>> {
        let child = |path: &[String]| path.get(parent.len()).filter(|_| path[..parent.len()] == *parent).cloned();
        let children = self.modules.iter().filter_map(|module| child(module));
        let mut uses: BTreeMap<_, BTreeSet<_>> = children.map(|name| (name, BTreeSet::new())).collect();
        for (module, path, _) in &self.paths {
            let Some(from) = child(module) else { continue };
            let used = self.definitions(path, 0).into_iter().filter_map(|defined| child(&defined));
            let used = Vec::from_iter(used.filter(|to| *to != from && uses.contains_key(to)));
            uses.get_mut(&from).unwrap().extend(used);
        }
        uses
    }

    /// The path itself, and what it stands for if a module on its way only re-exports the name.
    fn definitions(&self, path: &ModulePath, depth: usize) -> Vec<ModulePath> {
        let mut found = vec![path.clone()];
        let known = (0..=path.len()).rev().find(|&length| self.modules.contains(&path[..length])).unwrap_or(0);
        if let (Some(name), ..8) = (path.get(known), depth) {
            let imported = self.paths.iter().filter(|(module, _, is_use)| *is_use && *module == path[..known]);
            let imported = Vec::from_iter(imported.map(|(_, path, _)| path));
            let named = |name: &str| {
                Vec::from_iter(imported.iter().filter(|path| path.last().is_some_and(|last| last == name)))
            };
            let sources = if named(name).is_empty() { named("*") } else { named(name) };
            found.extend(sources.into_iter().flat_map(|source| self.definitions(source, depth + 1)));
        }
        found
    }

    fn scan(&mut self, module: &ModulePath, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        let word = |at: usize| tokens.get(at).map(ToString::to_string).unwrap_or_default();
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let start = at;
            at += 1;
            let before = |back: usize| start.checked_sub(back).map(word).unwrap_or_default();
            match token {
                TokenTree::Group(group) if before(2) == "mod" => {
                    self.scan(&[&module[..], &[before(1)]].concat(), group.stream());
                }
                TokenTree::Group(group) => self.scan(module, group.stream()),
                // Serde's attributes name functions in strings.
                TokenTree::Literal(text) if word(start).starts_with("\"crate::") => {
                    self.scan(module, text.to_string().trim_matches('"').parse().unwrap());
                }
                TokenTree::Ident(_) if word(at) == ":" && word(at + 1) == ":" => {
                    let (is_use, mut paths) = (before(1) == "use", Vec::new());
                    at = start + read_tree(&tokens[start..], Vec::new(), &mut paths);
                    self.paths.extend(paths.iter().map(|path| (module.clone(), absolute(module, path), is_use)));
                }
                _ => {}
            }
        }
    }
}

/// Reads `a::b::{c, d::*}` into its paths, and returns how many tokens that took.
fn read_tree(tokens: &[TokenTree], mut path: ModulePath, paths: &mut Vec<ModulePath>) -> usize {
    let is = |at: usize, text: &str| tokens.get(at).is_some_and(|token| token.to_string() == text);
    let mut at = 0;
    loop {
        match tokens.get(at) {
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
                for branch in Vec::from_iter(group.stream()).split(|token| token.to_string() == ",") {
                    read_tree(branch, path.clone(), paths);
                }
                return at + 1;
            }
            Some(TokenTree::Ident(name)) => path.push(name.to_string()),
            Some(_) if is(at, "*") => path.push("*".into()),
            None if at == 0 => return 0,
            _ => break,
        }
        at += 1;
        if !(is(at, ":") && is(at + 1, ":")) {
            break;
        }
        at += 2;
    }
    paths.push(path);
    at
}

/// A path of another crate comes out as a child of `module` that does not exist.
fn absolute(module: &ModulePath, path: &ModulePath) -> ModulePath {
    let mut whole = module.clone();
    for segment in path {
        match segment.as_str() {
            "crate" => whole.clear(),
            "super" => drop(whole.pop()),
            "self" => {}
            _ => whole.push(segment.clone()),
        }
    }
    whole
}

fn collect_sources(folder: &Path, module: ModulePath, sources: &mut Vec<(ModulePath, String)>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let own = if matches!(name, "mod" | "lib") { module.clone() } else { [&module[..], &[name.into()]].concat() };
        if path.is_dir() {
            collect_sources(&path, own, sources);
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            sources.push((own, fs::read_to_string(path).unwrap()));
        }
    }
}
