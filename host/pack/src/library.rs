//! Reads the chosen files, and gathers everything that the plugin will hold.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use prompthost_core::{
    grants::Limits,
    model::{Resource, text::count},
};
use prompthost_pack_format::jinja::file_uri;

use crate::{
    context::Reach,
    dialect::{Dialect, is_hidden, is_output, split},
    layout::{self, Chosen},
    losses::is_script,
    naming::{self, Named},
    narrowing,
    outside::Outside,
    parallel::in_parallel,
    prompt::{Candidate, Draft, Verdict},
    report::{PackedPrompt, PackedResource, Remark, Report, Topic},
    selection::{Audience, Layout, Selection},
    settings::Settings,
    skill::{self, Skill},
    source::{Source, Sources, check_total, under},
    template::check::{Needs, check},
    walk::{Shape, Tree},
};

#[derive(Default)]
pub struct Library {
    pub name: String,
    pub version: String,
    pub description: String,
    pub embeds: Vec<String>,
    pub outside: Outside,
    pub reach: Reach,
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
    /// The library lacks each file that the report has a problem with.
    pub fn read(
        mut tree: Tree,
        selection: &Selection,
        audience: Audience,
    ) -> anyhow::Result<(Self, Report)> {
        let settings = match Settings::read(tree.manifest.as_ref()) {
            Ok(settings) => settings,
            Err(problem) => {
                tree.report.problems.push(problem);
                return Ok((Self::default(), tree.report));
            }
        };
        let mut selection = selection.clone();
        if selection.layout == Layout::Auto {
            selection.layout = settings.layout;
        }
        narrowing::apply(&mut tree, &selection, audience);
        let mut reader = Reader {
            settings: &settings,
            selection: &selection,
            sources: &tree.sources,
            library: Self::default(),
            report: tree.report,
        };
        reader.read(tree.shape)?;
        let (library, report) = reader.finish();
        let library = Self {
            name: settings.name,
            version: settings.version,
            description: settings.description,
            embeds: settings.embeds,
            outside: settings.outside,
            ..library
        };
        Ok((library, report))
    }

    pub fn is_empty(&self) -> bool {
        self.prompts.is_empty() && self.resources.is_empty()
    }
}

struct Reader<'a> {
    settings: &'a Settings,
    selection: &'a Selection,
    sources: &'a Sources,
    library: Library,
    report: Report,
}

impl<'a> Reader<'a> {
    fn read(&mut self, shape: Shape) -> anyhow::Result<()> {
        let (sources, settings) = (self.sources, self.settings);
        let (chosen, mut others) = layout::choose(sources, shape, settings, self.selection);
        let bundled = sources.values().filter(|it| settings.is_resource(&it.path));
        let mut bundled = Vec::from_iter(bundled);
        let skills = chosen.iter().filter(|it| it.dialect == Dialect::Skill);
        let wanted = skills.flat_map(|it| self.files_of(split(&it.source.path).0));
        let wanted = wanted.chain(chosen.iter().map(|it| it.source));
        let wanted = wanted.chain(bundled.iter().copied());
        check_total(BTreeMap::from_iter(wanted.map(|it| (&it.path, it))).into_values())?;

        let (prompts, needs) = self.read_prompts(&chosen, &mut others);
        others.retain(|other| !needs.holds(&other.file));
        self.report.skipped.append(&mut others);
        let mut named = naming::settle(prompts, &mut self.report);
        self.add_skills(&mut named);
        naming::rename(&mut named, &self.selection.rename, &mut self.report);
        for (name, (file, mut draft)) in named {
            let path = &file.source.path;
            self.report.losses.append(&mut draft.losses);
            self.library.reach.add(draft.reach);
            self.report.project.extend(draft.needs_project.take());
            self.note_size(path, draft.body.len());
            draft.listing.name.clone_from(&name);
            self.library.prompts.insert(name, (path.clone(), draft));
        }

        bundled.extend(needs.resources.iter().map(|path| &sources[path]));
        check_total(needs.resources.iter().map(|path| &sources[path]))?;
        for source in bundled {
            let uri = file_uri(&settings.name, &source.path);
            self.add_resource(source, uri, &source.path);
        }
        self.report.partials = Vec::from_iter(needs.partials);
        self.library.templates = needs.templates;
        Ok(())
    }

    /// The files that turn out to be prompts, and what their templates need. The rest join `others`.
    fn read_prompts<'c>(
        &mut self,
        chosen: &'c [Chosen<'c>],
        others: &mut Vec<Remark>,
    ) -> (Vec<Named<'c>>, Needs) {
        let agents = others.iter().filter(|it| it.topic == Topic::Agent);
        let agents =
            &HashSet::from_iter(agents.filter_map(|it| split(&it.file).1.split('.').next()));
        let (settings, sources) = (self.settings, self.sources);
        let read = |file| {
            Candidate {
                file,
                settings,
                sources,
                agents,
            }
            .read()
        };
        let mut verdicts = in_parallel(chosen, read);
        let mut needs = Needs::default();
        for (file, verdict) in chosen.iter().zip(&mut verdicts) {
            if let Ok(Verdict::Prompt(draft)) = verdict
                && draft.dialect == Dialect::Jinja
            {
                let (path, arguments) = (&file.source.path, &draft.listing.arguments);
                match check(path, arguments, self.sources, &settings.outside, &mut needs) {
                    Ok(reach) => draft.set_reach(reach, Remark::new(path, "")),
                    Err(problem) => *verdict = Err(problem),
                }
            }
        }
        let mut prompts = Vec::new();
        for (file, verdict) in chosen.iter().zip(verdicts) {
            let path = &file.source.path;
            let is_private = path.split('/').any(|part| part.starts_with('_'));
            match verdict {
                Ok(Verdict::Prompt(draft))
                    if matches!(draft.dialect, Dialect::Jinja | Dialect::Skill) =>
                {
                    prompts.push((file, draft));
                }
                Err(problem) if needs.templates.contains_key(path) => {
                    self.report.problems.push(problem);
                }
                _ if needs.holds(path) => {}
                Ok(Verdict::Prompt(_)) if is_private && !needs.templates.is_empty() => {
                    others.push(Remark::new(path, "a partial that no template includes"));
                }
                Ok(Verdict::Prompt(draft)) => prompts.push((file, draft)),
                Ok(Verdict::Skipped(reason)) => others.push(Remark::new(path, reason)),
                Err(problem) => self.report.note_unread(problem),
            }
        }
        (prompts, needs)
    }

    fn files_of(&self, folder: &'a str) -> impl Iterator<Item = &'a Source> + use<'a> {
        let is_own = |it: &&Source| !is_output(&it.path) && !is_hidden(&it.path[folder.len()..]);
        under(self.sources, folder).filter(is_own)
    }

    /// Drops a skill whose URIs another has taken.
    fn add_skills(&mut self, named: &mut BTreeMap<String, Named>) {
        let entries = named
            .iter()
            .filter(|(_, it)| it.0.dialect == Dialect::Skill);
        let mut entries = Vec::from_iter(entries.map(|(name, (file, _))| (name.clone(), *file)));
        entries.sort_by_key(|(_, file)| &file.source.path);
        let skills = in_parallel(&entries, |(name, file)| {
            Skill::read(file.source, file.origin.as_ref().map(|_| name.as_str()))
        });
        // Before any is added, since the entry of one may be a file of another.
        for skill in skills.iter().flatten() {
            let file = File::new(&skill.path, skill.text.clone().into_bytes());
            self.library.files.insert(skill.path.clone(), file);
        }
        for ((name, _), skill) in entries.iter().zip(skills) {
            match (skill.and_then(|it| self.add_skill(it)), named.get_mut(name)) {
                (Ok(folder), Some((_, draft))) => {
                    draft.listing.handling.skill_folder = Some(folder)
                }
                (outcome, _) => {
                    self.report.problems.extend(outcome.err());
                    named.remove(name);
                }
            }
        }
    }

    /// Returns what the URIs of its files start with.
    fn add_skill(&mut self, mut skill: Skill) -> Result<String, Remark> {
        let (entry, entry_uri) = (&self.sources[&skill.path], skill.uri_of(&skill.path));
        self.check_free(&entry_uri, &skill.path)?;
        let (mut uris, mut scripts) = (BTreeSet::new(), Vec::new());
        for source in self.files_of(split(&entry.path).0) {
            let (uri, name) = (skill.uri_of(&source.path), skill.relative(&source.path));
            self.add_resource(source, uri.clone(), name);
            if self.library.resources.contains_key(&uri) {
                scripts.extend(Some(name).filter(|name| is_script(name)));
                uris.insert(uri);
            }
        }
        if let Some((_, listing)) = self.library.resources.get_mut(&entry_uri) {
            listing.name = skill.text_of("name").unwrap_or_else(|| skill.path.clone());
            listing.description = skill.text_of("description");
        }
        if let Some(first) = scripts.first() {
            let scripts = count(scripts.len(), "script");
            let message = format!(
                "the model can read its {scripts}, such as {first}, but run none before a `sync`"
            );
            let loss = Remark::new(&skill.path, message).about(Topic::Script);
            self.report.losses.push(loss);
        }
        let too_many = (uris.len() > skill::FILES).then(|| {
            let message = format!("not listed as a skill: it has over {} files", skill::FILES);
            Remark::new(&skill.path, message).about(Topic::SkillListing)
        });
        self.report.losses.extend(skill.shortening.take());
        let folder = skill.folder_uri();
        match skill.flaw.take().or(too_many) {
            Some(flaw) => self.report.losses.push(flaw),
            None => self.library.skills.push((skill, uris)),
        }
        Ok(folder)
    }

    fn check_free(&self, uri: &str, path: &str) -> Result<(), Remark> {
        match self.library.resources.get(uri) {
            Some((first, _)) if first != path => {
                let message = format!("{first} is also {uri}; give one skill another `name`");
                Err(Remark::new(path, message))
            }
            _ => Ok(()),
        }
    }

    fn add_resource(&mut self, source: &Source, uri: String, name: &str) {
        let path = &source.path;
        if let Err(problem) = self.check_free(&uri, path) {
            return self.report.problems.push(problem);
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
        if library.is_empty() && report.problems.is_empty() {
            let message = "it holds no prompt files (*.md, *.prompt.md, SKILL.md, or *.toml with a \
                           `prompt`) that are served";
            report.problems.push(Remark::new(".", message));
        }
        let used = library.prompts.values().map(|(path, _)| path);
        let used = used.chain(library.files.keys()).chain(&report.partials);
        report.personal = narrowing::personal(used.map(|path| &self.sources[path]));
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
            &mut report.personal,
            &mut report.secrets,
            &mut report.project,
            &mut report.losses,
            &mut report.problems,
        ] {
            remarks.sort();
            remarks.dedup();
        }
        (library, report)
    }
}
