use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;

use adab_report::serve::{BODY_LIMIT, Server, StatusCode, respond};

/// Sends one request to a new server that echoes bodies.
fn exchange(headers: &str, body: &str) -> String {
    let server = Server::bind(0).unwrap();
    let mut stream = TcpStream::connect(server.address()).unwrap();
    thread::spawn(|| {
        server.run(|request| respond(StatusCode::OK, "text/plain", request.into_body()))
    });
    let request = format!("POST / HTTP/1.1\r\nConnection: close\r\n{headers}\r\n\r\n{body}");
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn a_request_from_its_own_page_reaches_the_handler() {
    let response =
        exchange("Host: localhost:81\r\nOrigin: http://localhost:81\r\nContent-Length: 2", "hi");
    assert!(response.starts_with("HTTP/1.1 200") && response.ends_with("hi"), "{response}");
    assert!(response.contains("x-content-type-options: nosniff"));
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    for headers in
        ["Host: localhost.example", "Host: 127.0.0.1\r\nOrigin: http://a.example", "A: b"]
    {
        assert!(exchange(headers, "").starts_with("HTTP/1.1 403"), "{headers}");
    }
}

#[test]
fn a_body_past_the_limit_is_refused_unread() {
    let headers = format!("Host: 127.0.0.1\r\nContent-Length: {}", BODY_LIMIT + 1);
    assert!(exchange(&headers, "").starts_with("HTTP/1.1 413"));
}
