//! Events as they are stored and sent: one after another, in postcard's encoding.

pub use postcard::Error as LogError;

use crate::Event;

/// The version of the events, in every form that they take. Each so far only adds to the one before.
pub const FORMAT: u32 = 2;

pub fn encode(events: &[Event]) -> Vec<u8> {
    events.iter().fold(Vec::new(), |bytes, event| postcard::to_extend(event, bytes).expect("events are plain data"))
}

/// Takes the first event off the front of `bytes`.
pub fn take(bytes: &mut &[u8]) -> Result<Event, LogError> {
    let (event, rest) = postcard::take_from_bytes(std::mem::take(bytes))?;
    *bytes = rest;
    Ok(event)
}

pub fn decode(mut bytes: &[u8]) -> impl Iterator<Item = Result<Event, LogError>> {
    std::iter::from_fn(move || (!bytes.is_empty()).then(|| take(&mut bytes)))
}
