//! `--slurm` against stand-ins for Slurm's commands. `.ci/slurm` tries the real ones.

use crate::support::{Lab, REFEREE, Ran};

const MATCH: &str = "match @random b=@random --size 3 --games 4 --seed 1 --slurm 1";

/// Puts the stand-ins in `bin`. `task` is run for each shard, and may run `sh "$script"` and write to
/// `$output`, which is Slurm's file for it.
pub fn install(lab: &Lab, task: &str, answer: &str, squeue: &str) {
    let sbatch = format!(
        r#"echo "$@" >>submitted
        for word; do
            case $word in --array=*) shards=${{word#*=}};; --output=*) pattern=${{word#*=}};; esac
            script=$word
        done
        for shard in ${{shards//,/ }}; do
            export SLURM_ARRAY_TASK_ID=$shard
            output=$(sed "s/%%/\n/g; s/%a/$shard/g; s/\n/%/g" <<<"$pattern")
            {task}
        done
        printf '{answer}\n'"#
    );
    let scancel = r#"echo "$@" ${!SCANCEL_*} >>cancelled"#;
    for (name, script) in [("sbatch", sbatch.as_str()), ("squeue", squeue), ("scancel", scancel)] {
        lab.write(&format!("drafts/{name}"), format!("#!/bin/bash\n{script}\n"));
    }
    lab.shell("mkdir -p bin; install drafts/* bin").exits(0);
}

/// Runs a script that finds the stand-ins before any real Slurm.
fn submit(lab: &Lab, script: &str) -> Ran {
    lab.shell(&format!("PATH=$PWD/bin:$PATH; {script}"))
}

fn with_cluster(lab: &Lab, task: &str, arguments: &str) -> Ran {
    install(lab, task, "7", "");
    submit(lab, &format!("referee {arguments}"))
}

#[test]
fn a_failed_shard_is_submitted_again_and_the_result_is_the_local_one() {
    let (lab, run) = (Lab::new(), "match --size 4 --games 20 --seed 1 --json");
    let bots = "-- @random b=@random";
    let fails_once = r#"if ((shard != 2)) || [[ -e failed ]]; then sh "$script"; else touch failed; fi"#;
    let result = with_cluster(
        &lab,
        fails_once,
        &format!("{run} --slurm 3 --internal-file-delay 0 --sbatch=--time=5 {bots}"),
    )
    .exits(0)
    .json();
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

#[test]
fn a_job_is_followed_on_its_own_cluster_past_banners_and_filters() {
    let lab = Lab::new();
    // The task runs only once it has been seen in the queue, and never finishes if it is taken for gone.
    let squeue = r#"echo 'CLUSTER: far'
        [[ $* == *--clusters=far* && $* == *--jobs=7* && -z ${!SQUEUE_*} ]] || exit 0
        if [[ -e seen ]]; then SLURM_ARRAY_TASK_ID=1 sh games.jsonl.shards-*/*/task.sh; else touch seen; echo '7_[1]'; fi"#;
    install(&lab, ":", r"Welcome; 3 nodes are down\n7;far\nYou have 12 hours left", squeue);
    submit(&lab, &format!("SQUEUE_PARTITION=other referee {MATCH} --internal-file-delay 0"))
        .exits(0)
        .warns("as job 7 on cluster far.");
    assert_eq!((lab.read("submitted").lines().count(), lab.records("games.jsonl").len()), (1, 4));
}

#[test]
fn an_interrupted_run_cancels_its_own_job() {
    for (answer, cancelled) in [("7;far", "--clusters=far 7\n"), (r"Welcome\n7", "7\n")] {
        let lab = Lab::new();
        install(&lab, "kill -TERM $PPID", answer, "echo 7_1");
        submit(&lab, &format!("SCANCEL_STATE=PENDING referee {MATCH}")).exits(143);
        assert_eq!(lab.read("cancelled"), cancelled);
        lab.write("bin/scancel", "#!/bin/sh\necho no controller >&2; exit 1");
        submit(&lab, &format!("referee {MATCH}")).exits(143).warns("may still be running: scancel failed");
    }
}

#[test]
fn an_answer_without_a_job_id_stops_the_run() {
    let lab = Lab::new();
    install(&lab, ":", "Closed for maintenance", "");
    submit(&lab, &format!("referee {MATCH}")).exits(4).warns("no job id").warns("Closed for maintenance");
    assert_eq!(lab.read("submitted").lines().count(), 1);
}

#[test]
fn files_that_appear_after_the_job_has_ended_are_waited_for() {
    let hide = r#"sh "$script"; mkdir -p late; mv "${script%/*}"/1.FILES late"#;
    let show_later = "(sleep 3; mv late/* games.jsonl.shards-*/*/) >/dev/null 2>&1 &";
    let all_files = (hide.replace("FILES", "*"), show_later);
    let only_the_log = (format!("{}; {show_later}", hide.replace("FILES", "jsonl")), "");
    for (task, squeue) in [all_files, only_the_log] {
        let lab = Lab::new();
        install(&lab, &task, "7", squeue);
        submit(&lab, &format!("referee {MATCH}")).exits(0);
        assert_eq!((lab.read("submitted").lines().count(), lab.records("games.jsonl").len()), (1, 4));
    }
}

#[test]
fn slurms_reason_for_killing_a_shard_is_shown() {
    let lab = Lab::new();
    let killed = r#"echo 'slurmstepd: error: *** JOB 7 ON n1 CANCELLED DUE TO TIME LIMIT ***' >"$output""#;
    install(&lab, killed, "7;far", "echo 'CLUSTER: far'");
    let ran = submit(&lab, &format!("referee {MATCH} --log 100%a.jsonl"))
        .exits(4)
        .warns("Shard 1 left games unplayed")
        .warns("shard 1 failed 3 times");
    assert_eq!(ran.err.matches("DUE TO TIME LIMIT").count(), 3);
}

#[test]
fn a_swiss_and_a_knockout_are_submitted_round_by_round_and_end_as_local_ones() {
    for format in ["swiss", "knockout"] {
        let (lab, bots) = (Lab::new(), "a=@random b=@random @sister @grandpa c=@random");
        let run = format!("tournament {bots} --game domineering --size 3 --format {format} --seed 1 --json");
        let result = with_cluster(&lab, r#"sh "$script""#, &format!("{run} --slurm 2")).exits(0).json();
        let local = lab.run(&format!("{run} --no-log")).json();
        assert_eq!((&result["bracket"], &result["failed"]), (&local["bracket"], &local["failed"]));
        assert_eq!(result["groups"][0]["games"], lab.records("games.jsonl").len());
        assert!(result["failed"][0]["name"] == "@sister" && lab.read("submitted").lines().count() >= 3);
    }
}

#[test]
fn games_that_nodes_finished_for_a_dead_submitter_are_gathered_at_the_next_start() {
    let (lab, run) =
        (Lab::new(), "tournament a=@random b=@random --format swiss --rounds 3 --seed 1 --slurm 2");
    install(&lab, r#"((shard == 2)) || kill -KILL $PPID; sh "$script"; touch ended-$shard"#, "7", "");
    submit(
        &lab,
        &format!("referee {run} || true; timeout 150 sh -c 'until [ -e ended-2 ]; do sleep 0.1; done'"),
    )
    .exits(0);
    assert!(!lab.path("games.jsonl").exists());
    with_cluster(&lab, ":", run).exits(0);
    assert_eq!((lab.read("submitted").lines().count(), lab.records("games.jsonl").len()), (1, 6));
}

#[test]
fn a_node_with_another_version_of_a_bot_plays_nothing_and_blames_no_bot() {
    let lab = Lab::new();
    lab.write("bot.sh", format!("exec '{REFEREE}' bot random\n"));
    with_cluster(&lab, r#"echo >>bot.sh; sh "$script""#, "tournament bot.sh @random --size 3 --slurm 1")
        .exits(4)
        .warns("a node has another version of bot");
    assert!(!lab.path("games.jsonl").exists());
}

#[test]
fn a_job_whose_games_are_no_longer_needed_is_cancelled() {
    let lab = Lab::new();
    install(&lab, r#"((shard == 2)) || sh "$script""#, "7", "echo 7_2");
    let run = "referee match false @random --size 3 --games 4 --seed 1 --slurm 2 --max-forfeits 0";
    submit(&lab, run).exits(1).warns("--max-forfeits");
    assert_eq!(lab.read("cancelled"), "7\n");
}
