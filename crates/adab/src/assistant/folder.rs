//! The folder that calls and processes share. A process holds it only while it has a call under way.

use std::path::{Path, PathBuf};
use std::time::Duration;

use adab_crawl::{Client, Error, Fetched, Options};
use adab_policy::Policy;
use tokio::sync::Mutex;
use url::Url;

use crate::arguments::Reporting;
use crate::output::notice;

const LOOK_EVERY: Duration = Duration::from_millis(100);

pub(super) struct SharedFolder {
    path: PathBuf,
    options: Options,
    reporting: Reporting,
    /// The client, and how many calls are using it.
    open: Mutex<Option<(Client, usize)>>,
}

impl SharedFolder {
    pub fn new(path: PathBuf, options: Options, reporting: Reporting) -> Self {
        Self { path, options, reporting, open: Mutex::default() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fetches a URL, and returns the policy that decided. The future must run to its end, or the folder stays held.
    pub async fn get(&self, url: &Url) -> Result<(Fetched, Policy), Error> {
        let client = self.enter().await?;
        let fetched = tokio::select! {
            fetched = client.get(url) => fetched,
            never = self.report_waits(&client) => match never {},
        };
        let left = self.leave().await;
        Ok((fetched?, left.map(|()| client.policy().clone())?))
    }

    async fn enter(&self) -> Result<Client, Error> {
        let (mut open, mut has_waited) = (self.open.lock().await, false);
        loop {
            if let Some((client, calls)) = &mut *open {
                *calls += 1;
                return Ok(client.clone());
            }
            match Client::sharing(self.options.clone(), &self.path).await {
                Err(Error::Busy(_)) => {
                    if !std::mem::replace(&mut has_waited, true) {
                        self.say(&format!(
                            "waiting for another process that is using {}",
                            self.path.display()
                        ));
                    }
                    tokio::time::sleep(LOOK_EVERY).await;
                }
                client => *open = Some((client?, 0)),
            }
        }
    }

    async fn leave(&self) -> Result<(), Error> {
        let mut open = self.open.lock().await;
        if let Some((_, calls)) = &mut *open {
            *calls -= 1;
        }
        match open.take_if(|(_, calls)| *calls == 0) {
            Some((client, _)) => client.close().await.map(drop),
            None => Ok(()),
        }
    }

    /// Says why a host is not being asked yet, once for each wait.
    async fn report_waits(&self, client: &Client) -> std::convert::Infallible {
        let (monitor, mut earlier) = (client.monitor(), Vec::new());
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let waiting = monitor.progress().waiting;
            for wait in &waiting {
                let is_known =
                    |it: &adab_crawl::Waiting| it.host == wait.host && it.left >= wait.left;
                if !earlier.iter().any(is_known) && wait.left >= Duration::from_millis(500) {
                    self.say(&format!(
                        "waiting {:.0} s for {}: {}",
                        wait.left.as_secs_f32().ceil(),
                        wait.host,
                        wait.reason
                    ));
                }
            }
            earlier = waiting;
        }
    }

    fn say(&self, message: &str) {
        if !self.reporting.quiet {
            notice(self.reporting.log_format, message);
        }
    }
}
