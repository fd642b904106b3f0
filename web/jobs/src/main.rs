use handwave_engine::live::{self, Codecs};
use handwave_recognize::Device;

fn main() {
    if handwave_wire::own_name() == handwave_wire::live::WORKER_WITH_ALL_CODECS {
        return live::serve(Codecs::ALL);
    }
    // The CPU answers at once, so nothing here ever waits.
    handwave_wire::serve(|request| pollster::block_on(handwave_jobs::answer(request, Ok(&Device::flex()))));
}
