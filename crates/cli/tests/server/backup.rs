//! Backups are whole and private, and restoring one undoes nothing.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use tempfile::TempDir;

use crate::{
    client::code_of,
    erasure::people,
    process::{BINARY, Server, handwave, refusal},
    study::{Study, assert_whole},
    traces_in,
};

fn command(name: &str, file: &Path, server: &Server) -> Command {
    let mut command = Command::new(BINARY);
    command.arg(name).arg(file).arg("--data").arg(server.folder());
    command
}

fn back_up(server: &Server, folder: &TempDir, name: &str) -> PathBuf {
    let file = folder.path().join(name);
    handwave([&"backup", &file, &"--data", &server.folder()]);
    file
}

fn restore(server: &Server, file: &Path) {
    handwave([&"restore", &file, &"--data", &server.folder()]);
}

#[test]
fn a_backup_that_is_made_while_takes_arrive_restores_onto_a_new_server() {
    let (server, fresh, folder) = (Server::start(), Server::start(), TempDir::new().unwrap());
    let (study, backup) = (Study::new(&server), folder.path().join("backup.zip"));
    people(&study);
    let (participant, earlier) = (study.invitation.join().unwrap(), study.owner.pull().unwrap());
    thread::scope(|scope| {
        let backing_up = scope.spawn(|| handwave([&"backup", &backup, &"--data", &server.folder()]));
        (0..80).take_while(|_| !backing_up.is_finished()).for_each(|_| drop(study.sent_take(&participant)));
    });
    handwave([&"restore", &backup, &"--data", &fresh.folder()]);
    assert_whole(&study.owner.at(&fresh.url), &earlier);
    study.sent_take(&participant.at(&fresh.url));
}

#[test]
fn only_its_owner_can_read_a_backup() {
    let (server, folder) = (Server::start(), TempDir::new().unwrap());
    assert_eq!(fs::metadata(back_up(&server, &folder, "backup.zip")).unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn restoring_brings_back_neither_a_deleted_study_nor_a_revoked_link() {
    let (server, folder) = (Server::start(), TempDir::new().unwrap());
    let [deleted, kept] = [(); 2].map(|()| Study::new(&server));
    let ((_, _, person), annotator) = (people(&deleted), kept.owner.invite("annotator"));
    let older = back_up(&server, &folder, "older.zip");
    deleted.owner.delete("").unwrap();
    kept.owner.delete(&format!("links/{}", annotator.id)).unwrap();
    let newer = back_up(&server, &folder, "newer.zip");

    let fresh = [Server::start(), Server::start()];
    for (target, backups) in [(&server, [&newer, &older]), (&fresh[0], [&older, &newer]), (&fresh[1], [&newer, &older])]
    {
        backups.iter().for_each(|backup| restore(target, backup));
        let codes = [&kept.owner, &annotator].map(|link| code_of(link.at(&target.url).pull()));
        assert_eq!(codes, ["allowed", "revoked"]);
        assert!(deleted.owner.at(&target.url).pull().is_err());
        assert!(traces_in(target.folder(), &person.traces()).is_empty());
    }
}

#[test]
fn a_study_that_has_moved_to_another_server_outlives_its_deletion_on_the_first() {
    let (old, new, folder) = (Server::start(), Server::start(), TempDir::new().unwrap());
    let study = Study::new(&old);
    restore(&new, &back_up(&old, &folder, "backup.zip"));
    let take = study.sent_take(&study.invitation.at(&new.url).join().unwrap());
    study.owner.delete("").unwrap();
    restore(&new, &back_up(&old, &folder, "backup.zip"));
    assert_whole(&study.owner.at(&new.url), &take.events);
}

#[test]
fn without_the_server_s_storage_nothing_is_backed_up_or_served() {
    let (storage, folder) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let server = Server::with(&["--storage", storage.path().to_str().unwrap()]);
    people(&Study::new(&server));
    let file = folder.path().join("backup.zip");
    handwave([&"backup", &file, &"--data", &server.folder(), &"--storage", &storage.path()]);
    let good = fs::read(&file).unwrap();
    for name in ["backup", "restore"] {
        assert!(refusal(&mut command(name, &file, &server)).contains("name that place with --storage"));
    }
    assert!(fs::read(&file).unwrap() == good);
    let serving =
        refusal(Command::new(BINARY).args(["serve", "--listen", "127.0.0.1:0", "--data"]).arg(server.folder()));
    assert!(serving.contains("name that place with --storage"));
}

#[test]
fn a_damaged_recording_is_named_spoils_no_backup_and_is_mended_by_a_restore() {
    let (server, fresh, folder) = (Server::start(), Server::start(), TempDir::new().unwrap());
    let study = Study::new(&server);
    let (_, damaged, sound) = people(&study);
    let file = back_up(&server, &folder, "backup.zip");
    let good = fs::read(&file).unwrap();
    let stored = server.recordings().join(&study.owner.study).join(&damaged.take.hash);
    fs::write(&stored, &damaged.take.wav[..100]).unwrap();
    assert!(refusal(&mut command("backup", &file, &server)).contains(&format!("{} is damaged", damaged.take.hash)));
    assert!(fs::read(&file).unwrap() == good);

    restore(&fresh, &folder.path().join("backup.incomplete.zip"));
    let owner = study.owner.at(&fresh.url);
    assert_eq!(owner.pull().unwrap(), study.owner.pull().unwrap());
    assert!(owner.get(&sound.take.route()).unwrap().bytes == sound.take.wav);
    for damage in [&damaged.take.wav[..100], &vec![0; damaged.take.wav.len()]] {
        fs::write(&stored, damage).unwrap();
        restore(&server, &file);
        assert!(study.owner.get(&damaged.take.route()).unwrap().bytes == damaged.take.wav);
    }
}

#[test]
fn a_backup_with_a_damaged_recording_restores_all_the_rest() {
    let (server, fresh, folder) = (Server::start(), Server::start(), TempDir::new().unwrap());
    let study = Study::new(&server);
    let (_, damaged, sound) = people(&study);
    let file = back_up(&server, &folder, "backup.zip");
    let mut bytes = fs::read(&file).unwrap();
    let place = memchr::memmem::find(&bytes, &damaged.take.wav).unwrap();
    bytes[place + 100] ^= 1;
    fs::write(&file, bytes).unwrap();
    assert!(refusal(&mut command("restore", &file, &fresh)).contains(&damaged.take.hash));
    let owner = study.owner.at(&fresh.url);
    assert_eq!(owner.pull().unwrap(), study.owner.pull().unwrap());
    assert!(owner.get(&sound.take.route()).unwrap().bytes == sound.take.wav);
}
