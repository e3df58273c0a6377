//! Whatever stops a count, and whatever state its surroundings are in, its work is kept.

use std::io::{BufRead, BufReader, PipeReader};
use std::process::{Child, Command, Stdio};

use common::{Running, shell, wait_until};
use queens::{Cancel, Count, Error, Puzzle};

use super::*;

impl Folder {
    /// A field of a checkpoint's content, or null until there is a file.
    fn saved(&self, field: &str) -> Value {
        let text = fs::read_to_string(self.0.path().join("file"));
        text.map_or(Value::Null, |text| text.parse::<Value>().unwrap()["content"][field].take())
    }

    fn has_saved(&self, field: &str) -> bool {
        self.saved(field).as_object().is_some_and(|pieces| !pieces.is_empty())
    }
}

/// A pipe that is full and that nobody reads, for as long as its first part is kept.
fn stalled_pipe() -> (PipeReader, Stdio) {
    let (reader, writer) = std::io::pipe().unwrap();
    // `dd` stops when a write would have to wait. It opens the pipe anew, so ours stays blocking.
    let mut fill = shell("dd if=/dev/zero of=/dev/stdout oflag=nonblock bs=1 2>/dev/null");
    assert!(!fill.stdout(writer.try_clone().unwrap()).status().unwrap().success());
    (reader, writer.into())
}

/// A command that is killed if its test ends first.
struct Spawned(Child);

impl Spawned {
    fn signal(&self, name: &str) {
        run(&mut shell(&format!("kill -s {name} {}", self.0.id()))).ok();
    }

    /// Does `meanwhile` until it has ended.
    fn exit_code(&mut self, meanwhile: impl Fn(&Self)) -> Option<i32> {
        wait_until(|| {
            meanwhile(self);
            self.0.try_wait().unwrap().is_some()
        });
        self.0.wait().unwrap().code()
    }
}

impl Drop for Spawned {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn work_inside_a_piece_is_saved_and_the_message_says_how_much() {
    for job in ["28 --method backtrack", "23 --block 0,0 --method checkerboard"] {
        let folder = Folder::new();
        let mut count = Running::start(&mut folder.command(&format!("count {job} -j 1 --checkpoint file")));
        wait_until(|| folder.has_saved("begun"));
        count.signal("TERM");
        let stopped = count.finish().stderr;
        let share = stopped.split_once("it holds ").and_then(|(_, rest)| rest.split_once("% of the work"));
        assert!(share.unwrap().0.parse::<f64>().unwrap() > 0.0, "{stopped}");
    }
}

#[test]
fn a_count_that_is_stopped_inside_its_pieces_again_and_again_comes_out_right() {
    let folder = Folder::new();
    let count = Count::new(Puzzle::new(16).unwrap())
        .split_rows(5)
        .threads(3)
        .checkpoint(folder.0.path().join("file"));
    let counted = loop {
        let (cancel, before) = (Cancel::new(), std::sync::OnceLock::new());
        let count = count.clone().cancel(cancel.clone());
        let stop = move |progress: queens::Progress| {
            if progress.done > before.get_or_init(|| progress.done) + 0.05 {
                cancel.cancel();
            }
        };
        match count.progress(stop).run() {
            Err(Error::Cancelled) => {}
            outcome => break outcome.unwrap(),
        }
    };
    assert_eq!(counted.total().unwrap().to_string(), known(16, "all"));
}

/// These pin the cuts' digests, and what a step is.
#[test]
fn files_of_format_2_resume_inside_their_pieces() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/checkpoints");
    for (name, job) in
        [("checkerboard-23-begun.json", "23 --shard 7/5000"), ("backtrack-19-begun.json", "19 --shard 9/200")]
    {
        let folder = Folder::new();
        folder.write("file", fs::read(samples.join(name)).unwrap());
        assert!(folder.has_saved("begun"));
        let [resumed, afresh] = ["", "--fresh"].map(|option| {
            folder
                .run(&format!("count {job} --checkpoint file --json {option}"))
                .ok()
                .parse::<Value>()
                .unwrap()
        });
        assert!(
            resumed["resumed"] == true && resumed["partial_count"] == afresh["partial_count"],
            "{resumed} {afresh}"
        );
    }
}

#[test]
fn a_stalled_stderr_holds_up_no_save_no_signal_and_no_result() {
    let (folder, (_unread, stderr)) = (Folder::new(), stalled_pipe());
    // Resuming has something to say at once.
    folder.run("count 12 --checkpoint done").ok();
    let mut again = folder.command("count 12 --checkpoint done -v");
    let mut again = Spawned(again.stdout(Stdio::piped()).stderr(stderr).spawn().unwrap());
    assert_eq!(again.exit_code(|_| ()), Some(0));
    assert_eq!(std::io::read_to_string(again.0.stdout.take().unwrap()).unwrap(), "14200\n");

    let mut command = folder.command("count 28 --method backtrack -j 1 --checkpoint file");
    for runs in 1..=2 {
        let (_unread, stderr) = stalled_pipe();
        let mut count = Spawned(command.stderr(stderr).spawn().unwrap());
        wait_until(|| folder.saved("runs")[runs - 1].is_object());
        if runs == 2 {
            let resumed = folder.saved("begun");
            wait_until(|| folder.saved("begun") != resumed);
        }
        count.signal("TERM");
        assert_eq!(count.exit_code(|_| ()), Some(143));
    }
}

#[test]
fn a_second_ctrl_c_ends_a_command_that_cannot_tidy_up() {
    let (folder, (_unread, stdout)) = (Folder::new(), stalled_pipe());
    let mut scale = Spawned(folder.command("scale 8 --json --csv rows").stdout(stdout).spawn().unwrap());
    // Each row goes to the file just before it goes to stdout.
    wait_until(|| {
        fs::read_to_string(folder.0.path().join("rows")).is_ok_and(|rows| rows.lines().count() > 1)
    });
    assert_eq!(scale.exit_code(|scale| scale.signal("INT")), Some(130));
}

#[test]
fn a_count_that_was_guessed_small_gets_its_threads_and_saves() {
    // A sample of this tree dies out in the first ten rows, and misses the huge subtree below them.
    let tight = "\
        #####.############...#.########.\n#####.##.#########..##.########.\n#####.############..##.######.#.\n\
        #####.###.########..##.########.\n###.#.############..##.########.\n#####.##########################\n\
        ###################.############\n######################.#########\n###############################.\n\
        ##################.#############\n";
    let folder = Folder::new();
    folder.write("board", format!("{tight}{}", format!("{}\n", ".".repeat(32)).repeat(22)));
    let mut command = folder.command("count --board board --method backtrack --checkpoint file");
    let _count = Running::start(command.env("RAYON_NUM_THREADS", "3"));
    wait_until(|| folder.saved("runs").is_array());
    let first = [folder.saved("finished"), folder.saved("begun")];
    wait_until(|| [folder.saved("finished"), folder.saved("begun")] != first);
    assert_eq!(folder.saved("runs")[0]["threads"], 3);
}

#[test]
fn a_range_keeps_its_finished_sizes_until_it_ends() {
    let folder = Folder::new();
    let mut count = Running::start(&mut folder.command("count 19..28 --method checkerboard -j 1"));
    let first = BufReader::new(count.child().stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    count.signal("TERM");
    assert_eq!((first.clone(), count.finish().code), (format!("19 {}", known(19, "all")), Some(143)));

    let listed = folder.run("status").ok();
    assert!(
        listed.contains("100% done") && listed.contains("to resume: queens count 19 --method checkerboard\n")
    );
    let again = folder.run("count 18..19");
    assert!(again.stderr.contains("already finished") && again.ok().ends_with(&format!("{first}\n")));
    assert!(!folder.run("status").ok().contains("n = 19"));
}

#[test]
fn an_autosave_of_the_first_release_is_found_and_resumed() {
    let (folder, samples) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/checkpoints"));
    let (state, name) = (folder.0.path().join("queens"), "count-18-checkerboard-12d5d4f64b6220f2.json");
    fs::create_dir(&state).unwrap();
    fs::copy(samples.join(name), state.join(name)).unwrap();
    let command = folder.run("status --json").ok().parse::<Value>().unwrap()["command"].take();
    assert_eq!(command, "queens count 18 --method checkerboard --unique");
    let ran = folder.run("count 18 --unique");
    assert!(ran.stderr.contains("resuming") && names_in(&state).is_empty(), "{ran:?}");
    assert_eq!(ran.ok().trim(), known(18, "unique"));
}

#[test]
fn status_sees_a_running_shard_and_never_keeps_one_from_starting() {
    let folder = Folder::new();
    let running = || folder.run("status file --json").ok().parse::<Value>().unwrap()["running_shards"].take();
    let mut command = folder.command("count 28 --method backtrack -j 1 --shard 1/3 --checkpoint file");
    let mut count = Running::start(&mut command);
    wait_until(|| folder.saved("runs").is_array());
    assert_eq!(running(), json!(["1/3"]));
    count.signal("KILL");
    count.finish();
    assert_eq!(running(), json!([]));

    // This is the lock that `status` takes for a moment.
    let looker = fs::File::open(folder.0.path().join(".file.lock")).unwrap();
    looker.lock_shared().unwrap();
    let _count = Running::start(&mut command);
    std::thread::sleep(std::time::Duration::from_millis(300));
    looker.unlock().unwrap();
    wait_until(|| folder.saved("runs")[1].is_object());
}

#[test]
fn a_count_takes_the_threads_that_fit_in_memory_or_names_them() {
    let folder = Folder::new();
    let capped = |options| {
        let mut command = shell(&format!("ulimit -v 1500000; exec $Q count 24 --checkpoint file {options}"));
        command.current_dir(&folder.0).envs([("RAYON_NUM_THREADS", "64"), ("MALLOC_ARENA_MAX", "1")]);
        command
    };
    run(&mut capped("-j 64")).refused("the most that fit is ");
    assert!(names_in(&folder.0).is_empty());
    let mut count = Running::start(&mut capped(""));
    let said = BufReader::new(count.child().stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    wait_until(|| folder.saved("runs").is_array());
    assert!(
        said.starts_with(&format!("using {} of 64 threads", folder.saved("runs")[0]["threads"])),
        "{said}"
    );
}

#[test]
fn the_slurm_script_passes_on_a_signal_that_only_its_shell_gets() {
    for (options, threads) in [("", 3), ("-j 1", 1)] {
        let (folder, mut script) = (Folder::new(), Command::new("bash"));
        script.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/slurm/shard.sbatch"));
        script.args([Path::new(env!("CARGO_BIN_EXE_queens")), folder.0.path()]);
        script
            .args(format!("4 28 --method backtrack {options}").split_whitespace())
            .env_remove("RAYON_NUM_THREADS");
        script.envs([("SLURM_ARRAY_TASK_ID", "2"), ("SLURMD_NODENAME", "node"), ("SLURM_CPUS_ON_NODE", "3")]);
        let mut shard = Running::start(&mut script);
        wait_until(|| folder.0.path().join("part-2.json").exists());
        shard.signal("TERM");
        let ran = shard.finish();
        assert!(ran.code == Some(143) && ran.stderr.contains("progress is saved"), "{ran:?}");
        assert_eq!(
            folder.read("part-2.json").parse::<Value>().unwrap()["content"]["runs"][0]["threads"],
            threads
        );
    }
}
