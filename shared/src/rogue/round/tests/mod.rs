//! Tests of the rules. This file has the stage that they are played on.

mod simulation;

use std::sync::Arc;

use super::*;

/// The project's own tables, in `map`.
fn world(map: &str) -> World {
    World::parse(
        map,
        &project_file("resources/monsters.json"),
        &project_file("resources/items.json"),
    )
    .unwrap()
}

fn project_file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn default_world() -> Arc<World> {
    Arc::new(world(&project_file("map.txt")))
}
