import { byId, element, post } from "./shared.js";

async function download(event) {
  event.preventDefault();
  const [file] = byId("file").files;
  const status = Object.assign(byId("sheet-status"), { className: "", textContent: "Writing…" });
  const query = new URLSearchParams({
    name: file?.name ?? "The list",
    column: byId("column").value,
    sheet: byId("sheet-name").value,
    header: !byId("no-header").checked,
    simple: byId("sheet-simple").checked,
  });
  try {
    const response = await post(`api/worksheet?${query}`, { body: file ?? byId("list").value });
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: "worksheet.html" }).click();
    status.textContent = "Open worksheet.html, read it through, and print it. The key has its own page.";
  } catch (error) {
    Object.assign(status, { className: "problem", textContent: error.message });
  }
}

byId("sheet").addEventListener("submit", download);
byId("list").addEventListener("input", () => (byId("file").value = "")); // the latest one counts
