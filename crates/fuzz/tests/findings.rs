use std::fs;

/// `findings/PARSER/` holds inputs that start with `accepted` or `refused`. Fuzzing starts from them and adds to them.
#[test]
fn each_kept_input_is_accepted_or_refused_as_its_name_says() {
    let mut count = 0;
    for folder in fs::read_dir(std::path::absolute("findings").unwrap()).unwrap().flatten() {
        for file in fs::read_dir(folder.path()).unwrap().flatten() {
            let accepted = handwave_fuzz::feed(folder.file_name().to_str().unwrap(), &fs::read(file.path()).unwrap());
            assert_eq!(accepted, file.file_name().to_str().unwrap().starts_with("accepted"), "{:?}", file.path());
            count += 1;
        }
    }
    assert!(count >= 9);
}
