import { expect, test } from "vitest";
import { commandsIn, parsePage } from "../../../engine/lessons/page/parse.js";
import { fillPage } from "../../../engine/lessons/page/placeholders.js";
import { drawPage } from "../../../engine/lessons/page/terminal.js";
import { solutionOf } from "../../../engine/lessons/solution.js";
import { planOf } from "../spec/labs.js";

const fenced = (text, mark = "") => `\`\`\`\n${text}\n\`\`\`${mark}`;
const commands = (markdown) => [...commandsIn(parsePage(markdown)).values()];
const draw = (markdown, opens = false) =>
  drawPage(parsePage(markdown), {
    columns: 30,
    paint: (_, text) => text,
    opens: () => opens,
    numberOf: () => undefined,
  });

test.for([
  ["`ls`{{exec}} `pwd`{{copy}} `id`{{}} `who`", [{ text: "ls" }]],
  ["`ls`{{execute HOST2}}", [{ text: "ls", host: 1 }]],
  [fenced("a\nb", "{{exec interrupt}}"), [{ text: "a\nb", interrupts: true }]],
  [`<br>\n${fenced("a", "{{exec}}")}\n${fenced("b")}\n${fenced("c", "{{execute}}")}`, [{ text: "a" }, { text: "c" }]],
  ["1. Do:\n   ```sh\n   a\n   ```{{exec}}\n2. Then `b`{{exec}}", [{ text: "a" }, { text: "b" }]],
  [
    `<details><summary>Tip</summary>\n${fenced("echo '</details>'", "{{exec}}")}\n</details>`,
    [{ text: "echo '</details>'" }],
  ],
])("the commands of %j", ([markdown, expected]) => expect(commands(markdown)).toMatchObject(expected));

test("a page is wrapped, and its code is not", () => {
  const long = "one two three four five six seven eight";
  expect(
    draw(`# Title\n\n${long}\n\n${fenced(long, "{{copy}}")}\n\n- \`a\`{{}} &amp; <pod>\n- [b](http://c.test)`),
  ).toBe(`Title\n\none two three four five six\nseven eight\n\n${long}\n\n• \`a\` & <pod>\n• b (http://c.test)`);
});

test("a solution is folded until it is asked for", () => {
  const page = "Ask\n<br>\n<details><summary><b>Solution</b></summary>\n<br>\nThe `answer`\n</details>\nMore";
  expect(draw(page)).toBe("Ask\n\n▸ Solution (labwright lesson show --solution)\n\nMore");
  expect(draw(page, true)).toBe("Ask\n\n▾ Solution\n  The `answer`\n\nMore");
});

test("nothing on a page drives the terminal", () => {
  const evil = "\u001b]0;title\u0007\u001b[2J\u009b2J\r\u202e&#27;";
  const page = [
    `# ${evil}`,
    fenced(evil),
    `\`${evil}\` [${evil}](x${evil}) ![${evil}](y)`,
    `<p>${evil}</p>`,
    `<details><summary>${evil}</summary></details>`,
  ];
  expect(draw(page.join("\n\n"))).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});

test("the placeholders of both services are filled", () => {
  const page =
    "{{TRAFFIC_HOST2_80}} https://[[HOST_SUBDOMAIN]]-90-[[KATACODA_HOST]].environments.katacoda.com/a [[HOST2_IP]] {{NODE}} {{TRAFFIC_SELECTOR}} {{.Name}}";
  const traffic = { url: (node, port) => `${node}:${port}`, selector: "any" };
  expect(fillPage(page, planOf({ name: "demo" }), traffic)).toBe(
    "demo-2:80 demo-1:90/a 172.28.0.12 demo-1 any {{.Name}}",
  );
});

test("a page's own solution leaves out the command that is interrupted", () => {
  const markdown = "`cd /`{{exec}} `sleep 1d`{{exec}} `pwd`{{exec interrupt}}";
  expect(solutionOf({ markdown }, ["a"])).toMatchObject([{ run: "cd /\npwd", node: "a" }]);
});
