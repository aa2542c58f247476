//! Each engine, used in the fastest way that its interface offers for the job.

/// A check that is ready to be called many times.
pub type Checker<'a> = Box<dyn Fn(&str) -> bool + 'a>;

pub struct Engine {
    pub name: &'static str,
    /// Parses a file for an agent and checks one path.
    pub once: fn(&[u8], &str, &str) -> bool,
    /// Parses a file for an agent, to be kept.
    pub keep: for<'a> fn(&'a [u8], &'a str) -> Checker<'a>,
    /// What it keeps points into the file, which must then be kept too.
    pub borrows_file: bool,
}

pub const ENGINES: [Engine; 4] = [
    Engine {
        name: "adab",
        once: |bytes, agent, path| {
            adab_robots::Robots::parse(bytes).rules_for(&[agent]).check(path).allowed
        },
        keep: |bytes, agent| {
            let rules = adab_robots::Robots::parse(bytes).rules_for(&[agent]);
            Box::new(move |path| rules.check(path).allowed)
        },
        borrows_file: false,
    },
    Engine {
        name: "fast-robots",
        once: |bytes, agent, path| {
            fast_robots::RobotsTxt::parse_bytes(bytes).map_or(true, |it| it.is_allowed(agent, path))
        },
        keep: |bytes, agent| match fast_robots::RobotsTxt::parse_bytes(bytes) {
            Ok(robots) => {
                // Its matcher borrows the parsed file, which therefore has to outlive this call.
                let matcher = Box::leak(Box::new(robots)).matcher();
                Box::new(move |path| matcher.is_allowed(agent, path))
            }
            Err(_) => Box::new(|_| true),
        },
        borrows_file: true,
    },
    Engine {
        name: "robotxt",
        once: |bytes, agent, path| robotxt::Robots::parse(bytes, agent).is_allowed(path),
        keep: |bytes, agent| {
            let robots = robotxt::Robots::parse(bytes, agent);
            Box::new(move |path| robots.is_allowed(path))
        },
        borrows_file: false,
    },
    Engine {
        name: "texting_robots",
        once: |bytes, agent, path| {
            texting_robots::Robot::new(agent, bytes).map_or(true, |it| it.allowed(path))
        },
        keep: |bytes, agent| {
            let robot = texting_robots::Robot::new(agent, bytes);
            Box::new(move |path| robot.as_ref().map_or(true, |it| it.allowed(path)))
        },
        borrows_file: false,
    },
];
