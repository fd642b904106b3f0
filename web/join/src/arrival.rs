//! From the link that was opened to the participant's own.

use gloo::storage::{LocalStorage as Saved, Storage};
use handwave_store::{Remote, new_id};
use handwave_study::{
    Id,
    access::Role,
    api::{Joining, Notice, Problem},
    plan::Consent,
};
use handwave_ui::{LinkWatch, NoticeBoard, Notices, Shelf, browser::parameter};
use leptos::{prelude::*, task::spawn_local};
use web_sys::UrlSearchParams;

use crate::{consent::ConsentForm, ending::Withdraw, next_person::NextPerson, visit::Visit};

/// The names under which recruiters add their ids to a link.
const RECRUIT: [&str; 4] = ["id", "PROLIFIC_PID", "workerId", "participant"];

/// What the address says.
#[derive(Clone)]
pub struct Address {
    key: String,
    recruit: Option<String>,
    /// Whether it is a withdrawal link.
    pub withdraws: bool,
}

impl Address {
    fn of_page() -> Self {
        // A recruiter's site may add its parameters after the `#`.
        let after = UrlSearchParams::new_with_str(
            &location().hash().unwrap_or_default().trim_start_matches('#').replace('?', "&"),
        )
        .ok();
        let get = |name: &str| after.as_ref()?.get(name);
        let recruit =
            RECRUIT.iter().find_map(|name| get(name).or_else(|| parameter(name)).filter(|id| !id.trim().is_empty()));
        Self { key: get("key").or(get("withdraw")).unwrap_or_default(), recruit, withdraws: get("withdraw").is_some() }
    }

    /// Under which this browser remembers the key that it traded the invitation for.
    fn memory(&self) -> String {
        format!("handwave-joined-1-{}", Id::derived(&format!("{} {:?}", self.key, self.recruit)))
    }

    /// The key of the participant's own link, as far as this browser knows it.
    pub fn own_key(&self) -> String {
        Saved::get(self.memory()).unwrap_or_else(|_| self.key.clone())
    }

    /// Whether many people can come through this address, and one of them has in this browser.
    pub fn is_shared(&self) -> bool {
        self.own_key() != self.key
    }

    /// Makes room for the next person at this device.
    pub fn forget(&self) {
        Saved::delete(self.memory());
    }

    async fn join(&self, invitation: &Remote, resume: bool) -> Result<Remote, Problem> {
        // Remembered before it is sent, so that an answer that gets lost does not make a second participant.
        let key = Saved::get(self.memory()).unwrap_or_else(|_| format!("{}{}", new_id(), new_id()));
        drop(Saved::set(self.memory(), &key));
        let joining = Joining { key: key.clone(), recruit: self.recruit.clone(), resume };
        let joined = invitation.request("POST", "participants").json(&joining).read().await;
        if joined.as_ref().is_err_and(|problem| problem.code != "away") {
            self.forget();
        }
        Ok(Remote { key, seat: joined? })
    }

    /// The participant's own link if they have one, or else the invitation.
    async fn arrive(&self) -> Result<(Remote, Notice), Problem> {
        let own = match Saved::get::<String>(self.memory()) {
            Ok(key) => Some(Remote::of_key(&key).await)
                .filter(|own| !own.as_ref().is_err_and(|it| it.code == "unauthorized"))
                .transpose()?,
            Err(_) => None,
        };
        let mut remote = if let Some(own) = own { own } else { Remote::of_key(&self.key).await? };
        match remote.seat.role {
            Role::Invitation if self.recruit.is_some() => match self.join(&remote, true).await {
                Err(problem) if problem.code == "not-found" => {}
                resumed => remote = resumed?,
            },
            Role::Invitation | Role::Participant => {}
            _ => return Err(Problem { code: "forbidden".into(), message: "this is not a participant's link".into() }),
        }
        let notice = remote.request("GET", "notice").read().await?;
        Ok((remote, notice))
    }
}

#[derive(Clone)]
enum Stage {
    Loading,
    Stopped(Problem),
    Invited(Remote, Notice),
    /// With the consent that was just given.
    Visiting(Remote, Notice, Option<Consent>),
}

#[component]
pub fn Page() -> impl IntoView {
    let (notices, stage, address) =
        (Notices::default(), RwSignal::new(Stage::Loading), StoredValue::new(Address::of_page()));
    provide_context(notices);
    provide_context(address);
    provide_context(LinkWatch::start(Shelf::new(notices), notices));
    window_event_listener(leptos::ev::hashchange, |_| drop(location().reload()));
    spawn_local(async move {
        stage.set(match address.get_value().arrive().await {
            Ok((remote, notice)) if remote.seat.role == Role::Invitation => Stage::Invited(remote, notice),
            Ok((remote, notice)) => Stage::Visiting(remote, notice, None),
            Err(problem) => Stage::Stopped(problem),
        });
    });
    let join = move |invitation: Remote, notice: Notice, consent: Consent| {
        spawn_local(async move {
            match address.get_value().join(&invitation, false).await {
                Ok(remote) => stage.set(Stage::Visiting(remote, notice, Some(consent))),
                Err(problem) if ["away", "too-frequent"].contains(&&*problem.code) => {
                    notices.problem(format!("Please try again: {problem}."))
                }
                Err(problem) => stage.set(Stage::Stopped(problem)),
            }
        });
    };
    let shown = move || match stage.get() {
        Stage::Loading => view! { <p class="quiet">"Loading…"</p> }.into_any(),
        Stage::Stopped(problem) => stopped(&problem.code, &problem.message),
        Stage::Invited(_, notice) if notice.plan.closed || notice.plan.tasks.is_empty() => stopped("closed", ""),
        Stage::Invited(_, notice) if notice.full => stopped("full", ""),
        Stage::Invited(remote, notice) => {
            let plan = notice.plan.clone();
            view! { <ConsentForm plan on_consent=move |consent| join(remote.clone(), notice.clone(), consent) /> }
                .into_any()
        }
        Stage::Visiting(remote, notice, consent) => view! { <Visit remote notice consent /> }.into_any(),
    };
    view! { <main class="join">{shown}</main><NoticeBoard /> }
}

/// The page for when there is no going on, by the server's code for why.
pub fn stopped(code: &str, message: &str) -> AnyView {
    let address = expect_context::<StoredValue<Address>>().get_value();
    let (title, text) = match code {
        "revoked" if address.withdraws => return view! { <Withdraw name=None given=Signal::default() /> }.into_any(),
        "closed" => ("This study is closed", "It takes no recordings at present. Thank you for coming.".into()),
        "full" => ("This study is full", "It has all the participants that it needs. Thank you for coming.".into()),
        "withdrawn" => (
            "You have withdrawn",
            "Your recordings and answers have been erased, from the server and from this device.".into(),
        ),
        "deleted" => (
            "This study has been deleted",
            "All its recordings have been erased, from the server and from this device.".into(),
        ),
        "revoked" => (
            "This link has been revoked",
            "The study's owner has turned it off. Ask them if you should have a new one.".into(),
        ),
        "unauthorized" => (
            "This link does not work",
            "It may be incomplete or mistyped. Compare it with the one that you were sent.".into(),
        ),
        _ => ("That did not work", format!("The cause: {message}. Reload the page to try again.")),
    };
    let withdrawal = format!("join.html#withdraw={}", address.own_key());
    view! {
        <h1>{title}</h1>
        <p role="alert">{text}</p>
        {(code == "revoked").then(|| view! { <a class="quiet" href=withdrawal>"If you gave takes through it, you can still withdraw them"</a> })}
        {(code == "withdrawn").then(|| view! { <NextPerson ledger=None /> })}
    }
    .into_any()
}
