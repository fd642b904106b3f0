//! Whether the site has its WebGPU worker yet. `./dev start` serves the rest first, and builds that meanwhile.

use gloo::{
    net::http::{Method, RequestBuilder},
    timers::future::TimeoutFuture,
};
use handwave_wire::gpu;
use leptos::{prelude::*, task::spawn_local};

/// The build puts this into a page that it serves before the worker.
const MAY_COME_LATER: &str = "meta[name=handwave-webgpu-later]";
const POLL_MS: u32 = 3000;

#[derive(Clone, Copy)]
pub struct WebGpuWorker {
    pub is_building: ReadSignal<bool>,
}

impl WebGpuWorker {
    pub fn watch() -> Self {
        let (is_building, set_building) = signal(matches!(document().query_selector(MAY_COME_LATER), Ok(Some(_))));
        if is_building.get_untracked() {
            spawn_local(async move {
                while !is_served().await {
                    TimeoutFuture::new(POLL_MS).await;
                }
                set_building.set(false);
            });
        }
        Self { is_building }
    }

    /// Says why a switch for WebGPU is disabled, for as long as it is.
    pub fn note(self) -> impl IntoView {
        let text = "WebGPU is still being built. Its switch will work in some minutes, without a reload.";
        move || self.is_building.get().then(|| view! { <span class="quiet building">{text}</span> })
    }
}

/// The build writes the script after the binary that it loads.
async fn is_served() -> bool {
    let request = RequestBuilder::new(&format!("{}.js", gpu::WORKER)).method(Method::HEAD);
    request.send().await.is_ok_and(|response| response.ok())
}
