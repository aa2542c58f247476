//! A view of a running crawl, and the means to end it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use adab_folder::{Line, Queue};
use adab_policy::WaitReason;
use parking_lot::{Mutex, RwLock};
use tokio_util::sync::CancellationToken;

use crate::Tally;

/// A handle for watching and ending a crawl or download from another thread. Clones share one state.
#[derive(Clone, Default)]
pub struct Monitor(Arc<Shared>);

type Listener<T> = RwLock<Option<Box<dyn Fn(&T) + Send + Sync>>>;

#[derive(Default)]
struct Shared {
    progress: Mutex<Progress>,
    in_flight: AtomicUsize,
    is_idle: AtomicBool,
    ending: CancellationToken,
    interrupted: CancellationToken,
    on_notice: Listener<str>,
    on_line: Listener<Line>,
    /// The first few notices that came before anyone listened.
    unheard: Mutex<Vec<String>>,
}

/// How things stand.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// What this process has logged.
    pub tally: Tally,
    /// The hosts that are being crawled.
    pub hosts: usize,
    /// The requests in flight.
    pub in_flight: usize,
    /// How many hosts are waiting for their turn.
    pub hosts_waiting: usize,
    /// The few of them with the longest way to go.
    pub waiting: Vec<Waiting>,
    /// Whether the worker has stopped sending, because it cannot reach the fleet's database.
    pub cut_off: bool,
    /// The file that is being downloaded.
    pub transfer: Option<Transfer>,
    /// What this process has found and not followed.
    pub left_out: LeftOut,
    /// What a crawl has left, once that has been counted.
    pub queue: Option<Queue>,
}

/// What a crawl found and did not follow, apart from what its log has. A link may count again if it comes much later.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct LeftOut {
    /// Links that lead out of the scope.
    pub out_of_scope: u64,
    /// Those of them that lead to the linking page's own host.
    pub on_same_host: u64,
    /// Those of them that lead to another host of its domain.
    pub in_same_domain: u64,
    /// Links that `--include`, `--exclude` or a block list ruled out.
    pub excluded: u64,
    /// Links to more hosts of one domain than `--max-domain-hosts` allows.
    pub past_domain_hosts: u64,
    /// Pages that have nothing to show until their scripts run, in a crawl that does not render.
    pub need_scripts: u64,
}

/// A host that may not be asked yet.
#[derive(Clone, Debug)]
pub struct Waiting {
    /// Its name.
    pub host: String,
    /// How much longer it waits.
    pub left: Duration,
    /// Why.
    pub reason: WaitReason,
}

/// A download under way.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// Its URL.
    pub url: String,
    /// The bytes that are here, those of an earlier attempt included.
    pub done: u64,
    /// The file's size, where the server gives it.
    pub total: Option<u64>,
}

impl Monitor {
    /// How things stand now.
    pub fn progress(&self) -> Progress {
        Progress { in_flight: self.in_flight(), ..self.0.progress.lock().clone() }
    }

    /// Calls this with each thing that the operator should know, such as a bad line in a list.
    pub fn on_notice(&self, listener: impl Fn(&str) + Send + Sync + 'static) {
        self.0.unheard.lock().drain(..).for_each(|notice| listener(&notice));
        *self.0.on_notice.write() = Some(Box::new(listener));
    }

    /// Calls this with each line once it is logged, but for a caller's own [`Batch`](crate::Batch). The crawl's writer
    /// waits for it, so it must be quick.
    pub fn on_line(&self, listener: impl Fn(&Line) + Send + Sync + 'static) {
        *self.0.on_line.write() = Some(Box::new(listener));
    }

    /// Ends the crawl, resumably. Requests in flight get a moment to finish.
    pub fn interrupt(&self) {
        self.stop();
        self.0.interrupted.cancel();
    }

    /// Begins no new page, and lets those in hand finish.
    pub(crate) fn stop(&self) {
        self.0.ending.cancel();
    }

    pub(crate) fn ending(&self) -> &CancellationToken {
        &self.0.ending
    }

    /// Waits until the moment that an interruption grants has passed.
    pub(crate) async fn out_of_grace(&self) {
        self.0.interrupted.cancelled().await;
        tokio::time::sleep(Duration::from_secs(2)).await;
    }

    pub(crate) fn notify(&self, notice: &str) {
        match (&*self.0.on_notice.read(), self.0.unheard.lock()) {
            (Some(listener), _) => listener(notice),
            (None, mut unheard) if unheard.len() < 16 => unheard.push(notice.to_owned()),
            (None, _) => {}
        }
    }

    pub(crate) fn logged<'a>(&self, lines: impl Iterator<Item = &'a Line> + Clone) {
        let mut progress = self.0.progress.lock();
        lines.clone().for_each(|line| progress.tally.add(line));
        drop(progress);
        if let Some(listener) = &*self.0.on_line.read() {
            lines.for_each(listener);
        }
    }

    pub(crate) fn count(&self, tally: Tally) {
        self.0.progress.lock().tally.merge(tally);
    }

    pub(crate) fn leave_out(&self, count: impl FnOnce(&mut LeftOut)) {
        count(&mut self.0.progress.lock().left_out);
    }

    pub(crate) fn tally(&self) -> Tally {
        self.0.progress.lock().tally.clone()
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.0.in_flight.load(Ordering::Relaxed)
    }

    pub(crate) fn request_began(&self) {
        self.0.in_flight.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn request_ended(&self) {
        self.0.in_flight.fetch_sub(1, Ordering::Relaxed);
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.0.interrupted.is_cancelled()
    }

    /// Whether the crawl has no host, and only waits for other workers.
    pub(crate) fn is_idle(&self) -> bool {
        self.0.is_idle.load(Ordering::Relaxed)
    }

    pub(crate) fn set_idle(&self, is_idle: bool) {
        self.0.is_idle.store(is_idle, Ordering::Relaxed);
    }

    pub(crate) fn set_cut_off(&self, cut_off: bool) {
        self.0.progress.lock().cut_off = cut_off;
    }

    pub(crate) fn set_queue(&self, queue: Queue) {
        self.0.progress.lock().queue = Some(queue);
    }

    pub(crate) fn set_hosts(&self, hosts: usize) {
        self.0.progress.lock().hosts = hosts;
    }

    pub(crate) fn set_waiting(&self, mut waiting: Vec<Waiting>) {
        const SHOWN: usize = 3;
        let count = waiting.len();
        waiting.sort_unstable_by_key(|host| std::cmp::Reverse(host.left));
        waiting.truncate(SHOWN);
        let mut progress = self.0.progress.lock();
        (progress.hosts_waiting, progress.waiting) = (count, waiting);
    }

    pub(crate) fn set_transfer(&self, transfer: Option<Transfer>) {
        self.0.progress.lock().transfer = transfer;
    }

    pub(crate) fn transferred(&self, bytes: usize) {
        if let Some(transfer) = &mut self.0.progress.lock().transfer {
            transfer.done += bytes as u64;
        }
    }
}
