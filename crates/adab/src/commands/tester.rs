//! `adab tester`

use std::io::{self, Write};

use adab_report::serve::{Method, Request, Response, Server, StatusCode, refuse, respond};
use anyhow::Context;

use crate::exit::{Done, Ending};

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1 [default: 9309, or a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
}

impl Args {
    pub fn run(self) -> Ending {
        let server = match self.port {
            Some(port) => {
                Server::bind(port).with_context(|| format!("cannot listen on port {port}"))?
            }
            None => Server::bind(9309).or_else(|_| Server::bind(0))?,
        };
        writeln!(io::stdout(), "{}", server.url())?;
        eprintln!("Open that address in a browser. Ctrl-C stops the tester.");
        server.run(|request| handle(&request))?;
        Ok(Done::Clean)
    }
}

fn handle(request: &Request) -> Response {
    let name = request.uri().path().trim_start_matches('/');
    match (request.method(), adab_tester::asset(name)) {
        (&Method::GET | &Method::HEAD, Some(asset)) => {
            respond(StatusCode::OK, asset.content_type, asset.text)
        }
        (&Method::POST, _) if name == "answer" => match adab_tester::answer(request.body()) {
            Ok(answer) => respond(StatusCode::OK, "application/json", answer),
            Err(error) => refuse(StatusCode::BAD_REQUEST, &error.to_string()),
        },
        _ => refuse(StatusCode::NOT_FOUND, "There is no such page."),
    }
}
