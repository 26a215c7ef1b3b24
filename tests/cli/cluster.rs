//! `--slurm` against stand-ins for Slurm's commands. `.ci/slurm` tries the real ones.

use crate::support::{Lab, Ran};

/// `task` is run for each shard, and may run `sh "$script"`.
fn with_cluster(lab: &Lab, task: &str, arguments: &str) -> Ran {
    let sbatch = format!(
        r#"echo "$@" >>submitted
        for word; do case $word in --array=*) shards=${{word#*=}};; esac; script=$word; done
        for shard in ${{shards//,/ }}; do export SLURM_ARRAY_TASK_ID=$shard; {task}; done
        echo '7;cluster'"#
    );
    for (name, script) in [("sbatch", sbatch.as_str()), ("squeue", ""), ("scancel", "")] {
        lab.write(&format!("drafts/{name}"), format!("#!/bin/bash\n{script}\n"));
    }
    lab.shell(&format!("mkdir -p bin; install drafts/* bin; PATH=$PWD/bin:$PATH referee {arguments}"))
}

#[test]
fn a_failed_shard_is_submitted_again_and_the_result_is_the_local_one() {
    let (lab, run) = (Lab::new(), "match --size 4 --games 20 --seed 1 --json");
    let bots = "-- @random b=@random";
    let fails_once = r#"if ((shard != 2)) || [[ -e failed ]]; then sh "$script"; else touch failed; fi"#;
    let result =
        with_cluster(&lab, fails_once, &format!("{run} --slurm 3 --sbatch=--time=5 {bots}")).exits(0).json();
    assert_eq!(result, lab.run(&format!("{run} --no-log {bots}")).json());
    assert_eq!(lab.records("games.jsonl").len(), 20);
    let submitted = lab.read("submitted");
    assert!(submitted.contains("--time=5 --array=1,2,3 ") && submitted.contains("--array=2 "), "{submitted}");
    lab.shell("ls -d games.jsonl.*").exits(2);
}

#[test]
fn a_bot_that_declines_is_reported_from_the_cluster() {
    let (lab, flags) = (Lab::new(), "--game domineering --size 3 --slurm 2 --json");
    let result =
        with_cluster(&lab, r#"sh "$script""#, &format!("tournament @random @grandpa @sister {flags}"))
            .exits(0)
            .json();
    assert_eq!(
        (result["failed"][0]["name"].as_str(), result["groups"][0]["games"].as_u64()),
        (Some("@sister"), Some(2))
    );
    with_cluster(&lab, r#"sh "$script""#, &format!("match @random @sister {flags}"))
        .refuses("@sister: it declines");
    with_cluster(&lab, ":", "match @random @sister --slurm 2 --sprt 0,5").refuses("needs --games");
}
