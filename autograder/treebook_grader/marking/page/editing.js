// Turning what a marker does into records.

class Refusal extends Error {}

const undoable = [];
const marker = () => browser.get("marker") || state.marker || session.marker;
const shown = (points) => String(cents(points)).replace("-", "−");
const signed = (points) => (cents(points) > 0 ? "+" : "") + shown(points);
const itemsOf = (mark) => mark.items.map((item) => state.ledger.item(item).at(-1)).filter(Boolean);
const pointsOf = (mark, outOf) => sum(itemsOf(mark).map((item) => worthOf(item, outOf)));

// A comma is as good as a point. Anything else is refused, since a browser would make some number of it.
function numberIn(text) {
  const typed = text.normalize("NFKC").trim().replace("−", "-").replace(",", ".");
  if (!typed) return null;
  if (!/^[-+]?(\d+\.?\d*|\.\d+)$/.test(typed))
    throw new Refusal(`“${text.trim()}” is not a number. Type one such as 1.5 or 1,5.`);
  if (/\.\d\d\d/.test(typed)) throw new Refusal(`“${text.trim()}” has more than two decimals.`);
  return Number(typed);
}

function newRecord(kind, lesson, question, fields) {
  const at = new Date().toISOString().replace(/\.\d+/, "");
  return { at, by: marker(), kind, lesson, question, ...fields, id: newId(), format: session.format };
}

// The lesson's own items are stored with the first record that may need them.
function write(records) {
  const isNeeded = (seed) =>
    records.some((each) => each.lesson === seed.lesson && each.question === seed.question);
  const seeds = state.work.seeds.filter(isNeeded);
  state.work.seeds = state.work.seeds.filter((seed) => !isNeeded(seed));
  keep([...seeds, ...records]);
}

// The mark as it stands, restated for the answer and points that are on show.
function draftOf(part, { mark, given, overtaken }) {
  const draft = {
    points: null,
    items: [],
    extra: 0,
    comment: "",
    out_of: part.outOf,
    answer: part.digest,
    automatic: part.automatic,
    unconfirmed: false,
  };
  if (!mark) return draft;
  Object.assign(draft, { extra: mark.extra, comment: mark.comment });
  if (overtaken) return draft;
  const base = mark.points ?? (given !== null && mark.automatic !== part.automatic ? (mark.automatic ?? 0) : null);
  return {
    ...draft,
    items: itemsOf(mark).map((item) => item.item),
    points: base === null ? null : scaled(mark, base, part.outOf),
  };
}

function markRecord({ papers, part }, fields, replaced = papers.flatMap((paper) => marksOf(paper, part))) {
  const { points, items, extra, comment, out_of, answer, automatic, unconfirmed } = fields;
  const given = givenBy(fields, pointsOf(fields, part.outOf), part);
  const words = [
    given !== null && `${cents(given)} of ${part.outOf}`,
    extra && `${extra} extra`,
    ...itemsOf(fields).map((item) => item.text.slice(0, 60)),
  ];
  return newRecord("mark", papers[0].lesson, part.name, {
    students: papers.map((paper) => paper.team[0]),
    gave: isBlank(fields) ? "nothing" : words.filter(Boolean).join("; "),
    ...{ points, items, extra, comment, out_of, answer, automatic, unconfirmed },
    replaces: [...new Set(replaced.map((mark) => mark.id))],
  });
}

// Each change is a card and its new mark. They are refused or made together, and undone together.
function give(changes) {
  for (const [{ part }, fields] of changes) {
    const given = givenBy(fields, pointsOf(fields, part.outOf), part);
    if (given !== null && !(0 <= given && given <= cents(part.outOf)))
      throw new Refusal(
        `That would make ${shown(given)}, and a mark here is from 0 to ${shown(part.outOf)}. Nothing was changed. Clear the mark to begin again.`,
      );
  }
  const before = changes.map(([card]) => [card, marksOf(card.papers[0], card.part)]);
  write(changes.map(([card, fields]) => markRecord(card, fields)));
  undoable.push({ before, card: state.card, view: state.view, find: state.find });
}

function change(fields, card = state.card) {
  give([[card, { ...draftOf(card.part, outcomeOf(card.papers[0], card.part)), ...fields }]]);
}

function undo() {
  const step = undoable.pop();
  if (!step) throw new Refusal("There is nothing to undo.");
  const marksNow = ({ papers, part }) => papers.flatMap((paper) => marksOf(paper, part));
  const other = step.before.flatMap(([card]) => marksNow(card)).find((mark) => mark.by !== marker());
  if (other) throw new Refusal(`${other.by} has marked that answer since, so it was not undone.`);
  const restored = (card, marks) =>
    (marks.length ? marks : [draftOf(card.part, {})]).map((mark) => markRecord(card, mark));
  write(step.before.flatMap(([card, marks]) => restored(card, marks)));
  Object.assign(state, { view: step.view, find: step.find });
  openCard(step.card);
}

function toggleItem(item) {
  const { part, found } = state.card;
  const draft = draftOf(part, found);
  if (draft.items.includes(item.item)) return change({ items: draft.items.filter((each) => each !== item.item) });
  // A deduction from nothing can only be meant to come off full marks.
  const fromFull = item.points < 0 && part.automatic === null && found.given === null;
  change({ items: [...draft.items, item.item], points: fromFull ? part.outOf : draft.points });
}

// Through the lesson's items where they add up to it, so that the student sees them and a change to them counts.
function giveFullMarks() {
  const { part, papers } = state.card;
  const items = state.ledger.rubric(papers[0].lesson, part.name).map((versions) => versions.at(-1));
  const lessons = items.filter((item) => item.item.startsWith("rubric-") && item.points > 0 && !item.removed);
  const addUp =
    lessons.length &&
    !part.automatic &&
    cents(sum(lessons.map((item) => worthOf(item, part.outOf)))) === cents(part.outOf);
  change(
    addUp
      ? { points: null, items: [...lessons.map((item) => item.item), ...pointless()] }
      : { points: part.outOf, items: pointless() },
  );
}

const giveNothing = () => change({ points: 0, items: pointless() });
const clearScore = () => change({ points: null, items: [], extra: 0 });
const pointless = () =>
  itemsOf(draftOf(state.card.part, state.card.found))
    .filter((item) => !item.points)
    .map((item) => item.item);

function checkedScore(text, outOf) {
  const score = numberIn(text);
  if (score !== null && !(0 <= score && score <= cents(outOf)))
    throw new Refusal(
      `${text.trim()} is out of range: a mark here is from 0 to ${shown(outOf)}. It was not saved.`,
    );
  return score;
}

function typeScore(text) {
  const { part, found, papers } = state.card;
  if (part.name === WHOLE) return scoreWhole(papers[0], text);
  const score = checkedScore(text, part.outOf);
  if (score === null) return change({ points: null, items: [] });
  change({ points: Number((score - pointsOf(draftOf(part, found), part.outOf)).toFixed(6)) });
}

// One score for a file that could not be read, shared among its parts by their points.
function scoreWhole(paper, text) {
  const parts = paper.parts.filter((part) => part.name !== WHOLE);
  const outOf = sum(parts.map((part) => part.outOf));
  const score = checkedScore(text, outOf);
  let [worth, shared] = [0, 0];
  give(
    parts.map((part) => {
      worth += part.outOf;
      const points = cents(((score ?? 0) * worth) / (outOf || 1) - shared);
      shared += points;
      const card = cardOf(paper, part);
      return [card, { ...draftOf(part, card.found), items: [], points: score === null ? null : points }];
    }),
  );
}

function acceptAutomatic() {
  const { papers, part } = state.card;
  const cards =
    part.name === WHOLE
      ? exercisesOf(papers[0])
          .filter((each) => isToDo(papers[0], each))
          .map((each) => cardOf(papers[0], each))
      : [state.card];
  give(cards.map((card) => [card, { ...draftOf(card.part, card.found), items: [], points: card.part.automatic }]));
}

function typeExtra(text) {
  const most = sum(state.card.papers[0].parts.map((part) => part.outOf));
  const extra = numberIn(text) ?? 0;
  if (extra < 0 || extra > most)
    throw new Refusal(
      `Extra credit is from 0 to ${shown(most)}, the points of the whole lesson. It was not saved.`,
    );
  change({ extra });
}

// A comment alone does not confirm a mark that is held.
function typeComment(text) {
  const { card } = state;
  const { mark, hold } = card.found;
  if (hold && mark) write([markRecord(card, { ...mark, comment: text.trim() })]);
  else change({ comment: text.trim() });
}

function holdersOf(item) {
  const hasIt = (mark) => mark?.items.includes(item.item);
  const holders = [];
  for (const paper of state.work.papers) {
    const at = paper.parts.findIndex((part) => part.name === item.question);
    const found = outcomesOf(paper)[at];
    if (found && (hasIt(found.mark) || found.rivals.some(hasIt))) holders.push({ part: paper.parts[at], found });
  }
  return holders;
}

// `versions` are those that the marker saw, and none for a new item.
function saveItem(versions, fields) {
  const { papers, part } = state.card;
  const old = versions.at(-1);
  if (Math.abs(fields.points) > part.outOf)
    throw new Refusal(`An item is worth from −${shown(part.outOf)} to ${shown(part.outOf)} here.`);
  const item = newRecord("item", papers[0].lesson, part.name, {
    removed: false,
    ...fields,
    out_of: part.outOf,
    item: old?.item ?? `item-${newId().slice(0, 8)}`,
    place: old?.place ?? state.ledger.rubric(papers[0].lesson, part.name).length,
    replaces: versions.map((each) => each.id),
  });
  const broken = holdersOf(item).filter(({ part, found: { mark, hold, overtaken } }) => {
    if (!mark || overtaken || hold === "range") return false;
    const given = givenBy(
      mark,
      sum(itemsOf(mark).map((each) => worthOf(each.item === item.item ? item : each, part.outOf))),
      part,
    );
    return given !== null && (given < 0 || given > cents(part.outOf));
  });
  if (broken.length && versions.length === 1)
    throw new Refusal(
      `That would put the marks of ${counted(broken.length, "student")} outside 0 to ${shown(part.outOf)}. To move points between items, lower one before you raise the other.`,
    );
  write([item]);
  return item;
}
