//! Which page the address names.

use handwave_ui::browser::on_window;
use leptos::{ev, prelude::*};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Page {
    Live,
    Teach,
    Lessons,
    Play,
    Write,
    Label,
    Train,
    Study,
}

impl Page {
    /// Pages are named after `#`, so that any static host can serve them.
    pub const ALL: [(Self, &'static str, &'static str); 8] = [
        (Self::Live, "#live", "Live"),
        (Self::Teach, "#teach", "Teach"),
        (Self::Lessons, "#lessons", "Lessons"),
        (Self::Play, "#play", "Play"),
        (Self::Write, "#write", "Write"),
        (Self::Label, "#label", "Label"),
        (Self::Train, "#train", "Train"),
        (Self::Study, "#study", "Study"),
    ];
    /// How a link to a shared study starts. What follows `#` never reaches a server, a log or a referrer.
    pub const KEY: &'static str = "#key=";

    fn addressed() -> Self {
        let hash = location().hash().unwrap_or_default();
        let named = Self::ALL.iter().find(|(_, name, _)| hash.split('/').next() == Some(name)).map(|(page, ..)| *page);
        named.unwrap_or(if hash.starts_with(Self::KEY) { Self::Study } else { Self::Live })
    }

    /// Follows the address.
    pub fn shown() -> Memo<Self> {
        let page = RwSignal::new(Self::addressed());
        window_event_listener(ev::hashchange, move |_| page.set(Self::addressed()));
        Memo::new(move |_| page.get())
    }

    /// What follows the page's name and a slash in the address, for as long as the calling component is shown.
    pub fn part() -> Memo<String> {
        let addressed =
            || location().hash().unwrap_or_default().split_once('/').map_or(String::new(), |(_, part)| part.into());
        let part = RwSignal::new(addressed());
        on_window(ev::hashchange, move |_| part.set(addressed()));
        Memo::new(move |_| part.get())
    }

    /// Whether it works on the open study.
    pub fn is_studio(self) -> bool {
        matches!(self, Self::Write | Self::Label | Self::Train | Self::Study)
    }
}
