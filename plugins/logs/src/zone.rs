//! The names of time zones.

/// Minutes east of UTC.
const MEANINGS: &[(&str, &[i64])] = &[
    ("ACDT", &[630]),
    ("ACST", &[570]),
    ("AEDT", &[660]),
    ("AEST", &[600]),
    ("AST", &[-240, 180]),
    ("AWST", &[480]),
    ("BST", &[60, 360]),
    ("CDT", &[-300, -240]),
    ("CEST", &[120]),
    ("CET", &[60]),
    ("CST", &[-360, -300, 480]),
    ("EDT", &[-240]),
    ("EEST", &[180]),
    ("EET", &[120]),
    ("EST", &[-300]),
    ("HKT", &[480]),
    ("IST", &[60, 120, 330]),
    ("JST", &[540]),
    ("KST", &[540]),
    ("MDT", &[-360]),
    ("MSK", &[180]),
    ("MST", &[-420]),
    ("NZDT", &[780]),
    ("NZST", &[720]),
    ("PDT", &[-420]),
    ("PST", &[-480, 480]),
    ("SGT", &[480]),
    ("WEST", &[60]),
    ("WET", &[0]),
];

const AREAS: [&str; 9] = [
    "Africa/",
    "America/",
    "Asia/",
    "Atlantic/",
    "Australia/",
    "Etc/",
    "Europe/",
    "Indian/",
    "Pacific/",
];

/// The name that `text` starts with, if it looks like a zone's. No list of them is complete, and
/// a word that is taken for one only puts its line in a note.
pub fn name_at(text: &[u8]) -> Option<&[u8]> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'_');
    let word = &text[..text.iter().take_while(is_in_name).count()];
    let is_name = match word {
        b"CRIT" | b"GET" | b"PUT" | b"POST" | b"SET" | b"OUT" | b"NET" | b"JWT" | b"TEST"
        | b"INIT" | b"EXIT" | b"HOST" | b"REST" | b"SENT" | b"BOOT" | b"ROOT" | b"MQTT" => false,
        b"MSK" | b"WIB" | b"WITA" | b"ChST" => true,
        [_, _, b'T'] | [_, _, _, b'T'] | [_, _, _, b'S' | b'D', b'T'] => {
            word.iter().all(u8::is_ascii_uppercase)
        }
        _ => word.len() > 7 && AREAS.iter().any(|area| word.starts_with(area.as_bytes())),
    };
    is_name.then_some(word)
}

/// Seconds east of UTC. Of several meanings, only the `local` one is taken.
pub fn offset(name: &[u8], local: i64) -> Option<i64> {
    match MEANINGS.iter().find(|zone| zone.0.as_bytes() == name)?.1 {
        [minutes] => Some(minutes * 60),
        several => several.contains(&(local / 60)).then_some(local),
    }
}
