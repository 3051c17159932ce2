use serde_json::json;

use crate::sandbox::Sandbox;

const BENCH: &str = "bench --repeats 2 --costs exp=5";

#[test]
fn keeps_measured_and_simulated_figures_apart() {
    let sandbox = Sandbox::new();
    sandbox.run("generate bes variables=20k -o '<b>=x.bes'").done();
    let report = sandbox
        .run(&format!(
            "{BENCH} --sweep 1,1000 --json --csv out.csv --report out.html solve '<b>=x.bes'"
        ))
        .json();
    let rows = &report["workloads"][0]["rows"];
    assert_eq!(
        (&rows[0]["simulated"]["speedup"], &rows[1]["exceeds_cores"]),
        (&json!(1.0), &json!(true))
    );
    assert!(
        rows[0]["measured"]["speedup"].as_f64() <= Some(1.0)
            && rows[1]["measured"]["edges"] == rows[0]["simulated"]["edges"]
    );
    let (table, page) = (sandbox.read("out.csv"), sandbox.read("out.html"));
    assert!(
        table.contains("measured_speedup")
            && table.contains("simulated_speedup")
            && table.lines().count() == 3,
        "{table}"
    );
    assert!(
        page.matches("<svg").count() == 2
            && page.contains("&lt;b&gt;=x.bes")
            && !page.contains("<b>")
    );
}

#[test]
fn sweeps_sizes_over_any_transport() {
    let text = Sandbox::new().run(&format!("{BENCH} --sizes 1k,3k --threads 2 --transport tcp --measured-only solve --random variables={{}}")).done();
    assert!(
        text.contains(" 3,000 ") && text.contains("over tcp") && !text.contains("imulated"),
        "{text}"
    );
}

#[test]
fn refuses_a_workload_that_it_cannot_measure() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{BENCH} info data/lift.bes")).fails_with("does not run the solver");
    sandbox.run(&format!("{BENCH} solve missing.bes")).fails_with("missing.bes: No such file");
    sandbox
        .run(&format!("{BENCH} solve data/lift.bes --threads 2"))
        .fails_with("go before the workload");
}
