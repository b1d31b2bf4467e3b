//! The least and the most that each key may be set to.

use prompthost_tests::*;

#[test]
fn a_value_may_reach_its_bound_but_not_pass_it() {
    let project = Project::empty();
    for (key, within, past) in [
        ("plugins.a.limits.time", "'1ms'", "'999us'"),
        ("plugins.a.limits.time", "'1h'", "'1h 1ms'"),
        ("plugins.a.limits.memory", "65536", "65535"),
        ("plugins.a.limits.memory", "536870912", "536870913"),
        ("plugins.a.limits.output", "536870912", "536870913"),
        ("subscription_interval", "'10ms'", "'9ms'"),
        ("subscription_interval", "'24h'", "'24h 1ms'"),
        ("http.read_timeout", "'10ms'", "'9ms'"),
        ("http.read_timeout", "'24h'", "'24h 1ms'"),
        ("http.max_body", "1024", "1023"),
        ("http.max_body", "1073741824", "1073741825"),
        (
            "auth.tokens.a.token",
            "'0123456789abcdef'",
            "'0123456789abcde'",
        ),
    ] {
        let validate = |value| {
            let config = format!("plugins.a.source = {:?}\n{key} = {value}", plugin("bench"));
            project.write(Project::CONFIG, config);
            project.run(&["validate"])
        };
        validate(within).exits(0);
        let refusal = validate(past);
        assert_ne!(refusal.code, 0, "{key} = {past}");
        let name = key.rsplit('.').next().unwrap();
        assert_mentions(
            &(refusal.stdout + &refusal.stderr),
            &["prompthost.toml:2", name],
        );
    }
}
