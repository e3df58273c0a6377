//! `--method slide`, and how it lives beside the checkerboard method.

use crate::common::{known, queens, run};

#[test]
fn slides_take_only_empty_boards() {
    run(&mut queens("count 8 --method slide --queen 0,0")).refused("only empty boards");
    run(&mut queens("count 8 --method slide --split-rows 2")).refused("only backtracking");
}

#[test]
fn auto_takes_slides_for_large_empty_boards_unless_a_checkpoint_has_another_method() {
    let folder = tempfile::tempdir().unwrap();
    let command = |arguments: &str| run(queens(arguments).current_dir(&folder));
    let shard = |job: &str, file: &str| {
        command(&format!("count {job} --shard 0/5000 --checkpoint {file} --json")).ok()
    };
    for (job, file, method) in [
        ("20", "new", "slide"),
        ("19", "smaller", "checkerboard"),
        ("20 --block 0,0", "puzzle", "checkerboard"),
        ("20 --method checkerboard", "old", "checkerboard"),
        ("20", "old", "checkerboard"),
    ] {
        let line = shard(job, file);
        assert!(line.contains(&format!(r#""method":"{method}""#)), "{job}: {line}");
    }
    command("merge old new").refused("--method checkerboard");
}

#[test]
fn shards_of_slides_merge_and_pass_an_audit() {
    let folder = tempfile::tempdir().unwrap();
    let command = |arguments: &str| run(queens(arguments).current_dir(&folder)).ok();
    for shard in 0..3 {
        command(&format!("count 16 --method slide --shard {shard}/3 --checkpoint {shard}"));
    }
    assert_eq!(command("merge 0 1 2").trim(), known(16, "all"));
    command("audit 0 1 2 --pieces 20");
}
