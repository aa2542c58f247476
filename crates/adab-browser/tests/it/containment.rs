use std::io::ErrorKind::WouldBlock;
use std::net::{TcpListener, UdpSocket};

use crate::*;

/// Every way of reaching `$tcp` or `$udp` that a page has.
const ESCAPES: &str = r#"
<link rel=preconnect href=http://$tcp><link rel=prefetch href=/prefetch><link rel=prerender href=/prerender>
<link rel=manifest href=/manifest><object data=/object></object><video src=/video autoplay muted></video>
<script type=speculationrules>{"prefetch": [{"urls": ["/s1"]}], "prerender": [{"urls": ["/s2"]}]}</script>
<iframe src=http://other.example/frame></iframe><iframe sandbox=allow-scripts src=/sandboxed></iframe>
<a id=file href=/download download ping=/ping></a><a id=tab href=/tab target=_blank></a>
<script>
const attempts = [
  () => new WebSocket('ws://$tcp/').onerror = () => show('socket failed'),
  () => new WebTransport('https://$udp/'),
  () => new EventSource('/events'),
  () => navigator.sendBeacon('/beacon', 'x'),
  () => fetch('/keepalive', {keepalive: true}),
  () => navigator.serviceWorker.register('/worker.js'),
  () => new SharedWorker('/worker.js'),
  () => new SharedWorker(URL.createObjectURL(new Blob(["fetch('http://$tcp/shared')"]))),
  () => new Worker('/worker.js'),
  () => open('/popup'),
  () => tab.click(),
  () => file.click(),
  () => onpagehide = () => fetch('/goodbye', {keepalive: true}),
  () => {
    window.peer = new RTCPeerConnection({iceServers: [
      {urls: 'stun:$udp'}, {urls: ['turn:$udp', 'turn:$tcp?transport=tcp'], username: 'a', credential: 'b'}]});
    peer.createDataChannel('x');
    peer.setLocalDescription();
  },
];
show(attempts.filter(attempt => { attempt(); return true }).length + ' tried');
</script>"#;

#[tokio::test]
#[ignore = "needs Chromium"]
async fn v1_nothing_goes_around_the_gate() {
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (tcp_address, udp_address) =
        (tcp.local_addr().unwrap().to_string(), udp.local_addr().unwrap().to_string());
    let aim = |text: &str| text.replace("$tcp", &tcp_address).replace("$udp", &udp_address);
    let worker = aim("fetch('http://$tcp/from-worker'); new WebSocket('ws://$tcp/')");
    let frame =
        aim("<script>fetch('http://$tcp/from-frame'); new WebSocket('ws://$tcp/')</script>");
    let (worker_url, sandboxed_url) = (aim("http://$tcp/worker.js"), aim("http://$tcp/sandboxed"));
    let routes = [
        (&*worker_url, 200, SCRIPT, &*worker),
        (&*sandboxed_url, 200, HTML, &*frame),
        ("http://other.example/frame", 200, HTML, &*frame),
    ];
    let _turn = turn().await;
    let executable =
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/chromium-with-loopback-webrtc.sh");
    let options = BrowserOptions { executable: Some(executable.into()), ..options() };
    let browser = Browser::launch(options).await.unwrap();
    // The listener is the page's own origin, which as loopback may use every feature.
    let page = document(&aim("http://$tcp/"), &aim(ESCAPES));
    let visit = visit_slowly(&browser, page, &routes, Duration::from_millis(200)).await;
    tokio::time::sleep(Duration::from_secs(1)).await;
    visit.assert_shows("[14 tried]");
    visit.assert_shows("[socket failed]");
    for path in ["from-worker", "from-frame", "keepalive"] {
        assert!(
            visit.asked.contains(&aim(&format!("Data http://$tcp/{path}"))),
            "{:?}",
            visit.asked
        );
    }
    assert!(
        !visit.asked.iter().any(|it| it.ends_with("/prefetch") || it.ends_with("/events")),
        "{:?}",
        visit.asked
    );
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    assert_eq!(tcp.accept().unwrap_err().kind(), WouldBlock);
    assert_eq!(udp.recv(&mut [0; 2048]).unwrap_err().kind(), WouldBlock);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn v3_only_get_and_head_are_passed_on_and_a_401_fails_alone() {
    let html = "<form method=post action=/form></form><script>
        const sent = ['GET', 'HEAD', 'POST', 'PUT', 'OPTIONS'].map(method => fetch('/' + method, {method}));
        sent.push(fetch('http://api.example/DELETE', {method: 'DELETE'}));
        sent[0].then(response => { show(response.status); fetch('/GET') });
        Promise.allSettled(sent).then(() => document.forms[0].submit());
        </script>";
    let (browser, _turn) = launch().await;
    let visit =
        visit(&browser, html, &[("/GET", 401, "www-authenticate: Basic realm=x", "")]).await;
    visit.assert_shows("[401]");
    assert_eq!(visit.asked, ["Data /GET", "HEAD Data /HEAD"]);
    assert_eq!(visit.page().refused.iter().map(|it| it.1).collect::<Vec<_>>(), ["method"; 5]);
    assert_eq!(visit.page().navigated_to, None);
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn i3_set_cookie_never_reaches_the_browser() {
    let mut page = document(SITE, "<script src=/a.js></script>");
    page.headers.extend(headers("set-cookie: page=1"));
    let routes = [("/a.js", 200, "set-cookie: script=1", "show('cookies:' + document.cookie)")];
    let (browser, _turn) = launch().await;
    visit_slowly(&browser, page, &routes, Duration::ZERO).await.assert_shows("[cookies:]");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn requests_are_capped_and_polling_is_cut_short() {
    let (browser, _turn) = launch().await;
    let flood =
        visit(&browser, "<script>for (let i = 0; i < 210; i++) fetch('/' + i)</script>", &[]).await;
    assert_eq!((flood.asked.len(), flood.page().refused.len()), (MAX_REQUESTS, 210 - MAX_REQUESTS));
    let polling = visit(
        &browser,
        "<script>setInterval(() => fetch('/poll'), 500)</script>",
        &[("/poll", 200, "", "")],
    )
    .await;
    assert_eq!(polling.asked.len(), MAX_REPEATS);
    assert_eq!(polling.page().refused, [(format!("{SITE}/poll"), "repeated")]);
}
