//! Judges what lies in `partial/` and is not being fetched, so that no refusal waits there for its server.

use adab_policy::{Decision, judge, signals};
use url::Url;

use super::Ending;
use super::partial::Partial;
use crate::Error;
use crate::engine::Engine;

/// Deletes an unfinished file whose own metadata refuses the purpose. One that names a policy, which may yet lift
/// that, is judged when it is taken up again.
pub(super) async fn erase_if_refused(engine: &Engine, partial: Partial) -> Result<(), Ending> {
    let (_busy, read) = (engine.clock().busy(), partial.clone());
    let statements = tokio::task::spawn_blocking(move || read.statements()).await;
    // Its URL may no longer be known, and only a policy's terms depend on it.
    let anywhere = Url::parse("http://partial.invalid/").expect("it is a URL");
    let statements = statements.map_err(|error| Ending::Failed(Error::state(error)))??;
    let found = signals::from_embedded(statements, &anywhere);
    let verdicts = judge(&found, &anywhere, engine.policy(), engine.clock().now());
    if verdicts.get(engine.policy().purpose).decision != Decision::Fetch
        && signals::next_document(&found).is_none()
    {
        partial.discard()?;
    }
    Ok(())
}
