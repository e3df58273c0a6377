//! Checkpoints, shards and merging.

#[path = "checkpoint/campaign.rs"]
mod campaign;
mod common;
#[cfg(target_os = "linux")]
#[path = "checkpoint/stops.rs"]
mod stops;

use std::fs;
use std::path::Path;

use common::{Ran, known, names_in, queens, run};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// A scratch folder to run commands in.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = queens(arguments);
        command.current_dir(&self.0).env("XDG_STATE_HOME", self.0.path());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        run(&mut self.command(arguments))
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    /// Changes a checkpoint's finished pieces.
    fn forge(&self, name: &str, change: impl FnOnce(&mut serde_json::Map<String, Value>)) {
        self.forge_content(name, |content| change(content["finished"].as_object_mut().unwrap()));
    }

    /// Changes a checkpoint, and gives it the checksum that the docs describe.
    fn forge_content(&self, name: &str, change: impl FnOnce(&mut Value)) {
        let mut file: Value = self.read(name).parse().unwrap();
        change(&mut file["content"]);
        let digest = Sha256::digest(file["content"].to_string());
        file["sha256"] = digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into();
        self.write(name, file.to_string());
    }

    /// Runs every shard of a job, and returns their files' names.
    fn shards(&self, job: &str, count: usize) -> String {
        let shard = |index| {
            let line =
                self.run(&format!("count {job} --shard {index}/{count} --checkpoint {index}of{count}")).ok();
            assert!(line.trim().parse::<u128>().is_err(), "a shard prints no bare number");
            format!("{index}of{count} ")
        };
        (0..count).map(shard).collect()
    }
}

#[test]
fn files_of_format_1_still_resume() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/checkpoints");
    let puzzle = "13 --queen 3,4 --block 0,0 --block 7,7";
    let of_puzzle = Folder::new().run(&format!("count {puzzle}")).ok();
    for (name, job, expected) in [
        ("checkerboard-14.json", "14", known(14, "all")),
        ("checkerboard-13-unique.json", "13 --unique", known(13, "unique")),
        ("checkerboard-13-puzzle.json", puzzle, of_puzzle.trim()),
        ("backtrack-15-unique.json", "15 --unique", known(15, "unique")),
    ] {
        let folder = Folder::new();
        folder.write("file", fs::read(samples.join(name)).unwrap());
        let ran = folder.run(&format!("count {job} --checkpoint file --simd portable -j 3 --json"));
        assert!(ran.stderr.contains("resuming"), "{ran:?}");
        let line: Value = ran.ok().parse().unwrap();
        assert_eq!([&line["count"], &line["resumed"]], [&json!(expected), &json!(true)], "{name}");
        assert!(name.starts_with(line["method"].as_str().unwrap()), "auto adopts the file's method");
    }

    let folder = Folder::new();
    let shards = folder.shards("14 --method checkerboard", 3).replace("1of3", "old");
    folder.write("old", fs::read(samples.join("checkerboard-14-shard-1-of-3.json")).unwrap());
    assert_eq!(folder.run(&format!("merge {shards} -o whole")).ok().trim(), known(14, "all"));
    assert_eq!(folder.run("count 14 --skip-done old").ok().trim(), known(14, "all"));
    folder.run("audit old --pieces 99").ok();
}

#[test]
fn finished_pieces_are_not_counted_again_unless_fresh() {
    let folder = Folder::new();
    assert_eq!(folder.run("count 12 --checkpoint file").ok(), "14200\n");
    let again = folder.run("count 12 --checkpoint file");
    assert!(again.stderr.contains("already finished") && again.ok() == "14200\n");

    folder.forge("file", |finished| {
        finished["0"] = (finished["0"].as_str().unwrap().parse::<u32>().unwrap() + 5).to_string().into();
        finished.shift_remove("1").unwrap();
    });
    assert_eq!(folder.run("count 12 --checkpoint file").ok(), "14205\n");
    assert_eq!(folder.run("count 12 --checkpoint file --fresh").ok(), "14200\n");
    assert_eq!(names_in(&folder.0), ["file"]);
}

#[test]
fn a_bad_file_is_refused_by_name_and_left_alone() {
    let folder = Folder::new();
    folder.run("count 12 --checkpoint good").ok();
    let good = folder.read("good");
    for (text, cause) in [
        (&good[..good.len() / 2], "cut short"),
        ("", "empty"),
        ("my notes\n", "not a queens checkpoint"),
        ("{\"format\": \"other\", \"version\": 1}", "not a queens checkpoint"),
        (&good.replace("\"version\": 2", "\"version\": 3"), "format version 3"),
        (&good.replace("\"0\": \"", "\"0\": \"1"), "checksum"),
        (&good.replace("\"n\": 12", "\"n\": 13"), "checksum"),
        (&good.replace("\"unique\"", "\"other\""), "damaged"),
    ] {
        folder.write("bad", text);
        for command in [
            "count 12 --checkpoint bad",
            "count 12 --checkpoint bad --fresh",
            "count 12 --skip-done good bad",
            "merge good bad",
            "merge good -o bad",
            "status good bad",
            "audit good bad",
        ] {
            let ran = folder.run(command);
            assert!(ran.stderr.contains("checkpoint bad:"), "{ran:?}");
            ran.refused(cause);
            assert_eq!(folder.read("bad"), text);
        }
    }
    for other in
        ["13", "12 --unique", "12 --block 0,0", "12 --shard 0/2", "12 --method checkerboard", "13 --fresh"]
    {
        folder.run(&format!("count {other} --checkpoint good")).refused("another job");
    }
    assert_eq!(folder.read("good"), good);

    folder.write("good", good.replace('\n', "\r\n"));
    assert_eq!(folder.run("merge good").ok(), "14200\n", "line ends are no edit");
    folder.run("count 25 --checkpoint no/folder/file").refused("cannot write the checkpoint");
    folder.run("count 25 --checkpoint .").refused("not a regular file");
}

#[test]
fn shards_add_up_for_every_kind_of_job() {
    for method in ["backtrack", "checkerboard"] {
        for job in ["0", "3", "14", "13 --unique", "13 --queen 2,5"] {
            let (folder, job) = (Folder::new(), format!("{job} --method {method}"));
            let expected = folder.run(&format!("count {job}")).ok();
            for count in [1, 5] {
                assert_eq!(
                    folder.run(&format!("merge {}", folder.shards(&job, count))).ok(),
                    expected,
                    "{job}"
                );
            }
        }
    }
    let line: Value =
        Folder::new().run("count 14 --shard 0/2 --checkpoint file --json").ok().parse().unwrap();
    assert!(line["partial_count"].is_string() && line.get("count").is_none(), "{line}");
}

#[test]
fn merge_names_gaps_and_conflicts() {
    let (folder, total) = (Folder::new(), format!("{}\n", known(14, "all")));
    let (all, halves) =
        (folder.shards("14 --method checkerboard", 6), folder.shards("14 --method checkerboard", 2));
    assert_eq!(folder.run(&format!("merge {all} {halves} 0of6")).ok(), total, "a repeated piece counts once");
    folder.run("merge 0of6 4of6").refused("missing shards: 1/6 to 3/6, 5/6");

    folder.write("copy", folder.read("2of6"));
    folder.forge("2of6", |finished| finished.clear());
    folder.run(&format!("merge {all}")).refused("unfinished shards: 2/6");
    assert_eq!(folder.run(&format!("merge {all} copy")).ok(), total);

    folder.forge("copy", |finished| *finished.values_mut().next().unwrap() = "999999".into());
    folder.run(&format!("merge {halves} copy")).refused("is 999999 here but");
    folder.run("count 14 --method backtrack --checkpoint other").ok();
    folder.run(&format!("merge {halves} other")).refused("the rest with --method checkerboard");
    folder.run("count 9 --checkpoint nine").ok();
    folder.run(&format!("merge {halves} nine")).refused("is not that of");
    folder.run("merge absent").refused("cannot read absent");
}

#[test]
fn sums_past_64_bits_are_exact() {
    let folder = Folder::new();
    let (shards, mut pieces) = (folder.shards("12 --method checkerboard", 2), 0);
    let mut fill = |value: u128| {
        for name in shards.split_whitespace() {
            folder.forge(name, |finished| {
                pieces += finished.len() as u128;
                finished.values_mut().for_each(|piece| *piece = value.to_string().into());
            });
        }
        std::mem::take(&mut pieces)
    };
    let value = (1 << 70) + 1;
    let expected = fill(value) * value;
    let line: Value = folder.run(&format!("merge --json {shards}")).ok().parse().unwrap();
    assert_eq!(line["count"], expected.to_string());
    fill(u128::MAX / 2);
    folder.run(&format!("merge {shards}")).refused("more than any board");
}

#[test]
fn no_changed_byte_gives_another_total() {
    let folder = Folder::new();
    folder.run("count 9 --unique --method checkerboard --checkpoint good").ok();
    let (good, path) = (folder.read("good").into_bytes(), folder.0.path().join("changed"));
    for (at, flip) in (0..good.len()).flat_map(|at| [1, 4, 0x80].map(|flip| (at, flip))) {
        let mut changed = good.clone();
        changed[at] ^= flip;
        fs::write(&path, changed).unwrap();
        assert!(queens::merge([&path]).is_err(), "byte {at} ^ {flip}");
    }
}

#[cfg(target_os = "linux")]
mod processes {
    use std::sync::{Arc, Mutex};
    use std::time::Duration;

    use common::{Running, shell, wait_until};
    use queens::{Cancel, Count, CountMethod, Notice, Puzzle};
    use rand::{RngExt, SeedableRng};

    use super::*;

    impl Folder {
        /// The number of pieces that a checkpoint holds, once it exists. It must always be whole.
        fn finished(&self, name: &str) -> Option<usize> {
            let file: Value = fs::read_to_string(self.0.path().join(name)).ok()?.parse().unwrap();
            Some(file["content"]["finished"].as_object().unwrap().len())
        }
    }

    #[test]
    fn each_stop_signal_saves_and_has_its_exit_code() {
        for (signal, code) in [("HUP", 129), ("INT", 130), ("TERM", 143)] {
            let folder = Folder::new();
            let mut count = Running::start(&mut folder.command("count 23 --checkpoint file"));
            wait_until(|| folder.finished("file").is_some());
            count.signal(signal);
            let ran = count.finish();
            assert_eq!((ran.code, ran.stdout.as_str()), (Some(code), ""));
            assert!(ran.stderr.contains("saved in file") && names_in(&folder.0) == ["file"], "{ran:?}");
        }
    }

    #[test]
    fn a_count_under_nohup_goes_on_saving_and_keeps_others_out() {
        let folder = Folder::new();
        let mut count =
            Running::start(shell("exec nohup $Q count 23 -j 1 --checkpoint file").current_dir(&folder.0));
        wait_until(|| folder.finished("file").is_some());
        folder.run("count 23 --checkpoint file").refused("another process");
        count.signal("HUP");
        wait_until(|| folder.finished("file") > Some(0));
        count.signal("KILL");
        assert_eq!(count.finish().code, None, "it lived until it was killed");
        folder.run("count 8 --checkpoint file").refused("another job");
    }

    #[test]
    fn kills_at_random_moments_never_lose_saved_work() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(9);
        for (job, n) in [("19", 19), ("17 --method backtrack", 17)] {
            let (folder, mut saved) = (Folder::new(), None);
            for round in 0..30 {
                let mut count = Running::start(
                    &mut folder.command(&format!("count {job} --checkpoint file -j {}", 1 + round % 3)),
                );
                std::thread::sleep(Duration::from_micros(random.random_range(0..40_000)));
                // An interrupt starts a save, which the kill then races.
                count.signal("INT");
                std::thread::sleep(Duration::from_micros(random.random_range(0..6_000)));
                count.child().kill().unwrap();
                assert_ne!(count.finish().code, Some(2));
                assert!(folder.finished("file") >= saved);
                saved = folder.finished("file");
            }
            assert_eq!(folder.run(&format!("count {job} --checkpoint file")).ok().trim(), known(n, "all"));
        }
    }

    #[test]
    fn a_save_that_fails_keeps_the_last_file_and_the_count() {
        let folder = Folder::new();
        let ran = run(shell("ulimit -f 2; $Q count 17 --checkpoint file").current_dir(&folder.0));
        assert!(ran.stderr.contains("warning: cannot write the checkpoint"), "{ran:?}");
        assert_eq!(ran.ok().trim(), known(17, "all"));
        let again = folder.run("count 17 --checkpoint file");
        assert!(again.stderr.contains("resuming"), "the last good file is whole, and unfinished: {again:?}");
        assert_eq!(again.ok().trim(), known(17, "all"));
    }

    /// Stops a count of n = 17 once it has had a chance to save in `folder`, and returns its notices.
    fn interrupted_autosave(folder: &Path) -> Vec<Notice> {
        let (cancel, notices) = (Cancel::new(), Arc::new(Mutex::new(Vec::new())));
        let (switch, heard) = (cancel.clone(), notices.clone());
        let count =
            Count::new(Puzzle::new(17).unwrap()).method(CountMethod::Backtrack).threads(1).cancel(cancel);
        let count = count.autosave(folder, Duration::ZERO).progress(move |_| switch.cancel());
        assert!(count.notices(move |notice| heard.lock().unwrap().push(notice)).run().is_err());
        std::mem::take(&mut notices.lock().unwrap())
    }

    #[test]
    fn an_autosave_resumes_and_goes_only_once_the_result_is_out() {
        let folder = Folder::new();
        let state = folder.0.path().join("queens");
        assert!(matches!(interrupted_autosave(&state)[..], [Notice::Saved(_), Notice::Holds { .. }]));

        let unwritten = run(shell("$Q count 17 >/dev/full").env("XDG_STATE_HOME", folder.0.path()));
        assert!(unwritten.code == Some(2) && unwritten.stderr.contains("resuming"), "{unwritten:?}");
        let again = folder.run("count 17");
        assert!(again.stderr.contains("already finished"), "{again:?}");
        assert_eq!((again.ok().trim(), names_in(&state).len()), (known(17, "all"), 0));
        assert_eq!(folder.run("count 17").stderr, "");
    }

    #[test]
    fn an_autosave_that_cannot_be_had_is_a_warning() {
        let folder = Folder::new();
        folder.write("file", "");
        assert!(matches!(
            interrupted_autosave(&folder.0.path().join("file/queens"))[..],
            [Notice::Unprotected(_)]
        ));

        let state = folder.0.path().join("queens");
        interrupted_autosave(&state);
        let holder = Count::new(Puzzle::new(17).unwrap()).autosave(&state, Duration::ZERO).run().unwrap();
        let second = folder.run("count 17");
        assert!(second.stderr.contains("another process is using it; counting without"), "{second:?}");
        assert_eq!(second.ok().trim(), known(17, "all"));
        assert!(holder.resumed);
    }
}
