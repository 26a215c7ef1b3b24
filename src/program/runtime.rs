//! Java and Node size their heaps by the computer's memory, and would pass a bot's limit with mere garbage.

use std::path::Path;

/// What each runtime holds beside its heap, in MiB.
const JAVA_OVERHEAD: u64 = 48;
const NODE_OVERHEAD: u64 = 48;

/// Adds the options that fit a runtime to the limit. Those that the bot gives come later, and so override them.
pub fn fit_to_memory(argv: &mut Vec<String>, memory: Option<u64>) {
    let mib = memory.map(|bytes| bytes >> 20);
    let mut options = Vec::new();
    if Path::new(&argv[0]).ends_with("java") {
        // It would also print its warnings on stdout.
        options.extend(
            ["-XX:+IgnoreUnrecognizedVMOptions", "-Xlog:disable", "-XX:-UsePerfData"].map(String::from),
        );
        if let Some(mib) = mib.filter(|_| !argv.iter().any(|word| word.starts_with("-Xm"))) {
            // The default collector's own tables grow with the heap.
            let heap = left_for_heap(mib, JAVA_OVERHEAD + mib / 12);
            // Old garbage is first collected when the heap outgrows its initial size.
            options.extend([
                format!("-Xmx{heap}m"),
                format!("-Xms{}m", heap / 2),
                format!("-Xmn{}m", heap / 4),
            ]);
        }
    } else if let Some(mib) = mib.filter(|_| Path::new(&argv[0]).ends_with("node")) {
        let young = (mib / 64).clamp(1, 16);
        let old = left_for_heap(mib, NODE_OVERHEAD + 3 * young + mib / 64);
        options.extend([format!("--max-old-space-size={old}"), format!("--max-semi-space-size={young}")]);
    }
    argv.splice(1..1, options);
}

/// Under a limit that is too small for the runtime, it still has to start, and then forfeits for its memory.
fn left_for_heap(mib: u64, overhead: u64) -> u64 {
    mib.saturating_sub(overhead).max(mib / 4).max(8)
}

/// Whether a program's last words say that such a heap was too small for its data.
pub fn has_filled_heap(output: &str) -> bool {
    ["OutOfMemoryError: Java heap space", "OutOfMemoryError: GC overhead", "JavaScript heap out of memory"]
        .iter()
        .any(|words| output.contains(words))
}
