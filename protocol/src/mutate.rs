//! Damages valid input, for the property tests of every reader. Other packages' tests include it by its path.

use referee_protocol::Random;

/// What tends to trouble a reader of JSON, CSV or base64, set apart by `~`.
const PIECES: &[u8] =
    b"0~1~9~-~+~.~.0~e9~e999~128~32768~18446744073709551616~NaN~null~true~,~;~:~[~]~[]~{~}~\
    \"~\\~\\ud800~#~=~ ~\t~\r~\n~\x0c~\0~\xff~\xc3\xa9~\xef\xbb\xbf";

/// An endless stream of the samples, each with one to three small changes. It is the same in every run.
pub fn mutants(samples: &[impl AsRef<[u8]>]) -> impl Iterator<Item = Vec<u8>> {
    let pieces: Vec<_> = PIECES.split(|&byte| byte == b'~').collect();
    let mut random = Random::new(1);
    std::iter::repeat_with(move || {
        let mut bytes = samples[random.below(samples.len())].as_ref().to_vec();
        for _ in 0..=random.below(3) {
            let start = random.below(bytes.len() + 1);
            let end = bytes.len().min(start + random.below(3));
            let replacement = match random.below(8) {
                0 => Vec::new(),
                1 => vec![random.next_u64() as u8],
                2 => bytes.iter().skip(random.below(bytes.len())).take(random.below(16)).copied().collect(),
                _ => pieces[random.below(pieces.len())].to_vec(),
            };
            bytes.splice(start..end, replacement);
        }
        if random.below(16) == 0 {
            bytes.truncate(random.below(bytes.len()));
        }
        bytes
    })
}
