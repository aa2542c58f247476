//! One page, in an off-the-record context of its own that lives in memory and ends with it.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::devtools::Events;
use crate::process::Process;
use crate::{RenderError, Viewport};

pub(crate) struct Tab {
    process: Arc<Process>,
    context: Value,
    session: String,
    /// The id of its main frame.
    pub frame: Value,
}

impl Tab {
    pub async fn open(process: Arc<Process>) -> Result<(Self, Events), RenderError> {
        // In a task of its own, so that a caller who gives up half-way leaves no context behind.
        tokio::spawn(Self::create(process)).await.unwrap_or(Err(RenderError::Crashed))
    }

    async fn create(process: Arc<Process>) -> Result<(Self, Events), RenderError> {
        let mut created = process.call("Target.createBrowserContext", json!({})).await?;
        let context = created["browserContextId"].take();
        let mut tab = Self { process, context, session: String::new(), frame: Value::Null };
        let no_downloads = json!({"behavior": "deny", "browserContextId": tab.context});
        tab.process.call("Browser.setDownloadBehavior", no_downloads).await?;
        let blank = json!({"url": "about:blank", "browserContextId": tab.context});
        tab.frame = tab.process.call("Target.createTarget", blank).await?["targetId"].take();
        let target = json!({"targetId": tab.frame, "flatten": true});
        let attached = tab.process.call("Target.attachToTarget", target).await?;
        tab.session = attached["sessionId"].as_str().unwrap_or_default().to_owned();
        let events = tab.process.connection.subscribe(&tab.session);
        Ok((tab, events))
    }

    /// Sets the screen, and turns on interception and the events that rendering needs.
    pub async fn prepare(&self, viewport: Viewport) -> Result<(), RenderError> {
        let mobile = viewport == Viewport::Mobile;
        let (width, height) = if mobile { (412, 915) } else { (1366, 900) };
        let screen =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": mobile});
        tokio::try_join!(
            self.call("Fetch.enable", json!({})),
            self.call("Page.enable", json!({})),
            self.call("Inspector.enable", json!({})),
            self.call(
                "Page.addScriptToEvaluateOnNewDocument",
                json!({"source": include_str!("clock.js")})
            ),
            self.call("Emulation.setDeviceMetricsOverride", screen),
            self.call("Emulation.setTouchEmulationEnabled", json!({"enabled": mobile})),
        )
        .map(drop)
    }

    /// The browser's own serialisation of the DOM, in which no script takes part.
    pub async fn html(&self) -> Result<String, RenderError> {
        let document = self.call("DOM.getDocument", json!({"depth": 0})).await?;
        let node =
            json!({"backendNodeId": document["root"]["backendNodeId"], "includeShadowDOM": true});
        match self.call("DOM.getOuterHTML", node).await?["outerHTML"].take() {
            Value::String(html) => Ok(html),
            _ => Err(RenderError::Refused("it gave no HTML".to_owned())),
        }
    }

    /// Runs a script of ours, apart from the page's own, which can neither see nor change what it calls.
    pub async fn evaluate(&self, script: &str) -> Result<Value, RenderError> {
        let world = json!({"frameId": self.frame, "worldName": "adab"});
        let context =
            self.call("Page.createIsolatedWorld", world).await?["executionContextId"].take();
        let params = json!({"expression": script, "contextId": context, "awaitPromise": true, "returnByValue": true});
        Ok(self.call("Runtime.evaluate", params).await?["result"]["value"].take())
    }

    /// Ends the script that is running, and lets no other start.
    pub fn stop_scripts(&self) {
        self.send("Emulation.setScriptExecutionDisabled", json!({"value": true}));
        self.send("Runtime.terminateExecution", json!({}));
    }

    pub async fn call(&self, method: &str, params: Value) -> Result<Value, RenderError> {
        self.process.connection.call(Some(&self.session), method, params).await
    }

    pub fn send(&self, method: &str, params: Value) {
        self.process.connection.send(Some(&self.session), method, params);
    }
}

impl Drop for Tab {
    /// Ends the page with its workers, pop-ups and storage, even if it hangs.
    fn drop(&mut self) {
        let connection = &self.process.connection;
        connection.forget(&self.session);
        connection.send(
            None,
            "Target.disposeBrowserContext",
            json!({"browserContextId": self.context}),
        );
    }
}
