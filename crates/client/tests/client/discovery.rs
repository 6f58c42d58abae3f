use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use a2a::signature::SigningKey;
use a2a_client::{
    card::MAX_CARD_BYTES,
    discovery::{CardCache, FetchError, Source},
};
use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use outbound::{Policy, Refused, TransferError};
use serde_json::json;
use url::Url;

use crate::{
    fixtures::{plain, public, signed},
    mock::Mock,
};

fn source(address: Url) -> Source {
    Source { address, key: Some("secret".into()), key_set: None, policy: Policy::anywhere() }
}

fn card() -> Response {
    Json(plain(json!({}))).into_response()
}

async fn serving_only(path: &'static str) -> Mock {
    Mock::start(move |asked| if asked.uri == path { card() } else { StatusCode::NOT_FOUND.into_response() }).await
}

/// Each card that it serves has the number of its request as its version.
async fn counting(cache_control: &'static str) -> (Mock, CardCache) {
    let served = AtomicUsize::new(1);
    let mock = Mock::start(move |_| {
        let card = plain(json!({"version": served.fetch_add(1, SeqCst).to_string()}));
        ([("cache-control", cache_control)], Json(card)).into_response()
    });
    let mock = mock.await;
    let cache = CardCache::new(source(mock.url("/card")));
    (mock, cache)
}

async fn version(cache: &CardCache) -> String {
    cache.get().await.unwrap().fetched.card.version.clone()
}

#[tokio::test]
async fn a_given_location_is_used_as_given_every_time() {
    let mock = serving_only("/cards/depot-v2").await;
    let cache = CardCache::new(source(mock.url("/cards/depot-v2")));
    assert_eq!([version(&cache).await, version(&cache).await], ["2.4.1"; 2]);
    assert_eq!(mock.paths(), ["/cards/depot-v2"; 2]);
}

#[tokio::test]
async fn the_newer_path_is_tried_before_the_older_and_misses_are_remembered() {
    let older = "/depot/.well-known/agent.json";
    let mock = serving_only(older).await;
    let cache = CardCache::new(source(mock.url("/depot/")));
    cache.get().await.unwrap();
    cache.get().await.unwrap();
    assert_eq!(mock.paths(), ["/depot/", "/depot/.well-known/agent-card.json", older, older]);
}

#[tokio::test]
async fn the_origins_own_card_never_stands_in_for_a_missing_one() {
    let mock = serving_only("/.well-known/agent-card.json").await;
    assert_eq!(source(mock.url("/revoked")).fetch(None).await.err(), Some(FetchError::NotFound));
}

#[tokio::test]
async fn json_that_is_no_card_and_an_oversized_body_are_named() {
    let mock = Mock::start(|asked| match asked.uri.as_str() {
        "/empty" => "{}".into_response(),
        "/huge" => " ".repeat(MAX_CARD_BYTES + 1).into_response(),
        _ => StatusCode::NOT_FOUND.into_response(),
    });
    let mock = mock.await;
    let error = async |path| source(mock.url(path)).fetch(None).await.err().unwrap().to_string();
    assert!(error("/empty").await.contains("it has no name"));
    assert!(error("/huge").await.contains("larger than 2 MiB"));
}

#[tokio::test]
async fn a_key_is_shown_only_when_asked_for_and_never_across_a_redirect() {
    let mock = Mock::start(|asked| match (asked.uri.as_str(), asked.header("x-gate")) {
        ("/private", "secret") => Redirect::temporary("/moved").into_response(),
        ("/private", _) => {
            (StatusCode::UNAUTHORIZED, [("www-authenticate", r#"ApiKey header="X-Gate""#)]).into_response()
        }
        _ => card(),
    });
    let mock = mock.await;
    source(mock.url("/private")).fetch(None).await.unwrap();

    let keys = Vec::from_iter(
        mock.asked().iter().map(|asked| [asked.header("x-gate"), asked.header("authorization")].concat()),
    );
    assert_eq!(keys, ["", "secret", ""]);
}

#[tokio::test]
async fn a_redirect_is_checked_like_any_address() {
    let target = serving_only("/card").await;
    let location = target.url("/card");
    let mock = Mock::start(move |_| Redirect::temporary(location.as_str()).into_response()).await;
    let guarded = Source { policy: Policy::default().trusting(&mock.url("/")), ..source(mock.url("/")) };

    assert_eq!(guarded.fetch(None).await.err(), Some(TransferError::Refused(Refused::NotPublic).into()));
    assert!(target.asked().is_empty());
}

#[tokio::test]
async fn an_unchanged_card_costs_a_304_and_no_second_look_at_its_keys() {
    let key = SigningKey::generate();
    let (card, jwks) = (signed(plain(json!({})), &[&key]), json!({"keys": [key.public_jwk()]}));
    let mock = Mock::start(move |asked| match (asked.uri.as_str(), asked.header("if-none-match")) {
        ("/.well-known/jwks.json", _) => Json(jwks.clone()).into_response(),
        (_, r#"W/"1""#) => StatusCode::NOT_MODIFIED.into_response(),
        _ => ([("etag", r#"W/"1""#), ("cache-control", "private, no-cache")], Json(card.clone())).into_response(),
    });
    let mock = mock.await;
    let cache = CardCache::new(source(mock.url("/card")));

    let (first, _, third) = (cache.get().await.unwrap(), cache.get().await.unwrap(), cache.get().await.unwrap());
    assert!(Arc::ptr_eq(&first.fetched, &third.fetched));
    assert_eq!(first.fetched.keys, [public(&key)]);
    assert_eq!(mock.paths(), ["/card", "/.well-known/jwks.json", "/card", "/card"]);
    assert_eq!(mock.asked()[3].header("if-none-match"), r#"W/"1""#);
}

#[tokio::test]
async fn a_fresh_card_is_not_fetched_again() {
    let (_, cache) = counting("Public, Max-Age=600").await;
    assert_eq!([version(&cache).await, version(&cache).await], ["1", "1"]);
}

#[tokio::test]
async fn a_crowd_shares_one_fetch() {
    let (mock, cache) = counting("no-store").await;
    let versions = futures::future::join_all((0..50).map(|_| version(&cache))).await;
    assert_eq!((versions, mock.asked().len()), (vec!["1".to_owned(); 50], 1));
}

#[tokio::test]
async fn a_stale_card_is_served_while_it_is_fetched_again() {
    let (_, cache) = counting("max-age=0, stale-while-revalidate=3600").await;
    assert_eq!([version(&cache).await, version(&cache).await], ["1", "1"]);

    let renewed = async {
        while version(&cache).await == "1" {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(30), renewed).await.unwrap();
}

#[tokio::test]
async fn a_held_card_bridges_an_outage_only_where_that_is_allowed() {
    for (cache_control, failure, is_bridged) in [
        ("max-age=0", StatusCode::BAD_GATEWAY, true),
        ("no-cache", StatusCode::BAD_GATEWAY, false),
        ("max-age=0", StatusCode::NOT_FOUND, false),
    ] {
        let has_served = AtomicBool::new(false);
        let mock = Mock::start(move |_| match has_served.swap(true, SeqCst) {
            false => ([("cache-control", cache_control)], card()).into_response(),
            true => failure.into_response(),
        });
        let cache = CardCache::new(source(mock.await.url("/card")));
        cache.get().await.unwrap();
        assert_eq!(cache.get().await.is_ok(), is_bridged, "{cache_control}, {failure}");
    }
}

#[tokio::test]
async fn a_call_that_blames_the_card_forces_exactly_one_refetch_and_one_retry() {
    let (mock, cache) = counting("max-age=600").await;
    let tried = parking_lot::Mutex::new(Vec::new());
    let call = |fetched: Arc<a2a_client::discovery::CardResponse>| {
        tried.lock().push(fetched.fetched.card.version.clone());
        std::future::ready(Err::<(), _>(FetchError::NotFound))
    };

    assert!(cache.with_card(call, |_| true).await.is_err());
    assert!(cache.with_card(call, |_| false).await.is_err());
    assert_eq!((tried.lock().clone(), mock.asked().len()), (["1", "2", "2"].map(String::from).to_vec(), 2));
}

#[tokio::test]
async fn a_refetch_reads_the_key_set_again_and_keeps_the_keys_through_its_outage() {
    let key = SigningKey::generate();
    let (card, jwks) = (signed(plain(json!({})), &[&key]), json!({"keys": [key.public_jwk()]}));
    let readings = AtomicUsize::new(0);
    let mock = Mock::start(move |asked| match (asked.uri.as_str(), asked.header("if-none-match")) {
        ("/.well-known/jwks.json", _) => match readings.fetch_add(1, SeqCst) {
            0 => Json(jwks.clone()).into_response(),
            1 => StatusCode::BAD_GATEWAY.into_response(),
            _ => Json(json!({"keys": []})).into_response(),
        },
        (_, r#""1""#) => StatusCode::NOT_MODIFIED.into_response(),
        _ => ([("etag", r#""1""#)], Json(card.clone())).into_response(),
    });
    let cache = CardCache::new(source(mock.await.url("/card")));

    for listed in [vec![public(&key)], vec![public(&key)], vec![]] {
        let fetched = cache.refetch().await.unwrap().fetched.clone();
        assert_eq!((&fetched.keys, &fetched.key_set), (&listed, &Some(listed.clone())));
    }
}

#[tokio::test]
async fn a_card_that_may_not_be_kept_is_fetched_for_each_use_until_uses_come_in_a_rush() {
    let (_mock, cache) = counting("no-cache").await;
    for number in 1..=50 {
        assert_eq!(version(&cache).await, number.to_string());
    }
    let mut fetched = 0;
    for _ in 0..5_000 {
        fetched = version(&cache).await.parse().unwrap();
    }
    assert!(fetched < 2_500, "{fetched} fetches for 5,050 uses");

    // A rush that goes on still sees each later card.
    while version(&cache).await.parse::<u32>().unwrap() < fetched + 2 {
        tokio::task::yield_now().await;
    }
}
