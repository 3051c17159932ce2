//! The README and `docs/` say what the command does.

use std::path::Path;

use crate::sandbox::Sandbox;

/// A line `...` stands for any lines.
fn matches(expected: &[&str], found: &[&str]) -> bool {
    match expected {
        [] => found.is_empty(),
        ["...", rest @ ..] => (0..=found.len()).any(|skipped| matches(rest, &found[skipped..])),
        [first, rest @ ..] => found.first() == Some(first) && matches(rest, &found[1..]),
    }
}

#[test]
fn every_console_example_prints_what_it_shows() {
    let (root, mut commands) = (Path::new(env!("CARGO_MANIFEST_DIR")), 0);
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for page in pages
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain([root.join("README.md")])
    {
        let (sandbox, text) = (Sandbox::new(), std::fs::read_to_string(&page).unwrap());
        let blocks =
            text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let lines: Vec<&str> = example.lines().collect();
            let found = match lines[0].split_once(' ').unwrap() {
                ("cat", file) => sandbox.read(file),
                ("dsolve", arguments) => {
                    Some(sandbox.run(arguments)).map(|run| run.stderr + &run.stdout).unwrap()
                }
                _ => panic!("{}: cannot run {}", page.display(), lines[0]),
            };
            assert!(
                matches(&lines[1..], &Vec::from_iter(found.lines())),
                "{}: $ {example}\nprinted\n{found}",
                page.display()
            );
            commands += 1;
        }
    }
    assert!(commands > 20);
}

#[test]
fn every_command_has_an_example_and_is_in_the_man_page_and_the_completions() {
    let sandbox = Sandbox::new();
    let (page, script) = (sandbox.run("man").done(), sandbox.run("completions bash").done());
    let mut pending = vec![(String::new(), String::new())];
    while let Some((command, summary)) = pending.pop() {
        let help = sandbox.run(&format!("{command} --help")).done();
        assert!(
            help.contains("Example") && help.contains(&format!("  dsolve{command} ")),
            "{command}"
        );
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        assert!(help.starts_with(&summary), "{command}: {help}");
        for (name, summary) in listed
            .filter_map(|line| line[2..].split_once(' '))
            .filter(|(name, _)| !["", "help"].contains(name))
        {
            let (inner, _) =
                pending.push_mut((format!("{command} {name}"), summary.trim().to_owned()));
            assert!(
                page.contains(&format!(".SH \"DSOLVE{}\"", inner.to_uppercase()))
                    && script.contains(name),
                "{inner}"
            );
        }
    }
}
