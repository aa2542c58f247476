//! Options that a folder remembers, so that one which is forgotten on a later run widens nothing.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Options by their names with underscores. An option that is not here has its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Remembered(Map<String, Value>);

/// The remembered options that a run does not keep.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// The options that return to their defaults, as `--reset` names them.
    pub reset: Vec<String>,
    /// The options that were given. It matters for one that was given its default value, which looks left out.
    pub given: Vec<String>,
    /// The options that hold for this run alone, as the depth of `fetch` does.
    pub passing: Vec<String>,
}

/// Why options cannot be remembered or recalled.
#[derive(Debug, thiserror::Error)]
pub enum RecallError {
    /// `--reset` names no option that is remembered.
    #[error(
        "--reset {0}: no such option is remembered; give its name without dashes, such as `--reset exclude`"
    )]
    Unknown(String),
    /// An option has no form in JSON, or a remembered one is damaged.
    #[error("the options cannot be remembered: {0}")]
    Value(#[from] serde_json::Error),
}

impl Remembered {
    /// The fields of a struct of options that differ from their defaults.
    pub fn of<T: Serialize + Default>(options: &T) -> Result<Self, RecallError> {
        let (mut fields, defaults) = (fields_of(options)?, fields_of(&T::default())?);
        fields.retain(|name, value| defaults.get(name) != Some(value));
        Ok(Self(fields))
    }

    /// Whether every option has its default.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fills in the options that were left out, and returns them beside the whole. One that is given replaces the
    /// remembered one, except that the lists named in `adding` add up. Fields that serde skips get their defaults.
    pub fn recall<T: Serialize + DeserializeOwned + Default>(
        &self,
        options: &T,
        overrides: &Overrides,
        adding: &[&str],
    ) -> Result<(T, Self), RecallError> {
        let (mut fields, changed) = (fields_of(options)?, Self::of(options)?.0);
        let names = fields.keys().map(String::as_str);
        let names: Vec<&str> = names.chain(adding.iter().copied()).collect();
        if let Some(unknown) =
            overrides.reset.iter().find(|name| !names.contains(&&*field_name(name)))
        {
            return Err(RecallError::Unknown(unknown.clone()));
        }
        let mut recalled = Map::new();
        for (name, earlier) in self.0.iter().filter(|(name, _)| !overrides.resets(name)) {
            match (fields.get_mut(name), earlier) {
                (Some(Value::Array(list)), Value::Array(earlier)) if adding.contains(&&**name) => {
                    let left_out: Vec<Value> =
                        earlier.iter().filter(|item| !list.contains(item)).cloned().collect();
                    // The earlier order is kept, so that the same options always give the same list.
                    list.retain(|item| !earlier.contains(item));
                    list.splice(..0, earlier.iter().cloned());
                    if !left_out.is_empty() {
                        recalled.insert(name.clone(), left_out.into());
                    }
                }
                (Some(value), _)
                    if !changed.contains_key(name) && !overrides.given.contains(name) =>
                {
                    value.clone_from(earlier);
                    recalled.insert(name.clone(), earlier.clone());
                }
                _ => {}
            }
        }
        Ok((serde_json::from_value(fields.into())?, Self(recalled)))
    }

    /// These options, with each that holds for one run alone as it was before that run.
    #[must_use]
    pub fn without_passing(mut self, overrides: &Overrides, earlier: Option<&Self>) -> Self {
        for name in &overrides.passing {
            self.remove(name);
            self.0.extend(
                earlier
                    .and_then(|earlier| earlier.0.get(name))
                    .map(|value| (name.clone(), value.clone())),
            );
        }
        self
    }

    /// Adds the options of another struct.
    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Sets an option.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), value.into());
    }

    /// Leaves an option out.
    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// Adds a value to a list option, for one that is recalled by rules of its own.
    pub fn push(&mut self, name: &str, value: impl Into<Value>) {
        if let Value::Array(list) = self.0.entry(name).or_insert_with(|| Vec::<Value>::new().into())
        {
            list.push(value.into());
        }
    }
}

impl Overrides {
    /// Whether `--reset` names this field.
    pub fn resets(&self, field: &str) -> bool {
        self.reset.iter().any(|name| field_name(name) == field)
    }
}

fn field_name(option: &str) -> String {
    option.trim().trim_start_matches('-').replace('-', "_").to_ascii_lowercase()
}

fn fields_of(options: &impl Serialize) -> serde_json::Result<Map<String, Value>> {
    serde_json::from_value(serde_json::to_value(options)?)
}

/// The options as they would be typed.
impl fmt::Display for Remembered {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = Vec::new();
        for (name, value) in &self.0 {
            for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                words.push(format!("--{}", name.replace('_', "-")));
                match value {
                    Value::Bool(_) => {}
                    Value::String(text) => {
                        words.push(shlex::try_quote(text).unwrap_or_default().into_owned())
                    }
                    other => words.push(other.to_string().trim_end_matches(".0").to_owned()),
                }
            }
        }
        out.write_str(&words.join(" "))
    }
}

#[cfg(feature = "clap")]
mod arguments {
    use clap::parser::ValueSource;
    use clap::{Arg, ArgAction, ArgMatches, Args, Command, Error, FromArgMatches};

    use super::{Overrides, field_name};

    impl Args for Overrides {
        fn augment_args(command: Command) -> Command {
            let reset = Arg::new("reset").long("reset").value_name("NAME");
            let help =
                "Return an option that the output folder remembers to its default; repeatable";
            // A flag has no form that says false, which a config file can.
            let off = Arg::new("off").long("off").action(ArgAction::Append).hide(true);
            command.arg(reset.action(ArgAction::Append).value_delimiter(',').help(help)).arg(off)
        }

        fn augment_args_for_update(command: Command) -> Command {
            Self::augment_args(command)
        }
    }

    /// Flatten it before the other options, since clap removes each from the matches as it reads it.
    impl FromArgMatches for Overrides {
        fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
            let is_given = |id: &&str| matches.value_source(id) == Some(ValueSource::CommandLine);
            let values = |id| matches.get_many::<String>(id).into_iter().flatten();
            Ok(Self {
                reset: values("reset").cloned().collect(),
                given: matches
                    .ids()
                    .map(clap::Id::as_str)
                    .filter(is_given)
                    .map(str::to_owned)
                    .chain(values("off").map(|name| field_name(name)))
                    .collect(),
                passing: Vec::new(),
            })
        }

        fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
            *self = Self::from_arg_matches(matches)?;
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Options {
        delay: f64,
        no_sitemaps: bool,
        exclude: Vec<String>,
    }

    fn recall(given: Options, overrides: Overrides) -> (Options, String) {
        let earlier = Options { delay: 10.0, no_sitemaps: true, exclude: vec!["a b".into()] };
        let (options, recalled) =
            Remembered::of(&earlier).unwrap().recall(&given, &overrides, &["exclude"]).unwrap();
        (options, recalled.to_string())
    }

    #[test]
    fn what_is_left_out_is_kept_what_is_given_replaces_and_exclusions_add_up() {
        let given = Options { delay: 5.0, exclude: vec!["c".into()], ..Options::default() };
        let (options, said) = recall(given, Overrides::default());
        let exclude = vec!["a b".into(), "c".into()];
        assert_eq!(options, Options { delay: 5.0, no_sitemaps: true, exclude });
        assert_eq!(said, "--exclude 'a b' --no-sitemaps");
    }

    #[test]
    fn a_reset_or_a_given_default_returns_to_the_default() {
        let reset = vec!["--no-sitemaps".into(), "exclude".into()];
        let overrides = Overrides { reset, given: vec!["delay".into()], passing: Vec::new() };
        assert_eq!(recall(Options::default(), overrides), (Options::default(), String::new()));
    }

    #[test]
    fn a_reset_of_no_option_is_an_error() {
        let overrides = Overrides { reset: vec!["exlude".into()], ..Overrides::default() };
        let result = Remembered::default().recall(&Options::default(), &overrides, &[]);
        assert!(matches!(result, Err(RecallError::Unknown(name)) if name == "exlude"));
    }
}
