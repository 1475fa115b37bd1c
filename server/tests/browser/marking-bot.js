// The bot that the agent's test runs: it marks a tile, makes a bad move on every fourth tick, and prints.

import { Bot, circling } from "./bot.js";

const [words] = process.argv.slice(2);
console.log(`pid ${process.pid} says ${words}`);
const bot = await Bot.connect(process.env.TENHERTZ_URL, { name: "marker" }, { game: "rogue" });
bot.onTick = (tick) => {
  const { x, y } = tick.view.you;
  bot.send({
    type: "debug",
    text: words,
    marks: [{ x: x + 2, y: y + 2, color: "#0102fe", label: "goal" }],
  });
  return tick.tick % 4 ? circling(tick) : { do: "drink", item: 0 };
};
