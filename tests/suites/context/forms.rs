//! Each form of a git line gives what git itself prints.

use super::*;

const ANYWHERE: [&str; 16] = [
    "status",
    "status --short",
    "status -sb",
    "status --porcelain",
    "status --porcelain --branch",
    "diff",
    "diff --stat",
    "diff --name-only",
    "diff --name-status",
    "--no-pager diff --cached --no-color",
    "diff --staged --stat",
    "diff --staged --numstat",
    "diff --staged --shortstat",
    "diff --staged --name-only",
    "diff --staged --name-status",
    "branch --show-current 2>/dev/null",
];

const WITH_COMMITS: [&str; 26] = [
    "diff HEAD",
    "diff HEAD --stat",
    "diff HEAD -- src 'b.txt'",
    "diff --cached HEAD~1",
    "diff HEAD~1 HEAD",
    "diff HEAD^..HEAD --name-status",
    "diff main...",
    "diff main...HEAD --stat",
    "log",
    "log --oneline -10",
    "log --oneline -n 1 -- src",
    "log --no-merges --max-count=2 --pretty=oneline",
    "log main..HEAD --oneline",
    "log -1 --format=%H",
    "log --pretty=format:'%h %an <%ae> %ad %aI %as 100%%%n%s%n%b|%B'",
    "show",
    "show HEAD~1",
    "show --stat",
    "show --oneline --name-status",
    "show --oneline --stat",
    "show --oneline",
    "show --format= --name-only",
    "show -s --format=\"%s\" HEAD~1",
    "rev-parse HEAD",
    "rev-parse --short HEAD",
    "rev-parse --abbrev-ref HEAD",
];

#[track_caller]
fn compare(developer: &Developer, folder: &str, commands: &[&str]) {
    // Ours come first, since git would refresh the index.
    for (command, ours) in commands.iter().zip(developer.lines(folder, commands)) {
        let real = developer.sh(folder, &format!("git {command}"));
        assert_eq!(ours, real.trim_end_matches('\n'), "git {command}");
    }
}

#[track_caller]
fn compare_all(folder: &str, script: &str) {
    let developer = Developer::started();
    let second =
        r"echo more >>b.txt; git commit -qam $'Second\nline two\n\n\tA tab\tor two, año\n\nEnd'";
    developer.sh("repo", &format!("{second}\n{script}"));
    compare(&developer, folder, &[&ANYWHERE[..], &WITH_COMMITS].concat());
}

#[test]
fn with_renames_binary_files_and_changed_kinds() {
    compare_all(
        "repo",
        r"git switch -qc topic
          printf '\0\1' >picture.bin; printf '\0\2' >touched.bin; echo same >touched.txt; echo x >link; echo x >gone
          git add .; git commit -qm Binary
          git mv src/a.txt src/moved.txt; echo 21 >>src/moved.txt; git add src
          printf '\0\3' >picture.bin; chmod +x b.txt; rm link gone; ln -s b.txt link
          printf 'no line break' >>src/moved.txt; printf 'one\r\n\r\n:two\r\n' >crlf; git add crlf
          mkdir new; echo new >new/file; echo soon >intended; git add -N intended
          touch -d '1 hour ago' touched.bin touched.txt",
    );
}

#[test]
fn with_odd_names() {
    let names = r#"names=('a b' 'quo"te' $'tab\tbed' $'line\nbreak' 'año 中文' -dash ':colon' 'x -> y' 'st*r' 'a b/c' 'back\slash' $'\xff')"#;
    let script = r#"git switch -qc topic; mkdir 'src/a b'
        for name in "${names[@]}"; do seq 9 >"./src/${name/#a b/c d}" 2>/dev/null || seq 9 >"src/$name"; done
        git add .; git commit -qm Odd
        for file in src/*; do [[ -d $file ]] || echo 10 >>"$file"; done
        git mv 'src/x -> y' 'src/ü -> z'; git add 'src/quo"te'; echo new >'un tracked'"#;
    compare_all("repo", &format!("{names}\n{script}"));
    let quoted_less = r"git config core.quotePath false; echo x >'año 中'; git add .; git commit -qm Odd; echo y >>'año 中'";
    compare_all("repo", quoted_less);
}

#[test]
fn in_a_copy_whose_files_were_all_touched() {
    compare_all(
        "repo",
        r"for n in {1..50}; do printf '\0%s' $n >$n.bin; done; echo x >.hidden; git add .; git commit -qm Many
          git commit -q --allow-empty -m Empty; echo c >>b.txt; git commit -qam Later
          find . -name .git -prune -o -type f -exec touch -d '1 hour ago' {} +; echo 21 >>src/a.txt",
    );
}

#[test]
fn with_no_commits() {
    let developer = Developer::new();
    developer.sh("repo", "echo a >a; git add a; echo b >>a; echo c >c");
    compare(&developer, "repo", &ANYWHERE);
    let lines = developer.lines("repo", &["log --oneline", "diff HEAD"]);
    assert_eq!(lines[0], "");
    assert_mentions(&lines[1], &["!`git diff HEAD`", "no commits yet"]);
}

#[test]
fn with_a_detached_head() {
    compare_all(
        "repo",
        "git switch -q --detach; echo c >c; git add c; git commit -qm Loose; echo d >>c",
    );
}

const CONFLICT: &str = "echo x >gone; git add .; git commit -qm Gone
    git switch -qc topic; echo ours >b.txt; echo y >gone; echo ours >both; git add .; git commit -qm Ours
    git switch -q main; echo theirs >b.txt; git rm -q gone; echo theirs >both; seq 21 >src/a.txt
    git add .; git commit -qm Theirs
    git switch -q topic; ! git merge -q main";

#[test]
fn with_a_merge_in_progress() {
    compare_all("repo", &format!("{CONFLICT}\necho 22 >>src/a.txt"));
}

#[test]
fn after_a_merge() {
    compare_all(
        "repo",
        &format!("{CONFLICT}\necho mended >b.txt; git commit -qam Merge"),
    );
}

#[test]
fn in_a_worktree() {
    compare_all(
        "tree",
        "git worktree add -q ../tree; cd ../tree; echo c >c; git add c; git commit -qm Apart; echo d >>c",
    );
}

#[test]
fn with_a_submodule_and_in_one() {
    let script = "git clone -q . ../inner; git -c protocol.file.allow=always submodule -q add ../inner sub
        git commit -qm Submodule; git commit -q --allow-empty -m Empty; echo c >>b.txt; git commit -qam Later
        cd sub; echo d >d; git add d; git commit -qm Inner";
    let moved = format!("{script}; cd ..; git branch -qm topic; git branch -q main HEAD~1");
    compare_all("repo", &moved);
    compare_all("repo/sub", &format!("{script}; echo e >>d"));
}

#[test]
fn under_a_users_own_settings() {
    let developer = Developer::started();
    developer.sh(
        "repo",
        "echo 21 >>src/a.txt; echo >>b.txt; echo new >new
         for it in color.ui=always diff.noprefix=true column.ui=always format.pretty=raw log.decorate=full status.short=true; do
             git config --global ${it%=*} ${it#*=}
         done",
    );
    let commands = ["status", "diff", "log", "show"];
    let ours = developer.lines("repo", &commands);
    developer.sh("repo", "for it in color diff column format log status; do git config --global --remove-section $it; done");
    assert_eq!(ours, developer.lines("repo", &commands));
    compare(&developer, "repo", &commands);
}
