//! Any bytes decode, in the encodings of each generation.

#![no_main]

use spillscope_adreno::{A530, A630, A740};

libfuzzer_sys::fuzz_target!(|code: &[u8]| {
    for gpu in [&A530, &A630, &A740] {
        spillscope_fuzz::check_decoder(gpu, code);
    }
});
