//! Java and Node size their heaps by the computer's memory, and would pass a bot's limit with mere garbage.

use std::path::Path;

/// Adds the options that fit a runtime to the limit. Those that the bot gives come later, and so prevail.
///
/// The greatest heap is the whole limit, so a bot that really needs more still forfeits for its memory.
pub fn fit_to_memory(argv: &mut Vec<String>, memory: Option<u64>) {
    let mib = memory.map(|bytes| bytes >> 20);
    let mut options = Vec::new();
    if Path::new(&argv[0]).ends_with("java") {
        // It would also print its warnings on stdout.
        options.extend(
            ["-XX:+IgnoreUnrecognizedVMOptions", "-Xlog:disable", "-XX:-UsePerfData"].map(String::from),
        );
        if let Some(mib) = mib.filter(|_| !argv.iter().any(|word| word.starts_with("-Xm"))) {
            // Old garbage is first collected when the heap outgrows its initial size.
            options.extend([format!("-Xmx{mib}m"), format!("-Xms{}m", mib / 4), format!("-Xmn{}m", mib / 8)]);
        }
    } else if let Some(mib) = mib.filter(|_| Path::new(&argv[0]).ends_with("node")) {
        let young = (mib / 32).clamp(1, 16);
        options.extend([format!("--max-old-space-size={mib}"), format!("--max-semi-space-size={young}")]);
    }
    argv.splice(1..1, options);
}
