//! Objects under one prefix.

use std::env;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::path::Path as Key;
use object_store::{ClientConfigKey, ObjectStore, ObjectStoreExt, RetryConfig};
use tokio::io::AsyncWriteExt;
use tokio::runtime::Runtime;

/// One of these must be set. Without any, the client would ask a cloud metadata address that may be someone else's.
const CREDENTIALS: [&str; 5] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_METADATA_ENDPOINT",
];
/// S3 allows 10,000 parts, so this is enough for files of 160 GiB.
const PART: usize = 16 << 20;

/// Why storage cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum BucketError {
    /// The location or the environment is wrong.
    #[error("{0}")]
    Setup(String),
    /// A request or a local file failed.
    #[error("{place}: {cause}")]
    Failed {
        /// The object or file.
        place: String,
        /// What went wrong.
        cause: String,
    },
}

impl BucketError {
    pub(crate) fn at<E: ToString>(place: impl ToString) -> impl Fn(E) -> Self {
        move |cause| Self::Failed { place: place.to_string(), cause: cause.to_string() }
    }
}

/// A location such as `s3://bucket/crawls/june`.
pub struct Bucket {
    location: String,
    store: Arc<dyn ObjectStore>,
    prefix: Key,
    runtime: Runtime,
}

impl Bucket {
    /// The location that a path stands for, if it starts with `s3://`.
    pub fn location_of(path: &Path) -> Option<&str> {
        path.to_str()
            .filter(|text| text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("s3://")))
    }

    /// Prepares a client. Nothing is sent yet.
    pub fn open(location: &str) -> Result<Self, BucketError> {
        let setup =
            |cause: &dyn ToString| BucketError::Setup(format!("{location}: {}", cause.to_string()));
        let rest = location.get(5..).unwrap_or_default();
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        if name.is_empty() || name.contains(['@', ':']) {
            return Err(BucketError::Setup(
                "expected s3://BUCKET/PREFIX, with credentials in the AWS_* variables".to_owned(),
            ));
        }
        if CREDENTIALS.iter().all(|variable| env::var_os(variable).is_none()) {
            return Err(setup(
                &"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_METADATA_ENDPOINT for an instance's role",
            ));
        }
        #[expect(deprecated, reason = "the crawler's one TLS provider")]
        let _already_installed = rustls::crypto::ring::default_provider().install_default();
        let store = AmazonS3Builder::from_env()
            .with_bucket_name(name)
            // It only takes effect where the operator has named an http:// endpoint.
            .with_allow_http(true)
            // The default of 30 s covers a whole body, and would cut off a large file.
            .with_config(
                object_store::aws::AmazonS3ConfigKey::Client(ClientConfigKey::Timeout),
                "30m",
            )
            .with_config(
                object_store::aws::AmazonS3ConfigKey::Client(ClientConfigKey::ReadTimeout),
                "2m",
            )
            .with_retry(RetryConfig {
                max_retries: 5,
                retry_timeout: Duration::from_secs(60),
                ..RetryConfig::default()
            })
            .build()
            .map_err(|error| setup(&error))?;
        Ok(Self {
            location: location.trim_end_matches('/').to_owned(),
            store: Arc::new(store),
            prefix: Key::parse(prefix).map_err(|error| setup(&error))?,
            runtime: tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .map_err(|error| setup(&error))?,
        })
    }

    /// The location, as it was given.
    pub fn location(&self) -> &str {
        &self.location
    }

    fn key(&self, name: &str) -> Key {
        self.prefix.parts().chain(name.split('/').map(Into::into)).collect()
    }

    fn failed<E: ToString>(&self, name: &str) -> impl Fn(E) -> BucketError {
        BucketError::at(format!("{}/{name}", self.location))
    }

    /// Stores what a reader holds under a name. The object appears whole or not at all.
    pub fn put(&self, name: &str, mut content: impl Read) -> Result<(), BucketError> {
        self.runtime.block_on(async {
            let mut object = BufWriter::with_capacity(self.store.clone(), self.key(name), PART)
                .with_max_concurrency(2);
            let mut buffer = vec![0; 1 << 20];
            let written = async {
                while let read @ 1.. = content.read(&mut buffer)? {
                    object.write_all(&buffer[..read]).await?;
                }
                std::io::Result::Ok(())
            };
            if let Err(error) = written.await {
                // Parts of an upload that is left open are billed for ever.
                _ = object.abort().await;
                return Err(self.failed(name)(error));
            }
            object.shutdown().await.map_err(self.failed(name))
        })
    }

    /// Stores a file under a name.
    pub fn put_file(&self, name: &str, path: &Path) -> Result<(), BucketError> {
        self.put(name, File::open(path).map_err(BucketError::at(path.display()))?)
    }

    /// Writes an object out.
    pub fn get(&self, name: &str, out: &mut impl Write) -> Result<(), BucketError> {
        self.runtime.block_on(async {
            let mut body =
                self.store.get(&self.key(name)).await.map_err(self.failed(name))?.into_stream();
            while let Some(piece) = body.try_next().await.map_err(self.failed(name))? {
                out.write_all(&piece).map_err(self.failed(name))?;
            }
            Ok(())
        })
    }

    /// The names of all objects under the location, sorted.
    pub fn list(&self) -> Result<Vec<String>, BucketError> {
        let name = |key: &Key| {
            Some(
                key.prefix_match(&self.prefix)?
                    .map(|part| part.as_ref().to_owned())
                    .collect::<Vec<_>>()
                    .join("/"),
            )
        };
        let listing = self
            .store
            .list(Some(&self.prefix))
            .try_filter_map(async |object| Ok(name(&object.location)))
            .try_collect();
        let mut names: Vec<String> = self.runtime.block_on(listing).map_err(self.failed(""))?;
        names.sort();
        Ok(names)
    }
}
