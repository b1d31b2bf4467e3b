//! The revisions of MCP that this server speaks.

use rmcp::model::ProtocolVersion;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Revision {
    V2024_11_05,
    V2025_03_26,
    V2025_06_18,
    V2025_11_25,
    V2026_07_28,
}

impl Revision {
    /// Newest first.
    pub const ALL: [Self; 5] = [
        Self::V2026_07_28,
        Self::V2025_11_25,
        Self::V2025_06_18,
        Self::V2025_03_26,
        Self::V2024_11_05,
    ];

    /// The newest revision that begins with `initialize`.
    pub const NEWEST_LEGACY: Self = Self::V2025_11_25;

    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|known| known.version().as_str() == text)
    }

    /// The answer to a client that proposes `wanted` in its handshake.
    pub fn negotiate(wanted: &str) -> Self {
        Self::parse(wanted).map_or(Self::NEWEST_LEGACY, |known| known.min(Self::NEWEST_LEGACY))
    }

    pub fn version(self) -> ProtocolVersion {
        match self {
            Self::V2024_11_05 => ProtocolVersion::V_2024_11_05,
            Self::V2025_03_26 => ProtocolVersion::V_2025_03_26,
            Self::V2025_06_18 => ProtocolVersion::V_2025_06_18,
            Self::V2025_11_25 => ProtocolVersion::V_2025_11_25,
            Self::V2026_07_28 => ProtocolVersion::V_2026_07_28,
        }
    }

    /// Whether each request stands alone, with no handshake.
    pub fn is_modern(self) -> bool {
        self > Self::NEWEST_LEGACY
    }

    pub fn has_batches(self) -> bool {
        self == Self::V2025_03_26
    }

    pub fn has_audio(self) -> bool {
        self >= Self::V2025_03_26
    }

    pub fn has_links(self) -> bool {
        self >= Self::V2025_06_18
    }

    pub fn has_elicitation(self) -> bool {
        self >= Self::V2025_06_18
    }

    /// Whether its clients expect a server-sent event that has an id and no message.
    pub fn has_empty_events(self) -> bool {
        self >= Self::V2025_11_25
    }

    /// Whether a form has a `mode`, and titles its choices with `oneOf` and not `enumNames`.
    pub fn has_form_mode(self) -> bool {
        self >= Self::V2025_11_25
    }
}
