//! The files that the server gives besides its API. A debug build reads them from a folder.

use std::{io::Read, os::unix::fs::symlink};

use crate::{client::send_head, process::Server};

#[test]
fn no_path_leads_out_of_the_site() {
    let server = Server::start();
    // rust-embed would follow a link that lies outside its folder.
    let link = server.folder().join("link");
    std::fs::write(server.folder().join("private"), "not for visitors").unwrap();
    symlink("private", &link).unwrap();
    let link = link.display();
    for path in [format!("{}{link}", "/..".repeat(12)), format!("/{link}"), format!("/{}{link}", "..\\".repeat(12))] {
        let mut answer = String::new();
        send_head(&server.url, &format!("GET {path}"), "").read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.1 404") && !answer.contains("not for visitors"), "{path}: {answer}");
    }
}
