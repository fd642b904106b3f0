//! libFuzzer's entry. `HANDWAVE_PARSER` names the parser.

#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("HANDWAVE_PARSER").expect("`./dev fuzz` sets it"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    handwave_fuzz::feed(&PARSER, bytes);
});
