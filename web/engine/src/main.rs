use handwave_engine::live::{self, Codecs};

fn main() {
    live::serve(Codecs::LOSSLESS);
}
