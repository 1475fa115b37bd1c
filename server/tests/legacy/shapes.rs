//! The fields of every server message, kept apart from the server's own types on purpose.
//!
//! `I` and `L` are integers of 32 and 64 bits, `F` a number, `S` a string, `B` a boolean, `a|b` one
//! of those strings, `[k]` a list and `k?` a `k` or null. `*` is an object named by its `type`.
//! A field marked `~` may be left out. No other may be, and none may be added.

use serde_json::Value;

const OBJECTS: &[(&str, &str)] = &[
    ("ClientConnectResponse", "type:S connectResult:S roundEntered:L?"),
    ("JsonFrameUpdate", "type:S gameTicks:L frame:L full:B selfState:Self worldState:World"),
    ("JsonActionMessageResponse", "type:S messageId:L actionResponse:*"),
    ("JsonHealthCheck", "type:S id:L"),
    ("JsonClientInterrupt", "type:S round:L interruptNumber:I"),
    ("JsonRoundComplete", "type:S nextRoundInSeconds:I"),
    (
        "JsonUpdateBrowserUI",
        "type:S gameTicks:L currentPlayerScore:L roundState:* ~currentRoundScores:[Score] \
         ~currentPlayerRank:L ~stats:[Stats] ~currentPlayerBestTotalScore:L \
         ~currentPlayerBestTotalRank:L ~inventory:[Stack] equipment:[Stack] ~combatEvents:[Blow] \
         ~newEventHtml:[S]",
    ),
    ("P", "x:I y:I"),
    ("Self", "playerId:L inventory:[Held]"),
    ("Held", "id:L containedObject:L"),
    (
        "World",
        "clientViewPosX:I clientViewPosY:I clientViewWidth:I clientViewHeight:I worldWidth:I \
         worldHeight:I roundSecsLeft:I frames:[Patch] visibleCreatures:[Creature] \
         visibleObjects:[Object] weapons:[Weapon] armours:[Armour] drinkables:[Drinkable] \
         tileProperties:[*] events:[*]",
    ),
    ("Patch", "x:I y:I w:I h:I data:[Cell]"),
    (
        "Creature",
        "creatureId:L name:S player:B position:P currHp:I maxHp:I level:I tileTypeNumber:I \
         weaponId:L armourIds:[L] effects:[Effect]",
    ),
    ("Object", "objectId:L containedObjectId:L position:P"),
    (
        "Weapon",
        "id:L name:S type:One-handed|Two-handed numAttackDice:I attackDiceSize:I attackPlus:I \
         hitRating:I attackRange:I tile:I",
    ),
    ("Armour", "id:L name:S type:Head|Chest|Legs|Feet|Shield defense:I tile:I"),
    ("Drinkable", "id:L tile:I effect:Effect"),
    ("Effect", "type:LIFE|DAMAGE_REDUCTION remainingTurns:I magnitude:I"),
    ("JsonStepActionEvent", "type:S frame:L eventId:L creatureId:L from:P to:P"),
    ("JsonCombatActionEvent", "type:S frame:L id:L attackerId:L defenderId:L hit:B damageDone:I"),
    ("JsonDrinkItemActionEvent", "type:S frame:L id:L playerId:L objectId:L"),
    ("JsonEquipActionEvent", "type:S frame:L id:L creatureId:L objectId:L"),
    ("JsonMoveInventoryItemActionEvent", "type:S frame:L id:L creatureId:L objectId:L dropItem:B"),
    ("JsonStepActionResponse", "type:S success:B newPosition:P? failReason:BLOCKED|OTHER?"),
    (
        "JsonCombatActionResponse",
        "type:S result:HIT|MISS|COULD_NOT_ATTACK damageDealt:I targetCreatureId:L",
    ),
    ("JsonPickUpItemActionResponse", "type:S success:B objectId:L dropItem:B"),
    ("JsonEquipActionResponse", "type:S success:B objectId:L"),
    ("JsonDrinkItemActionResponse", "type:S success:B id:L effect:Effect?"),
    ("JsonNullActionResponse", "type:S"),
    ("ACTIVE", "type:S roundId:L timeLeftInSeconds:I"),
    ("INACTIVE", "type:S nextRoundId:L nextRoundStartInSecs:I"),
    ("Score", "username:S score:L rank:L"),
    (
        "Stats",
        "username:S actionsPerSecond:F averageTimeBetweenActions:L numberOfTimesDied:I \
         passLastHealthCheck:B",
    ),
    ("Stack", "name:S quantity:I"),
    ("Blow", "x:I y:I frame:L damage:I"),
];

/// Panics unless `value` is exactly a `kind`.
pub fn check(value: &Value, kind: &str) {
    let fits = match kind {
        "I" => value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
        "L" => value.is_i64(),
        "F" => value.is_number(),
        "S" => value.is_string(),
        "B" => value.is_boolean(),
        "*" => return check(value, value["type"].as_str().expect("a type")),
        "Cell" => is_cell(value),
        _ if kind.ends_with('?') && value.is_null() => true,
        _ if kind.ends_with('?') => return check(value, kind.trim_end_matches('?')),
        _ if kind.contains('|') => kind.split('|').any(|choice| value == choice),
        _ if kind.starts_with('[') => {
            let list = value.as_array().unwrap_or_else(|| panic!("{value} is not a {kind}"));
            return list.iter().for_each(|item| check(item, &kind[1..kind.len() - 1]));
        }
        _ => return check_object(value, kind),
    };
    assert!(fits, "{value} is not a {kind}");
}

fn check_object(value: &Value, kind: &str) {
    let (_, fields) = OBJECTS.iter().find(|(name, _)| *name == kind).expect(kind);
    let mut found = 0;
    for (name, kind) in fields.split(' ').map(|field| field.split_once(':').unwrap()) {
        match value.get(name.trim_start_matches('~')) {
            Some(field) => {
                check(field, kind);
                found += 1;
            }
            None => assert!(name.starts_with('~'), "{value} lacks {name}"),
        }
    }
    assert_eq!(value.as_object().unwrap().len(), found, "{value} has a field that a {kind} lacks");
}

fn is_cell(value: &Value) -> bool {
    let is_layer = |layer: &Value| layer[0].as_i64() > Some(0) && layer.get(2).is_none();
    let parts = value.as_array().and_then(|parts| parts.split_first());
    parts.is_some_and(|(passable, layers)| {
        (passable == 0 || passable == 1) && !layers.is_empty() && layers.iter().all(is_layer)
    })
}
