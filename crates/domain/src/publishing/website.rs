//! The settings of a website's binding.

use types::channels::{WebsiteBinding, WebsitePatch, WebsiteSettings};

use crate::{
    Error, Result,
    base::{PublicUrl, addresses, edits::Edits, text},
    catalog::door,
    store::rows::binding,
};

/// They go into one header, which a proxy's buffer must hold.
const MOST_ORIGINS: usize = 20;
/// Of all visitors of an agent together.
pub(super) const MESSAGES_PER_MINUTE: i64 = 600;

pub(crate) fn view(origin: &PublicUrl, row: &binding::Model) -> Result<WebsiteBinding> {
    let binding = door::binding_view(origin, row);
    // With `crossorigin` the browser names the page's origin, so a site that is not allowed gets no button.
    let snippet = format!(r#"<script src="{}/embed.js" crossorigin async></script>"#, binding.url);
    Ok(WebsiteBinding { snippet, binding, settings: row.website()?.unwrap_or_default() })
}

pub(super) fn edit(settings: &mut WebsiteSettings, patch: WebsitePatch, edits: &mut Edits) -> Result<()> {
    if let Some(origins) = patch.origins.map(origins).transpose()?.filter(|origins| *origins != settings.origins) {
        edits.note(format!("origins: {}", origins.join(" ")));
        settings.origins = origins;
    }
    if settings.origins.is_empty() {
        return Err(Error::invalid("origins", "Name at least one site, such as https://www.example.com."));
    }
    let color = patch.color.map(|typed| typed.as_deref().map(color).transpose()).transpose()?;
    edits.show_optional("colour", &mut settings.color, color, String::clone);
    let per_minute = &mut settings.messages_per_minute_per_address;
    for (field, held, wanted, most) in [
        ("messages_per_minute_per_address", per_minute, patch.messages_per_minute_per_address, MESSAGES_PER_MINUTE),
        (
            "daily_messages_per_address",
            &mut settings.daily_messages_per_address,
            patch.daily_messages_per_address,
            1_000_000,
        ),
        ("daily_tasks", &mut settings.daily_tasks, patch.daily_tasks, 1_000_000),
        ("daily_tokens", &mut settings.daily_tokens, patch.daily_tokens, 1_000_000_000),
        ("concurrent_tasks", &mut settings.concurrent_tasks, patch.concurrent_tasks, 200),
        ("storage_mib", &mut settings.storage_mib, patch.storage_mib, 1_000_000),
    ] {
        let wanted = wanted.map(|wanted| text::number(field, wanted, 1..=most)).transpose()?;
        edits.show(&field.replace('_', " "), held, wanted);
    }
    Ok(())
}

fn origins(typed: Vec<String>) -> Result<Vec<String>> {
    addresses::list("origins", &typed, (MOST_ORIGINS, "sites"), origin)
}

/// It holds nothing that has a meaning in a content security policy.
fn origin(typed: &str) -> Result<String, &'static str> {
    let origin = addresses::origin(typed)?;
    if origin.contains('[') {
        return Err("is an IPv6 address, which browsers cannot match. Use a host name");
    }
    if !origin.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.:/".contains(&byte)) {
        return Err("has a host name that browsers cannot match");
    }
    Ok(origin)
}

fn color(typed: &str) -> Result<String> {
    let color = typed.trim().to_ascii_lowercase();
    match color.strip_prefix('#') {
        Some(digits) if digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) => Ok(color),
        _ => Err(Error::invalid("color", "The colour must be written as #rrggbb, such as #0b6e4f.")),
    }
}
