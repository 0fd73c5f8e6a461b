// What marks come to. This follows outcomes.py, and a test compares the two.

const WHOLE = "";
const cents = (points) => Math.floor(points * 100 + 0.5 + 1e-6) / 100;
const scaled = (record, points, outOf) => (record.out_of ? (points * outOf) / record.out_of : points);
const worthOf = (item, outOf) => scaled(item, item.points, outOf);
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const keyOf = (...things) => JSON.stringify(things);
const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const hasScore = (mark) => mark.typed !== null || mark.points !== null || mark.items.length > 0;
const isBlank = (mark) => !(hasScore(mark) || mark.extra || mark.comment);
const startOf = (mark) => mark.points ?? (mark.deducts ? mark.out_of : (mark.automatic ?? 0));
const isAnswer = (part, digest) =>
  digest === part.digest || part.readAs.includes(digest) || (digest === "unread" && part.unread);
const commentsOf = (marks) => [...new Set(marks.map((mark) => mark.comment).filter(Boolean))].join("\n\n");

function file(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

class Ledger {
  records = new Map();
  byStudent = new Map();
  byItem = new Map();
  itemRecords = 0;

  constructor(records) {
    // Items keep their keys while a page is open, so only these first ones are sorted.
    const place = (record) => record.place ?? 0;
    [...records].sort((a, b) => place(a) - place(b)).forEach((record) => this.add(record));
  }

  add(record) {
    if (this.records.has(record.id)) return;
    // A browser may still hold marks of an older format.
    if (record.kind === "mark") record = { typed: null, deducts: false, works: [], ...record };
    this.records.set(record.id, record);
    if (record.kind === "item") {
      file(this.byItem, record.item, record);
      this.itemRecords++;
    } else for (const id of record.students) file(this.byStudent, id, record);
  }

  // Grows with every record that could change the team's scores.
  stamp(team) {
    let count = this.itemRecords;
    for (const id of team) count += this.byStudent.get(id)?.length ?? 0;
    return count;
  }

  // A mark for this very answer still stands if it was replaced only on other work, for other answers.
  marks(team, lesson, part) {
    const all =
      team.length === 1
        ? (this.byStudent.get(team[0]) ?? [])
        : [...new Set(team.flatMap((id) => this.byStudent.get(id) ?? []))];
    const found = all.filter((mark) => mark.lesson === lesson && mark.question === part.name);
    const own = found.filter((mark) => isAnswer(part, mark.answer));
    const earlier = new Set(own.flatMap((mark) => mark.replaces));
    for (const id of earlier) found.find((mark) => mark.id === id)?.replaces.forEach((each) => earlier.add(each));
    const isEnded = (mark) =>
      found.some((each) => each.replaces.includes(mark.id) && keyOf(each.works) === keyOf(mark.works));
    const kept = own.filter((mark) => !earlier.has(mark.id) && !isEnded(mark));
    return latest(found, kept);
  }

  item(item) {
    return latest(this.byItem.get(item) ?? []);
  }

  // The latest versions of each of a question's items.
  rubric(lesson, question) {
    const ofQuestion = ([first]) => first.lesson === lesson && first.question === question;
    return [...this.byItem.values()].filter(ofQuestion).map((versions) => latest(versions));
  }
}

function latest(versions, kept = []) {
  if (versions.length < 2) return [...versions];
  const replaced = new Set(versions.flatMap((each) => each.replaces));
  return versions
    .filter((each) => !replaced.has(each.id) || kept.includes(each))
    .sort((a, b) => compare(a.at, b.at) || compare(a.id, b.id));
}

// The score before extra credit, or null if the mark gives none.
function givenBy(mark, fromItems, part) {
  if (mark.typed !== null) return cents(scaled(mark, mark.typed, part.outOf));
  if (mark.points === null && !(mark.items.length && (cents(fromItems) || part.needsScore))) return null;
  return cents(scaled(mark, startOf(mark), part.outOf) + fromItems);
}

// One mark with every comment, or null if the marks' scores or extra credit differ.
function agreed(marks, givenOf) {
  if (marks.length === 1) return marks[0];
  const scored = marks.filter((mark) => givenOf(mark) !== null);
  const extras = new Set(marks.map((mark) => mark.extra).filter(Boolean));
  if (new Set(scored.map((mark) => keyOf(givenOf(mark), mark.extra))).size > 1 || extras.size > 1) return null;
  const choices = scored.length ? scored : marks;
  const chosen = choices.findLast((mark) => mark.items.length) ?? choices.at(-1);
  return { ...chosen, comment: commentsOf(marks), extra: sum([...extras]) };
}

function outcome(ledger, marks, part) {
  const nothing = { mark: null, rivals: [], given: null, score: null, hold: "", overtaken: false };
  marks = marks.filter((mark) => !isBlank(mark));
  const current = marks.filter((mark) => isAnswer(part, mark.answer));
  if (current.length) marks = current;
  if (!marks.length) return nothing;
  const prices = (item) => ledger.item(item).map((each) => worthOf(each, part.outOf));
  if (marks.some((mark) => mark.items.some((item) => new Set(prices(item).map(cents)).size !== 1)))
    return { ...nothing, mark: { ...marks.at(-1), comment: commentsOf(marks) }, hold: "item" };
  const givenOf = (mark) => givenBy(mark, sum(mark.items.map((item) => prices(item).at(-1))), part);
  const mark = agreed(marks, givenOf);
  if (!mark) return { ...nothing, hold: current.length ? "conflict" : "changed", rivals: marks };
  if (part.name === WHOLE && !part.outOf && mark.typed !== null) return { ...nothing, mark, hold: "readable" };
  let given = givenOf(mark);
  let hold = "";
  let overtaken = false;
  if (given !== null && !(0 <= given && given <= cents(part.outOf)))
    return { ...nothing, mark, given, hold: "range" };
  if (mark.unconfirmed || !current.length) {
    hold = given !== null || mark.extra ? "changed" : "";
  } else if (given !== null && mark.automatic !== null && part.automatic !== null) {
    const then = cents(scaled(mark, mark.automatic, part.outOf));
    const now = cents(part.automatic);
    const hasMoved = Math.abs(now - then) > 0.015;
    if (hasMoved && then <= given && given < now && !part.needsScore) [given, overtaken] = [null, true];
    else if (hasMoved && given !== now && (given < then || given < now)) hold = "regraded";
  }
  const base = given ?? (mark.extra && !part.needsScore ? part.automatic : null);
  return { ...nothing, mark, given, score: base === null ? null : cents(base + mark.extra), hold, overtaken };
}
