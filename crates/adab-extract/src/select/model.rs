//! A small neural network, whose weights `bench/text/train.py` writes to `model.txt`.

use std::array;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::table::{Block, LANES, Table};

const FIRST_UNITS: usize = 32;
const SECOND_UNITS: usize = 16;
/// How many of a row's first units the other rows see.
const SHARED_UNITS: usize = 8;
pub(super) const GROUPINGS: usize = 5;

/// For each row, the first row of its group.
pub(super) type Grouping = Vec<u32>;

/// Two hidden layers of rectified linear units, and one output.
///
/// The second layer takes a row's own units, and then the shared units: their mean in each of the row's groups, those
/// of the row before, and those of the row after.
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
        let inputs = FIRST_UNITS + (GROUPINGS + 2) * SHARED_UNITS;
        (model.second.weights.len() == inputs).then_some(model)
    }

    /// For each row, the log-odds that it is main text.
    pub(super) fn log_odds(&self, table: &Table, groupings: &[Grouping]) -> Vec<f32> {
        dispatch!(Level::new(), simd => self.log_odds_with(simd, table, groupings))
    }

    /// Products are rounded before they are added, so that every processor gives the same result.
    #[inline(always)]
    fn log_odds_with<S: Simd>(&self, simd: S, table: &Table, groupings: &[Grouping]) -> Vec<f32> {
        let (own, shared) = self.second.weights.split_at(FIRST_UNITS);
        let (of_groups, of_neighbours) = shared.as_chunks::<SHARED_UNITS>().0.split_at(GROUPINGS);
        let rows = table.rows.len();
        let mut sums = Vec::with_capacity(rows);
        let mut shared: Vec<[f32; SHARED_UNITS]> = Vec::with_capacity(rows);
        for block in &table.blocks {
            let units = self.first_layer(simd, block);
            for lane in 0..LANES.min(rows - sums.len()) {
                let inputs = units.each_ref().map(|unit| unit[lane]);
                sums.push(
                    weighted(simd, &inputs, own) + f32x16::load_array(simd, self.second.biases),
                );
                shared.push(array::from_fn(|unit| inputs[unit]));
            }
        }
        for row in 1..rows {
            sums[row] += weighted(simd, &shared[row - 1], &of_neighbours[0]);
            sums[row - 1] += weighted(simd, &shared[row], &of_neighbours[1]);
        }
        let mut effects = sums.clone();
        for (grouping, weights) in groupings.iter().zip(of_groups) {
            let totals = totals(table, grouping, &shared);
            for (row, &group) in grouping.iter().enumerate() {
                if group as usize == row {
                    let (units, total) = &totals[row];
                    effects[row] = weighted(simd, units, weights) * total.recip();
                }
                sums[row] += effects[group as usize];
            }
        }
        let weights = f32x16::from_slice(simd, self.output.weights.as_flattened());
        let mut log_odds = Vec::with_capacity(rows);
        for sum in sums {
            log_odds.push((sum.max(0.0) * weights).reduce_sum() + self.output.biases[0]);
        }
        log_odds
    }

    /// Each unit's value on the rows of a block.
    #[inline(always)]
    fn first_layer<S: Simd>(&self, simd: S, block: &Block) -> [[f32; LANES]; FIRST_UNITS] {
        /// So many sums stay in the processor's registers.
        const AT_ONCE: usize = 8;
        // Most features are the same on all rows of a block, and are added once.
        let mut constant = self.first.biases;
        let mut varying = Vec::with_capacity(block.len());
        for (column, weights) in block.iter().zip(&self.first.weights) {
            if *column != [column[0]; LANES] {
                varying.push((f32x16::load_array(simd, column.map(f32::from)), weights));
            } else if column[0] != 0 {
                for (sum, weight) in constant.iter_mut().zip(weights) {
                    *sum += f32::from(column[0]) * weight;
                }
            }
        }
        let mut units = [[0.0; LANES]; FIRST_UNITS];
        for first in (0..FIRST_UNITS).step_by(AT_ONCE) {
            let mut sums = [f32x16::splat(simd, 0.0); AT_ONCE];
            for (column, weights) in &varying {
                for (sum, &weight) in sums.iter_mut().zip(&weights[first..first + AT_ONCE]) {
                    *sum += *column * weight;
                }
            }
            for (unit, sum) in (first..).zip(sums) {
                units[unit] = (sum + constant[unit]).max(0.0).to_array();
            }
        }
        units
    }
}

/// What some inputs add to each unit of the second layer.
#[inline(always)]
fn weighted<S: Simd>(simd: S, inputs: &[f32], weights: &[[f32; SECOND_UNITS]]) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for (&input, &weights) in inputs.iter().zip(weights) {
        sum += f32x16::load_array(simd, weights) * input;
    }
    sum
}

/// At the first row of each group, the weighted sum of its shared units and the sum of the weights.
#[inline(always)]
fn totals(
    table: &Table,
    grouping: &Grouping,
    shared: &[[f32; SHARED_UNITS]],
) -> Vec<([f32; SHARED_UNITS], f32)> {
    let mut totals = vec![([0.0; SHARED_UNITS], 0.0); shared.len()];
    for (row, (&group, units)) in grouping.iter().zip(shared).enumerate() {
        // The first feature is the line's length, on a logarithmic scale.
        let length = f32::from(table.blocks[row / LANES][0][row % LANES]) + 1.0;
        let weight = length * length;
        let (sums, total) = &mut totals[group as usize];
        *sums = array::from_fn(|unit| sums[unit] + weight * units[unit]);
        *total += weight;
    }
    totals
}

impl<const UNITS: usize> Layer<UNITS> {
    fn read(&mut self, input: &str, numbers: &str) -> Option<()> {
        let numbers: Vec<f32> = numbers
            .split_ascii_whitespace()
            .map(|number| number.parse().ok())
            .collect::<Option<_>>()?;
        match input {
            "bias" => self.biases = numbers.try_into().ok()?,
            _ => self.weights.push(numbers.try_into().ok()?),
        }
        Some(())
    }
}

impl<const UNITS: usize> Default for Layer<UNITS> {
    fn default() -> Self {
        Layer { biases: [0.0; UNITS], weights: Vec::new() }
    }
}
