//! Data that ends a validation which reads it for too long. The validator has no limits of its own.

use std::{
    borrow::Cow,
    cell::Cell,
    iter::Map,
    panic::{self, AssertUnwindSafe},
    ptr, slice,
    time::Instant,
};

use jsonschema::{
    JsonType,
    json::{Array, Json, Node, NodeIdentity, Object, SerdeJson},
};
use serde_json::Value;

/// Each error asks for its value once, and takes about a kilobyte.
const MOST_ERRORS: usize = 10_000;
const DEEPEST_STACK: usize = 16 << 20;

#[derive(Clone, Copy)]
struct Meter {
    deadline: Instant,
    errors: usize,
    stack_start: usize,
}

thread_local! {
    static METER: Cell<Option<Meter>> = const { Cell::new(None) };
}

/// None if `validate` had to be stopped.
pub fn until<T>(deadline: Instant, validate: impl FnOnce() -> T) -> Option<T> {
    METER.set(Some(Meter { deadline, errors: 0, stack_start: stack_place() }));
    panic::catch_unwind(AssertUnwindSafe(validate)).ok()
}

fn step(errors: usize) {
    let Some(mut meter) = METER.get() else { return };
    meter.errors += errors;
    METER.set(Some(meter));
    let depth = meter.stack_start.abs_diff(stack_place());
    if meter.errors > MOST_ERRORS || depth > DEEPEST_STACK || Instant::now() > meter.deadline {
        // Unlike a panic, this writes nothing to the log.
        panic::resume_unwind(Box::new(()));
    }
}

fn stack_place() -> usize {
    let local = 0u8;
    ptr::from_ref(std::hint::black_box(&local)).addr()
}

pub struct Metered;

#[derive(Clone, Copy)]
pub struct MeteredNode<'a>(pub &'a Value);

pub struct MeteredObject<'a>(&'a serde_json::Map<String, Value>);

pub struct MeteredArray<'a>(&'a [Value]);

impl Json for Metered {
    type Node<'a> = MeteredNode<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.into()
    }

    fn with_string_node<T>(_: &mut (), string: &str, look: impl FnOnce(MeteredNode) -> T) -> T {
        look(MeteredNode(&string.into()))
    }
}

impl<'a> MeteredNode<'a> {
    fn read(self) -> &'a Value {
        step(0);
        self.0
    }
}

impl<'a> Node<'a, Metered> for MeteredNode<'a> {
    type Object = MeteredObject<'a>;
    type Array = MeteredArray<'a>;
    type Number = <&'a Value as Node<'a, SerdeJson>>::Number;

    fn as_object(&self) -> Option<MeteredObject<'a>> {
        self.read().as_object().map(MeteredObject)
    }

    fn as_array(&self) -> Option<MeteredArray<'a>> {
        self.read().as_array().map(|items| MeteredArray(items))
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.read().as_str().map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<Self::Number> {
        Node::<SerdeJson>::as_number(&self.read())
    }

    fn as_boolean(&self) -> Option<bool> {
        self.read().as_bool()
    }

    fn is_null(&self) -> bool {
        self.read().is_null()
    }

    fn json_type(&self) -> JsonType {
        Node::<SerdeJson>::json_type(&self.read())
    }

    fn equals_value(&self, expected: &Value) -> bool {
        Node::<SerdeJson>::equals_value(&self.read(), expected)
    }

    fn to_value(&self) -> Cow<'a, Value> {
        step(1);
        Cow::Borrowed(self.0)
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Node::<SerdeJson>::identity(&self.read())
    }
}

type Member<'a> = (&'a str, MeteredNode<'a>);

impl<'a> Object<'a, Metered> for MeteredObject<'a> {
    type Node = MeteredNode<'a>;
    type MemberName = &'a str;
    type MembersIter = Map<serde_json::map::Iter<'a>, fn((&'a String, &'a Value)) -> Member<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, key: &String) -> Option<MeteredNode<'a>> {
        self.0.get(key).map(MeteredNode)
    }

    fn members(&self) -> Self::MembersIter {
        self.0.iter().map(|(name, value)| (name, MeteredNode(MeteredNode(value).read())))
    }
}

impl<'a> Array<'a, Metered> for MeteredArray<'a> {
    type Node = MeteredNode<'a>;
    type ElementsIter = Map<slice::Iter<'a, Value>, fn(&'a Value) -> MeteredNode<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        self.0.iter().map(MeteredNode)
    }

    fn is_unique(&self) -> bool {
        jsonschema::json::unique::is_unique(self.0)
    }
}
