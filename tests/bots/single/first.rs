//! Plays the first legal move.

fn main() {
    for line in std::io::stdin().lines().map_while(Result::ok) {
        if line.contains(r#""start""#) {
            println!(r#"{{"type":"ready"}}"#);
        } else if let Some((_, legal)) = line.split_once(r#""legal":["#) {
            println!(r#"{{"type":"move","move":{}]}}"#, legal.split(']').next().unwrap());
        }
    }
}
