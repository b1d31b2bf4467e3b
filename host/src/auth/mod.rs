//! Who an HTTP request is from, and how often they may ask.

mod authenticator;
mod credentials;
mod keys;
mod login;
mod methods;
mod oauth;
mod rate;

pub use self::{
    authenticator::{Authenticator, Lapse},
    credentials::Credentials,
    login::Denial,
    oauth::METADATA_PATH,
};
