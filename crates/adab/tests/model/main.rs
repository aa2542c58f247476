//! Random sequences of crawls, refreshes, outages, kills, restores, takedowns and releases, against scripted sites.
//!
//! `ADAB_MODEL_SEEDS=0..1000 cargo test -p adab --test model` runs other sequences than the usual few.

mod operator;
mod oracle;
mod sites;

use std::time::Duration;

use fastrand::Rng;

use crate::operator::{Kill, Operator, StateLoss};
use crate::oracle::Oracle;
use crate::sites::{Health, Page, Sites, Stance};

const STEPS: usize = 9;
const DAY: Duration = Duration::from_secs(25 * 3600);

#[derive(Debug)]
enum Step {
    Crawl {
        refresh: bool,
        kill: Option<Kill>,
    },
    Wait(Duration),
    Change(Page, Stance),
    Outage {
        site: usize,
        health: Health,
    },
    /// Whether our own network reaches the sites.
    Network(bool),
    BackUp,
    LoseState(StateLoss),
    TakeDown(Page),
    Release,
}

impl Step {
    fn random(random: &mut Rng) -> Self {
        match random.usize(..20) {
            0..7 => Self::Crawl {
                refresh: random.bool(),
                kill: random.bool().then(|| Kill::random(random)),
            },
            7..9 => Self::Wait(if random.bool() { DAY } else { Duration::from_secs(30) }),
            9..12 => {
                let page = Page::random(random);
                Self::Change(page, Stance::random(page, random))
            }
            12..14 => {
                Self::Outage { site: random.usize(..Sites::COUNT), health: Health::random(random) }
            }
            14 => Self::Network(random.bool()),
            15 => Self::BackUp,
            16..18 => Self::LoseState(StateLoss::random(random)),
            18 => Self::TakeDown(Page::random(random)),
            _ => Self::Release,
        }
    }
}

struct Model {
    sites: Sites,
    operator: Operator,
    oracle: Oracle,
}

impl Model {
    fn take(&mut self, step: &Step) {
        // The harness shows this only where the test fails.
        println!("{step:?}");
        let Self { sites, operator, oracle } = self;
        match *step {
            Step::Crawl { refresh, kill } => operator.crawl(sites, refresh, kill),
            Step::Wait(time) => sites.clock.advance(time),
            Step::Change(page, stance) => {
                sites.change(page, stance);
                oracle.changed(page, stance);
            }
            Step::Outage { site, health } => sites.set_health(site, health),
            Step::Network(is_up) => operator.has_network = is_up,
            Step::BackUp => operator.back_up(),
            Step::LoseState(loss) => operator.lose_state(loss),
            Step::TakeDown(page) => {
                operator.take_down(&sites.url(page));
                oracle.taken_down(page);
            }
            Step::Release => oracle.check_release(sites, &operator.release(sites)),
        }
        oracle.read_log(sites, &operator.folder());
    }

    /// Once all is well again, a resume makes up for every accident, and a refresh for every change.
    fn settle(&mut self) {
        self.take(&Step::Release);
        (0..Sites::COUNT).for_each(|site| self.sites.set_health(site, Health::Well));
        let resume = Step::Crawl { refresh: false, kill: None };
        for step in [Step::Network(true), Step::Wait(DAY), resume] {
            self.take(&step);
        }
        self.oracle.check_complete(&self.sites, &self.operator.release(&self.sites));
        self.take(&Step::Crawl { refresh: true, kill: None });
        self.oracle.check_current(&self.sites, &self.operator.release(&self.sites));
        self.oracle.check_pace(&self.sites);
        self.operator.verify();
    }
}

fn run_sequence(seed: u64) {
    println!("\nsequence {seed}");
    let mut random = Rng::with_seed(seed);
    let mut model =
        Model { sites: Sites::new(), operator: Operator::new(), oracle: Oracle::default() };
    let kill = random.bool().then(|| Kill::random(&mut random));
    model.take(&Step::Crawl { refresh: false, kill });
    for _ in 0..STEPS {
        model.take(&Step::random(&mut random));
    }
    model.settle();
}

#[test]
fn no_allowed_page_is_lost_no_refused_one_is_published_and_no_gap_is_short() {
    let seeds = std::env::var("ADAB_MODEL_SEEDS").unwrap_or_else(|_| "0..12".to_owned());
    let (first, end) = seeds.split_once("..").expect("a range such as 0..1000");
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let fails = |&seed: &u64| std::panic::catch_unwind(|| run_sequence(seed)).is_err();
    assert_eq!(seeds.filter(fails).collect::<Vec<_>>(), [0; 0], "these sequences failed");
}
