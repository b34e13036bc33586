import { drawKnowledge } from "./graph.js";
import { byId, element, post } from "./shared.js";

const TAGS = { "": "any", _N: "noun", _V: "verb", _ADJ: "adjective", _ADV: "adverb" };
const tags = new Map(); // by a word and its number among the same words
let latest = 0;

function split(text) {
  const hasCommas = /;|,(?!\d{3}\b)/.test(text.replace(/["“].*?["”]/g, ""));
  const concept = hasCommas ? /(?:["“].*?["”]|,(?=\d{3}\b)|[^,;])+/g : /(?:["“].*?["”]|\s+(?=\()|\S)+/g;
  return (text.match(concept) ?? []).map((part) => part.replace(/["“”]/g, "").trim()).filter(Boolean);
}

function typedWords() {
  const words = split(byId("words").value);
  return words.map((word, i) => [word, `${word} ${words.slice(0, i).filter((w) => w === word).length}`]);
}

function showTags() {
  const untagged = typedWords().filter(([word]) => !/_|\)$/.test(word));
  byId("tags").replaceChildren(
    ...untagged.slice(0, 20).map(([word, key]) => {
      const options = Object.entries(TAGS).map(([value, name]) => element("option", { value }, name));
      const select = element("select", { onchange: () => tags.set(key, select.value) }, ...options);
      select.value = tags.get(key) ?? "";
      return element("label", {}, `${word} `, select);
    }),
  );
}

function highlighted({ text, spans }) {
  const characters = [...text]; // spans count code points
  const slice = (start, end) => characters.slice(start, end).join("");
  const item = element("li", {});
  let done = 0;
  for (const { start, end, concept } of spans.toSorted((a, b) => a.start - b.start)) {
    item.append(slice(done, start), element("mark", { title: concept }, slice(start, end)));
    done = end;
  }
  item.append(slice(done));
  return item;
}

async function ask(event) {
  event.preventDefault();
  const number = ++latest;
  const body = JSON.stringify({
    concepts: typedWords().map(([word, key]) => word + (tags.get(key) ?? "")),
    n: Number(byId("n").value || 1),
    topic: byId("topic").value,
    avoid: split(byId("avoid").value),
    simple: byId("simple").checked,
  });
  const result = await post("api/generate", { body, headers: { "Content-Type": "application/json" } })
    .then((response) => response.json())
    .catch((error) => ({ error: error.message, sentences: [], paths: [] }));
  if (number !== latest) return;
  byId("problem").textContent = [result.error, result.closest].filter(Boolean).join(": ");
  byId("sentences").replaceChildren(...result.sentences.map(highlighted));
  drawKnowledge(result);
}

byId("words").addEventListener("input", showTags);
byId("ask").addEventListener("submit", ask);
showTags();
