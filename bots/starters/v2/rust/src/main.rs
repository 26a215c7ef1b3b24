mod clock;
mod json;
mod protocol;
mod random;
mod stdout;
mod strategy;

fn main() -> std::io::Result<()> {
    protocol::play()
}
