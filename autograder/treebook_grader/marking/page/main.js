// Moving about, the keys, and what arrives while the page is open.

const COMMENT_PAUSE_MS = 1000;
// What would change the open card waits here, so that no key lands on something that its marker has not seen.
const waiting = { records: [], work: null, version: "" };
let cardBeforeFind = null;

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
  state.card = card ?? null;
  for (const box of Object.keys(BOXES).map($)) {
    box.value = box.dataset.saved = "";
    box.blur();
  }
  $("paper").scrollTop = document.querySelector("main").scrollTop = 0;
  scrollTo(0, 0);
  fetchDrawn(onward().filter((each) => each.part.written).filter((each, at) => at < 3 || needsMarker(each)).slice(0, 8).map((each) => each.part.digest));
  sync();
}

// `choose` picks the next card once all that was waiting has been taken in.
function move(choose) {
  tell("");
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
  showView(keyOf(item.lesson, item.question), item.item);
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
  const twin = markOfTwin(card);
  if (["changed", "regraded"].includes(card.found.hold)) change({});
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
    return isDone ? (others[0] ?? now) : now;
  });
}

function tellDone() {
  const more = views().find((view) => view.waiting);
  if (more) tell("Nothing more needs you here.", link(`Go on to: ${labelOf(more)}`, () => showView(more.key)));
  else tell(IS_SERVED ? "Everything is marked. Write the reports, or press Ctrl-C in the terminal to finish." : "Everything is marked. Download your marks, and send that file to your instructor.");
}

const labelOf = (view) => (view.lesson && Object.keys(state.work.lessons).length > 1 ? `${view.lesson}: ${view.label}` : view.label);

function receive(records) {
  const { card } = state;
  const isNew = (record) => !state.ledger.records.has(record.id) && !waiting.records.some((each) => each.id === record.id);
  const isOpen = (record) =>
    card && record.kind === "mark" && record.lesson === card.papers[0].lesson && record.question === card.part.name &&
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
    return facts(paper?.parts.map((at) => work.parts[at]).find((part) => part.name === card.part.name)) === facts(card.part);
  };
  if (card && !card.papers.every(isAsBefore)) return tell("The class was graded again, and this answer or its score changed.", link("Show it as it is now", refresh));
  const isBusy = document.querySelector("dialog[open]") || Object.keys(BOXES).map($).some((box) => box === document.activeElement || isEdited(box));
  if (isBusy || waiting.records.length) return;
  takeWaiting();
  // The open card keeps its students, though an identical answer may have come in.
  const renewed = (old) => work.papers.find((each) => each.lesson === old.lesson && each.team[0] === old.team[0]);
  const papers = card?.papers.map(renewed);
  state.card = card ? { papers, part: papers[0].parts.find((part) => part.name === card.part.name) } : (start() ?? null);
  tell("The class was graded again, and this page is up to date.");
  draw();
}

function setOptions(select, options, value) {
  const key = keyOf(options);
  if (select.dataset.shown !== key) fill(select, options.map(([value, text]) => make("option", { value }, text)));
  select.dataset.shown = key;
  select.value = value;
}

function draw() {
  const { card } = state;
  const cards = cardsOfView();
  const menu = views().map((view) => [view.key, labelOf(view) + (view.waiting ? ` (${view.waiting} to do)` : "")]);
  setOptions($("view"), state.find ? [["found", "By student"], ...menu] : menu, state.find ? "found" : state.view);
  const filters = [["all", "All answers"], ["todo", "Still to do"], ["marked", "Marked by hand"]];
  const item = state.ledger.item(state.filter).at(-1);
  setOptions($("filter"), item ? [...filters, [item.item, `Got: ${item.text.slice(0, 40)}`]] : filters, state.filter);
  if ($("find") !== document.activeElement) $("find").value = state.find;

  const students = (some) => sum(some.map((each) => each.papers.length));
  const due = cards.filter((each) => each.part.needsScore || each.found.hold);
  const done = students(due.filter((each) => !needsMarker(each)));
  Object.assign($("progress"), { max: students(due) || 1, value: due.length ? done : 1 });
  $("done").textContent = due.length ? `${done} of ${students(due)} marked` : "";
  const listed = cards.filter(passesFilter);
  const at = indexIn(listed, card);
  $("position").textContent = at < 0 ? "" : `${at + 1} of ${listed.length}`;
  for (const box of Object.keys(BOXES).map($)) if (!isEdited(box)) box.ariaInvalid = null;
  $("marking").hidden = !card;
  drawStatus();
  if (!card) {
    cardKeys = new Map();
    return fill($("answer"), notice("", state.find ? "No student matches that." : "There are no answers to show here."));
  }
  card.found = outcomeOf(card.papers[0], card.part);
  drawReference(card);
  drawAnswer(card);
  drawMark(card);
}

function focusOn(id) {
  if ($(id).disabled || !$(id).offsetParent) return;
  $(id).focus();
  if (id !== "comment") $(id).select();
}

const KEYS = {
  enter: next,
  arrowright: () => step(1),
  arrowleft: () => step(-1),
  escape: () => state.find && leaveStudent(),
  u: undo,
  s: () => focusOn("score"),
  e: () => focusOn("extra"),
  c: () => focusOn("comment"),
  "/": () => focusOn("find"),
  h: () => $("hide").click(),
  "?": () => $("more").click(),
};

function onKey(event) {
  const { target } = event;
  if (document.querySelector("dialog[open]") || event.isComposing || event.altKey) return;
  const withControl = event.ctrlKey || event.metaKey;
  let key = event.key.toLowerCase();
  let action;
  if (target.id in BOXES) {
    if (key === "enter" && (withControl || target.id !== "comment")) action = next;
    if (key === "escape") {
      // A comment is kept, and a number that was not yet taken is dropped.
      if (target.id !== "comment") target.value = target.dataset.saved;
      action = () => target.blur();
    }
  } else if (target.id === "find") {
    if (key === "enter" || key === "escape") action = () => (target.blur(), key === "escape" && KEYS.escape());
  } else if (target.tagName !== "SELECT" && !withControl && !(key === "enter" && target.matches("button:focus-visible, summary:focus-visible, a"))) {
    // On a French keyboard the row of digits gives other signs.
    if (!(key in KEYS) && /^Digit/.test(event.code)) key = event.code.at(-1);
    action = cardKeys.get(key) ?? KEYS[key];
  }
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("arrow")) acting(action)();
}

function connect() {
  const chosen = (select, action) => (select.onchange = () => {
    const { value } = select;
    select.blur();
    acting(() => action(value))();
  });
  chosen($("view"), showView);
  chosen($("filter"), (filter) => ((state.filter = filter), move(start)));
  $("find").oninput = acting(() => {
    if (!state.find) cardBeforeFind = state.card;
    Object.assign(state, { find: $("find").value.trim(), filter: "all" });
    state.find ? move(() => cardsOfView().find((card) => card.part.name === cardBeforeFind?.part.name) ?? start()) : leaveStudent();
  });
  $("hide").checked = browser.get("hide") === "true";
  $("hide").onchange = acting(() => {
    browser.set("hide", $("hide").checked);
    if (state.find && state.card && $("hide").checked) state.find = `#${state.card.papers[0].number}`;
  });
  $("previous").onclick = acting(() => step(-1));
  $("following").onclick = acting(() => step(1));
  $("next").onclick = acting(next);
  $("undo").onclick = acting(undo);
  $("download").onclick = acting(download);
  $("download").hidden = IS_SERVED;
  $("reports").hidden = !IS_SERVED;
  const told = (promise) => promise.then(tell, (error) => tell(error.message)).then(draw);
  $("reports").onclick = acting(() => {
    tell("Writing the reports…");
    told(send([...saving.own.values()]).then(() => ask("/reports", {}, 900000)).then(() => "The grades, feedback, report and upload files now have every mark."));
  });

  $("more").onclick = () => (($("marker").value = marker()), $("more-dialog").showModal());
  $("more-dialog").onclose = () => document.activeElement.blur();
  $("marker").onchange = () => browser.set("marker", (state.marker = $("marker").value.trim()));
  $("take-label").textContent = IS_SERVED ? "Take in the files that markers sent back" : "Go on from a file that you downloaded in another browser";
  $("take").onchange = () => {
    $("more-dialog").close();
    told(takeIn($("take").files).then((text) => (refresh(), text)).finally(() => ($("take").value = "")));
  };

  // Drawing between the press and release of the mouse would swallow the click that took the focus.
  let isPressed = false;
  addEventListener("pointerdown", () => (isPressed = true), true);
  addEventListener("pointerup", () => (isPressed = false), true);
  const saveTyped = (ids) => acting(() => {}, ids);
  const afterClick = (action) => (isPressed ? addEventListener("pointerup", () => setTimeout(action), { once: true }) : action());
  for (const id of Object.keys(BOXES)) $(id).onchange = () => afterClick(() => isEdited($(id)) && saveTyped([id])());
  let pause;
  $("comment").oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(() => isEdited($("comment")) && saveTyped(["comment"])(), COMMENT_PAUSE_MS);
  };
  const saveAll = () => {
    for (const id of ["comment", "extra", "score"]) if (isEdited($(id))) saveTyped([id])();
    if (IS_SERVED && saving.own.size) send([...saving.own.values()]).catch(() => {});
  };
  addEventListener("pagehide", saveAll);
  document.addEventListener("visibilitychange", () => document.hidden && saveAll());
  addEventListener("beforeunload", (event) => (saveAll(), isAtRisk() && event.preventDefault()));
  addEventListener("keydown", onKey);
  if (IS_SERVED) setInterval(sync, POLL_MS);
  else addEventListener("storage", (event) => event.key?.startsWith(`${PREFIX}record/`) && receive(recover()));
}

load(firstWork, recover());
connect();
acting(() => showView(firstView()))();
