//! A scratch folder with a copy of `data/`, and `dsolve` run in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => _ = fs::copy(entry.path(), to.join(entry.file_name())).unwrap(),
        }
    }
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        copy_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("data"), &sandbox.path("data"));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of all that has been put beside `data/`.
    pub fn files(&self) -> Vec<String> {
        let names = fs::read_dir(self.path("."))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.filter(|name| name != "data").collect()
    }

    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dsolve"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    pub fn pipe(&self, stdin: &[u8], arguments: &str) -> Run {
        Run::with_stdin(self.command(arguments), stdin)
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Run { status: output.status.code(), stdout, stderr }
    }
}

impl Run {
    pub fn with_stdin(mut command: Command, stdin: &[u8]) -> Run {
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin).unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// The first line and the exit status must agree.
    #[track_caller]
    pub fn verdict(&self) -> bool {
        match (self.stdout.lines().next(), self.status) {
            (Some("true"), Some(0)) => true,
            (Some("false"), Some(1)) => false,
            _ => panic!("no verdict: {self:?}"),
        }
    }

    /// The output of a command that makes or counts something.
    #[track_caller]
    pub fn done(self) -> String {
        assert_eq!(self.status, Some(0), "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub fn fails_with(&self, message: &str) {
        assert!(
            self.status == Some(2) && self.stdout.is_empty() && self.stderr.contains(message),
            "not {message:?}: {self:?}"
        );
    }

    #[track_caller]
    pub fn is_unknown_for(&self, reason: &str) {
        assert!(
            self.status == Some(3) && self.stdout == "unknown\n" && self.stderr.contains(reason),
            "not {reason:?}: {self:?}"
        );
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
