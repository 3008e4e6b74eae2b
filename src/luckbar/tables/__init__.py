"""A user's file or frame as returns or scores, with a list of what was assumed.

Data goes one way. `reader` holds the order, and `options` what the user can say about each stage.

1. File: `inputs` lists what the user gave, and `formats` opens each file or object.
2. `batches`: the rows as Arrow tables. A small file is one batch.
3. `layouts`: what a row is (a period, a trial, a trade or a run), and the numbers as a matrix.
4. `calendar`: the rows in time order, and their frequency.
5. `trials`: the test that the columns are a set of trials, and what their values mean.
6. `returns`: the result, which applies its `conversion` as it loads each group of trials.
   `references` adds a benchmark and a risk-free return, and `factors` reads factors. `align`
   brings those onto its periods.

Three principles hold throughout. A table must show that it is a set of trials. A guess may refuse,
but may not change the data. An option is obeyed or refused aloud.
"""
