//! The lines that `robots fix` gives to paste, in a real nginx.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use crate::Site;

struct Nginx {
    process: Child,
    address: SocketAddr,
}

impl Nginx {
    /// Serves the site's folder, with these lines in the server block.
    fn start(site: &Site, lines: &str) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let folder = site.0.path().display();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {folder}/{kind};"))
            .concat();
        let server = format!("server {{ listen {address}; root {folder};\n{lines}\n}}");
        let process = format!("daemon off; master_process off; pid {folder}/pid; events {{}}");
        site.write(
            "nginx.conf",
            format!("{process} http {{ access_log off; {temporary} {server} }}"),
        );
        let arguments = ["-e", "stderr", "-c", &format!("{folder}/nginx.conf")];
        let mut nginx =
            Self { process: Command::new("nginx").args(arguments).spawn().unwrap(), address };
        while TcpStream::connect(address).is_err() {
            assert!(nginx.process.try_wait().unwrap().is_none(), "nginx refused: {lines}");
            sleep(Duration::from_millis(20));
        }
        nginx
    }

    fn get(&self, path: &str, agent: &str) -> String {
        let mut stream = TcpStream::connect(self.address).unwrap();
        write!(stream, "GET {path} HTTP/1.0\r\nUser-Agent: {agent}\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs nginx"]
fn the_nginx_lines_do_what_robots_txt_could_not() {
    let site = Site::with("");
    site.write("index.html", "<title>Home</title>");
    let fixed = site.run("robots fix robots.txt --block training --write --format json").json();
    let points = fixed[0]["wishes"][0]["points"].as_array().expect("what the wish still needs");
    let snippets = points.iter().flat_map(|point| point["snippets"].as_array().unwrap());
    let for_nginx = snippets.filter(|it| it["place"].as_str().unwrap().starts_with("nginx"));
    let lines: Vec<&str> = for_nginx.map(|it| it["code"].as_str().unwrap()).collect();
    let nginx = Nginx::start(&site, &lines.join("\n"));

    let status = |path, agent| nginx.get(path, agent)[9..12].to_owned();
    assert_eq!(status("/", "Mozilla/5.0 (compatible; bytespider)"), "403");
    assert_eq!([status("/robots.txt", "Bytespider"), status("/", "Bingbot")], ["200"; 2]);
    assert!(nginx.get("/", "Bingbot").contains("X-Robots-Tag: noarchive"));
    let audit = site.run(&format!("audit http://{}/ --delay 0 --block training", nginx.address));
    assert!(
        audit.stdout.contains("Met for") && !audit.stdout.contains("Still open to Bingbot"),
        "{}",
        audit.stdout
    );
}
