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
/// Tasks on a page of `ListTasks` when the caller names no size.
pub const DEFAULT_PAGE_SIZE: u32 = 50;
/// The most tasks on a page of `ListTasks`.
pub const MAX_PAGE_SIZE: u32 = 100;

/// Whether JSON text nests deeper than [`MAX_NESTING`].
pub fn nests_too_deep(json: &[u8]) -> bool {
    let mut depth = 0usize;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'[' | b'{' if depth == MAX_NESTING => return true,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => {
                while bytes.find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'\\') {
                    bytes.next();
                }
            }
            _ => {}
        }
    }
    false
}
