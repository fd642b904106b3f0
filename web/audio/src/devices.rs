//! The microphones and speakers that the browser knows.

use gloo::{events::EventListener, utils::window};
use js_sys::Array;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{MediaDeviceInfo, MediaDeviceKind, MediaDevices};

use crate::get;

#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    pub id: String,
    pub name: String,
}

/// Browsers only name devices once the microphone has been allowed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Devices {
    pub inputs: Vec<Device>,
    pub outputs: Vec<Device>,
}

fn media_devices() -> Option<MediaDevices> {
    window().navigator().media_devices().ok().filter(|devices| devices.is_object())
}

impl Devices {
    pub async fn list() -> Self {
        let Some(Ok(asked)) = media_devices().map(|devices| devices.enumerate_devices()) else {
            return Self::default();
        };
        let all: Vec<MediaDeviceInfo> = JsFuture::from(asked)
            .await
            .map_or(Vec::new(), |all| Array::from(&all).iter().map(JsCast::unchecked_into).collect());
        let named = |kind| {
            let of_kind = all.iter().filter(|device| device.kind() == kind && !device.label().is_empty());
            of_kind.map(|device| Device { id: device.device_id(), name: device.label() }).collect()
        };
        Self { inputs: named(MediaDeviceKind::Audioinput), outputs: named(MediaDeviceKind::Audiooutput) }
    }

    /// Calls `on_change` when a device may have come or gone, until the result is dropped.
    pub fn watch(on_change: impl Fn() + 'static) -> Option<EventListener> {
        Some(EventListener::new(&media_devices()?.into(), "devicechange", move |_| on_change()))
    }

    /// The same, but only when the devices are then other than these.
    pub fn watch_for_others(self, on_others: impl Fn() + Clone + 'static) -> Option<EventListener> {
        Self::watch(move || {
            let (known, on_others) = (self.clone(), on_others.clone());
            wasm_bindgen_futures::spawn_local(async move { _ = (Self::list().await != known).then(on_others) });
        })
    }

    /// Whether this browser lets a page choose its speaker.
    pub fn can_choose_output() -> bool {
        get(&get(&get(&window(), "AudioContext"), "prototype"), "setSinkId").is_function()
    }

    /// The name of the chosen speaker, if that name shows its sound goes somewhere other than the room.
    pub fn output_elsewhere(&self, chosen: &str) -> Option<&str> {
        let words = ["headphone", "headset", "earphone", "airpods", "buds", "bluetooth", "hdmi", "displayport"];
        let elsewhere = |output: &&Device| words.iter().any(|word| output.name.to_lowercase().contains(word));
        // Some systems call their choice only "Default". That still tells, if there is just one to choose.
        let output = match &self.outputs[..] {
            [default, only] if default.id == "default" => only,
            outputs => outputs.iter().find(|output| chosen.is_empty() || output.id == chosen)?,
        };
        Some(output).filter(elsewhere).map(|output| output.name.as_str())
    }
}
