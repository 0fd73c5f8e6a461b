"""What Python's commonest errors mean for a beginner."""

import re

from treebook.checking.calls import Crash
from treebook.verdict import Advice

CARET = Advice(
    "caret_for_power", "In Python `^` is not a power: it combines the bits of integers. A power is `**`."
)
ENDLESS = Advice(
    "did_not_finish", "Look for a loop or a recursion that never ends, or for an array that is far too large."
)

# For each id, a pattern for "Error: message | line", and the advice. The first that fits is given.
_MEANINGS = {
    "leftover_raise": (
        r"^NotImplementedError",
        "Your code still reaches the line `raise NotImplementedError`. Delete it, and `return` your result.",
    ),
    CARET.mistake: (r"^TypeError: .*(for \^|xor)", CARET.text),
    "no_such_logarithm": (
        r"^(Attribute|Name)Error: .*'(ln|lg|ld|log_2)'",
        "Python has no logarithm of that name. `np.log` is the natural one, and `np.log2` has base 2.",
    ),
    "base_as_argument": (
        r"^TypeError: (return arrays must be|.*keyword argument|.*takes).* \| .*(np|numpy)\.log\w*\(.*,",
        "numpy's logarithms take no base: a second argument is a place to store the result. For base 2 there is "
        "`np.log2`. Only `math.log` takes a base.",
    ),
    "log_of_zero": (
        r"^ValueError: (math domain error|expected a positive input).* \| (?!.*sqrt).*log",
        "It takes the logarithm of 0 or of a negative number, which does not exist. Print what the logarithm is "
        "given, and decide what should happen in that case.",
    ),
    "frozen_record": (
        r"^FrozenInstanceError",
        "That record cannot be changed once it is made. Build a new one from the parts you want.",
    ),
    "undefined_name": (
        r"^NameError",
        "It uses a name that has no value yet. Check its spelling, and that the cell which defines it has been "
        "run. Each notebook starts from scratch, so functions from another lesson are not there.",
    ),
    "unset_variable": (
        r"^UnboundLocalError",
        "It reads a variable before any line has given it a value. Set it before the loop or the `if`. A variable "
        "that a function assigns to is its own, even if the notebook has one of the same name.",
    ),
    "comparisons_need_brackets": (
        r"^(ValueError: The truth value of|TypeError: .*(bitwise_|'r?(and|or)_'|for [&|]:)).*? \| .*"
        r"(([=!]=|[<>]=?) *[-\w.\[\]'\"]+ *[&|]|[&|] *[\w.\[\]'\"]+ *([=!]=|[<>]))",
        "`&` and `|` are worked out before `==`, `<` and the other comparisons. Put each comparison in round "
        "brackets of its own.",
    ),
    "array_as_condition": (
        r"^ValueError: The truth value of",
        "`if`, `and`, `or` and `not` need one truth value, and were given a whole array of them. Test one entry "
        "at a time, or use the array as a mask, with `&`, `|` and `~`.",
    ),
    "array_for_number": (
        r"^TypeError: only (length-1|size-1|0-dimensional) arrays",
        "Something that takes a single number was given a whole array. The functions of `math`, `int` and `float` "
        "take one number; numpy's work entry by entry.",
    ),
    "list_for_array": (
        r"^TypeError: (.*(unsupported operand|not supported between|bad operand).*'(list|tuple|dict_values)'"
        r"|can't multiply sequence by non-int of type '(numpy\.)?float|list indices must be .* not tuple)",
        "It treats a plain list or tuple as a number or as an array. Only a numpy array is worked on entry by "
        "entry. Print what each name on that line holds.",
    ),
    "none_unpacked": (
        r"^TypeError: cannot unpack non-iterable NoneType",
        "It unpacks a value that is None. Read the docstring of the function that gave it. If None is one of its "
        "proper results, keep the result in one name and test it with `is None` before you unpack it.",
    ),
    "none_used": (
        r"^(Type|Attribute)Error: [^|]*'?NoneType",
        "A value on that line is None. Find where it was set. Some functions give None on purpose, as their "
        "docstrings say: test for it with `is None`. A function without `return` gives None too, and so do those "
        "that work in place, such as `.append()` and `.sort()`.",
    ),
    "not_a_function": (
        r"^TypeError: .*object is not callable",
        "Round brackets follow something that is no function. A product needs `*`, an index needs square "
        "brackets, and a variable called `sum`, `max` or `len` hides the function of that name.",
    ),
    "function_not_called": (
        r"^(Type|Attribute)Error: [^|]*(?<!argument )(?<!attribute )'(method|function|builtin_function_or_method)'",
        "A function is used as if it were its result. Calling it takes round brackets, even with nothing in them.",
    ),
    "wrong_arguments": (
        r"^TypeError: .*(required positional argument|positional arguments? but|unexpected keyword)",
        "A function is called with other arguments than it takes. Compare the call with its `def` line or its "
        "`help`. An exercise's own `def` line has to stay as it was given.",
    ),
    "fraction_for_integer": (
        r"^\w+Error: [^|]*(float\d*' object cannot be interpreted as an integer|indices must be integers[^|]*float"
        r"|or a single integer, got '[^']*\d\.\d)",
        "A size, a count or an index has to be an integer, and this one is a float. `/`, square roots and "
        "`np.floor` give floats even when the value is whole.",
    ),
    "index_not_an_integer": (
        r"^\w+Error: (slice indices must be integers|only integers, slices|arrays used as indices must be)",
        "An index, or the end of a slice, is not an integer. Print it and its `type`. `/`, square roots and "
        "`np.floor` give floats even when the value is whole.",
    ),
    "integers_for_floats": (
        r"^\w+Error: Cannot cast ufunc .* from dtype\('float",
        "It stores fractions in an array of integers. Make the array one of floats.",
    ),
    "shapes_differ": (
        r"^\w+Error: .*(could not be broadcast|could not broadcast|mismatch in its core|not aligned"
        r"|boolean index did not match|must have same first dimension)",
        "Two arrays on that line have shapes that do not fit each other. Print the `.shape` of each, and ask which "
        "axis counts the rows.",
    ),
    "unpacking": (
        r"^\w+Error: (too many values to unpack|not enough values to unpack|cannot unpack)",
        "The number of names before `=`, or after `for`, is not the number of values that arrive. Print what arrives.",
    ),
    "index_out_of_range": (
        r"^IndexError: [^|]*(out of range|out of bounds|out-of-bounds|from empty)",
        "An index goes past the end. Positions run from 0 to the length minus 1, and an empty list has none. Print "
        "the index and the length.",
    ),
    "missing_key": (
        r"^KeyError",
        "It looks up a key, a column or a row label that is not there. Print the key beside those that exist.",
    ),
    "division_by_zero": (
        r"^ZeroDivisionError",
        "It divides by 0. Find out which value is 0 for this input, and whether the docstring says what to do then.",
    ),
    "endless_recursion": (
        r"^RecursionError",
        "It goes on calling itself. Each call has to be given a smaller problem, and the smallest must return at once.",
    ),
    "changed_while_looping": (
        r"^RuntimeError: .*changed size during iteration",
        "It adds to or removes from the very thing that it is looping over. Loop over a copy.",
    ),
    "no_such_attribute": (
        r"^AttributeError: .*has no attribute",
        "That kind of value has nothing of that name. Check the spelling, and print the value's `type`: lists, "
        "arrays, tables and records each have their own methods.",
    ),
}


def meaning(crash: Crash) -> Advice:
    """Explain an error, or give empty advice for one that is not known."""
    text = f"{crash.error}: {' '.join(crash.message.split())} | {crash.line}"
    fitting = (Advice(id, advice) for id, (pattern, advice) in _MEANINGS.items() if re.search(pattern, text))
    return next(fitting, Advice())
