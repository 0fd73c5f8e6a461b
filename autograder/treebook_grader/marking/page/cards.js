// The order of work. A card is one part of the papers that are marked together.

const { session, work: firstWork } = JSON.parse(document.getElementById("data").textContent);
const REVIEW = "review";
const HELD = "held";

const state = {
  work: null,
  ledger: null,
  // HTML for the texts of rubric items.
  markup: new Map(),
  // REVIEW, HELD or the key of a question. Finding a student puts it aside.
  view: "",
  find: "",
  filter: "all",
  marker: "",
  // Its papers stay the same while it is open, whatever happens to their marks.
  card: null,
  // The cards that other markers have open.
  taken: new Set(),
};

// Papers with the same part get the same object.
function partOf(work, at) {
  if (Array.isArray(work.parts[at])) {
    const [name, outOf, written, digest, readAs, automatic, needsScore, verdict] = work.parts[at];
    const [attempted, working, observation, advice, doubt, line, flags, failed] = verdict ?? [];
    const [unread, blank] = [!verdict, attempted === false];
    const facts = { name, outOf, written, unread, blank, digest, readAs, automatic, needsScore, working };
    work.parts[at] = { at, ...facts, verdict: { observation, advice, doubt, line, flags, failed } };
  }
  return work.parts[at];
}

function load(work, ownRecords) {
  for (const paper of work.papers) paper.parts = paper.parts.map((at) => partOf(work, at));
  // An order that says nothing about who is who.
  const shuffled = (paper) =>
    [...paper.team[0]].reduce((hash, char) => Math.imul(hash ^ char.codePointAt(0), 2654435761) >>> 0, 7);
  for (const paper of work.papers) paper.number = shuffled(paper);
  work.papers.sort((a, b) => compare(a.lesson, b.lesson) || a.number - b.number);
  work.papers.forEach((paper, at) => (paper.number = at + 1));
  work.answers = { ...state.work?.answers, ...work.answers };
  state.work = work;
  state.ledger = new Ledger([...work.records, ...work.seeds, ...ownRecords]);
  for (const [text, html] of work.markup) state.markup.set(text, html);
}

const marksOf = (paper, part) => state.ledger.marks(paper.team, paper.lesson, part);
const outcomeOf = (paper, part) => outcomesOf(paper)[paper.parts.indexOf(part)];
const questionOf = (paper, part) => `${paper.lesson}/${part.name}`;
const placeOf = ({ papers, part }) => keyOf(papers[0].team[0], papers[0].lesson, part.name);
const exercisesOf = (paper) => paper.parts.filter((part) => part.name !== WHOLE && !part.written);
const cardOf = (paper, part) => ({ papers: [paper], part, found: outcomeOf(paper, part) });

// Worked out again only after a record that concerns the paper, so that a key is quick in a large class.
function outcomesOf(paper) {
  const { ledger } = state;
  const stamp = ledger.stamp(paper.team);
  if (paper.known?.ledger !== ledger || paper.known.stamp !== stamp)
    paper.known = {
      ledger,
      stamp,
      outcomes: paper.parts.map((part) => outcome(ledger, marksOf(paper, part), part)),
    };
  return paper.known.outcomes;
}

// Keeps the last answer of `work` for as long as the records and the choice of cards stay the same.
function untilChanged(work) {
  let last;
  return () => {
    const { ledger, view, find } = state;
    const key = keyOf(ledger.records.size, view, find);
    if (last?.ledger !== ledger || last.key !== key) last = { ledger, key, value: work() };
    return last.value;
  };
}

// One score for a file that could not be read. It stands for every part.
function wholeScoreOf(paper) {
  const [whole] = outcomesOf(paper);
  return whole.hold ? null : whole.score;
}

function isToDo(paper, part, found = outcomeOf(paper, part)) {
  if (part.unread && wholeScoreOf(paper) !== null) return false;
  if (found.hold) return true;
  if (part.name !== WHOLE) return part.needsScore && found.score === null;
  if (!paper.review) return false;
  return exercisesOf(paper).length ? exercisesOf(paper).some((each) => isToDo(paper, each)) : !found.mark;
}

const needsMarker = (card) => isToDo(card.papers[0], card.part, card.found);
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function papersFound() {
  const words = plain(state.find)
    .split(/[\s,]+/)
    .filter(Boolean);
  const exact = state.work.papers.filter(
    (paper) => paper.team.includes(state.find) || `#${paper.number}` === state.find,
  );
  const matches = (paper) =>
    words.every((word) => plain([...paper.team, ...paper.names, ...paper.aliases].join(" ")).includes(word));
  return exact.length ? exact : state.work.papers.filter(matches);
}

const cardsOfView = untilChanged(() => {
  const { view } = state;
  const each = (papers, wanted) =>
    papers.flatMap((paper) =>
      paper.parts.filter((part) => wanted(paper, part)).map((part) => cardOf(paper, part)),
    );
  if (state.find) return each(papersFound(), () => true);
  if (view === REVIEW)
    return each(
      state.work.papers,
      (paper, part) =>
        paper.review && (part.name === WHOLE || (part.needsScore && (part.unread || !part.written))),
    );
  if (view === HELD) return grouped(each(state.work.papers, (paper, part) => outcomeOf(paper, part).hold && isToDo(paper, part)));
  const [lesson, name] = view.split("/");
  const cards = grouped(
    each(state.work.papers, (paper, part) => paper.lesson === lesson && part.name === name && !part.unread),
  );
  const rank = ({ part }) => (part.blank ? 2 : part.needsScore ? -1 : part.automatic / (part.outOf || 1));
  return cards.sort((a, b) => rank(a) - rank(b));
});

const substance = ({ typed, points, deducts, extra, comment, out_of, answer, automatic, unconfirmed }) => {
  return { typed, points, deducts, extra, comment, out_of, answer, automatic, unconfirmed };
};

// Identical answers with the same mark so far. Work that was not attempted has nothing in common.
function grouped(cards) {
  const groups = new Map();
  for (const card of cards) {
    const { part, found, papers } = card;
    const marks = [found.mark, ...found.rivals]
      .filter(Boolean)
      .map((mark) => keyOf(substance(mark), mark.items.toSorted()));
    const key = part.blank || part.unread ? placeOf(card) : `${papers[0].lesson} ${part.at} ${marks}`;
    if (groups.has(key)) groups.get(key).papers.push(...papers);
    else groups.set(key, card);
  }
  return [...groups.values()];
}

function passesFilter(card) {
  if (state.filter === "all") return true;
  if (state.filter === "todo") return needsMarker(card);
  if (state.filter === "marked") return Boolean(card.found.mark);
  return Boolean(card.found.mark?.items.includes(state.filter));
}

function indexIn(cards, card) {
  const [{ team, lesson }] = card?.papers ?? [{}];
  const isSame = (paper) => paper.lesson === lesson && paper.team[0] === team[0];
  return card ? cards.findIndex((each) => each.part.name === card.part.name && each.papers.some(isSame)) : -1;
}

// The other cards of the view, going round from the open one.
function onward(step = 1) {
  const cards = cardsOfView();
  const at = indexIn(cards, state.card);
  const others = at < 0 ? cards : [...cards.slice(at + 1), ...cards.slice(0, at)];
  return (step > 0 ? others : others.reverse()).filter(passesFilter);
}

// A mark that another student has for the very same written answer, as when this one came in later.
function markOfTwin({ papers, part, found }) {
  if (!part.written || part.blank || part.unread || found.mark || found.hold) return null;
  const twins = state.work.papers.filter(
    (paper) => paper.parts.includes(part) && paper.lesson === papers[0].lesson,
  );
  const marked = twins.map((paper) => outcomeOf(paper, part)).filter((each) => each.given !== null && !each.hold);
  return new Set(marked.map((each) => each.given)).size === 1 ? marked[0] : null;
}

// Each thing that the menu offers, with how many answers in it need a marker.
const views = untilChanged(() => {
  const held = { key: HELD, label: "Marks to look at again", waiting: 0 };
  const review = { key: REVIEW, label: "Submissions that need review", waiting: 0 };
  const lessons = new Map();
  for (const paper of state.work.papers) {
    if (!lessons.has(paper.lesson)) lessons.set(paper.lesson, new Map());
    const questions = lessons.get(paper.lesson);
    outcomesOf(paper).forEach((found, at) => {
      const part = paper.parts[at];
      if (found.hold && isToDo(paper, part, found)) held.waiting++;
      if (part.unread) return;
      if (!questions.has(part.name))
        questions.set(part.name, {
          key: questionOf(paper, part),
          label: titleOf(part),
          lesson: paper.lesson,
          waiting: 0,
        });
      if (isToDo(paper, part, found)) questions.get(part.name).waiting++;
    });
    if (paper.review && paper.parts.some((part) => part.unread && isToDo(paper, part))) review.waiting++;
  }
  return [
    ...(held.waiting || state.view === HELD ? [held] : []),
    ...[...lessons.values()].flatMap((questions) => [...questions.values()]),
    ...(state.work.papers.some((paper) => paper.review) ? [review] : []),
  ];
});

const titleOf = (part) =>
  part.name === WHOLE ? "Whole submission" : part.written && part.name.endsWith("_written") ? "Written question" : part.name;
