//! The rule is tested as a pure function. Requests go only to this test's own mock.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::SeqCst},
};

use outbound::{Policy, Refused, permits};
use url::Url;

#[test]
fn only_public_addresses_are_permitted_in_any_spelling() {
    let closed = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 \
        :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1:: 2001::1";
    for address in closed.split_whitespace() {
        assert!(!permits(&[], address.parse().unwrap()), "{address}");
    }
    for address in ["93.184.216.34", "172.32.0.1", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::93.184.216.34"] {
        assert!(permits(&[], address.parse().unwrap()), "{address}");
    }
}

#[test]
fn a_literal_is_checked_however_it_is_written() {
    let policy = Policy::allowing(["10.1.0.0/16".parse().unwrap()]);
    let check = |url: &str| policy.check(&url.parse().unwrap());

    for url in ["http://2130706433/", "http://0x7f.1/", "http://[::ffff:127.0.0.1]/", "http://a.example@10.2.0.1/"] {
        assert_eq!(check(url), Err(Refused::NotPublic), "{url}");
    }
    assert_eq!(check("http://10.1.9.9/"), Ok(()));
    assert_eq!(check("ftp://depot.example/"), Err(Refused::Scheme));
}

#[test]
fn trust_extends_to_one_origin_only() {
    let policy = Policy::default().trusting(&"http://10.0.0.1:8000/v1".parse().unwrap());
    let check = |url: &str| policy.check(&url.parse().unwrap());
    assert_eq!(
        (check("http://10.0.0.1:8000/other"), check("http://10.0.0.1:8001/")),
        (Ok(()), Err(Refused::NotPublic))
    );
}

#[tokio::test]
async fn a_name_is_checked_by_what_it_resolves_to() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url: Url = format!("http://localhost:{}/", listener.local_addr().unwrap().port()).parse().unwrap();
    let was_asked = Arc::new(AtomicBool::new(false));
    let asked = was_asked.clone();
    let mock = axum::Router::new().fallback(async move || asked.store(true, SeqCst));
    tokio::spawn(axum::serve(listener, mock).into_future());
    let get = async |policy: Policy| policy.client_for(&url).unwrap().get(url.clone()).send().await;

    assert_eq!(Refused::behind(&get(Policy::default()).await.unwrap_err()), Some(&Refused::NotPublic));
    assert!(!was_asked.load(SeqCst));
    assert!(get(Policy::allowing(["127.0.0.0/8".parse().unwrap()])).await.is_ok());
}
