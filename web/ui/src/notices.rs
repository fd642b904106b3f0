//! Messages at the foot of the window.

use gloo::timers::callback::Timeout;
use leptos::{prelude::*, task::spawn_local};

use crate::Failure;

#[derive(Clone, Copy, Default)]
pub struct Notices {
    news: RwSignal<Option<String>>,
    problems: RwSignal<Vec<String>>,
}

impl Notices {
    /// Runs some work in the background, and says so if it fails.
    pub fn attempt(self, failing: &'static str, work: impl Future<Output = Result<(), Failure>> + 'static) {
        spawn_local(self.attempt_now(failing, work));
    }

    pub async fn attempt_now(self, failing: &'static str, work: impl Future<Output = Result<(), Failure>>) {
        if let Err(error) = work.await {
            self.problem(format!("{failing}: {error}."));
        }
    }

    /// Goes away by itself, once it can have been read.
    pub fn news(self, text: String) {
        self.news.set(Some(text.clone()));
        let reading_ms = 4000 + 50 * text.len() as u32;
        Timeout::new(reading_ms, move || self.news.update(|news| drop(news.take_if(|news| *news == text)))).forget();
    }

    /// Stays until it is dismissed.
    pub fn problem(self, text: String) {
        if !self.problems.read_untracked().contains(&text) {
            self.problems.write().push(text);
        }
    }
}

#[component]
pub fn NoticeBoard() -> impl IntoView {
    let Notices { news, problems } = expect_context();
    let problem = move |text: String| {
        let dismissed = text.clone();
        view! {
            <div class="notice problem" role="alert">
                <p>{text}</p>
                <button on:click=move |_| problems.write().retain(|text| *text != dismissed)>"Dismiss"</button>
            </div>
        }
    };
    view! {
        <div class="notices">
            <div aria-live="polite">{move || news.get().map(|text| view! { <p class="notice">{text}</p> })}</div>
            <For each=move || problems.get() key=String::clone children=problem />
        </div>
    }
}
