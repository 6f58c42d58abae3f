//! Any request is refused in valid JSON, or its message survives being stored.

#![no_main]

use a2a::{
    Message,
    wire::{Call, Request},
};
use serde::de::IgnoredAny;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Request::parse(bytes, None) {
        Ok(Request { call: Call::Send(send) | Call::Stream(send), .. }) => {
            let stored = serde_json::to_string(&[&send.message]).unwrap();
            assert_eq!(serde_json::from_str::<[Message; 1]>(&stored).unwrap(), [send.message]);
        }
        Ok(_) => {}
        Err(refusal) => {
            let mut reply = Vec::new();
            refusal.reply.error(&mut reply, &refusal.error);
            serde_json::from_slice::<IgnoredAny>(&reply).unwrap();
        }
    }
});
