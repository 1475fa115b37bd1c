//! The bot's recent past, as the messages that a page gets: bounded, and with no secret in it.

use std::collections::VecDeque;

use bytes::Bytes;
use serde_json::Value;
use tokio::sync::watch;

const HIDDEN: &str = "[hidden]";
/// Each topic's limit, beside its number of entries.
const LANE_BYTES: usize = 16 << 20;
/// A bot that signs in over and over collects a token each time.
const SECRETS_KEPT: usize = 64;

/// Each kind of entry is forgotten apart from the others, so that a flood of one hides no other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    /// Whether the bot is running.
    Process,
    /// Its name.
    Welcome,
    /// The `start` of each match, without which its ticks cannot be shown.
    Starts,
    /// Ticks, actions and endings: a minute and a half of rogue.
    Play,
    /// Its debug notes.
    Notes,
    /// What it printed, and what it was refused.
    Output,
}

impl Topic {
    const COUNT: usize = Self::Output as usize + 1;

    fn capacity(self) -> usize {
        match self {
            Self::Process | Self::Welcome => 1,
            Self::Starts => 100,
            Self::Play => 1800,
            Self::Notes | Self::Output => 1000,
        }
    }
}

#[derive(Default)]
pub(super) struct Journal(watch::Sender<Topics>);

#[derive(Default)]
struct Topics {
    topics: [Entries; Topic::COUNT],
    /// The number of the newest entry.
    written: u64,
    secrets: VecDeque<String>,
}

#[derive(Default)]
struct Entries {
    numbered: VecDeque<(u64, Bytes)>,
    bytes: usize,
}

impl Journal {
    pub fn write(&self, topic: Topic, mut message: Value) {
        self.0.send_modify(|all| {
            // The rest is the server's to word, and a short password could match its keys.
            if matches!(topic, Topic::Notes | Topic::Output) {
                scrub(&mut message, &all.secrets);
            }
            all.written += 1;
            all.topics[topic as usize].push(all.written, &message, topic.capacity());
        });
    }

    /// Keeps `secret` out of the bot's notes and output, those already written included.
    pub fn hide(&self, secret: &str) {
        self.0.send_modify(|all| {
            if secret.is_empty() || all.secrets.iter().any(|known| known == secret) {
                return;
            }
            all.secrets.push_front(secret.into());
            all.secrets.truncate(SECRETS_KEPT);
            for topic in [Topic::Notes, Topic::Output] {
                let entries = &mut all.topics[topic as usize];
                for (number, json) in std::mem::take(entries).numbered {
                    let mut message = serde_json::from_slice(&json).unwrap_or_default();
                    scrub(&mut message, &all.secrets);
                    entries.push(number, &message, topic.capacity());
                }
            }
        });
    }

    /// A reader that starts at the oldest entry.
    pub fn reader(&self) -> Reader {
        Reader { topics: self.0.subscribe(), read: 0 }
    }
}

impl Entries {
    fn push(&mut self, number: u64, message: &Value, capacity: usize) {
        let json = Bytes::from(message.to_string());
        self.bytes += json.len();
        self.numbered.push_back((number, json));
        while self.numbered.len() > capacity || self.bytes > LANE_BYTES {
            let Some((_, oldest)) = self.numbered.pop_front() else { break };
            self.bytes -= oldest.len();
        }
    }
}

/// Hides the secrets in all that a bot words freely: a `text`, and the `label` of each mark.
fn scrub(value: &mut Value, secrets: &VecDeque<String>) {
    for (key, field) in value.as_object_mut().into_iter().flatten() {
        match field {
            Value::String(text) if key == "text" || key == "label" => {
                for secret in secrets {
                    if text.contains(secret) {
                        *text = text.replace(secret, HIDDEN);
                    }
                }
            }
            Value::Array(marks) => marks.iter_mut().for_each(|mark| scrub(mark, secrets)),
            _ => {}
        }
    }
}

pub(super) struct Reader {
    topics: watch::Receiver<Topics>,
    read: u64,
}

impl Reader {
    /// The entries since the last call, oldest first.
    pub fn unread(&mut self) -> Vec<Bytes> {
        let all = self.topics.borrow_and_update();
        let since = std::mem::replace(&mut self.read, all.written);
        let newest = all.topics.iter().map(|topic| topic.numbered.iter().rev());
        let mut entries: Vec<_> =
            newest.flat_map(|topic| topic.take_while(|(number, _)| *number > since)).collect();
        entries.sort_by_key(|(number, _)| number);
        entries.into_iter().map(|(_, json)| json.clone()).collect()
    }

    /// Waits for the journal to change.
    pub async fn changed(&mut self) {
        let _ = self.topics.changed().await;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(reader: &mut Reader) -> Vec<Value> {
        reader.unread().iter().map(|json| serde_json::from_slice(json).unwrap()).collect()
    }

    #[test]
    fn a_flood_of_output_keeps_its_newest_lines_and_evicts_nothing_else() {
        let journal = Journal::default();
        journal.write(Topic::Starts, json!("start"));
        (0..5000).for_each(|line| journal.write(Topic::Output, json!(line)));
        journal.write(Topic::Play, json!("tick"));

        let mut reader = journal.reader();
        let entries = read(&mut reader);
        assert_eq!(entries.len(), 1002);
        assert_eq!(entries[..2], [json!("start"), json!(4000)]);
        assert_eq!(entries[1000..], [json!(4999), json!("tick")]);
        assert!(reader.unread().is_empty());
    }

    #[test]
    fn large_entries_are_bounded_by_their_size() {
        let journal = Journal::default();
        (0..20).for_each(|_| journal.write(Topic::Play, json!("x".repeat(1 << 20))));
        assert_eq!(journal.reader().unread().len(), 15);
    }

    #[test]
    fn a_secret_is_hidden_before_and_after_it_is_known() {
        let journal = Journal::default();
        journal.write(Topic::Output, json!({ "type": "output", "text": "I use \"put\"" }));
        journal.hide("put");
        journal.write(Topic::Notes, json!({ "marks": [{ "label": "put" }] }));
        let expected = [
            json!({ "type": "output", "text": "I use \"[hidden]\"" }),
            json!({ "marks": [{ "label": "[hidden]" }] }),
        ];
        assert_eq!(read(&mut journal.reader()), expected);
    }
}
