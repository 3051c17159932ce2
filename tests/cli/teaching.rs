use std::process::Command;

use crate::sandbox::Sandbox;

#[test]
fn a_bad_schedule_replays_to_the_same_failure_in_both_views() {
    let sandbox = Sandbox::new();
    for detector in ["idle-poll", "one-wave"] {
        let found = sandbox.run(&format!("explore --detector {detector}"));
        let schedule =
            found.stdout.lines().find_map(|line| line.strip_prefix("schedule: ")).unwrap();
        assert!(
            !found.verdict()
                && sandbox
                    .run(&format!("explore --detector {detector} --schedule {schedule}"))
                    .stdout
                    == found.stdout
        );
        assert!(
            sandbox
                .run(&format!("demo --detector {detector} --schedule {schedule}"))
                .done()
                .contains("FALSE ANNOUNCEMENT")
        );
        assert!(
            sandbox
                .run(&format!("demo --detector {detector}"))
                .done()
                .contains("WRONG VERDICT: false")
        );
    }
}

#[test]
fn a_sound_detector_is_true_only_after_a_complete_search() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("explore --threads 2 --capacity 1").verdict());
    sandbox.run("explore --max-states 50").is_unknown_for("50 states");
    sandbox.run("explore --runs 3").is_unknown_for("3 seeded runs");
    let lesson = sandbox.run("demo").done();
    assert!(
        lesson.contains("One wave proves nothing")
            && lesson.contains("The verdict is true, which is right"),
        "{lesson}"
    );
    assert_eq!(sandbox.run("demo --compare --json").json()["safra"]["failed_runs"], 0);
}

#[test]
fn bad_input_is_named() {
    let sandbox = Sandbox::new();
    sandbox
        .run("demo --schedule w0,d1-2")
        .fails_with("step 2 of the schedule, `d1-2`, is impossible");
    sandbox.run("explore --schedule w0,x").fails_with("step 2 of the schedule, `x`");
    sandbox
        .pipe(sandbox.run("generate bes variables=31").done().as_bytes(), "demo -")
        .fails_with("at most 30");
    sandbox.run("solve data/lift.bes --detector one-wave").fails_with("unexpected argument");
}

#[test]
#[ignore = "needs chromium"]
fn the_page_steps_to_the_wrong_verdict_in_a_browser() {
    let sandbox = Sandbox::new();
    sandbox.run("demo --detector one-wave --html lesson.html").done();
    let after = |clicks: &str| {
        sandbox.write("driven.html", format!("{}<script>const press = (id) => document.getElementById(id).click(); {clicks}</script>", sandbox.read("lesson.html")));
        let mut browser = Command::new("chromium");
        browser.args([
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
        ]);
        if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
            browser.arg("--no-sandbox");
        }
        browser
            .arg(format!("--user-data-dir={}", sandbox.path("profile").display()))
            .args(["--virtual-time-budget=90000", "--dump-dom"]);
        let page =
            String::from_utf8(browser.arg(sandbox.path("driven.html")).output().unwrap().stdout)
                .unwrap();
        page.split("<script>").next().unwrap().to_owned()
    };
    assert!(after("press('step'); press('step'); press('back');").contains("step 1 of"));
    let paused = after("press('play');");
    assert!(paused.contains("FALSE ANNOUNCEMENT") && !paused.contains("wrong verdict"), "{paused}");
    assert!(after("for (let i = 0; i < 99; i++) press('step');").contains("WRONG VERDICT"));
}
