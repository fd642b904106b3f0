//! The study's links.

use gloo::storage::{LocalStorage as Saved, Storage};
use handwave_store::{Remote, Request};
use handwave_study::{
    Id, Layer,
    access::Role,
    api::{Link, NewLink, Problem},
};
use handwave_ui::{
    Ledger, Library,
    browser::address_of,
    widgets::{CopyField, DangerButton, choice, for_phones},
};
use leptos::{ev::SubmitEvent, prelude::*};
use serde::Deserialize;

use super::seats::title;
use crate::{
    pages::Page,
    studio::label::{RulesFields, welcome_annotator},
};

#[derive(Deserialize)]
struct Site {
    url: Option<String>,
}

fn memory(link: Id) -> String {
    format!("handwave-invitation-1-{link}")
}

/// The server keeps no keys. This browser keeps those of the invitations that it makes, to show them again.
pub async fn make_link(remote: &Remote, wanted: NewLink) -> Result<Link, Problem> {
    let link: Link = remote.request("POST", "links").json(&wanted).read().await?;
    if link.seat.role == Role::Invitation {
        drop(Saved::set(memory(link.id), &link.key));
    }
    Ok(link)
}

fn address(site: &str, role: Role, key: &str) -> String {
    format!(
        "{site}{}{}{key}",
        if matches!(role, Role::Invitation | Role::Participant) { "join.html" } else { "" },
        Page::KEY
    )
}

/// A study's links, and the address at which others reach its server.
#[derive(Clone, Copy)]
pub struct Links {
    all: RwSignal<Option<Vec<Link>>>,
    site: RwSignal<String>,
    ledger: Ledger,
}

impl Links {
    pub fn new(ledger: Ledger) -> Self {
        let links = Self { all: RwSignal::new(None), site: RwSignal::new(address_of("./")), ledger };
        links.list();
        links
    }

    fn list(self) {
        let Some(request) = self.ledger.remote.get_value().map(|remote| remote.request("GET", "links")) else { return };
        self.ledger.notices.attempt("The links could not be listed", async move {
            Request::new("", "GET", "site").read::<Site>().await?.url.map(|url| self.site.try_set(url));
            self.all.try_set(Some(request.read().await?));
            Ok(())
        });
    }

    /// The latest link for participants that this browser made, or a button to make one.
    pub fn invitation(self) -> Option<AnyView> {
        let key = self
            .all
            .get()?
            .iter()
            .rev()
            .filter(|link| !link.revoked)
            .find_map(|link| Saved::get::<String>(memory(link.id)).ok());
        let make = move |_| {
            self.ledger.notices.attempt("The link was not made", async move {
                let remote = self.ledger.remote.get_value().expect("the study is shared");
                make_link(&remote, NewLink { role: Role::Invitation, name: "for everyone".into(), person: None })
                    .await?;
                self.list();
                Ok(())
            });
        };
        Some(match key {
            Some(key) => for_phones("Participants' link", address(&self.site.get(), Role::Invitation, &key)).into_any(),
            None => view! { <button class="primary" on:click=make>"Make a link for participants"</button> }.into_any(),
        })
    }
}

#[component]
pub fn Invite() -> impl IntoView {
    let ledger = expect_context::<Library>().ledger;
    let remote = StoredValue::new(ledger.remote.get_value()?);
    let (known, made) = (Links::new(ledger), RwSignal::new(None::<Link>));
    let (links, site, list) = (known.all, known.site, move || known.list());
    let make = move |role: Role, name: String, person: Option<Id>| {
        let (remote, study) = (remote.get_value(), ledger.study.read_untracked());
        let is_annotator = |link: &&Link| link.seat.role == Role::Annotator && !link.revoked;
        let mut others = study.people_with_work();
        others.extend(links.get_untracked().iter().flatten().filter(is_annotator).map(|link| link.seat.person));
        let joins_another = role == Role::Annotator && others.iter().any(|other| Some(*other) != person);
        ledger.notices.attempt("The link was not made", async move {
            let link = make_link(&remote, NewLink { role, name, person }).await?;
            if joins_another {
                welcome_annotator(ledger).await?;
            }
            if made.try_set(Some(link).filter(|_| role != Role::Invitation)).is_none() {
                list();
            }
            Ok(())
        });
    };
    // Those who have labelled or been invited before, and can be given another link to their layer.
    let annotators = Memo::new(move |_| {
        let (study, links) = (ledger.study.read(), links.get().unwrap_or_default());
        let is_owner = |person: &Id| links.iter().any(|it| it.seat.person == *person && it.seat.role == Role::Owner);
        let people = study.annotators().into_iter().filter(|person| *person != ledger.author && !is_owner(person));
        people.map(|person| (person, study.name_of(&Layer::Annotator(person)))).collect::<Vec<_>>()
    });
    let again = move || {
        let named = annotators.get().into_iter().map(|(person, name)| (Some(person), name));
        [(None, "Another link for an annotator…".into())].into_iter().chain(named).collect()
    };
    let returning = RwSignal::new(None::<Id>);
    let make_again = move |_| {
        let Some(person) = returning.write().take() else { return };
        let study = ledger.study.read_untracked();
        let name = study.names.get(&person).cloned().unwrap_or_else(|| study.name_of(&Layer::Annotator(person)));
        make(Role::Annotator, name, Some(person));
    };

    let (role, name) = (RwSignal::new(Role::Annotator), RwSignal::new(String::new()));
    let roles = || {
        [Role::Annotator, Role::Viewer, Role::Participant, Role::Invitation, Role::Owner]
            .map(|role| (role, title(role).into()))
            .into()
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        make(role.get(), std::mem::take(&mut *name.write()).trim().into(), None);
    };
    let new = move || {
        let Link { seat, key, .. } = made.get()?;
        let text = address(&site.get(), seat.role, &key?);
        Some(
            view! { <CopyField name="New link" text /><p class="quiet">{format!("For {}. Copy it now: the server cannot show it again.", seat.name)}</p> },
        )
    };
    let row = move |Link { id, seat, revoked, .. }: Link| {
        let revoke = move || {
            let request = remote.read_value().request("DELETE", &format!("links/{id}"));
            ledger.notices.attempt("The link was not revoked", async move {
                Ok(request.send().await.map(|_| _ = links.try_with(|_| ()).map(|()| list()))?)
            });
        };
        let action = if revoked {
            "revoked".into_any()
        } else {
            view! { <DangerButton text="Revoke" warning=format!("The link for “{}” will stop working, and cannot be turned on again.", seat.name) sure="Revoke for good" on_sure=revoke /> }.into_any()
        };
        view! { <tr><th scope="row">{seat.name}</th><td>{title(seat.role)}</td><td class="acts">{action}</td></tr> }
    };
    Some(view! {
        <div class="columns">
            <section class="card invitation" aria-label="Participants">
                <h2>"Participants"</h2>
                {move || known.invitation()}
                <p class="quiet">"With a recruiter, add "<code>"&id="</code>" and their id for the participant. That person can then carry on from any device. Each device sees and withdraws only what it gave."</p>
            </section>
            <section class="card" aria-label="Links">
                <h2>"Links"</h2>
                <form class="row fields" on:submit=submit>
                    <input aria-label="Who it is for" placeholder="Who it is for" maxlength="200" required prop:value=name on:input=move |event| name.set(event_target_value(&event)) />
                    {choice("Role", roles, move || role.get(), move |chosen| role.set(chosen))}
                    <button>"Make a link"</button>
                </form>
                <Show when=move || !annotators.read().is_empty()>
                    <div class="row fields">
                        {choice("Annotator who needs another link", again, move || returning.get(), move |person| returning.set(person))}
                        <button disabled=move || returning.read().is_none() on:click=make_again>"Make another link"</button>
                    </div>
                </Show>
                {new}
                <table class="list"><tbody>{move || links.get().into_iter().flatten().map(row).collect_view()}</tbody></table>
                <details>
                    <summary class="quiet">"Your own link, for another device"</summary>
                    {move || view! { <CopyField name="Your link" text=address(&site.get(), Role::Owner, &remote.read_value().key) /> }}
                </details>
            </section>
            <section class="card" aria-label="Annotators">
                <h2>"Annotators"</h2>
                <RulesFields ledger />
                <p class="quiet">"Agreement is measured on the overlap, where nobody sees a prompt, a suggestion or another's label."</p>
            </section>
        </div>
    })
}
