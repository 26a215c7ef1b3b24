//! Times, sizes and seeds as users type them.

use std::time::{Duration, SystemTime};

use bytesize::ByteSize;

const MAX_MS: u128 = 7 * 24 * 3600 * 1000;
/// In seconds from 1970. RFC 3339 cannot write a later time.
const YEAR_10000: u64 = 253_402_300_800;
const MIN_BYTES: u64 = 8 << 20;
/// Above this, JSON readers round integers.
pub const SEED_LIMIT: u64 = 1 << 53;

/// `50ms`, `0.5s`, `2m`: a whole number of milliseconds.
pub fn milliseconds(text: &str) -> Result<u64, String> {
    let time = humantime::parse_duration(&text.trim().to_lowercase())
        .map_err(|_| format!("{text:?} is no time; write a number and a unit, such as 50ms, 1s or 0.5s"))?;
    if time.subsec_nanos() % 1_000_000 != 0 || !(1..=MAX_MS).contains(&time.as_millis()) {
        return Err("a time is a whole number of milliseconds, from 1ms to 7 days".into());
    }
    Ok(time.as_millis() as u64)
}

/// `512MiB`, `2GB`.
pub fn bytes(text: &str) -> Result<u64, String> {
    match text.trim().parse::<ByteSize>() {
        Ok(ByteSize(bytes @ MIN_BYTES..SEED_LIMIT)) => Ok(bytes),
        _ => Err(format!("{text:?} is no amount of memory from 8MiB up; write one such as 512MiB or 2GiB")),
    }
}

/// `2027-01-31T23:59+01:00`, `2027-01-31 22:59:00Z`. A server's own zone is seldom its users', so one must be given.
pub fn instant(text: &str) -> Result<SystemTime, String> {
    let parse = |text: &str| {
        let (local, zone) = text.split_at(text.rfind(['Z', '+', '-']).filter(|&at| at > 10)?);
        let local = local.trim_end();
        let seconds = if local.matches(':').count() == 1 { ":00" } else { "" };
        let time = humantime::parse_rfc3339_weak(&format!("{local}{seconds}")).ok()?;
        let digits = format!("{:0<4}", zone[1..].replace(':', ""));
        let [hours, minutes] =
            [digits.get(..2)?, digits.get(2..)?].map(|part| part.parse::<u8>().ok().map(u64::from));
        let ahead = Duration::from_mins(
            60 * hours.filter(|&hours| hours < 15)? + minutes.filter(|&minutes| minutes < 60)?,
        );
        match (&zone[..1], zone.len()) {
            ("Z", 1) | ("+", 3 | 5 | 6) => time.checked_sub(ahead),
            ("-", 3 | 5 | 6) => time.checked_add(ahead),
            _ => None,
        }
        .filter(|time| {
            time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.as_secs() < YEAR_10000)
        })
    };
    parse(&text.trim().to_uppercase()).ok_or_else(|| {
        "write a date, a time and its zone, such as 2027-01-31T23:59+01:00, or 2027-01-31T22:59Z for UTC"
            .into()
    })
}

pub fn seed(text: &str) -> Result<u64, String> {
    let seed = text.parse().ok().filter(|&seed| seed < SEED_LIMIT);
    seed.ok_or_else(|| format!("a seed is a whole number from 0 to {}", SEED_LIMIT - 1))
}
