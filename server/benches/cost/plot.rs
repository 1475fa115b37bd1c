//! Cost against bots, as SVG.

use crate::{Subject, report::Cell};

const LEFT: f64 = 60.0;
const RIGHT: f64 = 540.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 330.0;
const COLOURS: [&str; 5] = ["#777777", "#1666c5", "#1b8a5a", "#c2571a", "#8e44ad"];

pub fn draw(cells: &[Cell], subjects: &[Subject], loads: &[usize]) -> String {
    let log = |bots: Option<&usize>| (*bots.unwrap_or(&1) as f64).ln();
    let (least, most) = (log(loads.iter().min()), log(loads.iter().max()));
    let x = |bots| LEFT + (RIGHT - LEFT) * (log(Some(&bots)) - least) / (most - least).max(1.0);
    let ceiling = (cells.iter().map(Cell::cost).fold(1.0, f64::max) / 25.0).ceil() * 25.0;
    let y = |cost: f64| BOTTOM - (BOTTOM - TOP) * cost / ceiling;

    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 390" font-family="sans-serif" font-size="13">"#.into(),
        r#"<rect width="720" height="390" fill="white"/>"#.into(),
        text(LEFT, 26.0, "start", "black", "CPU for each tick that a bot received, in µs"),
        text(LEFT, 376.0, "start", "black", "bots on one core (hollow: it no longer held 10 Hz)"),
    ];
    for cost in (0..=5).map(|fifth| ceiling * f64::from(fifth) / 5.0) {
        parts.push(format!(r##"<path d="M{LEFT} {:.0}H{RIGHT}" stroke="#dddddd"/>"##, y(cost)));
        parts.push(text(LEFT - 10.0, y(cost) + 4.0, "end", "black", &cost.to_string()));
    }
    parts.extend(
        loads.iter().map(|&n| text(x(n), BOTTOM + 22.0, "middle", "black", &n.to_string())),
    );
    for (row, (&subject, colour)) in subjects.iter().zip(COLOURS).enumerate() {
        let line = || cells.iter().filter(|cell| cell.subject == subject);
        let points: String =
            line().map(|c| format!("{:.0},{:.0} ", x(c.bots), y(c.cost()))).collect();
        let stroke = format!(r#"stroke="{colour}" stroke-width="2""#);
        parts.push(format!(r#"<polyline points="{points}" fill="none" {stroke}/>"#));
        parts.extend(line().map(|cell| {
            let (x, y, fill) =
                (x(cell.bots), y(cell.cost()), if cell.holds() { colour } else { "white" });
            format!(r#"<circle cx="{x:.0}" cy="{y:.0}" r="4" fill="{fill}" {stroke}/>"#)
        }));
        parts.push(text(
            RIGHT + 20.0,
            TOP + 4.0 + 22.0 * row as f64,
            "start",
            colour,
            subject.name(),
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}

fn text(x: f64, y: f64, anchor: &str, colour: &str, words: &str) -> String {
    format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}" fill="{colour}">{words}</text>"#)
}
