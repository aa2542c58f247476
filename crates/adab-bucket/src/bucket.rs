//! Objects under one prefix.

use std::fs::File;
use std::io::{Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Setting};
use object_store::buffered::BufWriter;
use object_store::path::Path as Key;
use object_store::{
    BackoffConfig, ClientConfigKey, GetOptions, GetRange, ObjectMeta, ObjectStore, ObjectStoreExt,
    PutPayload, RetryConfig,
};
use tokio::io::AsyncWriteExt;
use tokio::runtime::Runtime;

use crate::Object;

/// All of one of these sets must be given. Otherwise the client would ask a cloud metadata address that may be
/// someone else's.
const CREDENTIALS: [&[Setting]; 5] = [
    &[Setting::AccessKeyId],
    &[Setting::WebIdentityTokenFile, Setting::RoleArn],
    &[Setting::ContainerCredentialsRelativeUri],
    &[Setting::ContainerCredentialsFullUri, Setting::ContainerAuthorizationTokenFile],
    &[Setting::MetadataEndpoint],
];
/// S3 takes no part under 5 MiB but the last, and no more than 10,000.
const SMALLEST_PART: u64 = 8 << 20;
const MOST_PARTS: u64 = 10_000;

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
        Self::with(AmazonS3Builder::from_env(), location)
    }

    pub(crate) fn with(settings: AmazonS3Builder, location: &str) -> Result<Self, BucketError> {
        let setup =
            |cause: &dyn ToString| BucketError::Setup(format!("{location}: {}", cause.to_string()));
        let rest = location.get(5..).unwrap_or_default();
        let (name, prefix) = rest.split_once('/').unwrap_or((rest, ""));
        if name.is_empty() || name.contains(['@', ':']) {
            return Err(BucketError::Setup(
                "expected s3://BUCKET/PREFIX, with credentials in the AWS_* variables".to_owned(),
            ));
        }
        if !has_credentials(&settings) {
            return Err(setup(
                &"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_METADATA_ENDPOINT for an instance's role",
            ));
        }
        #[expect(deprecated, reason = "the crawler's one TLS provider")]
        let _already_installed = rustls::crypto::ring::default_provider().install_default();
        let store = settings
            .with_bucket_name(name)
            // It only takes effect where the operator has named an http:// endpoint.
            .with_allow_http(true)
            // The default of 30 s covers a whole body, and would cut off a large file.
            .with_config(Setting::Client(ClientConfigKey::Timeout), "30m")
            // Sending a part counts as silence, so this sets the slowest link: about half a megabit a second.
            .with_config(Setting::Client(ClientConfigKey::ReadTimeout), "5m")
            // `503 SlowDown` lasts for seconds.
            .with_retry(RetryConfig {
                max_retries: 10,
                retry_timeout: Duration::from_secs(60),
                backoff: BackoffConfig {
                    init_backoff: Duration::from_millis(300),
                    ..Default::default()
                },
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

    /// The key is the name as a listing gives it, with nothing escaped.
    fn key(&self, name: &str) -> Result<Key, BucketError> {
        Key::parse(format!("{}/{name}", self.prefix)).map_err(self.failed(name))
    }

    fn failed<E: ToString>(&self, name: &str) -> impl Fn(E) -> BucketError {
        BucketError::at(format!("{}/{name}", self.location))
    }

    /// Stores the rest of an open file under a name. The object appears whole or not at all.
    pub fn put(&self, name: &str, mut content: File) -> Result<(), BucketError> {
        let part = part_size(content.metadata().map_err(self.failed(name))?.len());
        self.runtime.block_on(async {
            let mut object = BufWriter::with_capacity(self.store.clone(), self.key(name)?, part)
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

    /// Writes an object out. A transfer that breaks goes on from there, for as long as it gets further.
    pub fn get(&self, name: &str, out: &mut impl Write) -> Result<(), BucketError> {
        let (key, mut options, mut done) = (self.key(name)?, GetOptions::default(), 0);
        self.runtime.block_on(async {
            loop {
                let object = self.store.get_opts(&key, options.clone()).await;
                let object = object.map_err(self.failed(name))?;
                let (version, size, before) = (object.meta.e_tag.clone(), object.meta.size, done);
                let mut body = object.into_stream();
                let error = loop {
                    match body.try_next().await {
                        Ok(Some(piece)) => {
                            out.write_all(&piece).map_err(self.failed(name))?;
                            done += piece.len() as u64;
                        }
                        Ok(None) => return Ok(()),
                        Err(error) => break error,
                    }
                };
                // The client does this itself only within a minute of the request's start.
                if done == before || done == size || version.is_none() {
                    return Err(self.failed(name)(error));
                }
                (options.range, options.if_match) = (Some(GetRange::Offset(done)), version);
            }
        })
    }

    /// Some bytes of an object, unless it has been replaced since it was listed.
    pub(crate) fn get_range(
        &self,
        object: &ObjectMeta,
        range: Range<u64>,
    ) -> object_store::Result<Bytes> {
        let (range, if_match) = (Some(range.into()), object.e_tag.clone());
        let options = GetOptions { range, if_match, ..GetOptions::default() };
        self.runtime
            .block_on(async { self.store.get_opts(&object.location, options).await?.bytes().await })
    }

    /// The objects under the location, sorted by name, or else the one that it names.
    pub fn objects(self: &Arc<Self>) -> Result<Vec<Object>, BucketError> {
        let mut found = self.objects_under()?;
        if found.is_empty() && !self.prefix.as_ref().is_empty() {
            match self.runtime.block_on(self.store.head(&self.prefix)) {
                Err(object_store::Error::NotFound { .. }) => {}
                meta => {
                    let meta = meta.map_err(self.failed(""))?;
                    found.push(Object::new(self.clone(), String::new(), meta));
                }
            }
        }
        Ok(found)
    }

    pub(crate) fn objects_under(self: &Arc<Self>) -> Result<Vec<Object>, BucketError> {
        let found = self.listing(&self.prefix)?.into_iter();
        Ok(found.map(|(name, meta)| Object::new(self.clone(), name, meta)).collect())
    }

    /// Stores an empty object, or gives one a new date.
    pub(crate) fn touch(&self, name: &str) -> Result<(), BucketError> {
        let key = self.key(name)?;
        let stored = self.runtime.block_on(self.store.put(&key, PutPayload::new()));
        stored.map(drop).map_err(self.failed(name))
    }

    /// Removes an object.
    pub fn delete(&self, name: &str) -> Result<(), BucketError> {
        self.runtime.block_on(self.store.delete(&self.key(name)?)).map_err(self.failed(name))
    }

    /// The names of all objects under the location, sorted.
    pub fn list(&self) -> Result<Vec<String>, BucketError> {
        Ok(self.listing(&self.prefix)?.into_iter().map(|(name, _)| name).collect())
    }

    /// The objects in a folder, each with the second at which it was stored by the server's clock.
    pub(crate) fn list_dated(&self, folder: &str) -> Result<Vec<(String, i64)>, BucketError> {
        let objects = self.listing(&self.key(folder)?)?.into_iter();
        Ok(objects.map(|(name, object)| (name, object.last_modified.timestamp())).collect())
    }

    fn listing(&self, prefix: &Key) -> Result<Vec<(String, ObjectMeta)>, BucketError> {
        let describe = |object: ObjectMeta| {
            let parts = object.location.prefix_match(&self.prefix)?;
            let parts: Vec<String> = parts.map(|part| part.as_ref().to_owned()).collect();
            Some((parts.join("/"), object))
        };
        let listing =
            self.store.list(Some(prefix)).try_filter_map(async |object| Ok(describe(object)));
        let mut objects: Vec<(String, ObjectMeta)> =
            self.runtime.block_on(listing.try_collect()).map_err(self.failed(""))?;
        objects.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(objects)
    }
}

fn has_credentials(settings: &AmazonS3Builder) -> bool {
    CREDENTIALS.iter().any(|set| set.iter().all(|key| settings.get_config_value(key).is_some()))
}

fn part_size(length: u64) -> usize {
    length.div_ceil(MOST_PARTS).max(SMALLEST_PART) as usize
}

#[cfg(test)]
pub(crate) mod tests {
    use adab_testweb::{Reply, Site, Web};

    use super::*;

    /// `s3://b/june`, on a scripted server.
    pub(crate) fn scripted() -> (Bucket, Site) {
        let site = Web::new().site("127.0.0.1");
        let settings = AmazonS3Builder::new().with_endpoint(site.url(""));
        let settings = settings.with_access_key_id("id").with_secret_access_key("secret");
        (Bucket::with(settings, "s3://b/june").unwrap(), site)
    }

    pub(crate) fn object(body: &str) -> Reply {
        let reply = Reply::text(body).header("ETag", "\"v1\"");
        reply.header("Last-Modified", "Wed, 03 Mar 2027 10:00:00 GMT")
    }

    pub(crate) fn listing(names: &[&str], more: &str) -> Reply {
        let entry = |name| {
            format!(
                "<Contents><Key>june/{name}</Key><Size>1</Size><LastModified>2027-03-03T10:00:00Z</LastModified></Contents>"
            )
        };
        let entries: String = names.iter().map(entry).collect();
        Reply::text(format!("<ListBucketResult>{entries}{more}</ListBucketResult>"))
    }

    fn read(bucket: &Bucket, name: &str) -> Result<String, BucketError> {
        let mut body = Vec::new();
        bucket.get(name, &mut body).map(|()| String::from_utf8(body).unwrap())
    }

    #[test]
    fn half_a_set_of_credentials_is_none() {
        let with = |keys: &[Setting]| {
            let set = |settings: AmazonS3Builder, key: &Setting| settings.with_config(*key, "x");
            has_credentials(&keys.iter().fold(AmazonS3Builder::new(), set))
        };
        assert!(CREDENTIALS.into_iter().all(with));
        assert!(
            !with(&[])
                && !with(&[Setting::WebIdentityTokenFile, Setting::ContainerCredentialsFullUri])
        );
    }

    #[test]
    fn a_file_of_any_size_fits_the_parts_that_s3_allows() {
        for length in [0, 1 << 30, (200 << 30) + 1, 5 << 40] {
            let part = part_size(length) as u64;
            assert!((5 << 20..=5 << 30).contains(&part) && length.div_ceil(part) <= 10_000);
        }
    }

    #[test]
    fn a_listing_goes_on_past_an_empty_page_and_a_slow_down_and_its_names_can_be_read() {
        let (bucket, site) = scripted();
        let more = "<NextContinuationToken>next</NextContinuationToken>";
        let pages = [
            listing(&["b"], more),
            Reply::status(503),
            listing(&[], more),
            listing(&["نسخة~1/a"], ""),
        ];
        site.in_turn("*", pages)
            .on("/b/june/نسخة~1/a", object("text"))
            .on("/b/june/gone", Reply::status(404));

        let names = bucket.list().unwrap();

        assert_eq!(names, ["b", "نسخة~1/a"]);
        assert_eq!(read(&bucket, &names[1]).unwrap(), "text");
        assert!(read(&bucket, "gone").unwrap_err().to_string().starts_with("s3://b/june/gone: "));
    }

    #[test]
    fn a_transfer_that_the_client_gives_up_on_goes_on_with_the_same_version() {
        let (bucket, site) = scripted();
        let rest = object("def").with_status(206).header("Content-Range", "bytes 3-5/6");
        site.in_turn("*", [object("abcdef").cut_after(3), Reply::status(400), rest]);

        assert_eq!(read(&bucket, "a").unwrap(), "abcdef");

        let last = site.requests().pop().unwrap();
        assert_eq!(
            (last.header("range"), last.header("if-match")),
            (Some("bytes=3-"), Some("\"v1\""))
        );
    }
}
