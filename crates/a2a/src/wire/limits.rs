//! What a request may hold. Each limit is far above real use.

/// Levels of arrays and objects in one JSON document.
pub const MAX_NESTING: usize = 64;
/// Parts in one message.
pub const MAX_PARTS: usize = 256;
/// Tasks that one message refers to.
pub const MAX_REFERENCES: usize = 64;
/// Bytes of the files in one message or one artifact update.
pub const MAX_FILE_BYTES: usize = 25 << 20;
/// Bytes in a request, message, context or task id, and in a page token.
pub const MAX_ID_BYTES: usize = 256;
/// Bytes in the address, the token or the credentials of a push notification config.
pub const MAX_PUSH_FIELD_BYTES: usize = 4_096;
/// Tasks on a page of `ListTasks` when the caller names no size.
pub const DEFAULT_PAGE_SIZE: u32 = 50;
/// The most tasks on a page of `ListTasks`.
pub const MAX_PAGE_SIZE: u32 = 100;
/// Items in a request's own lists together: parts, ids, extensions and modes.
pub const MAX_REQUEST_ITEMS: usize = 4_096;

/// Why JSON text is not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Misshapen {
    #[error("nests deeper than {MAX_NESTING} levels")]
    TooDeep,
    #[error("has more than {0} items in its lists, outside of data and metadata")]
    TooManyItems(usize),
}

/// An item of the protocol's own lists takes up to seventy times its text in memory, so those are counted before any is
/// read. Data and metadata stay text, and may hold any number.
pub fn check_shape(json: &[u8], most_items: usize) -> Result<(), Misshapen> {
    // A bit for each open level, set for a list that counts.
    let (mut depth, mut counted, mut items) = (0, 0u64, 0);
    let (mut raw_from, mut last_string): (_, &[u8]) = (None, &[]);
    let mut at = 0;
    while let Some(byte) = json.get(at) {
        at += 1;
        match byte {
            b'[' | b'{' if depth == MAX_NESTING => return Err(Misshapen::TooDeep),
            b'[' | b'{' => {
                if raw_from.is_none() && counted & 1 == 0 && matches!(last_string, br#""data""# | br#""metadata""#) {
                    raw_from = Some(depth);
                }
                (depth, counted) = (depth + 1, counted << 1 | u64::from(*byte == b'[' && raw_from.is_none()));
                items += (counted & 1) as usize;
            }
            b']' | b'}' => {
                (depth, counted) = (depth.saturating_sub(1), counted >> 1);
                raw_from.take_if(|from| *from == depth);
            }
            b',' => items += (counted & 1) as usize,
            b'"' => {
                let string = &json[at - 1..];
                last_string = &string[..raw_json::string_length(string)];
                at += last_string.len() - 1;
            }
            _ => {}
        }
    }
    if items > most_items { Err(Misshapen::TooManyItems(most_items)) } else { Ok(()) }
}
