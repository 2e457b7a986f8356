import { deflateSync } from "node:zlib";
import { type ExtractOptions, extract } from "searchwright";

export const URL_OF_PAGE = "https://site.example/guide/page";

/** A paragraph that reads as running text and can be told from others by `label`. */
export function prose(label: string, sentences = 3) {
  const sentence = "The keeper climbs the tower at dusk, trims the wick, and writes the weather in the log. ";
  return `<p>${label}. ${sentence.repeat(sentences)}</p>`;
}

export function times(count: number, make: (number: number) => string) {
  return Array.from({ length: count }, (_, index) => make(index + 1)).join("");
}

/** A whole page with a site's header and footer around `body`. */
export function site(body: string, head = "") {
  return `<!doctype html><html lang="en"><head><title>Lighthouses</title>${head}</head><body>
    <header><a href="/">Harbour</a><nav><a href="/a">NAV one</a> <a href="/b">NAV two</a></nav></header>
    ${body}<footer><p>FOOTER All rights reserved.</p></footer></body></html>`;
}

export function read(html: string, options: Partial<ExtractOptions> = {}) {
  return extract(html, { url: URL_OF_PAGE, ...options });
}

export async function markdownOf(html: string, options: Partial<ExtractOptions> = {}) {
  return (await read(html, options)).markdown;
}

/** Content that draws `text` at a height `y` of a PDF page. */
export function pdfLine(text: string, y: number, size = 12) {
  return `BT /F ${size} Tf 72 ${y} Td (${text}) Tj ET\n`;
}

/** A PDF with one page for each content stream, deflated `layers` times. */
export function pdf(pages: (string | Buffer)[], { info = "", trailer = "", layers = 1 } = {}) {
  const objects: (string | Buffer)[] = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${5 + index * 2} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    `<< ${info} >>`,
  ];
  for (const content of pages) {
    let data = Buffer.from(content);
    for (let layer = 0; layer < layers; layer++) data = deflateSync(data);
    const start = `<< /Length ${data.length} /Filter [${"/FlateDecode ".repeat(layers)}] >>\nstream\n`;
    objects.push(
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> /Contents ${objects.length + 2} 0 R >>`,
      Buffer.concat([Buffer.from(start), data, Buffer.from("\nendstream")]),
    );
  }
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  objects.forEach((object, index) => {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object.toString("latin1")}\nendobj\n`;
  });
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 4 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF`;
  return Buffer.from(file + table + end, "latin1");
}
