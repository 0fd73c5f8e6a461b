// Moving from card to card, and what arrives while one is open.

// What would change the open card waits here, so that no key lands on something that its marker has not seen.
const waiting = { records: [], work: null, version: "" };
let cardBeforeFind = null;
// The view that Enter opens next, once nothing is left in this one.
let viewToOpen = "";

function tell(text, ...more) {
  fill($("news"), text && notice("", text, " ", more));
}

function refuse(text) {
  Object.assign($("refusal"), { textContent: text, hidden: !text });
  if (text) $("refusal").scrollIntoView({ block: "nearest" });
}

// Saves what has been typed. A box that is refused keeps its text and the focus.
function commit(ids = Object.keys(BOXES)) {
  for (const box of ids.map($).filter(isEdited)) {
    try {
      BOXES[box.id](box.value);
    } catch (error) {
      box.ariaInvalid = "true";
      box.focus();
      box.select();
      throw error;
    }
    box.dataset.saved = box.value;
    state.card.found = outcomeOf(state.card.papers[0], state.card.part);
  }
}

// Everything that a marker does goes through this.
function acting(action, boxes) {
  return (event) => {
    // After a click, Enter must move on and not press the same button again.
    if (event?.detail) event.currentTarget.blur();
    try {
      refuse("");
      commit(boxes);
      action();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refuse(error.message);
    }
    draw();
  };
}

function takeWaiting() {
  const known = waiting.records.splice(0);
  if (waiting.work) {
    const stored = [...state.ledger.records.values()].filter((record) => !state.work.seeds.includes(record));
    load(waiting.work, stored);
    waiting.work = null;
    undoable.length = 0;
  }
  known.forEach((record) => state.ledger.add(record));
  if (!views().some((view) => view.key === state.view)) state.view = firstView();
}

function firstView() {
  const all = views();
  return (all.find((view) => view.waiting) ?? all[0])?.key ?? REVIEW;
}

function openCard(card) {
  state.card = card ? { ...card } : null;
  for (const box of Object.keys(BOXES).map($)) {
    box.value = box.dataset.saved = "";
    box.blur();
  }
  $("paper").scrollTop = document.querySelector("main").scrollTop = 0;
  scrollTo(0, 0);
  fetchDrawn(
    onward()
      .filter((each, at) => each.part.written && (at < 3 || needsMarker(each)))
      .slice(0, 8)
      .map((each) => each.part.digest),
  );
  sync();
}

// `choose` picks the next card once all that was waiting has been taken in.
function move(choose) {
  tell("");
  viewToOpen = "";
  takeWaiting();
  openCard(choose());
}

const same = (card) => cardsOfView()[indexIn(cardsOfView(), card)];

function start() {
  const cards = cardsOfView().filter(passesFilter);
  return cards.find((card) => needsMarker(card) && !state.taken.has(placeOf(card))) ?? cards[0];
}

function showView(view, filter = "all") {
  Object.assign(state, { view, filter, find: "" });
  move(start);
}

function showHolders(item) {
  showView(questionOf(item, { name: item.question }), item.item);
}

function showStudent(paper, part) {
  if (!state.find) cardBeforeFind = state.card;
  Object.assign(state, { find: $("hide").checked ? `#${paper.number}` : paper.team[0], filter: "all" });
  move(() => same({ papers: [paper], part }) ?? start());
}

function leaveStudent() {
  state.find = "";
  move(() => same(cardBeforeFind) ?? start());
}

function step(by) {
  move(() => onward(by)[0] ?? same(state.card));
}

function next() {
  const { card } = state;
  if (!card) return;
  if (viewToOpen && !needsMarker(card)) return showView(viewToOpen);
  const twin = markOfTwin(card);
  if (isConfirmable(card.found)) change({});
  else if (twin) change({ ...draftOf(card.part, twin), comment: "", extra: 0 });
  const wasSettled = card.found.hold !== "conflict";
  move(() => {
    const now = same(card);
    // Another marker was on this answer too.
    if (wasSettled && now?.found.hold === "conflict") return now;
    const others = onward();
    const left = others.filter(needsMarker);
    if (left.length) return left.find((each) => !state.taken.has(placeOf(each))) ?? left[0];
    const isDone = !now || !needsMarker(now);
    if (isDone && (card.part.needsScore || state.view === HELD)) tellDone();
    // To move on would put a marked answer under the marker's next key.
    if (viewToOpen) return now ?? others[0];
    return isDone ? (others[0] ?? now) : now;
  });
}

function tellDone() {
  const more = views().find((view) => view.waiting);
  if (more && !state.find) viewToOpen = more.key;
  if (more)
    tell(
      "Nothing more needs you here.",
      link(`${viewToOpen ? "Press Enter to go" : "Go"} on to: ${labelOf(more)}`, () => showView(more.key)),
    );
  else
    tell(
      IS_SERVED
        ? "Everything is marked. Write the reports, or press Ctrl-C in the terminal to finish."
        : "Everything is marked. Download your marks, and send that file to your instructor.",
    );
}

const labelOf = (view) =>
  view.lesson && Object.keys(state.work.lessons).length > 1 ? `${view.lesson}: ${view.label}` : view.label;

function receive(records) {
  const { card } = state;
  const isNew = (record) =>
    !state.ledger.records.has(record.id) && !waiting.records.some((each) => each.id === record.id);
  const isOpen = (record) =>
    card &&
    record.kind === "mark" &&
    record.lesson === card.papers[0].lesson &&
    record.question === card.part.name &&
    card.papers.some((paper) => paper.team.some((id) => record.students.includes(id)));
  const news = records.filter(isNew);
  for (const record of news) isOpen(record) ? waiting.records.push(record) : state.ledger.add(record);
  const other = news.find(isOpen);
  if (other) tell(`${other.by} has just marked this answer too.`, link("Show that mark", refresh));
  if (news.length || records.some((record) => record.kind === "item")) draw();
}

function refresh() {
  move(() => same(state.card) ?? start());
}

async function fetchRegrade(version) {
  if (waiting.version === version) return;
  waiting.version = version;
  const work = await ask("/work", {}).catch(() => null);
  if (!work) return (waiting.version = "");
  if (waiting.version !== version) return;
  waiting.work = work;
  const { card } = state;
  const facts = (part) => part && keyOf(part.digest, part.automatic, part.outOf, part.needsScore);
  const isAsBefore = (old) => {
    const paper = work.papers.find((each) => each.lesson === old.lesson && each.team[0] === old.team[0]);
    return (
      facts(paper?.parts.map((at) => partOf(work, at)).find((part) => part.name === card.part.name)) ===
      facts(card.part)
    );
  };
  if (card && !card.papers.every(isAsBefore))
    return tell(
      "The class was graded again, and this answer or its score changed.",
      link("Show it as it is now", refresh),
    );
  const isBusy =
    document.querySelector("dialog[open]") ||
    Object.keys(BOXES)
      .map($)
      .some((box) => box === document.activeElement || isEdited(box));
  if (isBusy || waiting.records.length) return;
  takeWaiting();
  // The open card keeps its students, though an identical answer may have come in.
  const renewed = (old) => work.papers.find((each) => each.lesson === old.lesson && each.team[0] === old.team[0]);
  const papers = card?.papers.map(renewed);
  state.card = card
    ? { papers, part: papers[0].parts.find((part) => part.name === card.part.name) }
    : (start() ?? null);
  tell("The class was graded again, and this page is up to date.");
  draw();
}
