//! Serves the site, and studies that are shared through links.
//!
//! All state is in the database and the object store, so any number of servers can share them. What a server holds in
//! memory is only ever a copy, which it checks against the database before each use.

mod assets;
mod backup;
mod database;
mod erase;
mod failure;
mod hub;
mod intake;
mod journal;
mod links;
mod objects;
mod pairing;
mod places;
mod restore;
mod routes;
mod serve;
mod tls;

pub use assets::{Asset, Assets};
pub use backup::{MANIFEST as BACKUP_MANIFEST, Transferred};
pub use failure::Failure;
use handwave_study::Id;
pub use hub::{Hub, Place};
pub use pairing::Purpose;
pub use serve::{Site, lan_addresses, serve};
pub use tls::Certificate;

fn random<const LEN: usize>() -> [u8; LEN] {
    let mut bytes = [0; LEN];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    bytes
}

pub fn new_id() -> Id {
    Id(random())
}
