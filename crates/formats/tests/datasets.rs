use std::io::{Cursor, Write};

use handwave_formats::{audacity, dataset, entry::Entry, folder::Zip};
use handwave_study::Known;

fn zip_of(files: &[(&str, &[u8])]) -> Result<Zip, String> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    Zip::new(Box::new(zip.finish().unwrap())).map_err(|error| error.to_string())
}

fn list(files: &[(&str, &[u8])]) -> Result<Vec<Entry>, String> {
    let listing = dataset::list(&zip_of(files)?);
    listing.problems.first().map_or(Ok(listing.entries), |problem| Err(problem.to_string()))
}

fn labels(entries: &[Entry]) -> Vec<&str> {
    entries.iter().flat_map(|entry| &entry.marks).map(|mark| mark.label.as_str()).collect()
}

fn with_table(table: &[u8]) -> Result<Vec<Entry>, String> {
    list(&[("set/a/1.wav", b""), ("set/b/2.wav", b""), ("set/metadata.csv", table)])
}

#[test]
fn a_table_as_people_save_it_gives_the_clean_result() {
    let clean = "file_name,label,participant,carrier_hz\na/1.wav,push,p1,19000.5\nb/2.wav,\"x,é\",p2,\n";
    let expected = with_table(clean.as_bytes()).unwrap();
    assert_eq!(
        (labels(&expected), expected[0].carrier_hz, &*expected[1].participant),
        (vec!["push", "x,é"], Some(19_000.5), "p2")
    );
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for table in [
        "\u{feff}File Name;Label;Participant;Carrier Hz\r\na\\1.wav;push;p1;19000,5\r\n;;;\r\nB/2.WAV;x,é;p2;\r\n".as_bytes(),
        "My clips, March\n\nlabel\tcarrier_hz\tparticipant\tfile_name\n push \t19000.5\tp1\t./a/1.wav\n\nx,é\t\tp2\tb/2.wav".as_bytes(),
        &utf16,
    ] {
        assert_eq!(with_table(table).unwrap(), expected);
    }
}

#[test]
fn a_table_that_is_wrong_or_ambiguous_names_its_line() {
    for (table, cause) in [
        ("file_name,carrier_hz\na/1.wav,19.000\n", "line 2: \"19.000\" is no carrier"),
        ("Title\nfile_name,label\na/1.wav,x\na/3.wav,x\n", "line 4: there is no file \"a/3.wav\""),
        ("file_name,label\na/1.wav,x,y\n", "line 2: it has 3 values"),
        ("file_name,label\n../../secret.wav,x\n", "there is no file"),
        ("path,label\na/1.wav,x\n", "no row names a file_name column"),
    ] {
        let error = with_table(table.as_bytes()).unwrap_err();
        assert!(error.starts_with("set/metadata.csv: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn labels_come_from_folders_tracks_or_the_names_of_counted_recordings() {
    let counted: String = (1..=12).map(|n| format!("{n}\t{n}.1\t{n}\n")).collect();
    let files: [(&str, &[u8]); 8] = [
        ("__MACOSX/._x.wav", b""),
        ("Knuckle.m4a", b""),
        ("Knuckle.txt", counted.as_bytes()),
        ("loose.wav", b""),
        ("push/1.WAV", b""),
        ("push/notes.md", b""),
        ("sitting.flac", b""),
        ("sitting.txt", b"0,5\t1,5\t1\n\\\t-1\t-1\n2\t2\t2\n"),
    ];
    assert_eq!(labels(&list(&files).unwrap()), [&["Knuckle"; 12][..], &["", "push", "1", "2"]].concat());
}

#[test]
fn one_name_in_two_spellings_is_one_label_and_one_person() {
    let table = "file_name,label,participant\na/1.wav,café,P1\nb/2.wav,CAFE\u{301},p1\nb/2.wav,café,p1\nb/2.wav,n,p1\nb/2.wav,N,p1";
    let entries = with_table(table.as_bytes()).unwrap();
    assert_eq!(labels(&entries), ["café", "café", "café", "n", "N"]);
    assert_eq!(entries[0].participant, entries[1].participant);
}

#[test]
fn a_zip_that_leaves_its_folder_is_refused() {
    assert!(zip_of(&[("a/../../x.wav", b"")]).err().unwrap().contains("outside its own folder"));
}

#[test]
fn a_bad_line_of_a_track_is_named() {
    assert!(audacity::parse("1\t2\ta\n3\tfour\tb\n").unwrap_err().to_string().starts_with("line 2"));
    assert!(audacity::parse("n/a\t2\ta\n3\t4\tb\n").unwrap_err().to_string().starts_with("line 1"));
    assert!(audacity::parse("2\t1\ta\n").unwrap_err().to_string().contains("ends before it starts"));
}

#[test]
fn a_zip_that_unpacks_past_the_limit_is_refused_before_it_is_unpacked() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("0.wav", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&vec![0; 20 << 20]).unwrap();
    (1..60).for_each(|copy| zip.shallow_copy_file("0.wav", &format!("{copy}.wav")).unwrap());
    assert!(Zip::new(Box::new(zip.finish().unwrap())).err().unwrap().to_string().contains("past the limit"));
}

#[test]
fn label_studio_tasks_find_their_audio_under_its_original_name() {
    let task = |audio: &str, label: &str| {
        format!(
            r#"{{"data":{{"audio":"{audio}"}},"annotations":[{{"completed_by":{{"id":7}},"result":[{{"value":{{"choices":["{label}"]}}}}]}}]}}"#
        )
    };
    let tasks = [task("/data/upload/1/84d920b6-my_take.wav", "x"), task("/data/local-files/?d=home/b/%C3%A9.wav", "y")]
        .join(",");
    let files = |tasks: &str| {
        list(&[("My take.wav", b""), ("a/é.wav", b""), ("b/é.wav", b""), ("t.json", format!("[{tasks}]").as_bytes())])
    };
    let entries = files(&tasks).unwrap();
    assert_eq!(entries.iter().map(|entry| &*entry.file).collect::<Vec<_>>(), ["My take.wav", "b/é.wav", "a/é.wav"]);
    assert_eq!((labels(&entries), &*entries[0].marks[0].votes[0].name), (vec!["x", "y", "a"], "Label Studio 7"));
    assert!(files(&task("é.wav", "z")).unwrap_err().contains("could be any of"));
}

#[test]
fn a_note_beside_a_recording_is_its_note_and_a_faulty_track_does_not_lose_its_recording() {
    let files: [(&str, &[u8]); 4] = [
        ("a/1.wav", b""),
        ("a/1.txt", b"Left hand, 2 tries\n"),
        ("a/2.wav", b""),
        ("a/2.txt", b"1\t2\ta\n3\tfour\tb\n"),
    ];
    let listing = dataset::list(&zip_of(&files).unwrap());
    assert_eq!((labels(&listing.entries), &*listing.entries[0].marks[0].note), (vec!["a", ""], "Left hand, 2 tries"));
    assert!(listing.problems[0].to_string().starts_with("a/2.txt: line 2"));
}

#[test]
fn a_later_import_keeps_to_the_study_s_spellings() {
    let known = Known { labels: ["Zero", "one", "ONE"].map(String::from).into(), ..Known::default() };
    let zip = zip_of(&[("ONE/a.wav", b""), ("one/a.wav", b""), ("zero/a.wav", b""), ("zero/b.wav", b"")]).unwrap();
    assert_eq!(labels(&dataset::list_with(&zip, &|_, _| None, &known).entries), ["ONE", "one", "Zero", "Zero"]);
}
