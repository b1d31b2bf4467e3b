//! Decides what each file is, and gathers everything that the plugin will hold.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::Path,
    thread,
};

use anyhow::ensure;
use prompthost_core::{CORES, grants::Limits, model::Resource};
use prompthost_pack_format::jinja::file_uri;

use crate::{
    dialect::{Dialect, split, without_suffix},
    losses::Losses,
    prompt::{Candidate, Draft, Verdict},
    report::{MANIFEST, PackedPrompt, PackedResource, Remark, Report},
    settings::Settings,
    skill::{self, Skill},
    source::Source,
    template::check::{Needs, check},
    walk::{self, Sources, under},
};

/// All that one library's files may hold, so that the component stays below `source::MAX_SIZE`.
const TOTAL_SIZE: u64 = 200 << 20;

#[derive(Default)]
pub struct Library {
    pub name: String,
    pub version: String,
    pub description: String,
    pub embeds: Vec<String>,
    /// By name, each with its path.
    pub prompts: BTreeMap<String, (String, Box<Draft>)>,
    /// By path.
    pub templates: BTreeMap<String, String>,
    /// By URI, each with its file's path.
    pub resources: BTreeMap<String, (String, Resource)>,
    /// By path. A nested skill's file has two URIs.
    pub files: BTreeMap<String, File>,
    /// Those that the Skills extension lists, each with its files' URIs.
    pub skills: Vec<(Skill, BTreeSet<String>)>,
}

pub struct File {
    pub bytes: Vec<u8>,
    pub is_text: bool,
    pub mime_type: &'static str,
}

impl File {
    fn new(path: &str, bytes: Vec<u8>) -> Self {
        let is_text = !bytes.contains(&0) && str::from_utf8(&bytes).is_ok();
        let guess = mime_guess::from_path(path).first_raw();
        let mime_type = match guess {
            // TypeScript shares its extension with a video format.
            Some(guess) if !(is_text && guess.starts_with("video/")) => guess,
            _ if is_text => "text/plain",
            _ => "application/octet-stream",
        };
        Self {
            bytes,
            is_text,
            mime_type,
        }
    }
}

impl Library {
    /// The library is whole only if the report holds no problems.
    pub fn read(dir: &Path, losses: Losses) -> anyhow::Result<(Self, Report)> {
        let mut report = Report::default();
        let settings = match Settings::read(dir) {
            Ok(settings) => settings,
            Err(problem) => {
                report.problems.push(problem);
                return Ok((Self::default(), report));
            }
        };
        let sources = walk::find(dir, &settings, &mut report)?;
        let mut reader = Reader {
            settings: &settings,
            sources: &sources,
            losses,
            library: Self::default(),
            report,
        };
        reader.read()?;
        let (library, report) = reader.finish();
        let library = Self {
            name: settings.name,
            version: settings.version,
            description: settings.description,
            embeds: settings.embeds,
            ..library
        };
        Ok((library, report))
    }
}

struct Reader<'a> {
    settings: &'a Settings,
    sources: &'a Sources,
    losses: Losses,
    library: Library,
    report: Report,
}

impl<'a> Reader<'a> {
    fn read(&mut self) -> anyhow::Result<()> {
        let sources = self.sources;
        let entries = sources.values().filter(|source| self.is_included(source));
        let entries = Vec::from_iter(entries.filter(|source| skill::is_entry(source)));
        let in_skills = entries
            .iter()
            .flat_map(|entry| self.files_of(split(&entry.path).0));
        let in_skills: HashSet<_> = in_skills.map(|source| &source.path).collect();
        let mut bundled = Vec::from_iter(sources.values().filter(|s| self.is_resource(s)));

        let mut candidates = Vec::from_iter(entries.iter().map(|entry| {
            self.candidate(
                entry,
                Dialect::Skill,
                split(&entry.path).0.trim_end_matches('/'),
            )
        }));
        let mut others = Vec::new();
        for source in sources.values() {
            if !in_skills.contains(&source.path) && !self.is_resource(source) {
                match self.classify(source) {
                    Ok(candidate) => candidates.push(candidate),
                    Err(reason) => others.push(Remark::new(&source.path, reason)),
                }
            }
        }
        let wanted = candidates.iter().map(|candidate| candidate.source);
        let wanted = wanted.filter(|source| !in_skills.contains(&source.path));
        let wanted = wanted.chain(in_skills.iter().map(|path| &sources[*path]));
        check_total(wanted.chain(bundled.iter().copied()))?;

        let verdicts = in_parallel(&candidates, Candidate::read);
        let needs = self.check_templates(&candidates, &verdicts);
        let is_needed =
            |path: &String| needs.partials.contains(path) || needs.resources.contains(path);
        for (candidate, verdict) in candidates.iter().zip(verdicts) {
            let path = &candidate.source.path;
            let is_private = path.split('/').any(|part| part.starts_with('_'));
            match verdict {
                Ok(Verdict::Prompt(draft))
                    if matches!(draft.dialect, Dialect::Jinja | Dialect::Skill) =>
                {
                    self.add_prompt(path, draft);
                }
                _ if is_needed(path) => {}
                Ok(Verdict::Prompt(_)) if is_private && !needs.templates.is_empty() => {
                    others.push(Remark::new(path, "a partial that no template includes"));
                }
                Ok(Verdict::Prompt(draft)) => self.add_prompt(path, draft),
                Ok(Verdict::Skipped(reason)) => others.push(Remark::new(path, reason)),
                Err(problem) => self.report.note_unread(problem),
            }
        }
        (self.report.skipped).extend(others.into_iter().filter(|other| !is_needed(&other.file)));

        self.add_skills(&entries);
        bundled.extend(needs.resources.iter().map(|path| &sources[path]));
        check_total(needs.resources.iter().map(|path| &sources[path]))?;
        for source in bundled {
            let uri = file_uri(&self.settings.name, &source.path);
            self.add_resource(source, uri, &source.path);
        }
        let secrets = self.report.secrets.iter();
        let embedded = secrets.filter(|it| needs.resources.contains(&it.file));
        self.report.problems.extend(embedded.cloned());
        self.report.partials = Vec::from_iter(needs.partials);
        self.library.templates = needs.templates;
        Ok(())
    }

    fn is_included(&self, source: &Source) -> bool {
        let include = &self.settings.include;
        include.is_empty() || include.matches(&source.path, false)
    }

    fn is_resource(&self, source: &Source) -> bool {
        self.settings.resources.matches(&source.path, false) && !is_output(source)
    }

    fn files_of(&self, folder: &'a str) -> impl Iterator<Item = &'a Source> + use<'a> {
        under(self.sources, folder).filter(|source| !is_output(source))
    }

    fn classify(&self, source: &'a Source) -> Result<Candidate<'a>, &'static str> {
        let (dialect, stem) = Dialect::of(&source.path).ok_or("not a prompt file")?;
        if !self.is_included(source) {
            return Err("not included by the manifest");
        }
        let pattern = without_suffix(stem, "/user").filter(|_| dialect == Dialect::Markdown);
        if let Some(folder) = pattern.map(|folder| format!("{folder}/"))
            && under(self.sources, &folder)
                .any(|other| other.path[folder.len()..].eq_ignore_ascii_case("system.md"))
        {
            return Err("fabric uses only the system.md beside it");
        }
        Ok(self.candidate(source, dialect, stem))
    }

    fn candidate(&self, source: &'a Source, dialect: Dialect, stem: &'a str) -> Candidate<'a> {
        Candidate {
            source,
            dialect,
            stem,
            settings: self.settings,
            losses: self.losses,
        }
    }

    fn check_templates(
        &mut self,
        candidates: &[Candidate],
        verdicts: &[Result<Verdict, Remark>],
    ) -> Needs {
        let mut needs = Needs::default();
        for (candidate, verdict) in candidates.iter().zip(verdicts) {
            if let Ok(Verdict::Prompt(draft)) = verdict
                && draft.dialect == Dialect::Jinja
            {
                let (path, arguments) = (&candidate.source.path, &draft.listing.arguments);
                let checked = check(path, arguments, self.sources, &mut needs);
                self.report.problems.extend(checked.err());
            }
        }
        needs
    }

    fn add_prompt(&mut self, path: &str, mut draft: Box<Draft>) {
        self.report.losses.append(&mut draft.losses);
        self.note_size(path, draft.body.len());
        let name = draft.listing.name.clone();
        if let Some((first, _)) = self.library.prompts.get(&name) {
            let message = format!("{first} is also the prompt `{name}`; rename or exclude one");
            self.report.problems.push(Remark::new(path, message));
        } else {
            self.library.prompts.insert(name, (path.into(), draft));
        }
    }

    fn add_skills(&mut self, entries: &[&'a Source]) {
        let mut skills = Vec::new();
        // A file that cannot be read has been reported as a prompt.
        for (entry, skill) in entries
            .iter()
            .zip(in_parallel(entries, |entry| Skill::read(entry)))
        {
            let Ok(skill) = skill else { continue };
            let file = File::new(&skill.path, skill.text.clone().into_bytes());
            self.library.files.insert(skill.path.clone(), file);
            skills.push((split(&entry.path).0, skill));
        }
        let folders = skills.iter().map(|(_, it)| (&it.path, it.folder_uri()));
        let mut folders: HashMap<_, _> = folders.collect();
        for (path, draft) in self.library.prompts.values_mut() {
            if let Some(folder) = folders.remove(&*path) {
                draft.listing.handling.skill_folder = Some(folder);
            }
        }
        for (folder, mut skill) in skills {
            let mut uris = BTreeSet::new();
            for source in self.files_of(folder) {
                let uri = skill.uri_of(&source.path);
                self.add_resource(source, uri.clone(), skill.relative(&source.path));
                uris.extend(Some(uri).filter(|uri| self.library.resources.contains_key(uri)));
            }
            if let Some((_, entry)) = self.library.resources.get_mut(&skill.uri_of(&skill.path)) {
                entry.name = skill.text_of("name").unwrap_or_else(|| skill.path.clone());
                entry.description = skill.text_of("description");
            }
            match skill.flaw.take() {
                Some(flaw) => self.report.losses.push(flaw),
                None => self.library.skills.push((skill, uris)),
            }
        }
    }

    fn add_resource(&mut self, source: &Source, uri: String, name: &str) {
        let path = &source.path;
        if let Some((first, _)) = self.library.resources.get(&uri) {
            if first != path {
                let message = format!("{first} is also {uri}; give one skill another `name`");
                self.report.problems.push(Remark::new(path, message));
            }
            return;
        }
        if !self.library.files.contains_key(path) {
            match source.bytes() {
                Ok(bytes) => {
                    self.note_size(path, bytes.len());
                    self.library
                        .files
                        .insert(path.clone(), File::new(path, bytes));
                }
                Err(problem) => return self.report.note_unread(problem),
            }
        }
        let file = &self.library.files[path];
        let listing = Resource {
            uri: uri.clone(),
            name: name.into(),
            mime_type: Some(file.mime_type.into()),
            size: Some(file.bytes.len() as u64),
            ..Resource::default()
        };
        self.library.resources.insert(uri, (path.clone(), listing));
    }

    fn note_size(&mut self, path: &str, size: usize) {
        let limit = Limits::default().output;
        if size > limit {
            let message = format!(
                "larger than the {} MiB that a call may return, unless `limits.output` is raised",
                limit >> 20
            );
            self.report.losses.push(Remark::new(path, message));
        }
    }

    fn finish(self) -> (Library, Report) {
        let (library, mut report) = (self.library, self.report);
        if library.prompts.is_empty() && library.resources.is_empty() && report.problems.is_empty()
        {
            let message = "the folder holds no prompt files (*.md, *.prompt.md, SKILL.md, or \
                           *.toml with a `prompt`); name a hidden one such as .claude/commands itself";
            report.problems.push(Remark::new(".", message));
        }
        for (name, (file, draft)) in &library.prompts {
            report.prompts.push(PackedPrompt {
                name: name.clone(),
                file: file.clone(),
                dialect: draft.dialect,
            });
        }
        for (uri, (file, _)) in &library.resources {
            let (uri, file) = (uri.clone(), file.clone());
            report.resources.push(PackedResource { uri, file });
        }
        let skills = library.skills.iter();
        report.skills = skills.map(|(skill, _)| skill.uri_of(&skill.path)).collect();
        for remarks in [
            &mut report.skipped,
            &mut report.secrets,
            &mut report.losses,
            &mut report.problems,
        ] {
            remarks.sort();
            remarks.dedup();
        }
        (library, report)
    }
}

/// `pack . -o x.wasm` must not pack its own last result.
fn is_output(source: &Source) -> bool {
    !source.path.contains('/') && without_suffix(&source.path, ".wasm").is_some()
}

fn check_total<'a>(sources: impl Iterator<Item = &'a Source>) -> anyhow::Result<()> {
    let sizes = sources.filter_map(|source| source.disk.metadata().ok());
    ensure!(
        sizes.map(|file| file.len()).sum::<u64>() <= TOTAL_SIZE,
        "the files to pack hold more than {} MiB; split the folder, or add some to `exclude` in {MANIFEST}",
        TOTAL_SIZE >> 20
    );
    Ok(())
}

/// Maps in order. A served folder is read at every start, while the client waits.
fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const WORTH_A_THREAD: usize = 100;
    let mut shares = items.chunks(items.len().div_ceil(*CORES).max(WORTH_A_THREAD));
    let run = |share: &[T]| Vec::from_iter(share.iter().map(&work));
    thread::scope(|scope| {
        let own = shares.next().unwrap_or_default();
        let helpers = Vec::from_iter(shares.map(|share| scope.spawn(|| run(share))));
        let mut results = run(own);
        for helper in helpers {
            results.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    })
}
