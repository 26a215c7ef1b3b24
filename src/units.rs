//! Times, sizes, seeds and options as users type them.

use std::time::SystemTime;

use bytesize::ByteSize;
use serde_json::Value;

const MAX_MS: u128 = 7 * 24 * 3600 * 1000;
const MIN_BYTES: u64 = 8 << 20;
/// Above this, JSON readers round integers.
pub const SEED_LIMIT: u64 = 1 << 53;

/// `50ms`, `0.5s`, `2m`: a whole number of milliseconds.
pub fn milliseconds(text: &str) -> Result<u64, String> {
    let time = humantime::parse_duration(&text.trim().to_lowercase()).map_err(|_| {
        format!("{text:?} is not a time; write a number and a unit, such as 50ms, 1s or 0.5s")
    })?;
    if time.subsec_nanos() % 1_000_000 != 0 || !(1..=MAX_MS).contains(&time.as_millis()) {
        return Err("a time is a whole number of milliseconds, from 1ms to 7 days".into());
    }
    Ok(time.as_millis() as u64)
}

/// `512MiB`, `2GB`.
pub fn bytes(text: &str) -> Result<u64, String> {
    match text.trim().parse::<ByteSize>() {
        Ok(ByteSize(bytes @ MIN_BYTES..SEED_LIMIT)) => Ok(bytes),
        _ => Err(format!(
            "{text:?} is not an amount of memory of at least 8MiB; write one such as 512MiB or 2GiB"
        )),
    }
}

/// `2027-01-31T23:59+01:00`, `2027-01-31 22:59:00Z`. A server's own zone is seldom its users', so one must be given.
pub fn instant(text: &str) -> Result<SystemTime, String> {
    let text = text.trim().to_uppercase().replace(" +", "+").replace(" -", "-").replace(" Z", "Z");
    let time = text.parse::<jiff::Timestamp>().ok().filter(|time| time.as_second() >= 0);
    time.map(SystemTime::from).ok_or_else(|| {
        "write a date, a time and its zone, such as 2027-01-31T23:59+01:00, or 2027-01-31T22:59Z for UTC"
            .into()
    })
}

pub fn seed(text: &str) -> Result<u64, String> {
    let seed = text.parse().ok().filter(|&seed| seed < SEED_LIMIT);
    seed.ok_or_else(|| format!("a seed is a whole number from 0 to {}", SEED_LIMIT - 1))
}

/// `KEY=VALUE`, where the value is JSON if it reads as that, and otherwise text.
pub fn option(text: &str) -> Result<(String, Value), String> {
    let parts = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
    let (key, value) = parts.ok_or("an option is KEY=VALUE, such as cards=3")?;
    Ok((key.trim().into(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}
