//! Agent Skills: prompts, resources and the Skills extension.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use prompthost_tests::*;
use sha2::{Digest, Sha256};

use crate::library::*;

const PDF: &str = "---\nname: pdf\ndescription: Read PDFs\nmetadata:\n  beta: no\n  level: 2\n---\nUse $ARGUMENTS\n";

fn library() -> Library {
    let library = Library::of(&[
        ("team/pdf/SKILL.md", PDF),
        ("team/pdf/README.md", "a\r\nb"),
        ("team/pdf/notes/día 1#.md", "notes"),
        ("team/pdf/.env", "SECRET"),
        (
            "team/pdf/ocr/SKILL.md",
            "---\nname: pdf-ocr\ndescription: Scan: fast\n---\nScan",
        ),
        ("nameless/SKILL.md", "Text"),
        ("commands/skill.md", "A command"),
    ]);
    library.write("team/pdf/logo.png", [0x89, 0, 0xff]);
    library
}

#[test]
fn a_skill_is_a_prompt_and_its_files_are_resources() {
    let library = library();
    let client = &mut library.serve();
    assert_eq!(
        each(&client.list("prompts"), "name"),
        ["commands.skill", "nameless", "team.pdf", "team.pdf.ocr"]
    );
    let prompt = text(client, "team.pdf", json!({ "arguments": "it" }));
    assert!(
        prompt.starts_with("Use it\n\nThis skill's files"),
        "{prompt}"
    );
    let file = "- notes/día 1#.md: skill://team/pdf/notes/d%C3%ADa%201%23.md";
    assert_mentions(&prompt, &["read_resource", file]);
    assert_eq!(text(client, "nameless", json!({})), "Text");
    let resources = client.list("resources");
    let entry = item(&resources, "uri", "skill://team/pdf/SKILL.md");
    assert_eq!(
        (&entry["name"], &entry["description"]),
        (&json!("pdf"), &json!("Read PDFs"))
    );
    assert_eq!(entry["mimeType"], "text/markdown");
    let mut read = |uri| client.read(uri).map(|mut read| read["contents"][0].take());
    assert_eq!(read("skill://team/pdf/SKILL.md").unwrap()["text"], PDF);
    assert_eq!(
        read("skill://team/pdf/README.md").unwrap()["text"],
        "a\r\nb"
    );
    assert_eq!(
        read("skill://team/pdf/notes/d%C3%ADa%201%23.md").unwrap()["text"],
        "notes"
    );
    assert_eq!(read("skill://team/pdf/logo.png").unwrap()["blob"], "iQD/");
    assert_eq!(read("skill://nameless/SKILL.md").unwrap()["text"], "Text");
    assert_eq!(read("skill://team/pdf/.env").unwrap_err().code, -32002);
}

#[test]
fn the_extension_lists_skills_with_true_digests() {
    let library = library();
    let client = &mut library.serve();
    let skills = client.request("skills/list", json!({})).unwrap()["skills"].take();
    assert_eq!(
        each(&skills, "uri"),
        [
            "skill://team/pdf/SKILL.md",
            "skill://team/pdf/pdf-ocr/SKILL.md"
        ]
    );
    assert_eq!(
        skills[0]["frontmatter"]["metadata"],
        json!({ "beta": "no", "level": 2 })
    );
    assert_eq!(skills[1]["frontmatter"]["description"], "Scan: fast");
    for (skill, count) in skills.as_array().unwrap().iter().zip([5, 1]) {
        let got = client.request("skills/get", json!({ "uri": skill["uri"] }));
        assert_eq!(&got.unwrap()["skill"], skill);
        let files = skill["resources"].as_array().unwrap();
        assert_eq!(files.len(), count);
        for file in files {
            let read = client.read(file["uri"].as_str().unwrap()).unwrap();
            let contents = &read["contents"][0];
            let bytes = match contents["text"].as_str() {
                Some(text) => text.into(),
                None => BASE64_STANDARD
                    .decode(contents["blob"].as_str().unwrap())
                    .unwrap(),
            };
            assert_eq!(file["size"], bytes.len());
            assert_eq!(
                file["digest"],
                format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
            );
        }
    }
    let other = client.request("skills/get", json!({ "uri": "skill://team/pdf/README.md" }));
    assert_eq!(other.unwrap_err().code, -32602);
}

#[test]
fn a_skills_own_folder_packs_and_never_holds_its_last_result() {
    let library = Library::of(&[("SKILL.md", PDF), ("forms.md", "x")]);
    let pack = || {
        let arguments = ["pack", "lib", "-o", "lib/pdf.wasm", "--json"];
        let report = library.0.run(&arguments).exits(0).json();
        assert_eq!(each(&report["prompts"], "name"), ["pdf"]);
        assert_eq!(
            each(&report["resources"], "uri"),
            ["skill://pdf/SKILL.md", "skill://pdf/forms.md"]
        );
        fs::read(library.0.path("lib/pdf.wasm")).unwrap()
    };
    assert!(pack() == pack());
}

#[test]
fn two_skills_never_share_a_uri() {
    let library = Library::of(&[("a/SKILL.md", PDF), ("b/SKILL.md", PDF)]);
    assert_mentions(
        &library.pack(&["--layout", "plain"]).exits(1).stderr,
        &["a/SKILL.md", "b/SKILL.md", "skill://pdf/SKILL.md"],
    );
}

#[test]
fn a_skill_or_command_can_be_kept_from_the_model_or_from_the_menu() {
    let skill = |name, key| format!("---\nname: {name}\ndescription: d\n{key}\n---\nDo {name}");
    let library = Library::of(&[
        (
            "deploy/SKILL.md",
            &skill("deploy", "disable-model-invocation: true"),
        ),
        ("deploy/steps.md", "steps"),
        (
            "style/SKILL.md",
            &skill("style", "User_Invocable: \"False\""),
        ),
        ("ship.md", "---\ndisable-model-invocation: yes\n---\nShip"),
    ]);
    let client = &mut library.serve();
    assert_eq!(each(&client.list("prompts"), "name"), ["deploy", "ship"]);
    assert_mentions(&text(client, "deploy", json!({})), &["Do deploy"]);
    let refusal = client.get("style", json!({})).unwrap_err();
    assert_mentions(&refusal.message, &["user-invocable"]);

    let mut call = |tool, input: Value| {
        let result = client.request("tools/call", json!({ "name": tool, "arguments": input }));
        result.unwrap()["content"][0]["text"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    for tool in ["list_prompts", "list_resources"] {
        let found = call(tool, json!({}));
        assert!(found.contains("style") && !found.contains("deploy") && !found.contains("ship"));
    }
    assert_eq!(call("get_prompt", json!({ "name": "style" })), "Do style");
    for (tool, input) in [
        ("get_prompt", json!({ "name": "ship" })),
        ("get_prompt", json!({ "name": "out.deploy#0" })),
        (
            "read_resource",
            json!({ "uri": "skill://deploy/%53KILL.md" }),
        ),
    ] {
        assert_mentions(&call(tool, input), &["only the user can start it"]);
    }
    assert_eq!(
        call("read_resource", json!({ "uri": "skill://deploy/steps.md" })),
        "steps"
    );

    library.write("ship.md", "---\ndisable-model-invocation: ture\n---\nShip");
    assert_mentions(&library.refusal(), &["ship.md:2", "true or false"]);
}

#[test]
fn a_skill_comes_back_under_the_spelling_that_was_asked_for() {
    let library = library();
    let client = &mut library.serve();
    let uri = "SKILL://team/pdf/SKILL.md";
    let skill = client.request("skills/get", json!({ "uri": uri })).unwrap()["skill"].take();
    assert_eq!(skill["uri"], uri);
    let files = each(&skill["resources"], "uri");
    assert_eq!(files.len(), 5);
    for file in files {
        assert!(
            file.starts_with("SKILL://team/pdf/") && client.read(file).is_ok(),
            "{file}"
        );
    }
}
