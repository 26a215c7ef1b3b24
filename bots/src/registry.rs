//! The list of built-in bots, and the reading of `NAME:KEY=VALUE,…`.

use referee_protocol::{Bot, Start};

use crate::{simple, sister};

/// Makes a bot for one game, or says why it declines.
pub type Factory = Box<dyn FnMut(&Start) -> Result<Box<dyn Bot>, String>>;

pub struct BuiltIn {
    pub name: &'static str,
    /// One line for the list that `referee bot` prints.
    pub about: &'static str,
    factory: fn() -> Factory,
}

pub const BUILT_INS: &[BuiltIn] = &[
    BuiltIn {
        name: "random",
        about: "plays any legal move",
        factory: || Box::new(|_| Ok(Box::new(simple::RandomMover))),
    },
    BuiltIn {
        name: "grandpa",
        about: "plays the first legal move",
        factory: || Box::new(|_| Ok(Box::new(simple::Grandpa))),
    },
    BuiltIn {
        name: "sister",
        about: "looks at each reply and keeps away from full cells (Chain Reaction only)",
        factory: || Box::new(|start| Ok(Box::new(sister::Sister::new(start)?))),
    },
];

/// The built-in that `text` names, without its `@`. Cheap: the referee calls it to check a name.
pub fn configure(text: &str) -> Result<Factory, String> {
    let (name, options) = text.split_once(':').unwrap_or((text, ""));
    let built_in = BUILT_INS.iter().find(|built_in| built_in.name == name).ok_or_else(|| {
        let known: Vec<_> = BUILT_INS.iter().map(|built_in| format!("@{}", built_in.name)).collect();
        format!("there is no built-in bot @{name}; there are {}", known.join(", "))
    })?;
    if !options.is_empty() {
        return Err(format!("@{name} takes no options"));
    }
    Ok((built_in.factory)())
}
