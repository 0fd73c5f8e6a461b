"""The known mistakes of 02_huffman: those in using a code, added to those in building one."""

from .mistakes_building import mistakes

BY_POSITION = (
    "Probabilities and codewords are paired by position, but the two dictionaries may be in different orders. "
    "Loop over the symbols, and look each one up in both."
)
NOT_JOINED = 'It returns a list of pieces. Make them into one string, with `+` or with `"".join(...)`.'
ONE_PIECE = (
    "Only one piece comes back. Add to the result with `+=`, and `return` after the loop, not inside it."
)
WEIGHTED_SUM = "sum(p * len(code[symbol]) for symbol, p in probabilities.items())"

mistakes.add(
    "expected_length",
    "unweighted",
    "Every codeword counts equally here, but some are sent far more often. Weight each length by its probability.",
    {"p * len": "len"},
    {"p * len(code[symbol])": "len(code[symbol]) / len(code)"},
)
mistakes.add(
    "expected_length",
    "mean_for_sum",
    "The total is divided by the number of symbols. The probabilities already do the averaging, so just add.",
    {"items())": "items()) / len(code)"},
)
mistakes.add(
    "expected_length",
    "length_of_symbol",
    "It measures the symbol and not its codeword. Look the symbol up in `code`, and take the length of that.",
    {"len(code[symbol])": "len(symbol)"},
)
mistakes.add(
    "expected_length",
    "value_of_codeword",
    "The codeword is read as a number. What it costs to send is how many bits it has: its `len`.",
    {"len(code[symbol])": "int(code[symbol])"},
    {"len(code[symbol])": "int(code[symbol], 2)"},
)
mistakes.add(
    "expected_length",
    "entropy_for_length",
    "This is the entropy, which ignores the code. Use each codeword's real length in place of log2(1/p).",
    {"len(code[symbol])": "-np.log2(p)"},
)
mistakes.add(
    "expected_length",
    "paired_by_position",
    BY_POSITION,
    {WEIGHTED_SUM: "sum(p * len(word) for p, word in zip(probabilities.values(), code.values()))"},
)


def replace_in_text(text: str, code: dict[str, str]) -> str:
    for symbol, codeword in code.items():
        text = text.replace(symbol, codeword)
    return text


JOINED = '"".join(code[character] for character in text)'
mistakes.add("encode", "not_joined", NOT_JOINED, {JOINED: "[code[character] for character in text]"})
mistakes.add(
    "encode",
    "separators",
    "There is something between the codewords. Only 0 and 1 can be sent, so run the codewords together.",
    {'"".join': '" ".join'},
    {'"".join': '",".join'},
    {"code[character]": 'code[character] + " "'},
)
mistakes.add(
    "encode",
    "loops_over_code",
    "It goes through the code, so each codeword is written once. Go through the characters of the text.",
    {"in text": "in code"},
    {"in text": "in code if character in text"},
)
mistakes.add("encode", "one_piece", ONE_PIECE, {"in text": "in text[:1]"}, {"in text": "in text[-1:]"})
mistakes.add(
    "encode",
    "backwards",
    "The codewords come out last first. Add each new one to the end of the bits, not to the front.",
    {"in text": "in text[::-1]"},
)
mistakes.add(
    "encode",
    "text_changed",
    "The text is tidied before it is encoded, so it could not be got back. Keep its capitals and its spaces.",
    {"in text": "in text.lower()"},
    {"in text": 'in text.replace(" ", "")'},
    {"in text": "in text.strip()"},
)
mistakes.add(
    "encode",
    "replace",
    "`replace` also rewrites the bits that earlier replacements put in, when 0 or 1 is itself a symbol. Build "
    "a new string, one character of the text at a time.",
    replace_in_text,
)

mistakes.explain(
    "spot_the_prefix_code",
    a="0 is the beginning of 01 and of 011. No codeword here is the end of another, but a reader starts at "
    "the beginning, and after a 0 cannot yet tell whether the codeword is over.",
    b="10 is the beginning of 101. The bits 10101 could be 10 then 101, or 101 then 01.",
    c="No codeword begins another, so all four are leaves. It does no harm that 1 appears inside 010 and at "
    "the end of 011, because a reader never starts in the middle of a codeword.",
    d="11 is the beginning of 110. The bits 110 could be that one codeword, or 11 followed by 0.",
)


def replace_in_bits(bits: str, code: dict[str, str]) -> str:
    for symbol in sorted(code, key=lambda symbol: -len(code[symbol])):
        bits = bits.replace(code[symbol], symbol)
    return bits


def look_before_reading(bits: str, code: dict[str, str]) -> str:
    symbol_of = {codeword: symbol for symbol, codeword in code.items()}
    text, pending = "", ""
    for bit in bits:
        if pending in symbol_of:
            text, pending = text + symbol_of[pending], ""
        pending += bit
    return text


mistakes.add("decode", "not_joined", NOT_JOINED, {"return text": "return list(text)"})
mistakes.add("decode", "one_piece", ONE_PIECE, {"text += ": "text = "})
mistakes.add(
    "decode",
    "code_not_turned_round",
    "It looks for the bits among the code's keys, which are the symbols. The codewords are the values: build "
    "a dictionary that goes from codeword to symbol.",
    {"{codeword: symbol for": "{symbol: codeword for"},
)
mistakes.add(
    "decode",
    "bit_by_bit",
    "Each bit is looked up alone, so only one-bit codewords are found. Collect bits until they spell a codeword.",
    {"pending += bit": "pending = bit"},
)
mistakes.add(
    "decode",
    "last_symbol_lost",
    "The last symbol is missing. Test for a codeword after adding each bit, the final bit included.",
    look_before_reading,
)
mistakes.add(
    "decode",
    "replace",
    "Searching the whole string finds matches that straddle two codewords. Read from the left, a bit at a time.",
    replace_in_bits,
)
mistakes.add(
    "decode",
    "stripped",
    "Spaces are lost from the ends of the text, as happens with `.strip()`. They were encoded like any other "
    "character, so return the text just as it was decoded.",
    *({"return text": f"return text.{strip}()"} for strip in ("strip", "lstrip", "rstrip")),
)
# Never emptying the collected bits finds just the first symbol, exactly as an early return does.
mistakes.add(
    "decode",
    "stops_after_first",
    "Only the first symbol is found. After each match, empty the bits that you have collected, and carry on: "
    "`return` belongs after the loop.",
    {'\n            pending = ""': ""},
    {"text += symbol_of[pending]": "return symbol_of[pending]"},
)


SHARE = "text.count(character) / len(text)"
mistakes.add(
    "character_shares",
    "raw_counts",
    "These are counts, or per cents. A share is a count divided by the length of the text, so the shares add to 1.",
    {" / len(text)": ""},
    {SHARE: f"100 * {SHARE}"},
)
mistakes.add(
    "character_shares",
    "wrong_total",
    "The counts are divided by the number of different characters. Divide by the length of the whole text.",
    {"len(text)": "len(set(text))"},
)
mistakes.add(
    "character_shares",
    "first_not_counted",
    "Every count is one too small. The first time that you meet a character, its count is already 1.",
    {"text.count(character)": "(text.count(character) - 1)"},
)
mistakes.add(
    "character_shares",
    "text_changed",
    "Capitals, spaces or punctuation were tidied away. Each needs a codeword too, so count the text as it stands.",
    *(
        {"    return {": f"    text = {tidied}\n    return {{"}
        for tidied in (
            "text.lower()",
            "text.strip()",
            'text.replace(" ", "")',
            "[c for c in text if c.isalpha()]",
        )
    ),
)
mistakes.add(
    "character_shares",
    "text_as_one_label",
    "The whole text is counted as one item. `np.unique` does not look inside a string: give it `list(text)`, "
    "which holds the characters one by one.",
    {"sorted(set(text))": "np.unique(text)"},
    {"sorted(set(text))": "np.unique(text)", SHARE: "1.0"},
)
