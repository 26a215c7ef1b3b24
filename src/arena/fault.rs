//! A bot's own fault, in words from which its author can mend it.

use serde_json::Value;

use crate::game::{Evidence, Forfeit, reason};
use crate::process::{Breach, ExitStatus, MAX_LINE};
use crate::text;

/// How much of an offending line is kept.
const QUOTED: usize = 200;

#[derive(Clone, Debug)]
pub struct Fault {
    pub reason: &'static str,
    /// Goes on from "it": "slept for 5 s".
    detail: String,
    when: Option<&'static str>,
    /// Further sentences on what to do.
    advice: Option<Box<str>>,
    pub evidence: Box<Evidence>,
}

/// What came of asking a bot for something.
pub type Judged<T> = Result<T, Fault>;

impl Fault {
    fn new(reason: &'static str, detail: String, evidence: Evidence) -> Self {
        Self { reason, detail, when: None, advice: None, evidence: Box::new(evidence) }
    }

    pub fn resigned() -> Self {
        Self::new(reason::RESIGNED, "resigned".into(), Evidence::default())
    }

    /// `why` goes on from "which".
    pub fn protocol(line: &[u8], why: &str) -> Self {
        let line = text::excerpt(line.trim_ascii_end(), QUOTED);
        let detail = format!("wrote `{line}`, which {why}");
        Self::new(reason::PROTOCOL, detail, Evidence { line: Some(line), ..Evidence::default() })
    }

    pub fn endless_line(line: &[u8]) -> Self {
        Self::protocol(line, &format!("is longer than {} MiB and has no newline", MAX_LINE >> 20))
    }

    pub fn illegal_move(attempted: Value, why: &str) -> Self {
        let detail = format!(
            "played {}, which is illegal: {}",
            text::quoted(&attempted.to_string()),
            why.trim_end_matches('.')
        );
        Self::new(
            reason::ILLEGAL_MOVE,
            detail,
            Evidence { attempted: Some(attempted), ..Evidence::default() },
        )
    }

    /// `status` is `None` if the bot lives on without its stdout.
    pub fn crash(status: Option<ExitStatus>) -> Self {
        let detail = match status {
            Some(status) => format!("ended with {status} before it answered"),
            None => "closed its stdout before it answered".into(),
        };
        let status = status.map(|status| status.to_string().into());
        Self::new(reason::CRASH, detail, Evidence { status, ..Evidence::default() })
    }

    pub fn breach(breach: Breach) -> Self {
        let (reason, cpu_us) = match breach {
            Breach::Cpu { used, .. } => (reason::TIMEOUT, Some(used.as_micros() as u64)),
            Breach::Idle { .. } => (reason::STALLED, None),
            // Processes and scratch files are memory too.
            Breach::Memory { .. } | Breach::Tasks { .. } | Breach::Files { .. } => (reason::MEMORY, None),
        };
        Self::new(reason, breach.to_string(), Evidence { cpu_us, ..Evidence::default() })
    }

    /// For a stall with input that the bot has left unread.
    pub fn for_not_reading(mut self) -> Self {
        self.detail += " without answering. It does not read its stdin";
        self
    }

    /// Adds the likeliest cause of any other stall.
    pub fn with_stall_hint(mut self, unfinished_line: &[u8]) -> Self {
        self.detail += " without answering. ";
        self.detail += if unfinished_line.trim_ascii().is_empty() {
            "Does it flush stdout after each line?"
        } else {
            self.evidence.line = Some(text::excerpt(unfinished_line, QUOTED));
            "It began a line but did not finish it. Does it end each line with a newline, and flush stdout?"
        };
        self
    }

    /// For a runtime that gave up because the heap that fits the memory limit was full.
    pub fn with_full_heap(self) -> Self {
        Self {
            reason: reason::MEMORY,
            detail: "needed a larger heap than its memory limit allows".into(),
            ..self
        }
    }

    /// Adds to any advice that it has.
    pub fn with_advice(self, advice: Option<String>) -> Self {
        let all: Vec<&str> = self.advice.as_deref().into_iter().chain(advice.as_deref()).collect();
        Self { advice: (!all.is_empty()).then(|| all.join(" ").into()), ..self }
    }

    /// Adds when it happened, going on from "while".
    pub fn during(self, when: &'static str) -> Self {
        Self { when: Some(when), ..self }
    }

    pub fn into_forfeit(self, seat: usize, ply: usize) -> Forfeit {
        let (detail, is_fault) = (self.sentence(), reason::is_fault(self.reason));
        let evidence = is_fault.then_some(*self.evidence);
        Forfeit { seat, ply: Some(ply), reason: self.reason.into(), detail, evidence }
    }

    pub fn sentence(&self) -> String {
        let stop = if self.detail.ends_with('?') { "" } else { "." };
        let advice = self.advice.as_ref().map(|advice| format!(" {advice}")).unwrap_or_default();
        match self.when {
            None => format!("It {}{stop}{advice}", self.detail),
            Some(when) => format!("While {when}, it {}{stop}{advice}", self.detail),
        }
    }
}
