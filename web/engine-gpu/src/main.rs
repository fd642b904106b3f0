//! The worker that runs networks on WebGPU. It is large, so it only loads where there is an adapter.

use burn::tensor::Device;
use futures::{StreamExt, channel::mpsc};
use handwave_recognize::{Model, Runner};
use handwave_wire::gpu::{Reply, Request};

fn main() {
    let (sender, mut requests) = mpsc::unbounded();
    handwave_wire::serve(move |request: Request| sender.unbounded_send(request).expect("the loop never ends"));
    wasm_bindgen_futures::spawn_local(async move {
        let device = Device::wgpu_options().init_async().await.map_err(|error| error.to_string());
        let mut runner = None;
        while let Some(request) = requests.next().await {
            handwave_wire::reply(&answer(request, &device, &mut runner).await);
        }
    });
}

async fn answer(request: Request, device: &Result<Device, String>, runner: &mut Option<Runner>) -> Reply {
    let inputs = match request {
        Request::Model(bytes) => {
            let model = Model::from_bytes(&bytes).map_err(|error| error.to_string())?;
            runner.insert(model.on(device.as_ref()?)).model().blank_inputs()
        }
        Request::Run(inputs) => inputs.iter().map(|input| input.0.to_vec()).collect(),
    };
    runner.as_ref().ok_or("no model is loaded")?.run(inputs).await.map_err(|error| error.to_string())
}
