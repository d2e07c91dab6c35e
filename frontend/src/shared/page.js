import { h, render } from "preact";
import "./design.css";

/** Renders the component `Page`, with the data that the Python renderer embedded as its props. */
export async function mountPage(Page) {
  const bytes = Uint8Array.fromBase64(document.getElementById("data").textContent);
  const jsonStream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  render(h(Page, await new Response(jsonStream).json()), document.getElementById("root"));
}
