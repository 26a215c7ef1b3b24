//! A short cut for reading a `turn` as this version of the referee lays it out.
//!
//! A general JSON parser spends longer on a turn's hundred small numbers than a quick bot spends on its
//! move. Any line of another layout is left to that parser.

use serde::de::DeserializeOwned;

use crate::{Move, Turn};

/// Fills in `turn`, keeping its buffers. After `None` it holds nothing of use.
pub fn turn(line: &str, turn: &mut Turn) -> Option<()> {
    let mut text = Scanner(line.as_bytes());
    turn.ply = text.after(br#"{"type":"turn","ply":"#)?.number()?;
    turn.player = text.after(br#","player":"#)?.number::<i8>()?.try_into().ok()?;
    turn.board.clear();
    text.after(br#","board":"#)?.array(|text| {
        text.array(|text| {
            turn.board.push(text.small()?.try_into().ok()?);
            Some(())
        })?;
        turn.board.end_row().ok()
    })?;
    let is_first = text.after(br#","last":"#)?.after(b"null").is_some();
    turn.last = if is_first { None } else { Some(text.one_move()?) };
    turn.legal.clear();
    text.after(br#","legal":"#)?.array(|text| text.one_move().map(|one| turn.legal.push(one)))?;
    turn.budget_ms = text.after(br#","budget_ms":"#)?.number()?;
    turn.seed = text.after(br#","seed":"#)?.number()?;
    turn.random.clear();
    text.after(br#","random":"#)?.array(|text| text.fraction().map(|one| turn.random.push(one)))?;
    matches!(text.0, b"}\n" | b"}").then_some(())
}

struct Scanner<'a>(&'a [u8]);

impl Scanner<'_> {
    #[inline]
    fn after<const N: usize>(&mut self, expected: &[u8; N]) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(expected)?;
        Some(self)
    }

    fn number<T: DeserializeOwned>(&mut self) -> Option<T> {
        let number;
        (number, self.0) = self.0.split_at(self.0.iter().position(|&byte| byte == b',' || byte == b']')?);
        serde_json::from_slice(number).ok()
    }

    /// Nearly all are `0.` and digits, which the standard library reads quicker.
    fn fraction(&mut self) -> Option<f64> {
        let digits = self.0.iter().skip(2).take_while(|byte| byte.is_ascii_digit()).count();
        match self.0.split_at_checked(2 + digits) {
            Some((number @ [b'0', b'.', _, ..], rest @ [b',' | b']', ..])) => {
                self.0 = rest;
                str::from_utf8(number).ok()?.parse().ok()
            }
            _ => self.number(),
        }
    }

    /// Most are a single digit.
    #[inline]
    fn small(&mut self) -> Option<i16> {
        let (length, value) = match *self.0 {
            [digit @ b'0'..=b'9', b',' | b']', ..] => (1, i16::from(digit - b'0')),
            [b'-', digit @ b'1'..=b'9', b',' | b']', ..] => (2, -i16::from(digit - b'0')),
            _ => return self.number(),
        };
        self.0 = &self.0[length..];
        Some(value)
    }

    #[inline]
    fn one_move(&mut self) -> Option<Move> {
        let mut read = Move::default();
        self.array(|text| read.push(text.small()?))?;
        Some(read)
    }

    /// One that is not empty.
    #[inline]
    fn array(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        item(self.after(b"[")?)?;
        while self.after(b",").is_some() {
            item(self)?;
        }
        self.after(b"]").map(drop)
    }
}

#[cfg(test)]
mod tests {
    use crate::mutate::mutants;
    use crate::{Board, Move, Player, Random, ToBot, Turn};

    #[test]
    fn reads_what_serde_writes_and_declines_anything_else() {
        let (mut random, mut read) = (Random::new(1), Turn::default());
        for ply in 0..200 {
            let mut board = Board::new(1 + random.below(4), 1 + random.below(4));
            board.cells_mut().fill_with(|| random.below(30) as i8 - 15);
            let mut one_move = || Move::new([random.below(30) as i16 - 1, random.below(1000) as i16]);
            let (last, legal) = ((ply > 0).then(&mut one_move), vec![one_move(), Move::new([2]), one_move()]);
            let (seed, random) = (random.next_u64() >> 11, vec![random.next_f64(), 1e-9, 0.0]);
            let turn = Turn { ply, player: Player::Second, board, last, legal, budget_ms: 12, seed, random };
            let line = serde_json::to_string(&ToBot::Turn(turn.clone())).unwrap() + "\n";
            assert_eq!((super::turn(&line, &mut read), &read), (Some(()), &turn));
            for other in [line.replace('}', r#","new":1}"#), line.replace(':', ": "), line[..ply % 90].into()]
            {
                assert_eq!(super::turn(&other, &mut read), None, "{other}");
            }
        }
    }

    #[test]
    fn whatever_it_reads_serde_reads_alike() {
        let samples = [
            r#"{"type":"turn","ply":0,"player":1,"board":[[0]],"last":null,"legal":[[1]],"budget_ms":5,"seed":7,"random":[0.5]}"#,
            r#"{"type":"turn","ply":31,"player":-1,"board":[[0,-3,12],[1,0,-10]],"last":[10,-1],"legal":[[0,0],[1,2,3,4]],"budget_ms":1000,"seed":3160934555119812,"random":[0.819835472360104,1e-9]}"#,
        ];
        let (mut read, mut accepted) = (Turn::default(), 0);
        for line in mutants(&samples).take(200_000).filter_map(|bytes| String::from_utf8(bytes).ok()) {
            if super::turn(&line, &mut read).is_some() {
                assert_eq!(serde_json::from_str(&line).ok(), Some(ToBot::Turn(read.clone())), "{line}");
                accepted += 1;
            }
        }
        assert!(accepted > 1000, "{accepted}");
    }
}
