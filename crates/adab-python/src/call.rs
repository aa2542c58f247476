//! Runs futures on a shared runtime, for Python to wait on or to await.

use std::time::Duration;

use parking_lot::Mutex;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use tokio::runtime::Runtime;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::convert::Error;

/// How long Ctrl-C may go unnoticed.
const SIGNAL_PAUSE: Duration = Duration::from_millis(50);

/// The runtime of the process that made it. A forked child has none of its threads.
#[derive(Clone, Copy)]
pub struct Threads {
    runtime: &'static Runtime,
    process: u32,
}

/// A result that becomes a Python object once the GIL is held.
type Finished = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;

/// Work that is under way.
#[pyclass(frozen, module = "adab._native")]
pub struct Call {
    threads: Threads,
    task: Mutex<Option<JoinHandle<Finished>>>,
    /// Closed when the task ends, however it does.
    running: watch::Receiver<()>,
}

impl Threads {
    /// The GIL keeps a fork from finding the lock held.
    pub fn of_this_process(_: Python<'_>) -> PyResult<Self> {
        static SHARED: Mutex<Option<Threads>> = Mutex::new(None);
        let (mut shared, process) = (SHARED.lock(), std::process::id());
        match *shared {
            Some(threads) if threads.process == process => Ok(threads),
            // It is never dropped, since that waits for threads that a child does not have.
            _ => Ok(*shared.insert(Self { runtime: Box::leak(Runtime::new()?.into()), process })),
        }
    }

    pub fn runtime(self) -> PyResult<&'static Runtime> {
        if self.process == std::process::id() {
            Ok(self.runtime)
        } else {
            Err(Error::new_err("this was made before a fork; make a new one in each process"))
        }
    }

    pub fn start<T>(
        self,
        work: impl Future<Output = PyResult<T>> + Send + 'static,
    ) -> PyResult<Call>
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        let (alive, running) = watch::channel(());
        let task = self.runtime()?.spawn(async move {
            let (_alive, result) = (alive, work.await);
            Box::new(|py: Python<'_>| result?.into_py_any(py)) as Finished
        });
        Ok(Call { threads: self, task: Some(task).into(), running })
    }
}

#[pymethods]
impl Call {
    /// Waits without the GIL, and returns the result. An exception from a signal handler cancels the work.
    fn wait(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let runtime = self.threads.runtime()?;
        let mut task =
            self.task.lock().take().ok_or_else(|| Error::new_err("the result is taken"))?;
        loop {
            let pause = async { tokio::time::timeout(SIGNAL_PAUSE, &mut task).await };
            match py.detach(|| runtime.block_on(pause)) {
                Ok(ended) => return ended.map_err(|fault| Error::new_err(fault.to_string()))?(py),
                Err(_) => py.check_signals().inspect_err(|_| task.abort())?,
            }
        }
    }

    /// Calls `wake` from another thread once the work has ended.
    fn on_end(&self, wake: Py<PyAny>) -> PyResult<()> {
        let mut running = self.running.clone();
        self.threads.runtime()?.spawn(async move {
            _ = running.changed().await;
            // It fails only where the event loop has closed, and then nobody waits.
            Python::try_attach(move |py| _ = wake.into_bound(py).call0());
        });
        Ok(())
    }

    fn cancel(&self) {
        self.task.lock().iter().for_each(JoinHandle::abort);
    }
}
