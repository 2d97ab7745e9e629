//! Runs a command in a real pseudo-terminal of 80×24, and reads its screen as a user would see it.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

pub const COLUMNS: u16 = 80;
pub const ROWS: u16 = 24;
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const DOWN: &str = "\x1b[B";
pub const CTRL_C: &str = "\x03";
/// Only a test that is about to fail waits so long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Pty {
    child: Child,
    keyboard: File,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
}

/// The controlling side and the program's side.
fn open() -> (File, OwnedFd) {
    let mut size = libc::winsize {
        ws_row: ROWS,
        ws_col: COLUMNS,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: each pointer is valid or null, and on success both descriptors are new and ours.
    let (ours, theirs) = unsafe {
        let (name, modes) = (std::ptr::null_mut(), std::ptr::null_mut());
        assert_eq!(
            libc::openpty(&mut ours, &mut theirs, name, modes, &raw mut size),
            0
        );
        (File::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs))
    };
    // Unlike the originals, copies are not inherited by other tests' programs.
    (ours.try_clone().unwrap(), theirs.try_clone().unwrap())
}

impl Pty {
    pub fn start(mut command: Command) -> Pty {
        let (keyboard, terminal) = open();
        let stream = || terminal.try_clone().unwrap();
        command
            .env("TERM", "xterm-256color")
            .stdin(stream())
            .stdout(stream())
            .stderr(stream());
        // SAFETY: the calls are async-signal-safe. They make this terminal the program's own, and
        // let it see Ctrl-C, which tests that run in the background would ignore.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY as _, 0);
                Ok(())
            });
        }
        let child = command.spawn().expect("the command starts");
        let (sender, output) = mpsc::channel();
        let mut screen = keyboard.try_clone().unwrap();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = screen.read(&mut bytes) {
                let _ = sender.send(bytes[..count].to_vec());
            }
        });
        Pty {
            child,
            keyboard,
            output,
            parser: vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0),
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Pty {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    /// Reads until `text` is on the screen, and gives the whole screen.
    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contents().contains(text))
    }

    /// `wanted` names the condition, should it never hold.
    #[track_caller]
    pub fn wait_until(&mut self, wanted: &str, holds: impl Fn(&vt100::Screen) -> bool) -> String {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self.screen()) {
            match self
                .output
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok(bytes) => self.parser.process(&bytes),
                Err(_) => panic!(
                    "no `{wanted}` on this screen:\n{}",
                    self.screen().contents()
                ),
            }
        }
        self.screen().contents()
    }

    pub fn signal(&self, signal: i32) {
        // SAFETY: the child has not been waited for, so the ID is still its own.
        assert_eq!(unsafe { libc::kill(self.child.id() as i32, signal) }, 0);
    }

    /// Reads to the end. The status is `None` after a signal, or if the program had to be killed.
    pub fn finish(&mut self) -> Option<i32> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) if Instant::now() < deadline => self.parser.process(&bytes),
                Ok(_) => self.child.kill().unwrap(),
                Err(mpsc::RecvTimeoutError::Timeout) => self.child.kill().unwrap(),
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    return self.child.wait().unwrap().code();
                }
            }
        }
    }

    /// As a shell needs it: the main screen, a cursor, echo and line editing.
    pub fn is_restored(&self) -> bool {
        // SAFETY: zeros are a valid `termios`, and the descriptor is open.
        let modes = unsafe {
            let mut modes: libc::termios = std::mem::zeroed();
            assert_eq!(libc::tcgetattr(self.keyboard.as_raw_fd(), &mut modes), 0);
            modes.c_lflag
        };
        let cooked = libc::ECHO | libc::ICANON | libc::ISIG;
        modes & cooked == cooked
            && !self.screen().alternate_screen()
            && !self.screen().hide_cursor()
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
