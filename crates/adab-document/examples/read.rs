//! Writes the page that each of the given documents becomes to `FILE.html`, for the benchmark.

fn main() -> std::io::Result<()> {
    for path in std::env::args().skip(1) {
        match adab_document::read(&std::fs::read(&path)?) {
            Some(Ok(document)) => std::fs::write(format!("{path}.html"), document.html)?,
            Some(Err(no_text)) => println!("{path}: {}", no_text.reason()),
            None => println!("{path}: not a document"),
        }
    }
    Ok(())
}
