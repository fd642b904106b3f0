//! Opening links.

use handwave_store::Remote;
use handwave_study::access::Role;
use handwave_ui::{Failure, Notices, browser::parameter};
use handwave_wire::describe;
use leptos::prelude::*;

use crate::pages::Page;

pub fn title(role: Role) -> &'static str {
    match role {
        Role::Admin => "administrator",
        Role::Owner => "owner",
        Role::Annotator => "annotator",
        Role::Viewer => "view only",
        Role::Invitation => "participants",
        Role::Participant => "one participant",
    }
}

/// The links to studies that this browser can open here.
pub fn remembered() -> Vec<Remote> {
    Remote::remembered()
        .into_iter()
        .filter(|it| matches!(it.seat.role, Role::Owner | Role::Annotator | Role::Viewer))
        .collect()
}

/// The page at which a remembered link opens.
pub fn address(remote: &Remote) -> String {
    format!("./?seat={}#{}", remote.seat.person, if remote.seat.role == Role::Annotator { "label" } else { "study" })
}

/// Remembers a link, and goes to its study. Its key does not stay in the address or in the tab's history.
pub async fn enter(key: String) -> Result<(), Failure> {
    let remote = Remote::of_key(&key).await?;
    let target = match remote.seat.role {
        Role::Invitation | Role::Participant => {
            return Ok(location().replace(&format!("join.html#key={key}")).map_err(describe)?);
        }
        Role::Admin => "./#study".into(),
        _ => address(&remote),
    };
    remote.remember()?;
    window()
        .history()
        .and_then(|history| history.replace_state_with_url(&Default::default(), "", Some(&target)))
        .map_err(describe)?;
    Ok(location().reload().map_err(describe)?)
}

/// The link that the page is opened with; `None` for the study of this browser.
pub fn seat(notices: Notices) -> Option<Remote> {
    let follow = move || {
        if let Some(key) = location().hash().unwrap_or_default().strip_prefix(Page::KEY) {
            notices.attempt("The link did not open", enter(key.into()));
        }
    };
    follow();
    window_event_listener(leptos::ev::hashchange, move |_| follow());
    let person = parameter("seat")?;
    let remote = remembered().into_iter().find(|it| it.seat.person.to_string() == person);
    if remote.is_none() {
        notices.problem("This address is for a shared study whose link has not been opened in this browser, so this is the browser's own study.".into());
    }
    remote
}
