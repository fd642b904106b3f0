//! The studies that this browser can open, and making a new one.

use handwave_store::{Remote, Request, Store, Writing, new_id};
use handwave_study::{
    Change, Draft, Id,
    access::Role,
    api::{Link, Listed, NewLink, NewStudy, Notice},
    plan::Plan,
};
use handwave_ui::{
    Failure, Ledger, Library, LinkWatch,
    browser::{count, today},
    widgets::{Switch, choice},
};
use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};

use super::{
    invite::make_link,
    presets::{self, PRESETS},
    seats,
};
use crate::studio::transfer::SampleButton;

#[component]
pub fn Home() -> impl IntoView {
    let ledger = expect_context::<Library>().ledger;
    let (remembered, pasted) = (RwSignal::new(seats::remembered()), RwSignal::new(String::new()));
    let admin = Remote::remembered().into_iter().rfind(|remote| remote.seat.role == Role::Admin);
    let open = move |event: SubmitEvent| {
        event.prevent_default();
        let key = pasted.get().rsplit("key=").next().unwrap_or_default().trim().to_owned();
        ledger.notices.attempt("The link did not open", seats::enter(key));
    };
    view! {
        <div class="heading"><div><h1>"Studies"</h1><p class="quiet">"Collect takes from other people's phones through a link, and label them together."</p></div></div>
        <div class="columns">
            <section class="card" aria-label="Your studies">
                <h2>"Your studies"</h2>
                <ul class="models">
                    <li><a href="#label"><b>"This browser's own"</b></a><p class="quiet">{move || count(ledger.study.read().clips().count(), "clip")}", stored only here"</p><SampleButton /></li>
                    <For each=move || remembered.get() key=|remote| remote.key.clone() children=move |remote| view! { <Remembered remote remembered /> } />
                </ul>
                <form class="row finder" on:submit=open>
                    <input aria-label="A link that you were sent" placeholder="Paste a link that you were sent" on:input=move |event| pasted.set(event_target_value(&event)) />
                    <button disabled=move || pasted.read().trim().is_empty()>"Open"</button>
                </form>
            </section>
            {match admin {
                Some(admin) => view! { <Create admin=admin.clone() ledger /><StartClass admin=admin.clone() ledger /><OnServer admin ledger /> }.into_any(),
                None => view! {
                    <section class="card">
                        <h2>"New study"</h2>
                        <p>"Shared studies live on a Handwave server. Run "<code>"handwave serve --lan"</code>", and open the administrator's link that it prints."</p>
                        <p class="quiet">"If that link is lost, "<code>"handwave admin-link"</code>" prints a new one."</p>
                    </section>
                }.into_any(),
            }}
        </div>
    }
}

#[component]
fn Remembered(remote: Remote, remembered: RwSignal<Vec<Remote>>) -> impl IntoView {
    let (name, person, notices) =
        (RwSignal::new("…".to_owned()), remote.seat.person, expect_context::<Library>().ledger.notices);
    let request = remote.request("GET", "notice");
    spawn_local(async move {
        _ = name.try_set(
            request.read::<Notice>().await.map_or_else(|cause| format!("A study ({cause})"), |it| it.plan.name),
        )
    });
    let (watch, link): (LinkWatch, _) = (expect_context(), StoredValue::new(remote.clone()));
    let forget = move || {
        let remote = link.get_value();
        notices.attempt("The link was not forgotten", async move {
            let store = Store::open(Some(person)).await?;
            if !store.unsent().await?.is_empty() {
                return Err("it has changes that were never sent; open it, and send them or save them as a file".into());
            }
            watch.forget(&remote).await?;
            remembered.try_set(seats::remembered());
            Ok(())
        });
    };
    view! {
        <li>
            <a href=seats::address(&remote)><b>{name}</b></a>
            <div class="row spread acts">
                <span class="quiet">{seats::title(remote.seat.role)}</span>
                <handwave_ui::widgets::DangerButton text="Forget here" warning="This browser will forget the link, and erase its copy of the study and any model that holds its takes. The study stays on the server." sure="Forget its link" on_sure=forget />
            </div>
        </li>
    }
}

/// Makes the study, puts its plan and any clips in its outbox, and opens it. Sending them is the sync's job.
async fn create(admin: Remote, ledger: Ledger, plan: Plan, publishes: bool) -> Result<(), Failure> {
    plan.check_labels()?;
    // The owner of a published study stays its annotator, unless they already are one elsewhere.
    let owner = Some(ledger.author)
        .filter(|&author| publishes && Remote::remembered().iter().all(|it| it.seat.person != author));
    let link: Link =
        Request::new(&admin.key, "POST", "studies").json(&NewStudy { name: plan.name.clone(), owner }).read().await?;
    let remote = Remote { key: link.key.unwrap_or_default(), seat: link.seat };
    remote.remember()?;
    let mut events = if publishes { ledger.events().await? } else { Vec::new() };
    events.retain(|event| !matches!(event.change, Change::PlanSet(_) | Change::RecordingErased { .. }));
    let (study, store) =
        (events.iter().cloned().collect::<handwave_study::Study>(), Store::open(Some(remote.seat.person)).await?);
    let hashes: Vec<_> = study.all_tapes().map(|tape| tape.recording.hash).collect();
    let add = hashes
        .iter()
        .zip(ledger.store().await?.audio(&hashes).await?)
        .filter_map(|(hash, audio)| Some((*hash, audio?)))
        .collect();
    let mut draft = Draft::new(&study, remote.seat.person, new_id);
    draft.set_plan(plan);
    events.extend(draft.finish());
    // A seat that was used before may have left a log behind.
    store.wipe(true).await?;
    store.write(&Writing { events, add }).await?;
    make_link(&remote, NewLink { role: Role::Invitation, name: "for everyone".into(), person: None }).await?;
    seats::enter(remote.key).await
}

#[component]
fn Create(admin: Remote, ledger: Ledger) -> impl IntoView {
    let (name, preset, publishes, is_busy) =
        (RwSignal::new(String::new()), RwSignal::new(Some(PRESETS[0].0)), RwSignal::new(false), RwSignal::new(false));
    let presets = || {
        PRESETS
            .iter()
            .map(|(name, title)| (Some(*name), (*title).into()))
            .chain([(None, "From scratch".into())])
            .collect()
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        is_busy.set(true);
        let creating =
            create(admin.clone(), ledger, presets::plan(name.get().trim().into(), preset.get()), publishes.get());
        ledger.notices.attempt("The study was not made", async move {
            creating.await.inspect_err(|_| _ = is_busy.try_set(false))
        });
    };
    let clips = Memo::new(move |_| ledger.study.read().clips().count());
    view! {
        <form class="card stack" on:submit=submit>
            <h2>"New study"</h2>
            <input aria-label="Name of the study" placeholder="Its name, which participants see" maxlength="200" required on:input=move |event| name.set(event_target_value(&event)) />
            {choice("Preset", presets, move || preset.get(), move |chosen| preset.set(chosen))}
            <Show when=move || { clips.get() > 0 }>
                <Switch on=publishes set=move |on| publishes.set(on)>{move || format!("Publish this browser's {} to it", count(clips.get(), "clip"))}</Switch>
            </Show>
            <button class="primary" disabled=is_busy>"Create the study"</button>
        </form>
    }
}

#[component]
fn StartClass(admin: Remote, ledger: Ledger) -> impl IntoView {
    let is_busy = RwSignal::new(false);
    let start = move |_| {
        is_busy.set(true);
        let creating = create(admin.clone(), ledger, presets::class(format!("Class of {}", today())), false);
        ledger.notices.attempt("The class was not started", async move {
            creating.await.inspect_err(|_| _ = is_busy.try_set(false))
        });
    };
    view! {
        <section class="card" aria-label="Class mode">
            <h2>"Class mode"</h2>
            <p>"Pupils scan a code, and give twelve takes each in turn. You train one model on them all, and it reaches every phone. It asks for no names."</p>
            <button class="primary" disabled=is_busy on:click=start>"Start a class"</button>
        </section>
    }
}

#[component]
fn OnServer(admin: Remote, ledger: Ledger) -> impl IntoView {
    let (studies, key) = (RwSignal::new(Vec::<Listed>::new()), StoredValue::new(admin.key));
    ledger.notices.attempt("The server's studies could not be listed", async move {
        studies.try_set(Request::new(&key.get_value(), "GET", "studies").read().await?);
        Ok(())
    });
    let open = move |study: Id| {
        let wanted = NewLink { role: Role::Owner, name: "made by the administrator".into(), person: None };
        let request = Request::new(&key.get_value(), "POST", &format!("studies/{study}/links")).json(&wanted);
        ledger.notices.attempt("The study did not open", async move {
            seats::enter(request.read::<Link>().await?.key.unwrap_or_default()).await
        });
    };
    let study = move |Listed { id, name, .. }: Listed| view! { <li><div class="row spread acts"><b>{name}</b><button on:click=move |_| open(id)>"Make an owner's link"</button></div></li> };
    view! {
        <Show when=move || !studies.read().is_empty()>
            <section class="card" aria-label="On this server"><h2>"On this server"</h2><ul class="models">{move || studies.get().into_iter().map(study).collect_view()}</ul></section>
        </Show>
    }
}
