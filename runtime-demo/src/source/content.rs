//! A file's bytes, and how a recording stores them.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use base64::display::Base64Display;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer};
use serde::ser::{SerializeMap, Serializer};
use serde::{Deserialize, Serialize};

/// Text is stored as a string, so that it stays readable, and all else as `{"base64": "..."}`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Content(pub(super) Arc<Vec<u8>>);

impl Content {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }
}

impl Serialize for Content {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A buffer of small numbers may be sound UTF-8, but JSON takes six bytes for each zero.
        let text = str::from_utf8(&self.0).ok().filter(|text| !text.contains('\0'));
        if let Some(text) = text {
            return serializer.serialize_str(text);
        }
        let mut map = serializer.serialize_map(Some(1))?;
        map.serialize_entry(
            "base64",
            &format_args!("{}", Base64Display::new(&self.0, &BASE64_STANDARD)),
        )?;
        map.end()
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor).map(|bytes| Self(Arc::new(bytes)))
    }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a file, as text or in base64")
    }

    fn visit_str<E>(self, text: &str) -> Result<Vec<u8>, E> {
        Ok(text.into())
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Vec<u8>, A::Error> {
        #[derive(Deserialize)]
        struct Encoded<'a> {
            #[serde(borrow)]
            base64: Cow<'a, str>,
        }
        let Encoded { base64 } = Encoded::deserialize(MapAccessDeserializer::new(map))?;
        BASE64_STANDARD.decode(&*base64).map_err(de::Error::custom)
    }

    /// Format 1 has a number for each byte.
    fn visit_seq<A: de::SeqAccess<'de>>(self, bytes: A) -> Result<Vec<u8>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(bytes))
    }
}
