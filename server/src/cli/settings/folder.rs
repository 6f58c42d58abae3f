//! The settings folder on disk. No symbolic link in it is followed, and nothing outside it is touched.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs,
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use anyhow::{Context, Result, bail};
use domain::{
    catalog::skill_files::LARGEST_UPLOAD,
    publishing::settings_files::layout::{self, MARKER, TOP_NAMES},
};

pub struct Written {
    pub changed: usize,
    pub removed: Vec<String>,
}

/// The files that may hold settings, in the order of their paths.
pub fn read(dir: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let mut paths = Vec::new();
    let bytes = list(dir, "", &mut paths)?;
    if bytes > LARGEST_UPLOAD as u64 {
        bail!("{} holds more than {} MiB", dir.display(), LARGEST_UPLOAD >> 20);
    }
    paths.sort();
    let read = |path: String| {
        let bytes = fs::read(dir.join(&path)).with_context(|| format!("{path} cannot be read"))?;
        Ok((path, bytes))
    };
    paths.into_iter().map(read).collect()
}

/// Adds the files under `inside`, which is empty or ends in a slash, and returns their size.
fn list(dir: &Path, inside: &str, paths: &mut Vec<String>) -> Result<u64> {
    let (here, mut bytes) = (dir.join(inside), 0);
    for entry in fs::read_dir(&here).with_context(|| format!("{} cannot be read", here.display()))? {
        let entry = entry?;
        let (name, found) = (entry.file_name(), entry.metadata()?);
        let path = format!("{inside}{}", name.to_string_lossy());
        // A name in the wrong case is sent, so that the server can point it out.
        let is_ours = !inside.is_empty() || TOP_NAMES.iter().any(|ours| name.eq_ignore_ascii_case(ours));
        match () {
            () if !is_ours || layout::is_hidden(&format!("{path}/")) => {}
            () if name.to_str().is_none() => bail!("the name of {path} is not UTF-8"),
            () if found.is_dir() => bytes += list(dir, &format!("{path}/"), paths)?,
            () if found.is_file() => {
                bytes += found.len();
                paths.push(path);
            }
            () if found.is_symlink() => bail!("{path} is a symbolic link, and those are not followed"),
            () => bail!("{path} is neither a file nor a folder"),
        }
    }
    Ok(bytes)
}

/// Writes the files whose settings differ, and removes those that only an earlier export can have written.
pub fn write(dir: &Path, files: &BTreeMap<String, String>) -> Result<Written> {
    if let Some((path, _)) = files.iter().find(|(path, text)| !layout::could_be_exported(path, text.as_bytes())) {
        bail!("the server sent {path:?}, which is no settings file. Nothing was written");
    }
    fs::create_dir_all(dir).with_context(|| format!("{} cannot be made", dir.display()))?;
    let present = BTreeMap::from_iter(read(dir)?);
    let current = current(&present, files);
    let mut removed = stale(&present, files);
    removed.retain(|path| !current.contains_key(path));
    if let Some(path) = removed.first().filter(|_| !present.contains_key(MARKER)) {
        bail!(
            "the server has nothing for {path}, and {} has no {MARKER} to show that it is an export. Nothing was \
             written. Choose another folder, or add that file to let such files be removed",
            dir.display()
        );
    }
    // First, since on some disks a stale file and its successor in another letter case are one file.
    for path in &removed {
        remove(dir, path).with_context(|| format!("{path} cannot be removed"))?;
    }
    let covered = HashSet::<&String>::from_iter(current.values());
    let is_there =
        |path: &String| if present.contains_key(path) { current.contains_key(path) } else { covered.contains(path) };
    let mut changed = 0;
    for (path, text) in files.iter().filter(|(path, _)| !is_there(path)) {
        replace(&dir.join(path), text).with_context(|| format!("{path} cannot be written"))?;
        changed += 1;
    }
    Ok(Written { changed, removed })
}

/// The present files that say what one of `files` says, each with the path of that one.
///
/// They stay as they are, so YAML keeps its comments and a PDF gets no copy of its text, which would outlive it.
fn current<'a>(
    present: &'a BTreeMap<String, Vec<u8>>,
    files: &BTreeMap<String, String>,
) -> HashMap<&'a String, String> {
    let exported_path = |path: &String, bytes: &[u8]| {
        if files.get(path).is_some_and(|text| text.as_bytes() == bytes) {
            return Some(path.clone());
        }
        let (path, text) = layout::as_exported(path, bytes)?;
        (files.get(&path) == Some(&text)).then_some(path)
    };
    present.iter().filter_map(|(path, bytes)| Some((path, exported_path(path, bytes)?))).collect()
}

fn stale(present: &BTreeMap<String, Vec<u8>>, files: &BTreeMap<String, String>) -> Vec<String> {
    let skills: HashSet<&str> =
        present.keys().chain(files.keys()).filter_map(|path| path.strip_suffix("SKILL.md")).collect();
    let is_stale = |(path, bytes): &(&String, &Vec<u8>)| {
        let is_outside_skills = layout::skill_folder_of(path).is_some_and(|folder| !skills.contains(&*folder));
        !files.contains_key(*path) && !is_outside_skills && layout::could_be_exported(path, bytes)
    };
    present.iter().filter(is_stale).map(|(path, _)| path.clone()).collect()
}

/// With the folders that it leaves empty.
fn remove(dir: &Path, path: &str) -> io::Result<()> {
    fs::remove_file(dir.join(path))?;
    for (end, _) in path.rmatch_indices('/') {
        match fs::remove_dir(dir.join(&path[..end])) {
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => break,
            removed => removed?,
        }
    }
    Ok(())
}

/// By renaming, so that an interrupted export leaves no half of a file to be applied.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.persist(file).map(drop).map_err(Into::into)
}
