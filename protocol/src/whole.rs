//! Reads the small integers of boards, moves and players. Many programs write 1 as `1.0`, so that counts too.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, Unexpected, Visitor};

pub struct Whole<T> {
    /// What an error says was expected.
    expected: &'static str,
    integer: PhantomData<T>,
}

impl<T> Whole<T> {
    pub fn new(expected: &'static str) -> Self {
        Self { expected, integer: PhantomData }
    }
}

impl<'de> DeserializeSeed<'de> for Whole<i8> {
    type Value = i8;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<i8, D::Error> {
        deserializer.deserialize_i8(self)
    }
}

impl<'de> DeserializeSeed<'de> for Whole<i16> {
    type Value = i16;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<i16, D::Error> {
        deserializer.deserialize_i16(self)
    }
}

impl<T: TryFrom<i64> + TryFrom<u64>> Visitor<'_> for Whole<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    #[inline]
    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        T::try_from(number).map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))
    }

    #[inline]
    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        T::try_from(number).map_err(|_| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        match T::try_from(number as i64) {
            Ok(whole) if number.fract() == 0.0 => Ok(whole),
            _ => Err(E::invalid_value(Unexpected::Float(number), &self)),
        }
    }
}
