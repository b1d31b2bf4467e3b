//! Who an HTTP request is from, and how often they may ask.

mod authenticator;
mod claims;
mod credentials;
mod explain;
mod keys;
mod login;
mod methods;
mod oauth;
mod proxy;
mod rate;

pub use self::{
    authenticator::{Authenticator, Lapse},
    credentials::Credentials,
    explain::{Verdict, count_keys, explain},
    login::Denial,
    oauth::METADATA_PATH,
    proxy::UNUSED_PROXY,
};
