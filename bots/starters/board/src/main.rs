mod clock;
mod protocol;
mod strategy;

fn main() -> std::io::Result<()> {
    protocol::play()
}
