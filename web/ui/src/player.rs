//! Plays one sound at a time.

use gloo::file::ObjectUrl;
use leptos::{html, prelude::*};
use web_sys::Blob;

#[derive(Clone, Copy)]
pub struct Player {
    pub is_playing: RwSignal<bool>,
    pub looped: RwSignal<bool>,
    pub speed: RwSignal<f64>,
    element: NodeRef<html::Audio>,
    address: StoredValue<Option<ObjectUrl>, LocalStorage>,
    /// Counts requests, so that a sound that took long to make does not cut into a later one.
    turn: StoredValue<u32>,
}

impl Default for Player {
    fn default() -> Self {
        let (is_playing, looped, speed) = (RwSignal::new(false), RwSignal::new(false), RwSignal::new(1.0));
        Self {
            is_playing,
            looped,
            speed,
            element: NodeRef::new(),
            address: StoredValue::new_local(None),
            turn: StoredValue::new(0),
        }
    }
}

impl Player {
    /// It has to be somewhere in the page.
    pub fn view(self) -> impl IntoView {
        let set = move |is_playing| _ = self.is_playing.try_set(is_playing);
        view! {
            <audio node_ref=self.element prop:loop=self.looped prop:playbackRate=self.speed prop:defaultPlaybackRate=self.speed
                on:play=move |_| set(true) on:pause=move |_| set(false) on:emptied=move |_| set(false) />
        }
    }

    pub async fn play<Cause>(self, sound: impl Future<Output = Result<Blob, Cause>>) -> Result<(), Cause> {
        self.stop();
        let turn = self.turn.try_get_value();
        let sound = sound.await?;
        if let Some(element) = self.element.try_get_untracked().flatten().filter(|_| self.turn.try_get_value() == turn)
        {
            let address = ObjectUrl::from(sound);
            element.set_src(&address);
            self.address.set_value(Some(address));
            // Another sound interrupts this one, which is no failure.
            if let Ok(playing) = element.play() {
                drop(wasm_bindgen_futures::JsFuture::from(playing).await);
            }
        }
        Ok(())
    }

    pub fn stop(self) {
        self.turn.try_update_value(|turn| *turn += 1);
        drop(self.element.try_get_untracked().flatten().map(|element| element.pause()));
    }

    /// How far into the sound it is.
    pub fn secs(self) -> f64 {
        self.element.get_untracked().map_or(0.0, |element| element.current_time())
    }
}
