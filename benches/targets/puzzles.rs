//! Random families of puzzles, each in its eight images. `QUEENS_SEED` draws other ones.

use std::fs;
use std::ops::Bound::{Included, Unbounded};
use std::process::{Command, Stdio};
use std::time::Instant;

use queens::{Puzzle, Solve};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::measure::{command, queens, release, report, seconds};

/// Whether each square is open, by row and column.
type Grid = Vec<Vec<bool>>;

struct Family {
    name: &'static str,
    sizes: [usize; 3],
    draw: fn(usize, &mut Random) -> Grid,
}

const FAMILIES: [Family; 8] = [
    Family { name: "tight ends", sizes: [24, 28, 28], draw: tight_ends },
    Family { name: "tight rows", sizes: [20, 26, 32], draw: |n, random| tight_lines(n, n - 14, 0.0, random) },
    Family {
        name: "tight lines",
        sizes: [20, 26, 32],
        draw: |n, random| tight_lines(n, n - 10, 0.5, random),
    },
    Family { name: "bands", sizes: [20, 22, 24], draw: bands },
    Family { name: "corners", sizes: [20, 22, 24], draw: corners },
    Family { name: "scattered", sizes: [20, 26, 32], draw: scattered },
    Family { name: "many queens", sizes: [24, 28, 32], draw: |n, random| fixed_queens(n, n - 18, random) },
    Family { name: "few queens", sizes: [20, 21, 22], draw: |n, random| fixed_queens(n, n - 17, random) },
];

/// The start of a process and the noise in it, which a ratio of two short times should not measure.
const NOISE: f64 = 0.01;

pub(crate) fn families() {
    let seed = std::env::var("QUEENS_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = Random::seed_from_u64(seed);
    for Family { name, sizes, draw } in FAMILIES {
        sizes.into_iter().for_each(|n| measure(&format!("{name}, n = {n}"), &draw(n, &mut random)));
    }
}

fn measure(name: &str, grid: &Grid) {
    let time = |arguments: String| seconds(1, [&queens(arguments)])[0];
    let mut counts = [0, 1, 2, 3, 4, 5, 6, 7].map(|image| {
        write_image(grid, image);
        time(format!("count --board {image}"))
    });
    counts.sort_by(f64::total_cmp);
    let [best, _, _, _, usual, _, _, worst] = counts;
    let printed = command("count --board 0").stdout(Stdio::piped()).output().unwrap().stdout;
    let solutions: f64 = String::from_utf8(printed).unwrap().trim().parse().unwrap();
    let goal = if name.starts_with("tight ends") { Included(1.0) } else { Unbounded };
    report(&format!("{name}: {solutions} solutions, s"), usual, (Unbounded, goal));
    report("  the worst image over 3 times the best, plus 0.1 s", worst / (3.0 * best + 0.1), ..=1.0);
    if let Some(release) = best_of_release(2.0 * usual + NOISE) {
        report(
            &format!("  over the release's best image ({release:.3} s)"),
            usual / (release + NOISE),
            ..=1.2,
        );
    }

    // Where boards are this many, writing and reading them is most of the time.
    if solutions <= 3e6 {
        let list = |image| time(format!("list --board {image} --format columns -o boards{image}"));
        let (listed, image) = [0, 2, 4, 6]
            .map(|image| (list(image), image))
            .into_iter()
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap();
        let allowed = 10.0 * usual + 0.5;
        report(
            &format!("  the worst list ({listed:.3} s) over 10 counts, plus 0.5 s"),
            listed / allowed,
            ..=1.0,
        );
        if solutions > 0.0 {
            let [all, each] =
                ["--all", ""].map(|all| time(format!("check {all} --board {image} boards{image}")));
            report("  the same for what --all adds to check", (all - each) / allowed, ..=1.0);
        }
    }
}

/// The time of the quickest image under the last release, or `limit` if that is less.
fn best_of_release(limit: f64) -> Option<f64> {
    let release = release()?;
    Some((0..8).fold(limit, |best, image| {
        let mut timed = Command::new("timeout");
        timed.args(["-s", "KILL", &format!("{best:.3}")]).arg(&release).args([
            "count",
            "--board",
            &image.to_string(),
        ]);
        let started = Instant::now();
        let is_done = timed.output().unwrap().status.success();
        if is_done { best.min(started.elapsed().as_secs_f64()) } else { best }
    }))
}

fn write_image(grid: &Grid, image: usize) {
    let n = grid.len();
    let square = |row: usize, column: usize| {
        let (row, column) = if image & 4 == 0 { (row, column) } else { (column, row) };
        let turn = |line, bit| if image & bit == 0 { line } else { n - 1 - line };
        if grid[turn(row, 2)][turn(column, 1)] { '.' } else { '#' }
    };
    let text: String =
        (0..n).flat_map(|row| (0..n).map(move |column| square(row, column)).chain(['\n'])).collect();
    fs::write(image.to_string(), text).unwrap();
}

/// A solution, whose squares are kept open so that the puzzle is not refuted at once.
fn planted(n: usize, random: &mut Random) -> Vec<usize> {
    let solution = Solve::new(Puzzle::new(n).unwrap()).seed(random.random::<u64>()).run().unwrap().unwrap();
    solution.columns().iter().map(|&column| column as usize).collect()
}

fn grid(n: usize, mut is_open: impl FnMut(usize, usize) -> bool) -> Grid {
    (0..n).map(|row| (0..n).map(|column| is_open(row, column)).collect()).collect()
}

fn shuffled(n: usize, random: &mut Random) -> Vec<usize> {
    let mut lines = Vec::from_iter(0..n);
    lines.shuffle(random);
    lines
}

/// Two open squares in each of the first and the last eight rows.
fn tight_ends(n: usize, random: &mut Random) -> Grid {
    let queens = planted(n, random);
    let others: Vec<_> = queens.iter().map(|queen| (queen + random.random_range(1..n)) % n).collect();
    grid(n, |row, column| (8..n - 8).contains(&row) || [queens[row], others[row]].contains(&column))
}

/// So many lines, of which about this share are `columns`, have two or three open squares.
fn tight_lines(n: usize, count: usize, columns: f64, random: &mut Random) -> Grid {
    let (queens, mut open) = (planted(n, random), grid(n, |_, _| true));
    for row in shuffled(n, random).into_iter().take(count) {
        let is_column = random.random_bool(columns);
        for at in shuffled(n, random).into_iter().skip(random.random_range(1..=2)) {
            let (row, column) = if is_column { (at, queens[row]) } else { (row, at) };
            open[row][column] &= queens[row] == column;
        }
    }
    open
}

/// Two blocked bands along diagonals, and one across half of some rows.
fn bands(n: usize, random: &mut Random) -> Grid {
    let (queens, width) = (planted(n, random), n - 16);
    let [sum, difference] = [(); 2].map(|()| random.random_range(n * 3 / 4..n));
    let top = random.random_range(0..n - width);
    grid(n, |row, column| {
        let places = [
            (sum, row + column),
            (difference, n + row - column),
            (top, if column < n / 2 { row } else { n }),
        ];
        queens[row] == column || !places.iter().any(|&(start, at)| (start..start + width).contains(&at))
    })
}

/// A blocked rectangle in each of two opposite corners, and enough fixed queens to leave 17 rows.
fn corners(n: usize, random: &mut Random) -> Grid {
    let (queens, sides) =
        (planted(n, random), [(); 2].map(|()| [(); 2].map(|()| random.random_range(n / 4..n / 3))));
    let is_fixed: Vec<_> = shuffled(n, random).into_iter().map(|place| place >= 17).collect();
    grid(n, |row, column| {
        let distances = [[row, column], [n - 1 - row, n - 1 - column]];
        let is_in_corner = distances.iter().zip(sides).any(|(at, side)| at[0] < side[0] && at[1] < side[1]);
        queens[row] == column || !(is_fixed[row] || is_in_corner)
    })
}

/// Nine to eleven open squares in each row, on average.
fn scattered(n: usize, random: &mut Random) -> Grid {
    let share = (13.5 - n as f64 / 7.0) / n as f64;
    grid(n, |_, _| random.random_bool(share))
}

fn fixed_queens(n: usize, count: usize, random: &mut Random) -> Grid {
    let (queens, rows) = (planted(n, random), shuffled(n, random));
    let fixed = rows[..count].iter().map(|&row| queens::Square::new(row as u32, queens[row] as u32));
    grid(n, |row, column| !fixed.clone().any(|queen| queen.attacks((row as u32, column as u32).into())))
}
