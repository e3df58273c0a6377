//! Output files, pipes, signals and hostile surroundings.
#![cfg(target_os = "linux")]

mod common;

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

use common::{Running, known, names_in, queens, run, shell, wait_until};

#[test]
fn a_closed_pipe_ends_a_listing_silently() {
    let mut listing = Running::start(&mut queens("list 24 --format columns"));
    let first = BufReader::new(listing.child().stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(first, known(24, "first"));
    let ran = listing.finish();
    assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
}

#[test]
fn a_closed_pipe_ends_a_listing_that_has_nothing_to_write_yet() {
    for options in [
        "--skip 10000000000000000",
        "--unique --skip 1000000000000000",
        "--skip 10000000000000000 -o /dev/stdout",
    ] {
        let ran = run(&mut shell(&format!("(timeout 120 $Q list 26 -q {options}; echo $? >&2) | true")));
        assert_eq!(ran.stderr, "0\n", "{options}");
    }
}

#[test]
fn a_reader_that_stalls_holds_the_workers_up_and_a_signal_still_stops_them() {
    assert_stalls_within("list 18 -j 4", 128 << 10);
    assert_stalls_within("list 16 -j 1024", 500_000);
}

fn assert_stalls_within(command: &str, kilobytes: u64) {
    let mut listing = Running::start(&mut queens(command));
    let process = format!("/proc/{}", listing.child().id());
    let mut stdout = BufReader::new(listing.child().stdout.take().unwrap());
    stdout.fill_buf().unwrap();
    let is_asleep = |task: &String| {
        fs::read_to_string(format!("{process}/task/{task}/status"))
            .is_ok_and(|status| status.contains("sleeping"))
    };
    wait_until(|| names_in(format!("{process}/task")).iter().all(is_asleep));

    let status = fs::read_to_string(format!("{process}/status")).unwrap();
    let peak: u64 =
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(peak < kilobytes, "{peak} kB");
    listing.signal("INT");
    assert_eq!(listing.finish().code, Some(130));
}

#[test]
fn a_full_device_is_one_clear_line() {
    run(&mut queens("list 8 -o /dev/full")).refused("No space left");
    for command in ["count 8", "list 8", "solve 8", "scale 4", "completions zsh", "man"] {
        run(&mut shell(&format!("$Q {command} >/dev/full"))).refused("No space left");
    }
}

#[test]
fn a_cut_off_file_keeps_its_boards_and_says_how_to_go_on() {
    for format in ["board", "columns", "jsonl", "json"] {
        let folder = tempfile::tempdir().unwrap();
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        fs::write(folder.path().join("out"), "earlier").unwrap();
        fs::write(folder.path().join("out.partial"), "earlier work").unwrap();

        let list = format!("list 11 --format {format}");
        let failed =
            run(shell(&format!("ulimit -f 20; $Q {list} --skip 7 --limit 2000 -o out")).current_dir(&folder));
        assert_eq!(failed.code, Some(2), "{failed:?}");
        assert_eq!((read("out").as_str(), read("out.partial").as_str()), ("earlier", "earlier work"));

        let advice = failed.stderr.split("out.2.partial; ").nth(1).unwrap().split(" lists").next().unwrap();
        let (kept, rest) = (read("out.2.partial"), run(&mut queens(&format!("{list} {advice}"))).ok());
        let joined = match format {
            "board" => format!("{kept}\n{rest}"),
            "json" => format!("{},{}", kept.strip_suffix("]\n").unwrap(), &rest[1..]),
            _ => kept + &rest,
        };
        assert!(joined == run(&mut queens(&format!("{list} --skip 7 --limit 2000"))).ok(), "{format}");
    }
}

#[test]
fn an_interrupted_file_keeps_its_boards() {
    let folder = tempfile::tempdir().unwrap();
    let mut listing = Running::start(queens("list 22 --format columns -o out").current_dir(&folder));
    let partial = folder.path().join("out.partial");
    wait_until(|| fs::metadata(&partial).is_ok_and(|metadata| metadata.len() > 0));
    listing.signal("TERM");
    let (ran, kept) = (listing.finish(), fs::read_to_string(partial).unwrap());
    assert_eq!((ran.code, names_in(&folder)), (Some(143), vec!["out.partial".into()]));
    assert!(
        kept.starts_with(known(22, "first"))
            && ran.stderr.contains(&format!("--skip {} ", kept.lines().count())),
        "{ran:?}"
    );
}

#[test]
fn links_pipes_and_descriptors_are_written_through() {
    let (folder, expected) = (tempfile::tempdir().unwrap(), "1 3 0 2\n2 0 3 1\n");
    let path = |name| folder.path().join(name);
    let script = |script| run(shell(script).current_dir(&folder)).ok();

    fs::write(path("file"), "earlier").unwrap();
    fs::set_permissions(path("file"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("file", path("link")).unwrap();
    script("$Q list 4 --format columns -o link");
    assert!(path("link").is_symlink() && fs::read_to_string(path("file")).unwrap() == expected);
    assert_eq!(fs::metadata(path("file")).unwrap().permissions().mode() & 0o777, 0o640);

    assert_eq!(script("mkfifo pipe; $Q list 4 --format columns -o pipe & cat pipe; wait"), expected);
    assert!(fs::metadata(path("pipe")).unwrap().file_type().is_fifo());
    assert_eq!(script("$Q list 4 --format columns -o /dev/stdout >>file; cat file"), expected.repeat(2));
    assert_eq!(names_in(&folder), ["file", "link", "pipe"]);
}

#[test]
fn an_output_never_replaces_its_input() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("puzzle"), ".Q..\n....\n....\n....\n").unwrap();
    for command in ["$Q list --board puzzle -o ./puzzle", "$Q solve --board - -o puzzle <puzzle"] {
        run(shell(command).current_dir(&folder)).refused("also an input");
    }
}

#[test]
fn closed_streams_and_a_thousand_threads_do_no_harm() {
    for closed in ["2>&-", "2>/dev/full", "<&-"] {
        assert_eq!(run(&mut shell(&format!("$Q count 12 -v {closed}"))).ok(), "14200\n");
        assert_eq!(run(&mut shell(&format!("$Q count 33 {closed}"))).code, Some(2));
    }
    assert_eq!(run(&mut shell("$Q list 8 >&-")).stderr, "");
    assert_eq!(run(&mut queens("count 15 -j 1000")).ok().trim(), known(15, "all"));
    assert_eq!(run(&mut queens("list 12 --format columns -j 1000")).ok().lines().count(), 14200);
}

#[test]
fn a_memory_cap_is_met_with_a_refusal() {
    for command in ["count 28 -j 2", "count 30 --estimate -j 2", "solve 900000000", "count 16 -j 1000"] {
        let ran = run(&mut shell(&format!("ulimit -v 300000; $Q {command}")));
        let cause = if command.ends_with("1000") { "1000 threads" } else { "memory" };
        ran.refused(cause);
    }
}

#[test]
fn running_out_of_memory_at_any_point_is_an_error_and_not_a_crash() {
    for (command, expected) in [
        ("$Q count 18 -j 2", known(18, "all")),
        ("$Q list 13 -j 2 --format columns -o out && wc -l <out", known(13, "all")),
        ("$Q solve 3000000 --seed 1 -o out && wc -w <out", "3000000"),
        ("$Q solve 2000000 -o out && $Q check out", "ok: 1 board of n = 2000000, no faults"),
    ] {
        let (folder, mut successes) = (tempfile::tempdir().unwrap(), Vec::new());
        // The smallest cap has room to load the program, and little more.
        let program = fs::metadata(env!("CARGO_BIN_EXE_queens")).unwrap().len().min(12 << 20) / 1024;
        for kilobytes in
            [4_000, 12_000, 18_000, 28_000, 80_000, 140_000, 1_000_000].map(|more| program + more)
        {
            let ran = run(shell(&format!("ulimit -v {kilobytes}; {command}")).current_dir(&folder));
            let is_refused = ran.code == Some(2) && ran.stderr.starts_with("error: ");
            let is_right = ran.code == Some(0) && ran.stdout.trim() == expected;
            assert!(is_right || is_refused, "{command} in {kilobytes} kB: {ran:?}");
            successes.push(is_right);
        }
        assert!(!successes[0] && successes[successes.len() - 1], "{command}: {successes:?}");
    }
}
