//! The learning curves as a picture: the errors on the left, the accuracy on the right.

use crate::Epoch;

const PANEL_WIDTH: f64 = 420.0;
const HEIGHT: f64 = 320.0;
// The edges of the plot within a panel.
const LEFT: f64 = 55.0;
const RIGHT: f64 = 400.0;
const TOP: f64 = 55.0;
const BOTTOM: f64 = 275.0;
/// The colour and the dashes of a panel's two curves, which differ in print too.
const STYLES: [(&str, &str); 2] = [("#0072b2", "none"), ("#d55e00", "6 3")];

type Curve = (&'static str, fn(&Epoch) -> f64);

/// An SVG document. There is at least one epoch.
pub fn curves_svg(epochs: &[Epoch]) -> String {
    let errors: [Curve; 2] = [("test", |epoch| epoch.test_loss), ("training", |epoch| epoch.train_loss)];
    let hits: [Curve; 2] =
        [("network", |epoch| epoch.test_accuracy), ("random legal move", |epoch| epoch.random_accuracy)];
    let (errors, hits) =
        (panel("Error (cross-entropy)", epochs, errors), panel("Test accuracy (%)", epochs, hits));
    let width = 2.0 * PANEL_WIDTH;
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{HEIGHT}" viewBox="0 0 {width} {HEIGHT}"
 font-family="sans-serif" font-size="12">
<title>Learning curves</title>
<rect width="100%" height="100%" fill="white"/>
<g>
{errors}
</g>
<g transform="translate({PANEL_WIDTH})">
{hits}
</g>
</svg>
"#
    )
}

fn panel(title: &str, epochs: &[Epoch], curves: [Curve; 2]) -> String {
    let values =
        || curves.iter().flat_map(|(_, value)| epochs.iter().map(value)).filter(|value| value.is_finite());
    let (lowest, highest) = (values().reduce(f64::min).unwrap_or(0.0), values().fold(0.0, f64::max));
    let step = round_step((highest - lowest).max(0.01) / 5.0);
    let (first, last) = ((lowest / step).floor(), (highest / step).floor() + 1.0);
    let y = |value: f64| BOTTOM - (value / step - first) / (last - first) * (BOTTOM - TOP);
    let x = |epoch: usize| LEFT + (epoch as f64 - 0.5) / epochs.len() as f64 * (RIGHT - LEFT);
    let text = |x: f64, y: f64, anchor: &str, text: &str| {
        format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{text}</text>"#)
    };

    let mut parts = vec![
        format!(r#"<text x="{LEFT}" y="20" font-size="14" font-weight="bold">{title}</text>"#),
        text((LEFT + RIGHT) / 2.0, BOTTOM + 35.0, "middle", "epoch"),
    ];
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    for value in (first as u32..=last as u32).map(|line| f64::from(line) * step) {
        parts.push(format!(r##"<path d="M{LEFT} {:.1}H{RIGHT}" stroke="#ddd"/>"##, y(value)));
        parts.push(text(LEFT - 6.0, y(value) + 4.0, "end", &format!("{value:.decimals$}")));
    }
    let stride = round_step((epochs.len() as f64 / 10.0).max(1.0)) as usize;
    for epoch in (stride..=epochs.len()).step_by(stride) {
        parts.push(text(x(epoch), BOTTOM + 17.0, "middle", &epoch.to_string()));
    }
    for (index, ((name, value), (colour, dashes))) in curves.into_iter().zip(STYLES).enumerate() {
        let stroke = format!(r#"fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}""#);
        let key = LEFT + 100.0 * index as f64;
        parts.push(format!(r#"<path d="M{key} 37h24" {stroke}/>"#));
        parts.push(text(key + 30.0, 41.0, "start", name));
        let mut points = Vec::new();
        for epoch in epochs.iter().filter(|epoch| value(epoch).is_finite()) {
            let (x, y) = (x(epoch.epoch), y(value(epoch)));
            points.push(format!("{x:.1},{y:.1}"));
            parts.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}"/>"#));
        }
        parts.push(format!(r#"<polyline points="{}" {stroke}/>"#, points.join(" ")));
    }
    parts.join("\n")
}

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}
