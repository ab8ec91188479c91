// Draws the `view` that editor.py sends, and sends back each click as a method's name and values.

const PAUSE_MS = 500; // after the last key, before the text is predicted

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children); // strings become text, never markup
  return made;
}

const percent = (rate) => (rate === null ? "–" : `${Math.round(100 * rate)}%`);
const shade = (rate) => `background: rgb(213 94 0 / ${Math.round(60 * rate)}%)`;
const written = (gap) => [gap.prefix, element("u", {}, gap.ending)];

function render({ model, el }) {
  let waiting = 0;
  let typing;

  function send(action, ...values) {
    el.ariaBusy = ++waiting > 0;
    model.send({ action, values });
  }

  function button(label, content, action, ...values) {
    const onclick = () => send(action, ...values);
    return element("button", { ariaLabel: label, title: label, onclick }, ...content);
  }

  function word(piece) {
    const whole = piece.prefix + piece.ending;
    const isGap = "rate" in piece;
    const content = isGap ? [...written(piece), element("sub", {}, percent(piece.rate))] : [whole];
    const made = button(`${isGap ? "Restore" : "Gap"} ${whole}`, content, "toggle", piece.start);
    if (isGap) Object.assign(made, { style: shade(piece.rate), title: piece.reason });
    made.id = `word-${piece.start}`;
    return [piece.before, made];
  }

  function row(gap, index) {
    const whole = gap.prefix + gap.ending;
    const other = element("input", {
      placeholder: "another",
      ariaLabel: `Another answer for ${whole}`,
      size: 7,
      onchange: () => send("accept", gap.start, other.value),
    });
    const cells = [
      [`${index + 1}`],
      [
        button(`Show less of ${whole}`, ["‹"], "move_cut", gap.start, -1),
        button(`Show more of ${whole}`, ["›"], "move_cut", gap.start, 1),
        " ",
        ...written(gap),
      ],
      [element("span", { style: shade(gap.rate) }, percent(gap.rate))],
      [gap.reason],
      [
        ...gap.accepted.map((it) => button(`Reject ${it}`, [`✓ ${it}`], "reject", gap.start, it)),
        ...gap.suggested.map((it) => button(`Accept ${it}`, [`+ ${it}`], "accept", gap.start, it)),
        other,
      ],
    ];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, ...cell)));
  }

  const choice = element("select", { ariaLabel: "Passage", onchange: () => send("show", choice.value) });
  const undo = button("Undo", ["Undo"], "undo");
  const file = element("input", { ariaLabel: "File", value: "edited_passages.csv" });
  const save = element("button", { onclick: () => send("save", file.value) }, "Save");
  const mean = element("p", { role: "status" });
  const message = element("p", { role: "alert" });
  const passage = element("p", { className: "passage", dir: "auto" });
  const source = element("textarea", { ariaLabel: "Text", rows: 7, dir: "auto" });
  const rows = element("tbody");
  const headings = ["Gap", "Cut", "Wrong", "Why", "Second answers"];

  function write() {
    clearTimeout(typing);
    if (typing) send("write", source.value);
    typing = undefined;
  }
  source.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(write, PAUSE_MS);
  };
  source.onblur = write;

  function draw() {
    const view = model.get("view");
    const gaps = view.words.filter((piece) => "rate" in piece);
    const focused = el.getRootNode().activeElement;
    const { first, previous } = view.earlier;
    choice.replaceChildren(...view.ids.map((id) => new Option(id, id, false, id === view.id)));
    undo.disabled = previous === undefined;
    mean.replaceChildren(
      element("strong", {}, `${percent(view.mean)} wrong`),
      ` on ${gaps.length} ${gaps.length === 1 ? "gap" : "gaps"}. `,
      undo.disabled
        ? "Click a word to gap it or to restore it."
        : `It was ${percent(previous)} before this change, and ${percent(first)} at first.`,
    );
    message.textContent = view.message;
    passage.replaceChildren(...view.words.flatMap(word), view.rest);
    rows.replaceChildren(...gaps.map(row));
    if (focused !== source && !view.message) source.value = view.marked;
    if (focused?.id.startsWith("word-")) passage.querySelector(`#${focused.id}`)?.focus();
  }

  el.classList.add("ctestlab-editor");
  el.append(
    element("div", { className: "bar" }, choice, undo, file, save),
    mean,
    passage,
    message,
    element("details", {}, element("summary", {}, "Edit the text"), source),
    element(
      "table",
      {},
      element("thead", {}, element("tr", {}, ...headings.map((it) => element("th", {}, it)))),
      rows,
    ),
  );
  model.on("change:view", draw);
  model.on("msg:custom", () => (el.ariaBusy = (waiting = Math.max(waiting - 1, 0)) > 0));
  draw();
}

export default { render };
