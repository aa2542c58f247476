//! From a file as it is stored to its lines.

use std::io::{self, BufRead, BufReader, Read};

use adab_io::Packing;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

/// Servers refuse requests far shorter than this.
pub const MAX_LINE: usize = 1 << 20;

/// The text of a log, unzipped if it starts as gzip does.
pub fn open<'a>(mut source: impl Read + 'a) -> io::Result<impl BufRead + 'a> {
    let mut start = Vec::new();
    source.by_ref().take(6).read_to_end(&mut start)?;
    let packing = Packing::of(&start);
    if let Some(name) = packing.filter(|&packing| packing != Packing::Gzip) {
        let advice = format!("it is packed with {name}: unpack it, or pipe it to `adab logs -`");
        return Err(io::Error::new(io::ErrorKind::InvalidData, advice));
    }
    let gzipped = packing.is_some();
    let source = io::Cursor::new(start).chain(source);
    let bytes: Box<dyn Read> =
        if gzipped { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(BufReader::with_capacity(1 << 17, text))
}

/// Calls `each` with every line, ended by LF, CRLF or CR. One longer than [`MAX_LINE`] comes cut just past it.
pub fn for_each(mut reader: impl BufRead, mut each: impl FnMut(&[u8])) -> io::Result<()> {
    let mut carried = Vec::new();
    let carry = |carried: &mut Vec<u8>, part: &[u8]| {
        carried.extend_from_slice(&part[..part.len().min(MAX_LINE + 1 - carried.len())]);
    };
    let mut after_cr = false;
    loop {
        let chunk = reader.fill_buf()?;
        if chunk.is_empty() {
            break;
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', chunk) {
            let line = &chunk[start..end];
            if !carried.is_empty() {
                carry(&mut carried, line);
                each(&carried);
                carried.clear();
            } else if !(after_cr && line.is_empty() && chunk[end] == b'\n') {
                each(line);
            }
            (start, after_cr) = (end + 1, chunk[end] == b'\r');
        }
        // Rotation by truncating leaves a long run of NULs before the first line.
        let holes =
            chunk[start..].iter().take_while(|&&byte| byte == 0 && carried.is_empty()).count();
        carry(&mut carried, &chunk[start + holes..]);
        let length = chunk.len();
        reader.consume(length);
    }
    if !carried.is_empty() {
        each(&carried);
    }
    Ok(())
}
