//! Planning, watching, finishing and verifying a count that is spread over many files.

use queens::Simd;

use super::*;

const JOB: &str = "16 --method checkerboard";

impl Folder {
    fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).ok().parse().unwrap()
    }

    fn content(&self, name: &str) -> Value {
        self.read(name).parse::<Value>().unwrap()["content"].take()
    }

    fn finished_pieces(&self, name: &str) -> Vec<String> {
        self.content(name)["finished"].as_object().unwrap().keys().cloned().collect()
    }

    /// Adds 8 to the value of a checkpoint's last piece, and returns that piece.
    fn spoil(&self, name: &str) -> String {
        let piece = self.finished_pieces(name).pop().unwrap();
        self.forge(name, |finished| {
            finished[&piece] =
                (finished[&piece].as_str().unwrap().parse::<u128>().unwrap() + 8).to_string().into();
        });
        piece
    }
}

#[cfg(unix)]
#[test]
fn the_manuals_campaign_runs_on_a_small_board() {
    let blocks = include_str!("../../docs/long-counts.md").split("```sh\n").skip(1);
    let commands =
        blocks.map(|block| block.split("```").next().unwrap()).filter(|block| !block.contains("slurm"));
    let script = commands.collect::<String>().replace("count 28", "count 16").replace("queens ", "\"$Q\" ");
    let folder = Folder::new();
    let printed = run(common::shell(&format!("set -e\n{script}")).current_dir(&folder.0)).ok();
    for expected in ["about ", "missing shards: 3/4", &format!("\n{}\n", known(16, "all")), "ok: 20 of 20"] {
        assert!(printed.contains(expected), "{expected} is not in {printed}");
    }
}

#[test]
fn a_checkpoint_says_what_ran_and_names_no_host_or_user() {
    let folder = Folder::new();
    run(folder
        .command("count 14 -j 2 --checkpoint file")
        .envs([("USER", "someone"), ("HOSTNAME", "somewhere")]))
    .ok();
    folder.forge("file", |finished| finished.clear());
    folder.run("count 14 --simd portable --checkpoint file").ok();
    let finished = folder.read("file");
    folder.run("count 14 --checkpoint file").ok();
    assert!(folder.read("file") == finished && !finished.contains("some"));

    let content = folder.content("file");
    let [first, second] = &content["runs"].as_array().unwrap()[..] else { panic!("{content}") };
    let (version, simd) = (env!("CARGO_PKG_VERSION"), "portable");
    assert!(first["threads"] == 2 && second["simd"] == simd && second["version"] == version, "{content}");
    let date = |key: &str| humantime::parse_rfc3339(first[key].as_str().unwrap()).unwrap();
    assert!(date("started") <= date("ended") && first["core_seconds"].as_f64() > Some(0.0), "{content}");
    assert_eq!(content["cut"]["digest"].as_str().unwrap().len(), 64);
}

#[test]
fn a_file_with_another_cut_is_refused() {
    let folder = Folder::new();
    folder.shards(JOB, 2);
    folder.forge_content("1of2", |content| content["cut"]["digest"] = "0".repeat(64).into());
    folder.run("merge 0of2 1of2").refused("cut into other pieces");
    for command in
        ["count 16 --shard 1/2 --checkpoint 1of2", "count 16 --skip-done 1of2", "status 1of2", "audit 1of2"]
    {
        folder.run(command).refused("checkpoint 1of2: its pieces are not those of its job");
    }
    folder.forge_content("0of2", |content| content["cut"]["rule"]["version"] = 99.into());
    folder.run("count 16 --shard 0/2 --checkpoint 0of2").refused("upgrade queens");
}

#[test]
fn status_adds_up_the_files_of_each_job() {
    let folder = Folder::new();
    folder.shards(JOB, 4);
    folder.forge("1of4", |finished| drop(finished.shift_remove(&folder.finished_pieces("1of4")[0])));
    let (half, seconds) = (folder.json("status 0of4 1of4 0of4"), |name| {
        folder.content(name)["runs"][0]["core_seconds"].as_f64()
    });
    let fields =
        ["n", "method", "running", "unfinished_shards", "missing_shards"].map(|name| half[name].clone());
    assert_eq!(json!(fields), json!([16, "checkerboard", false, ["1/4"], ["2/4", "3/4"]]));
    assert!(
        (0.35..0.65).contains(&half["done"].as_f64().unwrap())
            && half["core_seconds_left"].as_f64() > Some(0.0)
    );
    let spent = seconds("0of4").unwrap() + seconds("1of4").unwrap();
    assert!((half["core_seconds"].as_f64().unwrap() - spent).abs() < 1e-9, "a run counts once: {half}");

    folder.run("count 9 --checkpoint other").ok();
    let both = folder.run("status 0of4 other 1of4").ok();
    assert!(
        both.contains("stopped shards: 1/4\n  missing shards: 2/4 to 3/4\nn = 9, backtrack: 100% done"),
        "{both}"
    );
    assert_eq!(folder.run("status").ok(), "");
}

#[test]
fn the_rest_of_a_lost_shard_can_be_shared_at_any_k() {
    let folder = Folder::new();
    // `auto` would not choose this method, so the new shards must adopt it.
    folder.shards("16 --method backtrack", 4);
    folder.forge("3of4", |finished| finished.retain(|piece, _| piece.ends_with('0')));
    let (old, mut new) = ("0of4 1of4 2of4 3of4", String::new());
    for index in 0..3 {
        let shard = format!("count 16 --shard {index}/3 --checkpoint new{index} --skip-done {old}");
        assert_eq!(folder.json(&shard)["method"], "backtrack");
        assert!(folder.run(&format!("{shard} new{index}")).stderr.contains("already finished"));
        new += &format!(" new{index}");
    }
    let merged = folder.json(&format!("merge {old}{new}"));
    assert_eq!((&merged["count"], &merged["repeated_pieces"]), (&json!(known(16, "all")), &json!(0)));
    assert_eq!(folder.run(&format!("count 16 --skip-done {old}")).ok().trim(), known(16, "all"));

    for other in ["15", "16 --unique", "16 --method checkerboard", "16 --block 0,0"] {
        folder.run(&format!("count {other} --skip-done {old}")).refused("0of4: it belongs to another job");
    }
    folder.run("count 15..16 --skip-done 0of4").refused("not for a range");
}

#[test]
fn merge_asks_for_no_shard_that_is_not_needed() {
    let folder = Folder::new();
    let eighths = folder.shards(JOB, 8);
    folder.shards(JOB, 4);
    let lost = folder.finished_pieces("3of4");
    let overlaps = |name: &&str| folder.finished_pieces(name).iter().any(|piece| lost.contains(piece));
    let (needed, spare): (Vec<_>, Vec<_>) = eighths.split_whitespace().partition(overlaps);
    let merge = |files: &[&str]| folder.run(&format!("merge 0of4 1of4 2of4 {}", files.join(" ")));
    assert_eq!(merge(&needed).ok().trim(), known(16, "all"));
    merge(&needed[1..]).refused(&format!("missing shards: {}; finish", needed[0].replace("of", "/")));
    merge(&spare).refused("missing shards: 3/4; finish");
}

#[test]
fn a_merged_file_is_a_checkpoint_of_the_whole_job() {
    let folder = Folder::new();
    let shards = folder.shards("13 --unique --method checkerboard", 3);
    let partly = folder.run("merge 0of3 2of3 -o whole");
    assert!(partly.stderr.contains("missing shards: 1/3") && partly.ok().is_empty());
    assert_eq!(folder.json("status whole")["done"], folder.json("status 0of3 2of3")["done"]);
    folder.run("audit whole").ok();

    folder.write("notes", "my notes\n");
    for (output, cause) in
        [("whole", "holds work that these files lack"), ("0of3", "shard 0/3"), ("notes", "not a queens")]
    {
        let before = folder.read(output);
        folder.run(&format!("merge 0of3 -o {output}")).refused(cause);
        assert_eq!(folder.read(output), before);
    }
    folder.write("copy", folder.read("whole"));
    assert_eq!(folder.run("count 13 --unique --checkpoint copy").ok().trim(), known(13, "unique"));

    let merged = folder.json(&format!("merge {shards} whole -o whole"));
    assert_eq!((&merged["count"], &merged["repeated_pieces"]), (&json!(known(13, "unique")), &json!(0)));
    assert_eq!(folder.content("whole")["runs"].as_array().unwrap().len(), 3);
    let compared = folder.json("merge 1of3 copy")["repeated_pieces"].clone();
    assert_eq!(compared, folder.finished_pieces("1of3").len(), "those were counted twice");
}

#[test]
fn an_audit_finds_a_changed_value_whose_checksum_was_mended() {
    for job in [
        "15 --method backtrack",
        "16 --method checkerboard",
        "13 --unique",
        "15 --queen 2,5 --method checkerboard",
        "1",
    ] {
        let folder = Folder::new();
        let shards = folder.shards(job, 2);
        let report = folder.run(&format!("audit {shards} --pieces 100000")).ok();
        let fastest = Simd::available().next().unwrap();
        assert!(fastest == Simd::Portable || !report.contains(&fastest.to_string()), "{report}");

        let bad = if folder.finished_pieces("1of2").is_empty() { "0of2" } else { "1of2" };
        folder.write("good", folder.read(bad));
        let piece = folder.spoil(bad);
        let ran = folder.run(&format!("audit {shards} --piece {piece}"));
        assert!(
            ran.code == Some(1) && ran.stdout.starts_with(&format!("piece {piece} in {bad} is ")),
            "{ran:?}"
        );

        // Where two files differ, an audit always says which is right.
        let ran = folder.run(&format!("audit good {shards} --pieces 1 --json"));
        let lines = ran.stdout.lines().map(|line| line.parse::<Value>().unwrap());
        let wrong: Vec<_> = lines.filter(|line| line["recorded"] != line["recounted"]).collect();
        assert!(ran.code == Some(1) && wrong.len() == 1 && wrong[0]["file"] == bad, "{ran:?}");
    }
}

#[test]
fn an_audit_picks_by_its_seed_and_refuses_what_it_cannot_do() {
    let folder = Folder::new();
    folder.shards("15 --method backtrack", 2);
    let picked = |seed: u32| folder.run(&format!("audit 0of2 --json --seed {seed}")).ok();
    assert!(picked(1) == picked(1) && picked(1) != picked(2) && picked(1).lines().count() == 3);
    folder.run(&format!("audit 0of2 --piece {}", folder.finished_pieces("1of2")[0])).refused("not finished");
    folder.run("audit 0of2 --device gpu").refused("checkerboard only");
    folder.forge("0of2", |finished| finished.clear());
    folder.run("audit 0of2").refused("no finished piece");
}

#[test]
fn an_estimate_projects_onto_a_machine_that_is_not_here() {
    let folder = Folder::new();
    let [two, many] = [2, 4096].map(|threads| folder.json(&format!("count 18 --estimate -j {threads}")));
    let number = |line: &Value, key: &str| line[key].as_f64().unwrap();
    assert!(number(&many, "sampled_threads") <= queens::default_threads() as f64 && many["threads"] == 4096);
    // serde_json may read a float's last bit wrongly, and the standard library does not.
    let text = folder.run("count 18 --estimate -j 4096 --json").ok();
    let exact = |key: &str| -> f64 {
        let (_, rest) = text.split_once(&format!("\"{key}\":")).unwrap();
        rest.split([',', '}']).next().unwrap().parse().unwrap()
    };
    assert_eq!(exact("estimated_seconds"), exact("core_seconds") / 4096.0);
    assert!(number(&many, "memory_bytes") > 100.0 * number(&two, "memory_bytes"), "{two} {many}");
    let line = folder.run("count 18 --estimate -j 192").ok();
    assert!(line.contains("core-hours") && line.contains("projection"), "{line}");
}
