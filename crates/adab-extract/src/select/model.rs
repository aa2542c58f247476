//! A small neural network, whose weights `bench/text/train.py` writes to `model.txt`.

use std::sync::LazyLock;

use super::table::{LANES, Table};

const FIRST_UNITS: usize = 24;
const SECOND_UNITS: usize = 8;

/// Two hidden layers of rectified linear units, and one output.
#[derive(Default)]
pub struct Model {
    pub(super) features: Vec<String>,
    first: Layer<FIRST_UNITS>,
    second: Layer<SECOND_UNITS>,
    output: Layer<1>,
}

struct Layer<const UNITS: usize> {
    biases: [f32; UNITS],
    /// For each input, its weight in each unit.
    weights: Vec<[f32; UNITS]>,
}

impl Model {
    pub(super) fn built_in() -> &'static Model {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            Model::parse(include_str!("model.txt")).expect("the built-in model is valid")
        });
        &MODEL
    }

    /// Reads the format that the top of `model.txt` describes.
    pub fn parse(text: &str) -> Option<Self> {
        let mut model = Model::default();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let (layer, rest) = line.split_once(' ')?;
            let (input, numbers) = rest.split_once(' ')?;
            match layer {
                "first" => model.first.read(input, numbers)?,
                "second" => model.second.read(input, numbers)?,
                _ => model.output.read(input, numbers)?,
            }
            if layer == "first" && input != "bias" {
                model.features.push(input.to_owned());
            }
        }
        Some(model)
    }

    /// For each line, the log-odds that it is main text.
    pub(super) fn log_odds(&self, table: &Table) -> Vec<f32> {
        let mut log_odds = Vec::with_capacity(table.lines);
        let mut varying = Vec::with_capacity(table.names.len());
        for block in &table.blocks {
            // Half of the features are the same on all lines of a block, and are added once.
            let mut shared = self.first.biases;
            varying.clear();
            for (column, weights) in block.iter().zip(&self.first.weights) {
                if *column != [column[0]; LANES] {
                    varying.push((column.map(f32::from), weights));
                } else if column[0] != 0 {
                    add(&mut shared, column[0].into(), weights);
                }
            }
            for lane in 0..LANES.min(table.lines - log_odds.len()) {
                let mut units = shared;
                for (column, weights) in &varying {
                    add(&mut units, column[lane], weights);
                }
                log_odds.push(self.output.after(self.second.after(units))[0]);
            }
        }
        log_odds
    }
}

impl<const UNITS: usize> Layer<UNITS> {
    fn read(&mut self, input: &str, numbers: &str) -> Option<()> {
        let numbers: Vec<f32> =
            numbers.split(' ').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        match input {
            "bias" => self.biases = numbers.try_into().ok()?,
            _ => self.weights.push(numbers.try_into().ok()?),
        }
        Some(())
    }

    /// Its units, given those of the layer before.
    fn after<const INPUTS: usize>(&self, inputs: [f32; INPUTS]) -> [f32; UNITS] {
        let mut units = self.biases;
        for (input, weights) in inputs.iter().zip(&self.weights) {
            add(&mut units, input.max(0.0), weights);
        }
        units
    }
}

impl<const UNITS: usize> Default for Layer<UNITS> {
    fn default() -> Self {
        Layer { biases: [0.0; UNITS], weights: Vec::new() }
    }
}

#[inline(always)]
fn add<const UNITS: usize>(units: &mut [f32; UNITS], input: f32, weights: &[f32; UNITS]) {
    for (unit, weight) in units.iter_mut().zip(weights) {
        *unit += input * weight;
    }
}
