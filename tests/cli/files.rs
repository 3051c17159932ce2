use std::io::Write;

use niffler::compression::{Format, Level};

use crate::sandbox::Sandbox;

fn compressed(text: &[u8], format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    niffler::get_writer(Box::new(&mut bytes), format, Level::One).unwrap().write_all(text).unwrap();
    bytes
}

#[test]
fn reads_compressed_files_of_several_members_and_refuses_cut_ones() {
    let sandbox = Sandbox::new();
    for format in [Format::Gzip, Format::Zstd, Format::Lzma, Format::Bzip] {
        // The first member alone is a whole game, with another winner.
        let bytes =
            [compressed(b"0 0 0 0;\n", format), compressed(b"1 1 0 1;\nstart 1;\n", format)]
                .concat();
        sandbox.write("game", &bytes);
        assert!(
            !sandbox.run("solve game").verdict() && !sandbox.pipe(&bytes, "solve -").verdict(),
            "{format:?}"
        );
        sandbox.write("game", &bytes[..bytes.len() - 5]);
        sandbox.run("solve game").fails_with("error: game: ");
    }
}

#[test]
fn reads_a_file_as_windows_saves_it() {
    let sandbox = Sandbox::new();
    let text =
        format!("\u{feff}{}", sandbox.read("data/stuck-lift.txt").replace('\n', " \r\n\r\n"));
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        sandbox.write("my lift.TXT", bytes);
        assert!(!sandbox.run("solve 'my lift.TXT'").verdict());
    }
}

#[test]
fn a_mistake_deep_in_a_large_file_has_its_line() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("generate bes variables=50k").done();
    sandbox
        .pipe(text.replace("  X40000 = ", "  X40000 = X4000000000 and ").as_bytes(), "solve -")
        .fails_with("<stdin>:40002:12: X4000000000 of block B0 is not defined");
    sandbox.write("cut.bes", &text[..text.find("  X30000 =").unwrap()]);
    sandbox.run("solve cut.bes").fails_with("cut.bes:30001:");
    sandbox.run("solve missing.bes").fails_with("missing.bes: No such file");
}

#[test]
fn converts_and_counts() {
    let sandbox = Sandbox::new();
    sandbox.run("convert data/lift.bes lift.txt").done();
    assert!(sandbox.read("lift.txt").contains("nu X1 = X1_1 && X0 && X2;"));
    let game = sandbox.run("convert lift.txt --to pg").done();
    assert!(sandbox.pipe(game.as_bytes(), "solve -").verdict());
    let info = sandbox.run("info data/lift.bes --json").json();
    assert_eq!(
        ["variables", "edges", "blocks", "constants"].map(|name| info[name].as_u64().unwrap()),
        [6, 10, 2, 1]
    );
}

#[test]
fn an_output_is_checked_first_and_appears_whole_or_not_at_all() {
    let sandbox = Sandbox::new();
    let endless = "solve --random variables=4G,keys=scattered";
    sandbox
        .run(&format!("{endless} --diagnostic nowhere/proof.bes"))
        .fails_with("cannot write nowhere/proof.bes");
    sandbox
        .run(&format!("{endless} --diagnostic proof.doc"))
        .fails_with("must end in one of .bes, .txt, .pg, .dot, .sol");
    sandbox.run("convert data/lift.bes data/../data/lift.bes").fails_with("it is also an input");
    sandbox.write("old.bes", "old");
    sandbox.pipe(b"0 0 0 1;", "convert - old.bes").fails_with("vertex 1 is not defined");
    sandbox
        .run(&format!("{endless} --diagnostic old.bes --timeout 50ms"))
        .is_unknown_for("time limit");
    assert_eq!(
        (sandbox.files(), sandbox.read("old.bes")),
        (vec!["old.bes".to_owned()], "old".to_owned())
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    Sandbox::new().run("convert data/lift.bes /dev/full --to pg").fails_with("No space left");
}
