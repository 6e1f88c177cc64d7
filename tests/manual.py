"""Runs the manual's examples, and holds the output that it shows to the real one.

    python tests/manual.py [--slow] [PAGE...]      writes the real output into the pages

Each page is followed in an empty folder, with the clone at ~/lemmalab and its environment activated.
The words after a block's ``` say what to do:

    console            Run each "$ command". The lines below it are its output, and a line "…" stands for some left out.
    console fails      The same, but the last command must exit with an error.
    console slow       Only check the commands' arguments. With --slow, run them.
    sh                 Only check the commands' arguments.
    python             Run it. With `fragment`, only compile it.
    LANGUAGE file=F    Write it to F, or add it to the end of F.
    diff file=F        Replace the lines of F that begin with - by those that begin with +.

Words are compared exactly. Numbers and arrays depend on the search and on the processor, so they are not compared,
except that a decimal which the page's prose quotes must stay within 2%.
"""

import importlib
import math
import multiprocessing
import os
import pkgutil
import re
import runpy
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import time
import warnings
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import pytest
import typer
from _pytest.config import get_config

import lemmalab
from lemmalab.cli import app, running, verifying

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]
BLOCK = re.compile(r"^```(\w+)([^\n]*)\n(.*?)^```$", flags=re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"(?<![\w.])[-+]?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?")  # but not a part of an id
GAP = "…"


@dataclass
class Transcript:
    """One command of a page, with the output that the page shows, and the real one."""

    command: str
    shown: list[str]
    output: list[str]
    seconds: float

    @property
    def real(self):
        """The lines of the output that correspond to those shown, with the same gaps."""
        lines, end, output, passages = [], 0, self.output, self._passages()
        for i, passage in enumerate(passages):
            lines += [GAP] * (i > 0)
            if (passage or not self.shown) and end < len(output):
                start = most_like(passage[0], output, end, near=end) if i else 0
                end = len(output)
                if i < len(passages) - 1:
                    end = 1 + most_like(passage[-1], output, start, near=start + len(passage) - 1)
                lines += output[start:end]
        return lines

    def differences(self, prose):
        pattern = ".*".join(re.escape(wording(*passage)) for passage in self._passages())
        if not re.fullmatch(pattern, wording(*self.output)):
            return ["\n".join([f"$ {self.command}", "The page shows:", *self.shown, "But it prints:", *self.real])]
        quoted = {number for number in NUMBER.findall(prose) if re.fullmatch(r"\d+\.\d{2,}", number)}
        olds, news = (NUMBER.findall(" ".join(lines)) for lines in (self.shown, self.real))
        pairs = zip(olds, news, strict=True) if len(olds) == len(news) else ()  # a gap may begin within a sentence
        return [
            f"$ {self.command}\nThe prose quotes {old}, which is now {new}"
            for old, new in pairs
            if old in quoted and not math.isclose(float(old), float(new.replace(",", "")), rel_tol=0.02)
        ]

    def _passages(self):
        return [passage.strip("\n").splitlines() for passage in re.split(rf"(?m)^{GAP}$", "\n".join(self.shown))]


def wording(*lines):
    """The lines as one, without their numbers, their arrays and their alignment."""
    lines = (NUMBER.sub("#", re.sub(r"(?<==)\[.*\]|<[^<>]* entries>", "#", line)) for line in lines)
    words = " ".join(re.sub(r"[=_]{3,}", "=", " ".join(lines)).split())
    return re.sub(r"# (\w+?)s\b", r"# \1", words)  # 1 case, 2 cases


def most_like(line, output, start, *, near):
    def likeness(i):
        wanted, other = wording(line), wording(output[i])
        begins_alike = other.startswith(wanted), other.split()[:1] == wanted.split()[:1]
        return wanted == other, begins_alike, SequenceMatcher(None, wanted, other).ratio(), -abs(i - near)

    return max(range(start, len(output)), key=likeness)


def check_arguments(command):
    """Raises if lemmalab or pytest would refuse an argument, or if a path into the clone leads nowhere."""
    program, *arguments = shlex.split(command, comments=True) or [""]
    for word in arguments:
        if re.match(r"(~/lemmalab/)?(algorithms|benchmarks|examples|lessons|tests|verify)/", word):
            assert list(ROOT.glob(word.removeprefix("~/lemmalab/").partition(":")[0].rstrip("/"))), word
    if program == "lemmalab" and "--help" not in arguments:
        name, *arguments = arguments
        context = typer.main.get_command(app).commands[name].make_context(name, arguments)
        program, arguments = "pytest" if name in ("verify", "baseline") else name, context.args
        if name == "run" and not context.params["algorithm"]:
            running._point(*running._name_and_options(arguments), context.params["model"], [])
    if program == "pytest":
        config = get_config()
        for plugin in ("lemmalab.pytest_plugin", "xdist.plugin"):
            config.pluginmanager.import_plugin(plugin)
        config._parser.parse(arguments)


def run(words, folder, home):
    """Its exit status and its output. Each command gets a process, forked from one that has done the slow imports."""
    context = multiprocessing.get_context("forkserver")
    modules = pkgutil.walk_packages(lemmalab.__path__, "lemmalab.")
    context.set_forkserver_preload([module.name for module in modules if "compil" not in module.name])
    process = context.Process(target=_execute, args=(words, folder, home))
    process.start()
    process.join()
    output = (home / "output").read_text(encoding="utf-8").replace(f"{folder}{os.sep}", "")
    return process.exitcode, [line.rstrip() for line in output.strip("\n").splitlines()]


def _execute(words, folder, home):
    os.chdir(folder)
    os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    os.environ.update(HOME=str(home), COLUMNS="110", PYTEST_ADDOPTS="-W ignore::pytest.PytestAssertRewriteWarning")
    os.environ.update(MPLBACKEND="agg", PATH=os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]))
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
    for name in ("CI", "BUILD_NUMBER", "FORCE_COLOR", "PY_COLORS"):  # these change what pytest prints
        os.environ.pop(name, None)
    output = os.open(home / "output", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(output, stream.fileno())
        stream.reconfigure(encoding="utf-8", line_buffering=True)
    sys.dont_write_bytecode = True  # an edit within the same second would go unseen
    importlib.invalidate_caches()
    program, *arguments = map(os.path.expanduser, words)
    if words[:2] == ["lemmalab", "verify"] and "--help" not in words:  # in this process, and on one core
        command = verifying.pytest_command([*arguments[1:], "-n0"])
        program, *arguments = command[command.index("pytest") :]
    if program == "lemmalab":
        app(arguments, prog_name=program)
    elif program == "python":
        sys.argv, sys.path[:0] = arguments, [str(folder)]
        runpy.run_path(str((folder if Path(arguments[0]).exists() else ROOT) / arguments[0]), run_name="__main__")
    else:
        sys.exit(pytest.main(arguments) if program == "pytest" else subprocess.call([program, *arguments]))


class Session:
    """A reader who follows one page from its top."""

    def __init__(self, page, home, *, slow=False):
        self.text, self.home, self.slow = page.read_text(encoding="utf-8"), home, slow
        self.transcripts, self.script = [], ""
        self.folder = home / "work"
        self.folder.mkdir()
        (home / "lemmalab").symlink_to(ROOT)
        self.refreshed = BLOCK.sub(self._follow, self.text)
        if self.script:
            (home / "examples.py").write_text(self.script, encoding="utf-8")
            status, output = run(["python", str(home / "examples.py")], self.folder, home)
            assert not status, "\n".join(output)

    def differences(self):
        prose = BLOCK.sub("", self.text)
        return [difference for transcript in self.transcripts for difference in transcript.differences(prose)]

    def _follow(self, block):
        language, words, body = block[1], block[2].split(), block[3]
        if file := next((word.removeprefix("file=") for word in words if word.startswith("file=")), None):
            self._write(self.folder / file, body, is_edit=language == "diff")
        elif language == "python":
            compile(body, "the example", "exec")
            self.script += "" if "fragment" in words else body
        elif language == "sh" or ("slow" in words and not self.slow):
            for command in body.splitlines() if language == "sh" else re.findall(r"(?m)^\$ (.*)", body):
                check_arguments(command)
        elif language == "console":
            _, *steps = re.split(r"(?m)^\$ ", body)
            body = "".join(self._type(step, fails="fails" in words and step is steps[-1]) for step in steps)
        return f"```{language}{block[2]}\n{body}```"

    def _write(self, file, body, *, is_edit):
        text = file.read_text(encoding="utf-8") if file.exists() else ""
        if is_edit:
            old, new = ("".join(f"{x[1:]}\n" for x in body.splitlines() if x[:1] != sign) for sign in "+-")
            assert text.count(old) == 1, f"{file.name} does not have these lines once:\n{old}"
        file.write_text(text.replace(old, new) if is_edit else text + body, encoding="utf-8")

    def _type(self, step, *, fails):
        command, *shown = step.splitlines()
        words, began = shlex.split(command, comments=True), time.monotonic()
        if words[0] == "cd":
            self.folder /= words[1]
            return f"$ {step}"
        status, output = run(words, self.folder, self.home)
        assert bool(status) == fails, "\n".join([f"$ {command}", f"exited with {status}:", *output])
        self.transcripts.append(transcript := Transcript(command, shown, output, time.monotonic() - began))
        return "".join(f"{line}\n" for line in [f"$ {command}", *transcript.real])


def refresh(arguments):
    for page in [Path(word) for word in arguments if word != "--slow"] or PAGES:
        with tempfile.TemporaryDirectory() as home:
            session = Session(page, Path(home).resolve(), slow="--slow" in arguments)
        page.write_text(session.refreshed, encoding="utf-8")
        for transcript in session.transcripts:
            print(f"{transcript.seconds:5.1f} s  {page.name}: {transcript.command}")
        for difference in session.differences():
            print(f"\nCheck the prose of {page.name} around this change.\n{difference}\n")


if __name__ == "__main__":
    refresh(sys.argv[1:])
