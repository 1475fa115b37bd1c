// The bot that the replay's test runs: it stands still, and from tick 10 has a new note every ten ticks.

import { Bot } from "./bot.js";

const [word] = process.argv.slice(2);
const bot = await Bot.connect(process.env.TENHERTZ_URL, { name: word }, { game: "rogue" });
bot.onTick = ({ tick, view: { you } }) => {
  const marks = [{ x: you.x + 2, y: you.y + 2, color: "#0102fe", label: "goal" }];
  if (tick >= 10) bot.send({ type: "debug", text: `${word} since ${tick - (tick % 10)}`, marks });
  return { do: "wait" };
};
