"""Reports hold everything, keep names as text, and destroy nothing."""

import base64
import html
import re
from xml.etree import ElementTree

import pandas as pd
import pypdf
import pytest

import rankroc
from rankroc._cli.output import render

LABEL = ("--label", "outcome", "--positive", "yes")
HOSTILE = "<script>alert(1)</script> $\\frac$ &amp;"


@pytest.fixture
def path(scores, tmp_path):
    scores.rename(columns={"alpha": HOSTILE}).to_csv(tmp_path / "scores.html", index=False)
    return tmp_path / "scores.html"


def words_of(file):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(file).pages).split())


def test_html_is_self_contained_and_names_stay_text(command, path):
    out = path.with_name("out.html")
    assert command("compare", path, *LABEL, "--bands", "--seed", 77, "--report", out)[0] == 0
    page = out.read_text("utf-8")
    assert all(w in page for w in (html.escape(HOSTILE), "seed (77)", rankroc.__version__, "Holm"))
    assert "<script" not in page
    images = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(images) == 4
    for image in images:
        drawing = base64.b64decode(image.removeprefix("data:image/svg+xml;base64,"))
        assert "$\\frac$" in "".join(ElementTree.fromstring(drawing).itertext())


def test_a_pdf_of_many_long_names_has_every_pair(command, rng, tmp_path):
    names = [
        f"<b>a_rather_long_name_for_a_classifier</b> with more words after it n{k}x"
        for k in range(12)
    ]
    table = pd.DataFrame(rng.random((50, 12)), columns=names).assign(outcome=["yes", "no"] * 25)
    table.to_csv(path := tmp_path / "many.csv", index=False)
    assert command("compare", path, *LABEL, "--report", tmp_path / "out.PDF")[0] == 0
    words = words_of(tmp_path / "out.PDF")
    results = words[: words.index("Figure 1.")]
    assert all(results.count(f"n{k}x") == 1 + 11 + 4 for k in range(12))
    assert "<b>a_rather" in words


def test_results_come_first_then_figures_then_methods(command, path):
    page, pdf = path.with_name("out.html"), path.with_name("out.pdf")
    for out in (page, pdf):
        output = command("compare", path, *LABEL, "--report", out)[1]
    assert output.index("Table 1.") < output.index("\nMethods\n")
    for words in (page.read_text("utf-8"), words_of(pdf)):
        places = [words.index(some) for some in ("Results", "Table 2.", "Figure 1.", "Methods")]
        assert places == sorted(places)


def test_the_figures_of_a_pdf_are_vectors_and_runs_give_equal_files(command, path):
    out, contents = path.with_name("out.pdf"), set()
    for _ in range(2):
        assert command("compare", path, *LABEL, "--scores", "risk", "--report", out)[0] == 0
        contents.add(out.read_bytes())
    (content,) = contents
    assert not any(page.images for page in pypdf.PdfReader(out).pages)
    assert "False positive rate" in words_of(out)
    assert b"/Type3" not in content


@pytest.mark.parametrize("name", ["calibrate", "rank", "wu-lee"])
def test_the_other_commands_report_too(command, path, name):
    words = ("--replicates", 20) if name == "wu-lee" else (path, *LABEL)
    assert command(name, *words, "--report", out := path.with_name("out.pdf"))[0] == 0
    assert all(some in words_of(out) for some in ("Figure 1.", "Results", "seed"))


@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
def test_the_input_is_never_overwritten(command, path, link):
    before, out = path.read_bytes(), path.with_name("out.html") if link else path
    if link:
        getattr(out, link)(path)
    status, _, error = command("compare", path, *LABEL, "--report", out)
    assert (status, path.read_bytes()) == (1, before)
    assert "is the input file" in error


@pytest.mark.parametrize("step", ["rankroc._cli.output.render.as_page", "os.fsync"])
def test_a_failed_run_leaves_the_earlier_report(command, path, monkeypatch, step):
    def fail(*_):
        raise OSError(28, "No space left on device")

    (out := path.with_name("out.html")).write_text("earlier")
    monkeypatch.setattr(render, "_drawn", lambda *_: [])
    monkeypatch.setattr(step, fail)
    status, _, error = command("compare", path, *LABEL, "--report", out)
    assert (status, out.read_text(), error.count("\n")) == (1, "earlier", 1)
    assert sorted(path.parent.iterdir()) == [out, path]


def test_a_private_report_stays_private(command, path):
    (out := path.with_name("out.html")).touch(0o600)
    mode = out.stat().st_mode
    command("calibrate", path, *LABEL, "--report", out)
    assert (out.stat().st_mode, "Calibration" in out.read_text("utf-8")) == (mode, True)


@pytest.mark.parametrize(
    ("options", "present", "absent"),
    [
        (
            (),
            ("Wilson score", "score test", "Krishnamoorthy", "No result rests"),
            ("logit", "MOVER"),
        ),
        (("--method", "delong"), ("DeLong's test", "chi-square"), ("Wilson", "score test")),
        (("--method", "bootstrap"), ("percentiles", "seed 0"), ("DeLong", "No result rests")),
        (("--method", "venkatraman"), ("permutation", "Bonferroni's correction"), ("Wald",)),
        (("--folds", "site"), ("Nadeau and Bengio (2003)", "mean over the folds"), ("DeLong",)),
        (("--cluster", "patient"), ("Obuchowski (1997)",), ("Clarke-Pearson", "band")),
        (("--bands",), ("Agresti and Coull", "No result rests"), ("bootstrap",)),
        (("--bands", "--cluster", "patient"), ("seed 0, each band drew",), ("No result rests",)),
        (("--by", "site", "--scores", "risk"), ("MOVER",), ("same subjects", "joint test")),
    ],
)
def test_the_methods_paragraph_says_what_was_done(command, path, options, present, absent):
    out = path.with_name("out.html")
    assert command("compare", path, *LABEL, *options, "--report", out)[0] == 0
    page = html.unescape(re.sub(r'src="[^"]*"', "", out.read_text("utf-8")))
    assert [words for words in present if words not in page] == []
    assert [words for words in absent if words in page] == []
