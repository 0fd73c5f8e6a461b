"""Students of 01_entropy who work alone, and ways to copy from one. Its short functions converge the most.

A template's <<a||b||c>> picks one, the first most often, and $name is a variable that the student names.
"""

import random
import re
from dataclasses import replace

from course_cases import ANSWER_HEADING
from treebook_grader.copying.tokens import STRING_OR_COMMENT
from treebook_grader.copying.traces import take_traces
from treebook_grader.results import Grade, LessonResult, Receipt, Student
from treebook_grader.work import Cell

STEM = "01_entropy"
NAMES = {
    "total": "total H h result ent s entropy_value bits acc out answer running_sum uncertainty somme suma",
    "p": "p prob x pi p_i q probability val each chance pr",
    "kept": "nonzero ps probs nz positive filtered valid_probs clean nonzero_probs support pp",
    "xs": "ps x xs p_values heads probs p_heads grid biases coin_probs x_axis wahrscheinlichkeiten",
    "ys": "ys y hs entropies H_values values ents curve results y_axis entropy_list heights",
    "counts": "counts c cnt freq n_each tally occurrences frequencies label_counts nums howmany",
    "names": "_ names values unique u uniq classes vals distinct kinds categories",
    "shares": "probabilities fractions proportions shares dist distribution ratios weights percentages",
    "label": "label l lab item name v species element",
}
LOG = "<<np.log2($p)||math.log2($p)||math.log($p, 2)||np.log($p) / np.log(2)||(np.log($p) / np.log(2))>>"
NOT_ZERO = "<<$p > 0||$p != 0||$p||$p > 0.0||not $p == 0||$p > 1e-12||0 < $p>>"
TERM = f"<<$total -= $p * {LOG}||$total += -$p * {LOG}||$total += $p * information_content($p)||$total = $total - $p * {LOG}||$total = $total + $p * np.log2(1 / $p)||$total -= {LOG} * $p>>"  # noqa: E501
COIN = "entropy(<<np.array([$p, 1 - $p])||[$p, 1 - $p]||np.array([1 - $p, $p])||np.array([$p, 1.0 - $p])>>)"
SIZE = "<<len(labels)||$counts.sum()||np.sum($counts)||sum($counts)||labels.size||labels.shape[0]>>"
RETURN = "return <<$total||float($total)||abs($total)>>"
CODE = {
    "information_content": """<<return -np.log2(p)||return np.log2(1 / p)||return -1 * np.log2(p)||$total = -np.log2(p)
return $total||import math
return -math.<<log2(p)||log(p, 2)>>||return float(-np.log2(p))||return -np.log(p) / np.log(2)||if p == 1:
    return <<0||0.0>>
return <<-np.log2(p)||np.log2(1 / p)>>>>""",
    "entropy": f"""<<$total = <<0||0.0>>
<<for $p in probabilities:||for i in range(len(probabilities)):
    $p = probabilities[i]||for $p in list(probabilities):>>
    <<if {NOT_ZERO}:
        {TERM}||if $p <<==||<=>> 0:
        continue
    {TERM}||if $p == 0:
        <<pass||$total += 0>>
    else:
        {TERM}>>
{RETURN}||<<||probabilities = np.<<array||asarray>>(probabilities<<||, dtype=float>>)
>>$kept = <<probabilities[probabilities <<>||!=>> 0]||probabilities[np.nonzero(probabilities)]||np.array([$p for $p in probabilities if {NOT_ZERO}])>>
<<return -np.sum($kept * np.log2($kept))||return <<float||>>(-($kept * np.log2($kept)).sum())||$total = <<np.sum||sum>>($kept * <<-np.log2($kept)||np.log2(1 / $kept)>>)
{RETURN}||return -np.dot($kept, np.log2($kept))||$ys = -np.log2($kept)
return <<np.sum($kept * $ys)||$kept @ $ys||($ys * $kept).sum()>>>>||return <<-sum($p * {LOG} for $p in probabilities if {NOT_ZERO})||<<sum||np.sum>>([$p * information_content($p) for $p in probabilities if {NOT_ZERO}])>>||$ys = []
for $p in probabilities:
    if {NOT_ZERO}:
        $ys.append(<<-$p * {LOG}||$p * information_content($p)>>)
return <<sum||np.sum>>($ys)||<<return -np.nansum(probabilities * np.log2(probabilities))||$kept = np.where(probabilities > 0, probabilities, 1)
return -np.sum(probabilities * np.log2($kept))>>>>""",  # noqa: E501
    "plot_coin_entropy": f"""$xs = <<np.linspace(<<0, 1||0.01, 0.99||0.0, 1.0||0.001, 0.999>>, <<100||50||101||200||51||1000||60||num=100>>)||np.arange(<<0, 1.01||0.01, 1>>, 0.01)||[i / 100 for i in range(<<101||1, 100>>)]>>
<<$ys = [{COIN} for $p in $xs]||$ys = <<[]||list()>>
for $p in $xs:
    <<$ys.append({COIN})||$total = {COIN}
    $ys.append($total)||$shares = np.array([$p, 1 - $p])
    $ys.append(entropy($shares))>>||$ys = np.array([{COIN} for $p in $xs])||$ys = np.zeros(<<len($xs)||np.shape($xs)>>)
for i, $p in enumerate($xs):
    $ys[i] = {COIN}>>
ax.plot($xs, $ys<<||||, color="red"||, label="H"||, linewidth=2||, "b-">>)
<<ax.set_xlabel("<<Probability of heads||P(heads)||p||probability||Probability of Heads (p)>>")
ax.set_ylabel("<<Entropy (bits)||entropy||Entropy in bits||H(p)||bits>>")||ax.set(xlabel="<<P(heads)||p>>", ylabel="<<entropy||bits>>")||ax.set_ylabel("Entropy")
ax.set_xlabel("Probability")>><<||
ax.set_title("<<Entropy of a coin||Coin entropy||Binary entropy function||Entropy of a biased coin>>")||
ax.grid(<<True||>>)||
return ax>>""",  # noqa: E501
    "label_entropy": f"""<<<<$names, $counts = np.unique(labels, return_counts=True)||$counts = np.unique(labels, return_counts=True)[1]||$counts = np.array(list(Counter(labels).values()))>>
<<$shares = $counts / {SIZE}
return entropy($shares)||return entropy($counts / {SIZE})||$total = {SIZE}
$shares = <<$counts / $total||np.array([n / $total for n in $counts])>>
return entropy($shares)||$shares = []
for n in $counts:
    $shares.append(n / {SIZE})
return entropy(np.array($shares))>>||$counts = <<{{}}||dict()>>
for $label in labels:
    <<$counts[$label] = $counts.get($label, 0) + 1||if $label in $counts:
        $counts[$label] += 1
    else:
        $counts[$label] = 1||if $label not in $counts:
        $counts[$label] = 0
    $counts[$label] += 1>>
$shares = <<np.array(list($counts.values())) / len(labels)||np.array([n / len(labels) for n in $counts.values()])>>
return entropy($shares)||$shares = [<<np.mean(labels == $label)||list(labels).count($label) / len(labels)||(labels == $label).sum() / len(labels)>> for $label in <<set||np.unique>>(labels)]
return entropy(np.array($shares))||return entropy(pd.Series(labels).value_counts(normalize=True).<<values||to_numpy()>>)>>""",  # noqa: E501
}
COMMENTS = {
    "information_content": "<<use||take||apply||we need>> <<log base 2||the formula||the negative log>><<|| for bits>>",
    "entropy": "<<skip||ignore||remove||filter out||leave out>> <<zeros||the zero probabilities||p = 0>>"
    "<<|| because log(0) is undefined|| to avoid log of zero|| since 0 log 0 = 0|| or we get nan>>",
    "plot_coin_entropy": "<<calculate||compute||get||find||work out>> <<the entropy||H||entropy>> "
    "<<for each probability||for every coin||of each p||at each point>>",
    "label_entropy": "<<count||find||get>> <<each label||how often each label occurs||the counts>>"
    "<<|| and turn into probabilities||, then normalise|| and divide by the total>>",
}
SENTENCES = [
    "<<No||No, they are not right||They are wrong||Not necessarily||The classmate is <<wrong||not correct||mistaken>>"
    "||I <<disagree||don't think so>>||That is not always true||This does not follow>>.",
    "<<Entropy||The entropy||The entropy of a column||Uncertainty||How uncertain a column is>> "
    "<<depends on||is determined by||comes from||is about||also depends on||measures>> "
    "<<the probabilities||the distribution||how often each label occurs||how evenly the rows are spread||"
    "the shares||the frequency of each value>><< of the labels||>>"
    "<<, not just||, not only|| and not|| rather than|| more than>> "
    "<<the number of labels||how many there are||how many different labels exist||their count>>.",
    "<<The number of labels||Having more labels||The count||Knowing n||The amount of categories>> "
    "<<only||just||merely||>> <<tells you||gives||sets||tells us||fixes||raises>> "
    "<<the maximum||an upper bound on the||the highest possible||a ceiling for the||the largest possible>> entropy"
    "<<, which is log2(n)||||, log2(10) = 3.32 bits for A and 1 bit for B||, reached when all are equally likely||"
    " (3.32 vs 1)||, if the distribution is uniform>>.",
    "<<For example||Say||Suppose||Imagine||For instance||E.g.||Consider the case where>><<,||>> <<if||>> "
    "<<one label in A||A's first label||the most common value of column A||a single label>> "
    "<<has probability||makes up||covers||appears in||takes>> <<0.99||99%||91%||0.91||95% of the rows||991 of 1000>>"
    " <<and the other nine||while the rest||and the others||with the remaining 9>> "
    "<<share the rest||are very rare||split what is left||hardly appear>>, <<then||so||>> "
    "<<its entropy is||A has||H(A) is||we get>> <<about||only||roughly||around||close to>> "
    "<<0.11||0.72||0.1||0.44||0.2>> bits.",
    "<<If B is||Column B could be||Meanwhile B might be||But with B||B on the other hand can be>> "
    "<<split 50/50||evenly split||half and half||a fair coin||balanced>><<, it has|| with||, giving|| and have>> "
    "<<1 bit||exactly 1 bit||an entropy of 1||H = 1>><<, which is higher||||, more than A|| and so beats A>>.",
    "<<So||Therefore||Thus||In short,||This shows that||Hence>> <<more labels||ten labels||a larger alphabet>> "
    "<<does not mean||need not give||doesn't guarantee||will not always have>> <<higher||more||greater>> "
    "<<entropy||uncertainty||surprise>>.",
]
NO_ANSWERS = [
    "",
    "I don't know",
    "I don't know.",
    "Sorry, I ran out of time and did not get to this question.",
]
# Slips that are not listed: a wrong key on the calculator, and rounding too early.
SLIPS = {
    "surprise_by_hand": [(5, 2, 3.219, 0), (10, 4, 6.644, 0), (2.171, 0.869, 1.443, 0)],
    "coin_entropies": [(1, 0.871, 0), (0.383, 0.338, 0), (1, 0.918, 0), (1.443, 1.271, 0)],
}


def favourite(rng, options):
    return rng.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]


def expand(rng, template):
    innermost = re.compile(r"<<(?!<)((?:(?!<<).)*?)>>", re.DOTALL)
    while "<<" in template:
        template = innermost.sub(lambda choice: favourite(rng, choice[1].split("||")), template)
    return template


def written(rng):
    kept = [sentence for at, sentence in enumerate(SENTENCES) if at in (0, 3) or rng.random() < 0.7]
    return " ".join(expand(rng, " ".join(kept)).split())


def alone(key, rng):
    """The cells of a student who talks to nobody."""
    names = {role: favourite(rng, options.split()) for role, options in NAMES.items()}
    is_chatty, answers = rng.random() < 0.4, {}
    for name in key.names:
        stub, mistakes = key.edition.cell(f"{name}_answer").source, key.mistakes.of(name)
        if mistakes and rng.random() < 0.12:
            answers[name] = key.wrong_source(name, favourite(rng, mistakes).ways[0])
        elif name in CODE and rng.random() < 0.9:
            body = re.sub(r"\$(\w+)", lambda role: names[role[1]], expand(rng, CODE[name]))
            if is_chatty and rng.random() < 0.7:
                body = f"# {expand(rng, COMMENTS[name])}\n{body}"
            answers[name] = stub.replace("raise NotImplementedError", body.replace("\n", "\n    "))
        elif name in SLIPS and rng.random() < 0.1:
            answers[name] = stub.replace("...", "%s") % favourite(rng, SLIPS[name])
        else:
            answers[name] = key.sources[name]
    cells = filled(key, answers, rng.choice(NO_ANSWERS) if rng.random() < 0.12 else written(rng))
    if rng.random() < 0.3:
        cells.append(Cell("code", rng.choice(["", "entropy(np.array([0.5, 0.5]))"]), rng.randbytes(4).hex()))
    return cells


def filled(key, answers, text=""):
    sources = {f"{name}_answer": source for name, source in answers.items()}
    if text:
        sources[f"{key.lesson.topic}_written"] = f"{ANSWER_HEADING}\n\n{text}"
    return [replace(cell, source=sources.get(cell.id, cell.source)) for cell in key.edition.cells]


def disguised(key, cells, rng, rewrite=False):
    """Pasted into a fresh notebook, with new variables and comments. `rewrite` also replaces the written answer."""
    variables = {name for options in NAMES.values() for name in options.split()} - {"probabilities", "p", "_"}
    new = {name: f"{name[0]}{rng.randrange(1000)}" for name in sorted(variables)}
    token = re.compile(rf"{STRING_OR_COMMENT.pattern}|(?<![\w.])\w+", re.DOTALL)

    def change(match):
        if match[0].startswith("#"):
            return f"# {expand(rng, rng.choice(list(COMMENTS.values())))}"
        return new.get(match[0], match[0])

    by_id = {cell.id: cell.source for cell in cells}
    answers = {name: token.sub(change, by_id[f"{name}_answer"]) for name in key.names}
    text = (
        written(rng) if rewrite else by_id[f"{key.lesson.topic}_written"].removeprefix(ANSWER_HEADING).strip()
    )
    return filled(key, answers, text)


def traced(key, student, cells):
    result = LessonResult(key.stem, "graded", traces=take_traces(cells, key))
    return Grade(Receipt(Student(student)), result)


def honest_class(key, size, seed):
    rng = random.Random(seed)
    return {f"s{number:04}": alone(key, rng) for number in range(size)}
