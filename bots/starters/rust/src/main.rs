mod clock;
mod evaluation;
mod protocol;
mod rules;
mod search;
mod strategy;

fn main() -> std::io::Result<()> {
    protocol::play()
}
