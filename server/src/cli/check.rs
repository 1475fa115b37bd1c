//! `tenhertz check`: validates a rogue world and sums it up.

use std::io::{self, Write};

use anyhow::bail;
use tenhertz_shared::rogue::{ItemClass, Rogue, World};

use crate::games::{
    world_id,
    worlds::{Loaded, Source},
};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    source: Source,
}

pub(super) fn run(Args { source }: Args) -> anyhow::Result<()> {
    let loaded = source.load();
    print_warnings(&loaded);
    let verdict = match loaded.warnings.len() {
        0 => format!("{source} is ready to play"),
        1 => format!("{source} can be played, but see the warning"),
        count => format!("{source} can be played, but see the {count} warnings"),
    };
    let problems = match loaded.world {
        Ok(world) => {
            let mut out = io::stdout().lock();
            writeln!(out, "{verdict}\nfiles     {}", loaded.files.join(", "))?;
            return Ok(summarise(world, &mut out)?);
        }
        Err(problems) => problems,
    };
    for line in problems.lines() {
        // The exit status must tell of the faults even if no one is reading about them.
        let _ = writeln!(io::stderr(), "{line}");
    }
    bail!("{source} cannot be played")
}

pub(super) fn print_warnings(loaded: &Loaded) {
    for warning in &loaded.warnings {
        let _ = writeln!(io::stderr(), "warning: {warning}");
    }
}

fn summarise(world: World, out: &mut impl Write) -> io::Result<()> {
    let (terrain, census) = (world.terrain(), world.census());
    writeln!(out, "size      {}x{}", terrain.width(), terrain.height())?;
    writeln!(out, "walkable  {} tiles can be reached", census.reachable)?;
    match census.town {
        0 => writeln!(out, "town      none, so players start anywhere and danger is even")?,
        tiles => writeln!(out, "town      {tiles} tiles")?,
    }
    let (kinds, posts, roamers) = (world.monsters().len(), census.posts, census.roamers);
    writeln!(out, "monsters  {kinds} kinds; {posts} at posts and {roamers} roaming")?;
    let count = |is: fn(&ItemClass) -> bool| {
        world.items().iter().filter(|(_, kind)| is(&kind.class)).count()
    };
    writeln!(
        out,
        "items     {} weapons, {} armours and {} potions; {} loot tiles",
        count(|class| matches!(class, ItemClass::Weapon(_))),
        count(|class| matches!(class, ItemClass::Armour(_))),
        count(|class| matches!(class, ItemClass::Potion(_))),
        census.loot,
    )?;
    writeln!(out, "id        {}", world_id(&Rogue::new(world, 1)).unwrap_or_default())
}
