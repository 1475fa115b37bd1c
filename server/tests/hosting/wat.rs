//! Small guests, written in WebAssembly's text format.

use std::{fs, path::Path};

/// The imports, a memory, and helpers. A message arrives at 4096, and its length is put at 8.
const PRELUDE: &str = r#"
    (import "tenhertz:bot/host" "receive" (func $receive (param i32)))
    (import "tenhertz:bot/host" "send" (func $send (param i32 i32)))
    (import "tenhertz:bot/host" "log" (func $log (param i32 i32)))
    (import "tenhertz:bot/host" "fetch" (func $fetch (param i32 i32 i32)))
    (import "tenhertz:bot/host" "seed" (func $seed (result i64)))
    (import "tenhertz:bot/host" "clock" (func $clock (result i64)))
    (memory (export "memory") 32)
    (data (i32.const 100) "{\"type\":\"act\",\"action\":{\"do\":\"wait\"}}\n")
    (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) (i32.const 4096))

    ;; Whether there is another message.
    (func $next (result i32) (call $receive (i32.const 0)) (i32.load8_u (i32.const 0)))
    (func $is_tick (result i32) (i32.eq (i32.load8_u (i32.const 4105)) (i32.const 116)))
    (func $wait (call $send (i32.const 100) (i32.const 37)))
    (func $log_message
        (call $log (i32.const 4096) (i32.load (i32.const 8)))
        (call $log (i32.const 137) (i32.const 1)))

    ;; Filling memory costs one fuel a byte, and very little time.
    (func $burn (param $millions i32)
        (loop $more
            (memory.fill (i32.const 1000000) (i32.const 0) (i32.const 1000000))
            (br_if $more (local.tee $millions (i32.sub (local.get $millions) (i32.const 1))))))
"#;

/// A bot that runs `on_tick` for each tick, where `$ticks` counts those before. `more` is added to
/// its module.
pub fn bot(on_tick: &str, more: &str) -> String {
    format!(
        r#"(module {PRELUDE} {more}
            (func (export "main") (param i32 i32) (result i32) (local $ticks i32)
                (block $over (loop $messages
                    (br_if $over (i32.eqz (call $next)))
                    (if (call $is_tick) (then
                        {on_tick}
                        (local.set $ticks (i32.add (local.get $ticks) (i32.const 1)))))
                    (br $messages)))
                (i32.const 0)))"#
    )
}

/// Saves `text` in `folder` as `name.wasm`. Returns the BOT to give to `tenhertz match`.
pub fn save(folder: &Path, name: &str, text: &str) -> String {
    fs::write(folder.join(format!("{name}.wasm")), ::wat::parse_str(text).unwrap()).unwrap();
    format!("sandbox:{name}.wasm")
}
