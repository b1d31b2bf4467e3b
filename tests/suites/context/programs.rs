//! Git runs nothing that a repository configures, and writes and fetches nothing.

use super::*;

const FORMS: [&str; 7] = [
    "status",
    "diff",
    "diff --stat",
    "diff HEAD",
    "diff --staged",
    "show",
    "log",
];

/// Each file under `.git`, with its time and its sum.
const GIT_FILES: &str = r"find .git -type f -printf '%p %T@ ' -exec cksum {} \; | sort";

/// After `script` has named the program `$RUN` somewhere, real git runs it and we do not.
#[track_caller]
fn assert_not_run(script: &str) {
    let developer = Developer::started();
    let program = developer.0.write(
        "run",
        format!(
            "#!/bin/sh\ntouch {}\nexit 1\n",
            developer.path("ran").display()
        ),
    );
    let change =
        "echo c >>b.txt; git commit -qam Second; echo d >>b.txt; git add .; echo e >>b.txt";
    let touch = "find . -name '*.txt' -exec touch -d '1 hour ago' {} +; rm -f ../ran";
    developer.sh(
        "repo",
        &format!(
            "RUN={}; chmod +x $RUN; {change}\n{script}\n{touch}",
            program.display()
        ),
    );
    let before = developer.sh("repo", GIT_FILES);
    let lines = developer.lines("repo", &FORMS);
    developer.run("repo", &["get", "review-changes"]);
    assert!(!developer.path("ran").exists(), "{script}");
    assert_eq!(developer.sh("repo", GIT_FILES), before);
    assert_mentions(&lines[1], &["+e"]);

    developer.sh(
        "repo",
        &FORMS.map(|it| format!("git {it} || true\n")).concat(),
    );
    assert!(
        developer.path("ran").exists(),
        "git does not run it either: {script}"
    );
}

#[test]
fn no_diff_program_runs() {
    assert_not_run("git config diff.external $RUN");
    for key in ["command", "textconv"] {
        assert_not_run(&format!(
            "echo '* diff=x' >.gitattributes; git config diff.x.{key} $RUN"
        ));
    }
}

#[test]
fn no_filter_runs() {
    assert_not_run(
        "echo '* filter=x' >.gitattributes; git config filter.x.clean $RUN; git config filter.x.required true",
    );
    assert_not_run(
        "echo '* filter=A=b.c' >.git/info/attributes; git config filter.A=b.c.process $RUN",
    );
    assert_not_run(
        "echo '* filter=x' >.gitattributes; git config -f .git/more filter.x.clean $RUN; git config include.path more",
    );
}

#[test]
fn no_monitor_hook_or_signature_check_runs() {
    assert_not_run("git config core.fsmonitor $RUN");
    assert_not_run("ln -s $RUN .git/hooks/post-index-change");
    assert_not_run(
        r"signed=$(git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----' | git hash-object -w -t commit --stdin)
          git update-ref HEAD $signed; git config log.showSignature true; git config gpg.program $RUN",
    );
}

#[test]
fn nothing_of_a_submodules_runs() {
    assert_not_run(
        "git clone -q . ../inner; git -c protocol.file.allow=always submodule -q add ../inner sub
         git config diff.submodule diff; git config status.submoduleSummary true; git config submodule.sub.ignore none
         echo '* filter=x' >.git/modules/sub/info/attributes; git -C sub config filter.x.clean $RUN",
    );
}

#[test]
fn a_partial_clone_fetches_nothing() {
    let developer = Developer::started();
    developer.sh(
        "repo",
        "echo c >>b.txt; git commit -qam Second; git config uploadpack.allowFilter true
         git clone -q --filter=blob:none file://$PWD ../partial; git -C ../partial config protocol.file.allow always",
    );
    let before = developer.sh("partial", GIT_FILES);
    assert_mentions(&developer.lines("partial", &["show"])[0], &["git failed"]);
    assert_eq!(developer.sh("partial", GIT_FILES), before);
    assert_mentions(&developer.sh("partial", "git show"), &["+c"]);
}

#[test]
fn the_calls_time_limit_stops_git() {
    let developer = Developer::started();
    developer.grant(&format!("{GRANT}\nlimits.time = '500ms'"));
    // Git waits for a writer to open this.
    developer.sh(
        "repo",
        "mkfifo .git/pipe; echo '[include] path = pipe' >>.git/config",
    );
    let mut client = developer.serve("repo");
    assert_mentions(
        &client.read("git://status").unwrap_err().message,
        &["time limit"],
    );
    let waiting = "ls -l /proc/[0-9]*/cwd 2>/dev/null | grep -c \" $PWD/repo$\" || true";
    eventually("only the server is left there", || {
        developer.sh("", waiting) == "1\n"
    });
}

#[test]
fn a_cases_file_cannot_bring_a_repository_of_its_own() {
    let developer = Developer::new();
    developer.sh("lib", "mkdir -p files/deep; git init -q files/deep/inner");
    developer
        .0
        .write("lib/cases.toml", "dirs.project = 'files'\n[git.project]");
    let refused = developer.run("", &["check", "./lib"]).exits(2);
    assert_mentions(
        &refused.stderr,
        &["cases.toml:2", "inner/.git is a repository"],
    );
}
