use std::io::Write;

use adab_scan::{MAX_METADATA_BYTES, embedded_rights, may_embed_rights};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, ZipArchiveWriter};

use crate::zlib;

const PROHIBITED: &str = "http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED";
const MP4: &[u8] = b"\0\0\0\x0cftypisom";
const JPEG_XL: &[u8] = b"\0\0\0\x0cJXL \r\n\x87\n";

fn xmp(description: &str) -> Vec<u8> {
    let namespaces = "xmlns:p='http://ns.useplus.org/ldf/xmp/1.0/' xmlns:hotel='urn:hotel'
        xmlns:t='http://www.w3.org/ns/tdmrep/'";
    let rdf =
        format!("<rdf:RDF><rdf:Description {namespaces} {description}</rdf:Description></rdf:RDF>");
    format!("<?xpacket begin=''?><x:xmpmeta xmlns:x='adobe:ns:meta/'>{rdf}</x:xmpmeta>").into()
}

fn refusal() -> Vec<u8> {
    xmp(&format!("p:DataMining='{PROHIBITED}'>"))
}

fn rights(file: &[u8]) -> Vec<String> {
    embedded_rights(file).iter().map(|it| format!("{:?} {}", it.key, it.value)).collect()
}

fn assert_refuses(file: &[u8]) {
    assert!(may_embed_rights(&file[..file.len().min(1024)]));
    assert_eq!(rights(file), [format!("DataMining {PROHIBITED}")], "{}", file[..12].escape_ascii());
}

fn jpeg(segments: &[Vec<u8>]) -> Vec<u8> {
    let app1 =
        |data: &Vec<u8>| [b"\xff\xe1", &(data.len() as u16 + 2).to_be_bytes()[..], data].concat();
    let segments: Vec<u8> = segments.iter().flat_map(app1).collect();
    [&b"\xff\xd8\xff\xe0\0\x04JF"[..], &segments, b"\xff\xda\0\x02\xff\0\xff\xd9"].concat()
}

fn png(kind: &[u8], flags: &[u8], text: &[u8]) -> Vec<u8> {
    png_with(kind, &[b"XML:com.adobe.xmp\0", flags, text].concat())
}

fn png_with(kind: &[u8], data: &[u8]) -> Vec<u8> {
    let image = b"\x89PNG\r\n\x1a\n\0\0\0\x02IDATxxcrc.";
    [&image[..], &(data.len() as u32).to_be_bytes(), kind, data, b"crc."].concat()
}

fn pdf(dictionary: &str, stream: &[u8]) -> Vec<u8> {
    let head = format!("%PDF-1.7\n1 0 obj\n<<{dictionary}/Length {}>>\nstream\r\n", stream.len());
    [head.as_bytes(), stream, b"\nendstream\nendobj\n%%EOF"].concat()
}

fn zip(name: &str, text: &str) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    let file = archive.new_file(name).compression_method(CompressionMethod::DEFLATE);
    let (mut entry, config) = file.start().unwrap();
    let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
    writer.write_all(text.as_bytes()).unwrap();
    let (encoder, descriptor) = writer.finish().unwrap();
    encoder.finish().unwrap();
    entry.finish(descriptor).unwrap();
    archive.finish().unwrap()
}

#[test]
fn a_refusal_is_found_in_every_format() {
    assert_refuses(&jpeg(&[[&b"http://ns.adobe.com/xap/1.0/\0"[..], &refusal()].concat()]));
    assert_refuses(&png(b"iTXt", b"\0\0\0\0", &refusal()));
    assert_refuses(&png(b"iTXt", b"\x01\0en\0\0", &zlib(&refusal())));
    assert_refuses(&png(b"zTXt", b"\0", &zlib(&refusal())));
    assert_refuses(&pdf("/Type/Metadata/Subtype/XML", &refusal()));
    assert_refuses(&pdf("/Type /Metadata /Filter [/FlateDecode]", &zlib(&refusal())));
    let svg = b"<?xml version='1.0'?><!-- a -->\n<svg xmlns='s'><metadata>";
    for magic in [
        &b"RIFF....WEBP"[..],
        b"GIF89a",
        b"II*\0",
        b"\0\0\0\x18ftypavif",
        svg,
        MP4,
        b"ID3\x04\0",
        JPEG_XL,
    ] {
        assert_refuses(&[magic, b"\xfe\x00", &refusal(), b"\xff"].concat());
    }
}

#[test]
fn extended_xmp_is_put_together_from_parts_in_any_order() {
    let packet = refusal();
    let cut = packet.len() - 70;
    let part = |offset: usize, data: &[u8]| {
        let name = b"http://ns.adobe.com/xmp/extension/\0";
        [&name[..], &[b'A'; 36], &(offset as u32).to_be_bytes(), data].concat()
    };
    assert_refuses(&jpeg(&[part(cut, &packet[cut..]), part(0, &packet[..cut])]));
}

#[test]
fn a_property_may_be_an_element_or_a_resource_but_not_of_another_vocabulary() {
    let gif = |description: &str| [&b"GIF89a"[..], &xmp(description)].concat();
    assert_refuses(&gif(&format!("><p:DataMining>\n{PROHIBITED}\n</p:DataMining>")));
    assert_refuses(&gif(&format!("><p:DataMining rdf:resource='{PROHIBITED}'/>")));
    let tdm = gif("t:policy='/p' hotel:reservation='2'><t:reservation>1</t:reservation>");
    assert_eq!(rights(&tdm), ["TdmPolicy /p", "TdmReservation 1"]);
}

#[test]
fn a_packet_is_found_wherever_it_lies_across_the_window() {
    for padding in (256 << 10) - 36..(256 << 10) - 20 {
        assert_refuses(&[&b"II*\0"[..], &vec![0; padding], &refusal()].concat());
    }
}

#[test]
fn the_info_dictionary_of_a_pdf_counts_packed_or_not() {
    let info = br"<</TDMReservation (1)/tdm#3Apolicy <FEFF002F0070>>>";
    let expected = ["TdmReservation 1", "TdmPolicy /p"];
    assert_eq!(rights(&[&b"%PDF-1.4\n"[..], info].concat()), expected);
    assert_eq!(rights(&pdf("/Type/ObjStm/Filter/FlateDecode", &zlib(info))), expected);
}

#[test]
fn both_versions_of_epub_are_read() {
    for meta in
        ["<meta name='tdm:reservation' content='1'/>", "<meta property='tdm:reservation'>1</meta>"]
    {
        let package = format!("<package><metadata>{meta}</metadata></package>");
        assert_eq!(rights(&zip("OEBPS/book.opf", &package)), ["TdmReservation 1"]);
        assert_eq!(rights(&zip("notes.txt", &package)), [""; 0]);
    }
}

#[test]
fn metadata_that_cannot_be_read_is_reported() {
    let bomb = zlib(&vec![0; MAX_METADATA_BYTES + 1]);
    assert_eq!(rights(&png(b"zTXt", b"\0", &bomb)), ["Unreadable metadata_size"]);
    let scrambled = pdf("/Type/Metadata/Filter/FlateDecode", b"\x13\x37\x13\x37");
    assert_eq!(rights(&scrambled), ["Unreadable damaged or encrypted"]);
}

#[test]
fn other_formats_and_plain_files_state_nothing() {
    let article = [&b"<!doctype html><html><pre>"[..], &refusal()].concat();
    assert!(!may_embed_rights(&article) && !may_embed_rights(b"ID3 is a tag"));
    for file in [article, jpeg(&[]), pdf("/Filter/FlateDecode", b"junk"), Vec::new()] {
        assert_eq!(rights(&file), [""; 0]);
    }
}

#[test]
fn u15_xmp_is_found_in_a_raw_profile_and_in_a_compressed_box() {
    let digits = const_hex::encode(refusal()).into_bytes();
    let lines = digits.chunks(72).collect::<Vec<_>>().join(&b'\n');
    let profile = [format!("\nxmp\n{:8}\n", refusal().len()).as_bytes(), &lines].concat();
    assert_refuses(&png_with(
        b"zTXt",
        &[&b"Raw profile type xmp\0\0"[..], &zlib(&profile)].concat(),
    ));

    // Two stored Brotli blocks, cut inside the first tag, so that only decoding finds the packet.
    let packet = refusal();
    let (first, second) = packet.split_at(packet.len() - 70);
    let header = |block: &[u8], shift: u32| {
        (((block.len() as u32 - 1) << 3 | 1 << 19) << shift).to_le_bytes()
    };
    let stream = [&header(first, 1)[..3], first, &header(second, 0)[..3], second, b"\x03"].concat();
    let length = (stream.len() as u32 + 12).to_be_bytes();
    let found = rights(&[JPEG_XL, &length, b"brobxml ", &stream].concat());
    assert!(found.contains(&format!("DataMining {PROHIBITED}")), "{found:?}");
}

fn c2pa(prefix: &str) -> Vec<u8> {
    let description =
        format!("....jumb....jumdcbor............\x03{prefix}.training-mining\0....cbor");
    let entries = [
        b"\xa1gentries\xa2p",
        prefix.as_bytes(),
        b".ai_training\xa1cusekconstrainedq",
        prefix.as_bytes(),
        b".ai_inference\xa1cusegallowed",
    ];
    [description.as_bytes(), &entries.concat()].concat()
}

#[test]
fn u15_a_c2pa_assertion_is_found_in_every_container() {
    let expected =
        ["TrainingMining ai_training=constrained", "TrainingMining ai_inference=allowed"];
    let manifest = c2pa("cawg");
    let segment = |number: u32, part: &[u8]| {
        let data = [b"JP\0\x01", &number.to_be_bytes()[..], b"....jumb", part].concat();
        [b"\xff\xeb", &(data.len() as u16 + 2).to_be_bytes()[..], &data].concat()
    };
    for file in [
        [b"\xff\xd8", &segment(1, &manifest[8..40])[..], &segment(2, &manifest[40..])].concat(),
        png_with(b"caBX", &manifest),
        [b"RIFF....WEBPC2PA....", &manifest[..]].concat(),
        [MP4, b"....uuid", &c2pa("c2pa")].concat(),
    ] {
        assert_eq!(rights(&file), expected, "{}", file[..12].escape_ascii());
    }
    let cut = png_with(b"caBX", &manifest[..manifest.len() - 9]);
    assert_eq!(rights(&cut), ["Unreadable damaged C2PA assertion"]);
}

#[test]
#[ignore = "needs ../shared"]
fn u15_files_that_were_signed_with_c2pa_refuse_all_four_uses() {
    for name in ["c2pa.jpg", "c2pa.png"] {
        let found =
            rights(&std::fs::read(adab_testkit::shared_data("rights-media").join(name)).unwrap());
        assert!(
            found.len() == 4 && found.iter().all(|it| it.ends_with("=notAllowed")),
            "{found:?}"
        );
    }
}

#[test]
fn u14_a_licence_is_found_in_an_epubs_package() {
    let content = "<r:content url=''><r:license/></r:content>";
    let package = format!(
        "<package xmlns:r='https://rslstandard.org/rsl'><r:rsl>{content}</r:rsl></package>"
    );
    assert_eq!(rights(&zip("book.opf", &package)), [format!("Rsl <rsl>{content}</rsl>")]);
}
