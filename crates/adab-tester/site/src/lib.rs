//! The tester's one function, for JavaScript.
#![cfg(target_arch = "wasm32")]

use wasm_bindgen::prelude::{JsError, wasm_bindgen};

/// Answers the page's question. Both are JSON.
#[wasm_bindgen]
pub fn answer(question: &[u8]) -> Result<String, JsError> {
    Ok(adab_tester::answer(question)?)
}
