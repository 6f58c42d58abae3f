//! Where a browser may be sent with a code.

use url::Url;

use crate::base::addresses;

/// A browser handles these itself, so they lead to no app.
const BROWSER_SCHEMES: [&str; 11] =
    ["about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript", "view-source", "ws", "wss"];

/// It stays as it was written, since requests must match it exactly.
pub(super) fn check(typed: &str) -> Result<String, &'static str> {
    let url = Url::parse(typed).ok().filter(|_| typed.bytes().all(|byte| byte.is_ascii_graphic()));
    let url = url.ok_or("is not an absolute address in ASCII")?;
    match url.scheme() {
        _ if url.fragment().is_some() => Err("has a fragment"),
        _ if !url.username().is_empty() || url.password().is_some() => Err("has a user name or a password"),
        "http" if !is_loopback(&url) => Err("must use https, unless it is on loopback"),
        scheme if BROWSER_SCHEMES.contains(&scheme) => Err("has a scheme that leads to no app"),
        _ => Ok(typed.into()),
    }
}

/// Exactly, except that a program on the partner's computer listens on whichever port is free (RFC 8252).
pub(super) fn matches(registered: &str, asked: &str) -> bool {
    let without_port = |address: &str| {
        let mut url = Url::parse(&check(address).ok()?).ok().filter(is_loopback)?;
        url.set_port(None).ok().map(|()| url)
    };
    registered == asked || without_port(registered).is_some_and(|registered| Some(registered) == without_port(asked))
}

/// Who gets the access, for the partner to judge. Unlike an app's name, it cannot be made up.
pub(super) fn destination(address: &str) -> String {
    match Url::parse(address) {
        Ok(url) if url.scheme() == "https" => url.host_str().unwrap_or_default().into(),
        Ok(url) if is_loopback(&url) => "a program on your computer".into(),
        Ok(url) => format!("the program that opens {}: links", url.scheme()),
        Err(_) => address.into(),
    }
}

fn is_loopback(url: &Url) -> bool {
    addresses::is_loopback(url) && url.scheme() == "http"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_port_of_a_loopback_address_may_differ() {
        for (registered, asked, expected) in [
            ("https://app.example/back", "https://app.example/back", true),
            ("https://app.example/back", "https://app.example:8443/back", false),
            ("https://app.example/back", "https://app.example/back/", false),
            ("https://app.example/back", "https://app.example/back?next=1", false),
            ("http://127.0.0.1:4000/back", "http://127.0.0.1:5000/back", true),
            ("http://[::1]/back", "http://[::1]:5000/back", true),
            ("http://127.0.0.1/back", "http://127.0.0.1:5000/other", false),
            ("http://127.0.0.1/back", "http://localhost/back", false),
            ("http://localhost/back", "http://localhost:1@app.example/back", false),
        ] {
            assert_eq!(matches(registered, asked), expected, "{asked}");
        }
    }
}
