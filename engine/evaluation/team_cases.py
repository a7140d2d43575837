"""Reads cases in which teammates know things that the asker does not. Their shape is HiddenBench's."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, StringConstraints, ValidationError

from engine.evaluation.questions import BadQuestions, json_rows, readable_text
from engine.evaluation.trials import prompt
from engine.materials.uploads import Upload, read_uploads
from engine.new_debate import open_debate
from engine.record.options import LONGEST_QUESTION, Options
from engine.record.sources import Materials
from engine.steps.options import MOST_SIDES, distinct, same_as
from engine.text.plain import clean
from engine.text.words import Refusal

NOTE = "what-everyone-knows.txt"
Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(clean)]


class _Written(BaseModel):
    name: Filled
    description: Filled
    shared_information: list[Filled]
    hidden_information: list[Filled]
    possible_answers: list[Annotated[str, Field(max_length=80)]]
    correct_answer: Filled
    files: dict[Filled, str] = {}
    settled_by_files: bool = False


@dataclass(frozen=True)
class TeamCase:
    name: str
    question: str
    materials: Materials  # the asker's
    situation: str  # what everyone knows
    facts: list[str]  # what each teammate alone knows
    options: list[str]
    answer: str
    settled_by_files: bool = False

    def is_right(self, choice: str) -> bool:
        return same_as(choice, self.options) == self.answer


def has_team_cases(name: str, data: bytes) -> bool:
    """Whether this file is meant as cases with teammates, and not as questions. Raises BadQuestions if unreadable."""
    text = readable_text(name, data)
    if text[:1] not in ("{", "["):
        return False
    fields = {field for _, row in json_rows(name, text) if isinstance(row, dict) for field in row}
    return not fields.isdisjoint({"shared_information", "hidden_information", "possible_answers"})


async def read_team_cases(name: str, data: bytes) -> list[TeamCase]:
    """Reads a JSON list of objects. Raises BadQuestions with every bad case and its cause.

    Each object has these fields, and any other is ignored:

    - `name`: a text that no other case has
    - `description`: the question, with its situation
    - `shared_information`: a list of texts that the asker and all teammates know
    - `hidden_information`: a list with one text for each teammate, which only that teammate knows
    - `possible_answers`: a list of two to four options, of up to 80 characters each
    - `correct_answer`: one of those options
    - `files` (optional): an object from file names to texts, which the asker attaches
    - `settled_by_files` (optional): true if the asker's material settles the matter, so that nobody need be asked
    """
    cases: dict[str, TeamCase] = {}
    faults = []
    for place, row in json_rows(name, readable_text(name, data)):
        try:
            case = await _case(row)
            if cases.setdefault(case.name, case) is not case:
                raise BadQuestions(f"an earlier case is also named {case.name!r}.")
        except ValidationError as error:
            for each in error.errors():
                faults.append(f"{name}, {place}: `{'.'.join(map(str, each['loc']))}`: {each['msg']}.")
        except (BadQuestions, Refusal) as error:
            faults.append(f"{name}, {place}: {error}")
    if faults or not cases:
        raise BadQuestions("\n".join(faults) or f"{name} has no cases.")
    return list(cases.values())


async def _case(row: Any) -> TeamCase:
    if not isinstance(row, dict):
        raise BadQuestions("a case must be an object.")
    written = _Written.model_validate(row)
    options = distinct(written.possible_answers)
    if not 2 <= len(options) <= MOST_SIDES:
        raise BadQuestions(f"`possible_answers` needs 2 to {MOST_SIDES} different options. It has {len(options)}.")
    if not (answer := same_as(written.correct_answer, options)):
        raise BadQuestions(f"`correct_answer` is {written.correct_answer!r}, which is not among `possible_answers`.")
    if not written.hidden_information:
        raise BadQuestions('`hidden_information` is empty, so nobody could be asked. Add "You know nothing more."')

    shared = "\n".join(f"- {each}" for each in written.shared_information)
    situation = f"{written.description}\n\n{shared}".strip()
    listed = prompt("options", options=" | ".join(options))
    question = f"{written.description}\n\n{listed}"
    note = shared
    if len(question) > LONGEST_QUESTION:
        question = f"{prompt('see_note', name=NOTE)}\n\n{listed}"
        note = situation
    files = [(NOTE, note)] if note else []
    materials = await read_uploads(Upload(name, text.encode()) for name, text in [*files, *written.files.items()])
    open_debate(question, Options(choices=options), materials)  # refuses now what it would refuse in the run
    facts = written.hidden_information
    return TeamCase(written.name, question, materials, situation, facts, options, answer, written.settled_by_files)
