//! Which URLs a prefix covers and which addresses are global. No I/O.

use std::{
    borrow::Cow,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
};

use http::Method;
use percent_encoding::percent_decode_str;
use url::{Host, Url};

/// Whether a method needs no mention in a grant.
pub fn only_reads(method: &Method) -> bool {
    matches!(*method, Method::GET | Method::HEAD)
}

/// A URL as logs show it: credentials and the query may hold a user's values.
pub fn without_private_parts(url: &Url) -> Url {
    let mut shown = url.clone();
    shown.set_query(None);
    shown.set_fragment(None);
    // These fail only for a URL with no host, which has no credentials either.
    let _ = (shown.set_username(""), shown.set_password(None));
    shown
}

/// A URL that stands for everything below it. Parsing has already normalised letter case,
/// default ports, numeric hosts and `..`.
pub struct Prefix<'a>(pub &'a Url);

impl Prefix<'_> {
    pub fn covers(&self, url: &Url) -> bool {
        let plain = url.username().is_empty() && url.password().is_none();
        let mut path = segments(url.path());
        plain
            && matches!(url.scheme(), "http" | "https")
            && url.origin() == self.0.origin()
            && segments(self.0.path().trim_end_matches('/'))
                .all(|wanted| path.next() == Some(wanted))
            && !path.any(|segment| may_climb(&segment))
    }
}

fn segments(path: &str) -> impl Iterator<Item = Cow<'_, [u8]>> {
    path.split('/')
        .map(|segment| percent_decode_str(segment).into())
}

/// Whether a backend that decodes before it routes, even twice, could read a `..` here.
fn may_climb(segment: &[u8]) -> bool {
    let again: Cow<[u8]> = percent_encoding::percent_decode(segment).into();
    again
        .split(|byte| b"/\\;".contains(byte))
        .any(|part| part == b"..")
}

/// Whether an address belongs to the public internet, by IANA's special-purpose registries.
pub fn is_global(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_global_v4(address),
        IpAddr::V6(address) => is_global_v6(address),
    }
}

fn is_global_v4(address: Ipv4Addr) -> bool {
    !matches!(
        address.octets(),
        [0 | 10 | 127 | 224.., ..]
            | [100, 64..=127, ..]
            | [169, 254, ..]
            | [172, 16..=31, ..]
            | [192, 0, 0 | 2, _]
            | [192, 88, 99, _]
            | [192, 168, ..]
            | [198, 18 | 19, ..]
            | [198, 51, 100, _]
            | [203, 0, 113, _]
    )
}

fn is_global_v6(address: Ipv6Addr) -> bool {
    let inner =
        |high: u16, low: u16| is_global_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses lead to the IPv4 address inside them.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => inner(high, low),
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, 0..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

/// Whether requests to `url` stay on this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(prefix: &str, url: &str) -> bool {
        Prefix(&prefix.parse().unwrap()).covers(&url.parse().unwrap())
    }

    #[test]
    fn a_prefix_covers_what_lies_below_it_however_it_is_spelled() {
        for url in [
            "https://api.example/repos/a",
            "https://api.example/repos/a/",
            "https://api.example/repos/a/pulls?state=../x",
            "HTTPS://API.example:443/repos/a/x",
            "https://api.example/repos/%61/x",
            "https://api.example/other/../repos/a/x",
            "https://api.example/repos/a/compare/v1...v2",
            "https://api.example/repos/a/branches/fix%2Fone",
        ] {
            assert!(covers("https://api.example/repos/a/", url), "{url}");
            assert!(covers("https://api.example/repos/a", url), "{url}");
            assert!(covers("https://api.example", url), "{url}");
        }
    }

    #[test]
    fn a_prefix_covers_nothing_beside_or_above_it() {
        for url in [
            "https://api.example/repos/ab",
            "https://api.example/repos",
            "https://api.example/repos/a/../b",
            "https://api.example/repos/a/%2e%2e/b",
            "https://api.example/repos/a/..%2fb",
            "https://api.example/repos/a/..%5cb",
            "https://api.example/repos/a/%252e%252e/b",
            "https://api.example/repos/a/..;/b",
            "https://api.example/repos%2fa/x",
            "https://api.example//repos/a/x",
            "http://api.example/repos/a/x",
            "https://api.example:8443/repos/a/x",
            "https://api.example.other.example/repos/a/x",
            "https://api.example@other.example/repos/a/x",
            "https://user:word@api.example/repos/a/x",
        ] {
            assert!(!covers("https://api.example/repos/a", url), "{url}");
        }
    }

    #[test]
    fn only_public_addresses_are_global() {
        let global = "1.1.1.1 100.63.255.255 100.128.0.0 172.15.0.1 172.32.0.1 223.255.255.255 \
                      2606:4700::1 2001:4860::1 ::ffff:1.1.1.1 64:ff9b::101:101 2002:101:101::";
        let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 172.31.0.1 \
                       192.0.0.1 192.0.2.1 192.168.1.1 198.18.0.1 198.51.100.1 203.0.113.1 \
                       224.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 fc00::1 fd00::1 \
                       fe80::1 ff02::1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1";
        for (addresses, expected) in [(global, true), (private, false)] {
            for address in addresses.split(' ') {
                assert_eq!(is_global(address.parse().unwrap()), expected, "{address}");
            }
        }
    }
}
