// Reads an embed's IR out of its children. The HTML parser has been there first, and what it took for markup is lost.

/** The text, and why it cannot be trusted if it cannot. */
export interface Content {
  source: string;
  fault?: string | undefined;
}

/** Frameworks leave comments like `<!--[-->` among their text. One with more in it may have been IR. */
const FRAMEWORK_COMMENT = /^[\s[\]$/!]*$/;
/** What highlighters put inside a pre. */
const HIGHLIGHTING = ["code", "span", "br"];
const ADVICE = 'Put the IR inside <script type="text/plain">, or write < as &lt; and & as &amp;.';

/** The IR is bare text, or in one pre, or in one script that holds data. Only a pre keeps its indentation. */
export function readContent(embed: Element): Content {
  const wrapper = soleWrapper(embed);
  const isPre = wrapper?.localName === "pre";
  const { text, markup } = textOf(wrapper ?? embed, isPre ? HIGHLIGHTING : []);
  const source = isPre ? text.replace(/\n$/, "") : dedent(text);
  if (markup) return { source, fault: `Not run: the browser took “${markup}” in this IR for HTML. ${ADVICE}` };
  return { source };
}

function soleWrapper(embed: Element): Element | undefined {
  const [first, ...others] = [...embed.childNodes].filter((node) =>
    node instanceof Text ? node.data.trim() : !isFrameworkComment(node),
  );
  return first instanceof Element && others.length === 0 && first.matches("pre, script") ? first : undefined;
}

/** The text under `root`, and how the first node starts that is neither text nor an `allowed` element. */
export function textOf(root: Element, allowed: string[]): { text: string; markup: string } {
  const walker = document.createTreeWalker(root);
  let text = "";
  let markup = "";
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Text) {
      text += node.data;
    } else if (node instanceof Element) {
      if (node.localName === "br") text += "\n";
      if (!allowed.includes(node.localName)) markup ||= `<${[node.localName, ...node.getAttributeNames()].join(" ")}>`;
    } else if (!isFrameworkComment(node)) {
      markup ||= `<!--${node.textContent}-->`;
    }
  }
  return { text, markup };
}

function isFrameworkComment(node: Node): boolean {
  return node instanceof Comment && FRAMEWORK_COMMENT.test(node.data);
}

/** Drops the blank lines around the text, and the indentation that its lines share. */
function dedent(text: string): string {
  const lines = text.trimEnd().split("\n");
  const indents = lines.map((line) => line.search(/[^ \t]/));
  const shared = indents.reduce((least, indent) => (indent < 0 ? least : Math.min(least, indent)), Infinity);
  return lines
    .slice(indents.findIndex((indent) => indent >= 0))
    .map((line) => line.slice(shared))
    .join("\n");
}
