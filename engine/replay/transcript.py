"""The debate so far, as models read it. It only grows at its end, which keeps providers' caches warm."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.checks.quotations import Library
from engine.materials.database import Table
from engine.prompts import Block, fenced, joined, prompt
from engine.record.sources import Material
from engine.record.standing_facts import StandingFact
from engine.record.tool_results import ToolResult
from engine.record.turns import Brief, Claim, FirstAnswer, Speech
from engine.replay.leanings import find_leaning, without
from engine.speakers.model_names import without_own_name
from engine.text.dates import weekday_of
from engine.text.words import Words

LEFT_OUT = ("out_of_scope", "changes_brief", "repeats")
HELD = "unclear"


def _one_line(text: str) -> str:
    """Joins the text into one line, so that a speaker cannot forge another point or a check's result."""
    return " ".join(text.split())


def _claim_text(claim: Claim) -> str:
    answers = f", answers {claim.answers}" if claim.answers else ""
    lines = [f"[{claim.id}] ({claim.kind or 'point'}{answers}) {_one_line(claim.text)}"]
    lines += [f"  {_one_line(each)}" for each in claim.detail if each.partition(": ")[2] not in claim.text]
    for citing in claim.citations:
        # An invented quotation is not repeated: models yield most to pushback that carries a citation.
        found = f'{citing.source} says "{_one_line(citing.quote)}"'
        if not citing.found:
            lines.append("  CHECK failed: its quotation is in no source")
        elif citing.status == "contradicted":
            lines.append(f"  CHECK contradicted: {found}, which goes against the point")
        else:
            lines.append(f"  CHECK found: {found}")
    lines += [f"  CHECK contradicted: {each.written} is really {each.value}" for each in claim.sums if not each.right]
    if claim.test:
        lines.append(f"  Proposed test: {_one_line(claim.test)}")
    return "\n".join(lines)


def result_block(result: ToolResult) -> Block:
    """Returns a tool's result as a model reads it: a source if it can be cited, and then any remark."""
    blocks = []
    if result.citable:
        blocks.append(fenced("source", result.result, id=result.id, title=result.title))
    elif result.result:
        blocks.append(fenced("passage", result.result))
    if result.remark or not blocks:
        blocks.append(fenced("passage", result.remark, role="remark"))
    return joined(*blocks, by="\n")


def _as_set(fact: StandingFact) -> Block:
    return fenced("team", fact.text, kind="standing fact", written=weekday_of(fact.at) if fact.at else "")


@dataclass
class Heard:
    """A round, or as much of one as has been spoken."""

    number: int
    speeches: list[Speech]


class Transcript:
    def __init__(self, question: str, say: Words, standing: Sequence[StandingFact] = ()) -> None:
        self.question, self._say = question, say
        self.standing = joined(*map(_as_set, standing), by="\n")
        self.brief = Brief(decision=question)
        self.conversation = Block()  # the chat that it began from, which is people's words like the question
        self.material = Block()
        self.entries: list[Block | Heard] = []
        self.library = Library()
        self.tables: dict[str, Table] = {}  # by id: what can be queried
        self.cut_short: dict[str, Material] = {}  # by id: what can be searched and read
        self.results: dict[str, ToolResult] = {}  # by id: the tool results that everyone sees
        self.unshared: dict[str, list[ToolResult]] = {}  # by step: those that only their callers have seen
        self.has_private_results = False  # some speaker has called a private tool
        self.heard = 0  # how many of the team's additions are in it
        self.taken_in: set[str] = set()  # the keys of those that speakers have read
        self.early: list[Block] = []  # those that came before the brief
        self.overtaken = False  # the team has added something since the first answers
        self.unargued = False  # and since the last round, something that could change the choice
        self.shows_first_answers = False  # they are among the entries
        self.first_answers: list[FirstAnswer] = []
        self.unvouched: list[tuple[Claim, list[str]]] = []  # claims to check, with the text around their quotations

    @property
    def speeches(self) -> list[Speech]:
        return [speech for entry in self.entries if isinstance(entry, Heard) for speech in entry.speeches]

    @property
    def claims(self) -> dict[str, Claim]:
        return {claim.id: claim for speech in self.speeches for claim in speech.claims}

    @property
    def options(self) -> list[str]:
        """The brief's options, and any better ones that speakers have backed since."""
        backed = [each.backs for each in self.speeches if each.backs and each.backs not in self.brief.withdrawn]
        return list(dict.fromkeys([*self.brief.choices, *backed]))

    @property
    def changed_brief(self) -> Brief | None:
        return self.brief if self.brief.changes else None

    def restore(self, rows: Iterable[Claim]) -> None:
        """Gives claims the marks that the journal has for them."""
        claims = self.claims
        for row in rows:
            for name, value in row.model_copy(deep=True):
                setattr(claims[row.id], name, value)

    def share_results(self) -> None:
        """Shows everyone the tool results of those who have just spoken, in the order of their steps."""
        made = [each for step in sorted(self.unshared) for each in self.unshared.pop(step)]
        self.add_results(made)

    def add_results(self, made: Iterable[ToolResult]) -> None:
        """Makes the citable ones among these results sources, and shows them with their calls."""
        fresh = {each.id: each for each in made if each.citable and each.id not in self.results}
        if not fresh:
            return
        self.results |= fresh
        blocks = [prompt("tools.shared")]
        for each in fresh.values():
            self.library.sources.append(Material(each.title, "lookup", each.result, id=each.id))
            blocks += [fenced("passage", each.query, tool=each.tool), result_block(each)]
        self.entries.append(joined(*blocks, by="\n"))

    def as_asked(self, task: Block) -> list[Block]:
        """Builds a prompt with no brief and no debate: only what the team typed and brought, its leaning included."""
        asked = joined(self.standing, fenced("question", self.question), *self.early)
        return [self.material, joined(self.conversation, asked), task]

    def show_first_answers(self) -> None:
        """Puts the first answers before everyone who speaks from here on."""
        self.entries.append(self.first_answer_blocks())
        self.shows_first_answers = True

    def first_answer_blocks(self) -> Block:
        """Returns the first answers for a task, unless every prompt has them already."""
        if self.shows_first_answers:
            return Block()
        texts = [self.unnamed(answer.text) for answer in self.first_answers]
        return joined(*(fenced("answer", text, number=str(number)) for number, text in enumerate(texts, 1)))

    def blocks(self, task: Block, *, reverse: bool = False, rounds: bool = True) -> list[Block]:
        """Builds a prompt. `reverse` turns the order of options and sides around; without `rounds` it has no turns."""
        blocks = [self.material, self.neutral_question(reverse)]
        for entry in self.entries:
            if isinstance(entry, Block):
                blocks.append(entry)
            elif rounds:
                speeches = entry.speeches[::-1] if reverse else entry.speeches
                blocks.append(joined(*(self._turn(entry.number, speech) for speech in speeches), by="\n"))
        return [*blocks, task]

    def claim(self, claim: Claim) -> Block:
        return fenced("claim", Block(self.unnamed(_claim_text(claim)), (claim,)))

    def unnamed(self, text: str) -> str:
        """Hides who spoke. Other names of models may be the debate's matter, and so they stay."""
        return without_own_name(text)

    def neutral_question(self, reverse: bool = False) -> Block:
        """Returns the brief and all that the team typed, less the words that show what they hope to hear."""
        question = fenced("question", self.brief.question or self.question)
        rest = joined(self.standing, *self.early, self.conversation)
        typed = joined(question, rest).text
        found = [find_leaning(words, typed) for words in self.brief.leaning if words.strip()]
        if None in found:
            question = Block()  # the moderator saw a leaning, and did not say where
        leanings = [each for each in found if each]
        context = [without(leanings, Block(line)).text for line in self.brief.context]  # some may be as typed
        return joined(self._brief(context, reverse), without(leanings, joined(question, rest)))

    def _turn(self, number: int, speech: Speech) -> Block:
        claims = [claim for claim in speech.claims if claim.sorting not in (*LEFT_OUT, HELD)]
        text = "\n".join([f"Headline: {_one_line(speech.headline)}", *map(_claim_text, claims)])
        stance = speech.stance or speech.choice
        if speech.failure:
            text = "(This turn failed for a technical reason. That is no concession.)"
        said = Block(self.unnamed(text), (speech.headline, *claims))
        side = self._say.text(speech.seat)
        return fenced("turn", said, side=side, round=str(number), stance=stance, backs=speech.backs)

    def _brief(self, context: list[str], reverse: bool) -> Block:
        brief = self.brief
        lines = [f"Decision: {brief.decision}"]
        held = [*brief.context, *brief.constraints, *brief.choices, *brief.withdrawn]
        corrected = [each.old for each in brief.changes if each.fate == "holds" and each.old not in ("", *held)]
        disputed = [" Or: ".join(claim.new for claim in dispute.claims) for dispute in brief.disputes]
        lists: Iterable[tuple[str, Sequence[str]]] = (
            ("Options", brief.choices[::-1] if reverse else brief.choices),
            ("Withdrawn, and not to be chosen", brief.withdrawn),
            ("Context", context),
            ("Hard constraints", brief.constraints),
            ("Out of scope", brief.out_of_scope),
            ("Criteria", brief.criteria),
            ("Assumed, not known", brief.assumptions),
            ("Replaced by the team, and untrue wherever it differs from the lines above", corrected),
            ("Disputed in the team, which gets a ballot on it without your asking", disputed),
        )
        lines += [f"{name}:\n" + "\n".join(f"- {_one_line(item)}" for item in items) for name, items in lists if items]
        return fenced("brief", Block("\n".join(lines), (brief, reverse)))
